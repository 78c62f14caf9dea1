"""Telling a revision from another article that a feed has given the same guid."""

from collections.abc import Sequence
from zlib import crc32

from newsieve.contract.events import MAX_NAME_CHARACTERS, Event
from newsieve.contract.outlets import article_at
from newsieve.state.story_entries import WORD_BITS, Sketch
from newsieve.stories.templates import main_part
from newsieve.text.marking import KEY
from newsieve.text.terms import Sentence, read_sentence

_MOST = 16  # terms
# The share of the old opening that a revision still has, at the same address and at another.
_KEPT_IN_PLACE, _KEPT_ELSEWHERE = 0.2, 0.34


def sketch_of(article: Event, lead: Sequence[Sentence]) -> Sketch:
    opening = [*(read_sentence(main_part(each.text), each.language) for each in lead[:1]), *lead[1:2]]
    source, address, time = map(_hash, (article.source, article_at(article.url), article.time))
    return Sketch(source, address, time, sorted(_terms(opening)[:_MOST]))


def is_another(earlier: Sketch, later: Sketch, lead: Sequence[Sentence]) -> bool:
    """`lead` is the later one's. An item that keeps its address and time is revised, whatever it says."""
    has_moved, is_from_elsewhere = earlier.address != later.address, earlier.source != later.source
    if has_moved and is_from_elsewhere:
        return True
    if not (has_moved or earlier.time != later.time or (is_from_elsewhere and not later.address)):
        return False
    kept = len(set(earlier.terms).intersection(_terms(lead)))
    return kept < len(earlier.terms) * (_KEPT_ELSEWHERE if has_moved else _KEPT_IN_PLACE)


def doc_ids_for(article: Event, guid: str) -> list[str]:
    """The first free one is taken. They follow from the article, so that the next poll finds it again."""
    address = article_at(article.url)
    marks = (_hash(address or article.title), _hash((address, article.title, article.time)))
    return [guid, *(f"{guid[: MAX_NAME_CHARACTERS - 10]} #{mark:08x}" for mark in marks)]


def _terms(sentences: Sequence[Sentence]) -> list[int]:
    return list(dict.fromkeys(key & WORD_BITS for each in sentences for key in each.rows[:, KEY].tolist()))


def _hash(value: object) -> int:
    return 0 if value is None else crc32(ascii(value).encode())
