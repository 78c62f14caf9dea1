"""What is derived from topics' entries, within a memory budget."""

from collections import OrderedDict
from collections.abc import Container
from typing import Generic, Protocol, TypeVar

Key = tuple[str, str]  # the source of a topic's events, and its name


class Weighed(Protocol):
    @property
    def size(self) -> int: ...


T = TypeVar("T", bound=Weighed)


class TopicCache(Generic[T]):
    """Drops the least recently used. What is derived again is the same."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._topics: OrderedDict[Key, tuple[T, int]] = OrderedDict()  # each with its size
        self.size = 0  # estimated bytes

    def __len__(self) -> int:
        return len(self._topics)

    @property
    def is_over_budget(self) -> bool:
        return self.size > self._budget and len(self._topics) > 1

    def items(self) -> list[tuple[Key, T]]:
        return [(key, topic) for key, (topic, _) in self._topics.items()]

    def get(self, key: Key) -> T | None:
        if held := self._topics.get(key):
            self._topics.move_to_end(key)
            return held[0]
        return None

    def put(self, key: Key, topic: T) -> None:
        """Add a topic, or weigh it again."""
        self.drop(key)
        self._topics[key] = topic, (size := topic.size)
        self.size += size

    def drop(self, key: Key) -> None:
        if held := self._topics.pop(key, None):
            self.size -= held[1]

    def drop_source(self, source: str) -> None:
        for key in [key for key in self._topics if key[0] == source]:
            self.drop(key)

    def shrink(self, in_use: Container[Key] = ()) -> None:
        while self.is_over_budget and (oldest := next(iter(self._topics))) not in in_use:
            self.drop(oldest)
