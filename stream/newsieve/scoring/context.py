"""What a topic has said so far, in the form that features read."""

from typing import NamedTuple

import numpy as np

from newsieve.compiled import Floats
from newsieve.features.index import Index
from newsieve.features.kernel import measure
from newsieve.features.recipe import Recipe
from newsieve.text.terms import Sentence


class Judgement(NamedTuple):
    features: Floats
    certain: float | None  # the score, where it takes no model to know it
    new_terms: list[str]
    closest: int | None  # its seq
    similarity: float


class Context:
    """Always equal, bit for bit, to a fresh one that was given only the retained sentences."""

    __slots__ = ("_average", "_families", "_index", "_recipe", "_retained", "floor")

    def __init__(self, recipe: Recipe, floor: int = 0) -> None:
        self.floor = floor  # the seq of the oldest retained sentence
        self._recipe = recipe
        self._index = Index()
        self._reset_families()

    def _reset_families(self) -> None:
        self._families = self._recipe.new_families()
        self._retained: list[Sentence] = []  # only to rebuild the families from
        width = sum(len(family.columns) for family in self._families)
        self._average = [0.0] * width if self._recipe.averaging else []

    @property
    def size(self) -> int:
        """Estimated bytes."""
        size = 1000 + self._index.size
        if self._families:
            size += 2000 * len(self._retained) + sum(family.size for family in self._families)
        return size

    def judge(self, sentence: Sentence, *, remember: bool) -> Judgement:
        """A sentence with no terms and an exact repeat score 0; a topic's first terms score 1."""
        index, vectors = self._index, self._recipe.vectors
        values = None
        if len(sentence.rows):
            features = np.empty(len(self._recipe.columns))
            new = bytearray(len(sentence.packed))
            closest, similarity, is_repeat, size = measure(
                index.terms,
                index.sentences,
                index.table,
                index.length,
                sentence.packed,
                sentence.rows,
                sentence.signature,
                sentence.words,
                vectors.rows_by_key,
                vectors.table,
                vectors.inverse_lengths,
                self._recipe.starts,
                features,
                new,
            )
            if self._families:
                values = self._measure_families(sentence)
                features[-len(values) - len(self._average) :] = values + self._average
            judgement = Judgement(
                features,
                0.0 if is_repeat else None if index.length else 1.0,
                new[: size - 1].decode().split("\n") if size else [],
                None if closest < 0 else self.floor + closest,
                similarity,
            )
        else:
            judgement = Judgement(np.zeros(len(self._recipe.columns)), 0.0, [], None, 0.0)
        if remember:
            index.add(sentence, vectors.rows_by_key)
            if self._families:
                self._add_to_families(sentence, values)
        return judgement

    def add(self, sentence: Sentence) -> None:
        """Remember without judging."""
        self._index.add(sentence, self._recipe.vectors.rows_by_key)
        if self._families:
            self._add_to_families(sentence, None)

    def evict(self, floor: int) -> None:
        """Forget the sentences whose seq is below `floor`."""
        count, self.floor = floor - self.floor, floor
        self._index.evict(count)
        if self._families:
            retained = self._retained[count:]
            self._reset_families()
            for sentence in retained:
                self._add_to_families(sentence, None)

    def _measure_families(self, sentence: Sentence) -> list[float]:
        return [value for family in self._families for value in family.measure(sentence)]

    def _add_to_families(self, sentence: Sentence, values: list[float] | None) -> None:
        self._retained.append(sentence)
        if not len(sentence.rows):
            return
        if eta := self._recipe.averaging:
            values = values or self._measure_families(sentence)
            self._average = [eta * f + (1 - eta) * r for f, r in zip(values, self._average, strict=True)]
        for family in self._families:
            family.add(sentence)
