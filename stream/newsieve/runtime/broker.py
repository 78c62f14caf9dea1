"""All that the runtime asks of a broker. `kafka/` and `memory_broker.py` implement it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

Headers = list[tuple[str, Any]]
Decode = Callable[[bytes, Headers | None], Any]  # a value; it may raise `EventError` or `RegistryAwayError`


class Record(NamedTuple):
    partition: int
    offset: int
    timestamp: int  # milliseconds
    is_append_time: bool  # the broker set the timestamp, not the publisher
    key: bytes | None
    value: bytes | None
    headers: Sequence[tuple[str, Any]] | None = ()  # None if they cannot be read


class Gap(NamedTuple):
    """Nothing more is to be read up to this offset: the rest was aborted, compacted away or deleted."""

    partition: int
    offset: int
    is_deleted: bool = False  # the partition now starts after it, or it was corrupt and is skipped


class Outgoing(NamedTuple):
    topic: str
    key: bytes | None
    value: bytes | None
    partition: int = -1  # by its key
    headers: Headers | None = None


class Commit(NamedTuple):
    offset: int
    note: str  # one that another kind of client wrote may have stray characters after it


class Member(Protocol):
    """Told which partitions are its own. A change leaves the others as they are."""

    def on_assigned(self, partitions: Collection[int]) -> None: ...

    def on_revoked(self, partitions: Collection[int]) -> None:
        """Nobody else gets them until this returns."""

    def on_lost(self, partitions: Collection[int]) -> None:
        """Somebody else may have them already."""


class Reader(Protocol):
    """Reads chosen partitions of one Kafka topic, each in order, and never an aborted record."""

    def start(self, partition: int, offset: int) -> None:
        """From this offset, or from the next that still exists."""

    def stop(self, partition: int) -> None: ...

    def fetch(self, seconds: float) -> list[Record | Gap]:
        """Some of what is there. It waits only if there is nothing."""


class Broker(Protocol):
    """For one thread, apart from `ends` and `committed`. Unanswered questions raise `BrokerAwayError`."""

    waiting_since: float | None  # by `time.monotonic`, while a `send` or `flush` blocks; for any thread
    corrupt: set[tuple[str, int]]  # the partitions whose readers wait at a corrupt batch; for any thread

    def join(self, topic: str, member: Member) -> None:
        """Share a Kafka topic's partitions with the rest of the consumer group."""

    def serve_group(self) -> None:
        """Tell the member of any change. It hears of them nowhere else, apart from `leave`."""

    def leave(self) -> None: ...

    def reader(self, topic: str) -> Reader: ...

    def send(
        self,
        topic: str,
        key: bytes | None,
        value: bytes | None,
        partition: int = -1,
        headers: Headers | None = None,
    ) -> None:
        """A failure cuts a partition's sends short. It leaves a gap only before the first one to arrive."""

    def flush(self) -> None:
        """Return once everything sent is acknowledged, or raise `BrokerError`."""

    def starts(self, topic: str, partitions: Collection[int]) -> dict[int, int]:
        """The first offset that retention has left."""

    def ends(self, topic: str, partitions: Collection[int]) -> dict[int, int]:
        """The offset after the last that can be read."""

    def partition_count(self, topic: str) -> int: ...

    def committed(self, topic: str, partitions: Collection[int]) -> dict[int, Commit]:
        """The group's offsets, where it has any."""

    def commit(self, topic: str, commits: Mapping[int, Commit]) -> None:
        """It may fail unseen, so call it again and again."""
