"""The novelty stage: each event is measured against its context, then judged, and then answered."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import Self

import orjson
from msgspec import Struct

from newsieve.contract.events import ERASING, Event
from newsieve.errors import ConfigurationError
from newsieve.novelty.answers import Answers
from newsieve.novelty.citations import Citations
from newsieve.novelty.erasing import entries_after, forget, retract
from newsieve.novelty.features.evidence import Evidence
from newsieve.novelty.judges.judge import Judge
from newsieve.novelty.judges.model import load_model
from newsieve.novelty.judging import Clock, Judging, PacedJudge
from newsieve.novelty.topic import Topic, identity
from newsieve.settings import ALERT_SOURCES, MOST_ALERT_SOURCES, ScoringSettings
from newsieve.stage import Answer, Input, Result, State
from newsieve.state.entries import Entry, Row
from newsieve.state.formats import decode, decode_head, encode
from newsieve.state.history import NO_HISTORY, Action, History, Write
from newsieve.state.retraction import bar_of
from newsieve.state.topic_cache import Key, TopicCache
from newsieve.text.memo import clear_memos
from newsieve.text.terms import Sentence, read_sentences


class _Draft(Struct, gc=False):
    """An entry that waits for its verdicts."""

    topic: Topic
    offset: int
    entry: Entry
    measured: list[Evidence]
    earlier: int | None = None  # the offset of the latest entry of the same article

    def earlier_entry(self) -> Entry | None:
        topic = self.topic
        if self.earlier is None or self.earlier < topic.offsets[0]:
            return None
        return topic.unwritten.get(self.earlier) or decode_head(topic.history[self.earlier])


class _Batch:
    """One call of the stage, so far."""

    def __init__(self, judge: PacedJudge) -> None:
        self.opened: dict[Key, Topic] = {}  # these are ahead of the state, so they cannot be built from it
        self.drafts: list[_Draft] = []
        self.answers: list[Answer] = []
        self.counts = Counter[str]()
        self.citations = Citations()
        self.judging = Judging(judge, self.citations)

    def add(self, draft: _Draft) -> None:
        self.drafts.append(draft)
        self.judging.keep_up()


class NoveltyStage:
    """A `Stage`. The worker and the `Scorer` differ only in where they apply its writes."""

    def __init__(
        self,
        judge: Judge,
        threshold: float,
        topic_sentences: int,
        context_memory_mb: float,
        alert_sources: int = ALERT_SOURCES,
        clock: Clock | None = None,
    ) -> None:
        """Give a `clock` where a batch has a time limit."""
        if not 0 <= threshold <= 1:
            raise ConfigurationError(f"the threshold must be between 0 and 1, not {threshold}")
        if topic_sentences < 1:
            raise ConfigurationError(f"a topic must remember at least 1 sentence, not {topic_sentences}")
        if alert_sources not in range(1, MOST_ALERT_SOURCES + 1):
            raise ConfigurationError(
                f"a development takes 1 to {MOST_ALERT_SOURCES} sources, not {alert_sources!r}"
            )
        self.judge, self._paced = judge, PacedJudge(judge, clock)
        self.cache = TopicCache[Topic](int(context_memory_mb * 2**20))
        self.rebuilds = 0  # of contexts, from a history
        self._threshold = threshold
        self._limit = topic_sentences
        self._alert_sources = alert_sources

    @classmethod
    def from_settings(cls, settings: ScoringSettings, clock: Clock | None = None) -> Self:
        limits = settings.threshold, settings.topic_sentences, settings.context_memory_mb
        return cls(load_model(settings.model), *limits, settings.alert_sources, clock)

    def read(self, events: Sequence[Event]) -> list[list[Sentence]]:
        """Read a whole batch before judging any of it: each step then stays in the processor's caches."""
        read = [read_sentences(event.sentences, event) for event in events]
        self.judge.screen([sentence for sentences in read for sentence in sentences])
        return read

    def __call__(self, state: State, source: str, inputs: Iterator[Input]) -> Result:
        batch = _Batch(self._paced)
        opened, answers, counts = batch.opened, batch.answers, batch.counts
        try:
            erasing = self._start(state, source, inputs, batch)
            writes = self._finish(batch)
            if erasing:
                answers.append(answer := self._erase(state, source, erasing, writes))
                if answer.is_redelivery:  # it changed no entry, so the context stands
                    counts["redelivery"] += 1
                else:
                    opened.pop(key := (source, answer.topic), None)
                    self.cache.drop(key)
        except BaseException:
            for key in opened:
                self.cache.drop(key)
            raise
        for key, topic in opened.items():
            if topic.floor != topic.context.floor:
                topic.context.evict(topic.floor)
            topic.history = NO_HISTORY
            topic.unwritten.clear()
            if topic.offsets:
                self.cache.put(key, topic)
            else:  # only probed
                self.cache.drop(key)
        self.cache.shrink()
        return Result(writes, answers, counts)

    def drop(self, source: str, topic: str | None = None) -> None:
        if topic is None:
            self.cache.drop_source(source)
        else:
            self.cache.drop((source, topic))

    def purge(self) -> None:
        clear_memos()

    def _start(self, state: State, source: str, inputs: Iterator[Input], batch: _Batch) -> Input | None:
        """Acts on each event's `op`. One that erases needs finished entries, so it is returned instead."""
        for given in inputs:
            offset, event, sentences = given.offset, given.event, given.sentences
            if event.op in ERASING:
                return given
            key = source, event.topic
            topic = batch.opened.get(key) or self._open(key, state.get(event.topic), batch.opened)
            if topic.barred and event.doc_id is not None and bar_of(event.doc_id) in topic.barred:
                batch.counts["barred"] += 1
                continue
            entry = self._entry(source, given, topic.next_seq, topic.floor, topic.keep)
            first = None
            if event.op == "probe":
                draft = _Draft(topic, offset, entry, [])
                for sentence in sentences:
                    batch.judging.add(topic, entry, sentence, draft.measured)
                batch.add(draft)
            elif first := _first_delivery(topic, entry):
                batch.counts["redelivery"] += 1
            else:
                batch.add(self._remember(topic, offset, entry, sentences, batch.judging))
            if event.op != "seed":
                batch.answers.append(Answer(offset, event.topic, first or entry, first is not None))
            if self.cache.is_over_budget:
                break
        return None

    def _erase(self, state: State, source: str, given: Input, writes: list[Write]) -> Answer:
        """Adds to `writes`, which are those of this call so far."""
        entry = self._entry(source, given, 0, 0, given.offset)
        erase = forget if entry.op == "forget" else retract
        answer, more = erase(given, entry, entries_after(state, writes, given.event.topic))
        writes += more
        return answer

    def _open(self, key: Key, history: History | None, opened: dict[Key, Topic]) -> Topic:
        history = NO_HISTORY if history is None else history
        if topic := self.cache.get(key):
            topic.history = history
            opened[key] = topic
        else:
            topic = opened[key] = Topic(key[1], history, self.judge, self._alert_sources)
            self.rebuilds += bool(topic.offsets)
            self.cache.put(key, topic)
            self.cache.shrink(opened)
        return topic

    def _entry(self, source: str, given: Input, seq: int, floor: int, keep: int) -> Entry:
        offset, event = given.offset, given.event
        digest = blake2b(orjson.dumps(event.content), digest_size=8).hexdigest()
        token = blake2b(f"{source}\0{offset}\0{event.topic}\0{digest}".encode(), digest_size=12).hexdigest()
        return Entry(
            op=event.op,
            is_article=event.is_article,
            token=token,
            digest=digest,
            id=event.id,
            doc_id=event.doc_id,
            index=event.index,
            doc_length=event.doc_length,
            time=event.time,
            lang=event.lang,
            meta=event.meta,
            model=self.judge.name,
            clock=given.clock,
            seq=seq,
            floor=floor,
            keep=keep,
            source=event.source,
            url=event.url,
            arrived=given.timestamp,
            merged_into=event.merged_into,
            rows=[Row(text) for text in event.sentences],
        )

    def _remember(
        self, topic: Topic, offset: int, entry: Entry, sentences: list[Sentence], judging: Judging
    ) -> _Draft:
        draft = _Draft(topic, offset, entry, [])
        if entry.doc_id is not None and not entry.is_article:
            draft.earlier = topic.articles.get(entry.doc_id)
        topic.add(offset, entry)
        for sentence in sentences:
            judging.add(topic, entry, sentence, draft.measured)
            topic.next_seq += 1
            topic.make_room(self._limit)
        if not sentences:
            topic.make_room(self._limit)
        if topic.barred and topic.keep != entry.keep:
            entry.barred = topic.hand_on_bars(offset)
        entry.floor, entry.keep = topic.floor, topic.keep
        return draft

    def _finish(self, batch: _Batch) -> list[Write]:
        """Complete each entry with its outputs."""
        verdicts = batch.judging.verdicts()
        answers = Answers(verdicts, batch.citations, self._threshold, self.judge.screen.empty_kind)
        planned: list[tuple[Action, _Draft, int]] = []
        for draft in batch.drafts:
            topic, entry = draft.topic, draft.entry
            answers.complete(entry, topic, draft.measured, draft.earlier_entry())
            if draft.offset in topic.unwritten:
                topic.facts.evict(entry.floor)
                planned.append(("append", draft, entry.keep if topic.trim(entry.keep) else 0))
            else:
                planned.append(("note", draft, 0))
        return [
            Write(action, each.topic.name, each.offset, encode(each.entry), keep)
            for action, each, keep in planned
        ]


def _first_delivery(topic: Topic, entry: Entry) -> Entry | None:
    """The earlier entry of the same event, if this is a redelivery."""
    name = identity(entry)
    if name is None or (offset := topic.identities.get(name)) is None:
        return None
    first = topic.unwritten.get(offset) or decode(topic.history[offset])
    return first if first.digest == entry.digest else None
