"""What every format is read into."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

import orjson

from newsieve.contract.events import MAX_EVENT_BYTES, Event, parse_event
from newsieve.errors import EventError
from newsieve.sources.dates import read_time

NOT_UTF8 = "not valid UTF-8; save the file as UTF-8"


class Line(NamedTuple):
    """One event's fields as they would be published, or why they cannot be read."""

    number: int
    fields: Any
    unit: str = "line"  # what `number` counts

    @property
    def time(self) -> datetime | None:
        return read_time(self.fields.get("time")) if isinstance(self.fields, dict) else None

    def event(self, lang: str = "en") -> Event:
        if isinstance(self.fields, EventError):
            raise self.fields
        return parse_event(self.fields, lang, assigns=True)


class Source(NamedTuple):
    """A file or a download. Iterating `lines` may raise an `InputError`, whose message lacks the `name`."""

    name: str
    lines: Iterable[Line]
    is_listing: bool = False  # of articles that go by their dates, and not of events in a chosen order


def entry_line(number: int, fields: object) -> Line:
    """An event that was part of a larger document, held to the size that a line may have."""
    try:
        fits = len(orjson.dumps(fields)) <= MAX_EVENT_BYTES
    except orjson.JSONEncodeError as error:
        return Line(number, EventError(f"cannot be written as JSON: {error}"), "entry")
    return Line(number, fields if fits else too_large(), "entry")


def too_large() -> EventError:
    return EventError(f"the event is over the limit of {MAX_EVENT_BYTES:,} bytes", "too-large")
