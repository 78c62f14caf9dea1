"""Edits to the closest sentence that leave the rest in place: a swapped name or word, roles, a detail."""

from typing import NamedTuple

from newsieve.compiled import inner, long
from newsieve.compiled.table import get
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import BEST_SHARED, COMPANY, END, FIRST, SHARED, Comparison
from newsieve.text.marking import FLAGS, KEY, MARKS, PAYLOAD
from newsieve.text.tokens import (
    BY,
    CAPITALISED,
    CUT,
    FALLING,
    FROM,
    NEGATION,
    NEW_CLAUSE,
    NUMBER,
    RISING,
    TAG,
    TO,
)

_ROLE = BY | FROM | TO
_LONGEST_NAME = 4


class Columns(NamedTuple):
    name_swapped: float
    word_swapped: float
    roles_reversed: float
    detail_added: float
    same_order: float  # the share of neighbouring terms that are neighbours there too


@inner
def measure(it: Comparison) -> Columns:
    if it.closest < 0 or it.is_repeat:
        return Columns(0.0, 0.0, 0.0, 0.0, 0.0)
    n, held = len(it.query), it.held[it.closest]
    in_order = 0
    for i in range(1, n):
        in_order += held[i - 1] >= 0 and held[i] == held[i - 1] + 1
    return Columns(
        name_swapped=_name(it),
        word_swapped=_word(it),
        roles_reversed=_roles(it),
        detail_added=_detail(it),
        same_order=in_order / max(n - 1, 1),
    )


@inner
def _name(it: Comparison) -> float:
    """If names stand where the closest had others: the share of the remaining terms that it holds."""
    n, held = len(it.query), it.held[it.closest]
    swapped = start = 0
    for i in range(n):
        if held[i] >= 0 or not it.query[i, FLAGS] & CAPITALISED:
            start = i + 1
        elif i + 1 == n or held[i + 1] >= 0:
            fits = i - start < _LONGEST_NAME and i - start + 1 < n and not it.query[i, MARKS] & CUT
            if start:
                fits = fits and held[start - 1] >= 0 and _is_dropped_name(it, held[start - 1] + 1)
                # After a comma or a dash at the very end, a name is a credit.
                fits = fits and (
                    i + 1 < n or not it.query[start, MARKS] & NEW_CLAUSE or _follows_name(it, start)
                )
            if i + 1 < n:
                fits = fits and _is_dropped_name(it, held[i + 1] - 1)
            swapped += (i - start + 1) * fits
    return it.candidates[it.closest, SHARED] / (n - swapped) if swapped else 0.0


@inner
def _follows_name(it: Comparison, i: int) -> bool:
    return bool(it.query[i - 1, FLAGS] & CAPITALISED)


@inner
def _is_dropped_name(it: Comparison, at: int) -> bool:
    return (
        it.candidates[it.closest, FIRST] <= at < it.candidates[it.closest, END]
        and it.terms[at, FLAGS] & (CAPITALISED | TAG) == CAPITALISED
        and not it.terms[at, MARKS] & CUT
        and get(it.places, long(it.terms[at, KEY])) < 0
    )


@inner
def _word(it: Comparison) -> float:
    """1 if the sentences are the same, term for term, but for one word of the same sort."""
    n, first = len(it.query), it.candidates[it.closest, FIRST]
    if it.candidates[it.closest, SHARED] != n - 1:
        return 0.0
    changed = place = 0
    for at in range(first, it.candidates[it.closest, END]):
        if get(it.places, long(it.terms[at, KEY])) < 0:
            changed, place = changed + 1, at
    for i in range(n):
        if changed == 1 and it.held[it.closest, i] < 0:
            now, was = it.query[i, FLAGS], it.terms[place, FLAGS]
            in_place = (it.held[it.closest, i - 1] if i else first - 1) == place - 1
            alike = it.query[i, MARKS] == it.terms[place, MARKS] and not it.query[i, MARKS] & CUT
            alike = alike and (it.query[i, PAYLOAD] < 0) == (it.terms[place, PAYLOAD] < 0)
            # Numbers and negations have their own tests, and "dropped" for "fell" is no news.
            if (
                in_place
                and alike
                and not (now | was) & (NUMBER | NEGATION | TAG)
                and not now & was & (RISING | FALLING)
            ):
                return 1.0
    return 0.0


@inner
def _roles(it: Comparison) -> float:
    """1 if two names or numbers changed places around the other words, which kept their order and voice."""
    n, held = len(it.query), it.held[it.closest]
    if it.candidates[it.closest, SHARED] < n:
        return 0.0
    passive = last = 0
    for i in range(n):
        passive += (it.query[i, MARKS] & BY) - (it.terms[held[i], MARKS] & BY)
        if not (it.query[i, FLAGS] | it.terms[held[i], FLAGS]) & (CAPITALISED | NUMBER):
            if held[i] < last:
                return 0.0
            last = held[i]
    for i in range(0 if passive else n):
        for j in range(i + 1, min(n, i + 12)):
            now_i, now_j = it.query[i, MARKS], it.query[j, MARKS]
            was_i, was_j = it.terms[held[i], MARKS], it.terms[held[j], MARKS]
            same_sort = (
                (it.query[i, FLAGS] | it.terms[held[i], FLAGS]) & it.query[j, FLAGS] & (CAPITALISED | NUMBER)
            )
            if not same_sort or held[i] < held[j] or (now_i ^ was_j | now_j ^ was_i) & _ROLE:
                continue
            if (now_i ^ now_j) & _ROLE:  # each took the other's preposition
                return 1.0
            for k in range(i + 1, j):
                is_plain = not it.query[k, FLAGS] & (CAPITALISED | NUMBER)
                if is_plain and held[j] < held[k] < held[i] and not (now_j | was_i) & NEW_CLAUSE:
                    return 1.0
    return 0.0


@inner
def _detail(it: Comparison) -> float:
    """If the closest is retold with two or more plain words that are new to the matter: how fully."""
    added = 0
    for i in range(len(it.query)):
        if it.query[i, FLAGS] & TAG or it.query[i, MARKS] & CUT:
            return 0.0
        if it.held[it.closest, i] < 0 and not it.query[i, FLAGS] & CAPITALISED:
            added += it.query[i, BEST_SHARED] < COMPANY
    shared, first, end = (
        it.candidates[it.closest, SHARED],
        it.candidates[it.closest, FIRST],
        it.candidates[it.closest, END],
    )
    return shared / (end - first) if added >= 2 and shared >= 2 else 0.0


class Swaps(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
