"""A page that is drawn from several partitions, and perhaps from several workers."""

from collections.abc import Iterable
from heapq import merge
from operator import itemgetter
from typing import Any, NamedTuple


class Row(NamedTuple):
    """A topic or a development that a partition has come to. Workers send these to each other."""

    active_at: int
    partition: int
    place: Any  # for the cursor
    item: Any  # False if it is not wanted after all, and None if it was not looked at, so the page ends here


class Page(NamedTuple):
    rows: list[Row]  # those that have an item
    places: dict[int, Any]  # how far it has got in each partition
    more: bool


def merged(streams: Iterable[Iterable[Row]], *, latest_first: bool) -> Iterable[Row]:
    """Each stream keeps its own order, even where its times do not."""
    return merge(*streams, key=itemgetter(0, 1), reverse=latest_first)


def page_of(rows: Iterable[Row], limit: int) -> Page:
    found, places = list[Row](), dict[int, Any]()
    for row in rows:
        if row.item is None or (row.item and len(found) == limit):
            return Page(found, places, True)
        places[row.partition] = row.place
        if row.item:
            found.append(row)
    return Page(found, places, False)
