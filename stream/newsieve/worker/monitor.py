"""Keeps the metrics and the health check in step with a runtime, without ever holding it up."""

import logging
from abc import ABC, abstractmethod
from time import monotonic, time

from newsieve.compiled.functions import COMPILER
from newsieve.contract.names import UnreadFields
from newsieve.errors import BrokerAwayError, JournalError
from newsieve.novelty.stage import NoveltyStage
from newsieve.runtime.broker import Broker
from newsieve.runtime.layout import Layout, recreated
from newsieve.runtime.loop import Runtime
from newsieve.runtime.partition import Outcome
from newsieve.stories.stage import StoriesStage
from newsieve.worker.health import Health
from newsieve.worker.metrics import Metrics

log = logging.getLogger(__name__)
_STALL_SECONDS = 5.0
_SHORT_ANSWERS = 5  # in a row, since a deposed leader may give an old end


class Monitor(ABC):
    """What is the same for both agents."""

    def __init__(
        self, runtime: Runtime, broker: Broker, layout: Layout, metrics: Metrics, health: Health
    ) -> None:
        self._owned, self._broker, self._layout = runtime.owned, broker, layout
        self._metrics, self._health = metrics, health
        self._ends: dict[int, int] = {}  # of the input's partitions, when the broker last answered
        self._unread = UnreadFields()
        self._lost = self._short_answers = 0
        self._stalled_since: float | None = None
        runtime.owned.on_progress = lambda: health.progressed(layout.input)

    def count(self, outcome: Outcome) -> None:
        """Call once a batch's outputs are acknowledged."""
        self._health.progressed(self._layout.input)
        for notice in self._unread.notices(sorted(outcome.unread)):
            log.warning("in events on %s, %s", self._layout.input, notice)
        if outcome.lost:
            self._lost += outcome.counts["lost"]
            log.error(
                "Kafka deleted %d records of %s before they were scored (%d since this worker started): %s. "
                "They are lost, and scoring goes on; keep its retention longer than any outage or backlog",
                *(outcome.counts["lost"], self._layout.input, self._lost),
                ", ".join(
                    f"offsets {at[0]} to {at[-1]} of partition {number}" for number, at in outcome.lost
                ),
            )

    def look(self) -> None:
        """Call several times a second."""
        owned, partitions = self._owned, list(self._owned.ready.values())
        self._health.beat()
        is_behind = any(self._ends.get(p.number, 0) > p.acknowledged or p.backlog for p in partitions)
        # A large event may take minutes as Python, and a restart for that would end the compiler too.
        if self._is_waiting_for_kafka() or ((is_behind or owned.is_recovering) and not COMPILER.is_running):
            self._health.work_waits(self._layout.input)
        else:
            self._health.progressed(self._layout.input)
        while owned.notices:
            self._metrics.notice(owned.notices.popleft())

    def measure_lag(self) -> None:
        """Ask the broker itself, so that waiting work shows even if fetching has died. It blocks."""
        asked = {number: each.acknowledged for number, each in dict(self._owned.ready).items()}
        try:
            ends = self._broker.ends(self._layout.input, asked or [0])
        except BrokerAwayError as error:
            log.warning("%s; still trying", error)
            return
        self._metrics.broker_contact.set_to_current_time()
        is_short = any(ends[number] < handled for number, handled in asked.items())
        self._short_answers = self._short_answers + 1 if is_short else 0
        if self._short_answers >= _SHORT_ANSWERS:  # the reader would pass over what comes next
            raise JournalError(recreated(self._layout))
        ready = dict(self._owned.ready)
        self._ends = {number: ends[number] for number in asked if number in ready}
        self._show_lag(
            {number: max(0, end - ready[number].acknowledged) for number, end in self._ends.items()}
        )

    @abstractmethod
    def _show_lag(self, lags: dict[int, int]) -> None: ...

    def _is_waiting_for_kafka(self) -> bool:
        """Also counts each wait that grows long."""
        if (since := self._broker.waiting_since) is None:
            return False
        if monotonic() - since > _STALL_SECONDS and since != self._stalled_since:
            self._stalled_since = since
            self._metrics.notice("broker stall")
            log.warning("Kafka has not acknowledged a write in %g s; scoring waits for it", _STALL_SECONDS)
        return True


class NoveltyMonitor(Monitor):
    def __init__(
        self,
        runtime: Runtime,
        novelty: NoveltyStage,
        broker: Broker,
        layout: Layout,
        metrics: Metrics,
        health: Health,
    ) -> None:
        super().__init__(runtime, broker, layout, metrics, health)
        self._novelty = novelty
        self._context_rebuilds = 0
        self._lagging: set[int] = set()
        self._has_warned_of_forwards = False
        metrics.partitions.set(layout.partitions)
        metrics.broker_contact.set_to_current_time()

    def count(self, outcome: Outcome) -> None:
        super().count(outcome)
        self._metrics.count(outcome, int(time() * 1000))
        if outcome.counts["forwarded"] and not self._has_warned_of_forwards:
            self._has_warned_of_forwards = True
            log.warning(
                "forwarding events that arrive on the wrong partition; to avoid the hop, key each by its "
                "topic with the murmur2 partitioner (librdkafka: partitioner=murmur2_random)"
            )

    def look(self) -> None:
        super().look()
        owned, metrics, cache = self._owned, self._metrics, self._novelty.cache
        stores = [partition.journal.store for partition in list(owned.ready.values())]
        metrics.topics.set(sum(store.topics for store in stores))
        metrics.journal_bytes.set(sum(store.size for store in stores))
        metrics.contexts.set(len(cache))
        metrics.context_bytes.set(cache.size)
        rebuilds = self._novelty.rebuilds
        metrics.context_rebuilds.inc(rebuilds - self._context_rebuilds)
        self._context_rebuilds = rebuilds
        metrics.recovery.set(owned.recovery_seconds)
        work = "recovering partitions" if owned.is_recovering else "joining the consumer group"
        self._health.busy_with = None if owned.is_ready else work

    def _show_lag(self, lags: dict[int, int]) -> None:
        for number in self._lagging - lags.keys():
            self._metrics.lag.remove(number)
        for number, lag in lags.items():
            self._metrics.lag.labels(number).set(lag)
        self._lagging = set(lags)


class StoriesMonitor(Monitor):
    def __init__(
        self,
        runtime: Runtime,
        stories: StoriesStage,
        broker: Broker,
        layout: Layout,
        metrics: Metrics,
        health: Health,
    ) -> None:
        super().__init__(runtime, broker, layout, metrics, health)
        self._stories = stories

    def count(self, outcome: Outcome) -> None:
        super().count(outcome)
        self._metrics.count_articles(outcome.counts)

    def look(self) -> None:
        super().look()
        partitions = list(self._owned.ready.values())
        self._metrics.assigning.set(bool(partitions))
        self._metrics.live_stories.set(self._stories.live_stories)
        self._metrics.stories_journal_bytes.set(sum(each.journal.store.size for each in partitions))

    def _show_lag(self, lags: dict[int, int]) -> None:
        self._metrics.articles_lag.set(sum(lags.values()))
