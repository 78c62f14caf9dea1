"""How a sentence looks by itself: its shape, its place and its words. Boilerplate is told by these.

They need no context, so a whole batch is measured at once, before any of it is judged.
"""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from newsieve.compiled import Floats, FloatTable, Ints, LongTable, double, entry_point, inner, long
from newsieve.novelty.features.family import Family
from newsieve.novelty.features.news.article import progress
from newsieve.novelty.retrieval.figures import value_of
from newsieve.text.terms import Sentence
from newsieve.text.tokens import BREAK, CAPITALISED, NUMBER, SIZE, STOP, TOKEN_FLAGS, VALUE, WORD_KEY

WORDS = 32  # the first are read
_HASHED = 32_749  # a prime
# The buckets before the hashed ones. Dates, times, lists and counters have whole numbers up to a year's size.
_NO_WORD, _SMALL_NUMBER, _AMOUNT, _FIRST_HASHED = range(4)
BUCKETS = _FIRST_HASHED + _HASHED
_CLOSERS = "\"'”’»)] \t\r\n"
_ENDINGS = {**dict.fromkeys(".。।۔", 1), **dict.fromkeys("?？؟", 2), **dict.fromkeys("!！", 3), ":": 4}
_FULL_STOP, _QUESTION, _EXCLAMATION, _COLON = range(1, 5)
_OPENING_QUOTE, _CLOSING_QUOTE, _ED = (int.from_bytes(text.encode()) for text in ("“", "”", "ed"))


class Shape(NamedTuple):
    word_count: float
    term_count: float
    stop_word_share: float
    capitalised_share: float  # of the terms
    numeral_share: float
    upper_case_share: float  # of the bytes
    digit_share: float
    stripped_share: float  # of the words, those that were links, credits or other wrapping
    ends_in_full_stop: float
    ends_in_question: float
    ends_in_exclamation: float
    ends_in_colon: float
    opens_in_bracket: float
    opens_in_lower_case: float
    has_quotation: float
    has_comma: float
    has_colon: float
    has_slash: float
    has_at_sign: float
    has_bar: float
    has_past_tense: float  # a word in -ed
    is_english: float
    in_article: float  # its `index` and `doc_length` are known
    opens_article: float
    follows_opening: float
    share_through_article: float
    closes_article: float


class Wording(Family):
    """A word's column holds its bucket, for the model to look up a weight by."""

    name = "wording@1"
    columns = (*Shape._fields, "word_scale", *(f"word_{number}" for number in range(WORDS)))

    @staticmethod
    def measure(sentences: Sequence[Sentence]) -> Floats:
        texts = [sentence.text.encode() for sentence in sentences]
        facts = [
            (
                len(text),
                len(sentence.packed),
                _ENDINGS.get(sentence.text.rstrip(_CLOSERS)[-1:], 0),
                sentence.language == "en",
                *sentence.placing[1:],
            )
            for text, sentence in zip(texts, sentences, strict=True)
        ]
        out = np.zeros((len(sentences), len(Wording.columns)))
        packed = b"".join([sentence.packed for sentence in sentences])
        _measure(
            b"".join(texts), packed, np.fromiter(chain.from_iterable(facts), np.int64).reshape(-1, 6), out
        )
        return out


_SCALE = len(Shape._fields)


@entry_point
def _measure(texts: bytes, packed: bytes, facts: LongTable, out: FloatTable) -> None:
    fields, counts = np.frombuffer(packed, np.int32), np.zeros(256, np.int32)
    start = at = long(0)
    for row in range(len(out)):
        size, packed_size, ending, is_english, place, length = facts[row]
        words = terms = capitalised = numerals = long(0)
        end = at + packed_size // 4
        while at < end:
            flags = fields[at + TOKEN_FLAGS]
            if not flags & BREAK:
                if words < WORDS:
                    out[row, _SCALE + 1 + words] = _bucket(flags, fields[at + WORD_KEY], fields[at + VALUE])
                words += 1
                terms += not flags & STOP
                capitalised += flags & CAPITALISED != 0
                numerals += flags & NUMBER != 0
            at += fields[at + SIZE]
        out[row, _SCALE] = math.pow(double(max(1, min(words, WORDS))), -0.5)

        counts[:] = 0
        first = last_three = quotes = past = long(0)
        for position in range(start, start + size):
            byte = long(texts[position])
            counts[byte] += 1
            first, last_three = first or byte * (byte > ord(" ")), (last_three << 8 | byte) & 0xFFFFFF
            quotes += (byte == ord('"')) | (last_three == _OPENING_QUOTE) | (last_three == _CLOSING_QUOTE)
            past += (last_three >> 8 == _ED) & (byte < ord("A"))
        is_placed = 0 <= place < length and length > 1
        through, closes = progress(place, length)
        shape = Shape(
            word_count=math.log1p(words),
            term_count=math.log1p(terms),
            stop_word_share=1 - terms / max(words, 1),
            capitalised_share=capitalised / max(terms, 1),
            numeral_share=numerals / max(terms, 1),
            upper_case_share=_total(counts, ord("A"), ord("Z")) / max(size, 1),
            digit_share=_total(counts, ord("0"), ord("9")) / max(size, 1),
            stripped_share=max(0.0, 1 - words / (counts[ord(" ")] + 1)),
            ends_in_full_stop=_one(ending == _FULL_STOP),
            ends_in_question=_one(ending == _QUESTION),
            ends_in_exclamation=_one(ending == _EXCLAMATION),
            ends_in_colon=_one(ending == _COLON),
            opens_in_bracket=_one((first == ord("(")) | (first == ord("["))),
            opens_in_lower_case=_one((ord("a") <= first) & (first <= ord("z"))),
            has_quotation=_one(quotes > 0),
            has_comma=_one(counts[ord(",")] > 0),
            has_colon=_one(counts[ord(":")] > 0),
            has_slash=_one(counts[ord("/")] > 0),
            has_at_sign=_one(counts[ord("@")] > 0),
            has_bar=_one(counts[ord("|")] > 0),
            has_past_tense=_one(past > 0),
            is_english=_one(is_english > 0),
            in_article=_one(is_placed),
            opens_article=_one(is_placed & (place == 0)),
            follows_opening=_one(is_placed & (place > 0) & (place < 3)),
            share_through_article=through,
            closes_article=closes,
        )
        for column in range(_SCALE):
            out[row, column] = shape[column]
        start += size


@inner
def _bucket(flags: int, key: int, payload: np.int32) -> int:
    if not flags & NUMBER:
        return _FIRST_HASHED + key % _HASHED
    value = value_of(payload)
    return _SMALL_NUMBER if value < 2100 and value == np.floor(value) else _AMOUNT


@inner
def _total(counts: Ints, first: int, last: int) -> int:
    total = long(0)
    for byte in range(first, last + 1):
        total += counts[byte]
    return total


@inner
def _one(condition: bool) -> float:
    return 1.0 if condition else 0.0
