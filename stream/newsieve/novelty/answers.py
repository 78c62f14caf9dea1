"""Completing an entry once its scores are known: kinds, facts, developments and the article's summary."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import Any

from newsieve.contract.outputs import Kind
from newsieve.novelty.citations import Citations
from newsieve.novelty.context import Judgement
from newsieve.novelty.facts import Fact, Facts
from newsieve.novelty.topic import Topic
from newsieve.state.entries import CHANGES, DEVELOPMENT, KIND, NEWS, ROW, TEXT, Cited, Entry, supersedes
from newsieve.text.spans import as_written
from newsieve.text.terms import term_keys

# Sentences, novel ones, the total and the best of their scores, and the best one's seq.
# Scores count in ten-thousandths here, so that sums are exact.
_NO_TALLY = (0, 0, 0, -1, 0)
_ROOM_FOR_SOURCES = 16_384  # characters, so that a development fits any Kafka topic


class Answers:
    """Completes one batch's entries, in order.

    `predictions` has a score, and the kind that it has if it is news, for each sentence that needs the model.
    `empty` is the kind of a sentence that says nothing.
    """

    def __init__(self, predictions: Iterator[tuple[float, Kind]], threshold: float, empty: Kind) -> None:
        self._predictions = predictions
        self._threshold = threshold
        self._empty = empty
        self._citations = Citations()

    def complete(
        self, entry: Entry, topic: Topic, judgements: list[Judgement], earlier: Entry | None
    ) -> None:
        """`earlier` is the latest entry of the same article."""
        if entry.op == "seed":
            for position in range(len(entry.rows)):
                topic.facts.add(topic.facts.opened(entry, position, None, None), None)
            return
        in_article = entry.is_article or entry.doc_id is not None
        count, novel_count, total, best, best_seq = _tally_so_far(entry, earlier)
        mean, cite = 0.0, self._citations.cite
        for position, (row, judged) in enumerate(zip(entry.rows, judgements, strict=True)):
            score, kind = next(self._predictions) if judged.certain is None else (judged.certain, "new")
            novel, points = score > self._threshold, int(score * 10_000 + 0.5)
            count, novel_count, total = count + 1, novel_count + novel, total + points
            if points > best:
                best, best_seq = points, entry.seq + position
            mean = round(total / count) / 10_000

            closest = None
            if judged.closest is not None and (cited := cite(topic, entry, judged.closest)):
                name, doc_id, source, url, its_row = cited
                similarity = int(judged.similarity * 10_000 + 0.5) / 10_000
                closest = name, doc_id, its_row[TEXT], similarity, source, url
            kind = self._empty if judged.is_empty else "repeat" if score <= NEWS else kind
            changes = self._changes(entry, topic, judged, row[TEXT]) if kind == "update" else ()
            related = None if kind == "new" else _related(topic.facts, judged, kind, row[TEXT], entry.lang)
            doc_score = mean if in_article else None
            row += (
                score,
                novel,
                judged.new_terms,
                closest,
                doc_score,
                kind,
                changes,
                related and related.id,
                None,
            )

            if entry.op == "score":
                fact = related
                if kind not in ("repeat", "boilerplate"):
                    fact = topic.facts.opened(entry, position, judged.closest, related)
                if (sources := topic.facts.add(fact, entry.teller)) and fact:
                    first, latest = filter(
                        None, (cite(topic, entry, at) for at in (fact.first, entry.seq + position))
                    )
                    row[DEVELOPMENT] = [*_development(first, latest, sources, entry.lang), fact.superseded_by]
        if entry.doc_id is not None:
            entry.tally = count, novel_count, total, best, best_seq
        if entry.is_article or (entry.index is not None and entry.index + 1 == entry.doc_length):
            top = cite(topic, entry, best_seq) if count else None
            entry.document = [mean, max(best, 0) / 10_000, top and top[ROW][TEXT], count, novel_count]

    def _changes(self, entry: Entry, topic: Topic, judged: Judgement, text: str) -> list[tuple[str, str]]:
        """An earlier figure is replaced by only one, the first."""
        changes: dict[str, str] = {}
        for seq, was, now in judged.changes:
            if earlier := self._citations.cite(topic, entry, seq):
                changes.setdefault(as_written(earlier[ROW][TEXT], was), as_written(text, now))
        return list(changes.items())


def _related(facts: Facts, judged: Judgement, kind: Kind, text: str, lang: str) -> Fact | None:
    """The fact that a repeat retells, or that an update or a denial supersedes."""
    if kind == "update":
        return next((facts.of(seq) for seq, _, _ in judged.changes), None)
    if kind == "denial" or judged.certain == 0:  # a copy tells just what the original did
        return facts.of(judged.closest)
    return facts.retold(judged.sources, text, lang)


def _development(first: Cited, latest: Cited, sources: Sequence[str], lang: str) -> list[Any]:
    """It shows the first telling, unless the latest says more, and has any new figures too."""
    shown, row, text = first, first[ROW], latest[ROW][TEXT]
    if row[KIND] != "denial" and text != row[TEXT]:
        told, retold = term_keys(row[TEXT], lang), term_keys(text, lang)
        is_fuller = len(retold) > len(told) and 3 * len(told & retold) >= len(told)
        if is_fuller and all(term_keys(now, lang) <= retold and now in text for _, now in row[CHANGES]):
            shown = latest
    _, doc_id, source, url, its_row = shown
    listed = list(sources[: bisect_right(list(accumulate(map(len, sources))), _ROOM_FOR_SOURCES)])
    kind = "new" if row[KIND] == "repeat" else row[KIND]  # which stands in for a retracted first telling
    return [its_row[TEXT], doc_id, source, url, kind, row[CHANGES], listed, supersedes(row)]


def _tally_so_far(entry: Entry, earlier: Entry | None) -> Sequence[int]:
    """An article starts over when its index does not rise."""
    if earlier and entry.index != 0:
        last = (earlier.doc_length or 0) - 1 if earlier.is_article else earlier.index
        if earlier.tally and (entry.index is None or last is None or entry.index > last):
            return earlier.tally
    return _NO_TALLY
