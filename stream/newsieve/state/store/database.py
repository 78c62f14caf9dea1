"""The SQLite connection, and what its failures mean."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zlib import crc32

from newsieve.errors import StoreError

_PRAGMAS = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;     -- a power cut may lose commits, which the changelog has, but mixes none
PRAGMA journal_size_limit = 16000000;
PRAGMA secure_delete = ON;
PRAGMA temp_store = MEMORY;      -- the rest of a container is read-only
PRAGMA recursive_triggers = ON;  -- so that a replaced row counts as deleted
PRAGMA cell_size_check = ON;
"""
_NOT_THE_FILES_FAULT = {
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_BUSY,
}


class DamageError(Exception):
    """The store does not hold what was written to it."""


def connect(path: Path | None, *, is_only_copy: bool = False) -> sqlite3.Connection:
    """A transaction opens at the first write, and lasts until `commit`."""
    connection = sqlite3.connect(
        path or ":memory:", check_same_thread=not is_only_copy
    )  # a `Scorer` may move
    try:
        connection.executescript(_PRAGMAS + "PRAGMA synchronous = FULL;" * is_only_copy)
    except BaseException:
        connection.close()
        raise
    return connection


def empty_log(db: sqlite3.Connection) -> bool:
    """Move the write-ahead log into the file. A reader prevents that, and is not waited for."""
    ((patience,),) = db.execute("PRAGMA busy_timeout")
    db.execute("PRAGMA busy_timeout = 0").fetchall()
    ((is_busy, _, _),) = db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    db.execute(f"PRAGMA busy_timeout = {patience:d}").fetchall()
    return not is_busy


def delete_files(path: Path) -> None:
    for ending in ("", "-wal", "-shm"):
        path.with_name(path.name + ending).unlink(missing_ok=True)


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    """Tell damage from a disk that needs an operator."""
    try:
        yield
    except sqlite3.ProgrammingError:
        raise
    except UnicodeDecodeError:  # SQLite's message quotes the damage
        raise DamageError("its schema is not valid text") from None
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_FULL:
            raise StoreError(
                f"the disk of {path} is full; nothing is lost: give the state folder (NEWSIEVE_STATE_DIR) "
                "more room, and start again"
            ) from None
        if code in _NOT_THE_FILES_FAULT:
            raise StoreError(
                f"cannot use {path} ({error}); nothing is lost: check that the state folder "
                "(NEWSIEVE_STATE_DIR) is on a local disk that is not full, and that this user may write there"
            ) from None
        raise DamageError(str(error) if code else "a name is not valid text") from None


def checksum(name: bytes, number: int, value: bytes) -> int:
    """SQLite notices a broken page, but not a changed byte."""
    return crc32(value, crc32(name, number & 0xFFFFFFFF))


def verified(name: Any, number: Any, value: Any, expected: Any) -> bytes:
    try:
        if checksum(name, number, value) == expected:
            return bytes(value)
    except TypeError:
        pass
    raise DamageError("a checksum does not match")
