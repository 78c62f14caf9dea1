"""A reader's place in a topic. It is all in the cursor, so a reader costs the service nothing.

Readers keep cursors, so every later release must read these.
"""

import re
from bisect import bisect_left
from typing import NamedTuple
from zlib import crc32

from newsieve.errors import QueryError
from newsieve.queries.steps import Entries, first_offset
from newsieve.state.entries import Entry
from newsieve.state.formats import count_rows, decode_head
from newsieve.state.history import END

_TOKEN = 10  # characters of the entry's
_CURSOR = re.compile(
    r"([0-9a-f]{1,15})-([0-9a-f]{1,15})-([0-9a-f]{10})(?:-s([0-9a-f]{1,15}))?(?:-m([0-9a-f]{8}))?-[0-9a-f]{8}"
)
NOT_A_CURSOR = "`since` is not a cursor of this topic; give the `next` of an earlier reply, or none"


class Place(NamedTuple):
    """Just before the sentence `seq`, in or at the end of an entry. A forgotten topic uses seqs again."""

    offset: int
    seq: int
    token: str
    absorbed: str | None = None  # the mark of a story that the reader had read before this one absorbed it
    begun_at: int | None = None  # between two pages, the seq from which the first was read

    @classmethod
    def of(cls, offset: int, entry: Entry, seq: int, absorbed: str | None = None) -> "Place":
        return cls(offset, seq, entry.token[:_TOKEN], absorbed)

    def cursor(self, topic: str) -> str:
        fields = f"{self.offset:x}-{self.seq:x}-{self.token}"
        fields += "" if self.begun_at is None else f"-s{self.begun_at:x}"
        fields += f"-m{self.absorbed}" if self.absorbed else ""
        return f"{fields}-{mark_of(fields + topic)}"


START = Place(0, 0, "0" * _TOKEN)  # of any topic


def mark_of(text: str) -> str:
    return f"{crc32(text.encode()):08x}"


def read_cursor(cursor: str | None) -> Place | None:
    if cursor is None or cursor == "":
        return None
    if not (found := _CURSOR.fullmatch(cursor) if isinstance(cursor, str) else None):
        raise QueryError(NOT_A_CURSOR)
    return Place(
        int(found[1], 16), int(found[2], 16), found[3], found[5], int(found[4], 16) if found[4] else None
    )


def is_of(cursor: str, topic: str) -> bool:
    fields, _, mark = cursor.rpartition("-")
    return mark == mark_of(fields + topic)


def resume(entries: Entries, place: Place | None) -> tuple[Place, bool]:
    """Where to read from, and whether the topic has lost what followed `place`."""
    if place and (offset := _offset_of(entries, place)) is not None:
        return place._replace(offset=offset), False
    first = decode_head(entries[offset := first_offset(entries)])
    return Place.of(
        offset, first, first.seq, place.absorbed if place else None
    ), place is not None and place.seq != first.seq


def _offset_of(entries: Entries, place: Place) -> int | None:
    """An import gives entries other offsets, so one that is not at its own is looked for by its `seq`."""
    if (encoded := entries.get(place.offset)) and decode_head(encoded).token.startswith(place.token):
        return place.offset

    def end_seq(offset: int) -> int:
        _, encoded = next(entries.between(offset, END))
        return decode_head(encoded).seq + count_rows(encoded)

    offsets = range(first_offset(entries), next(reversed(entries)) + 1)
    for offset, encoded in entries.between(offsets.start + bisect_left(offsets, place.seq, key=end_seq), END):
        if (entry := decode_head(encoded)).seq > place.seq:
            break
        if entry.token.startswith(place.token):
            return offset
    return None
