"""One compiled call for a sentence: every index family that its model reads, and its explanation.

A call from Python costs more than a family does, so the families are chained into one function.
"""

from collections.abc import Callable
from functools import reduce
from typing import cast

import numpy as np

from newsieve.compiled import (
    ByteRow,
    FloatRow,
    Floats,
    FloatTable,
    Int8Table,
    IntColumns,
    IntRow,
    Ints,
    IntTable,
    entry_point,
    inner,
    long,
)
from newsieve.novelty.features.explanation import write_changes, write_new_terms, write_sources
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.features.recipe import INDEX_FAMILIES
from newsieve.novelty.retrieval.comparison import NUMBERED, SHARED, Comparison, Given, compare
from newsieve.novelty.retrieval.figures import Profiles, describe_figures
from newsieve.novelty.retrieval.index import START, Arrays, append, has_room, look_up
from newsieve.text.terms import Placing

Step = Callable[[Comparison, Ints, Floats], None]


@inner
def _nothing(it: Comparison, starts: Ints, out: Floats) -> None:
    pass


def _then(before: Step, numbered: tuple[int, type[IndexFamily]]) -> Step:
    number, family = numbered
    measure_family, width = family.measure, len(family.columns)

    @inner
    def step(it: Comparison, starts: Ints, out: Floats) -> None:
        before(it, starts, out)
        if starts[number] >= 0:
            values = measure_family(it)
            for column in range(width):
                out[starts[number] + column] = values[column]

    return step


_measure_families = reduce(_then, enumerate(INDEX_FAMILIES.values()), cast(Step, _nothing))


@entry_point
def measure_sentence(
    terms: IntColumns,
    sentences: IntTable,
    table: IntTable,
    figures: IntTable,
    profiles: Profiles,
    spellings: ByteRow,
    count: int,
    filled: int,
    packed: bytes,
    rows: IntTable,
    signature: int,
    words: int,
    placing: Placing,
    is_english: bool,
    boilerplate: float,
    vector_rows: IntTable,
    vectors: Int8Table,
    inverse_lengths: FloatRow,
    starts: IntRow,
    depth: int,
    remember: bool,
    features: FloatRow,
    sources: FloatTable,
    lines: bytearray,
) -> tuple[int, float, int, float, int, int]:
    """Fill the last three arguments, and add the sentence to the index if told to. It must have terms.

    The arguments are an `Index`'s fields, a `Sentence`'s and a `Recipe`'s: Numba is slow to take tuples.

    Returns the table's filled slots, or -1 if the index must grow first; the score if it is certain, or -1;
    the closest sentence's number or -1, and the share of the terms that it holds; and where in `lines` the
    new terms end, and the changes.
    """
    index = Arrays(terms, sentences, table, figures, profiles, spellings)
    if remember and not has_room(index, count, filled, packed, rows):
        return -1, -1.0, -1, 0.0, 0, 0
    found = np.empty_like(rows)
    look_up(rows, vector_rows, found)
    own, own_profiles = describe_figures(found, vectors, inverse_lengths)
    given = Given(found, signature, words, placing, is_english, boilerplate, own, own_profiles)
    so_far = Arrays(terms, sentences[: count + 1], table, figures, profiles, spellings)
    it = compare(so_far, given, depth, vectors, inverse_lengths)

    _measure_families(it, starts, features)
    certain = 0.0 if it.is_repeat else -1.0 if sentences[count, START] else 1.0
    closest, similarity = long(-1), 0.0
    if it.closest >= 0:
        closest = long(it.candidates[it.closest, NUMBERED])
        similarity = it.candidates[it.closest, SHARED] / len(it.query)
    write_sources(it, sources)
    terms_end = write_new_terms(it, packed, lines)
    changes_end = write_changes(it, index, packed, lines, terms_end)
    if remember:
        filled += append(index, count, packed, found, signature, placing, own, own_profiles)
    return filled, certain, closest, similarity, terms_end, changes_end
