"""The term-distance graph, which both of Gamon's graph families keep."""

from collections import Counter
from collections.abc import Mapping
from math import log2

from newsieve.inference.vectors import Vectors
from newsieve.novelty.features.family import StatefulFamily
from newsieve.text.terms import Sentence

Edge = tuple[str, str]  # in alphabetical order


class GraphFamily(StatefulFamily):
    """Words at distance d <= `window` share an edge of weight (1 + max(PMI, 0)) / d²; weights add up."""

    defaults = {"window": 6.0}  # noqa: RUF012

    def __init__(self, constants: Mapping[str, float], vectors: Vectors) -> None:
        super().__init__(constants, vectors)
        self.weights: dict[Edge, float] = {}
        self.degrees: Counter[str] = Counter()
        self.sentences_with: dict[str, set[int]] = {}  # by vertex
        self.total_weight = 0.0
        self._sentences = 0
        self._occurrences = 0

    def edges_of(self, sentence: Sentence) -> dict[Edge, float]:
        words = [term.word for term in sentence.terms]
        closeness: dict[Edge, float] = {}
        for i, word in enumerate(words):
            for distance, other in enumerate(words[i + 1 : i + 1 + int(self.constants["window"])], 1):
                if word != other:
                    edge = (word, other) if word < other else (other, word)
                    closeness[edge] = closeness.get(edge, 0.0) + 1 / distance**2
        return {edge: (1 + max(self._pmi(*edge), 0.0)) * value for edge, value in closeness.items()}

    def _pmi(self, one: str, other: str) -> float:
        """From the earlier sentences alone; 0 for words that never shared one."""
        with_one, with_other = self.sentences_with.get(one), self.sentences_with.get(other)
        if not with_one or not with_other or not (with_both := len(with_one & with_other)):
            return 0.0
        return log2(with_both * self._sentences / (len(with_one) * len(with_other)))

    def add(self, sentence: Sentence) -> None:
        self.add_edges(sentence, self.edges_of(sentence))

    def add_edges(self, sentence: Sentence, edges: dict[Edge, float]) -> None:
        for edge, weight in edges.items():
            if edge not in self.weights:
                self.degrees.update(edge)
            self.weights[edge] = self.weights.get(edge, 0.0) + weight
            self.total_weight += weight
        for term in sentence.terms:
            self.sentences_with.setdefault(term.word, set()).add(self._sentences)
        self._sentences += 1
        self._occurrences += len(sentence.terms)

    @property
    def size(self) -> int:
        return 150 * len(self.weights) + 350 * len(self.sentences_with) + 50 * self._occurrences
