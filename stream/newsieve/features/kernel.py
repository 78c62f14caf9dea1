"""One compiled call for a sentence: every index family that its model reads, and its explanation.

A call from Python costs as much as a family does, so the families are chained into one function.
"""

from collections.abc import Callable
from functools import reduce
from typing import cast

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats, Ints, Longs, allocating, entry_point
from newsieve.features.comparison import NUMBERED, SHARED, Comparison, compare
from newsieve.features.explanation import write_new_terms
from newsieve.features.family import IndexFamily
from newsieve.features.recipe import INDEX_FAMILIES

Step = Callable[[Comparison, Ints, Floats], None]


@allocating
def _nothing(it: Comparison, starts: Ints, out: Floats) -> None:
    pass


def _then(before: Step, numbered: tuple[int, type[IndexFamily]]) -> Step:
    number, family = numbered
    measure_family, width = family.measure, len(family.columns)

    @allocating
    def step(it: Comparison, starts: Ints, out: Floats) -> None:
        before(it, starts, out)
        if starts[number] >= 0:
            values = measure_family(it)
            for column in range(width):
                out[starts[number] + column] = values[column]

    return step


_measure_families = reduce(_then, enumerate(INDEX_FAMILIES.values()), cast(Step, _nothing))


@entry_point
def measure(
    terms: Ints,
    sentences: Longs,
    table: Ints,
    length: int,
    packed: bytes,
    rows: Ints,
    signature: int,
    words: int,
    vector_rows: Ints,
    vectors: NDArray[np.int8],
    inverse_lengths: Floats,
    starts: Ints,
    out: Floats,
    new: bytearray,
) -> tuple[int, float, bool, int]:
    """Fill `out` with the features and `new` with a line for each new term. The sentence must have terms.

    `words` counts the sentence's words, and `length` the index's terms. `starts` is the recipe's.

    Returns the closest sentence's number (or -1), the share of the terms that it holds,
    whether it is an exact repeat, and the bytes that `new` has been given.
    """
    it = compare(
        terms, sentences, table, length, rows, signature, words, vector_rows, vectors, inverse_lengths
    )
    _measure_families(it, starts, out)
    size = write_new_terms(it, packed, new)
    if it.closest < 0:
        return -1, 0.0, False, size
    closest = it.candidates[it.closest]
    return closest[NUMBERED], closest[SHARED] / len(it.query), it.is_repeat, size
