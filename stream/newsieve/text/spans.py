"""Finding a sentence's terms in its text. An output names them, but not where they stand."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

import regex

Span = tuple[int, int]

_INVISIBLE = regex.compile(r"[\p{Cf}\ufe0f]")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]"
_INSIDE_A_TERM = regex.compile(
    rf"(?<={_LETTER}){_LETTER}|(?<=\d)[.,:]?\d|(?<=\d[.,:])\d|(?<={_LETTER}['’]){_LETTER}", regex.V1
)


def term_spans(text: str, terms: Iterable[str]) -> list[Span]:
    """In order, with those that overlap or touch joined: "19" is in "19 dead", and not in "2019"."""
    folded, origins = _fold(text)
    spans: list[Span] = []
    for start, end in sorted(span for term in set(terms) if term.strip() for span in _find(folded, term)):
        if origins:
            start, end = origins[start][0], origins[end - 1][1]
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def as_written(text: str, term: str) -> str:
    """The text's own characters for a term that was put together or normalised: "twenty-one", "１２"."""
    if term in text:
        return term
    return next((text[start:end] for start, end in term_spans(text, [term])), term)


def _fold(text: str) -> tuple[str, list[Span] | None]:
    """The text as terms are cut from it and, if that differs, where each character came from."""
    if text.isascii() or _normalise(text) == text:
        return text, None
    pieces = [(_normalise(found[0]), found.span()) for found in regex.finditer(r"\X", text)]
    return "".join(piece for piece, _ in pieces), [span for piece, span in pieces for _ in piece]


def _normalise(text: str) -> str:
    return unicodedata.normalize("NFKC", _INVISIBLE.sub("", text))


def _find(text: str, term: str) -> list[Span]:
    if whole := list(_whole_words(text, term)):
        return whole
    # Part of a #HashTag, or a term that was put together from pieces: "twenty-one", "per cent".
    found = re.search(r"[\s-]*".join(map(re.escape, term.replace(" ", ""))), text)
    return [found.span()] if found else []


def _whole_words(text: str, term: str) -> Iterator[Span]:
    start = -1
    while (start := text.find(term, start + 1)) >= 0:
        end = start + len(term)
        if not (_INSIDE_A_TERM.match(text, start) or _INSIDE_A_TERM.match(text, end)):
            yield start, end
