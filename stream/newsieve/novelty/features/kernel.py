"""One compiled call for a sentence: every index family that its model reads, and its explanation.

A call from Python costs more than a family does, so the families are chained into one function.
"""

from collections.abc import Callable
from functools import reduce
from typing import cast

from newsieve.compiled import (
    FloatRow,
    Floats,
    Int8Table,
    IntColumns,
    IntRow,
    Ints,
    IntTable,
    entry_point,
    inner,
    long,
)
from newsieve.novelty.features.explanation import likeliest_change, write_new_terms
from newsieve.novelty.features.family import Family, IndexFamily, PairFamily
from newsieve.novelty.features.recipe import INDEX_FAMILIES
from newsieve.novelty.retrieval.comparison import LONG, NUMBERED, SHARED, Comparison, Look, compare
from newsieve.novelty.retrieval.index import START, Arrays, append, describe, has_room
from newsieve.novelty.retrieval.meanings import Profiles
from newsieve.text.terms import Placing

Step = Callable[[Comparison, Ints, Floats], None]


@inner
def _nothing(it: Comparison, starts: Ints, out: Floats) -> None:
    pass


def _then(before: Step, numbered: tuple[int, type[Family]]) -> Step:
    number, family = numbered
    if issubclass(family, PairFamily):
        return _then_pairs(before, number, family)
    if not issubclass(family, IndexFamily):
        return before
    measure_family, width = family.measure, len(family.columns)

    @inner
    def step(it: Comparison, starts: Ints, out: Floats) -> None:
        before(it, starts, out)
        if starts[number] >= 0:
            values = measure_family(it)
            for column in range(width):
                out[starts[number] + column] = values[column]

    return step


def _then_pairs(before: Step, number: int, family: type[PairFamily]) -> Step:
    measure_family, width = family.measure, family.slots * len(family.columns)

    @inner
    def step(it: Comparison, starts: Ints, out: Floats) -> None:
        before(it, starts, out)
        if starts[number] >= 0:
            measure_family(it, out[starts[number] : starts[number] + width])

    return step


_measure_families = reduce(_then, enumerate(INDEX_FAMILIES.values()), cast(Step, _nothing))


@entry_point
def measure_sentence(
    terms: IntColumns,
    sentences: IntTable,
    table: IntTable,
    figures: IntTable,
    profiles: Profiles,
    meanings: Profiles,
    centres: IntTable,
    count: int,
    filled: int,
    packed: bytes,
    rows: IntTable,
    signature: int,
    words: int,
    placing: Placing,
    is_english: bool,
    boilerplate: float,
    keyness: float,
    standalone: float,
    vector_rows: IntTable,
    vectors: Int8Table,
    inverse_lengths: FloatRow,
    starts: IntRow,
    depths: tuple[int, int],
    remember: bool,
    features: FloatRow,
    new_terms: bytearray,
) -> tuple[int, float, int, float, int, tuple[int, int, int]]:
    """Fill the last two arguments, and add the sentence to the index if told to. It must have terms.

    The arguments are an `Index`'s fields, a `Sentence`'s and a `Recipe`'s: Numba is slow to take tuples.
    `features` are zeros.

    Returns the table's filled slots, or -1 if the index must grow first; the score if it is certain, or -1;
    the closest sentence's number or -1, and the share of the terms that it holds; the bytes of `new_terms`;
    and the likeliest change.
    """
    index = Arrays(terms, sentences, table, figures, profiles, meanings, centres)
    if remember and not has_room(index, count, filled, rows):
        return -1, -1.0, -1, 0.0, 0, (0, 0, 0)
    given = describe(rows, signature, words, placing, keyness, vector_rows, vectors, inverse_lengths)
    depth = depths[0] if sentences[count, START] <= LONG else depths[1]
    so_far = Arrays(terms, sentences[: count + 1], table, figures, profiles, meanings, centres)
    it = compare(so_far, given, Look(is_english, boilerplate, standalone), depth, vectors, inverse_lengths)

    _measure_families(it, starts, features)
    certain = 0.0 if it.is_repeat else -1.0 if sentences[count, START] else 1.0
    closest, similarity = long(-1), 0.0
    if it.closest >= 0:
        closest = long(it.candidates[it.closest, NUMBERED])
        similarity = it.candidates[it.closest, SHARED] / len(it.query)
    size, change = write_new_terms(it, packed, new_terms), likeliest_change(it)
    if remember:
        filled += append(index, count, given)
    return filled, certain, closest, similarity, size, change
