"""An entry of a feed, or a page, as an article event."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import urljoin, urlsplit, urlunsplit

from newsieve.contract.dates import iso, read_time
from newsieve.contract.doc_ids import sealed
from newsieve.contract.events import MAX_EVENT_BYTES, MAX_NAME_CHARACTERS, event_too_large
from newsieve.contract.names import language_tag
from newsieve.contract.outlets import site_of
from newsieve.sources.languages import with_languages
from newsieve.sources.secrets import Secrets
from newsieve.sources.source import Line, entry_line
from newsieve.sources.tidying import tidy_body, visible, without_site

_MAX_MARKUP = 8 * MAX_EVENT_BYTES  # of one body, which is mostly tags
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")


@dataclass(frozen=True)
class Entry:
    """As its feed wrote it, with `title` and `body` as HTML."""

    name: str  # unique in its feed
    title: str
    body: str
    link: str | None
    written_time: str | None
    time: datetime | None  # None too if it lies far ahead
    language: str | None
    source: str | None = None  # where an aggregator took it from
    home: str | None = None  # an address there


@dataclass(frozen=True)
class Feed:
    name: str | None  # its own id or address, and never where it was found: a saved copy must agree
    title: str | None
    link: str | None
    own_address: str | None  # as it gives it
    language: str | None
    entries: list[Entry]  # as listed

    def lines(self, address: str | None) -> list[Line]:
        """Last listed first, since feeds list the newest first. `address` is where it was found."""
        bases = self.link, self.own_address, address
        secrets = Secrets([self.own_address, address])
        lines = [self._line(number, entry, bases, secrets) for number, entry in enumerate(self.entries, 1)]
        return with_languages(lines, may_overrule=True)[::-1]

    def _line(self, number: int, entry: Entry, bases: Sequence[str | None], secrets: Secrets) -> Line:
        if len(entry.body) > _MAX_MARKUP:
            return Line(number, event_too_large(), "entry")
        # A guid such as 101 is unique only within its feed.
        scope = _without_secrets(self.name or self.title or digest(entry.link or entry.title + entry.body))
        url, source = absolute(entry.link, *bases), visible(entry.source or self.title or "")
        # An aggregator that gives only an outlet's name leaves that to say who it is.
        homes = [entry.home] if entry.source else [entry.home, url, self.link]
        public_link = "" if self.link == self.own_address else self.link
        fields = article_fields(
            doc_id=secrets.doc_id(f"{scope} {entry.name}"),
            title=secrets.masked(without_site(entry.title, source)),
            body=secrets.masked(tidy_body(entry.body, entry.title, entry.link)),
            time=_time_of(entry),
            lang=language_tag(entry.language) or language_tag(self.language),
            source=secrets.masked(source),
            url=url and secrets.link(url, f"{entry.link} {public_link}"),
            outlet=next(filter(None, map(site_of, homes)), None),
        )
        return entry_line(number, fields)


def article_fields(*, doc_id: str, **fields: str | None) -> dict[str, str]:
    """Without the empty ones, and with a `doc_id` that fits."""
    doc_id = sealed(doc_id) if len(doc_id) <= MAX_NAME_CHARACTERS else digest(doc_id)
    return {"doc_id": doc_id} | {name: value for name, value in fields.items() if value}


def entry_names(entries: Sequence[tuple[str | None, str, str]]) -> list[str]:
    """From each entry's own name, title and body. Users store these names, so the rule must not change.

    Entries that share a name, or have none, go by their content, or they would pass for revisions.
    """
    uses = Counter(name for name, _, _ in entries)
    return [name if name and uses[name] == 1 else digest(f"{title}\n{body}") for name, title, body in entries]


def string(fields: Mapping[str, object], *names: str) -> str | None:
    """The first of these fields that holds a string with something in it."""
    return next(
        (value for name in names if isinstance(value := fields.get(name), str) and value.strip()), None
    )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def _time_of(entry: Entry) -> str | None:
    """One that cannot be read stays as it was written, so that the user can be told."""
    if entry.time:
        return iso(entry.time)
    return None if read_time(entry.written_time) else entry.written_time


def _without_secrets(name: str) -> str:
    """A private feed's own address may repeat the password or key that it was asked for with."""
    address = re.fullmatch(r"(https?://)([^/?]*@)?([^?]*)(\?.*)?", name, re.IGNORECASE | re.DOTALL)
    if not address:
        return name
    return address[1] + address[3] + (f"#{digest(address[4])}" if address[4] else "")


def absolute(link: str | None, *bases: str | None) -> str | None:
    """Each of `bases` may be relative to the next. None of them lends its password or its query."""
    for base in filter(None, bases):
        if not link or _SCHEME.match(link := link.strip()):
            break
        with suppress(ValueError):
            parts = urlsplit(base.strip())
            link = urljoin(
                urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", "")), link
            )
    return link
