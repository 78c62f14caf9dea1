"""A saved article page, by way of trafilatura."""

import re
import warnings
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from newsieve.contract.dates import iso, read_time
from newsieve.contract.names import language_tag
from newsieve.contract.outlets import site_of
from newsieve.errors import InputError
from newsieve.sources.articles import article_fields, digest
from newsieve.sources.gates import remove_gates
from newsieve.sources.languages import with_languages
from newsieve.sources.source import Line, entry_line
from newsieve.sources.tidying import tidy_body, without_site
from newsieve.text.markup import as_markup

# Captions, a video's embedding code, and "Please enable JavaScript".
_NEVER_THE_ARTICLE = "//figcaption | //textarea | //noscript[string-length(normalize-space()) < 200]"
_PUBLISHED = 'meta[property="article:published_time"], [itemprop="datePublished"]'
_LINKED_DATA = 'script[type="application/ld+json"]'
_LANGUAGES = [
    ("html", "lang"),
    ("html", "xml:lang"),
    ('meta[http-equiv="content-language" i]', "content"),
    ('meta[property="og:locale"]', "content"),
]
_BLOCKS = {"p", "head", "item", "quote", "row", "list", "table", "div"}  # in trafilatura's own markup


def read_page(markup: str) -> Line:
    page = LexborHTMLParser(markup)
    remove_gates(page)
    found = _extract(page.html or "")
    if found is None or not (text := _text(found.body)).strip():
        raise InputError(
            "is a page with no article; if scripts write it, or it asks for consent or a login, "
            "save it from a browser"
        )
    title = without_site(found.title or "", found.sitename, found.hostname)
    body = tidy_body(as_markup(text), title, may_appeal=False)
    fields = article_fields(
        doc_id=found.url if _is_its_own(found.url) else digest(f"{title}\n{body}"),
        title=title,
        body=body,
        time=_time(found.date, page),
        lang=next(filter(None, (language_tag(_attribute(page, *place)) for place in _LANGUAGES)), None),
        source=found.sitename or found.hostname,
        url=found.url,
        outlet=site_of(found.url),
    )
    (line,) = with_languages([entry_line(1, fields)], may_overrule=True)
    return line._replace(unit="article")


def _extract(markup: str) -> Any:
    with warnings.catch_warnings(action="ignore"):  # of a missing extra for downloads, which are never made
        import trafilatura

    return trafilatura.bare_extraction(
        markup,
        with_metadata=True,
        include_comments=False,
        prune_xpath=_NEVER_THE_ARTICLE,
        # A wider search would take any year on the page for its date.
        date_extraction_params={"original_date": True, "extensive_search": False},
    )


def _text(element: Any) -> str:
    """With a blank line around each block. trafilatura's own text has single breaks, which end nothing."""
    edge = "\n\n" if element.tag in _BLOCKS else {"lb": "\u2028", "cell": " "}.get(element.tag, "")
    inside = "".join(_text(child) + _folded(child.tail) for child in element)
    return edge + _folded(element.text) + inside + ("" if element.tag == "lb" else edge)


def _folded(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "")


def _time(day: str | None, page: LexborHTMLParser) -> str | None:
    """trafilatura weighs more evidence, but gives only the day. The page's own time adds the hour."""
    linked = " ".join(script.text() for script in page.css(_LINKED_DATA))
    stated = [
        *(_attribute(page, _PUBLISHED, name) for name in ("content", "datetime")),
        *re.findall(r'"datePublished"\s*:\s*"([^"]*)"', linked)[:1],
    ]
    start = read_time(day)
    for time in filter(None, map(read_time, stated)):
        if start is None or -1 <= (time - start).days <= 1:
            return iso(time)
    return day


def _attribute(page: LexborHTMLParser, selector: str, name: str) -> str | None:
    node = page.css_first(selector)
    return None if node is None else node.attributes.get(name)


def _is_its_own(url: str | None) -> bool:
    """Some sites give their front page as every article's address."""
    return bool(re.match(r"https?://[^/?]++/?+.", url or ""))
