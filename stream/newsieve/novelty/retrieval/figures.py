"""A sentence's figures, each with a profile of what it counts.

A profile is the sum of the vectors of the words around the figure, the nearest and rarest counting
most. So "killed 60" and "the death toll is 164" have like profiles, and no word in common.
"""

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats, Ints, allocating, double, inner, long, single
from newsieve.inference.vectors import rarity
from newsieve.novelty.retrieval.meanings import DIMENSIONS, Profiles, add_word, normalise
from newsieve.novelty.retrieval.subjects import NONE, far_fate, fate_of, near_fate, noun_after
from newsieve.text.marking import FLAGS, KEY, MARKS, PAYLOAD
from newsieve.text.tokens import (
    CAPITALISED,
    IN_NAME,
    MONTH,
    NEGATION,
    NEW_CLAUSE,
    NUMBER,
    OLD,
    ORDINAL,
    OVER,
    SPELLED,
    UNDER,
    UNIT,
)

# A figure's columns: its row among the terms, its sort, its value as float32 bits, its unit's key or 0,
# the key of its noun or 0, and the number of its fate, which is negative if that is far from it.
FIGURE_COLUMNS = 6
TERM, SORT, AMOUNT, MEASURE, NOUN, BEFELL = range(FIGURE_COLUMNS)
QUANTITY, AGE, DAY, YEAR, LABEL = range(5)  # a label is a clock time, a version or the like
_RANK = 2  # no word's key
REACH = 5  # terms on either side
# What a word's weight is multiplied by: for each word nearer than it, for each number or start of a clause
# on the way, for standing before the figure, and for being a name.
STEP, BARRIER, BEFORE, NAME = 0.75, 0.4, 0.9, 0.4
_MOST_ROUNDED = 2.0**63  # past it, `round` has no integer to give in compiled code


@allocating
def describe_figures(rows: Ints, vectors: NDArray[np.int8], inverse_lengths: Floats) -> tuple[Ints, Profiles]:
    """A row of columns and a profile for each number. A word's PAYLOAD in `rows` is its vector's row."""
    count = 0
    for at in range(len(rows)):
        count += rows[at, FLAGS] & NUMBER != 0
    figures, profiles = np.zeros((count, FIGURE_COLUMNS), np.int32), np.empty((count, DIMENSIONS), np.int8)
    if count:
        total, f = np.empty(DIMENSIONS, np.float32), 0
        for at in range(len(rows)):
            if rows[at, FLAGS] & NUMBER:
                sort = _sort(rows, at)
                figures[f, TERM], figures[f, SORT], figures[f, AMOUNT] = at, sort, rows[at, PAYLOAD]
                figures[f, MEASURE] = _unit(rows, at) if sort == QUANTITY else 0
                noun = noun_after(rows, at)
                figures[f, NOUN] = 0 if noun == NONE else rows[noun, KEY]
                figures[f, BEFELL] = _befell(rows, at)
                _sum_words_around(rows, at, vectors, inverse_lengths, total)
                normalise(total, profiles, f)
                f += 1
    return figures, profiles


@inner
def _sum_words_around(
    rows: Ints, at: int, vectors: NDArray[np.int8], inverse_lengths: Floats, total: NDArray[np.float32]
) -> None:
    for k in range(DIMENSIONS):
        total[k] = 0
    for step in (-1, 1):
        weight, near = 1.0 if step > 0 else BEFORE, at + step
        while 0 <= near < len(rows) and abs(near - at) <= REACH:
            flags, row = rows[near, FLAGS], long(rows[near, PAYLOAD])
            if rows[max(near, near - step), MARKS] & NEW_CLAUSE:
                weight *= BARRIER
            if flags & NUMBER:
                weight *= BARRIER
            elif not flags & NEGATION:
                share = weight * rarity(row) * (NAME if flags & CAPITALISED else 1.0)
                add_word(long(rows[near, KEY]), row, share, vectors, inverse_lengths, total)
                weight *= STEP
            near += step


@inner
def _befell(rows: Ints, at: int) -> int:
    near = near_fate(rows, at)
    if near != NONE:
        return fate_of(_flags(rows, near))
    return -fate_of(_flags(rows, far_fate(rows, at)))


@inner
def _sort(rows: Ints, at: int) -> int:
    value = value_of(rows[at, PAYLOAD])
    if not value or rows[at, FLAGS] & IN_NAME:
        return LABEL
    if _flags(rows, at + 1) & UNIT:
        return AGE if _flags(rows, at + 2) & OLD else QUANTITY
    if value == np.floor(value):
        beside = _flags(rows, at - 1) | _flags(rows, at + 1)
        if value <= 31 and beside & MONTH:
            return DAY
        if 1900 < value < 2100 and (value != 2000 or beside & MONTH):
            return YEAR
        # As in "Ana Reyes, 48, said".
        is_set_off = rows[at, MARKS] == NEW_CLAUSE and (
            at + 1 == len(rows) or rows[at + 1, MARKS] & NEW_CLAUSE
        )
        if (
            value < 110
            and is_set_off
            and _flags(rows, at - 1) & CAPITALISED
            and not rows[at, FLAGS] & SPELLED
        ):
            return AGE
    return QUANTITY


@inner
def _unit(rows: Ints, at: int) -> int:
    """In "10 to 12 feet", both are feet. A rank has a unit of its own: "the 25th" replaces no count."""
    if rows[at, FLAGS] & ORDINAL:
        return _RANK
    after = at + 2 if _flags(rows, at + 1) & NUMBER else at + 1
    return long(rows[after, KEY]) if _flags(rows, after) & UNIT else 0


@inner
def _flags(rows: Ints, at: int) -> int:
    return long(rows[at, FLAGS]) if 0 <= at < len(rows) else 0


@inner
def value_of(payload: np.int32) -> float:
    return double(np.int32(payload).view(np.float32))


@inner
def rounds(stated: float, marks: int, exact: float) -> bool:
    """Whether `stated` and its hedge ("more than", "nearly", "about") loosely restate `exact`."""
    if not marks & (OVER if exact > stated else UNDER) or stated <= 0:
        return False
    step = 1.0
    while step < stated < _MOST_ROUNDED and round(stated / step) % 10 == 0:
        step *= 10
    return single(abs(stated - exact)) < min(step, 0.15 * exact)
