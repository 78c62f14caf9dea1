"""Telling the formats apart by how they open."""

import re
from collections.abc import Iterator
from typing import Literal

from newsieve.contract.mapping import FieldMap
from newsieve.errors import InputError
from newsieve.sources.arrays import ARRAY_KEYS, is_event
from newsieve.sources.streams import PREAMBLE_LINES, json_object
from newsieve.sources.tables import find_header

Format = Literal["stream", "json", "markup"]

_OPENING_PIECES, _OPENING_CHARACTERS = 10_000, 4_000_000
_ARRAY = re.compile(r"\[\s*(?:[{\]]|null\b|$)")
_WRAPPER = re.compile(
    rf'\A\{{\s*?[\r\n]|"(?:{"|".join(ARRAY_KEYS)})"\s*:\s*\[|jsonfeed\.org\\?/version'
    r'|\A\{"[^"]*":\s*\{"\d+":'  # columns, which pandas writes unless told otherwise
)
_DECLARATION = re.compile(r"<(?:\?xml|!doctype|html|rss|feed|opml)\b", re.IGNORECASE)
_ROOT = re.compile(
    r"<(?:(?P<feed>(?:\w{1,20}:)?(?:rss|feed|rdf))|(?P<list>opml)|(?:!doctype )?html)[\s>]", re.IGNORECASE
)
_FRAGMENT = re.compile(
    r"<(?:!--|(?:head|meta|title|link|script|style|body|main|article|section|div|h1|p)[\s>])", re.IGNORECASE
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def find_format(pieces: Iterator[str], mapping: FieldMap | None) -> tuple[Format, list[str]]:
    """The format, and the pieces that were taken to tell it. A pipe of events gives up only its first.

    Events win wherever they can be meant, since a bad first line or a title may look like anything.
    """
    taken: list[str] = []
    filled: list[str] = []
    size = 0
    for piece in pieces:
        taken.append(piece)
        size += len(piece)
        if line := piece.strip():
            if not filled and _DECLARATION.match(line):
                return "markup", taken
            if line.startswith("Content-Type: multipart/related"):
                raise InputError("is a web archive (MHTML); save the page as HTML")
            if _starts_events(line, filled, mapping):
                return "stream", taken
            filled.append(line)
        if len(filled) > PREAMBLE_LINES or len(taken) > _OPENING_PIECES or size > _OPENING_CHARACTERS:
            break
    opening = "".join(taken).strip()
    if _ARRAY.match(opening) or (opening.startswith("{") and _WRAPPER.search(opening)):
        return "json", taken
    is_markup = not opening.startswith("{") and (_FRAGMENT.match(opening) or _ROOT.search(opening))
    return "markup" if is_markup else "stream", taken


def kind_of_markup(markup: bytes) -> Literal["feed", "list", "page"] | None:
    """Tags are ASCII, so the encoding need not be known."""
    opening = markup[:_OPENING_CHARACTERS].replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    if root := _ROOT.search(_COMMENT.sub("", opening)):
        return "feed" if root["feed"] else "list" if root["list"] else "page"
    return "page" if _FRAGMENT.match(opening) else None


def _starts_events(line: str, above: list[str], mapping: FieldMap | None) -> bool:
    in_document = (above[0] if above else line).startswith(("<", "[", "{"))
    if not line.startswith("{"):
        header = find_header(line, mapping)
        return header is not None and (header.has_topic or not in_document)
    if not in_document or (not above and line.endswith("}") and not _WRAPPER.search(line)):
        return True
    if (fields := json_object(line)) is None:
        return False
    if above and above[0].startswith("<"):  # a page's scripts hold objects too
        return "topic" in fields
    return is_event(fields, mapping) and not (
        above and above[-1].endswith(("[", ",", ":"))
    )  # or it is an item
