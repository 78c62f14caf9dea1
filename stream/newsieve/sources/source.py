"""What every format is read into."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from time import time
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from newsieve.contract.dates import read_time
from newsieve.contract.events import MAX_EVENT_BYTES, Event, event_too_large, parse_event
from newsieve.contract.times import is_misdated
from newsieve.errors import EventError
from newsieve.sources.addresses import Address

if TYPE_CHECKING:
    from newsieve.state.store.polled import Mark

NOT_UTF8 = "not valid UTF-8; save the file as UTF-8"


class Line(NamedTuple):
    """One event's fields as they would be published, or why they cannot be read."""

    number: int
    fields: Any
    unit: str = "line"  # what `number` counts
    lang: str | None = None  # that of the listing around it, if it declares none and is too short to show it
    unread: str | None = None  # a column that holds a long text, and is not among the fields
    mark: "Mark | None" = None  # where what has been seen is stored

    @property
    def time(self) -> datetime | None:
        return possible_time(self.fields.get("time")) if isinstance(self.fields, dict) else None

    def event(self, lang: str | None = None) -> Event:
        if isinstance(self.fields, EventError):
            raise self.fields
        return parse_event(self.fields, lang or self.lang, assigns=True)

    def encode(self, lang: str | None = None) -> bytes:
        """For a worker to read as `event` does."""
        is_added = (lang := lang or self.lang) and self.fields.get("lang") is None
        return orjson.dumps(self.fields | {"lang": lang} if is_added else self.fields)


class Source(NamedTuple):
    """A file or a download. Iterating `lines` may raise an `InputError`, whose message lacks the `name`."""

    name: str
    lines: Iterable[Line]
    is_listing: bool = False  # of articles that go by their dates, and not of events in a chosen order
    feeds: Sequence[Address] = ()  # those that it lists, if it is OPML
    notice: str | None = None  # of a fault that cost no event


def possible_time(written: object) -> datetime | None:
    """None also for one that lies far ahead."""
    read = read_time(written)
    return None if read is None or is_misdated(read.timestamp(), 1000 * time()) else read


def entry_line(number: int, fields: object) -> Line:
    """An event that was part of a larger document, held to the size that a line may have."""
    if isinstance(fields, EventError):
        return Line(number, fields, "entry")
    try:
        fits = len(orjson.dumps(fields)) <= MAX_EVENT_BYTES
    except orjson.JSONEncodeError as error:
        return Line(number, EventError(f"cannot be written as JSON: {error}"), "entry")
    return Line(number, fields if fits else event_too_large(), "entry")
