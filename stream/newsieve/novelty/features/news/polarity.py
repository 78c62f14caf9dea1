"""Saying the opposite of an earlier sentence: a denial, or a turn from up to down."""

from typing import NamedTuple

import numpy as np

from newsieve.compiled import inner, long
from newsieve.compiled.table import get
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import END, FIRST, SHARED, Comparison
from newsieve.text.marking import FLAGS, KEY, MARKS
from newsieve.text.tokens import BALKS, DENIAL, FALLING, NEGATED, NEGATION, PASSES, RISING


class Columns(NamedTuple):
    polarity_changed: float  # how well the rest matches, from 0 to 1


@inner
def measure(it: Comparison) -> Columns:
    return Columns(polarity_changed=polarity_changed(it))


@inner
def polarity_changed(it: Comparison) -> float:
    """The match with the best sentence that says the opposite, if it beats all that say the same."""
    if it.closest < 0 or it.is_repeat:
        return 0.0
    words = 0
    for i in range(len(it.query)):
        denies = it.query[i, FLAGS] & (DENIAL | BALKS | PASSES) and it.held[it.closest, i] < 0
        words += not (denies or it.query[i, FLAGS] & NEGATION)
    agreeing = opposing = 0.0
    compared = words  # the words of the shorter of the two
    for c in range(len(it.candidates)):
        if it.candidates[c, SHARED] + 2 < it.candidates[it.closest, SHARED]:
            continue
        shared = denials = rises = falls = 0
        for i in range(len(it.query)):
            at = it.held[c, i]
            if at < 0:
                rises += it.query[i, FLAGS] & RISING != 0
                falls += it.query[i, FLAGS] & FALLING != 0
            elif not it.query[i, FLAGS] & NEGATION:
                shared += 1
                denials += (it.query[i, MARKS] & NEGATED) - (it.terms[at, MARKS] & NEGATED)
        if rises + falls == 1 and _turns_around(it, c, long(RISING if rises else FALLING)):
            denials, shared = denials + 1, shared + 1
        # Among those that share as many terms, the one with the fewest others is the true source.
        match = shared + shared / (it.candidates[c, END] - it.candidates[c, FIRST] + 1)
        if not denials:
            agreeing = max(agreeing, match)
        elif match > opposing:
            its_words = it.candidates[c, END] - it.candidates[c, FIRST] - _dropped(it, c, long(NEGATION))
            opposing, compared = match, min(words, max(its_words, 2))
    return min(np.floor(opposing) / max(compared, 1), 1.0) if opposing > agreeing else 0.0


@inner
def _turns_around(it: Comparison, c: int, direction: int) -> bool:
    """Whether the query's new direction replaces the opposite one, with no negation to undo that."""
    negations = 0
    for i in range(len(it.query)):
        negations += it.held[c, i] < 0 and it.query[i, FLAGS] & NEGATION != 0
    return (
        _dropped(it, c, direction ^ (RISING | FALLING)) > 0
        and _dropped(it, c, direction) == 0
        and _dropped(it, c, long(NEGATION)) == negations
    )


@inner
def _dropped(it: Comparison, c: int, kind: int) -> int:
    """How many terms of a kind the candidate has and the query lacks."""
    dropped = 0
    for at in range(it.candidates[c, FIRST], it.candidates[c, END]):
        dropped += it.terms[at, FLAGS] & kind != 0 and get(it.places, long(it.terms[at, KEY])) < 0
    return dropped


class Polarity(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
