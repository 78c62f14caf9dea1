"""What each of the three agents adds to its `Monitor`."""

import logging
from time import time

from newsieve.contract.mapping import FieldMap
from newsieve.novelty.stage import NoveltyStage
from newsieve.runtime.broker import Broker
from newsieve.runtime.intake import Intake
from newsieve.runtime.layout import Layout, intake_cut_short, recreated
from newsieve.runtime.loop import Runtime
from newsieve.runtime.partition import Outcome
from newsieve.stories.stage import StoriesStage
from newsieve.worker.health import Health
from newsieve.worker.metrics import Metrics
from newsieve.worker.monitor import Monitor

log = logging.getLogger(__name__)
_RECORDS_TO_MATCH = 100  # after which a --field that has found nothing is worth a word


class StageMonitor(Monitor):
    def __init__(
        self, runtime: Runtime, broker: Broker, layout: Layout, metrics: Metrics, health: Health
    ) -> None:
        super().__init__(broker, layout.input, metrics, health)
        self._owned, self._layout = runtime.owned, layout
        runtime.owned.on_progress = lambda: health.progressed(layout.input)

    def count(self, outcome: Outcome) -> None:
        super().count(outcome)
        if outcome.counts["duplicate forward"] and self._reminders.is_due("duplicates"):
            log.warning(
                "dropping events on %s that were passed on before. That is right after a crash or a "
                "rebalance; to have an intake topic count again, give a new --intake-group, not a rewind",
                self._input,
            )

    def look(self) -> None:
        super().look()
        while self._owned.notices:
            self._metrics.notice(self._owned.notices.popleft())

    def _positions(self) -> dict[int, int]:
        return {number: each.acknowledged for number, each in self._owned.ready.copy().items()}

    def _with_work(self, behind: set[int]) -> set[int]:
        idle = {number for number, each in self._owned.ready.copy().items() if not each.backlog}
        return behind | ({*self._owned.assigned} - idle)

    def _cut_short(self) -> str:
        return recreated(self._layout)


class NoveltyMonitor(StageMonitor):
    name = "sentences"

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
        metrics.recovering.set(max(len(owned.assigned) - len(stores), 0))
        work = "recovering partitions" if owned.is_recovering else "joining the consumer group"
        self._health.busy_with = None if owned.can_serve else work

    def _show_lag(self, lags: dict[int, int]) -> None:
        self._show_each(self._metrics.lag, lags)


class StoriesMonitor(StageMonitor):
    name = "articles"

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


class IntakeMonitor(Monitor):
    name = "intake"

    def __init__(
        self, intake: Intake, fields: FieldMap, broker: Broker, topic: str, metrics: Metrics, health: Health
    ) -> None:
        super().__init__(broker, topic, metrics, health)
        self._intake, self._fields = intake, fields
        self._was_waiting = False

    def count(self, outcome: Outcome) -> None:
        super().count(outcome)
        self._metrics.count_intake(outcome.counts)
        if outcome.refusal and self._reminders.is_due("refusal"):
            log.warning(
                "refusing records of %s (%s); `newsieve dead-letters` lists them",
                self._input,
                outcome.refusal,
            )
        notices = self._fields.notices() if self._fields.records >= _RECORDS_TO_MATCH else []
        self._metrics.missing_fields.set(len(missing := self._fields.missing(_RECORDS_TO_MATCH)))
        if missing and self._reminders.is_due("missing") and not notices:
            notices.append(
                f"--field has found no {' or '.join(missing)} in the last {_RECORDS_TO_MATCH} articles; "
                "if their schema has changed, map both names with ||"
            )
        for notice in notices:
            log.warning("on %s, %s", self._input, notice)

    def look(self) -> None:
        super().look()
        cause = next(iter(self._intake.waiting.copy().values()), None)
        self._metrics.registry_wait.set(bool(cause))
        if cause and self._reminders.is_due("registry"):
            log.warning("%s; records of %s wait for it", cause, self._input)
        if self._was_waiting and not cause:
            log.info("no record of %s waits for the schema registry now", self._input)
        self._was_waiting = bool(cause)

    def _positions(self) -> dict[int, int]:
        return self._intake.acknowledged.copy()

    def _with_work(self, behind: set[int]) -> set[int]:
        """A restart would not bring the registry back."""
        return behind - self._intake.waiting.copy().keys()

    def _cut_short(self) -> str:
        return intake_cut_short(self._input)

    def _show_lag(self, lags: dict[int, int]) -> None:
        self._show_each(self._metrics.intake_lag, lags)
