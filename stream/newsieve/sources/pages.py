"""A saved article page, by way of trafilatura."""

import re
import warnings
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from newsieve.errors import InputError
from newsieve.sources.articles import article_fields, digest, language_tag
from newsieve.sources.dates import iso, read_time
from newsieve.sources.source import Line, entry_line
from newsieve.sources.tidying import tidy_body, without_site

_NEVER_THE_ARTICLE = "//figcaption | //textarea"  # the latter holds a video's embedding code
_PUBLISHED = 'meta[property="article:published_time"], meta[itemprop="datePublished"]'
_BLOCKS = {"p", "head", "item", "quote", "row", "list", "table", "div"}  # in trafilatura's own markup


def read_page(content: bytes) -> Line:
    page = LexborHTMLParser(content, encoding=True)  # as a browser decodes it; trafilatura would guess
    found = _extract(page.raw_html.decode(errors="replace"))
    if found is None or not (text := _text(found.body)).strip():
        raise InputError("is a page with no article; if scripts write it, save it from a browser")
    title = without_site(found.title or "", found.sitename, found.hostname)
    body = tidy_body(text, title)
    fields = article_fields(
        doc_id=found.url if _is_its_own(found.url) else digest(f"{title}\n{body}"),
        title=title,
        body=body,
        time=_time(found.date, _attribute(page, _PUBLISHED, "content")),
        lang=language_tag(_attribute(page, "html", "lang")),
        source=found.sitename or found.hostname,
        url=found.url,
    )
    return entry_line(1, fields)._replace(unit="article")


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


def _time(day: str | None, stated: str | None) -> str | None:
    """trafilatura weighs more evidence, but gives only the day. The page's own time adds the hour."""
    start, time = read_time(day), read_time(stated)
    return iso(time) if time and (start is None or -1 <= (time - start).days <= 1) else day


def _attribute(page: LexborHTMLParser, selector: str, name: str) -> str | None:
    node = page.css_first(selector)
    return None if node is None else node.attributes.get(name)


def _is_its_own(url: str | None) -> bool:
    """Some sites give their front page as every article's address."""
    return bool(re.match(r"https?://[^/?]++/?+.", url or ""))
