"""One topic, one partition: moving an event to its home, exactly once and in order."""

import re
from typing import NamedTuple
from zlib import crc32

from confluent_kafka import murmur2

from newsieve.runtime.broker import Outgoing, Record
from newsieve.runtime.layout import is_same_topic
from newsieve.state.checkpoints import FIRST_OUTSIDE_ORIGIN

ORIGIN = "newsieve-origin"
_FORMAT = re.compile(rb"(\S+) (\d{1,9}) (\d{1,18}) (-1|\d{1,18})")


def outside_origin(name: str) -> int:
    """Part of the stored format. A Kafka topic that is created again needs another `name`."""
    return FIRST_OUTSIDE_ORIGIN + crc32(name.encode()) % (9 * FIRST_OUTSIDE_ORIGIN)


def neighbouring_origin(origin: int, distance: int) -> int:
    """So that no two partitions of one Kafka topic can have the same."""
    return FIRST_OUTSIDE_ORIGIN + (origin - FIRST_OUTSIDE_ORIGIN + distance) % (9 * FIRST_OUTSIDE_ORIGIN)


def home_partition(topic: str, partitions: int) -> int:
    """Where a Java client, or librdkafka with `partitioner=murmur2_random`, puts this key."""
    return murmur2(topic.encode(), partitions)


class Origin(NamedTuple):
    """Where a forwarded event first arrived.

    The home partition drops a forward at or below the last offset that it took from that origin.
    That alone would lose an event whose send failed while the next one got through, so each names
    the forward that it `follows` (-1 if that was acknowledged), and is dropped if that is missing:
    the origin has acknowledged neither, and sends both again.
    """

    partition: int
    offset: int
    follows: int

    def header(self, input_id: str) -> tuple[str, bytes]:
        return ORIGIN, f"{input_id} {self.partition} {self.offset} {self.follows}".encode()

    def is_next_after(self, last_taken: int) -> bool:
        return self.follows <= last_taken < self.offset


class Forwards:
    """One origin's, from one flush to the next."""

    def __init__(self, origin: int) -> None:
        self._origin = origin
        self._last: dict[tuple[str, int], int] = {}

    def marked(self, record: Outgoing, input_id: str, place: int) -> Outgoing:
        """So that its partition takes it once, and in order of its `place` at the origin."""
        home = record.topic, record.partition
        mark = Origin(self._origin, place, self._last.get(home, -1)).header(input_id)
        self._last[home] = place
        return record._replace(headers=[*(record.headers or ()), mark])


def origin_of(record: Record, input_id: str) -> Origin | None:
    """A header that was copied from another Kafka topic does not count."""
    for name, value in record.headers or ():
        found = _FORMAT.fullmatch(value or b"") if name == ORIGIN else None
        if found and is_same_topic(found[1].decode(errors="replace"), input_id):
            return Origin(int(found[2]), int(found[3]), int(found[4]))
    return None
