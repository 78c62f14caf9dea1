import random
from collections import Counter
from math import exp, log

import numpy as np
import pytest

from newsieve.inference.vectors import Vectors
from newsieve.novelty.context import Context
from newsieve.novelty.features.lee.stems import stems
from newsieve.novelty.features.recipe import Recipe
from newsieve.text.terms import read_sentence
from tests.rig.streams import sentence


def last_row(recipe, *texts, **position):
    context = Context(recipe)
    return [context.measure(read_sentence(text, "en", **position), remember=True) for text in texts][
        -1
    ].features


def direct_kl(context, words, seen=10, unseen=0.1):
    counts = Counter(words)
    masses = np.array(
        [
            [c[word] + (seen if word in context else unseen) for word in context | counts]
            for c in (context, counts)
        ]
    )
    p, q = masses / masses.sum(axis=1, keepdims=True)
    forward, backward = sum(p * np.log(p / q)), sum(q * np.log(q / p))
    return [forward, backward, forward / len(words), backward / len(words)]


def test_running_sums_give_the_direct_kl():
    rng, context, counts = random.Random(0), Context(Recipe(("lee-kl@1",))), Counter()
    for _ in range(200):
        read = read_sentence(f"{sentence(rng)} {sentence(rng)}", "en")
        assert context.measure(read, remember=True).features == pytest.approx(
            direct_kl(counts, stems(read)), abs=1e-12
        )
        counts.update(stems(read))


def test_kl_by_hand():
    # Masses over (ship, port): 11 and 0.1 in the context, 11 and 1.1 in the sentence.
    forward = 11 / 11.1 * log(12.1 / 11.1) + 0.1 / 11.1 * log(0.1 / 11.1 * 12.1 / 1.1)
    assert last_row(Recipe(("lee-kl@1",)), "ships", "ship port")[0] == pytest.approx(forward)


def test_unseen_porter_stems_are_counted_once_and_bent():
    assert stems(read_sentence("generously", "en")) == ["gener"]  # Snowball's English gives "generous"
    assert last_row(Recipe(("lee-unseen@1",)), "ship sailed", "ships sail north, north, past reefs") == [
        1.5**1.5
    ]


def test_position_and_its_absence():
    recipe = Recipe(("lee-position@1",))
    assert [last_row(recipe, "ship", index=1, doc_length=4), last_row(recipe, "ship", index=1)] == [0.25, 0.5]


def test_mean_vectors_are_of_distinct_known_words():
    vectors = Vectors(["ship", "port", "reef"], np.array([[4, 0], [0, 4], [6, 8]], np.int8), 0.5)
    row = last_row(Recipe(("lee-vectors@1",), vectors=vectors), "ships ship port", "reef zzz")
    assert row == pytest.approx([7 / (2**0.5 * 5), 1 / (1 + exp(-7))])  # the means are (1, 1) and (3, 4)


def test_recursive_averaging_looks_only_backwards():
    recipe = Recipe(("lee-unseen@1",), {"alpha": 1, "gamma": 1}, averaging=0.5)
    assert list(last_row(recipe, "ship port reef sail", "storm wind", "rain")) == [1, 0.5 * 2 + 0.25 * 4]
