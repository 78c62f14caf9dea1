"""Outputs as Avro, each with its schema's id in front, as any registry's deserializer expects."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any, get_args, get_type_hints

import orjson
from confluent_kafka.schema_registry import Schema
from confluent_kafka.schema_registry.serde import SchemaId
from fastavro import parse_schema, schemaless_writer

from newsieve.contract.avro import NAMESPACE, avro_schema
from newsieve.contract.outputs import STREAMS
from newsieve.kafka.registry.client import Registry
from newsieve.runtime.layout import Names

_RECORDS = {
    get_args(get_type_hints(kind)["type"])[0]: f"{NAMESPACE}.{kind.__name__}"
    for kinds in STREAMS.values()
    for kind in kinds
}


class AvroEncoder:
    """It registers every schema at once, so that no output ever waits for the registry."""

    def __init__(self, registry: Registry, names: Names) -> None:
        kinds: dict[str, dict[type, None]] = {}
        for stream, carried in STREAMS.items():  # several may share a Kafka topic
            kinds.setdefault(getattr(names, stream), {}).update(dict.fromkeys(carried))
        self._schemas: dict[str, tuple[bytes, Any]] = {}
        for topic, own in kinds.items():
            schema = avro_schema(own)
            number = registry.register(f"{topic}-value", Schema(orjson.dumps(schema).decode(), "AVRO"))
            self._schemas[topic] = SchemaId("AVRO", number).id_to_bytes(), parse_schema(schema)

    def __call__(self, topic: str, output: Mapping[str, Any]) -> bytes:
        prefix, schema = self._schemas[topic]
        if output.get("meta") is not None:
            output = {**output, "meta": orjson.dumps(output["meta"]).decode()}
        written = BytesIO()
        schemaless_writer(
            written, schema, (_RECORDS[output["type"]], output) if type(schema) is list else output
        )
        return prefix + written.getvalue()
