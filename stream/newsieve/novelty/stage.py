"""The novelty stage: each event is measured against its context, then judged, and then answered."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from functools import partial
from hashlib import blake2b
from typing import Self

import orjson

from newsieve.contract.events import ERASING, Event
from newsieve.contract.outlets import outlet_of
from newsieve.errors import ConfigurationError
from newsieve.novelty.alerts import AlertRules
from newsieve.novelty.answers import Answers, Draft
from newsieve.novelty.citations import Citations
from newsieve.novelty.erasing import HistoryAfter, forget, retract
from newsieve.novelty.judges.judge import Judge
from newsieve.novelty.judges.model import load_model
from newsieve.novelty.judging import Clock, Judging, PacedJudge
from newsieve.novelty.revisions import replaced_sentence, revise
from newsieve.novelty.topic import Topic, identity
from newsieve.settings import ALERT_IMPORTANCE, ALERT_SOURCES, MOST_ALERT_SOURCES, ScoringSettings
from newsieve.stage import Answer, Input, Result, State
from newsieve.state.entries import Entry, Row
from newsieve.state.formats import decode, encode
from newsieve.state.history import NO_HISTORY, Action, History, Write
from newsieve.state.retraction import Mentions, bar_of
from newsieve.state.topic_cache import Key, TopicCache
from newsieve.state.versions import kept_rows
from newsieve.text.detection import language_in
from newsieve.text.memo import clear_memos
from newsieve.text.terms import Sentence, read_sentences

_MENTIONS_BYTES = 32 * 2**20


class _Batch:
    """One call of the stage, so far."""

    def __init__(self, judge: PacedJudge) -> None:
        self.opened: dict[Key, Topic] = {}  # these are ahead of the state, so they cannot be built from it
        self.drafts: list[Draft] = []
        self.repeats = deque[tuple[int, Topic, Answer]]()  # redeliveries, each after so many drafts
        self.answers: list[Answer] = []
        self.counts = Counter[str]()
        self.citations = Citations()
        self.judging = Judging(judge, self.citations)

    def add(self, draft: Draft) -> None:
        self.drafts.append(draft)
        self.judging.keep_up()

    def answer_repeats(self, completed: int) -> None:
        """Before a later entry evicts what they keep."""
        while self.repeats and self.repeats[0][0] <= completed:
            _, topic, answer = self.repeats.popleft()
            find = partial(self.citations.cite, topic, answer.entry)
            self.answers.append(answer._replace(kept=kept_rows(answer.entry, find)))


class NoveltyStage:
    """A `Stage`. The worker and the `Scorer` differ only in where they apply its writes."""

    def __init__(
        self,
        judge: Judge,
        threshold: float,
        topic_sentences: int,
        context_memory_mb: float,
        alert_sources: int = ALERT_SOURCES,
        alert_importance: float = ALERT_IMPORTANCE,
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
        if not (isinstance(alert_importance, int | float) and 0 <= alert_importance <= 1):
            raise ConfigurationError(
                f"the alert importance must be between 0 and 1, not {alert_importance!r}"
            )
        self.judge, self._paced = judge, PacedJudge(judge, clock)
        self.cache = TopicCache[Topic](int(context_memory_mb * 2**20))
        self._mentions = TopicCache[Mentions](_MENTIONS_BYTES)
        self.rebuilds = 0  # of contexts, from a history
        self._threshold = threshold
        self._limit = topic_sentences
        self._alerts = AlertRules(alert_sources, alert_importance)

    @classmethod
    def from_settings(cls, settings: ScoringSettings, clock: Clock | None = None) -> Self:
        limits = settings.threshold, settings.topic_sentences, settings.context_memory_mb
        return cls(
            load_model(settings.model), *limits, settings.alert_sources, settings.alert_importance, clock
        )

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
            for key, topic in opened.items():
                self._close(key, topic)
            if erasing:
                answers.append(answer := self._erase(state, source, erasing, writes))
                counts["redelivery"] += answer.is_redelivery
        except BaseException:
            self.drop(source)  # it may be ahead of the state
            raise
        self.cache.shrink()
        return Result(writes, answers, +counts)

    def drop(self, source: str, topic: str | None = None) -> None:
        for cache in (self.cache, self._mentions):
            if topic is None:
                cache.drop_source(source)
            else:
                cache.drop((source, topic))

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
            entry = self._entry(source, given, topic)
            if event.is_lang_guessed and topic.lang and topic.lang != event.lang:
                entry.lang = language_in(event.sample, topic.lang)
                if entry.lang != event.lang:
                    self.judge.screen(sentences := read_sentences(event.sentences, entry))
            if event.op == "probe":
                draft = Draft(topic, offset, entry, sentences, [], entry.published)
                for sentence in sentences:
                    batch.judging.add(topic, entry, sentence, draft.measured)
                batch.add(draft)
            elif first := _first_delivery(topic, entry):
                batch.counts["redelivery"] += 1
                if event.op != "seed":
                    batch.repeats.append((len(batch.drafts), topic, Answer(offset, event.topic, first, True)))
            else:
                batch.add(self._remember(topic, offset, entry, sentences, batch))
            if self.cache.is_over_budget:
                break
        return None

    def _erase(self, state: State, source: str, given: Input, writes: list[Write]) -> Answer:
        """Adds to `writes`, which are those of this call so far."""
        key, stored = (source, given.event.topic), state.get(given.event.topic)
        history = HistoryAfter(NO_HISTORY if stored is None else stored, writes, given.event.topic)
        entry = self._entry(source, given, None)
        if entry.op == "forget":
            answer, more = forget(given, entry, history)
            self.drop(*key)
        else:
            mentions = (self._mentions.get(key) or Mentions()).catch_up(history)
            self._mentions.put(key, mentions)
            self._mentions.shrink()
            answer, more = retract(given, entry, history, mentions)
            if more and (topic := self.cache.get(key)):
                before = {
                    each.offset: decode(history[each.offset]) for each in more if each.action == "rewrite"
                }
                erased = {offset: each for offset, each in before.items() if each.doc_id == entry.doc_id}
                if not topic.retract(given.offset, entry, erased):
                    self.cache.drop(key)
        writes += more
        return answer

    def _open(self, key: Key, history: History | None, opened: dict[Key, Topic]) -> Topic:
        history = NO_HISTORY if history is None else history
        if topic := self.cache.get(key):
            topic.history = history
            topic.context.settle()
            opened[key] = topic
        else:
            topic = opened[key] = Topic(key[1], history, self.judge)
            self.rebuilds += bool(topic.offsets)
            self.cache.put(key, topic)
            self.cache.shrink(opened)
        return topic

    def _entry(self, source: str, given: Input, topic: Topic | None) -> Entry:
        offset, event = given.offset, given.event
        digest = blake2b(orjson.dumps(event.content), digest_size=8).hexdigest()
        token = blake2b(f"{source}\0{offset}\0{event.topic}\0{digest}".encode(), digest_size=12).hexdigest()
        return Entry(
            op="score" if event.merged_from else event.op,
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
            seq=topic.next_seq if topic else 0,
            floor=topic.floor if topic else 0,
            keep=topic.keep if topic else offset,
            source=event.source,
            url=event.url,
            arrived=given.timestamp,
            merged_into=event.merged_into,
            outlet=outlet_of(event.outlet, event.source, event.doc_id),
            merged_from=event.merged_from,
            kept_before=topic.kept if topic else 0,
            drops=(),
            rows=[Row(text) for text in event.sentences],
        )

    def _remember(
        self, topic: Topic, offset: int, entry: Entry, sentences: list[Sentence], batch: _Batch
    ) -> Draft:
        draft = Draft(topic, offset, entry, sentences, [], entry.published)
        if not entry.is_article:
            draft.earlier = topic.articles.get(entry.doc_id or "")
            entry.drops = replaced_sentence(topic, entry)
        elif revision := revise(topic, entry, batch.citations):
            draft.sentences, draft.time = [sentences[place] for place in revision.fresh], revision.time
        topic.add(offset, entry)
        for sentence in draft.sentences:
            batch.judging.add(topic, entry, sentence, draft.measured)
            topic.next_seq += 1
            topic.make_room(self._limit)
        if not draft.sentences:
            topic.make_room(self._limit)
        if topic.barred and topic.keep != entry.keep:
            entry.barred = topic.hand_on_bars(offset)
        entry.floor, entry.keep = topic.floor, topic.keep
        return draft

    def _finish(self, batch: _Batch) -> list[Write]:
        """Complete each entry with its outputs, and answer each event in its turn."""
        verdicts, empty = batch.judging.verdicts(), self.judge.screen.empty_kind
        answers = Answers(verdicts, batch.citations, self._threshold, empty, self._alerts)
        planned: list[tuple[Action, Draft, int]] = []
        for number, draft in enumerate(batch.drafts):
            if batch.repeats:
                batch.answer_repeats(number)
            topic, entry = draft.topic, draft.entry
            kept = answers.complete(draft)
            if entry.op != "seed" and not entry.merged_from:
                batch.answers.append(Answer(draft.offset, topic.name, entry, kept=kept))
            if draft.offset in topic.unwritten:
                topic.ledger.evict(entry.floor)
                planned.append(("append", draft, entry.keep if topic.trim(entry.keep) else 0))
            else:
                planned.append(("note", draft, 0))
        batch.answer_repeats(len(batch.drafts))
        return [
            Write(action, each.topic.name, each.offset, encode(each.entry), keep)
            for action, each, keep in planned
        ]

    def _close(self, key: Key, topic: Topic) -> None:
        if topic.floor != topic.context.floor:
            topic.context.evict(topic.floor)
        topic.history = NO_HISTORY
        topic.unwritten.clear()
        if topic.offsets:
            self.cache.put(key, topic)
        else:  # only probed
            self.cache.drop(key)


def _first_delivery(topic: Topic, entry: Entry) -> Entry | None:
    """The earlier entry of the same event, if this is a redelivery and all its sentences are still there."""
    name = identity(entry)
    if name is None or (offset := topic.identities.get(name)) is None:
        return None
    first = topic.unwritten.get(offset) or decode(topic.history[offset])
    is_whole = not first.version or min(first.version)[0] >= topic.floor
    return first if first.digest == entry.digest and is_whole else None
