"""What a sentence is about, apart from who said so."""

from typing import NamedTuple

from newsieve.facts.gists import Gist, gist_of
from newsieve.text.lang import reports
from newsieve.text.marking import FLAGS, KEY
from newsieve.text.terms import Sentence, read_sentence, term_keys
from newsieve.text.tokens import FATE, NEGATION, NUMBER


class Subject(NamedTuple):
    gist: Gist
    words: frozenset[int]  # that tell one event from another
    places: frozenset[int]
    days: frozenset[int]  # of the week, unless its count runs on through them

    def swaps_a_place(self, other: "Subject") -> bool:
        return not (self.places <= other.gist.terms or other.places <= self.gist.terms)

    def adds_a_place(self, other: "Subject") -> bool:
        return not self.places <= other.gist.terms

    def is_another(self, other: "Subject", is_near: bool) -> bool:
        """Reports of one event name different witnesses and streets. But their tolls are then near."""
        one, two = self.gist, other.gist
        if self.swaps_a_place(other) or (self.days and other.days and self.days.isdisjoint(other.days)):
            return True
        is_akin = is_near or one.names & two.terms or two.names & one.terms
        return one.swaps_a_name(two) and (not is_akin or one.is_parallel(two))


def subject_of(sentence: Sentence) -> Subject:
    if (text := reports.ATTRIBUTION.sub("", sentence.text)) != sentence.text:
        sentence = read_sentence(text, sentence.language)
    gist, terms = gist_of(sentence), sentence.rows[:, [KEY, FLAGS]].tolist()
    words = {reports.EVENTS.get(key, key) for key, flags in terms if not flags & (NUMBER | FATE | NEGATION)}
    named = " ".join(reports.PLACE.findall(text))
    places = gist.names & term_keys(named, sentence.language) if named else frozenset()
    days = gist.terms & reports.WEEKDAYS
    if days and reports.RUNS_ON.search(text):
        days = frozenset()
    return Subject(gist, frozenset(words - reports.OF_ANY_TOLL), places, days)
