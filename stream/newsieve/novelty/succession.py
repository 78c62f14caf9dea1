"""Whether a sentence supersedes what stands, restates it, or is out of date.

The judge says what a sentence changes or denies. Rules add the tolls and the corrections that it misses, and
then keep only what is sure: a wrong supersession would take true news from every brief.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice
from math import inf
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from newsieve.contract.outlets import article_at
from newsieve.contract.times import is_before
from newsieve.facts.gists import Gist, gist_of
from newsieve.facts.tellings import Origin, Telling, is_one_outlet
from newsieve.novelty.changed_figures import counted, swapped_figure
from newsieve.novelty.recall import Recall
from newsieve.novelty.tolls import Toll
from newsieve.state.entries import ChangedFigure, Entry, Reading, ScoredRow
from newsieve.state.retraction import gives
from newsieve.text.lang import reports
from newsieve.text.lang.fates import DEAD, INJURED
from newsieve.text.marking import KEY
from newsieve.text.spans import as_written
from newsieve.text.terms import Sentence, term_keys

_LATEST_TOLLS, _THINGS, _READINGS = 48, 6, 48  # how far back a toll is compared
_ALIKE = 0.5  # the likeness below which two sentences are not surely about one thing
_REWRITTEN, _DROPPED = 0.6, 24  # that of a rewritten sentence, and how many that were dropped are tried
_CLEAN = 0.5  # the `standalone` below which a sentence may be a menu or a list, whose numbers count nothing
_KEY = 0.5  # the `importance` from which a toll is likely the story's own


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
    is_correction: bool = False  # it is news, though its words may all have been told before


class Succession:
    """The case of one sentence. `time` is None where its entry's own says nothing of when it was written."""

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
        self._recall, self._ledger = recall, recall.ledger
        self._entry, self._origin, self._time = entry, origin, time
        self._own, self._sentence, self._is_news = entry.score_id(position), sentence, row.kind == "new"
        self._is_key = row.importance is None or row.importance >= _KEY
        self._is_clean = row.standalone is None or row.standalone >= _CLEAN
        self._is_touched_up = False  # it rewrites a sentence, and says the same
        self._ruling = Ruling([], [], [], None)

    @cached_property
    def _gist(self) -> Gist:
        return gist_of(self._sentence)

    @cached_property
    def _says_it_corrects(self) -> bool:
        return bool(reports.CORRECTS.search(self._sentence.text))

    def rule(
        self, tolls: Sequence[Toll], claims: list[Claim], retold: Telling | None, closest: Telling | None
    ) -> Ruling:
        """`retold` is what the judge says it repeats. `closest` holds most of its terms."""
        ruling = self._ruling
        ruling.retold, ruling.claims = retold, claims
        if self._entry.drops and not self._entry.is_stale and (rewritten := self._rewritten(closest)):
            claims = self._weigh_rewrite(rewritten, claims)
        for toll in tolls:
            own = [each for each in claims if each.change and each.change.now == toll.figure]
            own = [each for each in own if any(r.fate == toll.fate for r in each.telling.readings)]
            claims = [each for each in claims if each not in own]
            self._weigh_toll(toll, own)
        if not claims and (source := ruling.retold or closest):
            claims = self._weigh_retelling(source)
        for claim in claims:
            self._weigh_claim(claim)
        if ruling.superseded and (ruling.is_late or ruling.is_stale):  # an old figure must not hide a new one
            ruling.readings = [each for each in ruling.readings if not self._is_below(each)]
            ruling.is_late = ruling.is_stale = False
        in_time = [each for each in ruling.claims if not is_before(self._time, each.telling.origin.time)]
        ruling.claims = [] if ruling.is_late or ruling.is_stale else in_time
        ruling.readings = list({each.thing: each for each in ruling.readings}.values())
        return ruling

    # Revisions

    def _rewritten(self, closest: Telling | None) -> Telling | None:
        """The sentence of the article's last version that this takes the place of."""
        drops = self._entry.drops or ()
        tried = self._ledger.live([closest.seq] if closest and closest.seq in drops else drops[:_DROPPED])
        best = max(tried, key=lambda each: self._gist.likeness(self._recall.gist(each)), default=None)
        is_alike = best and best.fact and self._gist.likeness(self._recall.gist(best)) >= _REWRITTEN
        return best if is_alike else None

    def _weigh_rewrite(self, old: Telling, claims: list[Claim]) -> list[Claim]:
        own, its, ruling = self._gist, self._recall.gist(old), self._ruling
        change = swapped_figure(self._recall.sentence(old), self._sentence)
        is_small = max(len(own.terms - its.terms), len(its.terms - own.terms)) <= 3
        is_other = own.swaps_a_name(its) or own.is_negated != its.is_negated
        if self._ledger.stands(old) and is_small and (change or is_other):
            ruling.is_correction = True
            return [Claim(old, change, is_sure=True)]
        self._is_touched_up = not own.swaps_a_number(its)
        if not self._is_news:
            ruling.retold = ruling.retold or old
        return claims

    # Tolls

    def _weigh_toll(self, toll: Toll, claims: Sequence[Claim]) -> None:
        said = Reading(f"{self._own}.t{toll.fate}", 0, None, toll.figure, toll.counts, toll.value, toll.fate)
        before, ruling = len(self._ruling.readings), self._ruling
        rivals = dict(self._rivals(toll, claims))
        has_parts = any(a.subject.swaps_a_place(b.subject) for a, b in combinations(rivals.values(), 2))
        for thing, other in rivals.items():
            readings = list(islice(self._ledger.readings_of(thing), _READINGS))
            standing, current = self._ledger.current(thing)[0]
            reading, claimed = (
                replace(said, thing=thing),
                [each for each in claims if _tells(each.telling, thing)],
            )
            change = ChangedFigure(current.figure or "", toll.figure, toll.counts)
            is_forced = any(each.is_sure for each in claimed)
            if toll.value == current.value or (toll.rounds(current.value) and not is_forced):
                ruling.readings += [replace(reading, rank=current.rank)] * (toll.value == current.value)
            elif not is_forced and (same := [each for each in readings if each[1].value == toll.value]):
                self._retell(same[0][0], replace(reading, rank=same[0][1].rank), Claim(standing, change))
            elif self._is_older(thing, standing, toll.value < current.value):
                if claimed or toll.may_lag(other) or self._replaces(other, self._recall.text(standing), toll):
                    self._put_behind(reading)
            elif is_forced or self._is_sure(toll, other, standing, bool(claimed), has_parts):
                ruling.is_correction |= toll.value < current.value and self._says_it_corrects
                self._supersede(Claim(standing, change), replace(reading, rank=current.rank + 1))
            elif toll.may_lag(other) and (
                toll.is_near(other) or toll.value > min(r.value for _, r in readings)
            ):
                ruling.readings.append(replace(reading, rank=current.rank - 0.5))
        if len(ruling.readings) == before:
            ruling.readings += [said] * (not any(toll.rounds(each.value) for each in rivals.values()))

    def _rivals(self, toll: Toll, claims: Sequence[Claim]) -> Iterator[tuple[str, Toll]]:
        """The things that it may count, each with the toll that stands for it."""
        ledger, retold = self._ledger, self._ruling.retold
        latest = ledger.live(reversed(ledger.tolls[-_LATEST_TOLLS:]))
        pointed = [each.telling for each in claims] + [retold] * bool(retold and retold.is_live)
        readings = (r for each in pointed + latest if each for r in each.readings if r.fate == toll.fate)
        for thing in list(dict.fromkeys(each.thing for each in readings))[:_THINGS]:
            told = [
                other
                for telling, _ in ledger.current(thing)[:3]
                for other in self._recall.tolls(telling)
                if other.fate == toll.fate
            ]
            claimed = [each for each in claims if _tells(each.telling, thing)]
            is_forced = any(each.is_sure for each in claimed) or (claimed and any(map(toll.may_raise, told)))
            is_retold = retold and any((r.thing, r.value) == (thing, toll.value) for r in retold.readings)
            if told and (is_forced or is_retold):
                yield thing, told[0]
            elif not any(toll.subject.swaps_a_place(each.subject) for each in told[:1]):
                yield from [(thing, each) for each in told if toll.may_be(each)][:1]

    def _is_sure(self, toll: Toll, other: Toll, standing: Telling, is_claimed: bool, has_parts: bool) -> bool:
        own, its, text = toll.subject, other.subject, self._sentence.text
        is_recalled = toll.value < other.value and reports.RECALLS.search(text)
        if (is_recalled or not self._is_news) and not (self._says_it_corrects and self._is_clean):
            return False
        if not (is_claimed or self._is_clean):
            return False
        if has_parts and not is_claimed and its.places - own.gist.terms:  # a total, beside its parts
            return False
        if self._replaces(toll, text, other) or (
            self._is_key and other.may_lag(toll) and toll.is_near(other)
        ):
            return True
        if not is_claimed or (toll.value < other.value and own.places - its.gist.terms):
            return False
        is_timed = self._time is not None and standing.origin.time is not None
        return toll.value > other.value or toll.fate not in (DEAD, INJURED) or not is_timed

    @staticmethod
    def _replaces(toll: Toll, text: str, other: Toll) -> bool:
        """By its words alone, if it is the later."""
        if toll.subject.words and toll.subject.words == other.subject.words and toll.noun == other.noun:
            return True
        if toll.noun and not other.noun and toll.value < other.value:
            return False
        is_running = reports.RUNS_ON if toll.value > other.value else reports.NOW
        return bool(is_running.search(text) or reports.CORRECTS.search(text))

    # Other figures, denials and corrected names

    def _weigh_retelling(self, source: Telling) -> list[Claim]:
        """It takes on the readings of the sentence that it repeats, unless it gives another value there."""
        its, ledger = self._recall.gist(source), self._ledger
        things = [each for each in source.readings if not each.fate]
        things += [Reading(thing, 0, source.fact) for thing in ledger.later_things(source.fact)]
        if not things or (source is not self._ruling.retold and not self._is_like(its, _REWRITTEN)):
            return []
        if change := swapped_figure(self._recall.sentence(source), self._sentence):
            is_said = self._says_it_corrects or self._is_own(source)
            self._ruling.is_correction |= bool(is_said and ledger.stands(source))
            return [Claim(source, change)] * self._ruling.is_correction
        for reading in things if self._gist.is_negated == its.is_negated else ():
            if not (current := ledger.current(reading.thing)) or current[0][1].rank <= reading.rank:
                self._restate(reading)
            else:
                self._weigh_stale(source, reading, *current[0])
        return []

    def _weigh_stale(self, source: Telling, reading: Reading, standing: Telling, current: Reading) -> None:
        own, its = self._gist, self._recall.gist(standing)
        change = swapped_figure(self._recall.sentence(standing), self._sentence) if current.figure else None
        if change:
            self._retell(
                source, replace(reading, figure=change.now, counts=change.counts), Claim(standing, change)
            )
        elif current.figure:
            self._restate(reading if reading.figure else current)
        elif own.is_negated == its.is_negated and not own.swaps_a_name(its):
            self._restate(current)  # the state has already returned
        else:
            self._retell(source, reading, Claim(standing))

    def _restate(self, reading: Reading) -> None:
        """If it gives that figure too. It takes no words from another article, which may be retracted."""
        sentence = self._sentence
        if reading.figure:
            keys = term_keys(reading.figure, sentence.language)
            places = [at for at, key in enumerate(sentence.rows[:, KEY].tolist()) if key in keys]
            if not places or not keys <= self._gist.numbers:
                return
            figure = as_written(sentence.text, sentence.terms[places[0]].written)
            reading = replace(reading, figure=figure, counts=counted(sentence, places[0]))
        self._ruling.readings.append(reading)

    def _weigh_claim(self, claim: Claim) -> None:
        (telling, change, _), ledger, ruling = claim, self._ledger, self._ruling
        was, figure, counts = (change.was, change.now, change.counts) if change else (None, None, None)
        known = [each for each in telling.readings if not each.fate and each.figure == was]
        later = (ledger.current(thing)[0][1] for thing in ledger.later_things(telling.fact))
        known += [each for each in later if (bool(each.figure), each.counts) == (bool(figure), counts)]
        first = known[0] if known else Reading(f"{self._own}.{len(ruling.readings)}", 0, telling.fact)
        reading = replace(first, figure=figure, counts=counts)
        standing, current = next(iter(ledger.current(reading.thing)), (telling, replace(first, rank=0)))
        is_sure = claim.is_sure or not change or self._is_like(self._recall.gist(telling), _ALIKE)
        is_same = (
            figure == current.figure
            if figure
            else self._recall.gist(standing).is_negated == self._gist.is_negated
        )
        if standing is not telling and is_same and not claim.is_sure:
            self._restate(current)
        elif is_before(self._time, standing.origin.time):
            if is_sure:
                self._put_behind(reading)
        elif is_sure:
            if change and current.figure and standing is not telling:
                claim = Claim(standing, replace(change, was=current.figure))
            self._supersede(claim, replace(reading, rank=max(current.rank, 0) + 1))

    def _is_like(self, other: Gist, bar: float) -> bool:
        own = self._gist
        words, its = (each._replace(terms=each.terms - each.numbers) for each in (own, other))
        return not own.swaps_a_name(other) and words.likeness(its) >= bar

    # Ranks

    def _supersede(self, claim: Claim, reading: Reading) -> None:
        self._ruling.readings.append(reading)
        if all(
            claim.change and each.change and each.change.now != claim.change.now
            for each in self._ruling.superseded
        ):
            self._ruling.superseded.append(claim)

    def _put_behind(self, reading: Reading) -> None:
        """A late report goes below each reading that is later, and above the rest."""
        above, below = inf, None
        for telling, other in islice(self._ledger.readings_of(reading.thing), _READINGS):
            if (
                inf > above > other.rank
                and self._time is not None
                and not is_before(self._time, telling.origin.time)
            ):
                below = other.rank
                break
            above = other.rank
        if reading.first and below is None:
            above = min(above, 0)
        rank = above - 1 if below is None else (above + below) / 2
        self._ruling.readings.append(replace(reading, rank=rank))
        self._ruling.is_late = True

    def _retell(self, old: Telling, reading: Reading, claim: Claim) -> None:
        """A superseded state, told again. `claim` is against the one that stands."""
        if self._has_returned(old, reading, claim):
            self._ruling.is_correction = True
            self._supersede(claim, replace(reading, rank=self._ledger.current(reading.thing)[0][1].rank + 1))
        else:
            self._ruling.readings.append(reading)
            self._ruling.is_stale = True

    def _has_returned(self, old: Telling, reading: Reading, claim: Claim) -> bool:
        standing, text, was = claim.telling, self._sentence.text, self._recall.text(old)
        if self._is_touched_up or self._entry.is_stale or is_before(self._time, standing.origin.time):
            return False
        cues = (reports.CORRECTS,) if reading.figure else (reports.CORRECTS, reports.RETURNS)
        if any(cue.search(text) and not cue.search(was) for cue in cues):
            return True
        if reports.RECALLS.search(text) or self._is_beside(standing) or self._is_same_page(old):
            return False
        if claim.change and gives((row.text for row in self._entry.rows), claim.change.was):
            return False
        if self._origin.outlet is None:  # an unnamed feed's old figure may be anyone's
            return standing.origin.outlet is None and not reading.figure
        is_plain = reports.NOW.search(text) or any(
            self._is_like(self._recall.gist(each), _REWRITTEN) for each in (old, standing)
        )
        return bool(is_plain) and any(self._is_own(each) for each, _ in self._ledger.current(reading.thing))

    def _is_older(self, thing: str, standing: Telling, is_lower: bool) -> bool:
        """Within an article, as in a live blog that puts its latest first, a lower toll is the earlier."""
        is_beside = is_lower and any(self._is_beside(each) for each, _ in self._ledger.current(thing))
        return (is_beside and not self._says_it_corrects) or is_before(self._time, standing.origin.time)

    def _is_below(self, reading: Reading) -> bool:
        current = self._ledger.current(reading.thing)
        return reading.rank < (current[0][1].rank if current else 0)

    def _is_own(self, telling: Telling) -> bool:
        return is_one_outlet(telling.origin, self._origin)

    def _is_beside(self, telling: Telling) -> bool:
        """Whether it is in this very version of the article."""
        entry = self._entry
        if entry.is_article or entry.index is None or entry.doc_id is None:
            return telling.seq >= entry.seq
        return telling.origin.doc_id == entry.doc_id and telling.seq not in (entry.drops or ())

    def _is_same_page(self, telling: Telling) -> bool:
        """Whether this is the article that told it, come again by another feed."""
        own, its = self._origin, telling.origin
        return own.doc_id != its.doc_id and (article_at(own.url) or 0) == article_at(its.url)


def _tells(telling: Telling, thing: str) -> bool:
    return any(each.thing == thing for each in telling.readings)
