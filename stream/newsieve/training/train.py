"""From labelled corpora to a model folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from newsieve.errors import InputError
from newsieve.scoring.model import BOILERPLATE_GRAPH, GRAPH, MANIFEST, VECTORS, describe, save_vectors
from newsieve.training.corpus import Story
from newsieve.training.dataset import Rows, corpus_names, extract
from newsieve.training.measures import best_threshold, by_corpus, overall
from newsieve.training.methods import Method
from newsieve.training.trials import Progress, cross_validation, try_method

FOLDS = 5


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
    (folder / GRAPH).write_bytes(graphs.novelty)
    if graphs.boilerplate:
        (folder / BOILERPLATE_GRAPH).write_bytes(graphs.boilerplate)
    if method.recipe.vectors.words:
        save_vectors(folder / VECTORS, method.recipe.vectors)
    (folder / MANIFEST).write_bytes(
        orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
    )
    return manifest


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
