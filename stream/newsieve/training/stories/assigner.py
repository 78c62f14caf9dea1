"""Fitting the judge that assigns stories: a weighted sum, searched for by the B-cubed that it gives.

Log loss on pairs learns how often each corpus starts a new story, and then fails on any other stream. So
the search starts at the best of a few plain rules, and leaves it only where the corpora, on balance,
group better. Each round also takes one corpus as bare headlines.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from newsieve.compiled import Floats
from newsieve.stories.likeness import (
    COLUMNS,
    CROWD,
    CROWD_DAYS_APART,
    DAYS_APART,
    HEADLINE_SHARED,
    IS_MERGE,
    LOG_COSINE,
    NAMES_CLASH,
    NAMES_MISSED,
    OTHER_SUBJECT,
    OWN_NAMES_MISSED,
)
from newsieve.stories.live import LiveStories, PairScorer
from newsieve.training.onnx_graph import Graph
from newsieve.training.stories.grouping import Labelled, b_cubed, group, labelled

Corpora = Sequence[Sequence[Labelled]]
_STEEPNESS = 2.0  # of the score, which decides only how far the breadth setting reaches
_COSINES = (0.2, 0.16, 0.25, 0.125, 0.32, 0.1, 0.4, 0.5, 0.63, 0.8)  # to start from; of equals, the first
_CROWDS = 0, 2
_OF_MERGES = slice(IS_MERGE, OWN_NAMES_MISSED)  # the columns that are 0 for an article
# These may count for more than at the start, but never for less. Few corpora have the same people in the news
# day after day, and without such a one the search would unlearn them.
_GUARDS = [DAYS_APART, CROWD, CROWD_DAYS_APART]
_ROUNDS, _PAIRS = 48, 5
_WINDOW = 3200  # articles of each corpus in one round
_NOISE, _RATE, _PULL = 0.03, 0.3, 0.05  # the last is back towards the start


@dataclass(frozen=True)
class Sum:
    """A fixed start, and a learned change that holds each feature to its range in training."""

    start: Floats  # a weight for each feature, and then the intercept
    change: Floats
    low: Floats
    high: Floats

    @classmethod
    def plain(cls, cosine: float, crowd: float = 0) -> "Sum":
        """Join at this cosine. It takes more days later, with other names, to merge, and in a crowd."""
        start, none = np.zeros(len(COLUMNS) + 1), np.zeros(len(COLUMNS))
        start[[LOG_COSINE, DAYS_APART, NAMES_CLASH, IS_MERGE, -1]] = 1, -0.8, -1, -0.55, -np.log(cosine)
        start[[HEADLINE_SHARED, NAMES_MISSED, OWN_NAMES_MISSED, OTHER_SUBJECT]] = 0.4, -0.6, -0.5, -4
        start[[CROWD, CROWD_DAYS_APART]] = -crowd
        return cls(_STEEPNESS * start, np.zeros_like(start), none, none)

    def __call__(self, features: Floats) -> Floats:
        start, change = self.start, self.change
        held = np.minimum(np.maximum(features, self.low), self.high)
        return np.asarray(expit(features @ start[:-1] + held @ change[:-1] + (start[-1] + change[-1])))

    def graph(self) -> bytes:
        graph = Graph(len(COLUMNS))
        held = graph.apply("Min", graph.apply("Max", graph.input, self.low), self.high)
        parts = (
            graph.affine(value, each[:-1, None], each[-1:])
            for value, each in ((graph.input, self.start), (held, self.change))
        )
        return graph.finish(graph.apply("Sigmoid", graph.apply("Add", *parts)))


def fit(corpora: Corpora, seed: int, progress: Callable[[str], None]) -> Sum:
    """An evolution strategy, with mirrored steps. The result is the mean of its later half."""
    random, live = np.random.default_rng(seed), LiveStories()

    def quality(windows: Corpora, judge: PairScorer) -> float:
        return float(
            np.mean([b_cubed(each, topics) for each in windows for topics in group(each, judge, live)])
        )

    starts = (Sum.plain(cosine, crowd) for crowd in _CROWDS for cosine in _COSINES)
    plain = max(starts, key=lambda judge: quality(corpora, judge))
    headlines = [[_headline(each) for each in corpus] for corpus in corpora]
    plain, directions = _directions([*corpora, *headlines], plain, live)

    def window(corpus: Sequence[Labelled]) -> Sequence[Labelled]:
        first = int(random.integers(max(1, len(corpus) - _WINDOW)))
        return corpus[first : first + _WINDOW]

    def at(place: Floats) -> Sum:
        return replace(plain, change=_STEEPNESS * place @ directions)

    places = [np.zeros(len(directions))]
    for number in range(_ROUNDS):
        progress(f"round {number + 1} of {_ROUNDS}")
        windows = [window(corpus) for corpus in (*corpora, headlines[number % len(corpora)])]
        place, steps = places[-1], random.normal(0, _NOISE, (_PAIRS, len(directions)))
        gains = [quality(windows, at(place + step)) - quality(windows, at(place - step)) for step in steps]
        places.append((1 - _PULL) * place + _RATE * (gains @ steps) / (2 * _PAIRS * _NOISE**2))
    place, is_guard = np.mean(places[_ROUNDS // 2 :], axis=0), directions[:, _GUARDS].any(axis=1)
    place[is_guard] = np.minimum(place[is_guard], 0)
    found = at(place)
    return max(found, plain, key=lambda judge: quality(corpora, judge))  # with few stories, it can stray


def _headline(article: Labelled) -> Labelled:
    return labelled(article.label, replace(article.event, sentences=article.event.sentences[:1]))


def _directions(corpora: Corpora, plain: Sum, live: LiveStories) -> tuple[Sum, Floats]:
    """The close calls give each feature's range, and a direction for its weight that is neutral to them."""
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
        return plain, directions[-1:]
    rows, shares = np.concatenate([rows for rows in close if rows]), [1 / len(c) for c in close for _ in c]
    low, high = np.quantile(rows, [0.05, 0.95], axis=0, weights=shares, method="inverted_cdf")
    low[_OF_MERGES], high[_OF_MERGES] = rows[:, _OF_MERGES].min(axis=0), rows[:, _OF_MERGES].max(axis=0)
    rows = rows.clip(low, high)
    centre = np.average(rows, axis=0, weights=shares)
    centre[_OF_MERGES] = 0  # or they would move an article's score
    spread = np.sqrt(np.average((rows - centre) ** 2, axis=0, weights=shares))
    directions[:-1, -1] = -centre
    directions[:-1] /= np.maximum(spread, 0.05)[:, None]
    varies = [column for column in range(len(COLUMNS)) if column != LOG_COSINE and spread[column] > 1e-6]
    return replace(plain, low=low, high=high), directions[[*varies, -1]]
