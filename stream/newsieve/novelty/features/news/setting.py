"""What kind of sentence this is, and how well trodden its subject.

None of these is the size of the context: sentences about other things leave the subject untrodden.
"""

import math
from typing import NamedTuple

from newsieve.compiled import inner
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import SEEN, SHARED, Comparison
from newsieve.text.marking import MARKS
from newsieve.text.tokens import CUT


class Columns(NamedTuple):
    words: float
    terms_per_word: float
    cut_short: float
    most_seen: float
    second_most_seen: float
    mean_seen: float
    related_sentences: float


@inner
def measure(it: Comparison) -> Columns:
    most = second = 0
    total = 0.0
    for i in range(len(it.query)):
        seen = it.query[i, SEEN]
        most, second = max(most, seen), max(second, min(most, seen))
        total += math.log1p(seen)
    related = 0
    for c in range(len(it.candidates)):
        related += it.candidates[c, SHARED] > 1

    return Columns(
        words=math.log(it.words),
        terms_per_word=len(it.rows) / it.words,
        cut_short=1.0 if it.rows[-1, MARKS] & CUT else 0.0,
        most_seen=math.log1p(most),
        second_most_seen=math.log1p(second),
        mean_seen=total / len(it.query),
        related_sentences=math.log1p(related),
    )


class Setting(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
