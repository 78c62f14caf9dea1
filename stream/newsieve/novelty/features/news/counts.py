"""What the sentence's figures are to the topic: new, changed, or given before for the same thing."""

import math
from typing import NamedTuple

import numpy as np

from newsieve.compiled import inner, square
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import Comparison
from newsieve.novelty.retrieval.figures import AMOUNT, QUANTITY, SORT, TERM, value_of
from newsieve.novelty.retrieval.ties import GIVEN, MATCH, ROUNDED, change_of
from newsieve.text.marking import FLAGS
from newsieve.text.tokens import NUMBER, SPELLED

# Between these likenesses, an earlier figure goes from counting something else to the same thing.
ELSEWHERE, SAME = 0.15, 0.45
SMALL = 3  # "one of the two" is seldom a count
_MOST_TERMS = 100  # that are compared for each figure, so that a sentence of many costs in proportion


class Columns(NamedTuple):
    """Each is the highest among the sentence's figures, or 0."""

    new_figure: float  # how surely a quantity was not given before, for the same thing
    second_new_figure: float
    new_figure_size: float  # the same, times its digits, up to 3
    new_small_figure: float
    unseen_figure: float  # 1 if a quantity's value is nowhere in the topic
    changed_figure: float  # how much better another value fits a quantity's words than its own does
    changed_new_figure: float  # how well another value fits, times how new this one is
    given_figure: float  # how well a quantity fits its earlier tellings
    rounded_figure: float
    new_date: float  # days, years, clock times and ages
    changed_date: float
    changed_in_retelling: float  # the root of either change, if the closest holds nearly all the words


@inner
def measure(it: Comparison) -> Columns:
    new = second = size = small = unseen = changed = changed_new = given = rounded = 0.0
    new_date = changed_date = 0.0
    for f in range(len(it.figures)):
        told = max(it.ties[f, GIVEN], it.ties[f, ROUNDED])
        newness = min(1.0, max(0.0, (SAME - told) / (SAME - ELSEWHERE)))
        if it.figures[f, SORT] != QUANTITY:
            new_date, changed_date = max(new_date, newness), max(changed_date, change_in(it, f))
            continue
        value = value_of(it.figures[f, AMOUNT])
        if value <= SMALL and it.rows[it.figures[f, TERM], FLAGS] & SPELLED:
            small = max(small, newness)
        else:
            new, second = max(new, newness), max(second, min(new, newness))
            size = max(size, newness * min(math.log10(1 + value), 3.0))
            if it.ties[f, GIVEN] < 0:
                unseen = 1.0
        changed = max(changed, change_in(it, f))
        changed_new = max(changed_new, it.ties[f, MATCH] * newness)
        given, rounded = max(given, it.ties[f, GIVEN]), max(rounded, it.ties[f, ROUNDED])
    either = max(changed, changed_date)
    return Columns(
        new_figure=new,
        second_new_figure=second,
        new_figure_size=size,
        new_small_figure=small,
        unseen_figure=unseen,
        changed_figure=changed,
        changed_new_figure=changed_new,
        given_figure=given,
        rounded_figure=rounded,
        new_date=new_date,
        changed_date=changed_date,
        changed_in_retelling=np.sqrt(either) * square(square(_retold(it))) if either else 0.0,
    )


@inner
def change_in(it: Comparison, f: int) -> float:
    """Pages are full of dates and times in like words, so one has changed only if its sentence is retold."""
    change = change_of(it.ties, f)
    return change if change <= 0 or it.figures[f, SORT] == QUANTITY else change * square(square(_retold(it)))


@inner
def _retold(it: Comparison) -> float:
    """The share of the terms, numbers aside, that the closest sentence holds."""
    words = held = 0
    for i in range(min(len(it.query), _MOST_TERMS) if it.closest >= 0 else 0):
        if not it.query[i, FLAGS] & NUMBER:
            words, held = words + 1, held + (it.held[it.closest, i] >= 0)
    return held / max(words, 1)


class Counts(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
