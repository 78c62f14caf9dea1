"""What `default`'s second stage is taught.

Every topic is read three ways, so that the model judges as well without places in articles, and deep in
a topic that has said much else. Lessons are probed in those settings too, or the model would learn to
recognise invented text by its setting.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from math import nan
from random import Random

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats
from newsieve.novelty.context import Context
from newsieve.novelty.features.news.changes import Changes
from newsieve.novelty.features.news.sources import Sources
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.boilerplate import BoilerplateScreen
from newsieve.text.terms import Sentence, read_sentence
from newsieve.training.corpora.corpus import Example, Story, screened
from newsieve.training.corpora.dataset import Mask
from newsieve.training.corpora.sheets import READERS_LABELS
from newsieve.training.novelty.lessons import Lesson
from newsieve.training.novelty.targets import Labels

LESSONS = ""  # their corpus
SETTINGS = {"as given": 0.6, "unplaced": 0.2, "deep": 0.2}  # and what each weighs
_LENGTHS = (1, 2, 3, 5, 10, 20)  # of the articles that lessons are probed in
Singles = NDArray[np.float32]
_Row = tuple[object, ...]


@dataclass(frozen=True)
class Taught:
    """A row for each sentence in each setting. An answer is NaN where the labels do not give it."""

    features: Singles
    corpus: NDArray[np.str_]
    topic: NDArray[np.str_]
    setting: NDArray[np.str_]
    label: NDArray[np.str_]  # a reader's or a lesson's, or empty
    is_certain: Mask  # its score takes no model
    novel: Floats
    key: Floats
    alone: Floats
    retells: Floats  # this and the next two have a column for each slot
    denies: Floats
    replaces: Floats

    def __getitem__(self, chosen: Mask) -> "Taught":
        return Taught(*(getattr(self, column.name)[chosen] for column in fields(self)))

    def real(self, answers: Floats) -> list[bool]:
        """Those of a field's answers that the corpora give, each once."""
        given = answers[(self.corpus != LESSONS) & (self.setting == "as given")]
        return [bool(answer) for answer in given[~np.isnan(given)]]

    @property
    def shares(self) -> Floats:
        """Of each row in its sentence."""
        return np.select([self.setting == name for name in SETTINGS], list(SETTINGS.values()))


def teach(
    stories: Sequence[tuple[Story, BoilerplateScreen]],
    lessons: Sequence[tuple[Lesson, BoilerplateScreen]],
    recipe: Recipe,
    seed: int,
) -> Taught:
    """Each comes with a screen that was not fitted to it, as served text will."""
    teacher = _Teacher(recipe, Random(seed))
    rows = [*teacher.from_corpora(stories), *teacher.from_lessons(lessons)]
    return Taught(*map(np.array, zip(*rows, strict=True)))


class _Teacher:
    def __init__(self, recipe: Recipe, random: Random) -> None:
        self._recipe, self._random = recipe, random
        self._deep: dict[str, Context] = {}  # by language

    def from_corpora(self, stories: Sequence[tuple[Story, BoilerplateScreen]]) -> Iterator[_Row]:
        for story, screen in self._random.sample(stories, len(stories)):
            labels = Labels(story.examples)
            for setting in SETTINGS:
                context = self._context(setting, story.examples[0].sentence.language)
                for place, example in enumerate(screened(story, screen, setting == "unplaced").examples):
                    if story.teaches != "all" and not example.novel:
                        example = example._replace(novel=None)
                    if not example.is_judged:
                        context.add(example.sentence)
                    else:
                        names = story.corpus, story.name, setting
                        yield from self._row(context, example, names, labels, place, place)

    def from_lessons(self, lessons: Sequence[tuple[Lesson, BoilerplateScreen]]) -> Iterator[_Row]:
        for number, (lesson, screen) in enumerate(lessons):
            for setting in SETTINGS:
                known, probes = self._read(lesson, str(number), setting)
                screen([*known, *probes])
                context = self._context(setting, lesson.lang)
                for sentence in known:
                    context.add(sentence)
                examples = [Example(sentence.text, True, sentence, "new") for sentence in known]
                for (label, text, tells, change), probe in zip(lesson.judged, probes, strict=True):
                    examples.append(
                        Example(text, READERS_LABELS.get(label, True), probe, label, tells, change=change)
                    )
                labels, names = Labels(examples), (LESSONS, str(number), setting)
                for place in range(len(known), len(examples)):
                    yield from self._row(context, examples[place], names, labels, place, len(known))

    def _context(self, setting: str, language: str) -> Context:
        fresh = Context(self._recipe)
        return self._deep.setdefault(language, fresh) if setting == "deep" else fresh

    def _read(self, lesson: Lesson, name: str, setting: str) -> tuple[list[Sentence], list[Sentence]]:
        """As one article, as lone headlines, or as sentences that each name an article and no place in it."""
        choose, told, lang = self._random.choice, lesson.told, lesson.lang
        texts = [judged.text for judged in lesson.judged]
        if (
            setting == "unplaced"
            or (form := choose(["article", "article", "lone", "unplaced"])) == "unplaced"
        ):
            is_named = choose([True, False])
            read = [
                read_sentence(t, lang, doc_id=f"{name} {n}" * is_named) for n, t in enumerate(told + texts)
            ]
        elif form == "lone":
            read = [read_sentence(text, lang, 0, 1, f"{name} {n}") for n, text in enumerate(told + texts)]
        else:
            length, doc_id = choose(_LENGTHS), choose([name, "later", "later"])
            first = len(told) * (doc_id == name)
            read = [read_sentence(text, lang, at, len(told), name) for at, text in enumerate(told)]
            read += [
                read_sentence(t, lang, first + choose(range(length)), first + length, doc_id) for t in texts
            ]
        return read[: len(told)], read[len(told) :]

    def _row(
        self,
        context: Context,
        example: Example,
        names: tuple[str, ...],
        labels: Labels,
        place: int,
        told: int,
    ) -> Iterator[_Row]:
        """The fields of `Taught`, unless it is boilerplate."""
        evidence = context.measure(example.sentence, remember=names[0] != LESSONS)
        if not evidence.is_empty:
            sources, changes = (self._recipe.slots(pairs, evidence.features) for pairs in (Sources, Changes))
            denies, replaces = labels.denies(place, told, sources), labels.replaces(place, told, changes)
            if (
                names[0] == LESSONS
            ):  # they are not written as articles, and those seldom take back what they say
                denies = np.where(sources[:, Sources.columns.index("is_own")], nan, denies).tolist()
                replaces = np.where(changes[:, Changes.columns.index("is_own")], nan, replaces).tolist()
            answers = example.novel, example.key, example.alone
            yield (
                evidence.features.astype(np.float32),
                *names,
                example.label or "",
                evidence.certain is not None,
                *(nan if answer is None else float(answer) for answer in answers),
                labels.retells(place, told, sources),
                denies,
                replaces,
            )
