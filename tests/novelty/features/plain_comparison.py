"""What `compare` and `tie_figures` find, by searching lists. Figures' profiles are taken as given."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np

from newsieve.novelty.retrieval import comparison, ties
from newsieve.novelty.retrieval.figures import MEASURE, QUANTITY, SORT, TERM
from newsieve.novelty.retrieval.index import FIGURES, Index
from newsieve.novelty.retrieval.meanings import LENGTH
from newsieve.text.marking import KEY, MARKS
from newsieve.text.tokens import CAPITALISED, NUMBER, OVER, TAG, UNDER


@dataclass(frozen=True)
class Term:
    key: int
    flags: int
    marks: int
    row: int  # of its vector, or -1
    value: float

    @property
    def weight(self):
        return 1.0 if self.row < 0 else min(1.0, log(self.row / 20 + 8) / 7)


class Figure(NamedTuple):
    term: Term
    kind: tuple  # its sort and unit
    profile: np.ndarray
    number: int  # of its sentence

    def likeness(self, other):
        return int(self.profile @ other.profile) * (1 / LENGTH**2)


class Tie(NamedTuple):
    given: float
    rounded: float
    match: float

    @property
    def change(self):
        return self.match - max(self.given, self.rounded)


class Told:
    def __init__(self, sentence, vectors, number):
        self.sentence, self.number = sentence, number
        self.terms = [
            Term(
                int(row[KEY]),
                token.flags,
                int(row[MARKS]),
                -1 if token.flags & NUMBER else vectors.rows.get(token.word, -1),
                float(np.float32(abs(token.value))),
            )
            for token, row in zip(sentence.terms, sentence.rows, strict=True)
        ]
        self.keys = [term.key for term in self.terms]
        (index := Index()).add(sentence, vectors)
        self.figures = [
            Figure(self.terms[row[TERM]], (row[SORT], row[MEASURE]), profile.astype(int), number)
            for row, profile in zip(
                index.arrays.figures[: index.arrays.sentences[1, FIGURES]],
                index.arrays.profiles,
                strict=False,
            )
        ]

    def __contains__(self, term):
        return term.key in self.keys

    def place(self, term):
        return self.keys.index(term.key)

    def its(self, term):
        return self.terms[self.place(term)]


class PlainTopic:
    def __init__(self, recipe):
        self.recipe, self.told, self.starts = recipe, [], [0]
        self.uses = defaultdict(list)  # by key or pair of keys: (sentence, place)

    def add(self, sentence):
        self.told.append(told := Told(sentence, self.recipe.vectors, len(self.told)))
        self.starts.append(self.starts[-1] + len(told.terms))
        for place, key in [*enumerate(told.keys), *enumerate(pairwise(told.keys))]:
            self.uses[key].append((told, place))


class PlainComparison:
    def __init__(self, topic, sentence):
        self.topic, self.sentence, self.vectors = topic, sentence, topic.recipe.vectors
        self.own = Told(sentence, self.vectors, len(topic.told))
        self.query = self._query()
        self.n, self.is_long = len(self.query), topic.starts[-1] > comparison.LONG
        twin = [told for told in topic.told if told.sentence.signature == sentence.signature][-1:]
        self.is_repeat = bool(twin)
        self.candidates = [told for told in dict.fromkeys([*twin, *self._gathered()]) if self._counts(told)]
        self.closest = max(twin or self.candidates, key=lambda c: (self.shared(c), c.number), default=None)
        self.ties = [self._tie(figure) for figure in self.own.figures]

    def shared(self, told):
        return sum(term in told for term in self.query)

    def seen(self, term):
        if self.is_long:
            return sum(term in told for told in self.candidates)
        return min(len(self.topic.uses[term.key]), comparison.FAMILIAR)

    def company(self, term):
        return max((self.shared(told) for told in self.candidates if term in told), default=0)

    def dropped(self, told):
        return [term for term in told.terms if term not in self.own]

    def is_own(self, told):
        (article, place, _), (its_article, its_place, _) = self.sentence.placing, told.sentence.placing
        if article or its_article:
            return article == its_article and (place < 0 or its_place < place)
        return its_place >= 0 and place - its_place == self.own.number - told.number

    def _query(self):
        query = [self.own.its(term) for term in {term.key: term for term in self.own.terms}.values()]
        capitals = [bool(term.flags & CAPITALISED) for term in query]
        is_headline = sum(capitals) > 0.85 * sum(not term.flags & NUMBER for term in query)
        for i, term in enumerate(query):
            opens = i == 0 and capitals[1:2] != [True]
            is_name = not term.flags & TAG and (term.row < 0 or not (opens or is_headline))
            if i == 0 and not term.flags & TAG:
                latest = self.topic.uses[term.key][-1:]
                is_name |= any(place and told.terms[place].flags & CAPITALISED for told, place in latest)
            if not is_name:
                query[i] = replace(term, flags=term.flags & ~CAPITALISED)
        return query

    def _gathered(self):
        keys = [term.key for term in self.query]
        for pair in pairwise(keys):
            yield from (told for told, _ in self.topic.uses[pair][-1:])
        for back in range(1, 1 + max(1, min(self.topic.recipe.depths[self.is_long], 256 // self.n - 1))):
            yield from (self.topic.uses[key][-back][0] for key in keys if len(self.topic.uses[key]) >= back)

    def _counts(self, told):
        shared, shorter = self.shared(told), min(self.n, max(len(told.terms), 3))
        is_recent = self.topic.starts[-1] - self.topic.starts[told.number] <= comparison.RECENT
        is_related = (
            shared >= comparison.RELATED or shared >= max(shorter / 2, 3) or 3 * shared >= 2 * shorter
        )
        return shared and (not self.is_long or is_recent or is_related)

    def _tie(self, figure):
        given, since = -1.0, 0
        for told, place in self.topic.uses[figure.term.key][-ties.SAME_VALUE :]:
            for at, other in ((at, f) for at, f in enumerate(told.figures) if f.term is told.terms[place]):
                alike = figure.likeness(other) / (1 if other.kind == figure.kind else 2)
                age = sum(len(later.figures) for later in self.topic.told[told.number :]) - at
                is_odd = figure.kind[0] == QUANTITY and figure.term.value > 12 and figure.term.value % 10
                if is_odd and other.kind == figure.kind and age <= ties.LATEST:
                    alike = max(alike, ties.SAME_ODD_VALUE)
                given, since = max(given, 0.0, alike), told.number if alike > ties.LEAST else since

        by_age = list(enumerate(reversed([other for told in self.topic.told for other in told.figures])))
        related = [
            (age, other)
            for told in self.candidates
            if self.shared(told) > 1
            for age, other in reversed(by_age[ties.LATEST :])
            if other.number == told.number
        ]
        rounded = match = 0.0
        for age, other in (by_age[: ties.LATEST] + related)[: ties.LATEST + ties.RELATED]:
            alike, is_quantity = figure.likeness(other), figure.kind[0] == QUANTITY
            if other.kind != figure.kind or alike <= ties.LEAST or other.term.key == figure.term.key:
                continue
            if is_quantity and rounds(figure.term, other.term):
                rounded = max(rounded, alike)
                continue
            if other.number < since:
                continue
            alike -= ties.AGE_COST * age / (age + 16)
            alike -= ties.DISTANCE_COST * abs(log(figure.term.value / other.term.value)) if is_quantity else 0
            alike -= ties.SAME_ARTICLE_COST * self.is_own(self.topic.told[other.number])
            if not any(f.term.key == other.term.key and f.likeness(other) > alike for f in self.own.figures):
                match = max(match, alike)
        return Tie(given, rounded, match)


def rounds(stated, exact):
    """Within 15%, on the side that the hedge allows, and short of the next number that is as round."""
    if not stated.marks & (OVER if exact.value > stated.value else UNDER) or stated.value <= 0:
        return False
    step = next(10**n for n in range(40) if 10**n >= stated.value or round(stated.value / 10**n) % 10)
    return abs(stated.value - exact.value) < min(step, 0.15 * exact.value)
