"""What `train` and `evaluate` share."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from newsieve.errors import ConfigurationError

if TYPE_CHECKING:
    from newsieve.inference.vectors import Vectors

CORPUS = click.Path(exists=True, path_type=Path)
corpora_argument = click.argument("corpora", metavar="CORPUS...", nargs=-1, required=True, type=CORPUS)
seed_option = click.option("--seed", default=0, type=click.IntRange(min=0), help="Seeds folds and fitting.")
distrust_option = click.option(
    "--distrust-repeats",
    "distrusted",
    metavar="NAME",
    multiple=True,
    help="Judge this corpus's repeats, but do not learn from them. NAME is its file's, up to the first dot.",
)
label_option = click.option(
    "--label-column",
    metavar="NAME",
    help="Take the labels from this column or field, and ignore `novel`, which may be a model's own.",
)
vectors_option = click.option(
    "--vectors",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A word2vec file (text, or binary if named .bin) in place of the shipped vectors.",
)


def require_train_extra() -> None:
    if not all(map(find_spec, ("sklearn", "scipy", "onnx", "datasketch", "matplotlib", "tokenizers"))):
        raise ConfigurationError(
            "this command needs the `train` extra: in a checkout, pip install -e '.[train]'"
        )


def chosen_vectors(path: Path | None) -> "Vectors":
    from newsieve.inference.folder import VECTORS, shipped_folder
    from newsieve.inference.vectors import load_vectors
    from newsieve.training.corpora.word2vec import read_word2vec

    return read_word2vec(path) if path else load_vectors(shipped_folder("default") / VECTORS)
