"""A user's word vectors: word2vec's text or binary format, or GloVe's text with no header."""

import gzip
from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np

from newsieve.compiled import Floats
from newsieve.errors import InputError
from newsieve.inference.vectors import Vectors

MAX_WORDS = 100_000  # these files list the most frequent words first


def read_word2vec(path: Path) -> Vectors:
    """Binary if the name has `.bin` in it, gzipped if it ends in `.gz`."""
    table: dict[str, Floats] = {}
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            entries = _binary(file) if ".bin" in path.suffixes else _text(file)
            for word, vector in islice(entries, MAX_WORDS):
                table.setdefault(word.casefold(), vector)
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"{path}: not readable as word2vec vectors: {error}") from None
    values = np.array(list(table.values()))
    if not values.size or not np.isfinite(values).all():
        raise InputError(f"{path}: holds no vectors, or values that are not finite")
    return Vectors.quantise(list(table), values)


def _text(file: IO[bytes] | gzip.GzipFile) -> Iterator[tuple[str, Floats]]:
    lines = (
        (number, cells)
        for number, line in enumerate(file, 1)
        if (cells := line.removeprefix(BOM_UTF8).split())
    )
    first = next(lines, None)
    if first is None:
        return
    has_header = len(first[1]) == 2 and all(cell.isdigit() for cell in first[1])
    width = int(first[1][1]) if has_header else len(first[1]) - 1
    for number, (word, *values) in lines if has_header else chain([first], lines):
        try:
            if len(values) != width:
                raise ValueError(f"{len(values)} values, not {width}")
            yield word.decode(), np.array([float(value) for value in values])
        except ValueError as error:
            raise ValueError(f"line {number}: {error} (a binary file's name must end in .bin)") from None


def _binary(file: IO[bytes] | gzip.GzipFile) -> Iterator[tuple[str, Floats]]:
    count, width = map(int, file.readline(100).split())
    for _ in range(count):
        word = b"".join(iter(lambda: file.read(1) or b" ", b" ")).strip()
        values = file.read(4 * width)
        if len(values) < 4 * width:
            raise ValueError("the file ends before its last vector")
        # word2vec itself cuts long words in the middle of a character.
        yield (
            word.decode(errors="replace").replace("\n", " "),
            np.frombuffer(values, "<f4").astype(np.float64),
        )
