"""A model folder: `manifest.json`, `model.onnx` and, if its features need them, `vectors.npz`."""

import os
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from newsieve.compiled import Floats
from newsieve.errors import ModelError
from newsieve.features.recipe import BUNDLES, FAMILIES, Recipe, needs_vectors
from newsieve.features.vectors import NO_VECTORS, Vectors
from newsieve.scoring.runtime import open_session
from newsieve.text.terms import PIPELINE

FORMAT = 1
MANIFEST, GRAPH, VECTORS = "manifest.json", "model.onnx", "vectors.npz"
SHIPPED = ("default", "lee", "gamon")
_CURE = "upgrade newsieve, or train the model again with this version"
_ROWS_PER_CALL = 512  # bounds the memory of a kernel matrix


class Model:
    def __init__(self, name: str, recipe: Recipe, graph: bytes) -> None:
        self.name = name
        self.recipe = recipe
        self._session = open_session(graph)

    def predict(self, features: Floats) -> Floats:
        """The probability that each row's sentence is novel."""
        if len(features) > _ROWS_PER_CALL:
            starts = range(0, len(features), _ROWS_PER_CALL)
            return np.concatenate([self.predict(features[at : at + _ROWS_PER_CALL]) for at in starts])
        return np.asarray(self._session.run(["score"], {"features": features})[0]).reshape(len(features))


def shipped_folder(name: str) -> Path:
    """Inside the package once installed; beside `stream/` in a checkout."""
    package = Path(__file__).parent.parent
    checkout = package.parent.parent / "models" if package.parent.name == "stream" else package / "models"
    return checkout / name


def load_model(name_or_folder: str | os.PathLike[str]) -> Model:
    folder = shipped_folder(str(name_or_folder)) if name_or_folder in SHIPPED else Path(name_or_folder)
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"no model at {folder}: give {', '.join(SHIPPED)}, or a folder with a {MANIFEST}")
    try:
        manifest = orjson.loads((folder / MANIFEST).read_text(encoding="utf-8-sig"))
        recipe = _recipe(manifest, folder)
        name, graph = f"{manifest['name']}@{manifest['version']}"[:200], (folder / GRAPH).read_bytes()
    except ModelError as error:
        raise ModelError(f"the model in {folder} does not fit this newsieve: {error}; {_CURE}") from None
    except KeyError as error:
        raise ModelError(f"{folder / MANIFEST} lacks the field {error}") from None
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise ModelError(f"cannot read the model in {folder}: {error}") from None
    try:
        model = Model(name, recipe, graph)
        trial = model.predict(np.zeros((2, len(recipe.columns))))
    except Exception as error:  # onnxruntime's errors share no narrower base
        expected = f"{len(recipe.columns)} features that its manifest lists"
        raise ModelError(
            f"{folder / GRAPH} does not run on the {expected}: {' '.join(str(error).split())}"
        ) from None
    if not ((trial >= 0) & (trial <= 1)).all():
        raise ModelError(f"{folder / GRAPH} does not give probabilities")
    return model


def describe(name: str, version: int, recipe: Recipe) -> dict[str, Any]:
    """The manifest of a model with this recipe."""
    defaults = {k: v for family in recipe.families for k, v in FAMILIES[family].defaults.items()}
    return {
        "format": FORMAT,
        "name": name,
        "version": version,
        "text_pipeline": PIPELINE,
        "features": {family: list(FAMILIES[family].columns) for family in recipe.families},
        "constants": {**defaults, **recipe.constants},
        "averaging": recipe.averaging,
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


def load_vectors(path: Path) -> Vectors:
    try:
        with np.load(path) as stored:
            words = stored["words"].tobytes().decode().split("\n")
            vectors = Vectors(words, np.ascontiguousarray(stored["table"], np.int8), float(stored["scale"]))
    except (KeyError, EOFError, zipfile.BadZipFile) as error:
        raise ValueError(f"{path.name} is damaged ({error})") from None
    if vectors.table.ndim != 2 or len(vectors.table) != len(words):
        raise ValueError(f"{path.name} does not hold one vector for each word")
    return vectors


def save_vectors(path: Path, vectors: Vectors) -> None:
    words = np.frombuffer("\n".join(vectors.words).encode(), np.uint8)
    np.savez_compressed(path, words=words, table=vectors.table, scale=vectors.scale)
