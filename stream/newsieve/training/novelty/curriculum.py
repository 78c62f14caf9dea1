"""What `default`'s second stage is taught, and what each row weighs.

Every topic is read three ways, so that the model judges as well without places in articles, and deep in
a topic that has said much else. Lessons and edits are probed in those settings too, or the model would
learn to recognise invented text by its setting.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats
from newsieve.novelty.context import Context, Evidence
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.boilerplate import BoilerplateScreen
from newsieve.text.terms import UNPLACED, Sentence, read_sentence
from newsieve.training.corpora.corpus import Story
from newsieve.training.corpora.sheets import READERS_LABELS
from newsieve.training.novelty.lessons import read_lessons
from newsieve.training.novelty.pairs import make_pairs

_SETTINGS = {"as given": 0.6, "unplaced": 0.15, "deep": 0.25}
# A corpus weighs by its topics. A `label` says what a reader wants, so a topic that has them counts most.
_READERS = 9.0
# Against 1 for all the corpora.
_LESSONS, _EDITS = 0.12, 0.04
# Within those: a missed update is the worst mistake, and a shown repeat the commonest, above all one with
# a number. Sentences that come without their article were mostly picked for their subject, so more of them
# are repeats.
_UPDATE, _INVENTED_UPDATE, _HIDDEN, _HIDDEN_NUMBER, _HIDDEN_UNPLACED = 7.5, 2.0, 1.15, 1.38, 1.38
_LENGTHS = (1, 2, 3, 5, 10, 20)  # of the articles that lessons are probed in
_EPISODES = 800
_EDIT_LABELS = {"number": "update", "borrowed": "update", "polarity": "denial"}


class Taught(NamedTuple):
    features: Floats
    novel: NDArray[np.bool_]
    label: NDArray[np.str_]  # a reader's or a lesson's, or empty where only `novel` is known
    source: NDArray[np.str_]  # "corpus", "lesson" or "edit"
    weights: Floats


class _Row(NamedTuple):
    evidence: Evidence
    novel: bool
    label: str
    source: str
    group: str  # rows of a group share its weight
    weight: float


def teach(stories: Sequence[Story], recipe: Recipe, screen: BoilerplateScreen, seed: int) -> Taught:
    """The stories' sentences come with their chance of being boilerplate. `screen` is for other text."""
    deep: dict[str, Context] = {}  # by language
    rows = [
        *_from_corpora(stories, recipe, deep, Random(seed)),
        *_from_lessons(recipe, screen, deep.get("en") or Context(recipe), Random(seed)),
        *_from_edits(stories, recipe, screen, seed),
    ]
    judgements, *columns = zip(*(row for row in rows if row.evidence.certain is None), strict=True)
    novel, label, source, group, weights = map(np.array, columns)
    is_unplaced = np.char.startswith(group, "unplaced")
    _, group, sizes = np.unique(group, return_inverse=True, return_counts=True)
    weights = weights / sizes[group]
    for name, total in (("corpus", 1.0), ("lesson", _LESSONS), ("edit", _EDITS)):
        weights[source == name] *= total / (weights[source == name].sum() or 1)

    features = np.array([evidence.features for evidence in judgements])
    is_real = source == "corpus"
    weights[is_real & (label == "update")] *= _UPDATE
    is_hidden = is_real & ~novel & (label != "")
    weights[is_hidden] *= _HIDDEN
    weights[is_hidden & (features[:, recipe.columns.index("number_share")] > 0)] *= _HIDDEN_NUMBER
    weights[is_unplaced & ~novel] *= _HIDDEN_UNPLACED
    weights[~is_real & (label == "update")] *= _INVENTED_UPDATE
    return Taught(features, novel, label, source, weights)


def _from_corpora(
    stories: Sequence[Story], recipe: Recipe, deep: dict[str, Context], random: Random
) -> Iterator[_Row]:
    has_labels = {story.corpus for story in stories if story.has_labels}
    topics = Counter(story.corpus for story in stories)
    for story in random.sample(stories, len(stories)):
        weight = topics[story.corpus] * (_READERS if story.corpus in has_labels else 1.0)
        long = deep.setdefault(story.examples[0].sentence.language, Context(recipe))
        for setting, share in _SETTINGS.items():
            context, group = long if setting == "deep" else Context(recipe), f"{setting} {story.corpus}"
            for example in story.examples:
                sentence = example.sentence
                evidence = context.measure(
                    replace(sentence, placing=UNPLACED) if setting == "unplaced" else sentence, remember=True
                )
                if example.novel is not None:
                    yield _Row(evidence, example.novel, example.label or "", "corpus", group, weight * share)


def _from_lessons(recipe: Recipe, screen: BoilerplateScreen, deep: Context, random: Random) -> Iterator[_Row]:
    def read(text: str, setting: str, index: int, length: int, doc_id: str) -> Sentence:
        return read_sentence(text, "en", *(() if setting == "unplaced" else (index, length, doc_id)))

    for number, (told, judged) in enumerate(read_lessons()):
        for setting in _SETTINGS:
            context = deep if setting == "deep" else Context(recipe)
            known = [read(text, setting, at, len(told), str(number)) for at, text in enumerate(told)]
            length, doc_id = random.choice(_LENGTHS), random.choice([str(number), "later", "later"])
            first = len(told) * (doc_id != "later")
            probes = [
                read(text, setting, first + random.randrange(length), first + length, doc_id)
                for _, text in judged
            ]
            screen([*known, *probes])
            for sentence in known:
                context.add(sentence)
            for (label, _), probe in zip(judged, probes, strict=True):
                novel = READERS_LABELS.get(label, True)
                yield _Row(context.measure(probe, remember=False), novel, label, "lesson", "lessons", 1.0)


def _from_edits(
    stories: Sequence[Story], recipe: Recipe, screen: BoilerplateScreen, seed: int
) -> Iterator[_Row]:
    for kind, novel, evidence in make_pairs(stories, recipe, screen, _EPISODES, seed):
        label = _EDIT_LABELS.get(kind, "new") if novel else "repeat"
        yield _Row(evidence, novel, label, "edit", f"edit {kind}", 1.0)
