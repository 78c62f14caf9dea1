"""A full-text index of one table's rows. It holds keys, which are hashes, and never the words."""

import sqlite3
from collections.abc import Iterable, Sequence

from newsieve.state.store.slots import fill_slots


class WordIndex:
    """The table has an `id`, and a `slot` for the row's keys, which FTS5 must be given again to delete it."""

    def __init__(self, db: sqlite3.Connection, table: str) -> None:
        self._db, self._table, self.name = db, table, f"{table}_words"

    @staticmethod
    def schema(table: str) -> str:
        return f"""
        CREATE VIRTUAL TABLE {table}_words
            USING fts5(keys, content='', detail=none, columnsize=0, tokenize=ascii);
        CREATE TRIGGER {table}_removed AFTER DELETE ON {table} BEGIN
            INSERT INTO {table}_words ({table}_words, rowid, keys)
                SELECT 'delete', old.id, value FROM slots WHERE slot = old.slot;
            INSERT INTO free SELECT length(value), slot FROM slots WHERE slot = old.slot;
        END;
        """

    def add(self, rows: Sequence[tuple[Sequence[object], Iterable[str]]]) -> None:
        """Each is the table's columns before `slot`, and the keys. Rising ids are quickest."""
        if not rows:
            return
        values = [f"{' '.join(sorted(keys))} ".encode() for _, keys in rows]
        filled = [(*row, slot) for (row, _), slot in zip(rows, fill_slots(self._db, values), strict=True)]
        self._db.executemany(f"INSERT INTO {self._table} VALUES ({', '.join('?' * len(filled[0]))})", filled)
        self._db.executemany(
            f"INSERT INTO {self.name} (rowid, keys) VALUES (?, ?)",
            [(row[0], value) for row, value in zip(filled, values, strict=True)],
        )

    def keys_in(self, slot: int) -> list[str]:
        (value,) = self._db.execute("SELECT value FROM slots WHERE slot = ?", (slot,)).fetchone() or (b"",)
        return bytes(value).rstrip(b"\0").decode().split()

    def rewrite(self) -> None:
        """A deletion only adds a note to the index. This leaves out both the note and what it deletes."""
        self._db.execute(f"INSERT INTO {self.name} ({self.name}) VALUES ('optimize')")


def matching(alternatives: Iterable[Sequence[set[str]]]) -> str:
    """An FTS5 query for rows that have, for any of these, a key from each of its sets."""
    wholes = [
        " AND ".join(sorted({f"({' OR '.join(sorted(keys))})" for keys in needs}))
        for needs in alternatives
        if needs
    ]
    return " OR ".join(f"({whole})" for whole in wholes) or "none"  # which is too short for a key
