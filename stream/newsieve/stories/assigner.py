"""The part of a model folder that assigns stories: `stories.onnx`, and its columns in the manifest."""

import os
from functools import cache
from hashlib import blake2b

import numpy as np

from newsieve.compiled import Floats, Ints
from newsieve.errors import ModelError
from newsieve.inference.folder import VECTORS, find_folder, reading, shipped_folder
from newsieve.inference.sessions import open_session
from newsieve.inference.vectors import load_vectors
from newsieve.stories.likeness import COLUMNS

STORIES_GRAPH = "stories.onnx"


class Assigner:
    """A `PairScorer`."""

    def __init__(self, graph: bytes, width: int = len(COLUMNS)) -> None:
        self._width = width
        self.digest = blake2b(graph, digest_size=16).hexdigest()
        self._session = open_session(graph)

    def __call__(self, features: Floats) -> Floats:
        """Rounded, so that a processor's last digits decide no tie."""
        scores: Floats = self._session.run(["score"], {"features": features[:, : self._width]})[0]
        return scores[:, 0].round(6)


@cache
def word_ranks() -> Ints:
    """English words by frequency. Every model takes the shipped list, since its own vectors may be any."""
    return load_vectors(shipped_folder("default") / VECTORS).rows_by_key


def load_assigner(name_or_folder: str | os.PathLike[str]) -> Assigner:
    """A folder without that part uses the shipped one."""
    with reading(folder := find_folder(name_or_folder)) as manifest:
        if "stories" not in manifest and folder != shipped_folder("default"):
            return load_assigner("default")
        if (columns := manifest["stories"]["features"]) != list(COLUMNS[: len(columns)]):
            raise ModelError("it assigns stories by other features")
        graph = (folder / STORIES_GRAPH).read_bytes()
    try:
        trial = (assigner := Assigner(graph, len(columns)))(np.zeros((2, len(COLUMNS))))
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise ModelError(f"{folder / STORIES_GRAPH} does not run: {' '.join(str(error).split())}") from None
    if not ((trial >= 0) & (trial <= 1)).all():
        raise ModelError(f"{folder / STORIES_GRAPH} does not give probabilities")
    return assigner
