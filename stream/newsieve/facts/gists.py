"""A sentence as sets of terms, for telling whether two say the same, or the like of different subjects."""

import math
from collections import Counter
from typing import NamedTuple

import regex

from newsieve.text.lang.reports import ASIDE, WEEKDAYS
from newsieve.text.marking import FLAGS, KEY
from newsieve.text.places import is_everyday
from newsieve.text.terms import Sentence
from newsieve.text.tokens import CAPITALISED, FATE, MONTH, NEGATION, NUMBER

_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")


class Gist(NamedTuple):
    terms: frozenset[int]
    names: frozenset[int]
    numbers: frozenset[int]
    fates: frozenset[int]
    is_negated: bool
    is_aside: bool  # a question, a caption or a want of comment, which reports nothing

    def likeness(self, other: "Gist") -> float:
        """The cosine."""
        return len(self.terms & other.terms) / math.sqrt(len(self.terms) * len(other.terms) or 1)

    def swaps_a_name(self, other: "Gist") -> bool:
        return not (self.names <= other.terms or other.names <= self.terms)

    def swaps_a_number(self, other: "Gist") -> bool:
        return not (self.numbers <= other.numbers or other.numbers <= self.numbers)

    def is_parallel(self, other: "Gist") -> bool:
        """Whether it says the like of another subject: "3 died in Tarnby" after "12 died in Varn"."""
        own, its = self.terms - other.terms, other.terms - self.terms
        is_other = self.swaps_a_name(other) or self.swaps_a_number(other)
        return (
            bool(own and its)
            and max(len(own), len(its)) <= (4 if is_other else 2)
            and len(self.terms & other.terms) >= 2
        )


def gist_of(sentence: Sentence) -> Gist:
    terms = sentence.rows[:, [KEY, FLAGS]].tolist()
    names = {key for key, flags in terms if flags & (CAPITALISED | MONTH | FATE) == CAPITALISED} - WEEKDAYS
    if names and terms[0][0] in names and is_everyday(sentence.terms[0].word):
        names.discard(terms[0][0])
    if len(names) > 2 and not any(not flags & (CAPITALISED | NUMBER | NEGATION) for _, flags in terms):
        words = {key: term.word for (key, _), term in zip(terms, sentence.terms, strict=True)}
        names = {key for key in names if not is_everyday(words[key])}  # a headline in capitals
    return Gist(
        frozenset(key for key, _ in terms),
        frozenset(names),
        frozenset(key for key, flags in terms if flags & NUMBER),
        frozenset(flags & FATE for _, flags in terms) - {0},
        sum(flags & NEGATION != 0 for _, flags in terms) % 2 == 1,
        bool(ASIDE.search(sentence.text)),
    )


def centrality(gists: list[Gist]) -> list[float]:
    """How much of what the others say each one says, from 0 to 1 for the most."""
    uses = Counter(term for gist in gists for term in gist.terms)
    shared = [sum(uses[term] - 1 for term in gist.terms) / (len(gist.terms) + 1) ** 0.5 for gist in gists]
    most = max(shared, default=0) or 1
    return [each / most for each in shared]


def count_words(text: str) -> int:
    """In a script without spaces, two characters count as a word."""
    return len(text.split()) + (0 if text.isascii() else len(_UNSPACED.findall(text)) // 2)
