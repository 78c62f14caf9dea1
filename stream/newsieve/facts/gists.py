"""A sentence as sets of terms, for telling whether two say the same, or the like of different subjects."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain

import regex

from newsieve.compiled import Ints
from newsieve.text.lang.reports import WEEKDAYS
from newsieve.text.marking import FLAGS, KEY
from newsieve.text.memo import Memo
from newsieve.text.places import is_everyday
from newsieve.text.terms import Sentence
from newsieve.text.tokens import CAPITALISED, FATE, MONTH, NEGATION, NUMBER

_IS_EVERYDAY = Memo(is_everyday, len, 20_000)
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


class Gist:
    """Most comparisons need only `terms`, so the rest is worked out when it is asked for."""

    def __init__(self, rows: Ints, read: Callable[[], Sentence]) -> None:
        """`rows` are the terms of the sentence that `read` gives."""
        self._keys: list[int] = rows[:, KEY].tolist()
        self._rows, self._read, self.terms = rows, read, frozenset(self._keys)

    @cached_property
    def _flags(self) -> list[int]:
        flags: list[int] = self._rows[:, FLAGS].tolist()
        return flags

    @cached_property
    def numbers(self) -> frozenset[int]:
        return frozenset([key for key, flags in zip(self._keys, self._flags, strict=True) if flags & NUMBER])

    @cached_property
    def fates(self) -> frozenset[int]:
        return frozenset([flags & FATE for flags in self._flags if flags & FATE])

    @cached_property
    def is_negated(self) -> bool:
        return sum([flags & NEGATION != 0 for flags in self._flags]) % 2 == 1

    @cached_property
    def names(self) -> frozenset[int]:
        """A capital proves nothing at the start, or in a headline that has them throughout."""
        places = [
            at for at, flags in enumerate(self._flags) if flags & (CAPITALISED | MONTH | FATE) == CAPITALISED
        ]
        is_headline = len(places) > 2 and all(
            flags & (CAPITALISED | NUMBER | NEGATION) for flags in self._flags
        )
        if doubted := places if is_headline else [at for at in places[:1] if at == 0]:
            sentence = self._read()
            places = [at for at in places if at not in doubted or not _IS_EVERYDAY[sentence.term(at).word]]
        return frozenset([self._keys[at] for at in places]) - WEEKDAYS

    def likeness(self, other: "Gist") -> float:
        """The cosine."""
        return len(self.terms & other.terms) / math.sqrt(len(self.terms) * len(other.terms) or 1)

    def swaps_a_name(self, other: "Gist") -> bool:
        return not (self.names <= other.terms or other.names <= self.terms)

    def swaps_a_number(self, other: "Gist") -> bool:
        return not (self.numbers <= other.numbers or other.numbers <= self.numbers)

    def is_parallel(self, other: "Gist") -> bool:
        """Whether it says the like of another subject: "3 died in Tarnby" after "12 died in Varn"."""
        if abs(len(self.terms) - len(other.terms)) > 3 or (shared := len(self.terms & other.terms)) < 2:
            return False
        fewer, more = sorted([len(self.terms) - shared, len(other.terms) - shared])
        if not fewer or more > 4:
            return False
        return more <= 2 or self.swaps_a_number(other) or self.swaps_a_name(other)


def gist_of(sentence: Sentence) -> Gist:
    return Gist(sentence.rows, lambda: sentence)


def centrality(gists: Sequence[Gist]) -> list[float]:
    """How much of what the others say each one says, from 0 to 1 for the most."""
    uses = Counter(chain.from_iterable(gist.terms for gist in gists))
    shared = [
        (sum(map(uses.__getitem__, gist.terms)) - len(gist.terms)) / (len(gist.terms) + 1) ** 0.5
        for gist in gists
    ]
    most = max(shared, default=0) or 1
    return [each / most for each in shared]


def count_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 2)
