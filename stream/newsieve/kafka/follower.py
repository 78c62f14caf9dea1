"""Reading outputs and dead letters back, outside any consumer group."""

import time
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any

import orjson
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Message, TopicPartition

from newsieve.errors import BrokerError, ConfigurationError, EventError
from newsieve.kafka.clients import client_config
from newsieve.kafka.config import client, is_fatal
from newsieve.kafka.corruption import CORRUPT, CorruptBatch
from newsieve.kafka.reader import headers_of
from newsieve.kafka.settings import KafkaSettings
from newsieve.runtime.broker import Decode
from newsieve.runtime.dead_letters import REASON

Published = tuple[dict[str, Any], Message]  # an output event, and the record that it came in
_COMMON = "type", "score_id", "topic"
_NO_LEADER_YET = (
    KafkaError.NOT_LEADER_FOR_PARTITION,
    KafkaError.LEADER_NOT_AVAILABLE,
    KafkaError.UNKNOWN_TOPIC_OR_PART,
)


class Follower:
    def __init__(
        self,
        settings: KafkaSettings,
        partitions: Mapping[str, int],
        last: int | None,
        since: datetime | None = None,
    ) -> None:
        """Start at the `last` few records of each partition, or at a time, or else at the beginning."""
        own = {
            "group.id": f"{settings.names.group}-tail",  # required, though it is never joined
            "enable.auto.commit": False,
            "auto.offset.reset": "earliest",
            "enable.partition.eof": True,  # the only sign of transactions' markers at the end
            "check.crcs": True,
        }
        self._consumer = client(Consumer, {"fetch.wait.max.ms": 20}, client_config(settings), own)
        self._partitions = [(topic, number) for topic, count in partitions.items() for number in range(count)]
        bounds = self._bounds(self._partitions)
        self._next = {
            at: low if last is None else max(low, high - last) for at, (low, high) in bounds.items()
        }
        # Offsets that were gone before they could be read. Only where nothing is compacted is each a record.
        self.missed = sum(low for low, _ in bounds.values()) if last is None else 0
        self.records = 0  # read so far
        if since:
            self._skip_to(since)
        self._consumer.assign(
            [
                TopicPartition(*partition, offset or OFFSET_BEGINNING)
                for partition, offset in self._next.items()
            ]
        )

    def follow(self) -> Iterator[Message]:
        while True:
            yield from self.poll()

    def catch_up(self) -> Iterator[Message]:
        """Everything up to the present end."""
        ends = {partition: high for partition, (_, high) in self._bounds(self._partitions).items()}
        while any(self._next[partition] < end for partition, end in ends.items()):
            yield from self.poll()

    def written(self, topic: str, partitions: int) -> int:
        """How many records any Kafka topic has been given."""
        return sum(high for _, high in self._bounds([(topic, n) for n in range(partitions)]).values())

    def _skip_to(self, since: datetime) -> None:
        wanted = [TopicPartition(*at, max(int(since.timestamp() * 1000), 0)) for at in self._partitions]
        ends = self._bounds(self._partitions)
        try:
            for at in self._consumer.offsets_for_times(wanted, 30):
                place = at.topic, at.partition
                self._next[place] = at.offset if at.offset >= 0 else ends[place][1]
        except KafkaException as error:
            raise BrokerError(f"cannot read {wanted[0].topic}: {error.args[0].str()}") from None

    def _bounds(self, partitions: list[tuple[str, int]]) -> dict[tuple[str, int], tuple[int, int]]:
        deadline = time.monotonic() + 30
        while True:
            try:
                return {
                    at: self._consumer.get_watermark_offsets(TopicPartition(*at), timeout=30)
                    for at in partitions
                }
            except KafkaException as error:
                if error.args[0].code() not in _NO_LEADER_YET or time.monotonic() > deadline:
                    raise BrokerError(f"cannot read {partitions[0][0]}: {error.args[0].str()}") from None
                time.sleep(0.2)

    def poll(self) -> Iterator[Message]:
        for message in self._consumer.consume(1000, 0.05):
            at, offset = (message.topic() or "", message.partition() or 0), message.offset() or 0
            if error := message.error():
                if error.code() in CORRUPT:
                    raise BrokerError(f"{CorruptBatch(*at, offset)} ({error.str()})")
                if is_fatal(error) or error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
                    raise BrokerError(f"cannot read {self._partitions[0][0]}: {error.str()}")
                if error.code() == KafkaError._PARTITION_EOF:
                    self._next[at] = max(self._next[at], offset)
                continue
            self.missed += max(offset - self._next[at], 0)
            self._next[at] = offset + 1
            self.records += 1
            yield message


def outputs_in(messages: Iterable[Message], decode: Decode) -> Iterator[Published]:
    """As JSON would give them. Other records may share the Kafka topic, dead letters among them."""
    for message in messages:
        value, headers = message.value() or b"", headers_of(message)
        try:
            event = None if REASON in dict(headers or ()) else decode(value, headers)
        except EventError as error:
            if error.reason == "undecodable":
                raise ConfigurationError(f"cannot read a record of {message.topic()}: {error}") from None
            continue
        if isinstance(event, dict) and all(isinstance(event.get(name), str) for name in _COMMON):
            if isinstance(event.get("meta"), str):  # as Avro has it
                event["meta"] = orjson.loads(event["meta"])
            yield event, message
