"""Fitting `default`: a screen that reads wording, then judgements of pairs, then those of the sentence."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from scipy.special import expit

from newsieve.compiled import Floats
from newsieve.inference.folder import GRAPH
from newsieve.inference.sessions import open_session, run
from newsieve.novelty.features.news.sources import Sources
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.boilerplate import BoilerplateScreen
from newsieve.novelty.judges.model import Graphs
from newsieve.training.corpora.corpus import Story
from newsieve.training.corpora.dataset import Mask
from newsieve.training.novelty.curriculum import LESSONS, Taught, teach
from newsieve.training.novelty.heads import Head, fit_head
from newsieve.training.novelty.lessons import read_lessons
from newsieve.training.novelty.network import Shape
from newsieve.training.novelty.pairs import CLAIMS, add_claim, has_labels_for
from newsieve.training.novelty.screen import fit_screen, learnable
from newsieve.training.novelty.shipped import is_enough, shipped_graph
from newsieve.training.onnx_graph import Graph

T = TypeVar("T")
FAMILIES = tuple(
    f"news-{part}@1"
    for part in """
    unseen links coverage polarity swaps setting counts article heading prominence shape sources changes
    """.split()
)
CONSTANTS = {"depth": 4.0, "long_depth": 2.0}
_SCREEN_FOLDS = 3
_SCORE = Shape((20,), 10_000, 0.03, 2.8e-3, "Relu"), 3
_OTHERS = Shape((8,), 5000, 0.03, 4e-3, "Relu"), 2
# What a sentence weighs in the score, against 1 for most.
_INVENTED, _MOST_INVENTED = 0.8, 0.5  # and the most that all invented ones may have of the weight
_NUMBER_AGAIN = 3.0  # for an invented one whose figures were all given before
_NOT_ENGLISH = 3.0  # for an invented one: hardly a real repeat is labelled in those languages
_UPDATE = 2.5  # the worst thing to hide
_FIGURE = 1.4  # news with a figure that the topic lacks
_PLAIN_NEWS = 1.4  # has only `novel`, beside readers' labels. Such corpora pass many a detail as a repeat.
_SMALL_CORPUS, _MOST_RAISED = 0.1, 5.0  # a corpus is raised toward this share of all, by up to so much
_TOLL = 4.0  # against junk, which a headline full of figures resembles
# Junk is marked down steeply from this chance of it. A gentle slope would mark down all unexpected news.
_JUNK_FROM, _JUNK_SLOPE = 0.28, 4.0


def fit_default(stories: Sequence[Story], recipe: Recipe, seed: int) -> Graphs:
    lessons, learns = read_lessons(), learnable(stories)
    screens = [
        BoilerplateScreen(fit_screen(_without(fold, stories), _without(fold, lessons), learns))
        for fold in range(_SCREEN_FOLDS)
    ]
    taught = teach(
        [(story, screens[number % _SCREEN_FOLDS]) for number, story in enumerate(stories)],
        [(lesson, screens[number % _SCREEN_FOLDS]) for number, lesson in enumerate(lessons)],
        recipe,
        seed,
    )
    return Graphs(fit_second_stage(taught, recipe, seed), fit_screen(stories, lessons, learns))


def _without(fold: int, topics: Sequence[T]) -> list[T]:
    return [topic for number, topic in enumerate(topics) if number % _SCREEN_FOLDS != fold]


def fit_second_stage(taught: Taught, recipe: Recipe, seed: int) -> bytes:
    graph, width = Graph(len(recipe.columns)), recipe.span(Sources).start
    outputs: dict[str, str] = {
        claim.name: add_claim(graph, claim, taught, recipe, seed)
        if has_labels_for(claim, taught)
        else graph.borrow(shipped_graph(GRAPH), claim.name)
        for claim in CLAIMS
    }
    own, features = graph.span(slice(0, width)), taught.features[:, :width]
    is_real = taught.corpus != LESSONS

    def chance(name: str, answers: Floats, weights: Floats) -> str:
        if not is_enough(taught.real(answers)):
            return graph.borrow(shipped_graph(GRAPH), name)
        head = fit_head(features, answers, weights, *_OTHERS, seed)
        odds = head.add_to(graph, own)
        if name == "junk":
            odds = graph.apply(
                "Mul", graph.apply("Sub", odds, np.log(_JUNK_FROM / (1 - _JUNK_FROM))), _JUNK_SLOPE
            )
        return graph.apply("Sigmoid", odds)

    is_junk = np.where((taught.label == "") & (taught.novel != 1), np.nan, taught.label == "junk")
    is_toll = (is_junk == 0) & (taught.features[:, recipe.columns.index("new_fated_figure")] > 0)
    weights = taught.shares * np.where(is_real & (taught.label != ""), 1.0, _INVENTED)
    outputs["junk"] = chance("junk", is_junk, weights * np.where(is_toll, _TOLL, 1.0))
    outputs["importance"] = chance("importance", taught.key, taught.shares)
    outputs["standalone"] = chance("standalone", taught.alone, taught.shares)
    return graph.finish(_add_score(graph, outputs, taught, recipe, seed), **outputs)


def _add_score(graph: Graph, outputs: dict[str, str], taught: Taught, recipe: Recipe, seed: int) -> str:
    """The chance that it is no junk, times that of being news if it is none."""
    first = slice(0, recipe.span(Sources).start + len(Sources.columns))  # its own columns, and its first slot
    surest = [graph.apply("ReduceMax", outputs[claim.name], axes=[1]) for claim in CLAIMS]
    inputs = graph.apply("Concat", graph.span(first), *surest, axis=1)
    session = open_session(graph.finish(outputs["junk"], inputs=inputs))
    junk, features = run(session, ["score", "inputs"], taught.features.astype(np.float64))
    features[:, recipe.span(Sources).start] = 0  # a pointer

    answers = np.where(taught.is_certain | (taught.label == "junk"), np.nan, taught.novel)
    has_labels = (taught.label != "") & (taught.corpus != LESSONS)
    head = fit_head(
        features.astype(np.float32), answers, _weights(taught, answers, has_labels, recipe), *_SCORE, seed
    )

    kept = _share_kept(head, features[has_labels], junk[has_labels, 0], taught[has_labels])
    news = graph.apply("Sigmoid", head.add_to(graph, inputs))
    return graph.apply("Mul", news, graph.apply("Sub", kept, graph.apply("Mul", outputs["junk"], kept)))


def _weights(taught: Taught, answers: Floats, has_labels: Mask, recipe: Recipe) -> Floats:
    def has(column: str) -> Mask:
        return taught.features[:, recipe.columns.index(column)] > 0

    is_real = taught.corpus != LESSONS
    weights = taught.shares * np.where(is_real, 1.0, _INVENTED) * ~np.isnan(answers)
    weights[~is_real & ~has("is_english")] *= _NOT_ENGLISH
    weights[is_real & (taught.label == "update")] *= _UPDATE
    is_unseen, is_toll = has("unseen_figure"), has("new_fated_figure")
    weights[is_real & (is_unseen | is_toll) & (answers == 1)] *= _FIGURE
    # A figure that was given before is news if it now counts something else, and none if it only moved.
    is_moved = has("sources_0_numbers_added") & has("given_fated_figure")
    weights[~is_real & has("number_share") & ~is_unseen & ((answers == 1) | is_moved)] *= _NUMBER_AGAIN
    if has_labels.any():
        weights[is_real & ~has_labels & (answers == 1)] *= _PLAIN_NEWS
    least = _SMALL_CORPUS * weights[is_real].sum()
    for corpus in np.unique(taught.corpus[is_real & (weights > 0)]):
        if np.nanmin(answers[chosen := taught.corpus == corpus]) == 0:  # it has sound repeats
            weights[chosen] *= min(max(least / weights[chosen].sum(), 1.0), _MOST_RAISED)
    most = weights[is_real].sum() * _MOST_INVENTED / (1 - _MOST_INVENTED)
    weights[~is_real] *= min(1.0, most / weights[~is_real].sum())
    return np.asarray(weights)


def _share_kept(head: Head, features: Floats, junk: Floats, taught: Taught) -> float:
    """Of what passes for news, the share that is no junk. Some junk is well-formed news of another story."""
    passes = expit(head(features)) * (1 - junk) * taught.shares
    return float(passes[taught.label != "junk"].sum() / passes.sum()) if len(passes) else 1.0
