from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from sklearn.svm import SVC

from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.model import Graphs, Model
from newsieve.training.corpora.corpus import Story
from newsieve.training.corpora.dataset import Rows
from newsieve.training.evaluation.measures import best_threshold, by_corpus, mcnemar, overall
from newsieve.training.evaluation.trials import cross_validation, run_trial
from newsieve.training.novelty.network import Shape, fit_network
from newsieve.training.novelty.svm import export_svm


def rows_of(novel, story, corpus, features=None):
    features = np.zeros((len(novel), 1)) if features is None else features
    return Rows(
        features, np.array(novel, bool), np.full(len(novel), np.nan), np.array(story), np.array(corpus)
    )


def test_measures_average_topics_then_corpora_and_skip_the_undefined():
    rows = rows_of([1, 1, 0, 0, 1, 1, 0, 1, 0], [0, 0, 0, 0, 1, 1, 2, 3, 3], [0, 0, 0, 0, 0, 0, 0, 1, 1])
    scores = np.array([0.9, 0.4, 0.6, 0.4, 0.8, 0.7, 0.1, 0.2, 0.3])
    results = by_corpus(rows, scores, scores > 0.5)
    assert results[0] == pytest.approx(
        {"f": 0.75, "precision": 0.75, "recall": 0.75, "auc": 2.5 / 4, "removed_at_90": 1 / 3}
    )
    assert overall(results) == pytest.approx(
        {"f": 0.375, "precision": 0.75, "recall": 0.375, "auc": 2.5 / 8, "removed_at_90": 1 / 6}
    )
    assert best_threshold(rows, scores) < 0.2


def test_mcnemar_is_the_exact_two_sided_test():
    first = np.array([True] * 5 + [False] + [True] * 9)
    assert mcnemar(first, np.array([False] * 5 + [True] * 10)) == (5, 1, pytest.approx(14 / 64))


def test_folds_keep_topics_whole_and_thresholds_never_see_the_test():
    story = np.repeat(np.arange(10), 2)
    rows = rows_of([1, 0] * 10, story, story // 5)
    splits = cross_validation(rows, [Story("c", str(n)) for n in range(10)], 5, 0)
    assert [sorted(set(rows.corpus[test])) for _, test in splits] == [[0, 1]] * 5
    assert all(set(story[train]).isdisjoint(story[test]) for train, test in splits)

    def scores(train):
        """The others' repeats score 1 and their news 4. A threshold of 2 would suit the fold's own too."""
        return np.where(np.isin(story, train.story), 1.0 + 3 * rows.novel, 2.0 + rows.novel)

    trial = run_trial("x", rows, splits, scores)
    assert trial.thresholds == [1] * 5
    assert (trial.overall["auc"], trial.overall["precision"]) == (1, 0.5)


def test_the_exported_svm_is_the_fitted_one():
    inputs = np.random.default_rng(0).normal(size=(80, 3))
    centre, spread = np.array([1.0, 0, -1]), np.array([2.0, 3, 1])
    machine = SVC(gamma=0.7).fit((inputs - centre) / spread, inputs.prod(axis=1) > 0)
    exported = Model("x", Recipe(()), Graphs(export_svm(machine, centre, spread, 2.0, -0.3)))
    assert exported.predict(inputs) == pytest.approx(
        expit(2 * machine.decision_function((inputs - centre) / spread) - 0.3)
    )


@pytest.mark.parametrize("intercepts", [True, False])
def test_corpus_intercepts_keep_a_model_from_learning_to_recognise_a_corpus(intercepts):
    random = np.random.default_rng(0)
    corpus = np.repeat([0, 1], 2000)
    rows = rows_of(
        random.random(4000) < np.where(corpus, 0.85, 0.15),
        corpus,
        corpus,
        (corpus + random.normal(0, 0.5, 4000))[:, None],
    )
    rows = rows if intercepts else replace(rows, corpus=np.zeros_like(corpus))
    model = Model("x", Recipe(()), Graphs(fit_network(rows, Shape((4,), 1500), 0)))
    low, high = model.predict(np.array([[0.0], [1.0]]))
    assert high - low < 0.1 if intercepts else high - low > 0.4
