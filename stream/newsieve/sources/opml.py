"""OPML: the list of feeds that a feed reader exports."""

import re

from selectolax.lexbor import LexborHTMLParser

from newsieve.errors import EventError, InputError
from newsieve.sources.addresses import Address
from newsieve.sources.articles import absolute
from newsieve.sources.source import Line, Source

MAX_FEEDS = 10_000
LIST_IN_A_LIST = "is a list of feeds inside another; to read it, give its address"

# Exports are seldom well-formed, so each tag is read on its own, and as leniently as HTML is.
_OUTLINE = re.compile(
    r"""<!--.*?(?:-->|\Z)|(<outline\s(?:[^"'<>]++|"[^"]{0,9999}+"|'[^']{0,9999}+'|["'])*+>?)""",
    re.IGNORECASE | re.DOTALL,
)
_PSEUDO_SCHEME = re.compile(r"^feed:(?://|(?=https?:))", re.IGNORECASE)


def read_opml(name: str, text: str, address: str | None) -> Source:
    """Its lines are the outlines that give no usable address. `address` is where the list was found."""
    if not re.search(r"</opml\s*>", text, re.IGNORECASE):
        raise InputError("is damaged: the list stops before its end; export it again")
    if len(re.findall("xmlurl", text, re.IGNORECASE)) > MAX_FEEDS:
        raise InputError(f"is over the limit of {MAX_FEEDS:,} feeds")
    feeds, faults = [], []
    for number, tag in enumerate(filter(None, _OUTLINE.findall(text)), 1):
        outline = LexborHTMLParser(tag).css_first("outline") if "xmlurl" in tag.lower() else None
        if url := outline and (outline.attributes.get("xmlurl") or "").strip():
            url = _PSEUDO_SCHEME.sub(lambda was: "http://" * was[0].endswith("/"), url)
            try:
                feeds.append(Address(absolute(url, address) or url))
            except InputError as error:
                faults.append(Line(number, EventError(str(error)), "outline"))
        elif "xmlurl" in tag.lower() and not (outline and "xmlurl" in outline.attributes):
            faults.append(
                Line(number, EventError("its `xmlUrl` cannot be read; check its quotes"), "outline")
            )
    if not (feeds or faults):
        raise InputError("is OPML, but lists no feed: no outline has an `xmlUrl`")
    return Source(name, faults, is_listing=True, feeds=list(dict.fromkeys(feeds)))
