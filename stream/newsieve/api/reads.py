"""Queries on the topics that this process has. Take their steps on the runtime's thread, between its own."""

from collections.abc import Iterable

from newsieve.api.partitions import Partitions
from newsieve.errors import UnavailableError, UnknownTopicError
from newsieve.queries.outline import OUTLINE_BYTES, Outline, Query
from newsieve.queries.steps import Steps, T
from newsieve.state.topic_cache import TopicCache


class Reads:
    def __init__(self, runtime: Partitions, outline_bytes: int = OUTLINE_BYTES) -> None:
        self._runtime = runtime
        self._outlines = TopicCache[Outline](outline_bytes)

    def about(self, topic: str, numbers: Iterable[int], query: Query[T]) -> Steps[T]:
        """`numbers` are the partitions that may have the topic."""
        *others, last = numbers
        for number in others:
            with self._runtime.reading(number) as histories:
                if topic in histories:
                    last = number
                    break
        return (yield from self._steps(last, topic, query))

    def outline_at(self, number: int, topic: str, offset: int) -> Outline | None:
        """If one is kept that ends there."""
        outline = self._outlines.get((self._source(number), topic))
        return outline if outline and outline.end.offset == offset else None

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
