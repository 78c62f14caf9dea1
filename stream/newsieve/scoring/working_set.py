"""What is derived from a topic's entries to score against it, kept within a memory budget."""

from collections import OrderedDict
from collections.abc import Iterator
from itertools import islice

from newsieve.scoring.context import Context
from newsieve.scoring.entry import Entry, decode
from newsieve.scoring.model import Model
from newsieve.scoring.topic import Topic
from newsieve.text.terms import Sentence, read_sentences

_BYTES_PER_NAME = 170
_BATCH = 512


def identity(entry: Entry) -> str | None:
    """What makes a later event the same event, if anything does."""
    if entry.id is not None:
        return "i" + entry.id
    if entry.doc_id is None:
        return None
    return "a" + entry.doc_id if entry.is_article else f"s{entry.index} {entry.doc_id}"


class Working:
    __slots__ = ("articles", "context", "identities", "size")

    def __init__(self, topic: Topic, model: Model) -> None:
        self.context = Context(model.recipe, topic.floor)
        self.identities: dict[str, int] = {}  # the offset of the latest entry under each
        self.articles: dict[str, int] = {}  # the offset of the latest scored entry, by doc_id
        self.size = 0
        sentences = self._retained(topic)
        while batch := list(islice(sentences, _BATCH)):
            model.screen(batch)
            for sentence in batch:
                self.context.add(sentence)

    def _retained(self, topic: Topic) -> Iterator[Sentence]:
        """Notes each entry on the way."""
        for offset, record in zip(topic.offsets, topic.records, strict=True):
            entry = decode(record)
            self.note(offset, entry, identity(entry))
            yield from read_sentences([row[0] for row in entry.rows], entry)[
                max(0, topic.floor - entry.seq) :
            ]

    def note(self, offset: int, entry: Entry, name: str | None) -> None:
        if name is not None:
            self.identities[name] = offset
        if entry.doc_id is not None and entry.op == "score":
            self.articles[entry.doc_id] = offset

    def evict(self, topic: Topic) -> None:
        self.context.evict(topic.floor)
        keep = topic.keep
        self.identities = {name: offset for name, offset in self.identities.items() if offset >= keep}
        self.articles = {name: offset for name, offset in self.articles.items() if offset >= keep}


class WorkingSet:
    """Drops the least recently used topics' contexts. A rebuilt one gives the same scores."""

    def __init__(self, model: Model, budget: int) -> None:
        self._model = model
        self._budget = budget
        self._working: OrderedDict[Topic, Working] = OrderedDict()
        self.size = 0  # estimated bytes
        self.rebuilds = 0

    def __len__(self) -> int:
        return len(self._working)

    def get(self, topic: Topic) -> Working | None:
        if working := self._working.get(topic):
            self._working.move_to_end(topic)
        return working

    def build(self, topic: Topic) -> Working:
        working = self._working[topic] = Working(topic, self._model)
        self.rebuilds += bool(topic.records)
        self.weigh(topic)
        return working

    def weigh(self, topic: Topic) -> None:
        if working := self._working.get(topic):
            size = working.context.size + _BYTES_PER_NAME * (len(working.identities) + len(working.articles))
            self.size += size - working.size
            working.size = size

    def drop(self, topic: Topic) -> None:
        if working := self._working.pop(topic, None):
            self.size -= working.size

    @property
    def is_over_budget(self) -> bool:
        return self.size > self._budget and len(self._working) > 1

    def shrink(self) -> None:
        while self.is_over_budget:
            self.drop(next(iter(self._working)))
