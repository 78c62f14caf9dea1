"""Completing an entry once its scores are known: kinds, explanations, and the article's running summary."""

from collections.abc import Iterator, Sequence

from newsieve.scoring.citations import Citations
from newsieve.scoring.context import Judgement
from newsieve.scoring.entry import FACT, NEWS, TEXT, Entry, Kind
from newsieve.scoring.topic import Topic
from newsieve.text.spans import as_written

# Sentences, novel ones, the total and the best of their scores, and the best one's seq.
# Scores count in ten-thousandths here, so that sums are exact.
_NO_TALLY = (0, 0, 0, -1, 0)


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
        in_article = entry.is_article or entry.doc_id is not None
        count, novel_count, total, best, best_seq = _tally_so_far(entry, earlier)
        mean, cite = 0.0, self._citations.cite
        for position, judged in enumerate(judgements):
            score, kind = next(self._predictions) if judged.certain is None else (judged.certain, "new")
            novel, points = score > self._threshold, int(score * 10_000 + 0.5)
            count, novel_count, total = count + 1, novel_count + novel, total + points
            if points > best:
                best, best_seq = points, entry.seq + position
            mean = round(total / count) / 10_000

            closest = fact = None
            if judged.closest is not None and (cited := cite(topic, entry, judged.closest)):
                name, doc_id, text, source, url, fact = cited
                closest = name, doc_id, text, int(judged.similarity * 10_000 + 0.5) / 10_000, source, url
            changes: Sequence[tuple[str, str]] = ()
            repeated = None
            if judged.is_empty:
                kind = self._empty
            elif score <= NEWS:
                kind = "repeat"
                if judged.source == judged.closest:
                    repeated = fact
                elif judged.source is not None and (cited := cite(topic, entry, judged.source)):
                    repeated = cited[FACT]
            elif kind == "update":
                changes = self._changes(entry, topic, judged, entry.rows[position][0])
            doc_score = mean if in_article else None
            entry.rows[position] += (
                score,
                novel,
                judged.new_terms,
                closest,
                doc_score,
                kind,
                changes,
                repeated,
            )
        if entry.doc_id is not None:
            entry.tally = count, novel_count, total, best, best_seq
        if entry.is_article or (entry.index is not None and entry.index + 1 == entry.doc_length):
            top = cite(topic, entry, best_seq) if count else None
            entry.document = [mean, max(best, 0) / 10_000, top and top[TEXT], count, novel_count]

    def _changes(self, entry: Entry, topic: Topic, judged: Judgement, text: str) -> list[tuple[str, str]]:
        """An earlier figure is replaced by only one, the first."""
        changes: dict[str, str] = {}
        for seq, was, now in judged.changes:
            if earlier := self._citations.cite(topic, entry, seq):
                changes.setdefault(as_written(earlier[TEXT], was), as_written(text, now))
        return list(changes.items())


def _tally_so_far(entry: Entry, earlier: Entry | None) -> Sequence[int]:
    """An article starts over when its index does not rise."""
    if earlier and entry.index != 0:
        last = (earlier.doc_length or 0) - 1 if earlier.is_article else earlier.index
        if earlier.tally and (entry.index is None or last is None or entry.index > last):
            return earlier.tally
    return _NO_TALLY
