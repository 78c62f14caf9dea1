"""RSS and Atom, by way of feedparser."""

import io
import re
import sys
from datetime import UTC, datetime
from typing import Any

from newsieve.errors import InputError
from newsieve.sources.articles import Entry, Feed, entry_names, string
from newsieve.sources.dates import read_time
from newsieve.sources.tidying import has_text

_MAX_EXPANSION = 64 * 2**20
_ENTITY = re.compile(rb"<!ENTITY[^>]*")
_CHARACTER = re.compile(rb"&#(?:[xX]([0-9a-fA-F]+)|([0-9]+));")
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.IGNORECASE)
_ENTRY = re.compile(r"<(?:\w+:)?(?:item|entry)[\s>]")
_QUOTED = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_IMAGE = re.compile(r"<image>(?:(?!<image>|<item[\s>]).)*?</image>", re.DOTALL)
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
        again = _parse(uncaptioned.encode(encoding, "xmlcharrefreplace"))
        parsed = again if len(again.entries) == len(names) else parsed
    about = parsed.feed
    own_address = next(
        (link.get("href") for link in _parts(about, "links") if link.get("rel") == "self"), None
    )
    return Feed(
        name=string(about, "id") or own_address or string(about, "link"),
        title=string(about, "title"),
        link=string(about, "link"),
        language=string(about, "language"),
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
    *before, rest = _END.split(_QUOTED.sub("", text))
    return bool(before) and not _ENTRY.search(rest)


def _captions_aside(text: str) -> str:
    """Rename or drop what feedparser would take for the description, the content or the title."""
    media = "|".join({"media", *_MEDIA_PREFIX.findall(text)[:10]})
    captions = rf"(</?)((?:{media}):(?:description|title)|itunes:summary)(?=[\s/>])"
    return re.sub(captions, r"\1\2_aside", _IMAGE.sub("", text))


def _identity(entry: Any) -> tuple[str | None, str, str]:
    """Of the entry as feedparser first reads it, captions and all: stored names were made from that."""
    contents = _parts(entry, "content")
    body = string(contents[0], "value") if contents else string(entry, "summary")
    return string(entry, "id", "link"), string(entry, "title") or "", body or ""


def _entry(name: str, entry: Any) -> Entry:
    texts = [part for part in _parts(entry, "content") if re.search("text|html", part.get("type", ""))]
    summaries = ["summary", "itunes_summary_aside"]
    if any(map(_is_recording, _parts(entry, "media_content"))):  # video sites give no other text
        summaries.append("media_description_aside")
    found = [*(string(part, "value") for part in texts), *(string(entry, key) for key in summaries)]
    bodies = list(filter(None, found))
    details = [entry, *texts, *_parts(entry, "summary_detail"), *_parts(entry, "title_detail")]
    return Entry(
        name=name,
        title=string(entry, "title") or "",
        body=next(filter(has_text, bodies), bodies[0] if bodies else ""),
        link=string(entry, "link"),
        written_time=string(entry, "published", "updated"),
        time=_time(entry, "published") or _time(entry, "updated"),
        language=next(filter(None, (string(detail, "language") for detail in details)), None),
        source=next((string(source, "title") for source in _parts(entry, "source")), None),
        home=_home(entry),
    )


def _home(entry: Any) -> str | None:
    """An address of the outlet that an aggregator names, or of the page behind a feed service's link."""
    named = (string(source, "href", "link") for source in _parts(entry, "source"))
    return next(filter(None, named), None) or string(entry, "feedburner_origlink")


def _parts(element: Any, key: str) -> list[dict[str, Any]]:
    """A publisher's own element of the same name can leave a value of any type there."""
    value = element.get(key)
    return [part for part in (value if isinstance(value, list) else [value]) if isinstance(part, dict)]


def _is_recording(media: dict[str, str]) -> bool:
    return media.get("medium", media.get("type", "")).startswith(("video", "audio", "application"))


def _time(entry: Any, key: str) -> datetime | None:
    if key not in entry:
        return None
    parsed = entry.get(f"{key}_parsed")
    try:
        return read_time(entry[key]) or (parsed and datetime(*parsed[:6]).replace(tzinfo=UTC))
    except (ValueError, TypeError):
        return None
