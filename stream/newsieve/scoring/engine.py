"""Scoring in two passes: features event by event, as each changes its context; then one model call."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

import numpy as np
import orjson

from newsieve.compiled import Floats
from newsieve.errors import ConfigurationError
from newsieve.events import Event
from newsieve.scoring.answers import Answers
from newsieve.scoring.context import Context, Judgement
from newsieve.scoring.entry import Entry, decode, decode_head
from newsieve.scoring.model import Model
from newsieve.scoring.topic import Topic
from newsieve.scoring.working_set import Working, WorkingSet, identity
from newsieve.text.terms import Sentence, read_sentence, read_sentences


@dataclass(slots=True)
class Work:
    """One event on its way through. `entry`, `record` and `evicted` are complete after `finish`."""

    topic: Topic
    offset: int
    entry: Entry
    judgements: list[Judgement]
    is_redelivery: bool = False
    earlier: int | None = None  # the offset of the latest entry of the same article
    record: bytes = b""
    evicted: Sequence[tuple[int, bytes]] = ()


def _earlier(work: Work, previous: Work | None) -> Entry | None:
    """The latest entry of the same article. Mostly it was finished just now, and needs no decoding."""
    if work.earlier is None:
        return None
    if previous and previous.offset == work.earlier and previous.topic is work.topic:
        return previous.entry
    record = work.topic.record_at(work.earlier)
    return decode_head(record) if record else None


class Engine:
    """Shared by the worker and the `Scorer`, which differ only in where they keep their topics."""

    def __init__(
        self, model: Model, threshold: float, topic_sentences: int, context_memory_mb: float
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ConfigurationError(f"the threshold must be between 0 and 1, not {threshold}")
        if topic_sentences < 1:
            raise ConfigurationError(f"a topic must remember at least 1 sentence, not {topic_sentences}")
        self.model = model
        self.working_set = WorkingSet(model, int(context_memory_mb * 2**20))
        self._threshold = threshold
        self._limit = topic_sentences
        self._waiting: list[Work] = []
        self._features: list[Floats] = []

    def warm_up(self) -> None:
        """Load the compiled code now, so that no event waits for it."""
        context = Context(self.model.recipe)
        self.model.screen([read_sentence("Ready", "en")])
        context.judge(read_sentence("Ready", "en"), remember=True)
        context.evict(1)

    def read(self, events: Sequence[Event]) -> list[list[Sentence]]:
        """Read a whole batch before judging any of it: each stage then stays in the processor's caches."""
        read = [read_sentences(event.sentences, event) for event in events]
        self.model.screen([sentence for sentences in read for sentence in sentences])
        return read

    def start(
        self, topic: Topic, event: Event, sentences: list[Sentence], source: str, offset: int, clock: int = 0
    ) -> Work:
        """Judge an event and, unless it is a probe, remember it. `source` and `offset` name its place."""
        working = self._working(topic)
        digest = blake2b(orjson.dumps(event.content), digest_size=8).hexdigest()
        token = blake2b(f"{source}\0{offset}\0{event.topic}\0{digest}".encode(), digest_size=12).hexdigest()
        entry = Entry(
            event.op,
            event.is_article,
            token,
            digest,
            event.id,
            event.doc_id,
            event.index,
            event.doc_length,
            event.time,
            event.lang,
            event.meta,
            self.model.name,
            clock,
            topic.next_seq,
            topic.floor,
            topic.keep,
            None,
            None,
            event.source,
            event.url,
            [[text] for text in event.sentences],
        )
        work = Work(topic, offset, entry, [])
        if event.op == "probe":
            self._judge(work, working, sentences)
        elif not self._is_redelivery(work, working, name := identity(entry)):
            if entry.doc_id is not None and not entry.is_article:
                work.earlier = working.articles.get(entry.doc_id)
            topic.open_entry(offset, clock)
            working.note(offset, entry, name)
            self._judge(work, working, sentences)
            if not entry.rows and topic.make_room(self._limit):
                working.evict(topic)
            entry.floor, entry.keep = topic.floor, topic.keep
        self._waiting.append(work)
        return work

    def finish(self) -> None:
        """Score and complete everything that was started."""
        waiting, self._waiting = self._waiting, []
        features, self._features = self._features, []
        predictions = self.model.judge(np.array(features)) if features else iter(())
        answers = Answers(predictions, self._threshold, self.model.screen.empty_kind)
        previous = None
        for work in waiting:
            if work.is_redelivery:
                continue
            topic, entry = work.topic, work.entry
            if entry.op != "seed":
                answers.complete(entry, topic, work.judgements, _earlier(work, previous))
            work.record, previous = entry.encode(), work
            if entry.op != "probe":
                topic.records.append(work.record)
                work.evicted = topic.trim(entry.keep)
        for topic in {work.topic for work in waiting}:
            if topic.offsets:
                self.working_set.weigh(topic)
            else:  # only probed
                self.working_set.drop(topic)
        self.working_set.shrink()

    def _working(self, topic: Topic) -> Working:
        working = self.working_set.get(topic)
        if working is None:
            if self.working_set.is_over_budget or len(topic.records) < len(topic.offsets):
                self.finish()
            working = self.working_set.build(topic)
        return working

    def _is_redelivery(self, work: Work, working: Working, name: str | None) -> bool:
        """If it is, the work takes on the first delivery's entry."""
        offset = None if name is None else working.identities.get(name)
        if offset is None:
            return False
        if record := work.topic.record_at(offset):
            first = decode(record)
        else:
            first = next(
                w.entry for w in reversed(self._waiting) if w.offset == offset and w.topic is work.topic
            )
        if first.digest == work.entry.digest:
            work.entry, work.is_redelivery = first, True
        return work.is_redelivery

    def _judge(self, work: Work, working: Working, sentences: list[Sentence]) -> None:
        topic, entry = work.topic, work.entry
        remember = entry.op != "probe"
        for sentence in sentences:
            if entry.op == "seed":
                working.context.add(sentence)
            else:
                judgement = working.context.judge(sentence, remember=remember)
                work.judgements.append(judgement)
                if judgement.certain is None:
                    self._features.append(judgement.features)
            if remember:
                topic.next_seq += 1
                if topic.make_room(self._limit):
                    working.evict(topic)
