"""Putting an export on the disk whole, or not at all."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from newsieve.state.exports import ExportedHistory, StageClocks, write_export


@contextmanager
def saving_export(
    path: Path,
    source: str,
    partitions: int,
    histories: Callable[[Path], Iterable[ExportedHistory]],
    times: Mapping[str, StageClocks],
) -> Iterator[Counter[str]]:
    """Yields how many histories each stage has, once they are written. `path` changes only after that.

    `histories` is given a folder to use meanwhile.
    """
    now = datetime.now(UTC).isoformat(timespec="seconds")
    about = {"input": source, "partitions": partitions, "exported": now}
    with TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as scratch:
        (draft := Path(scratch, "export")).touch(0o600)
        with draft.open("wb") as file:
            counts = write_export(file, about, histories(Path(scratch)), times)
            file.flush()
            os.fsync(file.fileno())
        yield counts
        draft.replace(path)
