"""An article's sentences."""

import re
from collections.abc import Iterator
from itertools import chain

import regex

from newsieve.text.boundaries import sentence_ends
from newsieve.text.markup import strip_markup

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")
_FIRST_ITEM = re.compile(r"(?:^|[\n\u2028]) *+1\. ")
_BEFORE_ITEM = re.compile(r"[\n\u2028](?= *+\d{1,2}\. )")
_VISIBLE = regex.compile(r"[^\s\p{Default_Ignorable_Code_Point}\u2800]")


def split_article(title: str | None, body: str | None, language: str) -> Iterator[str]:
    """The title, whole, then the body's sentences, without markup and with white space folded."""
    if title and _is_visible(heading := _folded(strip_markup(title))):
        yield heading
    for paragraph in map(_folded, _paragraphs(strip_markup(body or ""))):
        start = 0
        for end in chain(sentence_ends(paragraph, language), [len(paragraph)]):
            if _is_visible(sentence := paragraph[start:end].strip()):
                yield sentence
            start = end


def _paragraphs(text: str) -> Iterator[str]:
    """A blank line ends one, and so does each line of a numbered list."""
    for block in _BLANK_LINE.split(text.replace("\r\n", "\n").replace("\r", "\n").replace("\u2029", "\n\n")):
        if "1. " in block and _FIRST_ITEM.search(block):
            yield from _BEFORE_ITEM.split(block)
        elif block:
            yield block


def _folded(text: str) -> str:
    return text.strip() if "  " not in text and text.isprintable() else " ".join(text.split())


def _is_visible(text: str) -> bool:
    return bool(text) and (text[0].isascii() or bool(_VISIBLE.search(text)))
