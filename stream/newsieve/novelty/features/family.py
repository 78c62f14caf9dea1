"""What a feature family is: a few related columns, and the code that measures them."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar

from newsieve.compiled import Floats, inner, long
from newsieve.inference.vectors import Vectors
from newsieve.novelty.retrieval.comparison import Comparison
from newsieve.text.terms import Sentence


class Family:
    """Listed in recipe.py. Its sorts differ in what they keep, and in what they describe."""

    columns: ClassVar[tuple[str, ...]]
    defaults: ClassVar[Mapping[str, float]] = {}
    needs_vectors: ClassVar[bool] = False


class IndexFamily(Family):
    """Keeps nothing, and reads the `Comparison` that is made for every sentence.

    `measure` is compiled. It returns a named tuple of floats whose fields are the `columns`,
    and it changes nothing, so no family depends on another.
    """

    needs_vectors = True

    @staticmethod
    def measure(it: Comparison) -> tuple[float, ...]:
        raise NotImplementedError


class PairFamily(Family):
    """Describes the sentence beside each of a few earlier ones, or each of a few earlier figures.

    It has `slots` rows of `columns`, the likeliest first. The first `pointers` columns are no features:
    they say which pair it is, starting with how many sentences back. An empty slot is all zeros.
    """

    needs_vectors = True
    slots: ClassVar[int]
    pointers: ClassVar[int]

    @staticmethod
    def measure(it: Comparison, out: Floats) -> None:
        """Compiled. `out` holds the slots end to end, as zeros."""
        raise NotImplementedError


class StatefulFamily(Family, ABC):
    """Keeps its own part of one topic's context.

    Eviction builds a new instance and adds the retained sentences, so state may be of any kind.
    """

    def __init__(self, constants: Mapping[str, float], vectors: Vectors) -> None:
        self.constants = {**self.defaults, **constants}
        self.vectors = vectors

    @abstractmethod
    def measure(self, sentence: Sentence) -> list[float]:
        """One finite value for each column. The sentence has terms, and the context stays as it is."""

    @abstractmethod
    def add(self, sentence: Sentence) -> None: ...

    @property
    def size(self) -> int:
        """Estimated bytes, for the memory budget."""
        return 0


def ratio(numerator: float, denominator: float) -> float:
    """0 where the denominator is."""
    return numerator / denominator if denominator else 0.0


@inner
def few(count: int, most: int) -> float:
    """A count, or a truth, as a column. The first few matter most."""
    return math.sqrt(min(long(count), most))
