"""Pairs of terms that no earlier sentence held together: Gamon's new edges, without the graph."""

import math
from typing import NamedTuple

import numpy as np

from newsieve.compiled import allocating, inner
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import COMPANY, SEEN, SHARED, Comparison
from newsieve.text.marking import FLAGS, MARKS
from newsieve.text.tokens import CAPITALISED, CUT, NEW_CLAUSE

WINDOW = 6


class Columns(NamedTuple):
    new_links: float
    new_link_share: float
    known_term_link_share: float
    new_neighbour_share: float
    seams: float  # new links between neighbours in one clause, both of them known terms
    new_name_links: float
    name_relinked: float


@allocating
def measure(it: Comparison) -> Columns:
    n = len(it.query)
    # Bit d of together[i]: terms i and i + d stood in one sentence. `related`: in one on the same matter.
    together, related = np.zeros(n, np.int32), np.zeros(n, np.int32)
    for c in range(len(it.candidates)):
        if it.candidates[c, SHARED] > 1:
            following = 0
            for i in range(n - 1, -1, -1):
                following = (following << 1) & ((2 << WINDOW) - 1) | (it.held[c, i] >= 0)
                if following & 1:
                    together[i] |= following
                    if it.candidates[c, SHARED] >= COMPANY:
                        related[i] |= following

    links = new = known = known_new = new_neighbours = seams = name_links = 0
    for i in range(n):
        for d in range(1, min(WINDOW + 1, n - i)):
            j = i + d
            is_new = not together[i] >> d & 1
            links += 1
            new += is_new
            new_neighbours += is_new and d == 1
            if it.query[i, SEEN] and it.query[j, SEEN]:
                known += 1
                known_new += is_new
                if is_new:
                    name_links += it.query[i, FLAGS] & it.query[j, FLAGS] & CAPITALISED != 0
                seams += d == 1 and not related[i] >> 1 & 1 and not it.query[j, MARKS] & NEW_CLAUSE

    return Columns(
        new_links=math.log1p(new),
        new_link_share=new / max(links, 1),
        known_term_link_share=known_new / max(known, 1),
        new_neighbour_share=new_neighbours / max(n - 1, 1),
        seams=math.log1p(seams),
        new_name_links=math.log1p(name_links),
        name_relinked=_relinked(it),
    )


@inner
def _relinked(it: Comparison) -> float:
    """If a known name stands between words that it never shared a sentence with: how known the rest is."""
    n = len(it.query)
    known = 0
    is_relinked = False
    start = 0
    for i in range(n):
        known += it.query[i, SEEN] > 0
        if not it.query[i, FLAGS] & CAPITALISED:
            start = i + 1
        elif (i + 1 == n or not it.query[i + 1, FLAGS] & CAPITALISED) and i - start + 1 < n:
            before, after = start - 1 if start else i + 1, i + 1 if i + 1 < n else start - 1
            for name in range(start, i + 1):
                is_anchored = not it.query[name, SEEN] or it.query[name, MARKS] & CUT != 0
                for c in range(len(it.candidates)):
                    if is_anchored:
                        break
                    is_beside = max(it.held[c, before], it.held[c, after]) >= 0
                    is_retold = 3 * it.candidates[c, SHARED] >= 2 * n  # a rewrite moves names about
                    is_anchored |= it.held[c, name] >= 0 and (is_beside or is_retold)
                is_relinked |= not is_anchored and it.query[before, SEEN] + it.query[after, SEEN] > 0
    return known / n if is_relinked else 0.0


class Links(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
