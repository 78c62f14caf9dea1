"""One small example, worked out from the paper's definitions.

The background is "ant bee", "cat dog" and "ant bee". Its edges:

    ant-bee  1, then (1 + log2(1 * 2 / (1 * 1))) = 2, so 3 in all
    cat-dog  1

The sentence is "ant bee cat elk fox", whose edges at distance d weigh 1/d², except the first:

    reinforced  ant-bee (1 + log2(2 * 3 / (2 * 2)))
    added       ant-cat 1/4, bee-cat 1
    connecting  ant-elk 1/9, ant-fox 1/16, bee-elk 1/4, bee-fox 1/9, cat-elk 1, cat-fox 1/4
    new         elk-fox 1
"""

from math import log, log2

import numpy as np
import pytest

from newsieve.novelty.context import Context
from newsieve.novelty.features.recipe import Recipe
from newsieve.text.terms import read_sentence

REINFORCING = 1 + log2(1.5)
ADDED = 1 / 4 + 1
CONNECTING = 1 / 9 + 1 / 16 + 1 / 4 + 1 / 9 + 1 + 1 / 4


def measure(
    family, background=("Ant, bee.", "The cat and the dog", "ant bee"), sentence="ant bee cat elk fox"
):
    recipe = Recipe((family,))
    context = Context(recipe)
    for text in background:
        context.add(read_sentence(text, "en"))
    row = context.measure(read_sentence(sentence, "en"), remember=False).features
    return dict(zip(recipe.columns, row, strict=True))


def test_add_one_kl():
    # Six words in all. Each of the sentence's has 2/11; in the context they have 3, 3, 2, 1 and 1 twelfths.
    expected = sum(2 / 11 * log(2 / 11 / (count / 12)) for count in (3, 3, 2, 1, 1))
    assert measure("gamon-kl@1") == pytest.approx({"add_one_kl": expected})


def test_the_21_simple_graph_features():
    assert measure("gamon-graph@1") == pytest.approx(
        {
            "new_edges": 1,
            "added_edges": 2,
            "background_edges": 2,
            "background_vertices": 4,
            "connecting_edges": 6,
            "new_weight": 1,
            "added_weight": ADDED,
            "connecting_weight": CONNECTING,
            "background_connectivity": 2 / 4,
            "added_connectivity": 11 / 6 - 2 / 4,
            "added_per_new_edges": 2,
            "new_per_connecting_edges": 1 / 6,
            "added_per_connecting_edges": 2 / 6,
            "new_per_added_weight": 1 / ADDED,
            "new_per_connecting_weight": 1 / CONNECTING,
            "added_per_connecting_weight": ADDED / CONNECTING,
            "added_per_previous_weight": ADDED / 3,
            "new_per_background_weight": 1 / 4,
            "reinforcing_per_background_weight": REINFORCING / 4,
            "added_per_reinforced_edges": 2,
            "edges_at_connected_vertices": 2,
        }
    )


def test_the_11_textrank_features():
    ant, bee, cat, dog, elk, fox = range(6)
    weights = np.zeros((6, 6))
    weights[ant, [bee, cat, elk, fox]] = 3 + REINFORCING, 1 / 4, 1 / 9, 1 / 16
    weights[bee, [cat, elk, fox]] = 1, 1 / 4, 1 / 9
    weights[cat, [dog, elk, fox]] = 1, 1, 1 / 4
    weights[elk, fox] = 1
    weights += weights.T
    # The fixed point itself, by algebra. Before the sentence, symmetry gives every vertex 1/4.
    after = np.linalg.solve(np.eye(6) - 0.85 * weights / weights.sum(axis=0), np.full(6, 0.15)) / 6
    own, background = np.delete(after, dog), after[:4]
    assert measure("gamon-textrank@1") == pytest.approx(
        {
            "rank_sentence_sum": own.sum(),
            "rank_sentence_max": own.max(),
            "rank_background_max": 1 / 4,
            "rank_max_delta": own.max() - 1 / 4,
            "rank_background_sum": background.sum(),
            "rank_sum_delta": background.sum() - own.sum(),
            "rank_variance_before": 0,
            "rank_variance_after": after.var(),
            "rank_variance_delta": -after.var(),
            "rank_sum_ratio": own.sum() / background.sum(),
            "rank_kl": sum(log(1 / 4 / rank) / 4 for rank in background),
        },
        abs=1e-4,
    )


def test_the_window_is_six_terms_and_words_are_not_stemmed():
    assert measure("gamon-graph@1", ["ants"], "ant bee cat dog elk fox gnu hen")["new_edges"] == 28 - 1


def test_negative_pmi_counts_as_zero():
    row = measure("gamon-graph@1", ["ant bee", "ant", "ant", "bee", "bee"], "ant bee")
    assert row["reinforcing_per_background_weight"] == 1


@pytest.mark.parametrize("family", ["gamon-kl@1", "gamon-graph@1", "gamon-textrank@1"])
def test_an_empty_background_and_a_lone_word_give_finite_values(family):
    assert np.isfinite(list(measure(family, [], "ant").values())).all()
