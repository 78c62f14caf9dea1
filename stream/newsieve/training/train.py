"""From labelled corpora to a model folder."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from newsieve.errors import InputError, ModelError
from newsieve.inference.folder import GRAPH, MANIFEST, VECTORS, reading, shipped_folder
from newsieve.inference.vectors import load_vectors, save_vectors
from newsieve.novelty.judges.model import BOILERPLATE_GRAPH, describe
from newsieve.stories.assigner import STORIES_GRAPH
from newsieve.stories.likeness import COLUMNS
from newsieve.training.corpora.corpus import Story
from newsieve.training.corpora.dataset import Rows, corpus_names, extract
from newsieve.training.evaluation.measures import best_threshold, by_corpus, overall
from newsieve.training.evaluation.trials import Progress, cross_validation, try_method
from newsieve.training.novelty.methods import Method
from newsieve.training.stories.assigner import fit
from newsieve.training.stories.grouping import Labelled

FOLDS = 5
_VECTORS_TERMS = "NOTICE", "LICENSE.vectors"  # which go wherever the shipped vectors do


def train(
    method: Method,
    stories: Sequence[Story],
    folder: Path,
    name: str,
    version: int,
    seed: int,
    progress: Progress,
) -> dict[str, Any]:
    """Returns the manifest. The folder changes only once the model is complete."""
    progress(f"{method.name}: features")
    rows = extract(stories, method.recipe)
    progress(f"{method.name}: fitting")
    graphs = method.train(rows, stories, seed)
    manifest = describe(name, version, method.recipe, graphs)
    manifest["training"] = {
        "method": method.name,
        "seed": seed,
        "corpora": corpus_names(stories),
        "distrusted_repeats": corpus_names([story for story in stories if story.teaches != "all"]),
        "topics": len(stories),
        "novel": int(rows.novel.sum()),
        "repeats": int((~rows.novel).sum()),
        "thresholds": _advise(method, rows, stories, seed, progress),
    }
    folder.mkdir(parents=True, exist_ok=True)
    with suppress(ModelError), reading(folder) as before:  # the folder's other part stays
        manifest["stories"] = before["stories"]
    (folder / GRAPH).write_bytes(graphs.novelty)
    if graphs.boilerplate:
        (folder / BOILERPLATE_GRAPH).write_bytes(graphs.boilerplate)
    if method.recipe.vectors.words:
        save_vectors(folder / VECTORS, method.recipe.vectors)
        if np.array_equal(
            method.recipe.vectors.table, load_vectors(shipped_folder("default") / VECTORS).table
        ):
            _copy_shipped("default", _VECTORS_TERMS, folder)
    _write_manifest(folder, manifest)
    return manifest


def train_stories(
    corpora: Mapping[str, Sequence[Labelled]], seed: int, progress: Progress
) -> tuple[bytes, dict[str, Any]]:
    """The part that assigns stories, and what the manifest says of it."""
    graph = fit(list(corpora.values()), seed, progress).graph()
    training = {
        "seed": seed,
        "corpora": list(corpora),
        "articles": sum(bool(each.label) for corpus in corpora.values() for each in corpus),
        "stories": sum(len({each.label for each in corpus} - {None}) for corpus in corpora.values()),
    }
    return graph, {"features": list(COLUMNS), "training": training}


def save_stories(
    graph: bytes, part: dict[str, Any], folder: Path, base: str, name: str, version: int
) -> None:
    """Into the folder's model or, if it has none, into a copy of the shipped model `base`."""
    has_model = (folder / MANIFEST).exists()
    with reading(folder if has_model else shipped_folder(base)) as found:
        manifest = {**found, "stories": part}
    if not has_model:
        folder.mkdir(parents=True, exist_ok=True)
        manifest |= {"name": name, "version": version}
        _copy_shipped(base, (GRAPH, BOILERPLATE_GRAPH, VECTORS, *_VECTORS_TERMS), folder)
    (folder / STORIES_GRAPH).write_bytes(graph)
    _write_manifest(folder, manifest)


def _copy_shipped(model: str, files: Sequence[str], folder: Path) -> None:
    for file in files:
        if (shipped := shipped_folder(model) / file).exists():
            (folder / file).write_bytes(shipped.read_bytes())


def _write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    (folder / MANIFEST).write_bytes(
        orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    )


def _advise(
    method: Method, rows: Rows, stories: Sequence[Story], seed: int, progress: Progress
) -> list[dict[str, Any]]:
    """Thresholds for three aims, from held-out scores. Empty if there are too few topics to hold any out."""
    try:
        trial = try_method(
            method, rows, stories, cross_validation(rows, stories, FOLDS, seed), seed, progress
        )
    except InputError:
        return []
    aims = {
        "the default": 0.5,
        "best F": best_threshold(rows, trial.scores),
        "keep 95% of novel sentences": float(np.quantile(trial.scores[rows.novel], 0.05, method="lower"))
        - 1e-4,
    }
    advice = []
    for aim, exact in aims.items():
        threshold = round(max(exact, 0.0), 4)
        measured = overall(by_corpus(rows, trial.scores, trial.scores > threshold))
        advice.append(
            {
                "aim": aim,
                "threshold": threshold,
                **{k: round(measured[k], 3) for k in ("f", "precision", "recall")},
            }
        )
    return advice
