"""Who published an article, and which article an address leads to."""

import re
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from newsieve.text.memo import Memo

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

_WEB = re.compile(r"\s*https?://\S+\s*", re.IGNORECASE)
_HOST = re.compile(r"(?:[\w-]+\.)+[^\W\d_][\w-]+\.?")
# The address of a page in an AMP cache ends with the page's own.
_CACHED = re.compile(
    r"(?:[\w-]+\.(?:cdn\.ampproject\.org|bing-amp\.com)/[a-z]|(?:www\.)?google(?:\.\w+)+/amp)/(?:s/)?(.+)"
)
_AMP = re.compile(r"(?:/platform)?/amp(?:html)?(?=/|$)|[._-]amp(?=\.html?$|/?$)")
_VERSION = re.compile(r"^(?:www|amp|m|mobile)\.(?=.+\.)")
_TRACKING = re.compile(
    r"(?:utm|at|ns|mc|itm|pk|mtm|hsa|wt)[_.].*|.*clid|_ga|_gl|_hs\w+|igshid|[ieos]?cid|cmp(?:id)?|intcmp|ito"
    r"|s[mr]n?[id]d?|smtyp|ref(?:errer|_src)?|src|source|from|feed\w*|rss|partner|emc|mod|maca|xtor|ncid|taid"
    r"|traffic_source|share|amp|amp_\w+|usqp|output(?:type)?|guccounter",
    re.IGNORECASE,
)


def outlet_of(outlet: str | None, source: str | None, doc_id: str | None) -> str | None:
    """From an event's fields.

    >>> outlet_of(None, "The Wire", "7"), outlet_of("news.bbc.co.uk", "BBC", "7"), outlet_of(None, None, "7")
    ('the wire', 'bbc.co.uk', '7')
    """
    if outlet and (name := _NAMES[outlet]):
        return name
    if source and (name := _NAMES[source]):
        return name.lower()
    return site_of(doc_id) or doc_id if doc_id and "://" in doc_id else doc_id


def site_of(url: str | None) -> str | None:
    """The registrable domain of a web address.

    >>> site_of("https://amp.courier.example/a"), site_of("https://varn.blogspot.com/")
    ('courier.example', 'varn.blogspot.com')
    """
    return _NAMES[place[0]] if url and (place := _PLACES[url]) else None


def article_at(url: str | None) -> str | None:
    """The same for every address of one article. None for a front page, which many articles may name.

    >>> article_at("https://www-post-example.cdn.ampproject.org/c/s/www.post.example/fire/amp?utm_id=3")
    'post.example/fire'
    """
    return place[0] + place[1] if url and (place := _PLACES[url]) and place[1] else None


def _place(url: str) -> tuple[str, str] | None:
    """Its host, and the rest."""
    if not _WEB.fullmatch(url):
        return None
    try:
        parts = urlsplit(url.strip())
        pairs = parse_qsl(parts.query, keep_blank_values=True)
    except ValueError:
        return None
    host = parts.hostname or ""
    if cached := _CACHED.fullmatch(host + parts.path):
        host, slash, path = cached[1].partition("/")
        parts = parts._replace(path=slash + path)
    elif target := next((value for name, value in pairs if name == "url" and _WEB.fullmatch(value)), None):
        return _place(target)  # a link that counts its clicks
    query = "&".join(sorted(f"{name}={value}" for name, value in pairs if not _TRACKING.fullmatch(name)))
    rest = _AMP.sub("", parts.path).rstrip("/") + (f"?{query}" if query else "")
    return (_VERSION.sub("", host.lower()), rest) if host else None


def _name(given: str) -> str:
    """A host or an address stands for its registrable domain."""
    if "://" in given and (site := site_of(given)):
        return site
    if not _HOST.fullmatch(name := " ".join(given.split())):
        return name
    host = name.lower().rstrip(".")
    with suppress(UnicodeError):
        host = host.encode("ascii").decode("idna")
    return _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> "PublicSuffixList":
    """The list that came with the package. Nothing is downloaded."""
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


_NAMES = Memo(_name, len, 10_000)
_PLACES = Memo(_place, lambda _: 1, 10_000)
