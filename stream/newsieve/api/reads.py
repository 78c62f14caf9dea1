"""Queries on the topics that this process has. Take their steps on the runtime's thread, between its own."""

from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple

from newsieve.api.partitions import Partitions
from newsieve.contract.replies import Summary
from newsieve.errors import UnavailableError, UnknownTopicError
from newsieve.queries.outline import OUTLINE_BYTES, Outline, Query
from newsieve.queries.steps import Steps, T
from newsieve.queries.summaries import summary
from newsieve.state.store.histories import Histories
from newsieve.state.topic_cache import TopicCache

_SUMMARIES = 2000


class Listed(NamedTuple):
    """It outlasts its outline, of which the front page's stories may have more than the budget holds."""

    offset: int
    active_at: int
    summary: Summary

    @property
    def size(self) -> int:
        return 1


class Reads:
    def __init__(self, runtime: Partitions, outline_bytes: int = OUTLINE_BYTES) -> None:
        self._runtime = runtime
        self._outlines = TopicCache[Outline](outline_bytes)
        self._summaries = TopicCache[Listed](_SUMMARIES)

    def about(self, topic: str, numbers: Iterable[int], query: Query[T]) -> Steps[T]:
        """`numbers` are the partitions that may have the topic."""
        *others, last = numbers
        for number in others:
            with self._runtime.reading(number) as histories:
                if topic in histories:
                    last = number
                    break
        return (yield from self._steps(last, topic, query))

    def summarise(self, number: int, topic: str) -> Steps[Summary]:
        def query(outline: Outline, topic: str) -> Steps[Summary]:
            made = yield from summary(outline, topic)
            self._summaries.put(
                (self._source(number), topic), Listed(outline.end.offset, outline.active_at, made)
            )
            self._summaries.shrink()
            return made

        return self._steps(number, topic, query)

    def listed_at(self, number: int, topic: str, offset: int) -> Listed | None:
        """If a summary is kept from when the topic ended there."""
        known = self._summaries.get((self._source(number), topic))
        return known if known and known.offset == offset else None

    def sweep(self) -> Steps[None]:
        """Drop what is kept of sentences that are erased, or have moved to another worker."""
        for key, outline in self._outlines.items():
            try:
                with self._reading(key[0]):
                    outline.trim()
            except (UnavailableError, UnknownTopicError):
                self._outlines.drop(key)
            yield
        for key, listed in self._summaries.items():
            is_current = False
            with suppress(UnavailableError), self._reading(key[0]) as histories:
                is_current = histories.last_offset(key[1]) == listed.offset
            if not is_current:
                self._summaries.drop(key)
            yield

    def _reading(self, source: str) -> AbstractContextManager[Histories]:
        number, _, recovery = source.partition(" ")
        return self._runtime.reading(int(number), int(recovery))

    def _source(self, number: int) -> str:
        """An outline is of one recovery of a partition."""
        return f"{number} {self._runtime.recovery_of(number)}"

    def _steps(self, number: int, topic: str, query: Query[T]) -> Steps[T]:
        with self._runtime.reading(number) as histories:
            recovery = self._runtime.recovery_of(number)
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
