"""One partition's database. What it has committed always equals the changelog up to its anchor."""

import logging
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from functools import cache
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from newsieve.state.store import catalogue, histories, slots
from newsieve.state.store.catalogue import Catalogue
from newsieve.state.store.database import DamageError, connect, delete_files, empty_log, explained
from newsieve.state.store.ranked_table import RankedTable

log = logging.getLogger(__name__)
_RANKED_TABLES = ("anchors", "checkpoints", "loose", "markers", "retired")
_SCHEMA = (
    slots.SCHEMA + histories.schema() + catalogue.SCHEMA + "".join(map(RankedTable.schema, _RANKED_TABLES))
)


def _schema_of(db: sqlite3.Connection) -> list[bytes]:
    return [sql for (sql,) in db.execute("SELECT CAST(sql AS BLOB) FROM sqlite_master ORDER BY name")]


@cache
def _own_schema() -> list[bytes]:
    """A file with any other is built again, so none is ever migrated."""
    with closing(connect(None)) as db:
        db.executescript(_SCHEMA)
        return _schema_of(db)


class Anchor(NamedTuple):
    """The last changelog record that a store includes."""

    changelog_id: str
    offset: int
    fingerprint: bytes

    @classmethod
    def at(cls, changelog_id: str, offset: int, key: bytes | None, value: bytes | None) -> "Anchor":
        return cls(changelog_id, offset, b"%d %d" % (crc32(key or b""), crc32(value or b"")))


class Store:
    """With no path it is in memory. Call `open` or `wipe` first, and use it inside `guarded`."""

    def __init__(self, path: Path | None, unlock: Callable[[], None] = lambda: None) -> None:
        self.path = path
        self.topics = self.size = 0  # as of the last commit; any thread may read them
        self.has_erased = False  # text that its files still have
        self._is_log_held = False
        self.damage: str | None = None  # what was found, until it is wiped
        self._unlock = unlock
        self._db = connect(None)

    def guarded(self) -> AbstractContextManager[None]:
        """Turns SQLite's errors into `DamageError` and `StoreError`."""
        return explained(self.path)

    def open(self) -> Anchor | None:
        """Go back to the last commit. Returns None if there is none to go on from, and it must be wiped."""
        if self.damage:
            raise DamageError(self.damage)
        if self.path:
            self._db.close()
            self._db = connect(self.path)
        self._db.rollback()
        if not (schema := _schema_of(self._db)):
            return None
        if schema != _own_schema():
            raise DamageError("its schema is not this version's")
        self._attach()
        item = self._anchors.first()
        return item and Anchor(item.key.decode(), item.rank, item.value)

    def wipe(self) -> None:
        self._db.close()
        self.damage = None
        if self.path:
            delete_files(self.path)
        self._db = connect(self.path)
        self._db.executescript(f"BEGIN; {_SCHEMA} COMMIT;")
        self._attach()

    def commit(self, anchor: Anchor | None) -> None:
        """With no anchor, nothing will go on from this commit: it only keeps the transaction small."""
        self._anchors.clear()
        if anchor:
            self._anchors.put([(anchor.changelog_id.encode(), anchor.offset, anchor.fingerprint)])
        if not self.loose.first():
            self.loose.clear()
        self._db.commit()
        self.topics, self.size = len(self.histories), self.histories.size
        if self.has_erased:  # the write-ahead log and the file still have the old pages
            was_held = self._is_log_held
            self.has_erased = self._is_log_held = not empty_log(self._db)
            if self._is_log_held and not was_held:
                log.warning("another program is reading %s, which keeps erased text there for now", self.path)

    def purge(self) -> None:
        """Rid the search index of erased words, as of the next commit. This costs time."""
        self.has_erased |= self.histories.purge()

    def close(self) -> None:
        """Whatever is not committed is dropped."""
        self._db.close()
        if self.damage and self.path:
            delete_files(self.path)
        self._unlock()

    def _attach(self) -> None:
        db = self._db
        self.histories = Catalogue(db)
        self._anchors = RankedTable(db, "anchors")
        self.checkpoints = RankedTable(db, "checkpoints")  # changelog records, ranked by position
        self.loose = RankedTable(db, "loose")  # changelog records in no history yet, ranked by offset
        self.markers = RankedTable(db, "markers")  # each topic's latest marker's key, ranked by its time
        self.retired = RankedTable(db, "retired")  # keys to delete from the changelog, in order of rank
