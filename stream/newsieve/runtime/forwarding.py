"""One topic, one partition: moving an event to its home, exactly once and in order."""

import re
from typing import NamedTuple

from confluent_kafka import murmur2

from newsieve.runtime.broker import Record
from newsieve.runtime.layout import is_same_topic

ORIGIN = "newsieve-origin"
_FORMAT = re.compile(rb"(\S+) (\d{1,9}) (\d{1,18}) (-1|\d{1,18})")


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


def origin_of(record: Record, input_id: str) -> Origin | None:
    """A header that was copied from another Kafka topic does not count."""
    for name, value in record.headers or ():
        found = _FORMAT.fullmatch(value or b"") if name == ORIGIN else None
        if found and is_same_topic(found[1].decode(errors="replace"), input_id):
            return Origin(int(found[2]), int(found[3]), int(found[4]))
    return None
