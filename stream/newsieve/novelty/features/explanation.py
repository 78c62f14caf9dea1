"""What every model says beside a score, whichever features it reads."""

from newsieve.compiled import inner, long
from newsieve.novelty.features.news.counts import change_in
from newsieve.novelty.features.news.polarity import polarity_changed
from newsieve.novelty.retrieval.comparison import OCCURRENCES, Comparison
from newsieve.novelty.retrieval.figures import TERM
from newsieve.novelty.retrieval.index import FIGURES, SENTENCE
from newsieve.novelty.retrieval.ties import NEARBY, RIVAL
from newsieve.text.marking import FLAGS, KEY, TOKEN, copy_written
from newsieve.text.tokens import NEGATION, NUMBER

LEAST_CHANGE, _CHANGED_TERM = 0.1, 0.25  # by `change_in`


@inner
def write_new_terms(it: Comparison, packed: bytes, out: bytearray) -> int:
    """A line for each term that the topic lacks, and each changed number or negation. Returns the bytes."""
    size = figure = long(0)
    for i in range(len(it.query)):
        flags = it.query[i, FLAGS]
        while figure < len(it.figures) and it.rows[it.figures[figure, TERM], TOKEN] < it.query[i, TOKEN]:
            figure += 1
        if (
            not it.query[i, OCCURRENCES]
            or (flags & NUMBER and _has_changed(it, long(it.query[i, KEY]), figure))
            or (flags & NEGATION and polarity_changed(it) > 0.5)
        ):
            size = copy_written(packed, long(it.query[i, TOKEN]), out, size)
    return size


@inner
def _has_changed(it: Comparison, key: int, first: int) -> bool:
    for f in range(first, first if it.is_repeat else min(first + NEARBY + 1, len(it.figures))):
        if it.rows[it.figures[f, TERM], KEY] == key and change_in(it, f) > _CHANGED_TERM:
            return True
    return False


@inner
def likeliest_change(it: Comparison) -> tuple[int, int, int]:
    """For a model that tells updates, but judges no pairs: the pointers of changes.py, or zeros."""
    best, most = long(-1), LEAST_CHANGE
    for f in range(len(it.figures)):
        if change_in(it, f) > most:
            best, most = f, change_in(it, f)
    if best < 0:
        return long(0), long(0), long(0)
    rival = long(it.ties[best, RIVAL])
    number = long(it.terms[it.told_figures[rival, TERM], SENTENCE])
    return len(it.sentences) - 1 - number, rival - long(it.sentences[number, FIGURES]), best
