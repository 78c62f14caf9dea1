"""JSON Feed, versions 1 and 1.1."""

import html
from collections.abc import Callable
from typing import Any

from newsieve.errors import InputError
from newsieve.sources.articles import Entry, Feed, entry_names, string
from newsieve.sources.source import possible_time
from newsieve.sources.tidying import as_text, has_text
from newsieve.text.markup import as_markup


def is_json_feed(document: object) -> bool:
    return isinstance(document, dict) and "jsonfeed.org" in str(document.get("version"))


def parse_json_feed(document: dict[str, Any]) -> Feed:
    """A value of the wrong type is absent."""
    if not isinstance(document.get("items"), list):
        raise InputError("is a JSON Feed with no `items` array")
    items = [item if isinstance(item, dict) else {} for item in document["items"]]
    identities = [(_own_name(item), string(item, "title") or "", _body(item, _escaped)) for item in items]
    entries = [
        Entry(
            name=name,
            title=as_text(title),
            body=_body(item, as_markup),
            link=string(item, "url", "external_url"),
            written_time=string(item, "date_published", "date_modified"),
            time=possible_time(item.get("date_published")) or possible_time(item.get("date_modified")),
            language=string(item, "language"),
        )
        for item, (_, title, _), name in zip(items, identities, entry_names(identities), strict=True)
    ]
    return Feed(
        name=string(document, "feed_url", "home_page_url"),
        title=string(document, "title"),
        link=string(document, "home_page_url"),
        own_address=string(document, "feed_url"),
        language=string(document, "language"),
        entries=entries,
    )


def _own_name(item: dict[str, Any]) -> str | None:
    name = item.get("id")
    if type(name) is int or (type(name) is float and name.is_integer()):
        return str(int(name))
    return string(item, "id", "url")


def _body(item: dict[str, Any], escape: Callable[[str], str]) -> str:
    if has_text(markup := string(item, "content_html") or ""):
        return markup
    return escape(string(item, "content_text", "summary") or "")


def _escaped(text: str) -> str:
    """As entries' names are made from it."""
    return html.escape(text, quote=False)
