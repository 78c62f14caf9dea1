"""Tying each of a sentence's figures to the topic's: has it been given, and which one would it replace?"""

import math

import numpy as np

from newsieve.compiled import Floats, Ints, allocating, inner, long, single
from newsieve.compiled.table import get
from newsieve.novelty.retrieval.figures import (
    AMOUNT,
    BEFELL,
    MEASURE,
    QUANTITY,
    SORT,
    TERM,
    rounds,
    value_of,
)
from newsieve.novelty.retrieval.index import FIGURES, PREVIOUS, SENTENCE, Arrays, is_same_article
from newsieve.novelty.retrieval.meanings import Profiles, likeness
from newsieve.text.marking import KEY, MARKS
from newsieve.text.terms import Placing
from newsieve.text.tokens import OVER, UNDER

LATEST = 96  # figures that are always compared, whatever their words
SAME_VALUE = 12  # occurrences of a value that are followed, latest first
NEARBY = 32  # figures on either side, among which a sentence is searched for a value, so its cost is linear
RELATED = 64  # figures taken from older sentences that share words with this one
# What a rival loses: for each factor of e between the two values, at most for its age, and for being in
# the same article.
DISTANCE_COST, AGE_COST, SAME_ARTICLE_COST = 0.1, 0.1, 0.2
LEAST = 0.2  # below this likeness, two figures have nothing to do with each other
# A value such as 27 seldom comes twice by chance, so its two tellings are at least this alike in any words.
SAME_ODD_VALUE = 0.35
_LEAST_RATIO = 1e-45  # in single precision, a smaller one is 0

# A tie's columns. GIVEN is the best likeness to a figure with this value, or -1 if there is none, and
# ROUNDED to one that this is a hedged rounding of. RIVAL is the row of the figure with another value
# that this would replace, or -1, and MATCH its likeness less what it loses.
GIVEN, ROUNDED, RIVAL, MATCH = range(4)


@inner
def change_of(ties: Floats, f: int) -> float:
    """How much better a figure's words fit another value than its own."""
    return float(ties[f, MATCH] - max(ties[f, GIVEN], ties[f, ROUNDED]))


@allocating
def tie_figures(
    index: Arrays, rows: Ints, placing: Placing, own: Ints, profiles: Profiles, related: Ints
) -> tuple[Floats, Ints]:
    """A row of ties for each of the sentence's `own` figures, and the rows of those compared with them.

    `related` numbers sentences with like words.

    `index.sentences` has only the filled rows, and the one that ends them.
    """
    ties = np.empty((len(own), 4))
    compared = np.empty(LATEST + RELATED if len(own) else 0, np.int32)
    if len(own):
        compared = compared[: _choose(index.sentences, related, compared)]
        for f in range(len(own)):
            ties[f, GIVEN], since = _given(index, long(rows[own[f, TERM], KEY]), own, profiles, f)
            ties[f, ROUNDED], ties[f, RIVAL], ties[f, MATCH] = _rival(
                index, rows, placing, own, profiles, f, compared, since
            )
    return ties, compared


@inner
def _choose(sentences: Ints, related: Ints, out: Ints) -> int:
    """The rows of the latest figures, then of older ones in related sentences. Returns how many."""
    total = sentences[-1, FIGURES]
    count = latest = long(min(total, LATEST))
    for back in range(latest):
        out[back] = total - 1 - back
    for r in range(len(related)):
        for figure in range(
            sentences[related[r], FIGURES], min(sentences[related[r] + 1, FIGURES], total - latest)
        ):
            if count == len(out):
                return count
            out[count] = figure
            count += 1
    return count


@inner
def _given(index: Arrays, key: int, own: Ints, profiles: Profiles, f: int) -> tuple[float, int]:
    """A tie's GIVEN, and the first row of figures that the value has not yet replaced."""
    given, since, at = -1.0, long(0), get(index.table, key)
    value = value_of(own[f, AMOUNT])
    is_odd = own[f, SORT] == QUANTITY and value > 12 and value % 10 != 0
    for _ in range(SAME_VALUE):
        if at < 0:
            break
        number = index.terms[at, SENTENCE]
        for other in range(index.sentences[number, FIGURES], index.sentences[number + 1, FIGURES]):
            if index.figures[other, TERM] == at:
                alike = likeness(profiles, f, index.profiles, other)
                if not is_comparable(own, f, index.figures, other):
                    alike /= 2
                elif is_odd and index.sentences[-1, FIGURES] - other <= LATEST:
                    alike = max(alike, SAME_ODD_VALUE)
                given = max(given, 0.0, alike)
                if alike > LEAST:
                    since = max(since, long(index.sentences[number, FIGURES]))
                break
        at = long(index.terms[at, PREVIOUS])
    return given, since


@inner
def _rival(
    index: Arrays,
    rows: Ints,
    placing: Placing,
    own: Ints,
    profiles: Profiles,
    f: int,
    compared: Ints,
    since: int,
) -> tuple[float, int, float]:
    """A tie's ROUNDED, RIVAL and MATCH."""
    key, marks, value = rows[own[f, TERM], KEY], long(rows[own[f, TERM], MARKS]), value_of(own[f, AMOUNT])
    figures, total = index.figures, index.sentences[-1, FIGURES]
    rounded, rival, match = 0.0, long(-1), 0.0
    for c in range(len(compared)):
        other = long(compared[c])
        if not is_comparable(own, f, figures, other):
            continue
        alike = likeness(profiles, f, index.profiles, other)
        if alike <= LEAST or (alike <= match and not marks & (OVER | UNDER)):
            continue
        at, age = figures[other, TERM], total - 1 - other
        if index.terms[at, KEY] == key:
            continue
        if own[f, SORT] == QUANTITY and rounds(value, marks, value_of(figures[other, AMOUNT])):
            rounded = max(rounded, alike)
            continue
        if other < since:
            continue
        alike -= AGE_COST * age / (age + 16)
        if alike > match and own[f, SORT] == QUANTITY:
            ratio = max(single(value / value_of(figures[other, AMOUNT])), _LEAST_RATIO)
            alike -= DISTANCE_COST * abs(single(math.log(ratio)))
        if alike > match:
            alike -= SAME_ARTICLE_COST * is_same_article(
                index.sentences, long(index.terms[at, SENTENCE]), placing
            )
        if alike > match and not _is_restated(
            rows, own, f, long(index.terms[at, KEY]), profiles, index.profiles, other, alike
        ):
            rival, match = other, alike
    return rounded, rival, match


@inner
def is_comparable(own: Ints, f: int, figures: Ints, other: int) -> bool:
    return bool(own[f, SORT] == figures[other, SORT] and own[f, MEASURE] == figures[other, MEASURE])


@inner
def is_given_for_fate(own: Ints, f: int, figures: Ints, compared: Ints) -> bool:
    """Whether a figure has a fate, and one of those compared has the same value and fate."""
    fate = abs(own[f, BEFELL])
    for c in range(len(compared) if fate else 0):
        if figures[compared[c], AMOUNT] == own[f, AMOUNT] and abs(figures[compared[c], BEFELL]) == fate:
            return True
    return False


@inner
def _is_restated(
    rows: Ints,
    own: Ints,
    near: int,
    key: int,
    own_profiles: Profiles,
    profiles: Profiles,
    other: int,
    match: float,
) -> bool:
    """Whether the sentence gives that figure too, and for the same thing. Then nothing replaces it."""
    for f in range(max(near - NEARBY, 0), min(near + NEARBY + 1, len(own))):
        if rows[own[f, TERM], KEY] == key and likeness(own_profiles, f, profiles, other) > match:
            return True
    return False
