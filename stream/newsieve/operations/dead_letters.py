"""Reading dead letters back."""

from base64 import b64encode
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

import orjson
from confluent_kafka import Message

from newsieve.contract.names import UNDECODABLE
from newsieve.errors import EventError
from newsieve.kafka.reader import headers_of
from newsieve.kafka.values import framed
from newsieve.runtime.broker import Decode
from newsieve.runtime.headers import OWN_HEADERS


class DeadLetter(NamedTuple):
    reason: str
    error: str
    source_topic: str
    source_partition: int
    source_offset: int
    refused_at: str
    truncated: bool
    key: bytes
    value: bytes
    is_encoded: bool = False  # its value names a schema, and could not be given as JSON

    def fields(self) -> dict[str, Any]:
        """For JSON."""
        key, value = (part.decode(errors="backslashreplace") for part in (self.key, self.value))
        fields = self._asdict() | {"key": key or None, "value": value}
        del fields["is_encoded"]
        return fields

    def as_line(self, key_is_topic: bool) -> bytes:
        """Its own bytes, on one line. A file has no keys, so a `topic` that the key stood for is added."""
        if self.is_encoded and not self.value.startswith(b"{"):  # no editor could mend it
            return orjson.dumps({UNDECODABLE: b64encode(self.value).decode()}) + b"\n"
        value = self.value.strip().replace(b"\r", b" ").replace(b"\n", b" ") or b"{}"
        try:
            fields = orjson.loads(value)
        except orjson.JSONDecodeError:
            fields = {} if value.startswith(b"{") and b'"topic"' not in value else None
        if key_is_topic and self.key and isinstance(fields, dict) and fields.get("topic") is None:
            topic = b'"topic": ' + orjson.dumps(self.key.decode(errors="replace"))
            if "topic" in fields:  # of two, the later counts
                value = b"%s, %s}" % (value[:-1], topic)
            else:
                value = b"{%s%s%s" % (topic, b", " * (value[1:].strip() != b"}"), value[1:])
        return value + b"\n"


def dead_letters_in(messages: Iterable[Message], decode: Decode) -> list[DeadLetter]:
    """Each once, in the order of their input, and without any outputs that share their Kafka topic.

    A value that names a schema is given as JSON, if it can be read.
    """
    letters = {}
    for message in messages:
        headers = headers_of(message)
        said = {
            name.removeprefix(OWN_HEADERS): value.decode(errors="replace")
            for name, value in dict(headers or ()).items()
            if name.startswith(OWN_HEADERS) and isinstance(value, bytes)
        }
        try:
            place = said["source-topic"], int(said["source-partition"]), int(said["source-offset"])
            when = datetime.fromtimestamp(message.timestamp()[1] / 1000, UTC).isoformat(timespec="seconds")
            record = message.key() or b"", message.value() or b""
            letter = DeadLetter(said["reason"], said["error"], *place, when, "truncated" in said, *record)
        except (KeyError, ValueError):
            continue
        if framed(letter.value, headers):
            try:
                letter = letter._replace(value=orjson.dumps(decode(letter.value, headers)))
            except EventError:
                letter = letter._replace(is_encoded=True)
        letters[*place, letter.value] = letter
    return [letters[identity] for identity in sorted(letters)]
