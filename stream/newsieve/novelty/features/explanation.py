"""What every model says beside a score, whichever features it reads."""

import math

import numpy as np

from newsieve.compiled import Floats, double, inner, long
from newsieve.novelty.features.news.counts import change_in
from newsieve.novelty.features.news.polarity import polarity_changed
from newsieve.novelty.retrieval.comparison import END, FIRST, NUMBERED, OCCURRENCES, SHARED, Comparison
from newsieve.novelty.retrieval.figures import TERM, WRITTEN
from newsieve.novelty.retrieval.index import COUNT, SENTENCE, Arrays
from newsieve.novelty.retrieval.ties import RIVAL
from newsieve.text.marking import FLAGS, KEY, NEWLINE, TOKEN, copy_written, written_size
from newsieve.text.tokens import CAPITALISED, NEGATION, NUMBER

# By `change_in`: an update lists its best change if that is above the first, and all above the second.
LEAST_CHANGE, PLAIN_CHANGE = 0.1, 0.5
_CHANGED_TERM = 0.25
PLAIN_SOURCE = 0.2  # the share of a sentence's terms that its source must hold
_FIRST_USE, _NAME = 2.0, 0.6  # what a term weighs in a source that was first to use it, and if it is a name
_FIGURE, _COVER, _LENGTH = 0.25, 0.5, 0.35  # what a source gains and loses by these
_DIGITS = 10  # of a sentence's number


@inner
def write_new_terms(it: Comparison, packed: bytes, out: bytearray) -> int:
    """A line for each term that the topic lacks, and each changed number or negation. Returns the bytes."""
    size = long(0)
    for i in range(len(it.query)):
        flags = it.query[i, FLAGS]
        if (
            not it.query[i, OCCURRENCES]
            or (flags & NUMBER and _has_changed(it, long(it.query[i, KEY])))
            or (flags & NEGATION and polarity_changed(it) > 0.5)
        ):
            size = copy_written(packed, long(it.query[i, TOKEN]), out, size)
    return size


@inner
def _has_changed(it: Comparison, key: int) -> bool:
    for f in range(0 if it.is_repeat else len(it.figures)):
        if it.rows[it.figures[f, TERM], KEY] == key and change_in(it, f) > _CHANGED_TERM:
            return True
    return False


@inner
def write_changes(it: Comparison, index: Arrays, packed: bytes, out: bytearray, size: int) -> int:
    """Append three lines for each figure that seems to replace one, as far as they fit. Returns the new size.

    The lines are the earlier sentence's number, its figure and this one's.
    """
    best = 0.0
    for f in range(len(it.figures)):
        best = max(best, change_in(it, f))
    for f in range(len(it.figures) if best > LEAST_CHANGE else 0):
        if change_in(it, f) < min(best, PLAIN_CHANGE):
            continue
        rival, token = long(it.ties[f, RIVAL]), long(it.rows[it.figures[f, TERM], TOKEN])
        start = end = long(index.figures[rival, WRITTEN])
        while index.spellings[end] != NEWLINE:
            end += 1
        if size + _DIGITS + 2 + end - start + written_size(packed, token) <= len(out):
            number = long(index.terms[index.figures[rival, TERM], SENTENCE])
            for place in range(size + _DIGITS - 1, size - 1, -1):
                out[place], number = ord("0") + number % 10, number // 10
            out[size + _DIGITS] = NEWLINE
            size += _DIGITS + 1
            for at in range(start, end + 1):
                out[size] = index.spellings[at]
                size += 1
            size = copy_written(packed, token, out, size)
    return size


@inner
def write_sources(it: Comparison, out: Floats) -> None:
    """Fill rows of zeros with the numbers and weights of the sentences that this most likely retells.

    Unlike `closest`, it weighs rare terms and figures most, and prefers short sentences.
    """
    if it.is_repeat:  # a copy's source is `closest`
        return
    for c in range(len(it.candidates)):
        shared = it.candidates[c, SHARED]
        if 3 * shared < it.candidates[it.closest, SHARED] or shared < PLAIN_SOURCE * len(it.query):
            continue
        weight, figures = 0.0, long(0)
        for i in range(len(it.query)):
            if it.held[c, i] >= 0:
                share = _FIRST_USE if it.terms[it.held[c, i], COUNT] == 1 else 1.0
                share *= _NAME if it.query[i, FLAGS] & CAPITALISED else 1.0
                weight += share * it.weights[i] / np.sqrt(1 + it.query[i, OCCURRENCES])
                figures += it.query[i, FLAGS] & NUMBER
        weight *= (1 + _FIGURE * min(figures, 2)) * math.exp(_COVER * shared / len(it.query))
        weight /= math.pow(double(it.candidates[c, END] - it.candidates[c, FIRST]), _LENGTH)
        number = float(it.candidates[c, NUMBERED])
        for place in range(len(out)):  # an insertion sort
            if weight > out[place, 1]:
                out[place, 0], out[place, 1], number, weight = number, weight, out[place, 0], out[place, 1]
