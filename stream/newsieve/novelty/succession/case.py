"""One sentence beside what stands, and the ranks that it may take there."""

from functools import cached_property
from itertools import islice
from math import inf, sqrt
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from newsieve.contract.outlets import article_at
from newsieve.contract.times import is_before
from newsieve.facts.gists import Gist, gist_of
from newsieve.facts.tellings import Origin, Telling, is_one_outlet
from newsieve.novelty.recall import Recall
from newsieve.state.entries import ChangedFigure, Entry, Reading, ScoredRow
from newsieve.state.retraction import gives
from newsieve.text.lang import reports
from newsieve.text.terms import Sentence

READINGS = 48  # of one thing, that are looked back through
_LATEST = 24  # sentences with a toll or a state of the same kind, that are compared
RETOLD = 0.6  # the likeness of a sentence that is only reworded
KEY = 0.5  # the `importance` from which a toll or a state is likely the story's own
_CLEAN = 0.5  # the `standalone` below which a sentence may be a menu or a list, whose numbers count nothing


class Claim(NamedTuple):
    """That a sentence changes an earlier one's figure, or with no `change` that it denies or corrects it."""

    telling: Telling
    change: ChangedFigure | None = None
    is_sure: bool = False


class Ruling(Struct, gc=False):
    readings: list[Reading]
    superseded: list[Claim]
    claims: list[Claim]  # the judge's, apart from any that are late
    retold: Telling | None
    is_late: bool = False  # its article is older than what stands
    is_stale: bool = False  # it tells again what has been superseded
    is_correction: bool = False  # it is an update, though its words may all have been told before
    is_news: bool = False  # it has a toll or a state that the sentence which it seems to repeat has not


class Case:
    """`time` is None where the entry's own says nothing of when the sentence was written."""

    def __init__(
        self,
        recall: Recall,
        entry: Entry,
        position: int,
        origin: Origin,
        time: str | float | None,
        sentence: Sentence,
        row: ScoredRow,
    ) -> None:
        self.recall, self.ledger = recall, recall.ledger
        self.entry, self.origin, self.time = entry, origin, time
        self.score_id, self.sentence, self.row = entry.score_id(position), sentence, row
        self.is_key = row.importance is None or row.importance >= KEY
        self.is_clean = row.standalone is None or row.standalone >= _CLEAN
        self.is_touched_up = False  # it rewrites a sentence, and says the same
        self.ruling = Ruling([], [], [], None)

    @cached_property
    def gist(self) -> Gist:
        return gist_of(self.sentence)

    @cached_property
    def says_it_corrects(self) -> bool:
        return bool(reports.CORRECTS.search(self.sentence.text))

    def is_like(self, telling: Telling, bar: float) -> bool:
        """In its words, with no name swapped."""
        own, other = self.gist, self.recall.gist(telling)
        words, its = own.terms - own.numbers, other.terms - other.numbers
        return len(words & its) >= bar * sqrt(len(words) * len(its) or 1) and not own.swaps_a_name(other)

    def is_before(self, telling: Telling) -> bool:
        return is_before(self.time, telling.origin.time)

    def is_own(self, telling: Telling) -> bool:
        return is_one_outlet(telling.origin, self.origin)

    def is_beside(self, telling: Telling) -> bool:
        """Whether it is in this very version of the article."""
        entry = self.entry
        if entry.is_article or entry.index is None or entry.doc_id is None:
            return telling.seq >= entry.seq
        return telling.origin.doc_id == entry.doc_id and telling.seq not in (entry.drops or ())

    def tellers(self, thing: str) -> list[Telling]:
        """The first few of the state that stands."""
        return [telling for telling, _ in self.ledger.current(thing)]

    def last_reading(self, thing: str, value: float) -> tuple[Telling, Reading] | None:
        readings = islice(self.ledger.readings_of(thing), READINGS)
        return next((each for each in readings if each[1].value == value), None)

    def top_of(self, thing: str) -> float:
        return next((reading.rank for _, reading in self.ledger.readings_of(thing)), 0.0)

    def take(self, reading: Reading, rank: float) -> None:
        """As floats, so that an entry which is read and written again keeps its length."""
        self.ruling.readings.append(replace(reading, rank=float(rank), value=float(reading.value)))

    def supersede(self, claim: Claim, reading: Reading) -> None:
        self.take(reading, max(self.top_of(reading.thing), 0) + 1)
        figures = [each.change and each.change.now for each in (claim, *self.ruling.superseded)]
        if len(figures) == 1 or (all(figures) and figures[0] not in figures[1:]):
            self.ruling.superseded.append(claim)

    def put_behind(self, reading: Reading) -> None:
        """A late report goes below each reading that is later, and above the rest."""
        above, below = inf, None
        for telling, other in islice(self.ledger.readings_of(reading.thing), READINGS):
            if inf > above > other.rank and self.time is not None and not self.is_before(telling):
                below = other.rank
                break
            above = other.rank
        if reading.first and below is None:
            above = min(above, 0)
        self.take(reading, above - 1 if below is None else (above + below) / 2)
        self.ruling.is_late = True

    def retell(self, old: Telling, reading: Reading, claim: Claim) -> None:
        """It tells again the superseded state that `old` told. `claim` is against the one that stands."""
        if self._has_returned(old, reading, claim):
            self.ruling.is_correction = True
            self.supersede(claim, reading)
        else:
            self.take(reading, reading.rank)
            self.ruling.is_stale = True

    def _has_returned(self, old: Telling, reading: Reading, claim: Claim) -> bool:
        standing, text, was = claim.telling, self.sentence.text, self.recall.text(old)
        if self.is_touched_up or self.entry.is_stale or self.is_before(standing):
            return False
        cues = (reports.CORRECTS,) if reading.figure else (reports.CORRECTS, reports.RETURNS)
        if any(cue.search(text) and not cue.search(was) for cue in cues):
            return True
        if reports.RECALLS.search(text) or self.is_beside(standing) or self._is_same_page(old):
            return False
        if claim.change and gives((row.text for row in self.entry.rows), claim.change.was):
            return False
        if self.origin.outlet is None:  # an unnamed feed's old figure may be anyone's
            return standing.origin.outlet is None and not reading.figure
        is_plain = reports.NOW.search(text) or self.is_like(old, RETOLD) or self.is_like(standing, RETOLD)
        return bool(is_plain) and any(map(self.is_own, self.tellers(reading.thing)))

    def _is_same_page(self, telling: Telling) -> bool:
        """Whether this is the article that told it, come again by another feed."""
        own, its = self.origin, telling.origin
        return own.doc_id != its.doc_id and (article_at(own.url) or 0) == article_at(its.url)

    def things_like(self, fate: int, pointed: list[Telling]) -> list[str]:
        """Of a kind: those that some tellings read, and then the latest. Each has a live telling."""
        latest = self.ledger.live(reversed(self.ledger.tracked.get(fate, [])[-_LATEST:]))
        things = (
            each.thing for telling in pointed + latest for each in telling.readings if each.fate == fate
        )
        return [thing for thing in dict.fromkeys(things) if thing in self.ledger.things()]
