"""What Prometheus is told. No label carries a topic or a user's text."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

from newsieve.api.problems import STATUSES
from newsieve.api.routes import ROUTES
from newsieve.contract.events import OPS
from newsieve.contract.outputs import Kind
from newsieve.errors import Reason
from newsieve.runtime.partition import Outcome
from newsieve.runtime.recovery.replay import Cause

_API_ROUTES = (*(route.name for route in ROUTES), "page", "peer", "other")
_SECONDS = (
    0.001,
    0.0025,
    0.005,
    0.01,
    0.025,
    0.05,
    0.1,
    0.25,
    0.5,
    1.0,
    2.5,
    5.0,
    10.0,
    30.0,
    60.0,
    300.0,
    3600.0,
)


class BatchHistogram(Collector):
    """Takes a whole batch at once. The client's own histogram takes a lock for every value."""

    def __init__(
        self, name: str, documentation: str, bounds: Sequence[float], registry: CollectorRegistry
    ) -> None:
        self._name, self._documentation, self._bounds = name, documentation, np.array([*bounds, np.inf])
        self._totals = (
            np.zeros(len(self._bounds), np.int64),
            0.0,
        )  # one value, so a scrape sees both or neither
        registry.register(self)

    def observe(self, values: ArrayLike) -> None:
        counts, total = self._totals
        observed = np.asarray(values, float)
        added = np.bincount(self._bounds.searchsorted(observed), minlength=len(counts))
        self._totals = counts + added, total + float(observed.sum())

    def collect(self) -> Iterator[HistogramMetricFamily]:
        counts, total = self._totals
        bounds = [*map(str, self._bounds[:-1].tolist()), "+Inf"]
        buckets = list(zip(bounds, counts.cumsum().tolist(), strict=True))
        yield HistogramMetricFamily(self._name, self._documentation, buckets=buckets, sum_value=total)


class Metrics:
    def __init__(self, model: str, threshold: float, context_budget: float) -> None:
        registry = self.registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, documentation: str, *labels: str) -> Counter:
            return Counter(f"newsieve_{name}", documentation, labels, registry=registry)

        def gauge(name: str, documentation: str, *labels: str) -> Gauge:
            return Gauge(f"newsieve_{name}", documentation, labels, registry=registry)

        def histogram(name: str, documentation: str, bounds: Sequence[float] = _SECONDS) -> BatchHistogram:
            return BatchHistogram(f"newsieve_{name}", documentation, bounds, registry)

        Info("newsieve_model", "The model and threshold in use.", registry=registry).info(
            {"model": model, "threshold": str(threshold)}
        )
        self._sentences = counter(
            "sentences", "Sentences scored and published, without probes or redeliveries."
        )
        self._novel = counter("novel_sentences", "Those of them that were novel.")
        kinds = counter("sentence_kinds", "The same sentences, by their kind.", "kind")
        self._kinds = {kind: kinds.labels(kind) for kind in get_args(Kind)}
        events = counter("events", "Valid events handled on their home partition.", "op")
        dead_letters = counter("dead_letters", "Events that could not be scored.", "reason")
        self._counters: dict[str, Counter] = {
            **{op: events.labels(op) for op in OPS},
            **{reason: dead_letters.labels(reason) for reason in get_args(Reason)},
            "redelivery": counter("redeliveries", "Events that got their first outputs again."),
            "replayed": counter(
                "replayed_events", "Events answered from the journal after a restart or rebalance."
            ),
            "forwarded": counter("forwarded_events", "Events moved to their topic's home partition."),
            "duplicate forward": counter("dropped_forwards", "Forwards dropped because they come twice."),
            "barred": counter("barred_events", "Events dropped because their article was retracted."),
            "tombstone": counter("tombstones", "Input records with no value, which are skipped."),
            "expired": counter("expired_topics", "Topics forgotten for being idle."),
            "lost": counter(
                "lost_records",
                "Input records that were deleted before they were handled, or skipped as corrupt.",
            ),
            "fresh start": counter("fresh_starts", "Partitions begun part-way, with no journal."),
            "overruled offset": counter(
                "overruled_offsets", "Partitions whose group offset was ahead of their checkpoint."
            ),
            "broker stall": counter("broker_stalls", "Writes that Kafka took over 5 s to acknowledge."),
        }
        articles = counter("articles", "Events of `articles` that were sent on to be scored.", "outcome")
        self._counters |= {
            **{
                outcome: articles.labels(outcome)
                for outcome in ("opened", "joined", "known", "probed", "retracted", "passed")
            },
            "merged": counter("story_merges", "Stories that another absorbed."),
            "faded": counter("faded_stories", "Stories that left memory because the news moved on."),
        }
        intake = counter("intake_records", "Records of the intake topic.", "outcome")
        self._intake = {outcome: intake.labels(outcome) for outcome in ("passed", "refused", "tombstone")}
        self._developments = counter("developments", "Facts that enough sources have told.")
        self._requests = counter("api_requests", "Requests to the read API.", "route", "status")
        self._request_seconds = Histogram(
            "newsieve_api_request_seconds", "Time to answer them.", buckets=_SECONDS[:13], registry=registry
        )
        for route, status in product(
            _API_ROUTES, {200, 304, *STATUSES.values()}
        ):  # `rate` misses a series' first rise
            self._requests.labels(route, status)
        self.context_rebuilds = counter("context_rebuilds", "Contexts rebuilt from the journal.")
        state_rebuilds = counter(
            "state_rebuilds", "Files in the state folder that were built again from the changelog.", "cause"
        )
        self._counters |= {cause: state_rebuilds.labels(cause) for cause in get_args(Cause)}
        self._scoring = histogram("scoring_seconds", "Time to score one batch of events.")
        self._latency = histogram(
            "latency_seconds", "From an event's Kafka record time to its acknowledged outputs."
        )
        self._scores = histogram("score", "The scores of sentences.", [tenth / 10 for tenth in range(1, 11)])
        self.lag = gauge(
            "lag_records", "Input records not yet handled, for this worker's partitions.", "partition"
        )
        self.intake_lag = gauge(
            "intake_lag_records", "Records of the intake topic not yet passed on, likewise.", "partition"
        )
        self.missing_fields = gauge(
            "intake_missing_fields", "Mapped fields that its last 100 articles all lacked."
        )
        self.registry_wait = gauge("waiting_for_registry", "1 while work waits for the schema registry.")
        self.corrupt = gauge(
            "corrupt_partitions", "Partitions that wait at a corrupt batch of records.", "input"
        )
        self.recovering = gauge("recovering_partitions", "Partitions that it has and cannot score yet.")
        self.partitions = gauge("partitions", "Partitions of the input, over all workers.")
        self.broker_contact = gauge("broker_contact_timestamp_seconds", "When the broker last answered.")
        self.topics = gauge("topics", "Topics that this worker remembers.")
        self.journal_bytes = gauge(
            "journal_bytes", "The size of their entries, in the state folder or else in memory."
        )
        self.contexts = gauge("contexts", "Topics whose context is in memory.")
        self.context_bytes = gauge("context_bytes", "The estimated memory of those contexts.")
        gauge("context_budget_bytes", "The memory that contexts may take.").set(context_budget)
        self.recovery = gauge("recovery_seconds", "How long the latest recovery took.")
        self.mismatched_partitions = gauge(
            "mismatched_partitions", "Partitions whose worker has another model or other scoring settings."
        )
        self.weak_changelog = gauge("weak_changelog", "1 if the changelog is less safe than it could be.")
        self.assigning = gauge("assigning_stories", "1 on the one worker that assigns stories now.")
        self.articles_lag = gauge(
            "articles_lag_records", "Records of `articles` not yet handled, on that worker."
        )
        self.live_stories = gauge("live_stories", "Stories in its memory, which an article may join.")
        self.stories_journal_bytes = gauge(
            "stories_journal_bytes", "The size of its stories' and articles' entries."
        )
        self.ready = gauge("ready", "1 while it can serve, as on /readyz.")
        self.healthy = gauge("healthy", "0 while work waits with no progress, as on /healthz.")

    def notice(self, name: str) -> None:
        self._counters[name].inc()

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._requests.labels(route, status).inc()
        if route != "peer":  # the worker that passed it on has the reader's whole wait
            self._request_seconds.observe(seconds)

    def count_events(self, counts: Mapping[str, int]) -> None:
        for name, count in counts.items():
            self._counters[name].inc(count)

    def count_articles(self, counts: Mapping[str, int]) -> None:
        """What expires there is mostly articles' placements, and no topics."""
        self.count_events({name: count for name, count in counts.items() if name != "expired"})

    def count_intake(self, counts: Mapping[str, int]) -> None:
        """Its refusals and losses count with the others too."""
        for name, count in counts.items():
            if name != "lost":
                self._intake.get(name, self._intake["refused"]).inc(count)
            if name not in self._intake:
                self._counters[name].inc(count)

    def count(self, outcome: Outcome, now: int) -> None:
        """Call once the outputs are acknowledged."""
        self.count_events(outcome.counts)
        self._scoring.observe([outcome.seconds])
        self._latency.observe([max(now - reply.timestamp, 0) / 1000 for reply in outcome.replies])
        rows = [
            row
            for answer, _, _ in outcome.replies
            if answer.entry.op == "score" and not (answer.is_redelivery or answer.entry.merged_from)
            for row in (*answer.entry.scored_rows, *(answer.kept or {}).values())
        ]
        self._scores.observe([row.score for row in rows])
        self._sentences.inc(len(rows))
        self._novel.inc(sum(row.novel for row in rows))
        kinds = [row.kind for row in rows]
        for kind, counter in self._kinds.items():
            counter.inc(kinds.count(kind))
        self._developments.inc(sum(1 for row in rows if row.fired))
