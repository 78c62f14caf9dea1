"""Counts of the dead, the injured and the like, and whether two are of the same people."""

from typing import NamedTuple

import numpy as np

from newsieve.novelty.changed_figures import counted, fate_place
from newsieve.novelty.changing.subjects import Subject, subject_of
from newsieve.novelty.retrieval.figures import rounds
from newsieve.novelty.retrieval.subjects import NONE, fate_of, find_tolls, noun_after
from newsieve.text.lang import reports
from newsieve.text.lang.fates import DEAD, INJURED
from newsieve.text.marking import FLAGS, KEY, MARKS
from newsieve.text.spans import as_written
from newsieve.text.terms import Sentence
from newsieve.text.tokens import (
    AFTER_STOP,
    CAPITALISED,
    FATE,
    FROM,
    NEGATED,
    NEGATION,
    NUMBER,
    OVER,
    PARTLY,
    SCALE,
    UNDER,
    UNSURE,
)

_LONGEST = 36  # terms. Past it, a sentence is several that ran together.
_MANY = 20  # from which two tolls are seldom near by chance
_NEAR = 2  # the ratio of two values
_IN_COMMON = 3  # words
_MOST = 6  # figures of a sentence


class Toll(NamedTuple):
    fate: int
    value: float
    figure: str | None  # None for "no one"
    counts: str | None
    marks: int
    noun: int  # its key, or 0 for people at large
    subject: Subject

    def may_be(self, other: "Toll") -> bool:
        """Whether nothing shows that the two count different things."""
        if self.fate != other.fate or (self.noun and other.noun and self.noun != other.noun):
            return False
        own, its = self.subject, other.subject
        if own.is_another(its, self.is_near(other) and self.value >= _MANY):
            return False
        if own.words <= its.words or its.words <= own.words:
            return True
        if (
            own.gist.is_parallel(its.gist)
            and max(len(own.words - its.words), len(its.words - own.words)) <= 2
        ):
            return self.value == other.value  # "the crash killed 12", and "the fire killed 15"
        return not own.words.isdisjoint(its.words) or self.is_near(other)

    def is_near(self, other: "Toll") -> bool:
        """Two events seldom have tolls as close as those of one event's reports."""
        low, high = sorted([self.value, other.value])
        return low > 1 and high <= _NEAR * low

    def may_lag(self, other: "Toll") -> bool:
        """Whether it is smaller, and nothing makes it a part of the other: no place or group of its own."""
        is_part = self.subject.adds_a_place(other.subject) and other.subject.places
        return self.value < other.value and not (is_part or (self.noun and not other.noun))

    def may_raise(self, other: "Toll") -> bool:
        """Whether it is larger, and has so much in common that another name need not mean another event."""
        own, its = self.subject, other.subject
        is_akin = len(own.words & its.words) >= _IN_COMMON or (
            own.gist.is_parallel(its.gist) and own.words & its.words & own.gist.names
        )
        is_akin = (
            is_akin
            and self.noun in (0, other.noun or self.noun)
            and not (own.is_another(its, is_near=True) and own.gist.is_parallel(its.gist))
        )
        return bool(is_akin) and self.fate == other.fate and self.value > other.value

    def rounds(self, value: float) -> bool:
        """As "30" and "more than 30" do 31."""
        is_hedged = rounds(self.value, self.marks, value) or rounds(self.value, OVER, value)
        return bool(is_hedged and self.value and self.value % 10 == 0)


def tolls_in(sentence: Sentence) -> list[Toll]:
    """The largest for each fate. A part, a forecast, a former figure and another event's are none."""
    rows, found = sentence.rows, np.empty(2 * _MOST, np.int32)
    largest: dict[int, int] = {}
    size = find_tolls(rows, found) if sentence.flags & NUMBER and len(rows) <= _LONGEST else 0
    for at, fate_at in found[:size].reshape(-1, 2).tolist() if size else ():
        fate = fate_of(int(rows[fate_at, FLAGS]))
        is_larger = fate not in largest or sentence.term(at).value > sentence.term(largest[fate]).value
        if is_larger and _is_a_count(sentence, at, fate_at):
            largest[fate] = at
    unharmed = (
        reports.UNHARMED.search(sentence.text.lower()) if sentence.flags & NEGATION and not largest else None
    )
    if not (largest or unharmed) or reports.SET_APART.search(sentence.text):
        return []
    subject = subject_of(sentence)
    if unharmed:
        return [Toll(DEAD if unharmed["dead"] else INJURED, 0, None, None, 0, 0, subject)]
    return [_toll(sentence, at, fate, subject) for fate, at in largest.items()]


def _is_a_count(sentence: Sentence, at: int, fate_at: int) -> bool:
    rows, term, text = sentence.rows, sentence.term(at), sentence.text
    around = int(np.bitwise_or.reduce(rows[max(min(at, fate_at) - 1, 0) : max(at, fate_at) + 1, FLAGS]))
    doubts = PARTLY if rows[at, MARKS] & UNDER else PARTLY | UNSURE  # "nearly 80" have died
    if around & doubts or rows[at, MARKS] & (NEGATED | FROM) or term.value <= 0:
        return False
    is_vague = term.word.endswith("s") and term.flags & SCALE  # "hundreds"
    if is_vague or f"{term.written}yo" in text or fate_place(sentence, at) == NONE:
        return False
    return not (_is_modifier(sentence, fate_at) or reports.is_added(term.written, text))


def _is_modifier(sentence: Sentence, at: int) -> bool:
    """As in "death sentences" and "a deadly storm", where it is no fate of those counted."""
    word, after = sentence.terms[at].word, sentence.terms[at + 1 : at + 2]
    if word not in reports.NOUNS_OF_FATES or not after:
        return word.startswith("deadl")
    is_joined = not (sentence.rows[at + 1, FLAGS] & (AFTER_STOP | NUMBER) or sentence.rows[at + 1, MARKS])
    return is_joined and sentence.rows[at + 1, KEY] not in reports.OF_ANY_TOLL


def _toll(sentence: Sentence, at: int, fate: int, subject: Subject) -> Toll:
    rows, term = sentence.rows, sentence.terms[at]
    counts, noun = counted(sentence, at), 0
    for near in range(first := noun_after(rows, at), min(first + 3, len(rows)) if first != NONE else first):
        flags, key = rows[near, FLAGS], int(rows[near, KEY])
        if flags & (FATE | NUMBER) or (near > first and (flags & AFTER_STOP or rows[near, MARKS])):
            break
        noun = 0 if key in reports.OF_ANY_TOLL or flags & CAPITALISED else key
        if counts and sentence.terms[near].word == counts.split()[0]:
            break
    figure, marks = as_written(sentence.text, term.written), int(rows[at, MARKS])
    return Toll(fate, float(term.value), figure, counts, marks, noun, subject)
