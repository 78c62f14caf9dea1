"""Which partitions are this worker's, and how far each is on its way from assigned to ready."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Iterator

from newsieve.errors import BrokerAwayError
from newsieve.runtime.broker import Broker
from newsieve.runtime.layout import Layout, Policy
from newsieve.runtime.partition import Partition
from newsieve.runtime.recovery.offsets import Notice, fetch_offsets
from newsieve.runtime.recovery.replay import Cause, Recovery
from newsieve.runtime.recovery.snapshots import ShadowRecovery, Snapshots
from newsieve.state.store.folder import StateFolder
from newsieve.state.store.store import Store

log = logging.getLogger(__name__)
_SLICE = 0.1  # seconds of recovery between two batches
_WAIT = 0.01
_RETRY = 1.0
_SECOND_ROUND = 3.0  # a new member gets nothing at first, until the others have let go


class Ownership:
    def __init__(
        self, broker: Broker, folder: StateFolder, layout: Layout, policy: Policy, clock: Callable[[], float]
    ) -> None:
        self.ready: dict[int, Partition] = {}
        self.notices: deque[Cause | Notice] = deque()  # for the metrics to take
        self.recovery_seconds = 0.0  # how long the latest took
        self.on_progress: Callable[[], None] = lambda: None
        self._broker, self._folder, self._layout, self._policy = broker, folder, layout, policy
        self._clock = clock
        self._changelog = broker.reader(layout.changelog)
        self._live = layout.live and Snapshots(broker, layout.live)
        self._stores: dict[int, Store] = {}  # of every partition that is assigned
        self._parked: dict[int, Store] = {}
        self._recovering: dict[int, Recovery] = {}
        self._assigned_at: float | None = None  # while an assignment is not yet announced as ready
        self._retry_at = 0.0
        self.is_ready = False
        self._has_served = False  # all of an assignment, and it has not been without a partition since

    @property
    def can_serve(self) -> bool:
        """A worker that inherits partitions still serves its own. A new one must first recover them all."""
        return self.is_ready or (self._has_served and bool(self.ready))

    @property
    def is_recovering(self) -> bool:
        return len(self.ready) < len(self._stores)

    @property
    def assigned(self) -> list[int]:
        """Ready or not. For any thread."""
        return list(self._stores)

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
        if recovery := self._recovering.pop(number, None):
            recovery.abandon()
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
                for number, recovery in list(self._recovering.items()):
                    if journal := recovery.journal:
                        del self._recovering[number]
                        first = recovery.offsets.reconcile(journal, self.notices.append)
                        self.ready[number] = Partition(
                            number, journal, recovery.offsets.changelog_end, first, self._clock()
                        )
                        yield self.ready[number]
        self._announce()

    def _unsettle(self) -> None:
        self._has_served = self.can_serve and bool(self.ready)
        self.is_ready = False
        if self._assigned_at is None or not self._recovering:
            self._assigned_at = self._clock()

    def _begin(self) -> None:
        waiting = [n for n in self._stores if n not in self.ready and n not in self._recovering]
        if not waiting or self._clock() < self._retry_at:
            return
        try:
            found = fetch_offsets(
                self._broker, self._layout, self._policy, waiting, int(self._clock() * 1000)
            )
        except BrokerAwayError as error:
            log.warning("%s; still trying", error)
            self._retry_at = self._clock() + _RETRY
            return
        for offsets in found:
            parts = offsets, self._stores[offsets.number], self._changelog, self.notices.append
            recovery = ShadowRecovery(*parts, self._live, self._broker) if self._live else Recovery(*parts)
            self._recovering[offsets.number] = recovery

    def _step(self) -> bool:
        """Says whether any recovery got anywhere."""
        if sum(recovery.step() for recovery in self._recovering.values()):
            return True
        fetched = self._changelog.fetch(_WAIT)
        for record in fetched:
            self._recovering[record.partition].fetched.append(record)
        return bool(fetched)

    def _announce(self) -> None:
        if self._assigned_at is None or self.is_recovering:
            return
        seconds = self._clock() - self._assigned_at
        if self.ready or seconds >= _SECOND_ROUND:
            self.is_ready, self._assigned_at = True, None
            self.recovery_seconds = seconds if self.ready else 0.0
            if not self._layout.onward:
                topics = sum(store.topics for store in self._stores.values())
                said = "ready: partitions %s, %d topics, recovered in %.1f s"
                log.info(said, sorted(self.ready), topics, self.recovery_seconds)
            elif self.ready:
                log.info("assigning stories to %s, recovered in %.1f s", self._layout.input, seconds)
