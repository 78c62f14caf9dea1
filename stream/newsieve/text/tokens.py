"""A word, number or pause, and the bytes that stand for it.

A sentence is scored from its tokens' bytes, joined: compiled code can read them, they are one step
from the cache that holds them, and the garbage collector never has to visit them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from struct import Struct
from zlib import crc32

# Flags: what a token is, wherever it stands.
NUMBER = 1
CAPITALISED = 2
NEGATION = 4
RISING = 8
FALLING = 16
TAG = 32  # part of a #hashtag or an @handle
STOP = 64
BREAK = 128  # punctuation between clauses
SPELLED = 256
SCALE = 512
CURRENCY = 1024
DENIAL = 2048
BALKS = 4096  # a denial only before "to" and a verb: "failed to pass"
PASSES = 8192  # hands a negation on: "no evidence that it leaked"
PART = 16384  # may be part of a number: "minus", "quarter", "pm"
LINK = 32768  # may stand inside one: "and", "to"
MONTH = 65536
UNIT = 131072  # of measure or money
OLD = 262144  # as in "six years old"
SHOUTED = 524288  # an everyday word in capitals, which is no acronym or dateline
ORDINAL = 1048576
IN_NAME = 2097152  # the digits of "COVID-19" or "G20"
FATE_SHIFT = 22
FATE = 31 << FATE_SHIFT  # not a flag but a number, from lang/fates.py
# A stop word hands these three on to the next term.
APART = 1 << 27  # points to another event: "separate", "last"
PARTLY = 1 << 28  # or to a part of a whole: "including"
UNSURE = 1 << 29  # what follows has not happened: "may", "expected". Any word hands this one on.
AFTER_STOP = STOP  # on a term, which is never one: some stop word came before it
NAMES_NUMBER = 1 << 30  # a bare number after it counts nothing: "aged", "call", "flight"

# Marks: what the small words around a term say of it.
NEGATED = 1
NEW_CLAUSE = 2
BY = 4
FROM = 8
TO = 16
OVER = 32  # "more than 200"; with UNDER, "about 200"
UNDER = 64
CUT = 128  # the text breaks off after it
THAN = 256  # never on a term: it turns the comparative before it into a mark

_LEAVES_MARK = {
    **dict.fromkeys(["", "and", "or", "but", "while"], NEW_CLAUSE),
    "by": BY,
    "from": FROM,
    "to": TO,
    "than": THAN,
    **dict.fromkeys(["over", "above", "least", "more"], OVER),
    **dict.fromkeys(["nearly", "almost", "under", "less", "fewer"], UNDER),
    **dict.fromkeys(["about", "around", "some", "roughly", "approximately"], OVER | UNDER),
}
KEY_BITS = 0x7FFFFFFC  # the two low bits are left for the index, to tell kinds of key apart
# A packed token's head, in 32-bit fields. Its texts follow, padded to a whole field, which SIZE counts too.
# TOKEN_FLAGS has room for 31. LEAVES is the mark that the token leaves on the next term, and VALUE a float.
SIZE, STEM_KEY, TOKEN_FLAGS, LEAVES, WORD_KEY, VALUE = range(6)
_HEAD = Struct("=iiiiif")
HEAD_BYTES = _HEAD.size
SMALLEST = HEAD_BYTES + 8
_ZERO = Decimal(0)


def key_of(text: str) -> int:
    """Never 0. Two of a topic's 50,000 words share a key about twice in all."""
    return (crc32(text.encode()) * 0x9E3779B1 >> 1) & KEY_BITS | 1


@dataclass(slots=True)
class Token:
    stem: str
    word: str  # case-folded
    written: str
    flags: int = 0
    value: Decimal = _ZERO

    def but(self, written: str, more_flags: int = 0) -> "Token":
        return Token(self.stem, self.word, written, self.flags | more_flags, self.value)

    def pack(self) -> bytes:
        stem, word, is_number = self.stem, self.word, self.flags & NUMBER
        texts = f"{self.written}\n{word}\n{stem}\n{self.value if is_number else 0}\n".encode()
        fields, key = (len(texts) + 3) // 4, key_of(word)
        return _HEAD.pack(
            HEAD_BYTES // 4 + fields,
            key if stem == word else key_of(stem),
            self.flags,
            _LEAVES_MARK.get(word, 0),
            key,
            min(abs(float(self.value)), 1e38) if is_number else 0.0,
        ) + texts.ljust(4 * fields)

    @classmethod
    def unpack(cls, packed: bytes) -> "Token":
        written, word, stem, value, _ = packed[HEAD_BYTES:].decode().split("\n")
        return cls(stem, word, written, _HEAD.unpack_from(packed)[TOKEN_FLAGS], Decimal(value))


def token_at(packed: bytes, start: int) -> bytes:
    return packed[start : start + 4 * _HEAD.unpack_from(packed, start)[SIZE]]


def each_token(packed: bytes) -> Iterator[bytes]:
    start = 0
    while start < len(packed):
        yield (token := token_at(packed, start))
        start += len(token)
