"""Keeps the metrics in step with the runtime. Call it on that runtime's thread, between transactions."""

from collections import Counter

from prometheus_client import Gauge

from newsieve.contract.replies import Feed
from newsieve.novelty.stage import NoveltyStage
from newsieve.runtime.partition import Outcome, Reply
from newsieve.runtime.stored import StoredRuntime
from newsieve.stage import Answer
from newsieve.stories.stage import StoriesStage
from newsieve.worker.metrics import Metrics


class Monitor:
    def __init__(
        self, runtime: StoredRuntime, novelty: NoveltyStage, stories: StoriesStage, metrics: Metrics
    ) -> None:
        self._runtime, self._novelty, self._stories, self._metrics = runtime, novelty, stories, metrics
        self._rebuilds = 0
        self._feeds = Gauge(
            "newsieve_feeds",
            "Addresses and files, by how their last try went.",
            ["state"],
            registry=metrics.registry,
        )
        metrics.assigning.set(1)

    def count(self, answers: list[Answer], seconds: float) -> None:
        """Once they are committed."""
        now = int(self._runtime.clock() * 1000)
        replies = [Reply(answer, None, now - int(seconds * 1000)) for answer in answers]
        self._metrics.count(Outcome(replies, seconds=seconds), now)

    def look(self, feeds: list[Feed]) -> None:
        runtime, metrics, store = self._runtime, self._metrics, self._runtime.store
        metrics.count_events(runtime.novelty.counts)
        metrics.count_articles(runtime.stories.counts)
        runtime.novelty.counts.clear()
        runtime.stories.counts.clear()
        with runtime.transaction():
            metrics.topics.set(len(store.topics))
            metrics.journal_bytes.set(store.topics.size)
            metrics.stories_journal_bytes.set(store.stories.size)
        metrics.contexts.set(len(self._novelty.cache))
        metrics.context_bytes.set(self._novelty.cache.size)
        metrics.context_rebuilds.inc(self._novelty.rebuilds - self._rebuilds)
        self._rebuilds = self._novelty.rebuilds
        metrics.live_stories.set(self._stories.live_stories)
        states = Counter("failing" if feed["error"] else "ok" for feed in feeds)
        for state in ("ok", "failing"):
            self._feeds.labels(state).set(states[state])
