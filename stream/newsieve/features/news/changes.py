"""Contradictions of an earlier sentence: a changed number, a denial, a turn from up to down."""

from typing import NamedTuple

import numpy as np

from newsieve.compiled import inner, long
from newsieve.features.comparison import END, FIRST, SEEN, SHARED, Comparison
from newsieve.features.family import IndexFamily
from newsieve.features.table import get
from newsieve.text.marking import FLAGS, KEY, MARKS, PAYLOAD
from newsieve.text.tokens import (
    BALKS,
    DENIAL,
    FALLING,
    NEGATED,
    NEGATION,
    NEW_CLAUSE,
    NUMBER,
    OVER,
    PASSES,
    RISING,
    UNDER,
)


class Columns(NamedTuple):
    number_changed: float
    polarity_changed: float


@inner
def measure(it: Comparison) -> Columns:
    """Each change is measured by how well the rest matches, from 0 to 1."""
    changed = 0.0
    for i in range(len(it.query)):
        if it.query[i, FLAGS] & NUMBER:
            changed = max(changed, number_changed(it, i))
    return Columns(number_changed=changed, polarity_changed=polarity_changed(it))


@inner
def number_changed(it: Comparison, i: int) -> float:
    """How well a sentence with another number here matches, if it beats all that have this one."""
    if it.closest < 0 or it.is_repeat:
        return 0.0
    value = _value(it.query[i, PAYLOAD])
    # As in "a soldier died", then "two soldiers died".
    is_first_count = (
        not it.query[i, SEEN] and i + 1 < len(it.query) and not it.query[i + 1, MARKS] & NEW_CLAUSE
    )
    agreeing = differing = 0.0
    for c in range(len(it.candidates)):
        holds = it.held[c, i] >= 0
        if it.candidates[c, SHARED] <= holds:
            continue
        has_other = rounds = False
        if holds:
            holds = 2 * it.candidates[c, SHARED] < len(it.query) or not _counts_something_else(it, c, i)
        else:
            has_other = is_first_count and it.candidates[c, SHARED] == len(it.query) - 1
            for at in range(it.candidates[c, FIRST], it.candidates[c, END]):
                if it.terms[at, FLAGS] & NUMBER:
                    has_other = True
                    rounds |= _rounds(value, long(it.query[i, MARKS]), _value(it.terms[at, PAYLOAD]))
            if not has_other:
                continue
        match = _match_around(it, c, i)
        if holds or rounds:
            agreeing = max(agreeing, match)
        else:
            differing = max(differing, match)
    return differing if differing > agreeing + 0.1 else 0.0


@inner
def _counts_something_else(it: Comparison, c: int, i: int) -> bool:
    """Whether the number has taken another's words: "4 killed, 9 hurt", then "9 killed"."""
    first, last = i, i
    while first and not it.query[first, MARKS] & NEW_CLAUSE:
        first -= 1
    while last + 1 < len(it.query) and not it.query[last + 1, MARKS] & NEW_CLAUSE:
        last += 1
    has_taken = False
    for at in range(it.candidates[c, FIRST], it.candidates[c, END]):
        if it.terms[at, FLAGS] & NUMBER:
            words = kept = 0
            for word in range(at + 1, min(at + 3, it.candidates[c, END])):
                if it.terms[word, FLAGS] & NUMBER or it.terms[word, MARKS] & NEW_CLAUSE:
                    break
                words += 1
                kept += first <= get(it.places, long(it.terms[word, KEY])) <= last
            if it.terms[at, KEY] == it.query[i, KEY] and kept == words:
                return False
            has_taken |= 0 < kept == words and not first <= get(it.places, long(it.terms[at, KEY])) <= last
    return has_taken


@inner
def _value(payload: np.int32) -> float:
    return float(np.int32(payload).view(np.float32))


@inner
def _rounds(stated: float, marks: int, exact: float) -> bool:
    """Whether `stated` and its hedge ("more than", "nearly", "about") loosely restate `exact`."""
    if not marks & (OVER if exact > stated else UNDER) or stated <= 0:
        return False
    step = 1.0
    while step < stated and round(stated / step) % 10 == 0:
        step *= 10
    return abs(stated - exact) < min(step, 0.15 * exact)


@inner
def _match_around(it: Comparison, c: int, centre: int) -> float:
    """The share of the query's words that a candidate holds, those near `centre` counting most."""
    total = held = 0.0
    for i in range(max(0, centre - 8), min(len(it.query), centre + 9)):
        if i != centre and not it.query[i, FLAGS] & (NUMBER | NEGATION):
            total += 1 / abs(i - centre)
            held += (it.held[c, i] >= 0) / abs(i - centre)
    return held / total if total else 0.0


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


class Changes(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
