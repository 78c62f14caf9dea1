"""A brief: what happened, and then the latest state of each thing that matters, in so many words.

The constants were chosen on the topics of `readers`; docs/reference/models.md says what they give.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest

import numpy as np

from newsieve.compiled import Floats
from newsieve.facts.gists import centrality
from newsieve.facts.ledger import Ledger
from newsieve.facts.tellings import Telling
from newsieve.queries.outline import Wording
from newsieve.queries.overlap import Overlap
from newsieve.queries.reader import Reader
from newsieve.text.lang.fates import DEAD

Wordings = Mapping[int, Wording]  # by seq

_FEWEST, _WORDS_EACH, _OF_A_FACT = 100, 5, 4  # candidates: at least so many, and one for each few words
# The `standalone` below which a sentence is a fragment. Less will do for a change, or among a few sentences.
_ALONE, _ALONE_ENOUGH, _FEW = 0.7, 0.5, 3
_KNOWN, _WELL_KNOWN = 40, 0.3  # how many sentences stand for what a reader knows, and their least worth
_WIDELY_TOLD = 0.3  # what a fact gains for each factor of e in its outlets
_CHANGED = 1.5  # its factor for being the latest state of something that has changed
_RETOLD, _OLD = 0.6, 0.5  # for a reader who returns: a repeat's factor, and the loss for being like the known
# Among enough candidates, one that has little in common with the rest is a byline or another story.
_ENOUGH, _STRAY, _IN_THE_STORY = 20, 0.2, 0.25
_SAME = 0.8  # the overlap with those chosen at which a sentence adds nothing
_AKIN, _SAME_TOLL = 0.6, 0.25  # its factor if one of them retells it, or gives its tolls
_LEAST, _LEAST_SINCE = 0.15, 0.05  # of the best one's worth: less is not worth the words
_SHORT = 15  # words. A longer sentence costs their root, and a shorter is no cheaper.
_AT_THE_HEART, _IN_THE_BODY = 0.7, 0.75  # for the first sentence: of the best centrality, and a factor


def candidates(ledger: Ledger, reader: Reader, words: int) -> list[Telling]:
    """The best tellings of the facts that stand and are news to the reader."""
    found: list[Telling] = []
    facts, wanted = Counter[str | None](), max(_FEWEST, words // _WORDS_EACH)
    unread = [each for each in reader.unread() if each.standalone >= _ALONE_ENOUGH and each.fact]
    if len(unread) > _FEW:
        unread = [each for each in unread if each.standalone >= _ALONE or _has_changed(each)]
    for telling in sorted(unread, key=lambda each: -each.worth):
        if facts[telling.fact] >= _OF_A_FACT or reader.knows(telling):
            continue
        is_seeded = (first := ledger.first_of(telling.fact)) and first.kind == "seed"
        if not is_seeded and (ledger.stands(telling) or _has_the_toll(ledger, telling)):
            facts[telling.fact] += 1
            found.append(telling)
            if len(found) == wanted:
                break
    return list(dict.fromkeys([*reader.restored, *found]))


def _has_changed(telling: Telling) -> bool:
    return any(each.rank > 0 for each in telling.readings)


def _has_the_toll(ledger: Ledger, telling: Telling) -> bool:
    """Whether it gives the latest death toll, and all that do have some lesser figure that is out of date."""
    things = (each.thing for each in telling.readings if each.fate == DEAD)
    tellers = ([each for each, _ in ledger.current(thing)] for thing in things)
    return any(telling in each and not any(map(ledger.stands, each)) for each in tellers)


def background(ledger: Ledger, reader: Reader) -> list[Telling]:
    """The chief things that the reader has read."""
    if reader.is_new:
        return []
    told = (each for each in ledger.since(0) if each and each.worth > _WELL_KNOWN and each.kind != "seed")
    return nlargest(_KNOWN, filter(reader.has_read, told), key=lambda each: each.worth)


def choose(
    ledger: Ledger,
    reader: Reader,
    tellings: Sequence[Telling],
    known: Sequence[Telling],
    wordings: Wordings,
    words: int,
) -> list[int]:
    """The seqs, in the order to read them. Greedily, by worth for their length, less what is already told."""
    if not (tellings := [each for each in tellings if _is_news(ledger, reader, each, wordings)]):
        return []
    gists = [wordings[each.seq].gist for each in tellings]
    lengths, central = np.array([wordings[each.seq].words for each in tellings]), np.array(centrality(gists))
    worth = np.array([_worth(ledger, reader, each) for each in tellings])
    if olds := [wordings[each.seq].gist for each in known]:
        worth *= [1 - _OLD * max(map(gist.likeness, olds)) for gist in gists]
    if reader.is_new and len(tellings) >= _ENOUGH:
        worth *= np.minimum(1, _STRAY + central / _IN_THE_STORY)
    least = (_LEAST if reader.is_new else _LEAST_SINCE) * min(worth.max(), 1)
    costs, overlap = (
        np.sqrt(np.maximum(lengths, _SHORT)),
        Overlap(gists, [each.kind != "repeat" for each in tellings]),
    )
    repetition, chosen = _Repetition(ledger, tellings, wordings), list[int]()
    while True:
        gain = worth * repetition.left * np.maximum(1 - overlap.shares() / _SAME, 0)
        if not (gain := np.where((gain >= least) & (lengths <= words), gain / costs, 0)).any():
            return _in_reading_order(ledger, {tellings[at]: central[at] for at in chosen})
        chosen.append(at := int(gain.argmax()))
        words -= int(lengths[at])
        overlap.add(at)
        repetition.add(at)


def _is_news(ledger: Ledger, reader: Reader, telling: Telling, wordings: Wordings) -> bool:
    """A repeat of no known fact is taken to be whatever its closest sentence is."""
    if wordings[telling.seq].is_aside:
        return False
    if (
        (first := ledger.first_of(telling.fact)) is None
        or first.kind != "repeat"
        or telling in reader.restored
    ):
        return True
    if (closest := ledger.at(wordings[telling.seq].closest)) is None:
        return reader.is_new
    if closest.kind == "seed" or (ledger.successor(closest) and not telling.readings):
        return False
    return reader.is_new or not (closest.kind == "repeat" or reader.has_read(closest))


def _worth(ledger: Ledger, reader: Reader, telling: Telling) -> float:
    outlets = {each.origin.outlet for each in ledger.witnesses_of(telling.fact or "", 32)}
    worth = telling.importance * telling.standalone**3 * (1 + _WIDELY_TOLD * math.log(len(outlets) or 1))
    if _has_changed(telling):
        worth *= _CHANGED
    return worth * (_RETOLD if telling.kind == "repeat" and not reader.is_new else 1)


class _Repetition:
    """What is left of each candidate, by what the ledger knows of it and those chosen."""

    def __init__(self, ledger: Ledger, tellings: Sequence[Telling], wordings: Wordings) -> None:
        self.left: Floats = np.ones(len(tellings))
        self._facts = [each.fact for each in tellings]
        closest = [ledger.at(wordings[each.seq].closest) for each in tellings]
        self._kin = [
            {each.fact, *each.confirms, *([other.fact] if other and other.fact else ())}
            for each, other in zip(tellings, closest, strict=True)
        ]
        self._untold = [
            {(each.thing, each.rank) for each in telling.readings if each.fate} for telling in tellings
        ]

    def add(self, at: int) -> None:
        fact, kin, tolls = self._facts[at], self._kin[at], set(self._untold[at])
        for other, untold in enumerate(self._untold):
            if not kin.isdisjoint(self._kin[other]):
                self.left[other] *= 0 if self._facts[other] == fact else _AKIN
            if untold and tolls:
                untold -= tolls
                self.left[other] *= 1 if untold else _SAME_TOLL


def _in_reading_order(ledger: Ledger, central: Mapping[Telling, float]) -> list[int]:
    """As the facts were first told. But it opens with the first that is at the heart of the story."""

    def place(telling: Telling) -> int:
        first = ledger.first_seq(telling.fact)
        return telling.seq if first is None else first

    fit = {each: central[each] * (1 if each.opening else _IN_THE_BODY) for each in sorted(central, key=place)}
    bar = _AT_THE_HEART * max(fit.values(), default=0)
    opening = [each for each, value in fit.items() if value >= bar][:1]
    return [each.seq for each in dict.fromkeys([*opening, *fit])]
