"""Avro schemas of the outputs, from the annotations that also give their JSON Schemas."""

from collections.abc import Iterable
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from newsieve.contract.schemas import Schema

NAMESPACE = "newsieve"
_PRIMITIVES = {NoneType: "null", bool: "boolean", int: "long", float: "double", str: "string"}


def avro_schema(kinds: Iterable[type]) -> Schema | list[Schema]:
    """For a Kafka topic that carries these outputs: the record of one, or the union of several."""
    defined: set[type] = set()
    records = [_type(kind, defined) for kind in kinds]
    return records[0] if len(records) == 1 else records


def _type(hint: Any, defined: set[type]) -> Any:
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return [_type(part, defined) for part in sorted(parts, key=lambda part: part is not NoneType)]
    if origin is list:
        return {"type": "array", "items": _type(parts[0], defined)}
    if origin in (Literal, dict):  # an enum would break readers at its next symbol, and `meta` has no shape
        return "string"
    if hint in _PRIMITIVES:
        return _PRIMITIVES[hint]
    if hint in defined:
        return f"{NAMESPACE}.{hint.__name__}"
    defined.add(hint)
    fields = [_field(name, each, defined) for name, each in get_type_hints(hint).items()]
    return {
        "type": "record",
        "name": hint.__name__,
        "namespace": NAMESPACE,
        "doc": hint.__doc__,
        "fields": fields,
    }


def _field(name: str, hint: Any, defined: set[type]) -> Schema:
    field = {"name": name, "type": _type(hint, defined)}
    if NoneType in get_args(hint):
        field["default"] = None
    if get_origin(hint) is Literal:
        field["doc"] = f"So far: {', '.join(get_args(hint))}."
    elif any(get_origin(part) is dict for part in get_args(hint)):
        field["doc"] = "A JSON object, as text."
    return field
