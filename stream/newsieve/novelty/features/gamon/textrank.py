"""The 11 TextRank features, in the paper's order. Each sentence costs O(graph)."""

from array import array
from collections.abc import Mapping

import numpy as np

from newsieve.compiled import Floats, Longs
from newsieve.inference.vectors import Vectors
from newsieve.novelty.features.family import ratio
from newsieve.novelty.features.gamon.graph import Edge, GraphFamily
from newsieve.text.terms import Sentence

DAMPING = 0.85
TOLERANCE = 1e-4


def textrank(ends: Longs, weights: Floats, vertices: int) -> Floats:
    """Scores divided by the number of vertices. `ends` has a row for each edge; repeated edges add up."""
    source, target = ends.T.ravel(), ends[:, ::-1].T.ravel()
    both_ways = np.tile(weights, 2)
    shares = both_ways / np.bincount(source, both_ways, vertices)[source]
    scores = np.ones(vertices)
    while True:
        updated = 1 - DAMPING + DAMPING * np.bincount(target, shares * scores[source], vertices)
        if np.abs(updated - scores).max() < TOLERANCE:
            return np.asarray(updated / vertices)
        scores = updated


class TextRank(GraphFamily):
    columns = (
        "rank_sentence_sum",
        "rank_sentence_max",
        "rank_background_max",
        "rank_max_delta",
        "rank_background_sum",
        "rank_sum_delta",
        "rank_variance_before",
        "rank_variance_after",
        "rank_variance_delta",
        "rank_sum_ratio",
        "rank_kl",
    )

    def __init__(self, constants: Mapping[str, float], vectors: Vectors) -> None:
        super().__init__(constants, vectors)
        self._vertices: dict[str, int] = {}
        self._ends = array("q")
        self._edge_weights = array("d")
        self._before: Floats | None = np.zeros(0)  # None until it is next needed
        self._measured: tuple[Sentence, Floats] | None = None

    def measure(self, sentence: Sentence) -> list[float]:
        if self._before is None:
            self._before = self._rank(self._vertices, {})
        before = self._before
        vertices = self._numbered(dict(self._vertices), sentence)
        after = self._rank(vertices, self.edges_of(sentence))
        self._measured = sentence, after
        own = after[sorted({vertices[term.word] for term in sentence.terms})]
        background = after[: len(before)]
        background_max, variance_before = (before.max(), before.var()) if len(before) else (0.0, 0.0)
        return [
            own.sum(),
            own.max(),
            background_max,
            own.max() - background_max,
            background.sum(),
            background.sum() - own.sum(),
            variance_before,
            after.var(),
            variance_before - after.var(),
            ratio(own.sum(), background.sum()),
            (before * np.log(before / background)).sum(),
        ]

    def add(self, sentence: Sentence) -> None:
        edges = self.edges_of(sentence)
        self._numbered(self._vertices, sentence)
        self._ends.extend(self._vertices[word] for edge in edges for word in edge)
        self._edge_weights.extend(edges.values())
        self._before = self._measured[1] if self._measured and self._measured[0] is sentence else None
        self._measured = None
        self.add_edges(sentence, edges)

    @staticmethod
    def _numbered(vertices: dict[str, int], sentence: Sentence) -> dict[str, int]:
        for term in sentence.terms:
            vertices.setdefault(term.word, len(vertices))
        return vertices

    def _rank(self, vertices: dict[str, int], more: dict[Edge, float]) -> Floats:
        ends = self._ends + array("q", (vertices[word] for edge in more for word in edge))
        weights = self._edge_weights + array("d", more.values())
        return textrank(np.asarray(ends).reshape(-1, 2), np.asarray(weights), len(vertices))

    @property
    def size(self) -> int:
        return super().size + 24 * len(self._edge_weights)
