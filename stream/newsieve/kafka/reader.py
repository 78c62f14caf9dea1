"""Reading chosen partitions, outside the consumer group."""

import logging
from collections.abc import Iterator
from typing import Any

from confluent_kafka import TIMESTAMP_LOG_APPEND_TIME, Consumer, KafkaError, Message, TopicPartition

from newsieve.errors import BrokerError
from newsieve.kafka.config import READING, client, is_fatal
from newsieve.runtime.broker import Gap, Record

log = logging.getLogger(__name__)
_RECORDS = 500
_TUNING = {
    "fetch.wait.max.ms": 100,  # a partition that is started waits this long for its first fetch
    "fetch.queue.backoff.ms": 10,
    "max.partition.fetch.bytes": 256 * 1024,
    "queued.min.messages": 5000,
    "queued.max.messages.kbytes": 8 * 1024,
    "check.crcs": True,
}


class KafkaReader:
    def __init__(self, config: dict[str, Any], topic: str) -> None:
        fetch = {"fetch.max.bytes": max(2 * 2**20, int(config.get("message.max.bytes", 0)))}
        self._consumer, self._topic = client(Consumer, _TUNING, fetch, config, READING), topic
        self._next: dict[int, int] = {}  # for each partition that is started

    def start(self, partition: int, offset: int) -> None:
        self.stop(partition)
        self._consumer.incremental_assign([TopicPartition(self._topic, partition, offset)])
        self._next[partition] = offset

    def stop(self, partition: int) -> None:
        if self._next.pop(partition, None) is not None:
            self._consumer.incremental_unassign([TopicPartition(self._topic, partition)])

    def fetch(self, seconds: float) -> list[Record | Gap]:
        first = self._consumer.poll(seconds)  # `consume` would wait to fill its list
        if first is None:
            return []
        return list(self._converted([first, *self._consumer.consume(_RECORDS - 1, 0)]))

    def _converted(self, messages: list[Message]) -> Iterator[Record | Gap]:
        for message in messages:
            partition, offset, error = message.partition() or 0, message.offset() or 0, message.error()
            if error and error.code() != KafkaError._PARTITION_EOF:
                self._on_error(error)
                continue
            expected = self._next.get(partition, offset + 1)
            if offset > expected and (start := min(offset, self._start_of(partition))) > expected:
                yield Gap(partition, start - 1, is_deleted=True)
                expected = self._next[partition] = start
            offset -= bool(error)  # the end of a partition is reported at the next offset
            if offset >= expected:
                self._next[partition] = offset + 1
                yield Gap(partition, offset) if error else _record(partition, offset, message)

    def _start_of(self, partition: int) -> int:
        """As the latest fetch gave it, so a publisher's transactions cost no round trips."""
        start, _ = self._consumer.get_watermark_offsets(TopicPartition(self._topic, partition), cached=True)
        return start

    def _on_error(self, error: KafkaError) -> None:
        if error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            raise BrokerError(f"cannot read from Kafka ({error.str()}); grant Read on {self._topic}")
        if is_fatal(error):
            raise BrokerError(f"cannot read {self._topic}: {error.str()}")
        log.warning("reading %s was interrupted (%s); still trying", self._topic, error.str())


def _record(partition: int, offset: int, message: Message) -> Record:
    headers: Any
    try:
        headers = message.headers() or ()
    except (UnicodeDecodeError, SystemError):  # which of the two depends on the client's version
        headers = None
    kind, timestamp = message.timestamp()
    is_append_time = kind == TIMESTAMP_LOG_APPEND_TIME
    return Record(partition, offset, timestamp, is_append_time, message.key(), message.value(), headers)
