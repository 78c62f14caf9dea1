"""Topics that must be held out together, since they may be the same story in two corpora."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from newsieve.compiled import Longs
from newsieve.training.corpora.corpus import Story

_SHARED = 3  # sentences
_TERMS = 8  # that each must have, to be more than a byline
_COMMON = 3  # a sentence in more topics than this is an outlet's furniture


def kin_of(stories: Sequence[Story]) -> Longs:
    """A number for each, the same for topics of two corpora that share a name or a few sentences."""
    named, holding = defaultdict(list), defaultdict(list)
    for number, story in enumerate(stories):
        named[story.name].append(number)
        for signature in {e.sentence.signature for e in story.examples if len(e.sentence.rows) >= _TERMS}:
            holding[signature].append(number)
    shared = Counter(
        pair for some in holding.values() if len(some) <= _COMMON for pair in combinations(some, 2)
    )
    pairs = [pair for some in named.values() for pair in combinations(some, 2)]
    pairs += [
        (a, b) for (a, b), n in shared.items() if n >= _SHARED and stories[a].corpus != stories[b].corpus
    ]
    rows, columns = np.array(pairs, np.int64).reshape(-1, 2).T
    links = coo_array((np.ones(len(rows)), (rows, columns)), (len(stories), len(stories)))
    return np.asarray(connected_components(links, directed=False)[1], np.int64)
