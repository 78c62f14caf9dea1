"""From a sentence's tokens to its terms, each marked with what the dropped words said of it."""

import numpy as np

from newsieve.compiled import Bytes, Ints, IntTable, entry_point, inner, long
from newsieve.text.tokens import (
    AFTER_STOP,
    APART,
    BALKS,
    BREAK,
    CUT,
    DENIAL,
    HEAD_BYTES,
    LEAVES,
    NEGATED,
    NEGATION,
    NUMBER,
    PARTLY,
    PASSES,
    SIZE,
    STEM_KEY,
    STOP,
    THAN,
    TO,
    TOKEN_FLAGS,
    UNSURE,
    VALUE,
    WORD_KEY,
)

# A term's columns. PAYLOAD is a number's value as float32 bits, or else the word's key.
# TOKEN is the byte at which its packed token starts.
KEY, FLAGS, PAYLOAD, MARKS, TOKEN = range(5)
NEWLINE = 10


@entry_point
def mark_terms(packed: bytes, is_cut: bool, terms: IntTable) -> tuple[int, int, int, int]:
    """Fill `terms`. Returns the counts of terms and of words, the signature, and every flag that occurs."""
    fields = np.frombuffer(packed, np.int32)
    count = words = pending = signature = last_term_leaves = following = previous = handed = every = long(0)
    has_balked = False
    while following < len(fields):
        at, following = following, following + fields[following + SIZE]
        flags, leaves = long(fields[at + TOKEN_FLAGS]), long(fields[at + LEAVES])
        every |= flags
        if not flags & BREAK:
            words += 1
            signature = (signature ^ signature >> 29 ^ fields[at + WORD_KEY]) * 0x2545F4914F6CDD1D

        if not flags & (STOP | BREAK):
            terms[count, KEY], terms[count, TOKEN] = fields[at + STEM_KEY], 4 * at
            terms[count, FLAGS] = flags | handed
            terms[count, PAYLOAD] = fields[at + (VALUE if flags & NUMBER else WORD_KEY)]
            if has_balked and not flags & NUMBER:
                pending |= NEGATED
            denies = flags & (NEGATION | DENIAL)
            terms[count, MARKS] = pending & ~NEGATED if denies else pending
            pending = NEGATED if denies or (flags & PASSES and pending & NEGATED) else 0
            count, last_term_leaves = count + 1, leaves
        elif leaves == THAN:
            if last_term_leaves:
                count -= 1
                pending, last_term_leaves = pending | terms[count, MARKS] | last_term_leaves, 0
        elif flags & BREAK and pending & NEGATED and not _is_verdict(terms, count):
            _negate_backwards(terms, count)
            pending = leaves
        else:
            pending |= leaves
        handed = handed | flags & (APART | PARTLY | UNSURE) | AFTER_STOP if flags & STOP else flags & UNSURE
        has_balked, previous = leaves == TO and previous & BALKS != 0, flags
    if pending & NEGATED:
        _negate_backwards(terms, count)
    if count and is_cut:
        terms[count - 1, MARKS] |= CUT
    return count, words, signature >> 8, every


@inner
def copy_written(packed: bytes, start: int, out: bytearray | Bytes, size: int) -> int:
    """Append a token as it was written, and a newline, to the `size` bytes in `out`. Returns the new size."""
    for at in range(start + HEAD_BYTES, len(packed)):
        out[size] = packed[at]
        size += 1
        if packed[at] == NEWLINE:
            break
    return size


@inner
def _is_verdict(terms: Ints, count: int) -> bool:
    """Whether the sentence opens with a denial of all that follows: "False:" or "Not true:"."""
    last = terms[count - 1, FLAGS]
    return bool((count == 1 and last & DENIAL) or (count == 2 and last & PASSES))


@inner
def _negate_backwards(terms: Ints, count: int) -> None:
    """A negation that ends its clause ("er überlebte nicht") denies the term before it."""
    if count > 1:
        terms[count - 2, MARKS] |= NEGATED
