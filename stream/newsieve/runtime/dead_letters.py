"""What is sent in place of an event that cannot be scored."""

from contextlib import suppress

from newsieve.errors import EventError
from newsieve.runtime.broker import Headers, Outgoing, Record
from newsieve.runtime.headers import OWN_HEADERS, carried_headers
from newsieve.runtime.layout import Layout

REASON = f"{OWN_HEADERS}reason"  # a header that only a dead letter has


def dead_letter(record: Record, error: EventError, source: str, layout: Layout) -> Outgoing:
    """The record's own key and value, cut only if they would not fit, with headers that say why."""
    room = layout.dead_letter_room
    headers: Headers = []
    with suppress(EventError):
        headers = carried_headers(record)
    key = (
        record.key and record.key[: room // 4 if len(record.key) + len(record.value or b"") > room else None]
    )
    value = record.value and record.value[: room - len(key or b"")]
    explanation = {
        "reason": error.reason,
        "error": str(error)[:1000],
        "source-topic": source,
        "source-partition": record.partition,
        "source-offset": record.offset,
    }
    if (key, value) != (record.key, record.value):
        explanation["truncated"] = "true"
    headers += [(OWN_HEADERS + name, str(said).encode()) for name, said in explanation.items()]
    return Outgoing(layout.names.dead_letters, key, value, headers=headers)
