"""The publisher's headers, such as `traceparent`, which go onto every output of the event."""

from newsieve.errors import EventError
from newsieve.runtime.broker import Headers, Record

MAX_HEADER_BYTES = 16 * 1024
OWN_HEADERS = "newsieve-"
SCHEMA_ID = "__value_schema_id"
# These say how a record is encoded, and so would mislead the readers of any other.
ENCODING_HEADERS = SCHEMA_ID, "__key_schema_id", "apicurio.", "content-type", "contentType", "__TypeId__"


def carried_headers(record: Record) -> Headers:
    if record.headers is None:
        raise EventError("a header's name is not valid UTF-8")
    carried: Headers = [header for header in record.headers if not header[0].startswith(OWN_HEADERS)]
    if sum(len(name.encode()) + len(value or b"") + 8 for name, value in carried) > MAX_HEADER_BYTES:
        raise EventError(f"the headers are over the limit of {MAX_HEADER_BYTES:,} bytes", "too-large")
    return carried
