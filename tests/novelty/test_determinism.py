import random

import numpy as np
import pytest
from msgspec.structs import replace

from newsieve import Scorer
from newsieve.inference.folder import SHIPPED
from newsieve.novelty.context import Context
from newsieve.novelty.features.recipe import FAMILIES, INDEX_FAMILIES, Recipe
from newsieve.novelty.judges.model import load_model
from newsieve.text.terms import read_sentence
from tests.rig.streams import mixed_stream, sentence


@pytest.mark.parametrize(
    ("family", "count"),
    [("default", 1500), *((name, 1500 if name in INDEX_FAMILIES else 60) for name in FAMILIES)],
)
def test_a_context_equals_a_fresh_fold_of_what_it_retains(family, count):
    rng, model = random.Random(1), load_model("default")
    vectors = model.recipe.vectors
    recipe = model.recipe if family == "default" else Recipe((family,), averaging=0.5, vectors=vectors)
    sentences = [
        read_sentence(sentence(rng) if number % 9 else "...", "en", number % 7, 7, f"article {number // 7}")
        for number in range(count)
    ]
    model.screen(sentences)
    lived, fresh = Context(recipe), Context(recipe, floor=count // 2)
    for number, one in enumerate(sentences, 1):
        lived.measure(read_sentence(sentence(rng), "en"), remember=False)
        lived.measure(one, remember=True)
        if number % (count // 3) == 0:
            lived.evict(number // 2)
    for one in sentences[count // 2 :]:
        fresh.add(one)
    for probe in [*sentences[::7], *(read_sentence(sentence(rng), "en") for _ in range(20))]:
        one, other = lived.measure(probe, remember=False), fresh.measure(probe, remember=False)
        assert one.features.tobytes() == other.features.tobytes()
        assert replace(one, features=None) == replace(other, features=None)


@pytest.mark.parametrize("model", SHIPPED)
def test_neither_batch_size_nor_memory_budget_changes_an_output(model):
    events = mixed_stream(2, 500)

    def run(size, budget):
        scorer = Scorer(model, topic_sentences=20, context_memory_mb=budget)
        batches = (events[start : start + size] for start in range(0, len(events), size))
        return [
            output for batch in batches for output in scorer.score_many(batch, documents=True, stories=True)
        ]

    assert run(1, 100) == run(7, 100) == run(128, 100) == run(128, 0)


@pytest.mark.parametrize("name", SHIPPED)
def test_the_batch_is_far_from_showing_in_a_fourth_decimal(name):
    model, rng = load_model(name), random.Random(3)
    context = Context(model.recipe)
    rows = np.array(
        [context.measure(read_sentence(sentence(rng), "en"), remember=True).features for _ in range(600)]
    )
    one_by_one = np.concatenate([model.predict(row[None]) for row in rows])
    assert np.abs(model.predict(rows) - one_by_one).max() < 1e-11


def test_contexts_stay_within_their_budget():
    scorer = Scorer(context_memory_mb=0.2)
    scorer.score_many(mixed_stream(4, 3000, topics=200))
    assert 0.15 * 2**20 < scorer._stage.cache.size <= 0.2 * 2**20
    assert scorer._stage.rebuilds > 0
