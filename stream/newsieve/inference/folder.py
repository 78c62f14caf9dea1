"""Finding a model folder, and reading its `manifest.json`."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from newsieve.errors import ModelError

MANIFEST, GRAPH, VECTORS = "manifest.json", "model.onnx", "vectors.npz"
SHIPPED = ("default", "lee", "gamon")
_CURE = "upgrade newsieve, or train the model again with this version"


def shipped_folder(name: str) -> Path:
    """Inside the package once installed; beside `stream/` in a checkout."""
    package = Path(__file__).parent.parent
    checkout = package.parent.parent / "models" if package.parent.name == "stream" else package / "models"
    return checkout / name


def find_folder(name_or_folder: str | os.PathLike[str]) -> Path:
    folder = shipped_folder(str(name_or_folder)) if name_or_folder in SHIPPED else Path(name_or_folder)
    if not (folder / MANIFEST).is_file():
        raise ModelError(f"no model at {folder}: give {', '.join(SHIPPED)}, or a folder with a {MANIFEST}")
    return folder


@contextmanager
def reading(folder: Path) -> Iterator[dict[str, Any]]:
    """Gives the manifest, and explains what goes wrong in using it."""
    try:
        yield orjson.loads((folder / MANIFEST).read_text(encoding="utf-8-sig"))
    except ModelError as error:
        raise ModelError(f"the model in {folder} does not fit this newsieve: {error}; {_CURE}") from None
    except KeyError as error:
        raise ModelError(f"{folder / MANIFEST} lacks the field {error}") from None
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise ModelError(f"cannot read the model in {folder}: {error}") from None
