"""RSS and Atom, by way of feedparser."""

import io
import re
import sys
from datetime import UTC, datetime
from typing import Any

from newsieve.contract.dates import read_time
from newsieve.errors import InputError
from newsieve.sources.articles import Entry, Feed, entry_names, string
from newsieve.sources.source import possible_time
from newsieve.sources.tidying import as_text, has_text
from newsieve.text.markup import as_markup

_MAX_EXPANSION = 64 * 2**20
_DECLARATION = re.compile(r"\A<\?xml[^>]*>")  # of an encoding that the text no longer has
# feedparser gives one type both to what is said to be text and to what says nothing, and may be HTML.
_SAID_TO_BE_TEXT = re.compile(
    r"""(<(?:atom:)?(?:title|summary|content)\s[^<>]{0,200}?\btype=["'])text(["'])"""
)
_SURELY_TEXT = "text/x-declared"
_ENTITY = re.compile(r"<!ENTITY[^>]*")
_CHARACTER = re.compile(r"&#(?:[xX]([0-9a-fA-F]+)|([0-9]+));")
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.IGNORECASE)
_ENTRY = re.compile(r"<(?:\w+:)?(?:item|entry)[\s>]")
_QUOTED = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)", re.DOTALL)
_IMAGE = re.compile(r"<image>(?:(?!<image>|<item[\s>]).)*?</image>", re.DOTALL)
_MEDIA_PREFIX = re.compile(r"""xmlns:(\w+)\s*=\s*["']https?://search\.yahoo\.com/mrss""")


def parse_feed(text: str) -> Feed:
    """Small faults in the XML are forgiven, but no missing end: half an entry would pass for a revision."""
    parsed = _parse(text := _DECLARATION.sub("", text.lstrip(), 1))
    if not parsed.get("version") and not parsed.entries:
        raise InputError("is not an RSS or Atom feed")
    if parsed.bozo and not _is_whole(text):
        last = text.count("\n") + 1
        raise InputError(f"is damaged: line {last}: the feed stops before its end; download it again")
    names = entry_names([_identity(entry) for entry in parsed.entries])
    if (marked := _SAID_TO_BE_TEXT.sub(rf"\1{_SURELY_TEXT}\2", _captions_aside(text))) != text:
        again = _parse(marked)
        parsed = again if len(again.entries) == len(names) else parsed
    about = parsed.feed
    own_address = next(
        (link.get("href") for link in _parts(about, "links") if link.get("rel") == "self"), None
    )
    return Feed(
        name=string(about, "id") or own_address or string(about, "link"),
        title=string(about, "title"),
        link=string(about, "link"),
        own_address=own_address,
        language=string(about, "language"),
        entries=[_entry(name, entry) for name, entry in zip(names, parsed.entries, strict=True)],
    )


def _parse(text: str) -> Any:
    import feedparser

    if max(map(len, _ENTITY.findall(text)), default=0) * text.count("&") > _MAX_EXPANSION:
        raise InputError(f"declares entities that could swell it past {_MAX_EXPANSION // 2**20} MiB")
    try:
        return feedparser.parse(
            io.BytesIO(text.encode())
        )  # it takes bytes for a path, and a string for an address
    except Exception as error:  # its lenient parser raises whatever it meets
        if (mended := _CHARACTER.sub(_possible_character, text)) != text:
            return _parse(mended)
        raise InputError(f"is damaged: {error}") from None


def _possible_character(reference: re.Match[str]) -> str:
    """Half an emoji, written as `&#55357;`, must not cost the whole feed."""
    code = int(reference[1], 16) if reference[1] else int(reference[2][:20])
    return "" if 0xD800 <= code <= 0xDFFF or code > sys.maxunicode else reference[0]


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
    found = [*(_markup(part, "value", part) for part in texts), *(_markup(entry, key) for key in summaries)]
    bodies = list(filter(None, found))
    details = [entry, *texts, *_parts(entry, "summary_detail"), *_parts(entry, "title_detail")]
    return Entry(
        name=name,
        title=_markup(entry, "title") or "",
        body=next(filter(has_text, bodies), bodies[0] if bodies else ""),
        link=_link(entry),
        written_time=string(entry, "published", "updated"),
        time=_time(entry, "published") or _time(entry, "updated"),
        language=next(filter(None, (string(detail, "language") for detail in details)), None),
        source=next((string(source, "title") for source in _parts(entry, "source")), None),
        home=_home(entry),
    )


def _markup(element: Any, key: str, detail: dict[str, Any] | None = None) -> str | None:
    kind = (detail or next(iter(_parts(element, f"{key}_detail")), {})).get("type")
    if (text := string(element, key)) and kind in (_SURELY_TEXT, "text/plain"):
        return as_markup(text) if kind == _SURELY_TEXT else as_text(text)
    return text


def _link(entry: Any) -> str | None:
    """Where it has none, feedparser gives the guid, which may be no address."""
    link = string(entry, "link") or ""
    is_given = any(each.get("href") == link for each in _parts(entry, "links"))
    return link if link and (is_given or link.lower().startswith(("http://", "https://", "/"))) else None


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
        time = read_time(entry[key]) or (parsed and datetime(*parsed[:6]).replace(tzinfo=UTC))
    except (ValueError, TypeError):
        return None
    return possible_time(time.isoformat()) if time else None
