"""What is left of a sentence after the one, two and three earlier sentences that cover most of it."""

import math
from typing import NamedTuple

import numpy as np

from newsieve.compiled import Ints, allocating, inner, long
from newsieve.compiled.table import get
from newsieve.inference.vectors import cosine_of
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import END, FIRST, SEEN, SHARED, Comparison, is_better
from newsieve.text.marking import FLAGS, KEY, PAYLOAD
from newsieve.text.tokens import CAPITALISED, FALLING, NUMBER, RISING

# Between these cosines a word goes from unrelated to a rewording.
UNRELATED, REWORDING = 0.2, 0.55


class Columns(NamedTuple):
    covered_share: float
    covered_rare_share: float
    closest_covered_share: float
    closest_dropped: float  # the closest sentence's terms that this one lacks
    shared: float
    near_copies: float  # earlier sentences that hold over half of it
    left: float
    left_after_two: float
    left_after_three: float
    left_share_after_two: float
    longest_stretch_left: float
    names_left: float
    numbers_left: float
    unexplained: float  # what is left after two, less what rewords a dropped word
    unexplained_share: float
    reworded: float
    least_explained: float


@allocating
def measure(it: Comparison) -> Columns:
    n = len(it.query)
    left = np.empty(n, np.int32)  # how many of the three sentences fail to cover each term
    for i in range(n):
        left[i] = it.closest < 0 or it.held[it.closest, i] < 0
    second = _cover(it, left, long(1))
    _cover(it, left, long(2))

    shared = after_two = after_three = names = numbers = stretch = longest = 0
    rarity = covered_rarity = unexplained = reworded = 0.0
    least = 1.0
    for i in range(n):
        flags = it.query[i, FLAGS]
        shared += left[i] == 0
        after_two += left[i] > 1
        after_three += left[i] > 2
        rare = it.weights[i] / np.sqrt(1 + it.query[i, SEEN])
        rarity += rare
        covered_rarity += rare * (left[i] == 0)
        stretch = stretch + 1 if left[i] > 1 else 0
        longest = max(longest, stretch)
        if left[i] > 1:
            names += flags & CAPITALISED != 0
            numbers += flags & NUMBER != 0
            cosine = max(_nearest_word(it, i, it.closest), _nearest_word(it, i, second))
            explained = min(1.0, max(0.0, (cosine - UNRELATED) / (REWORDING - UNRELATED)))
            unexplained += it.weights[i] * (1 - explained)
            reworded += explained
            least = min(least, explained)

    near_copies = 0
    for c in range(len(it.candidates)):
        near_copies += 2 * it.candidates[c, SHARED] > n
    length = it.candidates[it.closest, END] - it.candidates[it.closest, FIRST] if it.closest >= 0 else 0
    return Columns(
        covered_share=shared / n,
        covered_rare_share=covered_rarity / rarity,
        closest_covered_share=shared / max(length, 1),
        closest_dropped=math.log1p(length - shared),
        shared=math.log1p(shared),
        near_copies=math.log1p(near_copies),
        left=math.log1p(n - shared),
        left_after_two=math.log1p(after_two),
        left_after_three=math.log1p(after_three),
        left_share_after_two=after_two / n,
        longest_stretch_left=math.log1p(longest),
        names_left=math.log1p(names),
        numbers_left=math.log1p(numbers),
        unexplained=math.log1p(unexplained),
        unexplained_share=unexplained / n,
        reworded=math.log1p(reworded),
        least_explained=least,
    )


@inner
def _cover(it: Comparison, left: Ints, done: int) -> int:
    """Pick the candidate with most of what `done` sentences left. One shared term is chance, not cover."""
    best, most = long(-1), long(0)
    for c in range(len(it.candidates)):
        if it.candidates[c, SHARED] >= max(2, most):
            gain = 0
            for i in range(len(left)):
                gain += (left[i] == done) & (it.held[c, i] >= 0)
            if gain and (best < 0 or is_better(it.candidates, c, gain, best, most)):
                best, most = c, gain
    for i in range(len(left)):
        left[i] += left[i] == done and (best < 0 or it.held[best, i] < 0)
    return best


@inner
def _nearest_word(it: Comparison, i: int, candidate: int) -> float:
    """The best cosine between query term i and a word that the query dropped from the candidate.

    Names, numbers and opposites have close vectors and different meanings, so they never match.
    """
    flags, row = it.query[i, FLAGS], it.query[i, PAYLOAD]
    if candidate < 0 or row < 0 or flags & (NUMBER | CAPITALISED):
        return 0.0
    opposite = FALLING if flags & RISING else RISING if flags & FALLING else 0
    best = 0.0
    for at in range(it.candidates[candidate, FIRST], it.candidates[candidate, END]):
        other = it.terms[at, PAYLOAD]
        if (
            other < 0
            or it.terms[at, FLAGS] & (NUMBER | opposite)
            or get(it.places, long(it.terms[at, KEY])) >= 0
        ):
            continue
        best = max(best, cosine_of(it.vectors, it.inverse_lengths, long(row), long(other)))
    return best


class Coverage(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
