"""Fitting `default`: a screen for boilerplate, networks for the score, and a regression for the kind."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from newsieve.novelty.features.explanation import LEAST_CHANGE
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.boilerplate import BoilerplateScreen
from newsieve.novelty.judges.model import KINDS_OF_NEWS, Graphs
from newsieve.training.corpora.corpus import Story, screened
from newsieve.training.novelty.boilerplate import fit_screen
from newsieve.training.novelty.curriculum import Taught, teach
from newsieve.training.novelty.network import Shape, Targets, add_networks
from newsieve.training.onnx_graph import Graph

FAMILIES = tuple(
    f"news-{part}@1"
    for part in (
        "unseen",
        "links",
        "coverage",
        "polarity",
        "swaps",
        "setting",
        "counts",
        "article",
        "heading",
    )
)
CONSTANTS = {"depth": 4.0}
_NETWORKS = [Shape((16,), steps=6000, rate=0.03, decay=8e-3, activation="Relu")] * 5
_SCREEN_FOLDS = 3
# A kind is open only to a sentence in which one of these columns is above the bound.
_EVIDENCE = {
    "update": (("changed_figure", "changed_date"), LEAST_CHANGE),
    "denial": (("polarity_changed",), 0.0),
}
# What a reader's label weighs. Repeats and junk count against every kind: some are shown, and then calling
# one an update would be a second mistake.
_LABEL_WEIGHTS = {"update": 36.0, "new": 1.0, "repeat": 3.0, "junk": 3.0}
# What all invented news weighs, against 1 for readers' labels. Those have none for a denial.
_INVENTED = {"update": 0.15, "denial": 2.0}


def fit_default(stories: Sequence[Story], recipe: Recipe, seed: int) -> Graphs:
    screen = fit_screen(stories)
    taught = teach(_screened_unseen(stories), recipe, BoilerplateScreen(screen), seed)
    graph = Graph(len(recipe.columns))
    targets = Targets(taught.novel, taught.weights / taught.weights.sum())
    score = graph.apply("Sigmoid", add_networks(graph, taught.features, targets, _NETWORKS, seed))
    return Graphs(graph.finish(score, kinds=_add_kinds(graph, taught, recipe.columns)), screen)


def _screened_unseen(stories: Sequence[Story]) -> list[Story]:
    """Those with sound repeats, each through a screen that was not fitted to it, as served text will be."""
    passed = []
    for fold in range(min(_SCREEN_FOLDS, len(stories))):
        screen = BoilerplateScreen(
            fit_screen([s for number, s in enumerate(stories) if number % _SCREEN_FOLDS != fold])
        )
        passed += [
            screened(story, screen) for story in stories[fold::_SCREEN_FOLDS] if story.teaches == "all"
        ]
    return passed


def _add_kinds(graph: Graph, taught: Taught, columns: list[str]) -> str:
    """For each of `KINDS_OF_NEWS`, its log odds against `new`."""
    label, is_real = taught.label, taught.source == "corpus"
    centre, spread = taught.features.mean(axis=0), np.maximum(taught.features.std(axis=0), 1e-3)
    weights, biases = np.zeros((len(columns), len(KINDS_OF_NEWS))), np.zeros(len(KINDS_OF_NEWS))
    of_label = np.array([_LABEL_WEIGHTS.get(name, 0.0) for name in label]) * is_real
    closed = []
    for k, kind in enumerate(KINDS_OF_NEWS[1:], 1):
        names, bound = _EVIDENCE[kind]
        evidence = [columns.index(name) for name in names]
        is_open = (taught.features[:, evidence] > bound).any(axis=1)
        chosen = is_open & np.isin(label, ["new", kind])
        chosen |= is_open & is_real & np.isin(label, ["repeat", "junk"])
        share = of_label.copy()
        share[~is_real] = _INVENTED[kind] * max(share[chosen].sum(), 1000) / (chosen & ~is_real).sum()
        fitted = LogisticRegression(C=0.003, max_iter=500).fit(
            ((taught.features - centre) / spread)[chosen], label[chosen] == kind, share[chosen]
        )
        weights[:, k] = fitted.coef_[0] / spread
        biases[k] = fitted.intercept_[0] - centre @ weights[:, k]
        most = graph.apply("ReduceMax", graph.columns(evidence), axes=[1])
        is_closed = graph.apply("Cast", graph.apply("LessOrEqual", most, bound), to=Graph.DOUBLE)
        closed.append(graph.apply("MatMul", is_closed, -1000 * np.eye(len(KINDS_OF_NEWS))[[k]]))
    return graph.apply("Sum", graph.affine(graph.input, weights, biases), *closed)
