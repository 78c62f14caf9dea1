"""Queries on the topics that a worker owns. Take their steps on the runtime's thread, between its own."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from heapq import merge
from itertools import islice
from typing import NamedTuple

from newsieve.contract.replies import Summary
from newsieve.errors import UnavailableError, UnknownTopicError
from newsieve.queries.outline import OUTLINE_BYTES, Outline, Query, active_at
from newsieve.queries.steps import Steps, T
from newsieve.queries.summaries import summary
from newsieve.runtime.loop import Runtime
from newsieve.state.formats import decode_head
from newsieve.state.history import END
from newsieve.state.topic_cache import TopicCache


class Listed(NamedTuple):
    active_at: int
    partition: int
    offset: int  # of its last entry
    summary: Summary | None  # None if the topic has gone since, or it is past the limit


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
        found = list(islice(merge(*streams, key=lambda each: each[1][:2], reverse=True), limit + 1))
        listing = [listed for _, listed in found]
        for place, (topic, listed) in enumerate(found[:limit]):
            if not listed.summary:
                with suppress(UnknownTopicError):
                    brief = yield from self._steps(listed.partition, topic, summary)
                    listing[place] = listed._replace(summary=brief)
                yield
        return listing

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

    def _latest(self, number: int, prefix: str, before: int, count: int) -> Iterator[tuple[str, Listed]]:
        with self._runtime.reading(number) as histories:
            for topic, offset in histories.latest(prefix, before, count):
                if (
                    outline := self._outlines.get((self._source(number), topic))
                ) and outline.end.offset == offset:
                    yield topic, Listed(outline.active_at, number, offset, outline.summary)
                else:
                    yield (
                        topic,
                        Listed(active_at(decode_head(histories[topic][offset])), number, offset, None),
                    )

    def _source(self, number: int) -> str:
        """An outline is of one recovery of a partition."""
        return f"{number} {self._runtime.owned.ready[number].recovery}"

    def _steps(self, number: int, topic: str, query: Query[T]) -> Steps[T]:
        with self._runtime.reading(number) as histories:
            recovery = self._runtime.owned.ready[number].recovery
            outline = self._outlines.get(key := (self._source(number), topic)) or Outline(histories[topic])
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
