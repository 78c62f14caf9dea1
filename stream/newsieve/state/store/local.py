"""All that one machine keeps, in one file, so that one transaction covers it. It is the only copy.

The schema is a released format. To change it, raise `FORMAT`, and add the step to `_MIGRATIONS`.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from secrets import token_hex
from typing import Self
from weakref import finalize

import msgspec
from filelock import FileLock, Timeout

from newsieve.errors import FolderInUseError, StoreError
from newsieve.state.exports import StageClocks
from newsieve.state.store import catalogue, histories, polled, slots
from newsieve.state.store.catalogue import Catalogue
from newsieve.state.store.database import DamageError, connect, delete_files, empty_log, explained
from newsieve.state.store.histories import Histories
from newsieve.state.store.polled import Polled
from newsieve.state.store.ranked_table import RankedTable

FORMAT = 1
FILE = "newsieve.sqlite"
_APPLICATION = int.from_bytes(b"nwsv")
_MIGRATIONS: dict[int, str] = {}  # the SQL that leads on from each earlier format
_STORIES = "story_"
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
{slots.SCHEMA} {histories.schema()} {catalogue.SCHEMA} {histories.schema(_STORIES)} {polled.SCHEMA}
{RankedTable.schema("about")}
"""


class About(msgspec.Struct):
    id: str
    times: dict[str, StageClocks]  # by stage


class LocalStore:
    """Use it inside `guarded`, from one thread at a time."""

    def __init__(self, folder: Path, unlock: Callable[[], None] = lambda: None) -> None:
        """See `open` and `snapshot`."""
        self.folder, self.path = folder, folder / FILE
        self.has_erased = False  # text that the write-ahead log or the file still has
        with self.guarded():
            if not self.path.stat().st_size:  # which SQLite would take for a new one
                raise DamageError("it is empty")
            db = self._db = connect(self.path, is_only_copy=True)
        self.close = finalize(self, _close, db, unlock)
        self.topics, self.stories = Catalogue(db), Histories(db, _STORIES)
        self.polled, self._about = Polled(db), RankedTable(db, "about")

    @classmethod
    def open(cls, folder: Path) -> Self:
        """As its one writer. A folder that holds no state gets an empty one."""
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            (lock := _lock_of(folder)).acquire(timeout=0.5)  # `is_in_use` takes it for a moment
        except Timeout:
            raise FolderInUseError(
                f"{folder} is in use by another `newsieve serve`, `score` or `Scorer`; stop that one, or "
                "give this one another state folder"
            ) from None
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise StoreError(f"cannot keep the state in {folder}: {cause}") from None
        store = None
        try:
            if not holds_state(folder):
                _create(folder)
            store = cls(folder, lock.release)
            with store.guarded():
                for older in range(store._format(), FORMAT):
                    step = f"BEGIN; {_MIGRATIONS[older]}; PRAGMA user_version = {older + 1}; COMMIT;"
                    store._db.executescript(step)
                store.rollback()
        except BaseException:
            (store.close if store else lock.release)()
            raise
        store.has_erased = True  # by a process that was killed before it could empty the log
        return store

    @classmethod
    @contextmanager
    def snapshot(cls, folder: Path) -> Iterator[Self]:
        """To read the last commit, whatever a writer does meanwhile."""
        if not holds_state(folder):
            raise StoreError(f"{folder} holds no state of `serve` or `score`; check --state-dir")
        with closing(store := cls(folder)), store.guarded():
            if store._format() < FORMAT:
                cls.open(folder).close()
            store._db.execute("BEGIN")
            store._read_about()
            yield store

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turns SQLite's errors into `StoreError`."""
        try:
            with explained(self.path):
                yield
        except FileNotFoundError as error:
            if error.filename != str(self.path):
                raise
            raise _damaged(self.path, "it is missing, though its write-ahead log is there") from None
        except DamageError as error:
            raise _damaged(self.path, str(error)) from None

    def check(self) -> None:
        """Read all of it, so that damage shows now, while a backup may still be good."""
        if (found := self._db.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
            raise DamageError(" ".join(str(found).split()))
        self.topics.check()
        self.stories.check()
        self.polled.check()

    def commit(self) -> None:
        if self._db.in_transaction:
            self._about.put([(b"", 0, msgspec.json.encode(self.about))])
            self._db.commit()
        if self.has_erased:  # unless a snapshot is being read, in which case the next commit tries again
            self.has_erased = not empty_log(self._db)

    def rollback(self) -> None:
        self._db.rollback()
        self._read_about()

    def copy_to(self, folder: Path) -> None:
        """Make an empty folder a copy of this one. The copy has its name only once it is whole and sound."""
        folder.mkdir(0o700, parents=True, exist_ok=True)
        with _drafted(folder) as draft, self.guarded(), closing(sqlite3.connect(draft)) as copy:
            self.check()
            with explained(folder / FILE):
                self._db.backup(copy)

    def _format(self) -> int:
        ((application, found),) = self._db.execute("SELECT * FROM pragma_application_id, pragma_user_version")
        if application != _APPLICATION or found < 1:
            raise DamageError("newsieve did not write it")
        if found > FORMAT:
            raise StoreError(f"{self.path} has format {found}; run a newer newsieve on it")
        return int(found)

    def _read_about(self) -> None:
        if not (item := self._about.get(b"")):
            raise DamageError("it does not say how far it has got")
        self.about = msgspec.json.decode(item.value, type=About)


def holds_state(folder: Path) -> bool:
    return any((folder / name).exists() for name in (FILE, f"{FILE}-wal"))


def is_in_use(folder: Path) -> bool:
    with suppress(OSError):
        try:
            with _lock_of(folder).acquire(blocking=False):
                return False
        except Timeout:
            return True
    return False


def _lock_of(folder: Path) -> FileLock:
    return FileLock(folder / "newsieve.lock", thread_local=False)


def _create(folder: Path) -> None:
    about = About(token_hex(8), {stage: StageClocks(end=1) for stage in ("novelty", "stories")})
    with (
        _drafted(folder) as draft,
        explained(folder / FILE),
        closing(connect(draft, is_only_copy=True)) as db,
    ):
        db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
        RankedTable(db, "about").put([(b"", 0, msgspec.json.encode(about))])
        db.commit()
        empty_log(db)


@contextmanager
def _drafted(folder: Path) -> Iterator[Path]:
    """So that a file by the real name is never a half-made one, and can be called damaged if it seems so."""
    delete_files(draft := folder / f"{FILE}.part")
    try:
        draft.touch(0o600)
        yield draft
        draft.replace(folder / FILE)
        if os.name == "posix":
            os.fsync(descriptor := os.open(folder, os.O_RDONLY))
            os.close(descriptor)
    finally:
        delete_files(draft)


def _close(db: sqlite3.Connection, unlock: Callable[[], None]) -> None:
    db.close()
    unlock()


def _damaged(path: Path, cause: str) -> StoreError:
    return StoreError(
        f"{path} is damaged ({cause}). It has been left as it is: restore the folder from a backup, or move "
        "it away to start afresh"
    )
