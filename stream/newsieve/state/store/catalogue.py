"""What is looked up across topics: their words, and their developments.

Both are derived from the entries, and only when a reader comes, so scoring pays for no more than a note of
which topics are behind. What an entry gave is deleted with it, at once.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Literal, NamedTuple

from newsieve.state.entries import Entry
from newsieve.state.findable import findable_texts, published_developments, texts_of
from newsieve.state.formats import decode
from newsieve.state.history import END
from newsieve.state.store.histories import LISTED, Histories, Listing
from newsieve.state.store.words import WordIndex, matching
from newsieve.text.lang.languages import language_code
from newsieve.text.search import Search, keys_in

Part = Literal["stories", "developments"]
PARTS: tuple[Part, ...] = "developments", "stories"
_ROWS_AT_ONCE = 1000

SCHEMA = f"""
-- A story's id is its last offset, so that a search finds the latest first.
CREATE TABLE stories (id INTEGER PRIMARY KEY, topic TEXT UNIQUE, slot INTEGER);
CREATE TABLE developments (
    id INTEGER PRIMARY KEY, clock INTEGER, offset INTEGER, position INTEGER, topic TEXT, active_at INTEGER,
    slot INTEGER
);
CREATE INDEX developments_in_order ON developments (clock, offset, position);
CREATE INDEX developments_by_entry ON developments (topic, offset);
{WordIndex.schema("stories")}
{WordIndex.schema("developments")}
CREATE TABLE languages (code TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE behind (topic TEXT, part TEXT, start INTEGER, PRIMARY KEY (topic, part)) WITHOUT ROWID;
CREATE TABLE traces (has_any INTEGER);
INSERT INTO traces VALUES (0);

CREATE TRIGGER entry_uncatalogued AFTER DELETE ON entries BEGIN
    UPDATE traces SET has_any = 1 WHERE EXISTS (SELECT 1 FROM stories WHERE topic = old.topic)
        OR EXISTS (SELECT 1 FROM developments WHERE topic = old.topic AND offset = old.offset);
    DELETE FROM stories WHERE topic = old.topic;
    DELETE FROM developments WHERE topic = old.topic AND offset = old.offset;
END;
CREATE TRIGGER topic_uncatalogued AFTER DELETE ON topics BEGIN DELETE FROM behind WHERE topic = old.name; END;
"""


class Place(NamedTuple):
    """Of a development in its partition. The clock goes first: it rises even after a backup is restored."""

    clock: int
    offset: int
    position: int


class Noted(NamedTuple):
    place: Place
    topic: str
    active_at: int


class Catalogue(Histories):
    def __init__(self, db: sqlite3.Connection) -> None:
        super().__init__(db)
        self._stories, self._developments = WordIndex(db, "stories"), WordIndex(db, "developments")

    def put(self, entries: Sequence[tuple[str, int, bytes]]) -> None:
        super().put(entries)
        starts: dict[str, int] = {}
        for topic, offset, _ in entries:
            starts[topic] = min(offset, starts.get(topic, offset))
        self._db.executemany(
            "INSERT INTO behind VALUES (?, ?, ?) ON CONFLICT (topic, part) "
            "DO UPDATE SET start = min(start, excluded.start)",
            [(topic, part, start) for topic, start in starts.items() for part in PARTS],
        )

    def remove(self, ranges: Iterable[tuple[str, int, int]]) -> None:
        super().remove(ranges := list(ranges))
        self._db.executemany(
            "INSERT OR IGNORE INTO behind SELECT name, 'stories', 0 FROM topics WHERE name = ?",
            [each[:1] for each in ranges],
        )

    # Looking up. Call `update` first.

    def search(self, search: Search, listing: Listing, before: int, count: int) -> list[tuple[str, int]]:
        """As `latest`, of the topics that have the search's words."""
        words = self._stories.name
        query = f"""SELECT topic, id FROM {words}(:match)
            CROSS JOIN stories ON id = {words}.rowid CROSS JOIN topics ON name = topic
            WHERE {words}.rowid < :before AND {LISTED} ORDER BY {words}.rowid DESC LIMIT :count"""
        values = {"match": self._matching(search), "before": before, "count": count, **listing._asdict()}
        return self._db.execute(query, values).fetchall()

    def developments(
        self, search: Search | None, prefix: str, past: Place, count: int, *, backwards: bool = False
    ) -> list[Noted]:
        """Those that have the search's words, from just past a place."""
        beyond, way = ("<", "DESC") if backwards else (">", "ASC")
        has_words = f"AND id IN (SELECT rowid FROM {self._developments.name}(:match))" if search else ""
        query = f"""SELECT clock, offset, position, topic, active_at FROM developments
            WHERE (clock, offset, position) {beyond} (:clock, :offset, :position) {has_words}
            AND +topic >= :prefix AND +topic < :prefix || x'ff'
            ORDER BY clock {way}, offset {way}, position {way} LIMIT :count"""
        values = {"match": search and self._matching(search), "prefix": prefix, "count": count}
        rows = self._db.execute(query, values | past._asdict())
        return [Noted(Place(*row[:3]), *row[3:]) for row in rows]

    def _matching(self, search: Search) -> str:
        return matching(search.needs(code) for (code,) in self._db.execute("SELECT code FROM languages"))

    # Keeping up

    def behind(self, part: Part) -> list[str]:
        """The topics to `update`, the longest idle last."""
        query = "SELECT topic FROM behind CROSS JOIN topics ON name = topic WHERE part = ? ORDER BY last DESC"
        return [topic for (topic,) in self._db.execute(query, (part,))]

    def update(self, part: Part, topics: list[str]) -> None:
        """Take some topics from the end of the list, as many as make a moment's work."""
        starts, room = dict[str, int](), _ROWS_AT_ONCE
        read: dict[str, list[tuple[int, Entry]]] = {}
        while topics and room > 0:
            query = "SELECT start FROM behind WHERE topic = ? AND part = ?"
            if found := self._db.execute(query, (topic := topics.pop(), part)).fetchone():
                start = starts[topic] = self._start(part, topic, found[0])
                read[topic] = [(at, decode(value)) for at, value in self[topic].between(start, END)]
                room -= sum(1 + len(entry.rows) for _, entry in read[topic]) + 20 * (part == "stories")
        if part == "stories":
            self._index_stories(starts, read)
        else:
            self._db.executemany("DELETE FROM developments WHERE topic = ? AND offset >= ?", starts.items())
            self._index_developments(read)
        self._db.executemany("DELETE FROM behind WHERE topic = ? AND part = ?", [(t, part) for t in read])

    def purge(self) -> bool:
        """Rid the indexes' files of what deleted entries gave. Says whether there was any."""
        if has_any := self._db.execute("SELECT 1 FROM traces WHERE has_any").fetchone():
            self._stories.rewrite()
            self._developments.rewrite()
            self._db.execute("UPDATE traces SET has_any = 0")
        return bool(has_any)

    def _start(self, part: Part, topic: str, start: int) -> int:
        return start if part == "developments" or self._known_keys(topic) else 0

    def _known_keys(self, topic: str) -> list[str]:
        found = self._db.execute("SELECT slot FROM stories WHERE topic = ?", (topic,)).fetchone()
        return self._stories.keys_in(found[0]) if found else []

    def _index_stories(self, starts: dict[str, int], read: dict[str, list[tuple[int, Entry]]]) -> None:
        rows = []
        for topic, entries in read.items():
            keys = set(self._known_keys(topic))
            if starts[topic] and any(entry.drops for _, entry in entries):  # which takes words away
                keys, entries = set(), [(at, decode(value)) for at, value in self[topic].items()]
            for entry, texts in findable_texts(entry for _, entry in reversed(entries)):
                keys |= self._keys(texts, entry.lang)
            is_absorbed = any(entry.merged_into for _, entry in entries)  # its survivor is found instead
            rows.append(((self.last_offset(topic), topic), set() if is_absorbed else keys))
        self._db.execute(f"DELETE FROM stories WHERE topic IN ({', '.join('?' * len(read))})", list(read))
        self._stories.add(sorted(rows, key=itemgetter(0)))

    def _index_developments(self, read: dict[str, list[tuple[int, Entry]]]) -> None:
        def found() -> Iterator[tuple[tuple[object, ...], set[str]]]:
            for topic, entries in read.items():
                for offset, entry in entries:
                    for position, fired in published_developments(entry).items():
                        keys = self._keys(texts_of(fired), fired.lang or entry.lang)
                        yield (entry.clock, offset, position, topic, entry.active_at), keys

        (last,) = self._db.execute("SELECT coalesce(max(id), 0) FROM developments").fetchone()
        self._developments.add([((id, *row), keys) for id, (row, keys) in enumerate(found(), last + 1)])

    def _keys(self, texts: list[str], lang: str) -> set[str]:
        self._db.execute("INSERT OR IGNORE INTO languages VALUES (?)", (language_code(lang),))
        return keys_in(texts, lang)
