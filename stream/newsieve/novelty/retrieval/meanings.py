"""A sentence's meaning: the sum of its words' vectors, the rarest counting most."""

import math

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats, Int8Table, Ints, allocating, dot, double, inner, long
from newsieve.inference.vectors import rarity
from newsieve.text.marking import FLAGS, KEY, PAYLOAD
from newsieve.text.tokens import NUMBER

Profiles = Int8Table  # sums of word vectors, each scaled to LENGTH
DIMENSIONS = 64  # the first of the word vectors'
LENGTH = 120
_NUMBER = 0.7  # what a number weighs, against 1 for the rarest word


@allocating
def meaning_of(rows: Ints, vectors: NDArray[np.int8], inverse_lengths: Floats) -> Profiles:
    """One row. A word's PAYLOAD in `rows` is its vector's row."""
    total, meaning = np.zeros(DIMENSIONS, np.float32), np.empty((1, DIMENSIONS), np.int8)
    for at in range(len(rows)):
        row = long(-1) if rows[at, FLAGS] & NUMBER else long(rows[at, PAYLOAD])
        share = _NUMBER if rows[at, FLAGS] & NUMBER else rarity(row)
        add_word(long(rows[at, KEY]), row, share, vectors, inverse_lengths, total)
    normalise(total, meaning, long(0))
    return meaning


@inner
def add_word(
    key: int,
    row: int,
    share: float,
    vectors: NDArray[np.int8],
    inverse_lengths: Floats,
    total: NDArray[np.float32],
) -> None:
    """A word with no vector, as in most other languages, gets one from its key: it matches only itself."""
    if row >= 0:
        scale, vector = np.float32(share * inverse_lengths[row]), vectors[row]
        for k in range(min(DIMENSIONS, len(vector))):
            total[k] += scale * np.float32(vector[k])
    else:
        bits, step = key * 0x2545F4914F6CDD1D, np.float32(share / DIMENSIONS**0.5)
        bits ^= bits >> 32 & 0xFFFFFFFF
        for k in range(DIMENSIONS):
            total[k] += step if bits >> k & 1 else -step


@inner
def normalise(total: NDArray[np.float32], profiles: Profiles, row: int) -> None:
    squares = 1e-9
    for k in range(DIMENSIONS):
        squares += double(total[k] * total[k])
    scale = np.float32(LENGTH / np.sqrt(squares))
    for k in range(DIMENSIONS):
        profiles[row, k] = np.int8(np.rint(total[k] * scale))


@inner
def likeness(profiles: Profiles, one: int, others: Profiles, other: int) -> float:
    """The cosine of two profiles."""
    return dot(profiles, one, others, other, DIMENSIONS) * (1 / LENGTH**2)


@inner
def likeness_to_sum(meaning: Profiles, sums: Ints, row: int) -> float:
    """The cosine with a sum of meanings, or 0 if that is of none."""
    product = squares = long(0)
    for k in range(DIMENSIONS):
        product += long(meaning[0, k]) * long(sums[row, k])
        squares += long(sums[row, k]) * long(sums[row, k])
    return product / (LENGTH * math.sqrt(squares)) if squares else 0.0
