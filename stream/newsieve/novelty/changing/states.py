"""That something is closed or open, missing or found, and whether two sentences say so of one thing."""

from functools import cached_property

from newsieve.facts.gists import Gist
from newsieve.novelty.changing.subjects import Subject, subject_of
from newsieve.text.lang import reports, states
from newsieve.text.marking import KEY
from newsieve.text.terms import Sentence, read_sentence


class State:
    def __init__(self, pair: int, side: int, sentence: Sentence, before: str) -> None:
        self.pair, self.side = pair, side
        self._sentence, self._before = sentence, before

    @property
    def is_background(self) -> bool:
        """Whether it says how things were, or have been so far, and so cannot tell of a change."""
        return bool(states.BACKGROUND.search(self._before))

    @cached_property
    def subject(self) -> Subject:
        return subject_of(self._sentence)

    @cached_property
    def of(self) -> list[int]:
        """The terms that stand before the state, which say what is in it."""
        before = reports.ATTRIBUTION.sub("", self._before + " " * 20)
        keys = read_sentence(before, self._sentence.language).rows[:, KEY].tolist()
        return [key for key in keys if key not in reports.OF_ANY_TOLL]

    def may_be_in(self, gist: Gist) -> bool:
        """Whether another sentence names most of what is in this state."""
        held = [key in gist.terms for key in self.of]
        return held[:1] == [True] and 2 * sum(held) > len(held)

    def is_about(self, other: "State") -> bool:
        """Whether it is of the same thing, and not of a part: "the westbound lanes" after "the road"."""
        own, its = self.subject, other.subject
        if own.swaps_a_place(its) or (own.gist.swaps_a_name(its.gist) and own.gist.is_parallel(its.gist)):
            return False
        if self.of and its.gist.terms.issuperset(self.of):
            return len(own.words & its.words) > 1 and not (own.adds_a_place(its) and not its.gist.names)
        return len(other.of) > 1 and own.gist.terms.issuperset(other.of) and self.may_be_in(its.gist)


def states_in(sentence: Sentence) -> list[State]:
    """One for each pair. Of "closed since Monday, it has reopened", the outcome counts."""
    sides, phrases, pattern = states.LEXICONS[sentence.language]
    if not (keys := phrases.keys() & sentence.rows[:, KEY].tolist()):
        return []
    text, lowered = sentence.text, sentence.text.casefold()
    found: dict[int, State] = {}
    starts = [start for key in keys for each in phrases[key] if (start := lowered.find(each)) >= 0]
    for match in pattern.finditer(lowered, min(starts)) if starts else ():
        (pair, side), start = sides[match[0]], match.start()
        if states.UNREAL.search(lowered, max(start - 24, 0), start) or states.PRICED.match(
            lowered, match.end()
        ):
            continue
        if pair not in found or (side and not reports.RETURNS.search(text[:start])):
            found[pair] = State(pair, side, sentence, text[:start])
    return (
        []
        if found and reports.SET_APART.search(text) and not reports.RETURNS.search(text)
        else [*found.values()]
    )
