"""RSS and Atom, by way of feedparser."""

import io
import re
import sys
from datetime import UTC, datetime
from typing import Any

from newsieve.errors import InputError
from newsieve.sources.articles import Entry, Feed, entry_names
from newsieve.sources.dates import read_time
from newsieve.sources.tidying import visible

_MAX_EXPANSION = 64 * 2**20
_ENTITY = re.compile(rb"<!ENTITY[^>]*")
_CHARACTER = re.compile(rb"&#(?:[xX]([0-9a-fA-F]+)|([0-9]+));")
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.IGNORECASE)
_ENTRY = re.compile(r"<(?:\w+:)?(?:item|entry)[\s>]")
_MEDIA_PREFIX = re.compile(r"""xmlns:(\w+)\s*=\s*["']https?://search\.yahoo\.com/mrss""")


def parse_feed(content: bytes) -> Feed:
    """Small faults in the XML are forgiven, but no missing end: half an entry would pass for a revision."""
    content = content.lstrip()  # or the declared encoding is overlooked
    parsed = _parse(content)
    if not parsed.get("version") and not parsed.entries:
        raise InputError("is not an RSS or Atom feed")
    encoding = parsed.encoding or "utf-8"
    text = content.decode(encoding, "replace")
    if parsed.bozo and not _is_whole(text):
        last = text.count("\n") + 1
        raise InputError(f"is damaged: line {last}: the feed stops before its end; download it again")
    names = entry_names([_identity(entry) for entry in parsed.entries])
    if (uncaptioned := _captions_aside(text)) != text:
        parsed = _parse(uncaptioned.encode(encoding, "xmlcharrefreplace"))
    about = parsed.feed
    own_address = next(
        (link.get("href") for link in about.get("links", []) if link.get("rel") == "self"), None
    )
    return Feed(
        name=about.get("id") or own_address or about.get("link"),
        title=about.get("title"),
        link=about.get("link"),
        language=about.get("language"),
        entries=[_entry(name, entry) for name, entry in zip(names, parsed.entries, strict=True)],
    )


def _parse(content: bytes) -> Any:
    import feedparser

    plain = content.replace(b"\0", b"")
    if max(map(len, _ENTITY.findall(plain)), default=0) * plain.count(b"&") > _MAX_EXPANSION:
        raise InputError(f"declares entities that could swell it past {_MAX_EXPANSION // 2**20} MiB")
    try:
        return feedparser.parse(io.BytesIO(content))  # it takes bytes for a path, and a string for an address
    except Exception as error:  # its lenient parser raises whatever it meets
        if (mended := _CHARACTER.sub(_possible_character, content)) != content:
            return _parse(mended)
        raise InputError(f"is damaged: {error}") from None


def _possible_character(reference: re.Match[bytes]) -> bytes:
    """Half an emoji, written as `&#55357;`, must not cost the whole feed."""
    code = int(reference[1], 16) if reference[1] else int(reference[2][:20])
    return b"" if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode else reference[0]


def _is_whole(text: str) -> bool:
    *before, rest = _END.split(text)
    return bool(before) and not _ENTRY.search(rest)


def _captions_aside(text: str) -> str:
    """Rename the elements that feedparser would take for the description, the content or the title."""
    media = "|".join({"media", *_MEDIA_PREFIX.findall(text)[:10]})
    return re.sub(rf"(</?)((?:{media}):(?:description|title)|itunes:summary)(?=[\s/>])", r"\1\2_aside", text)


def _identity(entry: Any) -> tuple[str | None, str, str]:
    """Of the entry as feedparser first reads it, captions and all: stored names were made from that."""
    body = entry.content[0].value if entry.get("content") else entry.get("summary", "")
    return entry.get("id") or entry.get("link"), entry.get("title", ""), body


def _entry(name: str, entry: Any) -> Entry:
    texts = [part for part in entry.get("content", []) if re.search("text|html", part.get("type", ""))]
    bodies = [*(part.value for part in texts), entry.get("summary"), entry.get("itunes_summary_aside")]
    bodies = [body for body in bodies if isinstance(body, str)]
    details = [entry, *texts, entry.get("summary_detail", {}), entry.get("title_detail", {})]
    dated = next((key for key in ("published", "updated") if entry.get(key)), None)
    return Entry(
        name=name,
        title=entry.get("title", ""),
        body=next(filter(visible, bodies), bodies[0] if bodies else ""),
        link=entry.get("link"),
        written_time=entry[dated] if dated else None,
        time=_time(entry, "published") or _time(entry, "updated"),
        language=next(filter(None, (detail.get("language") for detail in details)), None),
    )


def _time(entry: Any, key: str) -> datetime | None:
    if key not in entry:
        return None
    parsed = entry.get(f"{key}_parsed")
    try:
        return read_time(entry[key]) or (parsed and datetime(*parsed[:6]).replace(tzinfo=UTC))
    except ValueError:
        return None
