"""Every topic's entries. Two tables describe each topic, so damage to one shows against the other."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence

from newsieve.state.history import END
from newsieve.state.store.database import DamageError, checksum, verified
from newsieve.state.store.slots import fill_slots

SCHEMA = """
CREATE TABLE entries (
    topic TEXT, offset INTEGER, slot INTEGER, length INTEGER, checksum INTEGER, PRIMARY KEY (topic, offset)
) WITHOUT ROWID;
CREATE TABLE topics (name TEXT PRIMARY KEY, last INTEGER, count INTEGER) WITHOUT ROWID;
CREATE INDEX topics_by_last ON topics (last);
CREATE TABLE totals (topics INTEGER, bytes INTEGER);
INSERT INTO totals VALUES (0, 0);

CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
    INSERT INTO free SELECT length(value), slot FROM slots WHERE slot = old.slot;
    UPDATE topics SET count = count - 1 WHERE name = old.topic;
    UPDATE topics SET last = (SELECT max(offset) FROM entries WHERE topic = old.topic)
        WHERE name = old.topic AND last = old.offset;
    DELETE FROM topics WHERE name = old.topic AND count = 0;
    UPDATE totals SET bytes = bytes - old.length;
END;
CREATE TRIGGER topic_added AFTER INSERT ON topics BEGIN UPDATE totals SET topics = topics + 1; END;
CREATE TRIGGER topic_removed AFTER DELETE ON topics BEGIN UPDATE totals SET topics = topics - 1; END;
"""
_ENTRIES = "SELECT offset, substr(value, 1, length), checksum FROM entries LEFT JOIN slots USING (slot)"


class StoredHistory:
    """One topic's `History`, read as it is asked for."""

    __slots__ = ("_db", "_topic")

    def __init__(self, db: sqlite3.Connection, topic: str) -> None:
        self._db, self._topic = db, topic

    def __getitem__(self, offset: int) -> bytes:
        if (value := self.get(offset)) is None:
            raise DamageError("an entry is missing")
        return value

    def __iter__(self) -> Iterator[int]:
        query = "SELECT offset FROM entries WHERE topic = ? ORDER BY offset"
        return (offset for (offset,) in self._db.execute(query, (self._topic,)))

    def __reversed__(self) -> Iterator[int]:
        query = "SELECT offset FROM entries WHERE topic = ? ORDER BY offset DESC"
        return (offset for (offset,) in self._db.execute(query, (self._topic,)))

    def get(self, offset: int) -> bytes | None:
        row = self._db.execute(f"{_ENTRIES} WHERE topic = ? AND offset = ?", (self._topic, offset)).fetchone()
        return verified(self._topic.encode(), *row) if row else None

    def items(self) -> Iterator[tuple[int, bytes]]:
        count = 0
        for item in self.between(0, END):
            count += 1
            yield item
        self._check(count)

    def check(self) -> None:
        query = "SELECT count(*) FROM entries WHERE topic = ? AND offset >= 0 AND offset < ?"
        self._check(self._db.execute(query, (self._topic, END)).fetchone()[0])

    def between(self, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
        query = f"{_ENTRIES} WHERE topic = ? AND offset >= ? AND offset < ? ORDER BY offset"
        name = self._topic.encode()
        for row in self._db.execute(query, (self._topic, start, stop)):
            yield row[0], verified(name, *row)

    def _check(self, count: int) -> None:
        noted = self._db.execute("SELECT count FROM topics WHERE name = ?", (self._topic,)).fetchone()
        if (noted or (0,)) != (count,):
            raise DamageError("an entry is missing")


class Histories:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __contains__(self, topic: object) -> bool:
        return self.last_offset(str(topic)) is not None

    def __getitem__(self, topic: str) -> StoredHistory:
        """Empty for an unknown topic."""
        return StoredHistory(self._db, topic)

    def __iter__(self) -> Iterator[str]:
        """The longest idle first."""
        return (name for (name,) in self._db.execute("SELECT name FROM topics ORDER BY last"))

    def __len__(self) -> int:
        return self._total("topics")

    @property
    def size(self) -> int:
        """Bytes of entries."""
        return self._total("bytes")

    def latest(self, prefix: str, before: int, count: int) -> list[tuple[str, int]]:
        """Topics with their last offsets, which are below `before`, the latest first."""
        # The plus makes SQLite go by the names, of which a prefix leaves few.
        clauses = "name >= :prefix AND name < :prefix || x'ff' AND +last < :before ORDER BY +last"
        query = f"SELECT name, last FROM topics WHERE {clauses if prefix else 'last < :before ORDER BY last'}"
        values = {"prefix": prefix, "before": before, "count": count}
        return self._db.execute(f"{query} DESC LIMIT :count", values).fetchall()

    def last_offset(self, topic: str) -> int | None:
        query = """SELECT (SELECT last FROM topics WHERE name = :topic),
                          (SELECT max(offset) FROM entries WHERE topic = :topic)"""
        noted, found = self._db.execute(query, {"topic": topic}).fetchone()
        if noted != found:
            raise DamageError("a topic's last entry is missing")
        return None if found is None else int(found)

    def put(self, entries: Sequence[tuple[str, int, bytes]]) -> None:
        """Each is a topic, an offset and a value, and replaces any that is there."""
        if not entries:
            return
        rows, added, size = [], dict[str, tuple[int, int]](), 0
        slots = fill_slots(self._db, [value for _, _, value in entries])
        for (topic, offset, value), slot in zip(entries, slots, strict=True):
            rows.append((topic, offset, slot, len(value), checksum(topic.encode(), offset, value)))
            last, count = added.get(topic, (offset, 0))
            added[topic] = max(last, offset), count + 1
            size += len(value)
        self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)
        self._db.executemany(  # a trigger would do this for every entry, not once for each topic
            """INSERT INTO topics VALUES (?, ?, ?) ON CONFLICT (name)
               DO UPDATE SET last = max(last, excluded.last), count = count + excluded.count""",
            [(topic, *totals) for topic, totals in added.items()],
        )
        self._db.execute("UPDATE totals SET bytes = bytes + ?", (size,))

    def remove(self, ranges: Iterable[tuple[str, int, int]]) -> None:
        """Each is a topic, and the offsets to start and stop at."""
        self._db.executemany("DELETE FROM entries WHERE topic = ? AND offset >= ? AND offset < ?", ranges)

    def _total(self, column: str) -> int:
        (total,) = self._db.execute(f"SELECT max({column}) FROM totals").fetchone()
        if not isinstance(total, int) or total < 0:
            raise DamageError("a total is not a count")
        return total
