"""What every format is read into."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from time import time
from typing import TYPE_CHECKING, Any, NamedTuple

import orjson

from newsieve.contract.dates import read_time
from newsieve.contract.events import MAX_EVENT_BYTES, Event, event_too_large, parse_event
from newsieve.contract.mapping import FieldMap
from newsieve.contract.names import FIELD_NAMES, unread_text
from newsieve.contract.times import is_misdated
from newsieve.errors import EventError
from newsieve.sources.addresses import Address

if TYPE_CHECKING:
    from newsieve.state.store.polled import Mark

NOT_UTF8 = "not valid UTF-8; save the file as UTF-8"
MAX_RECORD_BYTES = 16 * 2**20  # before it is mapped


class Line(NamedTuple):
    """One event's fields as they would be published, or why they cannot be read."""

    number: int
    fields: Any
    unit: str = "line"  # what `number` counts
    lang: str | None = None  # that of the listing around it, if it declares none and is too short to show it
    unread: str | None = None  # a column or a field that holds a long text, and is not among the fields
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


def line_limit(mapping: FieldMap | None) -> int:
    """A record to be mapped may hold much more than its event, such as the page that it came from."""
    return MAX_RECORD_BYTES if mapping else MAX_EVENT_BYTES


def mapped_line(number: int, mapped: dict[str, Any], unit: str = "line") -> Line:
    """Only the event's fields go on, and count towards its size, as at a worker's intake."""
    own = {name: value for name, value in mapped.items() if name in FIELD_NAMES}
    return entry_line(number, own, unit)._replace(unread=unread_text(mapped))


def entry_line(number: int, fields: object, unit: str = "entry") -> Line:
    """An event that was part of something larger, held to the size that an event may have."""
    if isinstance(fields, EventError):
        return Line(number, fields, unit)
    try:
        fits = len(orjson.dumps(fields)) <= MAX_EVENT_BYTES
    except orjson.JSONEncodeError as error:
        return Line(number, EventError(f"cannot be written as JSON: {error}"), unit)
    return Line(number, fields if fits else event_too_large(), unit)
