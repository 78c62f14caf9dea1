"""What can be trained: the three shipped methods, and every row of both papers' tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from newsieve.compiled import Floats
from newsieve.errors import InputError
from newsieve.inference.vectors import NO_VECTORS, Vectors
from newsieve.novelty.features.recipe import Recipe, needs_vectors
from newsieve.novelty.judges.model import Graphs, Model
from newsieve.training.corpora.corpus import Story, screened
from newsieve.training.corpora.dataset import Rows, extract
from newsieve.training.corpora.kin import kin_of
from newsieve.training.novelty.default import CONSTANTS, FAMILIES, fit_default
from newsieve.training.novelty.network import Shape, fit_network
from newsieve.training.novelty.svm import fit_svm

# From the training rows, the stories that they came from, the recipe and a seed, to ONNX.
Fit = Callable[[Rows, Sequence[Story], Recipe, int], Graphs]
_FEWEST = 5


@dataclass(frozen=True)
class Method:
    name: str
    recipe: Recipe
    fit: Fit
    trusts_rules: bool = True  # whether first sentences and exact repeats bypass the model, as in the service

    def train(self, rows: Rows, stories: Sequence[Story], seed: int) -> Graphs:
        sound = rows[np.array([story.teaches == "all" for story in stories])[rows.story]]
        learnable = sound.undecided if self.trusts_rules else sound
        novel = int(learnable.novel.sum())
        if min(novel, len(learnable) - novel) < _FEWEST:
            raise InputError(
                f"too few labels to train on: {novel} novel and {len(learnable) - novel} repeats, leaving "
                f"out first sentences and exact repeats; each needs {_FEWEST}, and a useful model needs "
                "hundreds"
            )
        return self.fit(learnable, _teaching(rows, stories), self.recipe, seed)


def _teaching(rows: Rows, stories: Sequence[Story]) -> list[Story]:
    """Those of the rows; and those that have only other labels than `novel`, unless their kin is held out."""
    has_rows = np.array([story.has_novel for story in stories])
    is_taught = np.isin(np.arange(len(stories)), rows.story)
    if not has_rows.all():
        kin, teaches = kin_of(stories), np.array([story.teaches != "nothing" for story in stories])
        is_taught |= ~has_rows & ~np.isin(kin, kin[has_rows & teaches & ~is_taught])
    return [story for story in compress(stories, is_taught) if story.teaches != "nothing"]


def rows_for(model: Model, stories: Sequence[Story]) -> Rows:
    """With the boilerplate that the model finds left out of the contexts."""
    return extract([screened(story, model.screen) for story in stories], model.recipe)


def score_rows(model: Model, rows: Rows, *, trusts_rules: bool = True) -> Floats:
    predicted = model.predict(rows.features).round(4)
    return np.where(np.isnan(rows.certain), predicted, rows.certain) if trusts_rules else predicted


def _network(shape: Shape) -> Fit:
    return lambda rows, _stories, _recipe, seed: Graphs(fit_network(rows, shape, seed))


def _svm(rows: Rows, _stories: Sequence[Story], _recipe: Recipe, seed: int) -> Graphs:
    return Graphs(fit_svm(rows, seed))


def _default(_rows: Rows, stories: Sequence[Story], recipe: Recipe, seed: int) -> Graphs:
    return fit_default(stories, recipe, seed)


_LOGISTIC = _network(Shape((), steps=2000, decay=1e-3))
_BOTTLENECK = _network(Shape((10, 5, 3, 5, 10), steps=4000, rate=0.02, decay=2e-3))
_KL, _COUNT, _POSITION, _VECTORS = _LEE = ("lee-kl@1", "lee-unseen@1", "lee-position@1", "lee-vectors@1")
_GAMON = {"KL": "gamon-kl@1", "SG": "gamon-graph@1", "TR": "gamon-textrank@1"}
_ETA = 0.5


def _recipe(families: tuple[str, ...], vectors: Vectors, averaging: float = 0.0) -> Recipe:
    return Recipe(families, {}, averaging, vectors if needs_vectors(families) else NO_VECTORS)


def shipped_method(name: str, vectors: Vectors) -> Method:
    return {
        "default": Method("default", Recipe(FAMILIES, CONSTANTS, 0.0, vectors), _default),
        "lee": Method("lee", _recipe(_LEE, vectors, _ETA), _BOTTLENECK),
        "gamon": Method("gamon", _recipe((_GAMON["KL"], _GAMON["SG"]), vectors), _svm),
    }[name]


def paper_methods(vectors: Vectors) -> list[Method]:
    """Gamon's 7 rows, Lee's 8, and Lee's two further ablations. As there, the model judges everything."""
    gamon = [
        Method(f"gamon: {row}", _recipe(tuple(_GAMON[part] for part in row.split(" + ")), vectors), _svm)
        for row in ("KL", "TR", "SG", "KL + SG", "KL + SG + TR", "SG + TR", "TR + KL")
    ]
    lee = [
        Method(f"lee: {row}", _recipe(families, vectors, averaging), fit)
        for row, families, averaging, fit in (
            ("KLdiv", (_KL,), 0.0, _LOGISTIC),
            ("TransCount", (_COUNT,), 0.0, _LOGISTIC),
            ("RelPos", (_POSITION,), 0.0, _LOGISTIC),
            ("Word2Vec", (_VECTORS,), 0.0, _LOGISTIC),
            ("All", _LEE, 0.0, _LOGISTIC),
            ("All + Recursive", _LEE, _ETA, _LOGISTIC),
            ("All + DNN", _LEE, 0.0, _BOTTLENECK),
            ("All + Recursive + DNN", _LEE, _ETA, _BOTTLENECK),
            ("All + Recursive + DNN - RelPos", (_KL, _COUNT, _VECTORS), _ETA, _BOTTLENECK),
            ("All + Recursive + DNN - Word2Vec", (_KL, _COUNT, _POSITION), _ETA, _BOTTLENECK),
        )
    ]
    return [replace(method, trusts_rules=False) for method in gamon + lee]
