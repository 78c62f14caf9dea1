"""What `serve` knows of each feed and file. It holds no address, since one may have a key in it."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from newsieve.state.store.ranked_table import RankedTable

SCHEMA = f"""
{RankedTable.schema("sources")}
CREATE TABLE seen (
    source BLOB, entry BLOB, content BLOB, day INTEGER, PRIMARY KEY (source, entry)
) WITHOUT ROWID;
"""
_REMEMBERED_DAYS = 30  # after an entry has left its feed: caches bring some back


class PollState(msgspec.Struct, frozen=True):
    """What the next request for an address goes by. Times are epoch seconds."""

    found_at: str = ""  # a hash of the address that answered
    conditions: dict[str, str] = {}  # the headers that ask it whether anything has changed
    version: str = ""  # a hash of the last whole download, or a file's size and time
    failures: int = 0  # in a row
    not_before: float = 0  # as the server asked


class SourceRecord(msgspec.Struct):
    poll: PollState = PollState()
    title: str | None = None  # the `source` of its entries, or empty if they have several
    last_success: float = 0
    error: str | None = None  # of the last try
    notice: str | None = None  # of what the last changed version had wrong
    articles: int = 0
    sentences: int = 0
    novel_sentences: int = 0


class Mark(NamedTuple):
    """Hashes by which to know an entry again."""

    source: bytes
    entry: bytes
    content: bytes


class Polled:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._sources = db, RankedTable(db, "sources")

    def records(self) -> dict[bytes, SourceRecord]:
        return {key: msgspec.json.decode(value, type=SourceRecord) for key, _, value in self._sources}

    def put(self, records: Iterable[tuple[bytes, SourceRecord]]) -> None:
        self._sources.put((source, 0, msgspec.json.encode(record)) for source, record in records)

    def see(self, mark: Mark, day: int) -> bool:
        """Note that an entry is there today. Says whether it is new or changed."""
        query = "SELECT content, day FROM seen WHERE source = ? AND entry = ?"
        content, last = self._db.execute(query, mark[:2]).fetchone() or (None, None)
        if (content, last) != (mark.content, day):
            self._db.execute("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)", (*mark, day))
        return bool(content != mark.content)

    def prune(self, source: bytes, day: int) -> None:
        """Call only once all that it has now has been seen."""
        self._db.execute("DELETE FROM seen WHERE source = ? AND day < ?", (source, day - _REMEMBERED_DAYS))

    def check(self) -> None:
        self.records()
