"""The state folder: a file for each partition, which workers on one machine can hand to each other."""

import logging
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

from newsieve.errors import StoreError
from newsieve.state.store.database import delete_files
from newsieve.state.store.store import Store

log = logging.getLogger(__name__)


class StateFolder:
    def __init__(self, root: Path | None, name: str) -> None:
        """With no root, stores are in memory. `name` keeps deployments that share a root apart."""
        self.path = root and root / name
        self._unused: set[tuple[Path, int]] = set()  # as of the last sweep, each with its time
        if self.path:
            try:
                self._make(self.path)
                TemporaryFile(dir=self.path).close()
            except OSError as error:
                raise _unusable(self.path, error) from None

    def store(self, partition: int) -> Store:
        """The first copy that is free: a frozen worker may still hold one."""
        if not self.path:
            return Store(None)
        try:
            self._make(self.path)
            copies = (self.path / f"{partition}-{copy}.sqlite" for copy in count())
            return next(Store(path, lock.release) for path in copies if (lock := _try_lock(path)))
        except OSError as error:
            raise _unusable(self.path, error) from None

    def delete_spares(self, partition: int) -> None:
        """Call when a partition's store erases text, which a copy that nobody holds would keep."""
        self._for_each_unheld(f"{partition}-*.sqlite", _delete)

    def sweep(self) -> None:
        """Delete files that nobody has used since the last sweep. They may hold text that was forgotten."""
        before, self._unused = self._unused, set()

        def delete_or_note(path: Path) -> None:
            if (seen := (path, path.stat().st_mtime_ns)) in before:
                _delete(path)
            else:
                self._unused.add(seen)

        self._for_each_unheld("*.sqlite", delete_or_note)

    def _for_each_unheld(self, pattern: str, act: Callable[[Path], None]) -> None:
        """Act on the files that no worker holds, each under its lock."""
        try:
            for path in self.path.glob(pattern) if self.path else ():
                if lock := _try_lock(path):
                    try:
                        act(path)
                    finally:
                        lock.release()
        except OSError as error:
            log.warning("cannot delete unused state in %s (%s)", self.path, error.strerror)

    @staticmethod
    def _make(path: Path) -> None:
        path.mkdir(0o700, parents=True, exist_ok=True)


def _try_lock(path: Path) -> FileLock | None:
    lock = FileLock(path.with_suffix(".lock"), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


def _delete(path: Path) -> None:
    delete_files(path)
    log.info("deleted %s, which no worker uses", path)


def _unusable(path: Path, error: OSError) -> StoreError:
    return StoreError(
        f"cannot write to {path} ({error.strerror}); point NEWSIEVE_STATE_DIR at a folder that this user may "
        "write to, or leave it unset to keep the state in memory"
    )
