"""What a figure counts: the word for the things counted, and the word for what befell them."""

from newsieve.compiled import IntRow, Ints, IntTable, entry_point, inner, long
from newsieve.text.lang.fates import LAST_BEFALLEN
from newsieve.text.marking import FLAGS, MARKS
from newsieve.text.tokens import (
    AFTER_STOP,
    FATE,
    FATE_SHIFT,
    IN_NAME,
    MONTH,
    NAMES_NUMBER,
    NEGATION,
    NEW_CLAUSE,
    NUMBER,
    OLD,
    ORDINAL,
    TO,
    UNIT,
)

NONE = -1
_NO_NOUN = NUMBER | NEGATION | AFTER_STOP
_NO_TOLL = UNIT | MONTH | OLD  # after a number
_RUN = 8  # numbers in a row, past which no more are looked at
_AFTER, _BEFORE = 5, 9  # terms, within which a fate is surely the figure's


@inner
def fate_of(flags: int) -> int:
    """Its number in fates.py, or 0."""
    return (flags & FATE) >> FATE_SHIFT


@inner
def noun_after(rows: Ints, at: int) -> int:
    """The row of the word that follows a figure in its clause. In "10 to 12 boats", both have it."""
    near = at + 2 if at + 1 < len(rows) and rows[at + 1, FLAGS] & NUMBER else at + 1
    if near >= len(rows) or rows[near, MARKS] & NEW_CLAUSE or rows[near, FLAGS] & _NO_NOUN:
        return NONE
    return near


@inner
def is_no_count(rows: Ints, at: int) -> bool:
    """Whether a figure is an age, a phone number, a caption's counter or the like, by the words before it."""
    first = last = at
    while first and at - first < _RUN and rows[first - 1, FLAGS] & NUMBER:
        first -= 1
    while last + 1 < len(rows) and last - at < _RUN and rows[last + 1, FLAGS] & NUMBER:
        last += 1
    if last - first > 1 and not rows[last, MARKS]:  # "555 010 4477"
        return True
    is_set_off = rows[at, MARKS] == NEW_CLAUSE and (at + 1 == len(rows) or rows[at + 1, MARKS] & NEW_CLAUSE)
    if at and is_set_off and not rows[at, FLAGS] & AFTER_STOP:  # "a man, 34, was held"
        return True
    if first and rows[first - 1, FLAGS] & NAMES_NUMBER and not rows[first, FLAGS] & AFTER_STOP:
        return True
    is_bare = noun_after(rows, last) == NONE and near_fate(rows, at) == NONE and not rows[first, MARKS] & TO
    for near in range(max(first - _AFTER, 0), first if is_bare else 0):  # "call the police on 101"
        if rows[near, FLAGS] & NAMES_NUMBER:
            return True
    return False


@inner
def near_fate(rows: Ints, at: int) -> int:
    """The row of the fate in a figure's own clause, with no other figure between them."""
    before = after = long(NONE)
    for near in range(at - 1, max(at - 1 - _BEFORE, -1), -1):
        if rows[near + 1, MARKS] & NEW_CLAUSE or (rows[near, FLAGS] & NUMBER and near < at - 1):
            break
        if rows[near, FLAGS] & FATE:
            before = near
            break
    for near in range(at + 1, min(at + 1 + _AFTER, len(rows))):
        if rows[near, MARKS] & NEW_CLAUSE or (rows[near, FLAGS] & NUMBER and near > at + 1):
            break
        if rows[near, FLAGS] & FATE:
            after = near
            break
    # "Blast kills 12 injures 30", but "12 killed 30 injured".
    is_governed = before == at - 1 >= 0 and not (at > 1 and rows[at - 2, FLAGS] & NUMBER)
    return before if after == NONE or is_governed else after


@inner
def far_fate(rows: Ints, at: int) -> int:
    """The row of the nearest fate anywhere, as in "12 people, three of them children, were killed"."""
    for distance in range(1, 3 * _BEFORE):
        for near in (at + distance, at - distance):
            if 0 <= near < len(rows) and rows[near, FLAGS] & FATE:
                return near
    return NONE


@entry_point
def find_tolls(rows: IntTable, out: IntRow) -> int:
    """Fill `out` with the rows of the first figures that count those whom a fate has befallen, each followed
    by the row of that fate. Returns how much it filled."""
    filled = long(0)
    for at in range(len(rows)):
        if rows[at, FLAGS] & (NUMBER | ORDINAL | IN_NAME) != NUMBER or filled == len(out):
            continue
        if (at + 1 < len(rows) and rows[at + 1, FLAGS] & _NO_TOLL) or (at and rows[at - 1, FLAGS] & MONTH):
            continue
        near = near_fate(rows, long(at))
        if (
            near != NONE
            and fate_of(long(rows[near, FLAGS])) <= LAST_BEFALLEN
            and not is_no_count(rows, long(at))
        ):
            out[filled], out[filled + 1] = at, near
            filled += 2
    return filled
