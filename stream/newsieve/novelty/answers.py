"""Completing an entry once its verdicts are known: kinds, facts, developments and the article's score."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from newsieve.contract.outputs import Kind
from newsieve.novelty.changed_figures import changed_figure
from newsieve.novelty.citations import Citations, Cited
from newsieve.novelty.facts import Fact
from newsieve.novelty.features.evidence import Evidence
from newsieve.novelty.judges.judge import Replaced, Verdict
from newsieve.novelty.topic import Topic
from newsieve.state.entries import (
    NEWS,
    ArticleScore,
    ChangedFigure,
    Citation,
    Entry,
    RevisedSentence,
    ScoredRow,
    StoredDevelopment,
    Tally,
)
from newsieve.text.terms import read_sentence, term_keys

_NO_TALLY = Tally()
_POINTS = 10_000  # in a score of 1
_ROOM_FOR_SOURCES = 16_384  # characters, so that a development fits any Kafka topic


class Answers:
    """Completes one batch's entries, in order. `empty` is the kind of a sentence that says nothing."""

    def __init__(
        self, verdicts: Iterator[Verdict], citations: Citations, threshold: float, empty: Kind
    ) -> None:
        self._verdicts, self._cite = verdicts, citations.cite
        self._threshold, self._empty = threshold, empty

    def complete(self, entry: Entry, topic: Topic, measured: list[Evidence], earlier: Entry | None) -> None:
        """`earlier` is the latest entry of the same article."""
        if entry.op == "seed":
            for position in range(len(entry.rows)):
                topic.facts.add(topic.facts.opened(entry, position, None), None)
            return
        in_article = entry.is_article or entry.doc_id is not None
        tally = _tally_so_far(entry, earlier)
        for position, evidence in enumerate(measured):
            row, related = self._scored(entry, topic, entry.rows[position].text, evidence)
            entry.rows[position] = row
            if in_article or entry.doc_length:
                tally = _counting(tally, row, entry.seq + position)
                row.doc_score = _mean(tally) if in_article else None
            if entry.op == "score":
                self._tell(entry, topic, position, row, related)
        if entry.doc_id is not None:
            entry.tally = tally
        if entry.is_article or (entry.index is not None and entry.index + 1 == entry.doc_length):
            top = self._cite(topic, entry, tally.best_seq) if tally.sentences else None
            entry.document = ArticleScore(
                score=_mean(tally) if measured else 0.0,
                max_score=max(tally.best, 0) / _POINTS,
                top_sentence=top.row.text if top else None,
                sentences=tally.sentences,
                novel_sentences=tally.novel_sentences,
            )

    def _scored(
        self, entry: Entry, topic: Topic, text: str, evidence: Evidence
    ) -> tuple[ScoredRow, Fact | None]:
        """With the fact that it retells or supersedes."""
        verdict = _of_nothing(evidence) if evidence.is_empty else next(self._verdicts)
        score = verdict.score if evidence.certain is None else evidence.certain
        kind: Kind = "new"
        changes: Sequence[ChangedFigure] = ()
        related = revises = None
        if evidence.is_empty:
            kind = self._empty
        elif score <= NEWS:
            kind = "boilerplate" if verdict.is_junk else "repeat"
            if not verdict.is_junk:  # a copy tells just what the original did
                is_copy = evidence.certain is not None
                related = topic.facts.of(evidence.closest) if is_copy else topic.facts.retold(verdict.retells)
        elif verdict.changes or verdict.denies is not None:
            changes, seq = self._changes(entry, topic, text, verdict.changes)
            seq = verdict.denies if seq is None else seq
            if seq is not None and (cited := self._cite(topic, entry, seq)):
                kind = "update" if changes else "denial"
                related, revises = topic.facts.of(seq), _revised(cited)
        row = ScoredRow(
            text,
            score=score,
            novel=score > self._threshold,
            new_terms=evidence.new_terms,
            closest=self._closest(entry, topic, evidence),
            doc_score=None,
            kind=kind,
            changes=changes,
            related=related.id if related else None,
            development=None,
            importance=verdict.importance,
            standalone=verdict.standalone,
            revises=revises,
        )
        return row, related

    def _closest(self, entry: Entry, topic: Topic, evidence: Evidence) -> Citation | None:
        if evidence.closest is None or not (cited := self._cite(topic, entry, evidence.closest)):
            return None
        return Citation(
            score_id=cited.entry.score_id(cited.position),
            doc_id=cited.entry.doc_id,
            text=cited.row.text,
            similarity=int(evidence.similarity * _POINTS + 0.5) / _POINTS,
            source=cited.entry.source,
            url=cited.entry.url,
        )

    def _changes(
        self, entry: Entry, topic: Topic, text: str, replaced: Sequence[Replaced]
    ) -> tuple[Sequence[ChangedFigure], int | None]:
        """A figure replaces only one, and is replaced by only one. With the seq of the surest."""
        changes: dict[int, ChangedFigure] = {}
        surest, later = None, read_sentence(text, entry.lang)
        for seq, was, now in replaced:
            if now not in changes and (cited := self._cite(topic, entry, seq)):
                change = changed_figure(read_sentence(cited.row.text, cited.entry.lang), was, later, now)
                if change and all(
                    change.was != other.was and change.now != other.now for other in changes.values()
                ):
                    changes[now], surest = change, seq if surest is None else surest
        return [changes[now] for now in sorted(changes)] or (), surest

    def _tell(self, entry: Entry, topic: Topic, position: int, row: ScoredRow, fact: Fact | None) -> None:
        """Count a sentence as a telling of its fact, which that may confirm."""
        if row.kind != "boilerplate" and (row.kind != "repeat" or fact is None):
            fact = topic.facts.opened(entry, position, fact)
        if (sources := topic.facts.add(fact, entry.teller)) and fact:
            first = self._cite(topic, entry, fact.first)
            assert first
            row.development = _development(first, Cited(entry, position, row), sources, fact)


def _of_nothing(evidence: Evidence) -> Verdict:
    """Boilerplate tells no fact, and is nothing to quote. A model that judges neither leaves them null."""
    return Verdict(0.0) if evidence.standalone is None else Verdict(0.0, 0.0, 0.0)


def _revised(cited: Cited) -> RevisedSentence:
    entry = cited.entry
    return RevisedSentence(
        entry.score_id(cited.position), entry.doc_id, cited.row.text, entry.source, entry.url
    )


def _development(first: Cited, latest: Cited, sources: Sequence[str], fact: Fact) -> StoredDevelopment:
    """It shows the first telling, unless the latest says more, and has any new figures too."""
    shown, row, text, lang = first, first.row, latest.row.text, latest.entry.lang
    assert isinstance(row, ScoredRow)  # a seed's fact never fires
    if row.kind != "denial" and text != row.text:
        told, retold = term_keys(row.text, lang), term_keys(text, lang)
        is_fuller = len(retold) > len(told) and 3 * len(told & retold) >= len(told)
        if is_fuller and all(
            term_keys(each.now, lang) <= retold and each.now in text for each in row.changes
        ):
            shown = latest
    return StoredDevelopment(
        text=shown.row.text,
        doc_id=shown.entry.doc_id,
        source=shown.entry.source,
        url=shown.entry.url,
        kind="new" if row.kind == "repeat" else row.kind,  # which stands in for a retracted first telling
        changes=row.changes,
        sources=sources[: bisect_right(list(accumulate(map(len, sources))), _ROOM_FOR_SOURCES)],
        supersedes=row.supersedes,
        superseded_by=fact.superseded_by,
    )


def _tally_so_far(entry: Entry, earlier: Entry | None) -> Tally:
    """An article starts over when its index does not rise."""
    if earlier and entry.index != 0:
        last = (earlier.doc_length or 0) - 1 if earlier.is_article else earlier.index
        if earlier.tally and (entry.index is None or last is None or entry.index > last):
            return earlier.tally
    return _NO_TALLY


def _counting(tally: Tally, row: ScoredRow, seq: int) -> Tally:
    points = int(row.score * _POINTS + 0.5)
    best, best_seq = (points, seq) if points > tally.best else (tally.best, tally.best_seq)
    return Tally(tally.sentences + 1, tally.novel_sentences + row.novel, tally.total + points, best, best_seq)


def _mean(tally: Tally) -> float:
    return round(tally.total / tally.sentences) / _POINTS
