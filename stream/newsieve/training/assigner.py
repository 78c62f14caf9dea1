"""Fitting the judge that assigns stories: a weighted sum, searched for by the B-cubed that it gives.

Log loss on pairs learns how often each corpus starts a new story, and then fails on any other stream. So
the search starts at a plain cosine that fades with time, and leaves it only where every corpus, on
balance, groups better.
"""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import expit

from newsieve.compiled import Floats
from newsieve.stories.likeness import COLUMNS, DAYS_APART, IS_MERGE, LOG_COSINE
from newsieve.stories.live import Judge, Live
from newsieve.training.graph import Graph
from newsieve.training.grouping import Labelled, b_cubed, group

_STEEPNESS = 2.0  # of the score, which decides only how far the breadth setting reaches
_COSINES = (0.2, 0.16, 0.25, 0.125, 0.32, 0.1, 0.4, 0.5, 0.63, 0.8)  # to start from; of equals, the first
_ROUNDS, _PAIRS = 64, 8
_WINDOW = 1200  # articles of each corpus in one round
_NOISE, _RATE, _PULL = 0.05, 0.3, 0.01  # the last is back towards the start


def _start(cosine: float) -> Floats:
    """Join at this cosine, and need more days later or to merge. The last weight is the intercept."""
    weights = np.zeros(len(COLUMNS) + 1)
    weights[[LOG_COSINE, DAYS_APART, IS_MERGE, -1]] = 1, -0.8, -0.55, -np.log(cosine)
    return weights


def judge_of(weights: Floats) -> Judge:
    slopes, intercept = _STEEPNESS * weights[:-1], _STEEPNESS * weights[-1]
    return lambda features: expit(features @ slopes + intercept)


def graph_of(weights: Floats) -> bytes:
    graph, steep = Graph(len(COLUMNS)), _STEEPNESS * weights
    return graph.finish(graph.apply("Sigmoid", graph.affine(graph.input, steep[:-1, None], steep[-1:])))


def fit(corpora: Sequence[Sequence[Labelled]], seed: int, progress: Callable[[str], None]) -> Floats:
    """An evolution strategy, with mirrored steps. The result is the mean of its later half."""
    random, live = np.random.default_rng(seed), Live()

    def quality(windows: Sequence[Sequence[Labelled]], weights: Floats) -> float:
        judge = judge_of(weights)
        return float(
            np.mean([b_cubed(each, topics) for each in windows for topics in group(each, judge, live)])
        )

    origin = max(map(_start, _COSINES), key=lambda weights: quality(corpora, weights))
    directions = _directions(corpora, judge_of(origin), live)
    places = [np.zeros(len(directions))]
    for number in range(_ROUNDS):
        progress(f"round {number + 1} of {_ROUNDS}")
        firsts = [int(random.integers(max(1, len(corpus) - _WINDOW))) for corpus in corpora]
        windows = [corpus[first : first + _WINDOW] for corpus, first in zip(corpora, firsts, strict=True)]
        place, steps = places[-1], random.normal(0, _NOISE, (_PAIRS, len(directions)))
        here, moves = origin + place @ directions, steps @ directions
        gains = [quality(windows, here + move) - quality(windows, here - move) for move in moves]
        places.append((1 - _PULL) * place + _RATE * (gains @ steps) / (2 * _PAIRS * _NOISE**2))
    return np.asarray(origin + np.mean(places[_ROUNDS // 2 :], axis=0) @ directions)


def _directions(corpora: Sequence[Sequence[Labelled]], plain: Judge, live: Live) -> Floats:
    """One for each weight but the cosine's, scaled to the close calls, and neutral to them on average."""
    close: list[list[Floats]] = []

    def noting(features: Floats) -> Floats:
        scores = plain(features)
        close[-1].extend(features[abs(scores - 0.5) < 0.3])
        return scores

    for corpus in corpora:
        close.append([])
        group(corpus, noting, live)
    directions = np.eye(len(COLUMNS) + 1)
    if not any(close):
        return directions[-1:]
    rows, shares = np.concatenate([rows for rows in close if rows]), [1 / len(c) for c in close for _ in c]
    centre = np.average(rows, axis=0, weights=shares)
    centre[IS_MERGE:] = 0  # these are 0 for an article, and should not move its score
    spread = np.sqrt(np.average((rows - centre) ** 2, axis=0, weights=shares))
    directions[:-1, -1] = -centre
    directions[:-1] /= np.maximum(spread, 0.05)[:, None]
    varies = [column for column in range(len(COLUMNS)) if column != LOG_COSINE and spread[column] > 1e-6]
    return directions[[*varies, -1]]
