"""Stories and developments as Atom.

Both the feed and the HTML of its entries are built as trees, so other people's text is only ever text. Links
to the front page are relative, and so hold behind any proxy.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import urlencode
from uuid import UUID, uuid5
from xml.etree.ElementTree import Element, SubElement, tostring

from newsieve.contract.replies import Article, Summary
from newsieve.contract.times import iso_time, iso_timestamp
from newsieve.report.escaping import legible, web_link
from newsieve.report.tally import counted
from newsieve.report.times import readable_time

_IDS = UUID("6f1b1f0c-5a5e-4d0b-9c57-0f6a3e7d2b41")  # readers know an entry by its id, so this never changes
_NEVER = "1970-01-01T00:00:00.000+00:00"
_TITLE_CHARACTERS = 300


class Heading(NamedTuple):
    title: str
    address: str  # the feed's own, from the front page


class Item(NamedTuple):
    name: str  # the same for as long as it is the same entry
    topic: str
    title: str
    author: str | None
    url: str | None
    published: str | None
    updated: str | None
    content: Element


def feed(heading: Heading, items: Sequence[Item]) -> bytes:
    root = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    _add(root, "id", uuid5(_IDS, heading.address).urn)
    _add(root, "title", f"newsieve · {heading.title}")
    _add(root, "updated", max((item.updated or _NEVER for item in items), default=_NEVER))
    _add(SubElement(root, "author"), "name", "newsieve")
    SubElement(root, "link", rel="self", href=heading.address)
    SubElement(root, "link", rel="alternate", type="text/html", href="./")
    for item in items:
        entry = SubElement(root, "entry")
        _add(entry, "id", uuid5(_IDS, item.name).urn)
        _add(entry, "title", item.title[:_TITLE_CHARACTERS] + "…" * (len(item.title) > _TITLE_CHARACTERS))
        SubElement(entry, "link", rel="alternate", href=web_link(item.url) or _page_of(item.topic))
        SubElement(entry, "link", rel="related", href=_page_of(item.topic))
        if item.published:
            _add(entry, "published", item.published)
        _add(entry, "updated", item.updated or item.published or _NEVER)
        if item.author:
            _add(SubElement(entry, "author"), "name", item.author)
        _add(SubElement(item.content, "p"), "a", "The whole story", href=_page_of(item.topic))
        SubElement(entry, "content", type="html").text = tostring(item.content, "unicode", method="html")
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document


def story_item(story: Summary, brief: Sequence[Mapping[str, Any]], articles: Sequence[Article]) -> Item:
    content, title = Element("div"), story["headline"] or story["topic"]
    for text in (sentence["text"] for sentence in brief if sentence["text"] != title):
        _add(content, "p", text)
    if articles:
        listed = SubElement(content, "ul")
        for article in articles:
            _article(SubElement(listed, "li"), article)
        if (others := story["articles"] - len(articles)) > 0:
            _add(listed, "li", f"and {others:,} more")
    first = next((each for each in articles if each["headline"] == title and each["url"]), None)
    url = (first or next((each for each in articles if each["url"]), {"url": None}))["url"]
    published = min(filter(None, (each["published"] for each in articles)), default=None)
    names = _listed(story["sources"], story["source_count"])
    return Item(
        f"story {story['topic']}", story["topic"], title, names, url, published, story["last_active"], content
    )


def development_item(event: Mapping[str, Any], arrived: int) -> Item:
    content, headline, sources = Element("div"), event["headline"], event["sources"]
    _add(content, "p", event["text"])
    if headline and headline != event["text"]:
        _add(content, "p", f"In the story: {headline}")
    _add(content, "p", f"Told by {counted(len(sources), 'outlet')}: {_listed(sources[:10], len(sources))}")
    published, updated = iso_time(event["time"], arrived), iso_timestamp(arrived)
    author = event["source"] or event["outlet"]
    return Item(
        event["score_id"], event["topic"], event["text"], author, event["url"], published, updated, content
    )


def _article(item: Element, article: Article) -> None:
    name, link = article["headline"] or "An article", web_link(article["url"])
    label = _add(item, "a", name, href=link) if link else _add(item, "span", name)
    time = article["published"] and readable_time(article["published"])
    notes = article["source"] or article["outlet"], time, article["duplicate_of"] and "a copy"
    label.tail = legible("".join(f" · {note}" for note in notes if note))


def _listed(names: Sequence[str], total: int) -> str:
    return ", ".join(names) + (f" and {total - len(names):,} more" if total > len(names) else "")


def _page_of(topic: str) -> str:
    return f"./#{urlencode({'topic': topic})}"


def _add(parent: Element, tag: str, text: str, **attributes: str) -> Element:
    (child := SubElement(parent, tag, attributes)).text = re.sub(r"\s+", " ", legible(text))
    return child
