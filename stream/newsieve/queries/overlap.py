"""How much of each of some sentences the chosen ones have already said."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats
from newsieve.facts.gists import Gist

_NEW_TOLL, _PARALLEL = 0.7, 0.3  # what is left of the overlap of one with a new toll, or another subject


class Overlap:
    def __init__(self, gists: Sequence[Gist], is_news: Sequence[bool]) -> None:
        self._gists, self._is_news = gists, is_news
        self._sizes = np.array([len(gist.terms) for gist in gists])
        # One for each term of each sentence
        self._terms = np.array([key for gist in gists for key in gist.terms], np.int64)
        self._owners = np.repeat(np.arange(len(gists)), self._sizes)
        self._is_toll = np.array([bool(g.fates) and key in g.numbers for g in gists for key in g.terms], bool)
        self._is_said = np.zeros(len(self._terms), bool)
        self._nearest, self._left = np.zeros(len(gists)), np.ones(len(gists))

    def add(self, at: int) -> None:
        is_held = np.isin(self._terms, list((gist := self._gists[at]).terms))
        self._is_said |= is_held
        alike = self._count(is_held) / np.sqrt(np.maximum(self._sizes * len(gist.terms), 1))
        for other in np.flatnonzero(alike > np.maximum(self._nearest, _PARALLEL)).tolist():
            is_another = self._is_news[other] and self._gists[other].is_parallel(gist)
            self._left[other] = _PARALLEL if is_another else 1
        self._nearest = np.maximum(self._nearest, alike)

    def shares(self) -> Floats:
        """The mean of the share of its terms that they hold, and its cosine with the nearest of them."""
        covered = self._count(self._is_said) / np.maximum(self._sizes, 1)
        left = np.minimum(self._left, np.where(self._count(self._is_toll & ~self._is_said), _NEW_TOLL, 1))
        return np.asarray((covered + self._nearest) / 2 * left)

    def _count(self, chosen: NDArray[np.bool_]) -> Floats:
        return np.bincount(self._owners[chosen], minlength=len(self._sizes)).astype(float)
