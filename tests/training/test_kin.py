"""Topics that two corpora share are held out together."""

import random

import numpy as np
import pytest

from newsieve.novelty.features.recipe import Recipe
from newsieve.text.terms import read_sentence
from newsieve.training.corpora.corpus import Example, Story
from newsieve.training.corpora.dataset import extract
from newsieve.training.corpora.kin import kin_of
from newsieve.training.evaluation.trials import cross_validation
from newsieve.training.novelty.methods import Method
from tests.rig.streams import invented_name


def texts(seed, count=12, words=9):
    rng = random.Random(seed)
    return [" ".join(invented_name(rng) for _ in range(words)) for _ in range(count)]


def story(corpus, name, shared=(), only_changes=False):
    examples = [
        Example(text, None if only_changes else at % 2 == 0, read_sentence(text, "en"), change=())
        for at, text in enumerate([*texts(corpus + name), *shared])
    ]
    return Story(corpus, name, examples)


@pytest.mark.parametrize(
    ("corpus", "name", "shared", "is_kin"),
    [
        ("b", "ferry", [], True),
        ("b", "boat", texts(0, 3), True),
        ("b", "boat", texts(0, 2), False),
        ("b", "boat", texts(0, 3, words=4), False),
        ("a", "boat", texts(0, 3), False),
    ],
    ids=["a name", "three sentences", "two", "bylines", "one corpus"],
)
def test_kin_share_a_name_or_a_few_long_sentences(corpus, name, shared, is_kin):
    one, other = kin_of([story("a", "ferry", shared), story(corpus, name, shared)])
    assert (one == other) == is_kin


def test_furniture_makes_no_kin_and_the_kin_of_kin_are_kin():
    assert len(set(kin_of([story(name, name, texts(0, 3)) for name in "abcd"]))) == 4
    chain = [story("a", "ferry"), story("b", "ferry", texts(0, 3)), story("c", "boat", texts(0, 3))]
    assert len(set(kin_of(chain))) == 1


@pytest.mark.parametrize("seed", range(3))
def test_kin_are_in_one_fold(seed):
    stories = [story(corpus, name) for corpus in "ab" for name in "uvwxyz"]
    rows = extract(stories, Recipe(()))
    splits = cross_validation(rows, stories, 3, seed)
    for train, test in splits:
        taught, tested = ({stories[n].name for n in rows.story[part]} for part in (train, test))
        assert (len(taught), len(tested), taught & tested) == (4, 2, set())
    assert (np.sum([test for _, test in splits], axis=0) == 1).all()


def test_kin_are_parted_if_they_are_too_few_to_fill_the_folds():
    stories = [story("a", "ferry"), story("b", "ferry")]
    rows = extract(stories, Recipe(()))
    assert sorted(set(rows.story[test]).pop() for _, test in cross_validation(rows, stories, 5, 0)) == [0, 1]


def test_a_topic_with_only_changes_is_taught_unless_its_kin_is_held_out():
    stories = [story("read", name) for name in ("ferry", "mine", "storm")]
    stories += [story("changes", name, only_changes=True) for name in ("ferry", "mine", "strike")]
    method = Method("spy", Recipe(()), lambda _rows, taught, *_: [(s.corpus, s.name) for s in taught])
    rows = extract(stories, method.recipe)
    assert len(method.train(rows, stories, 0)) == 6
    assert method.train(rows[rows.story != 0], stories, 0) == [
        ("read", "mine"),
        ("read", "storm"),
        ("changes", "mine"),
        ("changes", "strike"),
    ]
