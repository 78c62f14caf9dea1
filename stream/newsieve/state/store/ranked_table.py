"""A small table of values, found by key or in order of rank."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from newsieve.state.store.database import checksum, verified


class Item(NamedTuple):
    key: bytes
    rank: int
    value: bytes


class RankedTable:
    def __init__(self, db: sqlite3.Connection, name: str) -> None:
        self._db, self._name = db, name

    @staticmethod
    def schema(name: str) -> str:
        return f"""
        CREATE TABLE {name} (key BLOB PRIMARY KEY, rank INTEGER, value BLOB, checksum INTEGER) WITHOUT ROWID;
        CREATE INDEX {name}_by_rank ON {name} (rank);
        """

    def __iter__(self) -> Iterator[Item]:
        return self._select("ORDER BY rank, key")

    def get(self, key: bytes) -> Item | None:
        return next(self._select("WHERE key = ?", key), None)

    def first(self) -> Item | None:
        return next(self._select("ORDER BY rank LIMIT 1"), None)

    def put(self, items: Iterable[tuple[bytes, int, bytes]]) -> None:
        rows = ((*item, checksum(*item)) for item in items)
        self._db.executemany(f"INSERT OR REPLACE INTO {self._name} VALUES (?, ?, ?, ?)", rows)

    def remove(self, keys: Iterable[bytes]) -> None:
        self._db.executemany(f"DELETE FROM {self._name} WHERE key = ?", ((key,) for key in keys))

    def take(self, rank: int) -> list[Item]:
        """Remove and return the items up to a rank."""
        items = list(self._select("WHERE rank <= ? ORDER BY rank, key", rank))
        if items:
            self._db.execute(f"DELETE FROM {self._name} WHERE rank <= ?", (rank,))
        return items

    def clear(self) -> None:
        """Unlike `remove`, this zeroes whole pages, and so any copies that moving the rows left behind."""
        self._db.execute(f"DELETE FROM {self._name}")

    def _select(self, clauses: str, *values: bytes | int) -> Iterator[Item]:
        query = f"SELECT key, rank, value, checksum FROM {self._name} {clauses}"
        for key, rank, value, expected in self._db.execute(query, values):
            yield Item(key, rank, verified(key, rank, value, expected))
