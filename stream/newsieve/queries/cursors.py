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
_CURSOR = re.compile(r"([0-9a-f]{1,15})-([0-9a-f]{1,15})-([0-9a-f]{10})-[0-9a-f]{8}")


class Place(NamedTuple):
    """Just before the sentence `seq`, in or at the end of an entry. A forgotten topic uses seqs again."""

    offset: int
    seq: int
    token: str

    @classmethod
    def of(cls, offset: int, entry: Entry, seq: int) -> "Place":
        return cls(offset, seq, entry.token[:_TOKEN])

    def cursor(self, topic: str) -> str:
        fields = f"{self.offset:x}-{self.seq:x}-{self.token}"
        return f"{fields}-{crc32((fields + topic).encode()):08x}"


def read_cursor(topic: str, cursor: str | None) -> Place | None:
    if cursor is None or cursor == "":
        return None
    found = _CURSOR.fullmatch(cursor) if isinstance(cursor, str) else None
    if found and (place := Place(int(found[1], 16), int(found[2], 16), found[3])).cursor(topic) == cursor:
        return place
    raise QueryError("`since` is not a cursor of this topic; give the `next` of an earlier reply, or none")


def resume(entries: Entries, place: Place | None) -> tuple[Place, bool]:
    """Where to read from, and whether the topic has lost what followed `place`."""
    if place and (offset := _offset_of(entries, place)) is not None:
        return place._replace(offset=offset), False
    first = decode_head(entries[offset := first_offset(entries)])
    return Place.of(offset, first, first.seq), place is not None and place.seq != first.seq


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
