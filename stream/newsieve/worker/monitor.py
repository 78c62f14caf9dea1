"""Keeps the metrics and the health check in step with a runtime, without ever holding it up."""

import logging
from abc import ABC, abstractmethod
from time import monotonic

from prometheus_client import Gauge

from newsieve.compiled.functions import COMPILER
from newsieve.contract.names import UnreadFields
from newsieve.errors import BrokerAwayError, JournalError
from newsieve.kafka.reminders import Reminders
from newsieve.runtime.broker import Broker
from newsieve.runtime.partition import Outcome
from newsieve.worker.health import Health
from newsieve.worker.metrics import Metrics

log = logging.getLogger(__name__)
_STALL_SECONDS = 5.0
_SHORT_ANSWERS = 5  # in a row, since a deposed leader may give an old end


class Monitor(ABC):
    """What is the same for every agent."""

    name: str  # of its input, as a label

    def __init__(self, broker: Broker, topic: str, metrics: Metrics, health: Health) -> None:
        self._broker, self._input, self._metrics, self._health = broker, topic, metrics, health
        self._ends: dict[int, int] = {}  # of the input's partitions, when the broker last answered
        self._unread, self._reminders = UnreadFields(), Reminders()
        self._lost = self._short_answers = 0
        self._stalled_since: float | None = None
        self._lagging: set[int] = set()

    def count(self, outcome: Outcome) -> None:
        """Call once a batch's outputs are acknowledged."""
        self._health.progressed(self._input)
        for notice in self._unread.notices(sorted(outcome.unread)):
            log.warning("in events on %s, %s", self._input, notice)
        if outcome.lost:
            self._lost += outcome.counts["lost"]
            log.error(
                "Kafka deleted %d records of %s before they were scored, or they were skipped as corrupt (%d "
                "since this worker started): %s. They are lost, and scoring goes on; keep its retention "
                "longer than any outage or backlog",
                *(outcome.counts["lost"], self._input, self._lost),
                ", ".join(
                    f"offsets {at[0]} to {at[-1]} of partition {number}" for number, at in outcome.lost
                ),
            )

    def look(self) -> None:
        """Call several times a second."""
        self._health.beat()
        corrupt = {number for _, number in self._broker.corrupt.copy()}
        self._metrics.corrupt.labels(self.name).set(len(corrupt))
        behind = {number for number, at in self._positions().items() if self._ends.get(number, 0) > at}
        # A large event may take minutes as Python, and a restart for that would end the compiler too.
        if self._is_waiting_for_kafka() or (self._with_work(behind) - corrupt and not COMPILER.is_running):
            self._health.work_waits(self._input)
        else:
            self._health.progressed(self._input)

    def measure_lag(self) -> None:
        """Ask the broker itself, so that waiting work shows even if fetching has died. It blocks."""
        asked = self._positions()
        try:
            ends = self._broker.ends(self._input, asked or [0])
        except BrokerAwayError as error:
            log.warning("%s; still trying", error)
            return
        self._metrics.broker_contact.set_to_current_time()
        is_short = any(ends[number] < handled for number, handled in asked.items())
        self._short_answers = self._short_answers + 1 if is_short else 0
        if self._short_answers >= _SHORT_ANSWERS:  # the reader would pass over what comes next
            raise JournalError(self._cut_short())
        positions = self._positions()
        self._ends = {number: ends[number] for number in asked if number in positions}
        self._show_lag({number: max(0, end - positions[number]) for number, end in self._ends.items()})

    @abstractmethod
    def _positions(self) -> dict[int, int]:
        """For each partition that is being read, the offset below which all is acknowledged."""

    @abstractmethod
    def _with_work(self, behind: set[int]) -> set[int]:
        """The partitions on which the worker should be getting somewhere."""

    @abstractmethod
    def _cut_short(self) -> str: ...

    @abstractmethod
    def _show_lag(self, lags: dict[int, int]) -> None: ...

    def _show_each(self, gauge: Gauge, lags: dict[int, int]) -> None:
        for number in self._lagging - lags.keys():
            gauge.remove(number)
        for number, lag in lags.items():
            gauge.labels(number).set(lag)
        self._lagging = set(lags)

    def _is_waiting_for_kafka(self) -> bool:
        """Also counts each wait that grows long."""
        if (since := self._broker.waiting_since) is None:
            return False
        if monotonic() - since > _STALL_SECONDS and since != self._stalled_since:
            self._stalled_since = since
            self._metrics.notice("broker stall")
            log.warning("Kafka has not acknowledged a write in %g s; scoring waits for it", _STALL_SECONDS)
        return True
