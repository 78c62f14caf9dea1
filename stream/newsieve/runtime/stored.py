"""The runtime on one machine's state folder: both stages in one transaction."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path
from time import time

from newsieve.errors import StoreError
from newsieve.runtime.local import SOURCE, LocalRuntime, LocalStage
from newsieve.runtime.orders import Orders
from newsieve.stage import Stage
from newsieve.state.exports import StageClocks
from newsieve.state.formats import head_of
from newsieve.state.history import END, Write
from newsieve.state.store.catalogue import Catalogue
from newsieve.state.store.histories import Histories, StoredHistory
from newsieve.state.store.local import LocalStore

_EXPIRED_AT_ONCE = 200


class StoredState:
    def __init__(self, store: LocalStore, stage: str, histories: Histories) -> None:
        self._store, self._stage, self._histories = store, stage, histories

    @property
    def times(self) -> StageClocks:
        return self._store.about.times[self._stage]

    def __iter__(self) -> Iterator[str]:
        return iter(self._histories)

    def get(self, topic: str) -> StoredHistory:
        return self._histories[topic]

    entries = get

    def apply(self, writes: Sequence[Write]) -> None:
        histories, appended = self._histories, list[tuple[str, int, bytes]]()
        for action, topic, offset, value, keep in writes:
            if action == "append":
                appended.append((topic, offset, value))
            if keep or action in ("erase", "rewrite"):
                histories.put(appended)
                appended.clear()
                if action == "rewrite":
                    histories.put([(topic, offset, value)])
                else:
                    histories.remove([(topic, 0, keep or END)])
        histories.put(appended)

    def idle_since(self, clock: int) -> Iterator[str]:
        """The topics that have had no event from then on."""

        def is_idle(topic: str) -> bool:
            last = self._histories[topic][self._histories.last_offset(topic) or 0]
            return max(head_of(last).clock, self.times.first_clock) < clock

        return takewhile(is_idle, self._histories)


class StoredRuntime(LocalRuntime):
    """Opening it carries out any erasures that were ordered while nothing did."""

    def __init__(
        self, novelty: Stage, stories: Stage, folder: Path, clock: Callable[[], float] = time
    ) -> None:
        self.store = store = LocalStore.open(folder)
        self._states = (
            StoredState(store, "novelty", store.topics),
            StoredState(store, "stories", store.stories),
        )
        super().__init__(LocalStage(novelty, self._states[0]), LocalStage(stories, self._states[1]), clock)
        self.orders = Orders(folder)
        try:
            self.orders.drop_stale_receipts()
            self.carry_out_orders()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if not self.store.close.alive:
            raise StoreError(f"the state in {self.store.folder} has been closed")
        with self.store.guarded():
            try:
                yield
                self.store.commit()
            except BaseException:
                self._start_over()
                raise

    def close(self) -> None:
        self.store.close()

    def purge(self) -> None:
        super().purge()
        self.store.topics.purge()
        self.store.has_erased = True

    def carry_out_orders(self) -> None:
        """Call outside a transaction. One that a crash repeats erases no more, as nothing comes between."""
        for order, events in self.orders.waiting():
            with self.transaction():
                receipts = self.score(events, documents=False, stories=True)
                self.novelty.counts.update(event.op for event in events)
            self.orders.answer(order, receipts)

    def expire(self, period: int) -> int:
        """Forget some of the topics that have been idle for longer, in milliseconds. Returns how many."""
        total, cutoff = 0, int(self.clock() * 1000) - period
        for local, state in zip((self.novelty, self.stories), self._states, strict=True):
            topics = list(islice(state.idle_since(cutoff), _EXPIRED_AT_ONCE))
            state.apply([Write("erase", topic, END) for topic in topics])
            for topic in topics:
                local.stage.drop(SOURCE, topic)
            local.counts["expired"] += len(topics)
            total += len(topics)
        self.store.has_erased |= total > 0
        return total

    # As the API's `Partitions`

    @contextmanager
    def reading(self, number: int, recovery: int | None = None) -> Iterator[Catalogue]:
        """A read may bring the catalogue up to date."""
        with self.transaction():
            yield self.store.topics

    def recovery_of(self, number: int) -> int:
        return 0

    def _start_over(self) -> None:
        """From the last commit."""
        ends = [state.times.end for state in self._states]
        self.store.rollback()
        if ends != [state.times.end for state in self._states]:  # else it was only a read
            for local in (self.novelty, self.stories):
                local.stage.drop(SOURCE)
            super().purge()
