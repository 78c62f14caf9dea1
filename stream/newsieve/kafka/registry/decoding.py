"""From a record that names its schema to what JSON would hold. Each is read by the schema that wrote it."""

from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from io import BytesIO
from typing import Any

import orjson
from confluent_kafka.schema_registry import Schema
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.schema_registry.serde import SchemaId
from fastavro.read import LOGICAL_READERS

from newsieve.errors import EventError
from newsieve.kafka.registry.client import Registry
from newsieve.kafka.registry.protobuf import ProtobufSchema

Read = Callable[[bytes], object]  # given a value with its schema's id in front
_KINDS = {"AVRO": "Avro", "PROTOBUF": "Protobuf", "JSON": "JSON"}
_SCHEMAS = 500


def _or_as_written(read: Callable[..., object], value: object, *schemas: object) -> object:
    """A time such as the largest `long`, for "never", is no reason to lose the record."""
    with suppress(ArithmeticError, ValueError):
        return read(value, *schemas)
    return value


LOGICAL_READERS.update({name: partial(_or_as_written, read) for name, read in LOGICAL_READERS.items()})


class SchemaDecoder:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._reader = lru_cache(_SCHEMAS)(self._find_reader)

    def __call__(self, framed: bytes) -> object:
        size = 17 if framed.startswith(b"\1") else 5
        if len(framed) < size or framed[0] > 1:
            raise EventError("its schema id is cut short or of an unknown form", "undecodable")
        what, read = self._reader(framed[:size])
        try:
            return read(framed)
        except Exception as error:  # each library has many ways to fail on bytes that are not its own
            cause = "it ends too soon" if isinstance(error, EOFError) else str(error)[:300]
            raise EventError(
                f"it cannot be read as {what}: {cause or type(error).__name__}", "undecodable"
            ) from None

    def _find_reader(self, prefix: bytes) -> tuple[str, Read]:
        named = SchemaId("AVRO")
        named.from_bytes(BytesIO(prefix))
        schema = self._registry.schema(named)
        kind, references = schema.schema_type or "AVRO", self._registry.references(schema)
        what = f"{_KINDS.get(kind, kind)} with schema {named.guid or named.id}"
        return what, self._reader_of(kind, schema, references, len(prefix))

    def _reader_of(self, kind: str, schema: Schema, references: dict[str, Schema], prefix: int) -> Read:
        if kind == "PROTOBUF":
            return ProtobufSchema(schema, references).read
        if kind == "JSON":  # which its writer has validated, and newsieve checks what it uses
            return lambda framed: orjson.loads(framed[prefix:])
        deserializer = AvroDeserializer(self._registry.client)  # which finds all that it needs in its cache
        return lambda framed: orjson.loads(orjson.dumps(deserializer(framed), _as_text, orjson.OPT_UTC_Z))


def _as_text(value: Any) -> str:
    """Bytes and decimals. orjson itself writes times and UUIDs."""
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
