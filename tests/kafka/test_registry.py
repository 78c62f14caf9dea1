"""Records that name a schema, against Apicurio Registry."""

import json
import sys
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal
from uuid import UUID, uuid4

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, topic_subject_name_strategy
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.schema_registry.protobuf import ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from fastavro.schema import parse_schema
from google.protobuf.any_pb2 import Any
from google.protobuf.timestamp_pb2 import Timestamp
from google.rpc.error_details_pb2 import Help

from newsieve import Scorer
from newsieve.errors import ConfigurationError, EventError, RegistryAwayError
from newsieve.kafka.registry import client
from newsieve.kafka.registry.encoding import AvroEncoder
from newsieve.kafka.registry.settings import RegistrySettings
from newsieve.kafka.settings import KafkaSettings
from newsieve.kafka.values import Decoder
from tests.rig.basics import ROOT, free_port
from tests.rig.kafka import PASSWORD
from tests.rig.registry import ARTICLE, STORY, Front, basic, in_their_shape, optional
from tests.rig.streams import article_stream, developing_stream

RECORD = in_their_shape({"title": "Ferry sinks", "time": "2024-03-01T12:00:00Z"})


@pytest.fixture(autouse=True)
def _no_rest(monkeypatch):
    monkeypatch.setattr(client, "_REST_SECONDS", 0)


def decoder(url, **settings):
    return Decoder(
        RegistrySettings(schema_registry_url=url, **{f"schema_registry_{k}": v for k, v in settings.items()})
    )


def prefix(registry, text, kind, references=()):
    number = registry.client.register_schema(uuid4().hex, Schema(text, kind, list(references)))
    return b"\0" + number.to_bytes(4)


def test_avros_logical_types_become_what_json_would_hold(registry):
    types = {
        "millis": {"type": "long", "logicalType": "timestamp-millis"},
        "micros": {"type": "long", "logicalType": "timestamp-micros"},
        "never": {"type": "long", "logicalType": "timestamp-millis"},
        "day": {"type": "int", "logicalType": "date"},
        "key": {"type": "string", "logicalType": "uuid"},
        "price": {"type": "bytes", "logicalType": "decimal", "precision": 5, "scale": 2},
        "raw": "bytes",
    }
    schema = {
        "type": "record",
        "name": "All",
        "fields": [optional(name, kind) for name, kind in types.items()],
    }
    noon = datetime(2024, 3, 1, 12, tzinfo=UTC)
    values = (
        noon,
        noon.replace(microsecond=5),
        2**63 - 1,
        date(2024, 3, 1),
        UUID(int=1),
        Decimal("1.50"),
        "é".encode(),
    )
    written = registry.avro(uuid4().hex, schema)(dict(zip(types, values, strict=True)))
    assert list(decoder(registry.url)(written, []).values()) == [
        *("2024-03-01T12:00:00Z", "2024-03-01T12:00:00.000005Z", 2**63 - 1, "2024-03-01"),
        *(str(UUID(int=1)), "1.50", "é"),
    ]


def test_each_record_is_read_by_its_own_schema_and_a_known_one_needs_no_registry(registry):
    topic, part = uuid4().hex, STORY | {"namespace": "org.example"}
    registry.client.register_schema(f"{topic}-story", Schema(json.dumps(part), "AVRO"))
    fields = [optional("desk"), {"name": "story", "type": "org.example.Story"}, *ARTICLE["fields"][2:]]
    reference = SchemaReference("org.example.Story", f"{topic}-story", 1)
    old = registry.avro(topic)(RECORD)
    new = registry.avro(topic, ARTICLE | {"fields": fields}, [reference])(RECORD | {"desk": "sea"})
    with closing(Front(registry)) as front:
        decode = decoder(front.url)
        for front.status in (None, 503):
            first, second = decode(old, []), decode(new, [])
            assert first["story"] == second["story"] == RECORD["story"]
            assert ("desk" in first, second["desk"], "uuid" in second) == (False, "sea", False)
            assert decode(new[5:], [("__value_schema_id", new[:5])]) == second


def test_protobuf_is_read_from_the_text_that_java_registers_with_its_imports(registry):
    subject = uuid4().hex
    outlet = 'syntax = "proto3"; package news; message Outlet { string name = 1; }'
    registry.client.register_schema(subject, Schema(outlet, "PROTOBUF"))
    text = """syntax = "proto3"; package news;
        import "google/protobuf/timestamp.proto"; import "news/outlet.proto";
        message Zone {} message Batch { message Tag {}
            message Article { string web_title = 1; google.protobuf.Timestamp at = 2; Outlet by = 3; } }"""
    start = prefix(registry, text, "PROTOBUF", [SchemaReference("news/outlet.proto", subject, 1)])
    at = Timestamp(seconds=1709294400).SerializeToString()
    message = b"\x0a\x05Ferry" + b"\x12" + bytes([len(at)]) + at + b"\x1a\x06\x0a\x04Wire"
    decode, second_in_second = decoder(registry.url), b"\4\2\2"
    wanted = {"web_title": "Ferry", "at": "2024-03-01T12:00:00Z", "by": {"name": "Wire"}}
    assert decode(start + second_in_second + message, []) == wanted
    for bad in (second_in_second + message[:-2], b"\2\12" + message):
        with pytest.raises(EventError, match="cannot be read as Protobuf with schema"):
            decode(start + bad, [])


def test_an_any_of_an_unknown_type_does_not_lose_the_record(registry):
    text = """syntax = "proto3"; import "google/protobuf/any.proto";
        message Article { string title = 1; repeated google.protobuf.Any extras = 2; }"""
    extras = [
        Any(type_url=f"types/{name}", value=b"\x0a\x01B").SerializeToString() for name in ("Other", "Article")
    ]
    message = b"\x0a\x01A" + b"".join(b"\x12" + bytes([len(extra)]) + extra for extra in extras)
    read = decoder(registry.url)(prefix(registry, text, "PROTOBUF") + b"\0" + message, [])
    assert read == {"title": "A", "extras": [{}, {"@type": "types/Article", "title": "B"}]}


def test_protobuf_is_read_as_the_python_serializer_writes_it(registry):
    serializer = ProtobufSerializer(
        Help.Link, registry.client, {"subject.name.strategy": topic_subject_name_strategy}
    )
    written = serializer(Help.Link(url="u"), SerializationContext(uuid4().hex, MessageField.VALUE))
    assert decoder(registry.url)(written, []) == {"url": "u"}


def test_json_is_read_with_a_schema_or_with_none(registry):
    decode, start = (
        decoder(registry.url),
        prefix(registry, '{"$schema": "http://json-schema.org/draft-07/schema#"}', "JSON"),
    )
    assert decode(start + b'{"title": "A"}', []) == decode(b'{"title": "A"}', []) == {"title": "A"}


def test_a_record_is_at_fault_only_when_the_registry_has_said_so(registry):
    written = registry.avro(uuid4().hex)(RECORD)
    faults = {
        written[:12]: "cannot be read as Avro with schema",
        written[:3]: "its schema id is cut short",
        b"\0\0\1\0\0abc": "has no schema with the id 65536",
        b"\0\xff\0\0\0abc": "has no schema with the id",
        b"\1" + bytes(20): "has no schema with the id 00000000-",
    }
    for value, said in faults.items():
        with pytest.raises(EventError, match=said) as refusal:
            decoder(registry.url)(value, [])
        assert refusal.value.reason == "undecodable"
    with closing(Front(registry)) as front:
        for front.status in (200, 401, 403, 404, 429, 500, 503):
            for value in (written, b"\1" + bytes(20)):
                with pytest.raises(RegistryAwayError):
                    decoder(front.url)(value, [])
    for url, said in {
        f"http://u:{PASSWORD}@127.0.0.1:{free_port()}": "cannot reach",
        registry.url[:-3]: "check the path",
        registry.url.replace("http:", "https:"): "does not speak TLS",
    }.items():
        with pytest.raises(RegistryAwayError, match=said) as failure:
            decoder(url)(written, [])
        assert PASSWORD not in str(failure.value)


def test_it_signs_in_over_mutual_tls(registry, kafka, monkeypatch):
    written, files = registry.avro(uuid4().hex)(RECORD), kafka.folder
    tls = {"ca_file": files / "ca.pem", "cert_file": files / "client.pem", "key_file": files / "client.key"}
    right = tls | {"key_password": PASSWORD, "username": "feeds", "password": PASSWORD}
    with closing(Front(registry, authorization=basic("feeds", PASSWORD), certificates=files)) as front:
        assert decoder(front.url, **right)(written, [])["story"] == RECORD["story"]
        for wrong, said in [
            ({"password": "no"}, "HTTP 401"),
            ({"ca_file": None}, "certificate verify failed"),
        ]:
            with pytest.raises(client.RefusedError, match=said):
                decoder(front.url, **right | wrong).registry.check()
        with pytest.raises(ConfigurationError, match="KEY_PASSWORD"):
            decoder(front.url, **tls)
    bearer = {"CREDENTIALS_SOURCE": "STATIC_TOKEN", "TOKEN": "secret", "LOGICAL_CLUSTER": "any"}
    for name, value in bearer.items():
        monkeypatch.setenv(f"NEWSIEVE_SCHEMA_REGISTRY_BEARER_AUTH_{name}", value)
    with closing(Front(registry, authorization="Bearer secret")) as front:
        assert decoder(front.url)(written, [])["story"] == RECORD["story"]


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.delattr("newsieve.kafka.registry.decoding", raising=False)
    monkeypatch.setitem(sys.modules, "newsieve.kafka.registry.decoding", None)
    with pytest.raises(ConfigurationError, match=r"newsieve\[registry\]"):
        decoder("http://127.0.0.1:1")


def test_every_output_comes_back_whole_through_confluents_deserializer(registry):
    events = [*developing_stream(1, 150, 3, 0.05), *article_stream(1, 80), {"op": "forget", "topic": "own"}]
    outputs = Scorer().score_many(events, documents=True, stories=True)
    assert len({output["type"] for output in outputs}) == 6
    assert any(output.get("changes") for output in outputs)
    names = KafkaSettings(namespace=uuid4().hex).names
    encode, decode = AvroEncoder(decoder(registry.url).registry, names), AvroDeserializer(registry.client)
    for output in outputs:
        topic = {"sentence": names.scores, "document": names.documents}.get(output["type"], names.stories)
        read = decode(encode(names.probes if output.get("op") == "probe" else topic, output))
        if read.get("meta"):
            read["meta"] = json.loads(read["meta"])
        assert read == output
        assert type(read.get("time")) is type(output.get("time"))
    for stream in ("scores", "documents", "probes", "stories"):
        registered = registry.client.get_latest_version(f"{getattr(names, stream)}-value").schema.schema_str
        assert parse_schema(json.loads(registered)) == parse_schema(
            json.loads((ROOT / f"contracts/{stream}.avsc").read_text())
        )


def test_registered_schemas_are_only_looked_up_and_a_clash_is_explained(registry):
    names = KafkaSettings(namespace=uuid4().hex, documents_topic="novelty-scores").names
    with closing(Front(registry)) as front:
        for _ in range(2):
            front.requests.clear()
            AvroEncoder(decoder(front.url).registry, names)
        assert front.requests
        assert not any("/versions" in path for _, path in front.requests)
    registry.avro(taken := uuid4().hex)(RECORD)
    registry.client.set_compatibility(f"{taken}-value", "BACKWARD")
    with pytest.raises(ConfigurationError, match=f"refuses the outputs' schema under {taken}-value"):
        AvroEncoder(decoder(registry.url).registry, names._replace(scores=taken))
