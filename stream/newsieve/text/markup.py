"""The text that a reader sees, in what may or may not be HTML."""

import html
import re

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from newsieve.text.tags import BLOCKS, plain_html

_LINE_BREAK = "\u2028"
_GAPS = frozenset("audio button embed iframe img input picture select svg td th video".split())
# html.unescape also expands names without a semicolon ("R&notes"), and chokes on endless digits.
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z][A-Za-z0-9]{1,31});")
_ESCAPED_TAG = re.compile(
    r"&(?:amp;)?(?:lt|#0?60|#x3c);(?:/[a-z]|(?:br|p)[ /]*+&|(?:br|p|img) )", re.IGNORECASE
)
_LINE_BREAKS = re.compile(rf"{_LINE_BREAK}[^\S{_LINE_BREAK}]*+{_LINE_BREAK}")
_NOTE_MARK = re.compile(
    r"\[[^\[\]]{1,20}\](?: ?\[[^\[\]]{1,20}\])*|\(\w{1,3}\)|[*†‡§]+|\d{1,3}(?:[,–-] ?\d{1,3})*"
)
_UNIT = re.compile(r"(?<![^\W\d])(?:[kcdm]?m|[кс]?м|ft|yd|mi|mc|CO|[a-z])$")
_TEN = re.compile(r"(?<![\d.,])10$")


def strip_markup(text: str) -> str:
    """The visible text, with a blank line wherever a block element starts or ends."""
    if "<" in text:
        text = _visible(text)
    if "&" in text and ";" in text:
        is_escaped = _ESCAPED_TAG.search(text)
        for _ in range(2):  # feeds often escape text that was already escaped
            text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        if is_escaped:
            text = _visible(text)
    return text


def as_markup(text: str) -> str:
    """What `strip_markup` reads as just this text, although it forgives markup that was escaped."""
    if strip_markup(text) == text:
        return text
    return _ENTITY.sub(lambda entity: f"&amp;amp;{entity[0][1:]}", text).replace("<", "&#x003c;")


def _visible(text: str) -> str:
    if not (documents := plain_html(text)):
        return text
    pieces = [""]
    for document in documents:
        if body := LexborHTMLParser(
            f"<!doctype html><body>{document}", options=LexborDocumentOptions.WO_EVENTS
        ).body:
            _read(body, pieces, "<body" in document)
    return _LINE_BREAKS.sub("\n\n", "".join(pieces))


def _read(body: LexborNode, pieces: list[str], folds: bool) -> None:
    """Append the text in `body`. Inside a block, a line break in the source is only a space."""
    node = body.first_child
    parents: list[tuple[LexborNode, str, bool]] = []
    while node is not None or parents:
        if node is None:
            node, edge, folds = parents.pop()
        elif (name := node.tag) == "-text":
            edge = node.text_content or ""
            edge = edge.replace("\n", " ") if folds else edge
        else:
            edge = "\n\n" if name in BLOCKS else " " if name in _GAPS else _LINE_BREAK if name == "br" else ""
            if name == "sup" and not node.attributes:
                edge = _superscript(node, pieces[-1][-8:])
            elif (child := node.first_child) is not None and not node.attributes:
                parents.append((node, edge, folds))
                folds = name != "pre" and (folds or name in BLOCKS)
                if edge:
                    pieces.append(edge)
                node = child
                continue
        if edge:
            pieces.append(edge)
        node = node.next


def _superscript(node: LexborNode, before: str) -> str:
    """Nothing for a footnote mark, but the power in "m²" and the ending of "21st"."""
    text = " ".join(node.text().split())
    if len(text) <= 20 and node.css_first("a") is not None:
        return ""
    if text.lstrip("-−").isdecimal():
        if _TEN.search(before):
            return f"^{text}"
        if _UNIT.search(before):
            return text
        if node.next is not None and (node.next.text_content or "").startswith(("/", "⁄")):
            return f" {text}"
    return "" if _NOTE_MARK.fullmatch(text) else text
