"""JSON Schemas of the outputs, from their annotations."""

from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

Schema = dict[str, Any]
_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null", dict: "object"}


def has(**fields: Schema) -> Schema:
    return {"required": list(fields), "properties": fields}


def schema_of(annotation: Any, named: dict[str, Schema] | None = None) -> Schema:
    """Given an OpenAPI document's `named` schemas, it adds each class there and refers to it."""
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin in _TYPES:
        return {"type": _TYPES[origin]}
    if origin is Literal:
        return {"type": _TYPES[type(arguments[0])], "enum": list(arguments)}
    if origin is list:
        return {"type": "array", "items": schema_of(arguments[0], named)}
    if origin in (Union, UnionType):
        options = [schema_of(argument, named) for argument in arguments]
        if all(option.keys() == {"type"} for option in options):
            return {"type": [option["type"] for option in options]}
        return {"anyOf": options}
    if not issubclass(origin, dict):
        raise TypeError(f"no JSON Schema is known for {annotation}")
    fields = {name: schema_of(hint, named) for name, hint in get_type_hints(origin).items()}
    schema = {"description": origin.__doc__, "type": "object", **has(**fields), "additionalProperties": True}
    if named is None:
        return schema
    named[origin.__name__] = schema
    return {"$ref": f"#/components/schemas/{origin.__name__}"}
