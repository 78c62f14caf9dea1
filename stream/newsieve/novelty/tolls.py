"""Counts of the dead, the injured and the like, and whether two are of the same people."""

import re
from typing import NamedTuple

import numpy as np

from newsieve.facts.gists import Gist, gist_of
from newsieve.novelty.changed_figures import counted, fate_place
from newsieve.novelty.retrieval.figures import rounds
from newsieve.novelty.retrieval.subjects import NONE, fate_of, find_tolls, noun_after
from newsieve.text.lang import reports
from newsieve.text.marking import FLAGS, KEY, MARKS
from newsieve.text.spans import as_written
from newsieve.text.terms import Sentence, read_sentence, term_keys
from newsieve.text.tokens import (
    AFTER_STOP,
    CAPITALISED,
    FATE,
    FROM,
    NEGATED,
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


class Subject(NamedTuple):
    """What a sentence with a toll is about, without who said so."""

    gist: Gist
    words: frozenset[int]  # that tell one event from another
    places: frozenset[int]

    def swaps_a_place(self, other: "Subject") -> bool:
        return not (self.places <= other.gist.terms or other.places <= self.gist.terms)

    def is_another(self, other: "Subject", is_near: bool) -> bool:
        """Reports of one event name different witnesses and streets. But their tolls are then near."""
        one, two = self.gist, other.gist
        is_akin = is_near or one.names & two.terms or two.names & one.terms
        return self.swaps_a_place(other) or (one.swaps_a_name(two) and (not is_akin or one.is_parallel(two)))


class Toll(NamedTuple):
    fate: int
    value: float
    figure: str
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
        is_part = self.subject.places - other.subject.gist.terms and other.subject.places
        return self.value < other.value and not (is_part or (self.noun and not other.noun))

    def may_raise(self, other: "Toll") -> bool:
        """Whether it is larger, and has so much in common that another name need not mean another event."""
        own, its = self.subject, other.subject
        is_akin = len(own.words & its.words) >= _IN_COMMON and not own.gist.is_parallel(its.gist)
        return is_akin and self.fate == other.fate and self.value > other.value

    def rounds(self, value: float) -> bool:
        """As "30" and "more than 30" do 31."""
        is_hedged = rounds(self.value, self.marks, value) or rounds(self.value, OVER, value)
        return bool(is_hedged and self.value % 10 == 0)


def tolls_in(sentence: Sentence) -> list[Toll]:
    """The largest for each fate. A part, a forecast, a former figure and another event's are none."""
    rows, found = sentence.rows, np.empty(2 * _MOST, np.int32)
    if (
        len(rows) > _LONGEST
        or not (size := find_tolls(rows, found))
        or reports.SET_APART.search(text := sentence.text)
    ):
        return []
    largest: dict[int, int] = {}
    for at, fate_at in found[:size].reshape(-1, 2).tolist():
        term, marks = sentence.terms[at], rows[at, MARKS] | rows[fate_at, MARKS]
        around = int(np.bitwise_or.reduce(rows[max(min(at, fate_at) - 1, 0) : max(at, fate_at) + 1, FLAGS]))
        doubts = PARTLY if rows[at, MARKS] & UNDER else PARTLY | UNSURE  # "nearly 80" have died
        if marks & NEGATED or rows[at, MARKS] & FROM or around & doubts or term.value <= 0:
            continue
        if (
            term.word.endswith("s") and term.flags & SCALE
        ) or f"{term.written}yo" in text:  # "hundreds", "4yo"
            continue
        if fate_place(sentence, at) == NONE or _is_modifier(sentence, fate_at):
            continue
        if re.search(reports.MORE.format(rf"\b{re.escape(term.written)}\b"), text):
            continue
        fate = fate_of(int(rows[fate_at, FLAGS]))
        if fate not in largest or term.value > sentence.terms[largest[fate]].value:
            largest[fate] = at
    subject = _subject_of(sentence) if largest else None
    return [_toll(sentence, at, fate, subject) for fate, at in largest.items() if subject]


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


def _subject_of(sentence: Sentence) -> Subject:
    if (text := reports.ATTRIBUTION.sub("", sentence.text)) != sentence.text:
        sentence = read_sentence(text, sentence.language)
    gist = gist_of(sentence)
    words = {key for key, flags in sentence.rows[:, [KEY, FLAGS]].tolist() if not flags & (NUMBER | FATE)}
    places = (
        term_keys(" ".join(found), sentence.language) if (found := reports.PLACE.findall(text)) else set()
    )
    return Subject(gist, frozenset(words - reports.OF_ANY_TOLL), gist.names & places)
