"""Word vectors as bytes. Integer sums are exact, so no order of adding can change a score."""

import zipfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats, Ints, dot, inner
from newsieve.compiled.table import copy_shifted
from newsieve.text.tokens import key_of


@dataclass(frozen=True, eq=False)
class Vectors:
    words: list[str]  # case-folded, the most frequent first
    table: NDArray[np.int8]
    scale: float  # what one step of the table is worth

    @classmethod
    def quantise(cls, words: list[str], values: NDArray[np.floating]) -> "Vectors":
        scale = float(np.abs(values).max()) / 127 or 1.0
        return cls(words, np.ascontiguousarray(np.rint(values / scale), dtype=np.int8), scale)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in reversed(list(enumerate(self.words)))}

    @cached_property
    def rows_by_key(self) -> Ints:
        """`rows`, as a hash table for compiled code."""
        pairs = np.array([(key_of(word), row) for word, row in self.rows.items()], np.int32).reshape(-1, 2)
        table = np.zeros((2 * len(pairs) + 1, 2), np.int32)
        copy_shifted(pairs, table, 0)
        return table

    @cached_property
    def inverse_lengths(self) -> NDArray[np.float64]:
        squares = np.einsum("ij,ij->i", self.table, self.table, dtype=np.int64)
        return np.asarray(1 / np.sqrt(np.maximum(squares, 1)))

    @cached_property
    def arrays(self) -> tuple[Ints, NDArray[np.int8], Floats]:
        """As compiled code takes them."""
        return self.rows_by_key, self.table, self.inverse_lengths


_RARITIES = np.minimum(1.0, np.log(np.arange(21_800) / 20 + 8) / 7)  # the last is 1


@inner
def cosine_of(table: NDArray[np.int8], inverse_lengths: Floats, row: int, other: int) -> float:
    return float(
        dot(table, row, table, other, table.shape[1]) * inverse_lengths[row] * inverse_lengths[other]
    )


@inner
def rarity(row: int) -> float:
    """By a word's row: from about a third for the commonest words to 1 for those with no vector."""
    return float(_RARITIES[row]) if 0 <= row < len(_RARITIES) else 1.0


NO_VECTORS = Vectors([], np.zeros((0, 1), np.int8), 1.0)


def load_vectors(path: Path) -> Vectors:
    try:
        with np.load(path) as stored:
            words = stored["words"].tobytes().decode().split("\n")
            vectors = Vectors(words, np.ascontiguousarray(stored["table"], np.int8), float(stored["scale"]))
    except (KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path.name} is damaged ({error})") from None
    if vectors.table.ndim != 2 or len(vectors.table) != len(words):
        raise ValueError(f"{path.name} does not hold one vector for each word")
    return vectors


def save_vectors(path: Path, vectors: Vectors) -> None:
    words = np.frombuffer("\n".join(vectors.words).encode(), np.uint8)
    np.savez_compressed(path, words=words, table=vectors.table, scale=vectors.scale)
