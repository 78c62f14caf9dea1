"""What a reader does about a batch of records that fails its checks."""

import logging
import re
from bisect import bisect_left
from collections.abc import Collection
from contextlib import closing
from typing import Any, NamedTuple

from confluent_kafka import Consumer, KafkaError, TopicPartition

from newsieve.errors import BrokerError
from newsieve.kafka.config import READING, client
from newsieve.kafka.reminders import Reminders

log = logging.getLogger(__name__)
CORRUPT = (
    KafkaError._BAD_MSG,
    KafkaError._BAD_COMPRESSION,
    KafkaError._NOT_IMPLEMENTED,
    KafkaError.INVALID_MSG,
)
_SKIP = re.compile(r"([A-Za-z0-9._-]+):([0-9]{1,9}):([0-9]{1,18})-([0-9]{1,18})")
_PATIENCE = 10.0


class Skip(NamedTuple):
    """Offsets that an operator has given up."""

    topic: str
    partition: int
    first: int
    last: int


class CorruptBatch(NamedTuple):
    topic: str
    partition: int
    offset: int

    def __str__(self) -> str:
        topic, partition, offset = self
        return f"{topic} has a corrupt batch of records at offset {offset} of partition {partition}"


def skips_in(listed: str) -> list[Skip]:
    found = [_SKIP.fullmatch(part.strip()) for part in listed.split(",") if part.strip()]
    if not all(each and int(each[3]) <= int(each[4]) for each in found):
        raise ValueError(
            "must be TOPIC:PARTITION:FIRST-LAST as the log gives it, or several with commas between"
        )
    return sorted(Skip(each[1], *map(int, each.groups()[1:])) for each in found if each)


class Corruption:
    """A worker `waits`: if it exited, the partition would pass to the next worker and end that one too."""

    def __init__(self, skips: Collection[Skip] = (), *, waits: bool = False) -> None:
        self.skips, self._waits = skips, waits
        self.held: set[tuple[str, int]] = set()
        self._lasts: dict[CorruptBatch, int | None] = {}
        self._reminders = Reminders()

    def hold(self, batch: CorruptBatch, cause: str, end: int, config: dict[str, Any]) -> None:
        """`end` is the partition's."""
        if batch not in self._lasts:
            log.error("%s (%s)", batch, cause)  # at once, since the client may abort on meeting it again
            self._lasts[batch] = _last_offset(batch, end, config)
        last = "LAST" if self._lasts[batch] is None else self._lasts[batch]
        flag = f"--skip-corrupt {batch.topic}:{batch.partition}:{batch.offset}-{last}"
        said = f"{batch}; make a sound replica its leader, or give those records up with {flag}"
        if not self._waits:
            raise BrokerError(said)
        self.held.add(batch[:2])
        if self._reminders.is_due(batch):
            log.error("%s. That partition waits meanwhile", said)


def _last_offset(batch: CorruptBatch, end: int, config: dict[str, Any]) -> int | None:
    """No error tells it, so try from where reading works. A client that has met the batch is spoilt."""

    def is_past(offset: int) -> bool:
        with closing(
            client(Consumer, config, READING, {"check.crcs": True, "queued.min.messages": 1})
        ) as consumer:
            consumer.assign([TopicPartition(batch.topic, batch.partition, offset)])
            first = consumer.poll(_PATIENCE)
        if first is None or (
            (error := first.error()) and error.code() not in (*CORRUPT, KafkaError._PARTITION_EOF)
        ):
            raise TimeoutError
        return bool(error and error.code() not in CORRUPT) or batch.offset < (first.offset() or 0) < end

    try:
        return batch.offset + bisect_left(range(batch.offset + 1, end), True, key=is_past)
    except TimeoutError:
        return None
