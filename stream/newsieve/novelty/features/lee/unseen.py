"""The count of unseen words, bent as (alpha n + beta) ^ gamma."""

from collections.abc import Mapping

from newsieve.inference.vectors import Vectors
from newsieve.novelty.features.family import StatefulFamily
from newsieve.novelty.features.lee.stems import stems
from newsieve.text.terms import Sentence


class UnseenCount(StatefulFamily):
    columns = ("transformed_unseen_count",)
    defaults = {"alpha": 0.5, "beta": 0.0, "gamma": 1.5}  # noqa: RUF012

    def __init__(self, constants: Mapping[str, float], vectors: Vectors) -> None:
        super().__init__(constants, vectors)
        self._seen: set[str] = set()

    def measure(self, sentence: Sentence) -> list[float]:
        unseen = len(set(stems(sentence)) - self._seen)
        return [(self.constants["alpha"] * unseen + self.constants["beta"]) ** self.constants["gamma"]]

    def add(self, sentence: Sentence) -> None:
        self._seen.update(stems(sentence))

    @property
    def size(self) -> int:
        return 60 * len(self._seen)
