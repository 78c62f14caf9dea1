"""Every topic's entries. Two tables describe each topic, so damage to one shows against the other."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from newsieve.state.history import END
from newsieve.state.store.database import DamageError, checksum, verified
from newsieve.state.store.slots import fill_slots

_FEW = 2000  # topics
LISTED = "name >= :prefix AND name < :prefix || x'ff' AND count >= :min_events"  # by a `Listing`


class Listing(NamedTuple):
    """Which topics to list."""

    prefix: str = ""
    min_events: int = 0


def schema(stage: str = "") -> str:
    """A file that holds two stages gives one's tables a prefix."""
    return f"""
    CREATE TABLE {stage}entries (
        topic TEXT, offset INTEGER, slot INTEGER, length INTEGER, checksum INTEGER,
        PRIMARY KEY (topic, offset)
    ) WITHOUT ROWID;
    CREATE TABLE {stage}topics (name TEXT PRIMARY KEY, last INTEGER, count INTEGER) WITHOUT ROWID;
    CREATE INDEX {stage}topics_by_last ON {stage}topics (last);
    CREATE TABLE {stage}totals (topics INTEGER, bytes INTEGER);
    INSERT INTO {stage}totals VALUES (0, 0);

    CREATE TRIGGER {stage}entry_removed AFTER DELETE ON {stage}entries BEGIN
        INSERT INTO free SELECT length(value), slot FROM slots WHERE slot = old.slot;
        UPDATE {stage}topics SET count = count - 1 WHERE name = old.topic;
        UPDATE {stage}topics SET last = (SELECT max(offset) FROM {stage}entries WHERE topic = old.topic)
            WHERE name = old.topic AND last = old.offset;
        DELETE FROM {stage}topics WHERE name = old.topic AND count = 0;
        UPDATE {stage}totals SET bytes = bytes - old.length;
    END;
    CREATE TRIGGER {stage}topic_added AFTER INSERT ON {stage}topics BEGIN
        UPDATE {stage}totals SET topics = topics + 1;
    END;
    CREATE TRIGGER {stage}topic_removed AFTER DELETE ON {stage}topics BEGIN
        UPDATE {stage}totals SET topics = topics - 1;
    END;
    """


class StoredHistory:
    """One topic's `History`, read as it is asked for."""

    __slots__ = ("_db", "_stage", "_topic")

    def __init__(self, db: sqlite3.Connection, stage: str, topic: str) -> None:
        self._db, self._stage, self._topic = db, stage, topic

    def __getitem__(self, offset: int) -> bytes:
        if (value := self.get(offset)) is None:
            raise DamageError("an entry is missing")
        return value

    def __iter__(self) -> Iterator[int]:
        query = f"SELECT offset FROM {self._stage}entries WHERE topic = ? ORDER BY offset"
        return (offset for (offset,) in self._db.execute(query, (self._topic,)))

    def __reversed__(self) -> Iterator[int]:
        query = f"SELECT offset FROM {self._stage}entries WHERE topic = ? ORDER BY offset DESC"
        return (offset for (offset,) in self._db.execute(query, (self._topic,)))

    def get(self, offset: int) -> bytes | None:
        return next((value for _, value in self._read("offset = ?", offset)), None)

    def items(self) -> Iterator[tuple[int, bytes]]:
        count = 0
        for item in self.between(0, END):
            count += 1
            yield item
        self._check(count)

    def check(self) -> None:
        query = f"SELECT count(*) FROM {self._stage}entries WHERE topic = ? AND offset >= 0 AND offset < ?"
        self._check(self._db.execute(query, (self._topic, END)).fetchone()[0])

    def between(self, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
        return self._read("offset >= ? AND offset < ? ORDER BY offset", start, stop)

    def _read(self, clauses: str, *offsets: int) -> Iterator[tuple[int, bytes]]:
        query = f"""SELECT offset, substr(value, 1, length), checksum
            FROM {self._stage}entries LEFT JOIN slots USING (slot) WHERE topic = ? AND {clauses}"""
        name = self._topic.encode()
        for row in self._db.execute(query, (self._topic, *offsets)):
            yield row[0], verified(name, *row)

    def _check(self, count: int) -> None:
        noted = self._db.execute(
            f"SELECT count FROM {self._stage}topics WHERE name = ?", (self._topic,)
        ).fetchone()
        if (noted or (0,)) != (count,):
            raise DamageError("an entry is missing")


class Histories:
    def __init__(self, db: sqlite3.Connection, stage: str = "") -> None:
        self._db, self._stage = db, stage

    def __contains__(self, topic: object) -> bool:
        return self.last_offset(str(topic)) is not None

    def __getitem__(self, topic: str) -> StoredHistory:
        """Empty for an unknown topic."""
        return StoredHistory(self._db, self._stage, topic)

    def __iter__(self) -> Iterator[str]:
        """The longest idle first."""
        return (name for (name,) in self._db.execute(f"SELECT name FROM {self._stage}topics ORDER BY last"))

    def __len__(self) -> int:
        return self._total("topics")

    @property
    def size(self) -> int:
        """Bytes of entries."""
        return self._total("bytes")

    def latest(self, listing: Listing, before: int, count: int) -> list[tuple[str, int]]:
        """Topics with their last offsets, which are below `before`, the latest first."""
        # A plus keeps SQLite from going by the offsets, which is slow where few names have the prefix.
        few = f"SELECT count(*) < {_FEW} FROM (SELECT 1 FROM {self._stage}topics WHERE {LISTED} LIMIT {_FEW})"
        values = {"before": before, "count": count, **listing._asdict()}
        by_name = listing.prefix and self._db.execute(few, values | {"min_events": 0}).fetchone()[0]
        last, source = ("+last", "") if by_name else ("last", f"INDEXED BY {self._stage}topics_by_last")
        query = f"""SELECT name, last FROM {self._stage}topics {source}
            WHERE {LISTED} AND {last} < :before ORDER BY {last} DESC LIMIT :count"""
        return self._db.execute(query, values).fetchall()

    def last_offset(self, topic: str) -> int | None:
        query = f"""SELECT (SELECT last FROM {self._stage}topics WHERE name = :topic),
                          (SELECT max(offset) FROM {self._stage}entries WHERE topic = :topic)"""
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
        self._db.executemany(f"INSERT OR REPLACE INTO {self._stage}entries VALUES (?, ?, ?, ?, ?)", rows)
        self._db.executemany(  # a trigger would do this for every entry, not once for each topic
            f"""INSERT INTO {self._stage}topics VALUES (?, ?, ?) ON CONFLICT (name)
               DO UPDATE SET last = max(last, excluded.last), count = count + excluded.count""",
            [(topic, *totals) for topic, totals in added.items()],
        )
        self._db.execute(f"UPDATE {self._stage}totals SET bytes = bytes + ?", (size,))

    def check(self) -> None:
        """Read every entry, so that any damage shows."""
        names = list(self)
        if (
            len(names) != len(self)
            or sum(len(value) for n in names for _, value in self[n].items()) != self.size
        ):
            raise DamageError("a topic is missing")

    def remove(self, ranges: Iterable[tuple[str, int, int]]) -> None:
        """Each is a topic, and the offsets to start and stop at."""
        self._db.executemany(
            f"DELETE FROM {self._stage}entries WHERE topic = ? AND offset >= ? AND offset < ?", ranges
        )

    def _total(self, column: str) -> int:
        (total,) = self._db.execute(f"SELECT max({column}) FROM {self._stage}totals").fetchone()
        if not isinstance(total, int) or total < 0:
            raise DamageError("a total is not a count")
        return total
