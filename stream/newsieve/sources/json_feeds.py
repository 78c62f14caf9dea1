"""JSON Feed, versions 1 and 1.1."""

import html
from typing import Any

from newsieve.errors import InputError
from newsieve.sources.articles import Entry, Feed, entry_names, string
from newsieve.sources.dates import read_time
from newsieve.sources.tidying import has_text


def is_json_feed(document: object) -> bool:
    return isinstance(document, dict) and "jsonfeed.org" in str(document.get("version"))


def parse_json_feed(document: dict[str, Any]) -> Feed:
    """A value of the wrong type is absent."""
    if not isinstance(document.get("items"), list):
        raise InputError("is a JSON Feed with no `items` array")
    items = [item if isinstance(item, dict) else {} for item in document["items"]]
    identities = [(_own_name(item), string(item, "title") or "", _body(item)) for item in items]
    entries = [
        Entry(
            name=name,
            title=title,
            body=body,
            link=string(item, "url", "external_url"),
            written_time=string(item, "date_published", "date_modified"),
            time=read_time(item.get("date_published")) or read_time(item.get("date_modified")),
            language=string(item, "language"),
        )
        for item, (_, title, body), name in zip(items, identities, entry_names(identities), strict=True)
    ]
    return Feed(
        name=string(document, "feed_url", "home_page_url"),
        title=string(document, "title"),
        link=string(document, "home_page_url"),
        language=string(document, "language"),
        entries=entries,
    )


def _own_name(item: dict[str, Any]) -> str | None:
    name = item.get("id")
    if type(name) is int or (type(name) is float and name.is_integer()):
        return str(int(name))
    return string(item, "id", "url")


def _body(item: dict[str, Any]) -> str:
    if has_text(markup := string(item, "content_html") or ""):
        return markup
    return html.escape(string(item, "content_text", "summary") or "", quote=False)
