"""A query is a generator that pauses after each few milliseconds of work, so that scoring can go on.

The topic may grow, evict, lose an article or be erased in a pause. So a query makes its answer after its last
pause, from one state of the topic, and carries across a pause only what it checks again.
"""

from collections.abc import Generator, Iterator
from typing import Protocol, TypeVar

from newsieve.errors import UnknownTopicError

T = TypeVar("T")
Steps = Generator[None, None, T]
SENTENCES_PER_STEP = 500


class Entries(Protocol):
    """A topic's `History`, as it is at each call."""

    def __getitem__(self, offset: int, /) -> bytes: ...
    def __iter__(self) -> Iterator[int]: ...
    def __reversed__(self) -> Iterator[int]: ...
    def get(self, offset: int, /) -> bytes | None: ...
    def between(self, start: int, stop: int, /) -> Iterator[tuple[int, bytes]]: ...


def first_offset(entries: Entries) -> int:
    if (offset := next(iter(entries), None)) is None:
        raise UnknownTopicError("there is no such topic: it has had no event, or was forgotten, or expired")
    return offset


def finish(steps: Generator[object, None, T]) -> T:
    """With nothing to do in the pauses."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            answer: T = stop.value
            return answer
