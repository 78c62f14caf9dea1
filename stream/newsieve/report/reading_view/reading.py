"""Sentence events arranged for a reader: by topic, then by article, in the order that they arrived."""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Literal

from newsieve.contract.events import is_assigned
from newsieve.contract.outputs import Forgotten, Merge, Retraction, SentenceScore, StoryEvent
from newsieve.report.names import story_name
from newsieve.stage import Output
from newsieve.state.retraction import gives

Note = Literal["revised", "continued", "probe"] | None


@dataclass(slots=True)
class Passage:
    """An unbroken run of one article's sentences, or one sentence that belongs to no article."""

    sentences: list[SentenceScore]
    note: Note
    follows_forget: bool
    is_merged: bool = False  # it was scored in another story, which this one absorbed

    @property
    def opens_a_story(self) -> bool:
        """Whether it is the first article of an assigned story."""
        first = self.sentences[0]
        return first.seq == 0 and is_assigned(first.topic)


@dataclass(slots=True)
class Story:
    """One topic's passages."""

    topic: str
    name: str
    passages: list[Passage] = field(default_factory=list)
    _indexes: dict[str, set[int | None]] = field(default_factory=dict)  # of each article's latest version
    is_forgotten: bool = False  # since its last sentence

    @property
    def is_assigned(self) -> bool:
        return is_assigned(self.topic)

    @property
    def articles(self) -> int:
        return sum(passage.note is None for passage in self.passages)

    @property
    def outlets(self) -> int:
        return len({p.sentences[0].source for p in self.passages if p.note != "probe"} - {None})

    def add(self, sentence: SentenceScore) -> None:
        note = self._place(sentence)
        starts_over = not self.passages or self.is_forgotten or note == "revised"
        if starts_over or not _runs_on(self.passages[-1].sentences[-1], sentence):
            self.passages.append(Passage([], note, self.is_forgotten))
        self.passages[-1].sentences.append(sentence)
        self.is_forgotten = False

    def absorb(self, other: "Story", numbers: Mapping[str, int]) -> None:
        for passage in other.passages:
            passage.is_merged = True
        self.passages += other.passages
        self.passages.sort(key=lambda passage: numbers[passage.sentences[0].score_id])
        self._indexes = other._indexes | self._indexes

    def retract(self, doc_ids: Container[str | None], facts: dict[str | None, SentenceScore]) -> None:
        """An update keeps its changes only if it can still show where each earlier figure came from."""
        for sentence in (each for passage in self.passages for each in passage.sentences):
            if sentence.doc_id in doc_ids:
                facts.pop(sentence.score_id, None)
                continue
            for name in ("closest", "revises"):
                if (cited := sentence[name]) and cited.doc_id in doc_ids:
                    sentence[name] = None
            earlier = [sentence.revises.text] if sentence.revises else []
            if not all(gives(earlier, change["from"]) for change in sentence.changes):
                sentence["changes"] = []
        self.passages = [passage for passage in self.passages if passage.sentences[0].doc_id not in doc_ids]
        if self.passages:
            self.name = story_name(self.passages[0].sentences[0])

    def forget(self) -> None:
        self.is_forgotten = True
        self._indexes.clear()

    def _place(self, sentence: SentenceScore) -> Note:
        """An article is revised when a position that it has filled is filled again."""
        if sentence.op == "probe":
            return "probe"
        name = article_name(sentence)
        if name is None:
            return None
        filled = self._indexes.get(name)
        if filled is None or (sentence.index is not None and sentence.index in filled):
            self._indexes[name] = {sentence.index}
            return None if filled is None else "revised"
        filled.add(sentence.index)
        return "continued"


class Reading:
    """Collects a run's sentence events, each once."""

    def __init__(self) -> None:
        self._stories: dict[str, Story] = {}
        self._survivors: dict[str, str] = {}  # of merges
        self._retracted = defaultdict[str, set[str]](set)  # by topic, until it is settled
        self.numbers: dict[str, int] = {}  # by `score_id`, from 1 in order of arrival
        self.facts: dict[str | None, SentenceScore] = {}  # each one's first telling, by `fact_id`
        self.redelivered = 0

    def take(self, output: Output | StoryEvent) -> None:
        """Any output, in the order of the run."""
        if isinstance(output, SentenceScore):
            self.add(output)
        elif isinstance(output, Merge):
            self.merge(output.topic, output.into)
        elif isinstance(output, Retraction):
            self.retract(output.doc_id, output.topic)
        elif isinstance(output, Forgotten):
            self.forget(output.topic)

    def add(self, sentence: SentenceScore) -> None:
        if sentence.score_id in self.numbers:
            self.redelivered += 1
            return
        self.numbers[sentence.score_id] = len(self.numbers) + 1
        if sentence.fact_id == sentence.score_id:
            self.facts[sentence.fact_id] = sentence
        if sentence.topic not in self._stories:
            self._stories[sentence.topic] = Story(sentence.topic, story_name(sentence))
        self._stories[sentence.topic].add(sentence)

    def merge(self, topic: str, into: str) -> None:
        """Either may have had only seeds, and so not be here."""
        self._settle(topic)
        self._survivors.pop(into, None)
        self._survivors[topic] = into
        if absorbed := self._stories.pop(topic, None):
            self._stories.setdefault(into, Story(into, absorbed.name)).absorb(absorbed, self.numbers)

    def retract(self, doc_id: str, topic: str) -> None:
        """The article leaves the page, with every quotation of it. A merge may have moved it since."""
        while topic not in self._stories and topic in self._survivors:
            topic = self._survivors[topic]
        self._retracted[topic].add(doc_id)

    @property
    def stories(self) -> dict[str, Story]:
        """By topic."""
        for topic in list(self._retracted):
            self._settle(topic)
        return self._stories

    def _settle(self, topic: str) -> None:
        """Retractions wait for this, so that a story is searched once for many."""
        if (doc_ids := self._retracted.pop(topic, None)) and (story := self._stories.get(topic)):
            story.retract(doc_ids, self.facts)
            if not story.passages:
                del self._stories[topic]

    def in_order(self) -> list[Story]:
        """Topics that were given, as they came; then assigned stories, those with most articles first."""
        return sorted(
            self.stories.values(), key=lambda s: (True, -s.articles) if s.is_assigned else (False, 0)
        )

    def forget(self, topic: str) -> None:
        """It explains why old news is new again."""
        self._settle(topic)
        if story := self._stories.get(topic):
            story.forget()


def article_name(sentence: SentenceScore) -> str | None:
    """An article event may go by its `id` alone."""
    return sentence.doc_id or (sentence.id if _in_article(sentence) else None)


def _in_article(sentence: SentenceScore) -> bool:
    return sentence.doc_score is not None


def _runs_on(last: SentenceScore, sentence: SentenceScore) -> bool:
    if not (_in_article(last) and _in_article(sentence)):
        return False
    rises = last.index is None or sentence.index is None or sentence.index > last.index
    return rises and (last.op, article_name(last)) == (sentence.op, article_name(sentence))
