"""How alike the mean word vectors of context and sentence are."""

from collections.abc import Mapping
from functools import lru_cache
from math import sqrt, tanh

import numpy as np

from newsieve.inference.vectors import Vectors
from newsieve.novelty.features.family import StatefulFamily, ratio
from newsieve.novelty.features.lee.stems import PORTER, stems
from newsieve.text.terms import Sentence


@lru_cache(maxsize=4)
def _rows_by_stem(vectors: Vectors) -> dict[str, int]:
    """A stem takes the vector of its most frequent word."""
    return {PORTER[word]: row for row, word in reversed(list(enumerate(vectors.words)))}


class VectorSimilarity(StatefulFamily):
    """Means are over distinct words. Words with no vector are left out."""

    columns = ("vector_cosine", "vector_dot_sigmoid")
    needs_vectors = True

    def __init__(self, constants: Mapping[str, float], vectors: Vectors) -> None:
        super().__init__(constants, vectors)
        self._row_of = _rows_by_stem(vectors)
        self._rows: set[int] = set()
        self._sum = np.zeros(vectors.table.shape[1], np.int64)

    def measure(self, sentence: Sentence) -> list[float]:
        rows = self._rows_in(sentence)
        total = self.vectors.table[list(rows)].sum(axis=0, dtype=np.int64)
        dot = int(total @ self._sum)
        cosine = ratio(dot, sqrt(int(total @ total) * int(self._sum @ self._sum)))
        mean_dot = ratio(dot * self.vectors.scale**2, len(rows) * len(self._rows))
        return [cosine, (1 + tanh(mean_dot / 2)) / 2]

    def add(self, sentence: Sentence) -> None:
        if rows := self._rows_in(sentence) - self._rows:
            self._sum += self.vectors.table[list(rows)].sum(axis=0, dtype=np.int64)
            self._rows |= rows

    def _rows_in(self, sentence: Sentence) -> set[int]:
        if sentence.language == "en":
            found = map(self._row_of.get, stems(sentence))
        else:
            found = map(self.vectors.rows.get, [term.word for term in sentence.terms])
        return {row for row in found if row is not None}

    @property
    def size(self) -> int:
        return 60 * len(self._rows) + self._sum.nbytes
