"""A JSON document: an array as pandas writes it, a news API's answer, or a JSON Feed."""

from typing import Any

import orjson

from newsieve.contract.dates import is_milliseconds, iso, read_time
from newsieve.contract.events import ERASING
from newsieve.contract.mapping import FieldMap
from newsieve.contract.names import OTHER_NAMES, in_own_names, language_tag
from newsieve.errors import EventError, InputError
from newsieve.sources.articles import article_fields, digest
from newsieve.sources.json_feeds import is_json_feed, parse_json_feed
from newsieve.sources.languages import with_languages
from newsieve.sources.source import Line, Source, entry_line, mapped_line
from newsieve.sources.tidying import tidy_body, visible, without_site

ARRAY_KEYS = "articles", "items", "results", "data", "news", "docs", "posts", "entries", "events", "records"


def read_json(name: str, content: str, address: str | None = None, mapping: FieldMap | None = None) -> Source:
    """An array in newsieve's own terms is a file of events. One in an API's, with no topics, is a listing."""
    document = _decode(content)
    if is_json_feed(document):
        return Source(name, parse_json_feed(document).lines(address), is_listing=True)
    records = (
        [document] if isinstance(document, dict) and is_event(document, mapping) else _array_in(document)
    )
    if records is None:
        raise InputError(
            f"holds no array of articles under {', '.join(ARRAY_KEYS[:4])} or the like; "
            'from pandas, write it with orient="records"'
        )
    is_wrapped = isinstance(document, dict) and document not in records[:1]
    records = [_mapped(record, mapping) if mapping else _flat(record) for record in records]
    objects = [record for record in records if isinstance(record, dict)]
    is_foreign = is_wrapped if mapping else any(map(_is_foreign, objects))
    is_listing = is_foreign and not any(o.get("topic") or o.get("op") for o in objects)
    as_line = mapped_line if mapping else entry_line
    lines = [
        as_line(number, _fields(record, is_listing), "entry")
        if isinstance(record, dict)
        else entry_line(number, record)
        for number, record in enumerate(records, 1)
    ]
    if is_listing and _is_newest_first(lines, is_wrapped=is_wrapped):
        lines.reverse()
    return Source(name, with_languages(lines) if is_listing else lines, is_listing)


def is_event(fields: dict[str, Any], mapping: FieldMap | None = None) -> bool:
    """As against a wrapper, which may have a `title` or a `topic` too."""
    if mapping and mapping.finds_text(fields):
        return True
    if any(isinstance(fields.get(name), str) for name in ("text", "body", "op")):
        return True
    if _array_in(fields) is not None:
        return isinstance(fields.get("title"), str) and "topic" in fields
    return any(isinstance(in_own_names(fields).get(name), str) for name in ("title", "body"))


def _decode(content: str) -> Any:
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError as error:
        cure = ""
        if "end of data" in error.msg:
            cure = "; it stops before its end, so download it again"
        elif "after document" in error.msg:
            cure = "; write one array, or one whole JSON object on each line (JSON Lines)"
        raise InputError(
            f"line {error.lineno}: not valid JSON: {error.msg} at column {error.colno}{cure}"
        ) from None


def _array_in(document: Any) -> list[Any] | None:
    """The document itself, or what it wraps in one or two objects."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    wrappers = [document, *(value for value in document.values() if isinstance(value, dict))]
    arrays = [each[key] for each in wrappers for key in ARRAY_KEYS if isinstance(each.get(key), list)]
    return next(filter(None, arrays), []) if arrays else None


def _mapped(record: Any, mapping: FieldMap) -> Any:
    try:
        return mapping(record)
    except EventError as error:
        return error


def _flat(record: Any) -> Any:
    """Some APIs keep an article's text under `fields`."""
    is_nested = isinstance(record, dict) and isinstance(record.get("fields"), dict) and "topic" not in record
    return record["fields"] | record if is_nested else record


def _is_newest_first(lines: list[Line], *, is_wrapped: bool) -> bool:
    """Where the times do not tell, an API's answer is, and a bare array is in its writer's order."""
    times = [time for line in lines if (time := line.time)]
    return times[0] > times[-1] if times and times[0] != times[-1] else is_wrapped


def _is_foreign(record: dict[str, Any]) -> bool:
    """A sentence, or an event with a topic and a body, means what it would as a line."""
    fields = in_own_names(record)
    is_own = fields.get("text") is not None or fields.get("op") in ERASING
    is_renamed = any(fields.get(name) is not record.get(name) for name in OTHER_NAMES if name != "lang")
    return is_renamed and not (is_own or (record.get("topic") and record.get("body")))


def _fields(record: dict[str, Any], in_listing: bool) -> dict[str, Any]:
    fields = in_own_names({name: value for name, value in record.items() if value is not None})
    if in_listing or _is_foreign(record):
        fields = _as_article(fields)
    if (in_listing or is_milliseconds(fields.get("time"))) and (time := read_time(fields.get("time"))):
        fields["time"] = iso(time)
    return fields


def _as_article(fields: dict[str, Any]) -> dict[str, Any]:
    """Values of the wrong type are left for the event's own checks to name."""
    title, body, source, url = (
        value if isinstance(value := fields.get(name), str) else ""
        for name in ("title", "body", "source", "url")
    )
    found = article_fields(
        doc_id=url or digest(f"{source}\n{title}\n{body}"),
        title=without_site(title, source),
        source=visible(source),
        lang=language_tag(fields.pop("lang", None)),
    )
    if body:
        found["body"] = tidy_body(body, found.get("title", ""), url)
    if fields.get("meta") == []:  # as PHP writes an empty object
        del fields["meta"]
    if fields.get("doc_id", "") != "":
        del found["doc_id"]
    return fields | found
