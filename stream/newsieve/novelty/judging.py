"""Putting a batch's sentences before the judge, a few at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from newsieve.compiled import Floats
from newsieve.novelty.citations import Citations
from newsieve.novelty.context import Evidence
from newsieve.novelty.judges.judge import Earlier, Judge, Verdict
from newsieve.novelty.topic import Topic
from newsieve.state.entries import Entry

# The judge runs as soon as this many wait, and so before the stage takes another event. That is when the
# runtime looks at its clock, so a slow judge overruns a batch's time by these and one event at most.
CASES_AT_ONCE = 32


@dataclass(slots=True)
class _Case:
    text: str
    columns: Floats
    _topic: Topic
    _entry: Entry
    _evidence: Evidence
    _citations: Citations

    @property
    def lang(self) -> str:
        return self._entry.lang

    def earlier(self) -> list[Earlier]:
        seqs = dict.fromkeys([self._evidence.closest, *(seq for seq, _ in self._evidence.sources)])
        return [
            Earlier(seq, cited.row.text, cited.entry.doc_id, cited.entry.source, cited.entry.time)
            for seq in seqs
            if seq is not None and (cited := self._citations.cite(self._topic, self._entry, seq))
        ]


class Judging:
    """Keep one for one batch."""

    def __init__(self, judge: Judge, citations: Citations) -> None:
        self._judge, self._citations = judge, citations
        self._waiting: list[_Case] = []
        self._verdicts: list[Verdict] = []

    def add(self, topic: Topic, entry: Entry, measured: Sequence[Evidence]) -> None:
        for row, evidence in zip(entry.rows, measured, strict=True):
            if evidence.certain is None:
                self._waiting.append(
                    _Case(row.text, evidence.features, topic, entry, evidence, self._citations)
                )
        if len(self._waiting) >= CASES_AT_ONCE:
            self._run()

    def verdicts(self) -> Iterator[Verdict]:
        """In order, for each sentence that was not certain."""
        if self._waiting:
            self._run()
        return iter(self._verdicts)

    def _run(self) -> None:
        self._verdicts += self._judge.judge(self._waiting)
        self._waiting = []
