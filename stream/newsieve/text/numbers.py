"""Quantities that span several tokens: "twenty-two", "$4.2 billion", "3 200"."""

from decimal import Decimal
from itertools import pairwise

import numpy as np

from newsieve.compiled import entry_point, long
from newsieve.text.lang.cjk import UNITS
from newsieve.text.lang.idioms import read_idioms
from newsieve.text.lang.languages import AND
from newsieve.text.memo import Memo
from newsieve.text.tokens import (
    BREAK,
    CURRENCY,
    LINK,
    NUMBER,
    PART,
    SCALE,
    SIZE,
    SPELLED,
    TOKEN_FLAGS,
    UNIT,
    Token,
    each_token,
)
from newsieve.text.words import number

_MEMBER = NUMBER | CURRENCY | PART
_SYMBOL = CURRENCY | UNIT
_LONGEST = 16


def join_numbers(packed: bytes) -> bytes:
    """Give each quantity one token, with any currency after it, as when spoken."""
    start, end = _next_run(packed, 0)
    while end:
        joined = _JOINED[packed[start:end]]
        packed = packed[:start] + joined + packed[end:]
        start, end = _next_run(packed, start + len(joined))
    return packed


@entry_point
def _next_run(packed: bytes, first_byte: int) -> tuple[int, int]:
    """The bytes of the next tokens that may be parts of one quantity, or (0, 0)."""
    fields = np.frombuffer(packed, np.int32)
    at = long(first_byte // 4)
    while at < len(fields):
        first = at
        start = end = members = seen = last = long(0)
        # The dot of "Rs. 500" is read as a pause.
        while at < len(fields) and fields[at + TOKEN_FLAGS] & (_MEMBER | LINK | BREAK * (seen == _SYMBOL)):
            flags = long(fields[at + TOKEN_FLAGS])
            if flags & _MEMBER:
                if last & LINK and seen & SCALE and not flags & (SPELLED | PART):
                    break  # "3 million to 5 million" is two runs, which are likelier to be in the cache
                if not members:
                    start = at
                end, members = at + fields[at + SIZE], members + 1
            seen, last, at = seen | flags, flags, at + fields[at + SIZE]
        if seen & PART and (members > 1 or (first < start and end < at)):  # "a third of" needs its links
            return 4 * first, 4 * at
        if seen & NUMBER and members > 1:
            return 4 * start, 4 * end
        if at == first:
            at += fields[at + SIZE]
    return 0, 0


def _join_run(run: bytes) -> bytes:
    tokens = list(map(Token.unpack, each_token(run)))
    if len(tokens) == 2 and tokens[1].flags & SCALE and 0 < tokens[0].value < tokens[1].value:
        count, scale = tokens  # most runs are like "4.2 billion"
        return number(count.value * scale.value, f"{count.written} {scale.written}").pack()
    if tokens[0].word == "rupee" and tokens[1].flags & BREAK:
        del tokens[1]
    if any(token.flags & PART for token in tokens):
        tokens = list(read_idioms(tokens))
    joined = []
    position = 0
    while position < len(tokens):
        token = tokens[position]
        position += 1
        if token.flags & NUMBER:
            token, position = _quantity(tokens, position - 1)
        elif token.flags & CURRENCY and position < len(tokens) and tokens[position].flags & NUMBER:
            amount, position = _quantity(tokens, position)
            joined.append(amount)
        joined.append(token)
    if len(joined) > 2:
        _scale_ranges(joined)
    return b"".join(map(Token.pack, joined))


def _scale_ranges(tokens: list[Token]) -> None:
    """In "$3-5 million" and "between 3 and 5 billion", the scale is the first number's too."""
    places = [place for place, token in enumerate(tokens) if token.value > 0]
    for low, high in pairwise(places):
        least, most = tokens[low], tokens[high]
        scale = 1000 ** (most.value.adjusted() // 3) if most.written[-1].isalpha() and most.value > 999 else 0
        is_range = high > low + 1 and all(token.word != "of" for token in tokens[low:high])
        if is_range and most.value / 10 <= least.value * scale < most.value:
            tokens[low] = number(least.value * scale, least.written)


_JOINED = Memo(_join_run, len, 50_000)


def _quantity(tokens: list[Token], start: int) -> tuple[Token, int]:
    """The longest quantity from `start`, and the position after it."""
    first = last = tokens[start]
    parts = [first.value]  # to be added up, largest first
    end = start + 1
    while first.value and end < min(len(tokens), start + _LONGEST):
        step = 2 if last.flags & SPELLED and _links(tokens, end) else 1
        token = tokens[end + step - 1]
        if token.flags & SCALE and abs(parts[-1]) < token.value:
            count = Decimal(0)
            while parts and abs(parts[-1]) < token.value:
                count += parts.pop()
            parts.append(count * token.value)
        elif token.flags & SCALE and last.flags & SCALE:
            break
        elif token.flags & last.flags & SPELLED and _fits_after(parts[-1], token.value):
            parts.append(token.value)
        elif last.written[-1] in UNITS and token.flags & NUMBER and _fits_after(parts[-1], token.value):
            parts.append(token.value)  # "3억 5000만"
        elif _is_group(token, 3) and _is_group(last, 1):
            parts[-1] = parts[-1] * 1000 + token.value
        else:
            break
        last = token
        end += step
    if end == start + 1:
        return first, end
    written = " ".join(token.written for token in tokens[start:end])
    return number(sum(parts, Decimal(0)), written), end


def _links(tokens: list[Token], position: int) -> bool:
    """Whether this is the "and" of "two hundred and five", but not of "two hundred and three hundred"."""
    following = tokens[position + 1 : position + 3]
    return (
        tokens[position].word in AND
        and bool(following)
        and following[0].flags & (SPELLED | SCALE) == SPELLED
        and following[-1].value != tokens[position - 1].value
    )


def _fits_after(larger: Decimal, smaller: Decimal) -> bool:
    """Whether `smaller` fills trailing zeros: twenty two, but not twelve three."""
    return larger >= 20 and smaller > 0 and int(larger) % 10 ** len(str(int(smaller))) == 0


def _is_group(token: Token, shortest: int) -> bool:
    return bool(token.flags & NUMBER) and token.written.isdecimal() and shortest <= len(token.written) <= 3
