"""A model folder: `manifest.json`, `model.onnx`, and perhaps `vectors.npz` and `boilerplate.onnx`.

`stories/assigner.py` reads the part that assigns stories.
"""

import os
from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from newsieve.compiled import Floats
from newsieve.errors import ModelError
from newsieve.inference.folder import GRAPH, VECTORS, find_folder, reading
from newsieve.inference.sessions import open_session, run
from newsieve.inference.vectors import NO_VECTORS, load_vectors
from newsieve.novelty.features.recipe import BUNDLES, FAMILIES, Recipe, needs_vectors
from newsieve.novelty.features.wording import Wording
from newsieve.novelty.judges.boilerplate import BoilerplateScreen
from newsieve.novelty.judges.claims import verdicts_from
from newsieve.novelty.judges.judge import Case, Verdict
from newsieve.text.terms import PIPELINE, read_sentence

FORMAT = 1
BOILERPLATE_GRAPH = "boilerplate.onnx"


class Graphs(NamedTuple):
    """A model's ONNX. `novelty` gives `score`, and what it was fitted for of those in claims.py."""

    novelty: bytes
    boilerplate: bytes | None = None


class Model:
    """The `Judge` of `default`, `lee` and `gamon`, which read only a case's evidence."""

    def __init__(self, name: str, recipe: Recipe, graphs: Graphs) -> None:
        self.name = name
        self.recipe = recipe
        self._graphs = graphs
        self._novelty = open_session(graphs.novelty)
        self.screen = BoilerplateScreen(graphs.boilerplate)
        self._outputs = [output.name for output in self._novelty.get_outputs()]

    @cached_property
    def digest(self) -> str:
        """Tells apart models that were trained under one name, wherever their folders are."""
        digest, recipe = blake2b(digest_size=16), self.recipe
        digest.update(orjson.dumps([self.name, recipe.families, sorted(recipe.constants.items())]))
        for part in (*self._graphs, str(recipe.averaging).encode(), recipe.vectors.table.tobytes()):
            digest.update(part or b"")
        return digest.hexdigest()

    def predict(self, features: Floats) -> Floats:
        """The probability that each row's sentence is novel."""
        return run(self._novelty, ["score"], features)[0].reshape(len(features))

    def judge(self, cases: Sequence[Case]) -> list[Verdict]:
        measured = [case.evidence for case in cases]
        features = np.array([evidence.features for evidence in measured])
        outputs = dict(zip(self._outputs, run(self._novelty, self._outputs, features), strict=True))
        return verdicts_from(outputs, features, measured, self.recipe)


def load_model(name_or_folder: str | os.PathLike[str]) -> Model:
    with reading(folder := find_folder(name_or_folder)) as manifest:
        recipe = _recipe(manifest, folder)
        name = f"{manifest['name']}@{manifest['version']}"[:200]
        graphs = Graphs((folder / GRAPH).read_bytes(), _boilerplate_graph(manifest, folder))
    try:
        model = Model(name, recipe, graphs)
        model.screen([read_sentence("", "en")])
        trial = model.predict(np.zeros((2, len(recipe.columns))))
    except Exception as error:  # onnxruntime's errors share no narrower base
        expected = f"{len(recipe.columns)} features that its manifest lists"
        files = f"{folder / GRAPH}{f' or {BOILERPLATE_GRAPH}' if graphs.boilerplate else ''}"
        raise ModelError(f"{files} does not run on the {expected}: {' '.join(str(error).split())}") from None
    if not ((trial >= 0) & (trial <= 1)).all():
        raise ModelError(f"{folder / GRAPH} does not give probabilities")
    return model


def describe(name: str, version: int, recipe: Recipe, graphs: Graphs) -> dict[str, Any]:
    """The manifest of a model."""
    defaults = {k: v for family in recipe.families for k, v in FAMILIES[family].defaults.items()}
    return {
        "format": FORMAT,
        "name": name,
        "version": version,
        "text_pipeline": PIPELINE,
        "features": {family: list(FAMILIES[family].columns) for family in recipe.families},
        "constants": {**defaults, **recipe.constants},
        "averaging": recipe.averaging,
        **({"boilerplate": {Wording.name: list(Wording.columns)}} if graphs.boilerplate else {}),
    }


def _recipe(manifest: dict[str, Any], folder: Path) -> Recipe:
    if manifest["format"] != FORMAT:
        raise ModelError(f"its manifest has format {manifest['format']!r}, not {FORMAT}")
    if manifest["text_pipeline"] != PIPELINE:
        raise ModelError(f"it needs the text pipeline {manifest['text_pipeline']!r}, not {PIPELINE!r}")
    families: tuple[str, ...] = ()
    for listed, columns in manifest["features"].items():
        members = BUNDLES.get(listed, (listed,))
        if not FAMILIES.keys() >= set(members):
            raise ModelError(f"it needs the unknown features {listed!r}")
        if list(columns) != [column for member in members for column in FAMILIES[member].columns]:
            raise ModelError(f"it lists other columns for the features {listed!r}")
        families += members
    for name, value in manifest["constants"].items():
        if not isinstance(value, int | float) or not (0 < value <= 1000 or (name, value) == ("beta", 0)):
            raise ModelError(f"its constant {name!r} is not a number between 0 and 1000")
    return Recipe(
        families,
        {name: float(value) for name, value in manifest["constants"].items()},
        float(manifest["averaging"]),
        load_vectors(folder / VECTORS) if needs_vectors(families) else NO_VECTORS,
    )


def _boilerplate_graph(manifest: dict[str, Any], folder: Path) -> bytes | None:
    if "boilerplate" not in manifest:
        return None
    if manifest["boilerplate"] != {Wording.name: list(Wording.columns)}:
        raise ModelError(f"it tells boilerplate by other features than {Wording.name!r}")
    if not (graph := (folder / BOILERPLATE_GRAPH).read_bytes()):
        raise ValueError(f"{BOILERPLATE_GRAPH} is empty")
    return graph
