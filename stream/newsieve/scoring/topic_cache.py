"""The topics that are ready to be scored against, within a memory budget."""

from collections import OrderedDict
from collections.abc import Container

from newsieve.scoring.topic import Topic

Key = tuple[str, str]  # the source of a topic's events, and its name


class TopicCache:
    """Drops the least recently used. A rebuilt topic gives the same scores."""

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._topics: OrderedDict[Key, tuple[Topic, int]] = OrderedDict()  # each with its size
        self.size = 0  # estimated bytes

    def __len__(self) -> int:
        return len(self._topics)

    @property
    def is_over_budget(self) -> bool:
        return self.size > self._budget and len(self._topics) > 1

    def get(self, key: Key) -> Topic | None:
        if held := self._topics.get(key):
            self._topics.move_to_end(key)
            return held[0]
        return None

    def put(self, key: Key, topic: Topic) -> None:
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
