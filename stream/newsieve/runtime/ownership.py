"""Which partitions are this worker's, and how far each is on its way from assigned to ready."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from newsieve.errors import BrokerAwayError, JournalError
from newsieve.runtime.broker import Broker, Commit
from newsieve.runtime.changelog import Checkpoint
from newsieve.runtime.journal import Journal
from newsieve.runtime.layout import Layout, Policy, noted_count, repartitioned
from newsieve.runtime.partition import Partition
from newsieve.runtime.recovery import Cause, Recovery
from newsieve.runtime.store.folder import StateFolder
from newsieve.runtime.store.store import Store

log = logging.getLogger(__name__)
_SLICE = 0.1  # seconds of recovery between two batches
_WAIT = 0.01
_RETRY = 1.0
_SECOND_ROUND = 3.0  # a new member gets nothing at first, until the others have let go


class _Start(NamedTuple):
    """Where a partition stood in Kafka when its recovery began."""

    recovery: Recovery
    changelog_end: int
    input_end: int
    committed: int | None


class Ownership:
    def __init__(
        self, broker: Broker, folder: StateFolder, layout: Layout, policy: Policy, clock: Callable[[], float]
    ) -> None:
        self.ready: dict[int, Partition] = {}
        self.rebuilds: deque[Cause] = deque()  # of stores, for the metrics to take
        self.recovery_seconds = 0.0  # how long the latest took
        self.on_progress: Callable[[], None] = lambda: None
        self._broker, self._folder, self._layout, self._policy = broker, folder, layout, policy
        self._clock = clock
        self._changelog = broker.reader(layout.names.changelog)
        self._stores: dict[int, Store] = {}  # of every partition that is assigned
        self._parked: dict[int, Store] = {}
        self._recovering: dict[int, _Start] = {}
        self._assigned_at: float | None = None  # while an assignment is not yet announced as ready
        self._retry_at = 0.0
        self.is_ready = False

    @property
    def is_recovering(self) -> bool:
        return len(self.ready) < len(self._stores)

    def patience(self, seconds: float) -> float:
        """How long the loop may wait for input, at most this, without holding up a recovery."""
        return 0 if self._recovering else seconds

    def add(self, numbers: Collection[int]) -> None:
        for number in numbers:
            parked = self._parked.pop(number, None)
            self._stores[number] = parked or self._folder.store(number)
        while self._parked:
            self._parked.popitem()[1].close()
        if numbers or not self.is_ready:
            self._unsettle()

    def remove(self, number: int, *, may_return: bool = False) -> None:
        """After an outage a partition may return, so a store in memory waits for the next assignment."""
        self.ready.pop(number, None)
        if self._recovering.pop(number, None):
            self._changelog.stop(number)
        if store := self._stores.pop(number, None):
            if may_return and not store.path:
                self._parked[number] = store
            else:
                store.close()

    def remove_all(self) -> None:
        for number in list(self._stores):
            self.remove(number)
        self.is_ready, self._assigned_at = False, None

    def restart(self, number: int) -> None:
        """Recover a partition again, from its store's last commit."""
        del self.ready[number]
        self._unsettle()

    def recover(self) -> Iterator[Partition]:
        """Work for a moment, and yield the partitions that become ready."""
        if self.is_recovering:
            self._begin()
            deadline = self._clock() + _SLICE
            while self._recovering and self._clock() < deadline and self._step():
                self.on_progress()
                for number, start in list(self._recovering.items()):
                    if journal := start.recovery.journal:
                        del self._recovering[number]
                        self.ready[number] = self._partition(number, journal, start)
                        yield self.ready[number]
        self._announce()

    def _unsettle(self) -> None:
        self.is_ready = False
        if self._assigned_at is None or not self._recovering:
            self._assigned_at = self._clock()

    def _begin(self) -> None:
        waiting = [n for n in self._stores if n not in self.ready and n not in self._recovering]
        if not waiting or self._clock() < self._retry_at:
            return
        broker, layout = self._broker, self._layout
        try:
            commits = broker.committed(layout.names.sentences, range(layout.partitions))
            self._check_count(broker.partition_count(layout.names.sentences), commits.values())
            broker.flush()  # this worker's own deletions count towards the end
            changelog_ends = broker.ends(layout.names.changelog, waiting)
            input_ends = broker.ends(layout.names.sentences, waiting)
        except BrokerAwayError as error:
            log.warning("%s; still trying", error)
            self._retry_at = self._clock() + _RETRY
            return
        for number in waiting:
            committed = commits[number].offset if number in commits else None
            if committed is not None and committed > input_ends[number]:
                committed = None
            recovery = Recovery(
                number,
                self._stores[number],
                self._changelog,
                layout.changelog_id,
                changelog_ends[number],
                self._blank(committed or 0),
                self.rebuilds.append,
            )
            self._recovering[number] = _Start(recovery, changelog_ends[number], input_ends[number], committed)

    def _step(self) -> bool:
        """Says whether any recovery got anywhere."""
        if sum(start.recovery.step() for start in self._recovering.values()):
            return True
        fetched = self._changelog.fetch(_WAIT)
        for record in fetched:
            self._recovering[record.partition].recovery.fetched.append(record)
        return bool(fetched)

    def _blank(self, position: int) -> Checkpoint:
        """Publishers' clocks start at the journal's birth, so a backfill from the past does not move them."""
        clock = int(self._clock() * 1000) if self._policy.trust_publisher_time else 0
        return Checkpoint(self._layout.partitions, self._layout.input_id, position, clock, clock)

    def _check_count(self, count: int, commits: Collection[Commit]) -> None:
        """Commits note the count too, for a worker whose partitions are all new and so have no journal."""
        counts = {noted for commit in commits if (noted := noted_count(commit.note))}
        if other_counts := (counts | {self._layout.partitions}) - {count}:
            raise JournalError(repartitioned(min(other_counts), count))

    def _partition(self, number: int, journal: Journal, start: _Start) -> Partition:
        checkpoint, layout = journal.checkpoint, self._layout
        if checkpoint.partitions != layout.partitions:
            raise JournalError(repartitioned(checkpoint.partitions, layout.partitions))
        if checkpoint.input_id != layout.input_id or checkpoint.position > start.input_end:
            raise JournalError(
                f"{layout.names.sentences} was created again or cut short since the journal was written, so "
                f"its offsets mean other events; delete {layout.names.changelog} too, or use a new "
                "NEWSIEVE_NAMESPACE"
            )
        first = checkpoint.position if start.committed is None else min(start.committed, checkpoint.position)
        return Partition(number, journal, start.changelog_end, first)

    def _announce(self) -> None:
        if self._assigned_at is None or self.is_recovering:
            return
        seconds = self._clock() - self._assigned_at
        if self.ready or seconds >= _SECOND_ROUND:
            self.is_ready, self._assigned_at = True, None
            self.recovery_seconds = seconds if self.ready else 0.0
            log.info(
                "ready: partitions %s, %d topics, recovered in %.1f s",
                sorted(self.ready),
                sum(store.topics for store in self._stores.values()),
                self.recovery_seconds,
            )
