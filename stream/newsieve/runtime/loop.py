"""The loop's three steps: `poll`, `handle` and `checkpoint`. They are safe in any order, on one thread."""

import logging
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import groupby

from newsieve.contract.events import ERASING
from newsieve.errors import BrokerAwayError, StoreError, UnavailableError
from newsieve.runtime.arrivals import Arrival, ArrivalQueue
from newsieve.runtime.broker import Broker, Commit
from newsieve.runtime.layout import Layout, Policy
from newsieve.runtime.ownership import Ownership
from newsieve.runtime.partition import Outcome, Partition, Turn
from newsieve.runtime.publishing import Publisher, outputs
from newsieve.runtime.routing import RoutingTurn
from newsieve.stage import Stage, State
from newsieve.state.history import END
from newsieve.state.store.catalogue import Catalogue
from newsieve.state.store.database import DamageError
from newsieve.state.store.folder import StateFolder
from newsieve.state.store.histories import Histories
from newsieve.state.store.store import Anchor

log = logging.getLogger(__name__)
Batch = dict[int, deque[Arrival]]  # by partition
_BATCH_SECONDS = 1.0
IDLE_WAIT = 0.1
_SWEEP_SECONDS = 300.0
_PURGE_SECONDS = 60.0  # at least, between two purges
_QUIET_SECONDS = 15.0  # between idle checkpoints: only a write closes a segment, which compaction waits for


class Runtime:
    """Any error that leaves a step is fatal: exit, and the next owner starts from the last checkpoint."""

    def __init__(
        self,
        broker: Broker,
        stage: Stage,
        folder: StateFolder,
        layout: Layout,
        policy: Policy,
        clock: Callable[[], float],
    ) -> None:
        """`clock` gives seconds since the epoch."""
        self.owned = Ownership(broker, folder, layout, policy, clock)
        self.histories: Histories | None = None  # of the partition whose events the stage is taking
        self._broker, self._stage, self._folder, self._layout = broker, stage, folder, layout
        self._policy, self._clock = policy, clock
        self._input = broker.reader(layout.input)
        self._arrivals = ArrivalQueue(stage, layout, policy)
        self._turn = RoutingTurn if layout.onward else Turn
        self._publisher = Publisher(broker, layout.encode, clock)
        self._reading_seconds = 0.0
        self._rebuilt: set[int] = set()  # for damage, with no batch handled since
        self._swept_at = clock()
        self._purged_at, self._has_forgotten = 0.0, False
        broker.join(layout.input, self)

    def poll(self, wait: float = IDLE_WAIT) -> Batch:
        """Follow the group, recover a little, and return the events that are there. It waits only for one."""
        self._broker.serve_group()
        for partition in self.owned.recover():
            self._input.start(partition.number, partition.acknowledged)
            self._checkpoint(self._due([partition]))  # a new journal starts with one
            self._commit([partition])
        ready = self.owned.ready
        if not any(partition.backlog for partition in ready.values()):
            if not self._arrivals.fetched:
                self._arrivals.fetched += self._input.fetch(self.owned.patience(wait))
            started = self._clock()
            for arrival in self._arrivals.take():
                ready[arrival.record.partition].backlog.append(arrival)
            self._reading_seconds = self._clock() - started
        return {number: partition.backlog for number, partition in ready.items() if partition.backlog}

    def handle(self, batch: Batch, state: State) -> Outcome:
        """`state` shows the stage `histories`. What is left after a second comes again from `poll`."""
        outcome, turns, started = Outcome(), dict[Partition, Turn](), self._clock()
        deadline = started + _BATCH_SECONDS - self._reading_seconds

        # 1. Run the stage, and apply its writes. What the journal already has is answered from it.
        for number, arrivals in batch.items():
            if arrivals:  # else the partition has gone since
                with self._mending(partition := self.owned.ready[number]):
                    self.histories = partition.journal.store.histories
                    turn = self._turn(partition, self._stage, self._layout, self._policy, int(started * 1000))
                    turn.take(arrivals, state, lambda: self._clock() > deadline)
                    self._send_changes(partition)
                    outcome.extend(turn.outcome)
                    turns[partition] = turn
        outcome.seconds = self._reading_seconds + self._clock() - started
        self.histories, self._reading_seconds = None, 0.0

        # 2. Make those writes durable, before anyone sees a score.
        self._broker.flush()

        # 3. Publish.
        for record in outcome.passed_on:
            self._broker.send(*record)
        self._publisher.send(outputs(outcome.replies, self._layout))

        # 4. Acknowledge the inputs. The next checkpoint commits them.
        for partition, turn in turns.items():
            partition.acknowledged = turn.end
            self._rebuilt.discard(partition.number)
        self._has_forgotten |= any(outcome.counts[name] for name in (*ERASING, "barred"))
        return outcome

    def checkpoint(self) -> None:
        now = self._clock()
        # Also unprompted, for the words of topics that have expired or moved to another worker.
        if now - self._purged_at >= (_PURGE_SECONDS if self._has_forgotten else _SWEEP_SECONDS):
            self._stage.purge()
            for partition in list(self.owned.ready.values()):
                with self._mending(partition):
                    partition.journal.store.purge()
            self._purged_at, self._has_forgotten = now, False
        self._secure(list(self.owned.ready.values()))
        if self.owned.is_ready and now - self._swept_at >= _SWEEP_SECONDS:
            self._swept_at = now
            self._folder.sweep()

    @contextmanager
    def reading(self, number: int, recovery: int | None = None) -> Iterator[Catalogue]:
        """A partition's topics. Between two steps, they hold just what is durable and has been published.

        That is so only once the entries that an earlier owner wrote past the checkpoint are taken up.
        """
        partition = self.owned.ready.get(number)
        if partition and recovery in (None, partition.recovery):
            with self._mending(partition):
                if not partition.journal.has_written_for(END - 1):
                    yield partition.journal.store.histories
                    return
        doing = "being recovered" if number in self.owned.assigned else "moving to another worker"
        raise UnavailableError("recovering", f"partition {number} is {doing}; try again")

    def recovery_of(self, number: int) -> int:
        """Of a partition that is being read."""
        return self.owned.ready[number].recovery

    def stop(self) -> None:
        """Leave a checkpoint for the next owners, and let go of the stores. Call no step after this."""
        self.on_revoked(list(self.owned.ready))
        self.owned.remove_all()

    def _secure(self, partitions: list[Partition]) -> None:
        """Checkpoint those that need it, unless the changelog has lost what a checkpoint would vouch for."""
        due = self._due(partitions)
        self._broker.flush()
        if (ends := self._changelog_ends([partition.number for partition in due])) is None:
            return
        for partition in due:
            if ends[partition.number] < partition.changelog_end:
                log.warning("the changelog of partition %d has shrunk, so it is read again", partition.number)
                self._restart(partition)
        self._checkpoint([partition for partition in due if partition.number in self.owned.ready])
        self._commit(partitions)

    def _due(self, partitions: list[Partition]) -> list[Partition]:
        due, now = [], self._clock()
        for partition in partitions:
            with self._mending(partition):
                has_changed = partition.journal.is_checkpoint_due(int(now * 1000) - self._policy.marker_life)
                if has_changed or not 0 <= now - partition.checkpointed_at < _QUIET_SECONDS:
                    due.append(partition)
        return due

    def _checkpoint(self, partitions: list[Partition]) -> None:
        broker, layout = self._broker, self._layout

        # 1. Make each position durable.
        due: dict[int, Anchor] = {}
        for partition in partitions:
            with self._mending(partition):
                partition.journal.log_checkpoint()
                partition.checkpointed_at = self._clock()
                key, value = self._send_changes(partition)[-1]
                due[partition.number] = Anchor.at(
                    layout.changelog_id, partition.changelog_end - 1, key, value
                )
        broker.flush()

        for number, end in (self._changelog_ends(due) or {}).items():
            partition = self.owned.ready[number]
            # 2. Make sure that nobody else has written, such as a worker that was frozen.
            if end != partition.changelog_end:
                log.warning(
                    "another worker wrote to the journal of partition %d, so it is read again", number
                )
                self._restart(partition)
                continue
            # 3. The store now equals the changelog: commit it, and delete what the checkpoint retires.
            with self._mending(partition):
                if partition.journal.store.has_erased:
                    self._folder.delete_spares(number)
                partition.journal.store.commit(due[number])
                self._send_retired(partition)

    def _send_retired(self, partition: Partition) -> None:
        """The parts of an old version are deleted only once the new one is safe."""
        for is_deletion, records in groupby(partition.journal.take_retired(), lambda each: each[1] is None):
            for key, value in records:
                self._broker.send(self._layout.changelog, key, value, partition.number)
                partition.changelog_end += 1
            if not is_deletion:
                self._broker.flush()

    def _commit(self, partitions: list[Partition]) -> None:
        """The group's offsets. A restart trusts the checkpoint, so a failure only means duplicates."""
        note = self._layout.note(self._clock())
        commits = {
            partition.number: Commit(partition.acknowledged, note)
            for partition in partitions
            if partition.number in self.owned.ready
        }
        self._broker.commit(self._layout.input, commits)

    def _changelog_ends(self, numbers: Collection[int]) -> dict[int, int] | None:
        try:
            return self._broker.ends(self._layout.changelog, numbers) if numbers else {}
        except BrokerAwayError as error:
            log.warning("%s; the next checkpoint will try again", error)
            return None

    def on_assigned(self, partitions: Collection[int]) -> None:
        self.owned.add(partitions)

    def on_revoked(self, partitions: Collection[int]) -> None:
        self._secure([self.owned.ready[number] for number in partitions if number in self.owned.ready])
        self._broker.flush()  # or the next owner would take the deletions for a frozen worker's writes
        self._let_go(partitions, may_return=False)
        if partitions:
            log.info("gave up partitions %s of %s", sorted(partitions), self._layout.input)

    def on_lost(self, partitions: Collection[int]) -> None:
        log.warning(
            "Kafka has not heard from this worker in time, so it has lost partitions %s", list(partitions)
        )
        self._let_go(partitions, may_return=True)

    def _let_go(self, partitions: Collection[int], *, may_return: bool) -> None:
        for number in partitions:
            if partition := self.owned.ready.get(number):
                self._stop_reading(partition)
            self.owned.remove(number, may_return=may_return)
            self._rebuilt.discard(number)

    def _send_changes(self, partition: Partition) -> list[tuple[bytes, bytes]]:
        changes = partition.journal.take_changes()
        for key, value in changes:
            self._broker.send(self._layout.changelog, key, value, partition.number)
        partition.changelog_end += len(changes)
        return changes

    @contextmanager
    def _mending(self, partition: Partition) -> Iterator[None]:
        """Damage to a store is a crash of its partition alone."""
        store = partition.journal.store
        try:
            with store.guarded():
                yield
        except DamageError as error:
            if partition.number in self._rebuilt:
                raise StoreError(
                    f"{store.path or 'the state'} is damaged again ({error}); check the disk"
                ) from None
            self._rebuilt.add(partition.number)
            store.damage = str(error)
            self._restart(partition)

    def _restart(self, partition: Partition) -> None:
        self._stop_reading(partition)
        self.owned.restart(partition.number)

    def _stop_reading(self, partition: Partition) -> None:
        self._input.stop(partition.number)
        self._arrivals.discard(partition.number)
        partition.backlog.clear()
        self._stage.drop(self._layout.source(partition.number))
