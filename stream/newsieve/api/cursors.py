"""The cursors that span all topics. Each holds a place in every partition.

Readers keep the developments' cursor, so every later release must read it.
"""

import re
from collections.abc import Mapping

from newsieve.errors import QueryError
from newsieve.queries.cursors import mark_of
from newsieve.state.history import END
from newsieve.state.store.catalogue import Place

LATEST = "latest"  # in place of a cursor, to pass over all that there is
FIRST, LAST = Place(-1, 0, 0), Place(END, 0, 0)
_BOUNDS = re.compile(r"[0-9]{1,5}\.[0-9]{1,18}(?:_[0-9]{1,5}\.[0-9]{1,18})*")
_PLACES = re.compile(r"(d[0-9a-f]{8}(?:_[0-9a-f]{1,4}(?:\.[0-9a-f]{1,15}){3})*)-([0-9a-f]{8})")
_PAST_ANY_OFFSET = 16**15 - 1


def read_bounds(cursor: str) -> dict[int, int]:
    """A listing's cursor gives the offset that it has got down to in each partition."""
    if cursor and not _BOUNDS.fullmatch(cursor):
        raise QueryError("`cursor` is not the `next` of a page of topics")
    return {int(number): int(offset) for number, offset in re.findall(r"([0-9]+)\.([0-9]+)", cursor)}


def write_bounds(bounds: Mapping[int, int]) -> str:
    return "_".join(f"{number}.{offset}" for number, offset in sorted(bounds.items()))


def read_places(since: str, deployment: str, partitions: int) -> dict[int, Place]:
    """The last development that a reader has passed in each partition.

    An import changes partitions and offsets, but no clock. So another deployment's cursor goes by its time.
    """
    if since in ("", LATEST):
        return {}
    if not (found := _PLACES.fullmatch(since)) or mark_of(found[1]) != found[2]:
        raise QueryError(f"`since` must be the `next` of an earlier page of developments, or {LATEST}")
    mark, *parts = found[1][1:].split("_")
    rows = [[int(field, 16) for field in part.split(".")] for part in parts]
    places = {number: Place(*place) for number, *place in rows}
    if mark == mark_of(deployment) or not places:
        return places
    return dict.fromkeys(range(partitions), Place(max(places.values()).clock, _PAST_ANY_OFFSET, 0))


def write_places(places: Mapping[int, Place], deployment: str) -> str:
    parts = (".".join(f"{field:x}" for field in (number, *place)) for number, place in sorted(places.items()))
    fields = "_".join([f"d{mark_of(deployment)}", *parts])
    return f"{fields}-{mark_of(fields)}"
