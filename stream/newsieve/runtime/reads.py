"""Queries on the topics that a worker owns. Take their steps on the runtime's thread, between its own."""

from collections.abc import Iterable, Iterator, Mapping
from heapq import merge
from itertools import islice
from typing import NamedTuple

from newsieve.errors import UnavailableError, UnknownTopicError
from newsieve.queries.outline import OUTLINE_BYTES, Outline, Query
from newsieve.queries.replies import Summary
from newsieve.queries.steps import Steps, T
from newsieve.queries.summaries import active_at, summary
from newsieve.runtime.loop import Runtime
from newsieve.scoring.topic import END
from newsieve.scoring.topic_cache import TopicCache


class Listed(NamedTuple):
    active_at: int
    partition: int
    offset: int  # of its last entry
    summary: Summary | None  # None if the topic has gone since, or is only there to show that there are more


class Reads:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._outlines = TopicCache[Outline](OUTLINE_BYTES)

    def about(self, topic: str, numbers: Iterable[int], query: Query[T]) -> Steps[T]:
        """`numbers` are the partitions that may have the topic."""
        *others, last = numbers
        for number in others:
            with self._runtime.reading(number) as histories:
                if topic in histories:
                    last = number
                    break
        return (yield from self._steps(last, topic, query))

    def listing(
        self, numbers: Iterable[int], prefix: str, before: Mapping[int, int], limit: int
    ) -> Steps[list[Listed]]:
        """The latest `limit` topics and one more, from below each partition's offset in `before`."""
        streams = [self._latest(number, prefix, before.get(number, END), limit + 1) for number in numbers]
        found = list(islice(merge(*streams, reverse=True), limit + 1))
        listed: list[Listed] = []
        for active, number, offset, topic in found:
            try:
                brief = (yield from self._steps(number, topic, summary)) if len(listed) < limit else None
            except UnknownTopicError:
                brief = None
            listed.append(Listed(active, number, offset, brief))
            yield
        return listed

    def sweep(self) -> Steps[None]:
        """Drop what the outlines hold of sentences that are erased, or have moved to another worker."""
        for key, outline in self._outlines.items():
            number, _, recovery = key[0].partition(" ")
            try:
                with self._runtime.reading(int(number), int(recovery)):
                    outline.trim()
            except (UnavailableError, UnknownTopicError):
                self._outlines.drop(key)
            yield

    def _latest(
        self, number: int, prefix: str, before: int, count: int
    ) -> Iterator[tuple[int, int, int, str]]:
        with self._runtime.reading(number) as histories:
            for topic, offset in histories.latest(prefix, before, count):
                yield active_at(histories[topic][offset]), number, offset, topic

    def _steps(self, number: int, topic: str, query: Query[T]) -> Steps[T]:
        with self._runtime.reading(number) as histories:
            recovery = self._runtime.owned.ready[number].recovery
            outline = self._outlines.get(key := (f"{number} {recovery}", topic)) or Outline(histories[topic])
        steps = query(outline, topic)
        while True:
            with self._runtime.reading(number, recovery):
                try:
                    next(steps)
                except StopIteration as stop:
                    answer: T = stop.value
                    return answer
                finally:
                    if outline.end.offset >= 0:
                        self._outlines.put(key, outline)
                        self._outlines.shrink()
            yield
