"""Fitting the judgements of pairs: a sentence retells or denies another, or a figure replaces another."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from newsieve.novelty.features.family import PairFamily
from newsieve.novelty.features.news.changes import Changes
from newsieve.novelty.features.news.sources import Sources
from newsieve.novelty.features.recipe import Recipe
from newsieve.training.novelty.curriculum import LESSONS, Taught
from newsieve.training.novelty.heads import fit_head
from newsieve.training.novelty.network import Shape
from newsieve.training.novelty.shipped import is_enough
from newsieve.training.onnx_graph import Graph

_VETO = 1e9
_CLOSED = -100.0  # the log odds of a pair that cannot be so


@dataclass(frozen=True)
class Claim:
    name: Literal["retells", "denies", "replaces"]
    family: type[PairFamily]
    shape: Shape
    networks: int
    lessons: float  # what an invented pair weighs, against 1 for a real one
    of_sentence: Sequence[str] | None = None  # the sentence's own columns that it reads; None for all
    needs: Sequence[str] = ()  # a pair must have one of these above 0
    unless: Sequence[str] = ()  # and none of these


_SETTING = "terms", "keyness", "unseen_share", "like_leads", "is_english", "boilerplate_odds", "told"
CLAIMS = (
    Claim("retells", Sources, Shape((10,), 12_000, 0.03, 2.5e-3, "Relu"), 3, 0.25),
    Claim(
        "denies",
        Sources,
        Shape((8,), 5000, 0.03, 6e-4, "Relu"),
        2,
        0.4,
        (*_SETTING, "polarity_changed", "has_quotation", "ends_in_question"),
        ("negated", "its_negated", "denials_added", "denials_dropped", "turned"),
    ),
    Claim(
        "replaces",
        Changes,
        Shape((8,), 6000, 0.03, 1.5e-3, "Relu"),
        4,
        0.7,
        (*_SETTING, "changed_figure", "number_share", "polarity_changed"),
        unless=["given_for_fate"],
    ),
)


def has_labels_for(claim: Claim, taught: Taught) -> bool:
    """Lessons alone would make claims that real text seldom bears out. They hold the only denials, though."""
    answers = taught.real(getattr(taught, claim.name))
    if claim.name == "denies":
        return answers.count(False) >= 20_000
    return is_enough(answers)


def add_claim(graph: Graph, claim: Claim, taught: Taught, recipe: Recipe, seed: int) -> str:
    """Returns the chances, with a column for each slot."""
    family, width = claim.family, recipe.span(Sources).start
    own = np.array([recipe.columns.index(name) for name in claim.of_sentence or recipe.columns[:width]])
    # An empty slot has 0 for its first pointer, `back`.
    needs = claim.needs or ["back"]
    opens = np.array([(name in needs) - _VETO * (name in claim.unless) for name in family.columns])
    slots, answers = recipe.slots(family, taught.features), getattr(taught, claim.name)
    rows, places = np.nonzero(~np.isnan(answers) & (slots @ opens > 0))
    features = np.hstack([slots[rows, places, family.pointers :], taught.features[:, own][rows]])
    weights = (taught.shares * np.where(taught.corpus == LESSONS, claim.lessons, 1.0))[rows]
    head = fit_head(features, answers[rows, places], weights, claim.shape, claim.networks, seed)

    of_pair, of_sentence = np.split(head.weights, [len(family.columns) - family.pointers])
    pairs = graph.reshape(graph.span(recipe.span(family)), family.slots, len(family.columns))
    read = graph.columns(own) if claim.of_sentence else graph.span(slice(0, width))
    shared = graph.affine(read, of_sentence, head.biases)
    sums = graph.apply(
        "Add",
        graph.apply("MatMul", pairs, np.pad(of_pair, ((family.pointers, 0), (0, 0)))),
        graph.reshape(shared, 1, len(head.biases)),
    )
    evidence = graph.apply("MatMul", pairs, opens[:, None])
    odds = graph.apply("Where", graph.apply("Greater", evidence, 0.0), head.finish(graph, sums), _CLOSED)
    return graph.apply("Sigmoid", graph.reshape(odds, family.slots))
