"""Measuring a batch's sentences and putting them before the judge, within the batch's time."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct

from newsieve.inference.sessions import ROWS_PER_CALL
from newsieve.novelty.citations import Citations
from newsieve.novelty.features.evidence import Evidence
from newsieve.novelty.features.news.sources import Sources
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.judge import Case, Earlier, Judge, Verdict
from newsieve.novelty.topic import Topic
from newsieve.state.entries import Entry
from newsieve.text.terms import Sentence

Clock = Callable[[], float]  # in seconds
RUN_SECONDS = 0.1
_SPENT = np.empty(0)  # a row is a few kB, and a batch may have thousands
_BYTES_AT_ONCE = 400_000  # of tokens, about 400 sentences' worth, that wait to be measured


class PacedJudge:
    """Learns how many cases a judge gets through in RUN_SECONDS. That decides no verdict.

    It runs as soon as so many wait, and so before the stage takes another event. That is when the runtime
    looks at the time, which then includes the judge's. With no clock, only memory limits a run.
    """

    def __init__(self, judge: Judge, clock: Clock | None) -> None:
        self._judge, self._clock, self.recipe = judge, clock, judge.recipe
        self.cases_at_once = 1.0 if clock else math.inf

    def __call__(self, cases: Sequence[Case]) -> Sequence[Verdict]:
        if not self._clock:
            return self._judge.judge(cases)
        started = self._clock()
        verdicts = self._judge.judge(cases)
        seconds = self._clock() - started
        self.cases_at_once = len(cases) * RUN_SECONDS / seconds if seconds > 0 else 2 * self.cases_at_once
        return verdicts


class _Case(Struct, gc=False):
    _topic: Topic
    _entry: Entry
    _position: int
    evidence: Evidence
    _citations: Citations
    _recipe: Recipe

    @property
    def text(self) -> str:
        return self._entry.rows[self._position].text

    @property
    def lang(self) -> str:
        return self._entry.lang

    def earlier(self) -> list[Earlier]:
        backs = self._recipe.slots(Sources, self.evidence.features)[:, 0].tolist()
        seqs = dict.fromkeys([self.evidence.closest, *(self.evidence.seq - int(b) for b in backs if b)])
        return [
            Earlier(seq, cited.row.text, cited.entry.doc_id, cited.entry.source, cited.entry.time)
            for seq in seqs
            if seq is not None and (cited := self._citations.cite(self._topic, self._entry, seq))
        ]


class Judging:
    """Keep one for one batch. It brings sentences into their contexts, in order, and has them judged.

    Both are done in runs, since that keeps each one's code in the processor's caches.
    """

    def __init__(self, judge: PacedJudge, citations: Citations) -> None:
        self._judge, self._citations = judge, citations
        self._unmeasured: list[tuple[Topic, int, Entry, Sentence, list[Evidence]]] = []
        self._bytes = 0  # of their tokens
        self._waiting: list[_Case] = []
        self._verdicts: list[Verdict] = []

    def add(self, topic: Topic, entry: Entry, sentence: Sentence, measured: list[Evidence]) -> None:
        """It meets the context as of the topic's present floor. Its evidence will be added to `measured`."""
        self._unmeasured.append((topic, topic.floor, entry, sentence, measured))
        self._bytes += len(sentence.packed)

    def keep_up(self) -> None:
        """Call after each event."""
        is_due = len(self._unmeasured) + len(self._waiting) >= min(self._judge.cases_at_once, ROWS_PER_CALL)
        if is_due or self._bytes > _BYTES_AT_ONCE:
            self._measure()
        if is_due:
            self._run()

    def verdicts(self) -> Iterator[Verdict]:
        """In order, for each sentence that was not empty."""
        self._measure()
        self._run()
        return iter(self._verdicts)

    def _measure(self) -> None:
        for topic, floor, entry, sentence, measured in self._unmeasured:
            if floor != (context := topic.context).floor:
                context.evict(floor)
            if entry.op == "seed":
                context.add(sentence)
                continue
            evidence = context.measure(sentence, remember=entry.op != "probe")
            if evidence.is_empty:
                evidence.features = _SPENT
            else:
                self._waiting.append(
                    _Case(topic, entry, len(measured), evidence, self._citations, self._judge.recipe)
                )
            measured.append(evidence)
        self._unmeasured, self._bytes = [], 0

    def _run(self) -> None:
        if self._waiting:
            self._verdicts += self._judge(self._waiting)
            for case in self._waiting:
                case.evidence.features = _SPENT
            self._waiting = []
