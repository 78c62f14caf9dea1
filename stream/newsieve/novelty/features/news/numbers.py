"""A changed number, as released models see it: against single sentences. `counts` has replaced this."""

from typing import NamedTuple

from newsieve.compiled import inner, long
from newsieve.compiled.table import get
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import END, FIRST, SEEN, SHARED, Comparison
from newsieve.novelty.retrieval.figures import rounds, value_of
from newsieve.text.marking import FLAGS, KEY, MARKS, PAYLOAD
from newsieve.text.tokens import NEGATION, NEW_CLAUSE, NUMBER


class Columns(NamedTuple):
    number_changed: float  # how well the rest matches, from 0 to 1


@inner
def measure(it: Comparison) -> Columns:
    changed = 0.0
    for i in range(len(it.query)):
        if it.query[i, FLAGS] & NUMBER:
            changed = max(changed, _number(it, i))
    return Columns(number_changed=changed)


@inner
def _number(it: Comparison, i: int) -> float:
    """How well a sentence with another number here matches, if it beats all that have this one."""
    if it.closest < 0 or it.is_repeat:
        return 0.0
    value = value_of(it.query[i, PAYLOAD])
    # As in "a soldier died", then "two soldiers died".
    is_first_count = (
        not it.query[i, SEEN] and i + 1 < len(it.query) and not it.query[i + 1, MARKS] & NEW_CLAUSE
    )
    agreeing = differing = 0.0
    for c in range(len(it.candidates)):
        holds = it.held[c, i] >= 0
        if it.candidates[c, SHARED] <= holds:
            continue
        has_other = is_rounding = False
        if holds:
            holds = 2 * it.candidates[c, SHARED] < len(it.query) or not _counts_something_else(it, c, i)
        else:
            has_other = is_first_count and it.candidates[c, SHARED] == len(it.query) - 1
            for at in range(it.candidates[c, FIRST], it.candidates[c, END]):
                if it.terms[at, FLAGS] & NUMBER:
                    has_other = True
                    is_rounding |= rounds(value, long(it.query[i, MARKS]), value_of(it.terms[at, PAYLOAD]))
            if not has_other:
                continue
        match = _match_around(it, c, i)
        if holds or is_rounding:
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
def _match_around(it: Comparison, c: int, centre: int) -> float:
    """The share of the query's words that a candidate holds, those near `centre` counting most."""
    total = held = 0.0
    for i in range(max(0, centre - 8), min(len(it.query), centre + 9)):
        if i != centre and not it.query[i, FLAGS] & (NUMBER | NEGATION):
            total += 1 / abs(i - centre)
            held += (it.held[c, i] >= 0) / abs(i - centre)
    return held / total if total else 0.0


class Numbers(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
