"""KL(sentence || context) with add-one smoothing."""

from collections import Counter
from collections.abc import Mapping
from math import log

from newsieve.inference.vectors import Vectors
from newsieve.novelty.features.family import StatefulFamily
from newsieve.text.terms import Sentence


class AddOneDivergence(StatefulFamily):
    """The sum runs over the sentence's words. Both distributions are smoothed over all words so far."""

    columns = ("add_one_kl",)

    def __init__(self, constants: Mapping[str, float], vectors: Vectors) -> None:
        super().__init__(constants, vectors)
        self._counts: Counter[str] = Counter()
        self._total = 0

    def measure(self, sentence: Sentence) -> list[float]:
        counts = Counter(term.word for term in sentence.terms)
        vocabulary = len(self._counts) + sum(word not in self._counts for word in counts)
        length = counts.total()
        divergence = 0.0
        for word, n in counts.items():
            in_sentence = (n + 1) / (length + vocabulary)
            in_context = (self._counts[word] + 1) / (self._total + vocabulary)
            divergence += in_sentence * log(in_sentence / in_context)
        return [divergence]

    def add(self, sentence: Sentence) -> None:
        self._counts.update(term.word for term in sentence.terms)
        self._total += len(sentence.terms)

    @property
    def size(self) -> int:
        return 100 * len(self._counts)
