"""A broker in memory, for simulations: the real loop runs on it with no threads and no waiting."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from newsieve.runtime.broker import Commit, Gap, Headers, Member, Outgoing, Reader, Record
from newsieve.runtime.forwarding import home_partition


@dataclass
class Log:
    """One partition."""

    records: dict[int, Record] = field(default_factory=dict)
    start: int = 0
    end: int = 0

    def delete_before(self, offset: int) -> None:
        self.start = offset
        self.records = {at: record for at, record in self.records.items() if at >= offset}

    def compact(self) -> None:
        """Keep each key's last value, and no tombstone."""
        last = {record.key: record for record in self.records.values()}
        kept = (record for record in last.values() if record.value is not None)
        self.records = {record.offset: record for record in sorted(kept, key=lambda record: record.offset)}


class MemoryCluster:
    """Kafka topics with one number of partitions, and one consumer group. `view` gives another."""

    def __init__(self, partitions: int, clock: Callable[[], float]) -> None:
        self.partitions = partitions
        self.commits: dict[tuple[str, int], Commit] = {}
        self.members: list[MemoryBroker] = []
        self.owners: dict[int, MemoryBroker] = {}
        self._clock = clock
        self._logs: dict[tuple[str, int], Log] = {}

    def view(self, partitions: int, clock: Callable[[], float]) -> "MemoryCluster":
        """The same records, for another consumer group whose input has this many partitions."""
        other = MemoryCluster(partitions, clock)
        other._logs = self._logs
        return other

    def log(self, topic: str, partition: int) -> Log:
        return self._logs.setdefault((topic, partition), Log())

    def place(self, record: Outgoing) -> int:
        if record.partition >= 0:
            return record.partition
        return home_partition((record.key or b"").decode(errors="replace"), self.partitions)

    def append(self, record: Outgoing, publisher_time: int | None = None) -> None:
        partition = self.place(record)
        log = self.log(record.topic, partition)
        timestamp = int(self._clock() * 1000) if publisher_time is None else publisher_time
        log.records[log.end] = Record(
            partition,
            log.end,
            timestamp,
            publisher_time is None,
            record.key,
            record.value,
            record.headers or (),
        )
        log.end += 1

    def expel(self, member: "MemoryBroker") -> None:
        """As when its session ends. It is not told until it next serves the group."""
        if member in self.members:
            self.members.remove(member)
        self.owners = {number: owner for number, owner in self.owners.items() if owner is not member}


class MemoryBroker:
    """One client of a `MemoryCluster`. What it sends arrives only at `flush`."""

    def __init__(self, cluster: MemoryCluster, fetch_size: Callable[[], int] = lambda: 500) -> None:
        self.unsent: list[Outgoing] = []
        self.waiting_since: float | None = None
        self.corrupt: set[tuple[str, int]] = set()
        self._cluster, self._fetch_size = cluster, fetch_size
        self._held: set[int] = set()  # as the member was last told

    def join(self, topic: str, member: Member) -> None:
        self._member = member

    def serve_group(self) -> None:
        """Give up what is over a fair share, and take what is free."""
        cluster = self._cluster
        if is_new := self not in cluster.members:
            lost, self._held = self._held, set()
            if lost:
                self._member.on_lost(sorted(lost))
            cluster.members.append(self)
        share, extra = divmod(cluster.partitions, len(cluster.members))
        share += cluster.members.index(self) < extra
        if surplus := sorted(self._held)[share:]:
            self._give_up(surplus)
            return
        free = [number for number in range(cluster.partitions) if number not in cluster.owners]
        if (taken := free[: share - len(self._held)]) or is_new:
            cluster.owners |= dict.fromkeys(taken, self)
            self._held.update(taken)
            self._member.on_assigned(taken)

    def leave(self) -> None:
        self._give_up(sorted(self._held))
        self._cluster.expel(self)

    def reader(self, topic: str) -> Reader:
        return _MemoryReader(self._cluster, topic, self._fetch_size)

    def send(
        self,
        topic: str,
        key: bytes | None,
        value: bytes | None,
        partition: int = -1,
        headers: Headers | None = None,
    ) -> None:
        self.unsent.append(Outgoing(topic, key, value, partition, headers))

    def flush(self) -> None:
        for record in self.unsent:
            self._cluster.append(record)
        self.unsent.clear()

    def starts(self, topic: str, partitions: Collection[int]) -> dict[int, int]:
        return {number: self._cluster.log(topic, number).start for number in partitions}

    def ends(self, topic: str, partitions: Collection[int]) -> dict[int, int]:
        return {number: self._cluster.log(topic, number).end for number in partitions}

    def partition_count(self, topic: str) -> int:
        return self._cluster.partitions

    def committed(self, topic: str, partitions: Collection[int]) -> dict[int, Commit]:
        commits = self._cluster.commits
        return {number: commits[topic, number] for number in partitions if (topic, number) in commits}

    def commit(self, topic: str, commits: Mapping[int, Commit]) -> None:
        if self in self._cluster.members:
            self._cluster.commits |= {(topic, number): commit for number, commit in commits.items()}

    def _give_up(self, partitions: list[int]) -> None:
        self._member.on_revoked(partitions)
        self._held.difference_update(partitions)
        for number in partitions:
            if self._cluster.owners.get(number) is self:
                del self._cluster.owners[number]


class _MemoryReader:
    def __init__(self, cluster: MemoryCluster, topic: str, fetch_size: Callable[[], int]) -> None:
        self._cluster, self._topic, self._fetch_size = cluster, topic, fetch_size
        self._next: dict[int, int] = {}

    def start(self, partition: int, offset: int) -> None:
        self._next[partition] = offset

    def stop(self, partition: int) -> None:
        self._next.pop(partition, None)

    def fetch(self, seconds: float) -> list[Record | Gap]:
        fetched: list[Record | Gap] = []
        for partition, offset in self._next.items():
            log, room = self._cluster.log(self._topic, partition), self._fetch_size()
            if offset < log.start:
                fetched.append(Gap(partition, log.start - 1, is_deleted=True))
                offset = log.start
            while offset < log.end and room:
                if record := log.records.get(offset):
                    fetched.append(record)
                    room -= 1
                elif offset == log.end - 1:
                    fetched.append(Gap(partition, offset))
                offset += 1
            self._next[partition] = offset
        return fetched
