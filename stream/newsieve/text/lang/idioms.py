"""English ways of saying a number: "two and a half", "a third of", "minus 5", "6 p.m."."""

import re
from collections.abc import Iterator
from decimal import Decimal

from newsieve.text.lang.english import DENOMINATORS, SHORT_SCALES
from newsieve.text.tokens import NUMBER, PART, SCALE, SPELLED, Token
from newsieve.text.words import fraction, label, number

_NOTHING = Token("", "", "")
_LONGEST = 5
_TIME = re.compile(r"([0-9]{1,2})(?:[:.]([0-5][0-9]))?")

_Reading = tuple[Token, int] | None  # the number, and how many tokens it stands for


def read_idioms(tokens: list[Token]) -> Iterator[Token]:
    padded, position = [*_with_scales(tokens), *[_NOTHING] * _LONGEST], 0
    while position < len(tokens):
        ahead = padded[position : position + _LONGEST]
        token, size = _time(ahead) or _mixed(ahead) or _share(ahead) or _spoken(ahead) or (ahead[0], 1)
        yield token.but(" ".join(part.written for part in ahead[:size]))
        position += size


def _with_scales(tokens: list[Token]) -> Iterator[Token]:
    """As in "500 cr" or "₹5L"."""
    has_rupees = any(token.word == "rupee" for token in tokens)
    for before, token in zip([_NOTHING, *tokens], tokens, strict=False):
        if token.word in SHORT_SCALES and before.value > 0 and (has_rupees or token.word != "l"):
            yield number(Decimal(SHORT_SCALES[token.word]), token.written, SPELLED | SCALE)
        else:
            yield token


def _time(ahead: list[Token]) -> _Reading:
    """On the 24-hour clock."""
    first, second = ahead[:2]
    time = _TIME.fullmatch(first.word if first.flags & SPELLED else first.written)
    if not time or second.word not in ("am", "pm") or not 1 <= int(time[1]) <= 12:
        return None
    return label(f"{int(time[1]) % 12 + 12 * (second.word == 'pm')}:{time[2] or '00'}", ""), 2


def _mixed(ahead: list[Token]) -> _Reading:
    """As in "2 1/2" or "two and a half hours"."""
    whole = ahead[0]
    if whole.value < 1 or whole.flags & (SCALE | PART):
        return None
    if ahead[1].flags & (NUMBER | PART | SPELLED) == NUMBER | PART:
        return number(whole.value + ahead[1].value, ""), 2
    if (ahead[1].word, ahead[2].word) == ("and", "a") and ahead[3].written.lower() == "half":
        return number(whole.value + ahead[3].value, "", whole.flags & SPELLED), 4
    return None


def _share(ahead: list[Token]) -> _Reading:
    """As in "two thirds" or "a quarter of a million", but not "a third man" or "two quarters in a row"."""
    first, second = ahead[:2]
    if first.written.lower() == "half" and second.word == "a" and ahead[2].flags & SCALE:
        return first, 2
    count = 1 if first.word == "a" else int(first.value) if first.flags & SPELLED else 0
    name = second.written.lower()
    denominator = DENOMINATORS.get(name.removesuffix("s") if count > 1 else name, 0)
    if not 0 < count < denominator:
        return None
    is_plain = ahead[2].word == "of" or ahead[2].flags & SCALE
    if not is_plain and (first.word == "a" or name.startswith("quarter")):
        return None
    of_scale = (ahead[2].word, ahead[3].word) == ("of", "a") and ahead[4].flags & SCALE
    return number(fraction(count, denominator), "", SPELLED), 4 if of_scale else 2


def _spoken(ahead: list[Token]) -> _Reading:
    """A sign or a decimal point, in words."""
    first, second, third = ahead[:3]
    if first.word == "minus" and second.value > 0:
        return number(-second.value, ""), 2
    if second.word == "point" and first.flags & third.flags & SPELLED and third.value < 10:
        return number(first.value + third.value * Decimal("0.1"), "", SPELLED), 3
    return None
