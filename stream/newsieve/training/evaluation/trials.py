"""Scoring sentences that the model, and its threshold, never saw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from newsieve.compiled import Floats
from newsieve.errors import InputError
from newsieve.novelty.judges.model import Model
from newsieve.training.corpora.corpus import Story
from newsieve.training.corpora.dataset import Mask, Rows, deal_folds
from newsieve.training.corpora.kin import kin_of
from newsieve.training.evaluation.measures import best_threshold, by_corpus, overall
from newsieve.training.novelty.methods import Method, rows_for, score_rows

Split = tuple[Mask, Mask]  # the rows to train on, and those to test
Progress = Callable[[str], None]  # told of each step as it starts


@dataclass(frozen=True)
class Trial:
    """One scorer's held-out results."""

    name: str
    rows: Rows
    scores: Floats
    called_novel: Mask
    thresholds: list[float]
    is_probability: bool = True
    models: Sequence[Model] = ()  # one for each split, unless it is a baseline

    @property
    def by_corpus(self) -> dict[int, dict[str, float]]:
        return by_corpus(self.rows, self.scores, self.called_novel)

    @property
    def overall(self) -> dict[str, float]:
        return overall(self.by_corpus)


def cross_validation(rows: Rows, stories: Sequence[Story], folds: int, seed: int) -> list[Split]:
    """A topic is held out together with its kin."""
    topics = len(np.unique(rows.story))
    if topics < 2:
        raise InputError(
            "cross-validation needs at least 2 labelled topics, if only to tune a threshold on one and judge "
            "on another; with one, give a --test corpus"
        )
    fold = deal_folds(rows, min(folds, topics), seed, kin_of(stories))
    teaches = np.array([story.teaches != "nothing" for story in stories])[rows.story]
    may_train = teaches | (len(np.unique(fold[teaches])) < 2)  # a threshold must be tuned on something
    return [((fold != number) & may_train, fold == number) for number in np.unique(fold)]


def run_trial(
    name: str,
    rows: Rows,
    splits: Sequence[Split],
    score: Callable[[Rows], Floats],
    *,
    is_probability: bool = True,
) -> Trial:
    """`score` learns from the rows that it is given, and scores all rows."""
    scores, called = np.zeros(len(rows)), np.zeros(len(rows), bool)
    thresholds = []
    for train, test in splits:
        predicted = score(rows[train])
        thresholds.append(best_threshold(rows[train], predicted[train]))
        scores[test], called[test] = predicted[test], predicted[test] > thresholds[-1]
    tested = np.any([test for _, test in splits], axis=0)
    return Trial(name, rows[tested], scores[tested], called[tested], thresholds, is_probability)


def try_method(
    method: Method,
    rows: Rows,
    stories: Sequence[Story],
    splits: Sequence[Split],
    seed: int,
    progress: Progress,
) -> Trial:
    models = []

    def score(training: Rows) -> Floats:
        progress(f"{method.name}: fitting")
        graphs = method.train(training, stories, seed)
        models.append(model := Model(method.name, method.recipe, graphs))
        own = rows_for(model, stories) if graphs.boilerplate else rows
        return score_rows(model, own, trusts_rules=method.trusts_rules)

    return replace(run_trial(method.name, rows, splits, score), models=models)
