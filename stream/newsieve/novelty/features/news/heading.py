"""A few shouted words before a known sentence may be all of its news: "CANCELLED: The fair opens today"."""

from typing import NamedTuple

from newsieve.compiled import inner
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import Comparison
from newsieve.text.marking import FLAGS, MARKS
from newsieve.text.tokens import NEW_CLAUSE, SHOUTED, TAG

LONGEST = 4  # terms


class Columns(NamedTuple):
    heading_added: float  # if the closest lacks a shouted word of the heading: the share of the rest it holds


@inner
def measure(it: Comparison) -> Columns:
    n, end = len(it.query), 1
    while end < n and not it.query[end, MARKS] & NEW_CLAUSE:
        end += 1
    if it.closest < 0 or end == n or end > LONGEST:
        return Columns(heading_added=0.0)
    added = held = shouted = 0
    for i in range(n):
        is_shouted, is_held = it.query[i, FLAGS] & (SHOUTED | TAG) == SHOUTED, it.held[it.closest, i] >= 0
        if i < end:
            added += is_shouted and not is_held
        else:
            held, shouted = held + is_held, shouted + is_shouted
    return Columns(heading_added=held / (n - end) if added and not shouted else 0.0)


class Heading(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
