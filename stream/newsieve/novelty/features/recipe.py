"""Which features a model reads, by name and version. A released version never changes its meaning."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Ints
from newsieve.inference.vectors import NO_VECTORS, Vectors
from newsieve.novelty.features.family import Family, PairFamily, StatefulFamily
from newsieve.novelty.features.gamon.divergence import AddOneDivergence
from newsieve.novelty.features.gamon.simple import SimpleGraph
from newsieve.novelty.features.gamon.textrank import TextRank
from newsieve.novelty.features.lee.divergence import Divergence
from newsieve.novelty.features.lee.position import Position
from newsieve.novelty.features.lee.similarity import VectorSimilarity
from newsieve.novelty.features.lee.unseen import UnseenCount
from newsieve.novelty.features.news.article import Article
from newsieve.novelty.features.news.changes import Changes
from newsieve.novelty.features.news.counts import Counts
from newsieve.novelty.features.news.coverage import Coverage
from newsieve.novelty.features.news.heading import Heading
from newsieve.novelty.features.news.links import Links
from newsieve.novelty.features.news.numbers import Numbers
from newsieve.novelty.features.news.polarity import Polarity
from newsieve.novelty.features.news.prominence import Prominence
from newsieve.novelty.features.news.setting import Setting
from newsieve.novelty.features.news.shape import Shaped
from newsieve.novelty.features.news.sources import Sources
from newsieve.novelty.features.news.swaps import Swaps
from newsieve.novelty.features.news.unseen import Unseen
from newsieve.novelty.retrieval.comparison import DEPTH

Real = TypeVar("Real", bound=np.floating)

# In the order of their columns in every released model. Add to it, but never reorder it.
FAMILIES: dict[str, type[Family]] = {
    "news-unseen@1": Unseen,
    "news-links@1": Links,
    "news-coverage@1": Coverage,
    "news-numbers@1": Numbers,
    "news-polarity@1": Polarity,
    "news-swaps@1": Swaps,
    "news-setting@1": Setting,
    "news-counts@1": Counts,
    "news-article@1": Article,
    "news-heading@1": Heading,
    "news-prominence@1": Prominence,
    "news-shape@1": Shaped,
    "news-sources@1": Sources,
    "news-changes@1": Changes,
    "lee-kl@1": Divergence,
    "lee-unseen@1": UnseenCount,
    "lee-position@1": Position,
    "lee-vectors@1": VectorSimilarity,
    "gamon-kl@1": AddOneDivergence,
    "gamon-graph@1": SimpleGraph,
    "gamon-textrank@1": TextRank,
}
# Names under which released manifests list several families at once.
BUNDLES = {
    "news@1": tuple(
        f"news-{part}@1"
        for part in ("unseen", "links", "coverage", "numbers", "polarity", "swaps", "setting")
    )
}
INDEX_FAMILIES = {name: family for name, family in FAMILIES.items() if not issubclass(family, StatefulFamily)}


@dataclass(frozen=True)
class Recipe:
    """A row holds the index families' columns, then the pair families' slots, then the stateful columns.

    `averaging` is Lee's eta: above 0, each row ends with a running average of the stateful columns.
    """

    families: tuple[str, ...]
    constants: Mapping[str, float] = field(default_factory=dict)
    averaging: float = 0.0
    vectors: Vectors = NO_VECTORS

    def __post_init__(self) -> None:
        """A manifest lists the families as the keys of an object, which tools for JSON may reorder."""
        object.__setattr__(self, "families", tuple(sorted(self.families, key=list(FAMILIES).index)))

    @cached_property
    def columns(self) -> list[str]:
        indexed = [column for name in self._indexed for column in _in_a_row(FAMILIES[name])]
        stateful = [column for family in self._stateful for column in family.columns]
        averaged = [f"previous_{column}" for column in stateful] if self.averaging else []
        return [*indexed, *stateful, *averaged]

    @cached_property
    def starts(self) -> Ints:
        """For each of `INDEX_FAMILIES`, its first column in a row, or -1 if it is left out."""
        widths = (len(_in_a_row(FAMILIES[name])) for name in self._indexed)
        start_of = dict(zip(self._indexed, accumulate(widths, initial=0), strict=False))
        return np.array([start_of.get(name, -1) for name in INDEX_FAMILIES], np.int32)

    def span(self, family: type[Family]) -> slice:
        """Where in a row one of `INDEX_FAMILIES` is. It is empty if the family is left out."""
        start = int(self.starts[list(INDEX_FAMILIES.values()).index(family)])
        return slice(start, start + len(_in_a_row(family))) if start >= 0 else slice(0, 0)

    def slots(self, family: type[PairFamily], rows: NDArray[Real]) -> NDArray[Real]:
        """The family's part of a row, or of each of several, with an axis for its slots."""
        span = self.span(family)
        return rows[..., span].reshape(*rows.shape[:-1], family.slots * bool(span.stop), len(family.columns))

    @cached_property
    def shape_span(self) -> slice:
        return self.span(Shaped)

    @cached_property
    def depths(self) -> tuple[int, int]:
        """In a short context and in a long one, where most of what is followed proves unrelated."""
        depth = self.constants.get("depth", DEPTH)
        return int(depth), int(self.constants.get("long_depth", depth))

    def new_families(self) -> list[StatefulFamily]:
        return [family(self.constants, self.vectors) for family in self._stateful]

    @cached_property
    def _indexed(self) -> list[str]:
        return [name for name in self.families if name in INDEX_FAMILIES]

    @cached_property
    def _stateful(self) -> list[type[StatefulFamily]]:
        return [family for name in self.families if issubclass(family := FAMILIES[name], StatefulFamily)]


def _in_a_row(family: type[Family]) -> list[str]:
    if not issubclass(family, PairFamily):
        return list(family.columns)
    name = family.__name__.lower()
    return [f"{name}_{slot}_{column}" for slot in range(family.slots) for column in family.columns]


def needs_vectors(families: Iterable[str]) -> bool:
    return any(FAMILIES[name].needs_vectors for name in families)
