"""Reading chosen partitions, outside the consumer group."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic
from typing import Any, cast

from confluent_kafka import (
    TIMESTAMP_LOG_APPEND_TIME,
    Consumer,
    KafkaError,
    KafkaException,
    Message,
    TopicPartition,
)

from newsieve.errors import BrokerError
from newsieve.kafka.config import READING, client, is_fatal
from newsieve.kafka.corruption import CORRUPT, CorruptBatch, Corruption
from newsieve.runtime.broker import Gap, Headers, Record

log = logging.getLogger(__name__)
_RECORDS = 2000
_PATIENCE = 5.0
_RETRY_SECONDS = 20.0  # a corrupt batch may have been harmed on its way, or be sound on the next leader
_TUNING = {
    "fetch.wait.max.ms": 100,  # a partition that is started waits this long for its first fetch
    "fetch.queue.backoff.ms": 50,
    "max.partition.fetch.bytes": 256 * 1024,
    "queued.min.messages": 5000,
    "queued.max.messages.kbytes": 8 * 1024,
    "check.crcs": True,
}


class KafkaReader:
    def __init__(self, config: dict[str, Any], topic: str, corruption: Corruption) -> None:
        self._config, self._topic, self._corruption = config, topic, corruption
        self._skips = [skip for skip in corruption.skips if skip.topic == topic]
        self._next: dict[int, int] = {}  # for each partition that is started
        self._paused: dict[int, float] = {}  # those of them that are not being fetched, and until when
        self._checks = True
        self._consumer = self._connect()

    def start(self, partition: int, offset: int) -> None:
        self.stop(partition)
        self._next[partition], self._paused[partition] = offset, 0

    def stop(self, partition: int) -> None:
        if partition in self._next:
            self._pause(partition, 0)
            del self._next[partition], self._paused[partition]
            self._corruption.held.discard((self._topic, partition))

    def fetch(self, seconds: float) -> list[Record | Gap]:
        if self._skips:
            skipped = [gap for at in list(self._next.items()) if (gap := self._skip(*at))]
            if skipped:
                return [*skipped]
            self._set_checks()
        for partition in [partition for partition, until in self._paused.items() if until <= monotonic()]:
            del self._paused[partition]
            self._consumer.incremental_assign([TopicPartition(self._topic, partition, self._next[partition])])
        first = self._consumer.poll(seconds)  # `consume` would wait to fill its list
        if first is None:
            return []
        return list(self._converted([first, *self._consumer.consume(_RECORDS - 1, 0)]))

    def _connect(self) -> Consumer:
        fetch = {"fetch.max.bytes": max(2 * 2**20, int(self._config.get("message.max.bytes", 0)))}
        return client(
            Consumer, _TUNING, fetch, self._config, READING, {} if self._checks else {"check.crcs": False}
        )

    def _pause(self, partition: int, seconds: float) -> None:
        if partition not in self._paused:
            self._consumer.incremental_unassign([TopicPartition(self._topic, partition)])
        self._paused[partition] = monotonic() + seconds

    def _converted(self, messages: list[Message]) -> Iterator[Record | Gap]:
        for message in messages:
            partition, offset, error = message.partition() or 0, message.offset() or 0, message.error()
            if error and error.code() not in (KafkaError._PARTITION_EOF, *CORRUPT):
                self._on_error(error)
                continue
            if partition not in self._next or partition in self._paused:
                continue
            expected = self._next[partition]
            if self._skips and (gap := self._skip(partition, max(expected, offset))):
                yield gap
                continue
            cause = error.str() if error and error.code() in CORRUPT else None
            if cause or offset > expected:
                if not (bounds := self._bounds(partition, 2**63 if cause else offset - bool(error))):
                    self._pause(partition, 1)
                    continue
                # No checksum covers a batch's own offset.
                if cause or offset - bool(error) >= bounds[1]:
                    self._hold(partition, offset, bounds[1], cause or "its offset lies past the end")
                    continue
                if (start := min(offset, bounds[0])) > expected:
                    yield Gap(partition, start - 1, is_deleted=True)
                    expected = self._next[partition] = start
            if self._corruption.held and offset >= expected:
                self._corruption.held.discard((self._topic, partition))
            offset -= bool(error)  # the end of a partition is reported at the next offset
            if offset >= expected:
                self._next[partition] = offset + 1
                yield Gap(partition, offset) if error else _record(partition, offset, message)

    def _bounds(self, partition: int, offset: int) -> tuple[int, int] | None:
        """The latest fetch's, if the offset fits: a publisher's transactions cost no round trips."""
        at = TopicPartition(self._topic, partition)
        if offset < (bounds := self._consumer.get_watermark_offsets(at, cached=True))[1]:
            return bounds
        with suppress(KafkaException):
            return self._consumer.get_watermark_offsets(at, timeout=_PATIENCE)
        return None

    def _hold(self, partition: int, offset: int, end: int, cause: str) -> None:
        """After a wrong checksum the client loses its place: it makes up records, and may start over."""
        self._pause(partition, _RETRY_SECONDS)
        batch = CorruptBatch(self._topic, partition, offset if 0 <= offset < end else self._next[partition])
        self._corruption.hold(batch, cause, end, self._config)

    def _skip(self, partition: int, reached: int) -> Gap | None:
        for skip in self._skips:
            if skip.partition == partition and reached >= skip.first and self._next[partition] <= skip.last:
                said = "skipped offsets %d to %d of partition %d of %s, as --skip-corrupt says"
                log.error(said, self._next[partition], skip.last, partition, self._topic)
                self.start(partition, skip.last + 1)
                return Gap(partition, skip.last, is_deleted=True)
        return None

    def _set_checks(self) -> None:
        """Checksums are off while a skip lies ahead: the client prefetches, and a wrong one may abort it."""
        checks = not any(self._next.get(skip.partition, skip.first) < skip.first for skip in self._skips)
        if checks != self._checks:
            self._consumer.close()
            self._checks, self._paused = checks, dict.fromkeys(self._next, 0.0) | self._paused
            self._consumer = self._connect()

    def _on_error(self, error: KafkaError) -> None:
        if error.code() == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            raise BrokerError(f"cannot read from Kafka ({error.str()}); grant Read on {self._topic}")
        if is_fatal(error):
            raise BrokerError(f"cannot read {self._topic}: {error.str()}")
        log.warning("reading %s was interrupted (%s); still trying", self._topic, error.str())


def headers_of(message: Message) -> Headers | None:
    """None if they cannot be read."""
    try:
        return cast(Headers, message.headers() or ())
    except (UnicodeDecodeError, SystemError):  # which of the two depends on the client's version
        return None


def _record(partition: int, offset: int, message: Message) -> Record:
    kind, timestamp = message.timestamp()
    is_append_time = kind == TIMESTAMP_LOG_APPEND_TIME
    return Record(
        partition, offset, timestamp, is_append_time, message.key(), message.value(), headers_of(message)
    )
