"""Corpora as rows of features, computed by the code that scores."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Floats, Longs
from newsieve.errors import InputError
from newsieve.novelty.context import Context
from newsieve.novelty.features.evidence import Evidence
from newsieve.novelty.features.recipe import Recipe
from newsieve.training.corpora.corpus import Story, corpus_files, read_events
from newsieve.training.corpora.sheets import Labelling
from newsieve.training.corpora.trec import is_trec, read_trec

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Rows:
    """One row for each judged sentence."""

    features: Floats
    novel: Mask
    certain: Floats  # NaN where the model decides
    story: Longs
    corpus: Longs

    def __len__(self) -> int:
        return len(self.novel)

    def __getitem__(self, chosen: Mask | Longs) -> "Rows":
        return Rows(*(getattr(self, column.name)[chosen] for column in fields(self)))

    @property
    def undecided(self) -> "Rows":
        return self[np.isnan(self.certain)]

    @classmethod
    def of(cls, judged: Sequence[tuple[Evidence, bool, int, int]], width: int) -> "Rows":
        return cls(
            np.array([row[0].features for row in judged]).reshape(len(judged), width),
            np.array([row[1] for row in judged], bool),
            np.array([np.nan if row[0].certain is None else row[0].certain for row in judged]),
            np.array([row[2] for row in judged], np.int64),
            np.array([row[3] for row in judged], np.int64),
        )


def read_corpora(
    paths: Iterable[Path], distrusted: Collection[str] = (), labelling: Labelling | None = None
) -> list[Story]:
    """Each file is a corpus, as is a folder of TREC Novelty files. The `distrusted` have unsound repeats."""
    stories: list[Story] = []
    for path in paths:
        for source in [path] if is_trec(path) else corpus_files(path):
            name = source.name.split(".")[0] or "input"
            if any(story.corpus == name for story in stories):
                name = str(source)
            read = (
                read_trec(source, name)
                if source.is_dir()
                else read_events(source, name, labelling or Labelling())
            )
            judged = [story for story in read if any(example.is_judged for example in story.examples)]
            if not judged:
                raise InputError(f"{source}: no sentence has `novel` set to true or false")
            stories += judged
    if unknown := set(distrusted).difference(corpus_names(stories)):
        raise InputError(
            f"no corpus is named {min(unknown)!r}; there are: {', '.join(corpus_names(stories))}"
        )
    return [
        replace(story, teaches="only what is novel")
        if story.corpus in distrusted and story.teaches == "all"
        else story
        for story in stories
    ]


def corpus_names(stories: Sequence[Story]) -> list[str]:
    return list(dict.fromkeys(story.corpus for story in stories))


def extract(stories: Sequence[Story], recipe: Recipe) -> Rows:
    corpora = corpus_names(stories)
    judged = []
    for number, story in enumerate(stories):
        context = Context(recipe)
        for example in story.examples:
            if example.novel is None:
                context.add(example.sentence)
            else:
                evidence = context.measure(example.sentence, remember=True)
                judged.append((evidence, example.novel, number, corpora.index(story.corpus)))
    return Rows.of(judged, len(recipe.columns))


def deal_folds(rows: Rows, folds: int, seed: int, kin: Longs | None = None) -> Longs:
    """Each row's fold. Whole topics are dealt out in turn, corpus by corpus, each with its kin."""
    random = np.random.default_rng(seed)
    order = np.concatenate(
        [
            random.permutation(np.unique(rows.story[rows.corpus == corpus]))
            for corpus in np.unique(rows.corpus)
        ]
    )
    if kin is None or len(np.unique(kin[order])) < folds:  # or they are too few to keep together
        kin = np.arange(rows.story.max() + 1)
    dealt = list(dict.fromkeys(kin[order].tolist()))
    fold_of = np.zeros(len(kin), np.int64)
    fold_of[dealt] = np.arange(len(dealt)) % folds
    return fold_of[kin[rows.story]]
