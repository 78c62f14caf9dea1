"""A toll beside the earlier counts of the same people."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from msgspec.structs import replace

from newsieve.contract.times import days_of
from newsieve.facts.tellings import Telling, first_of_each_outlet
from newsieve.novelty.changing.tolls import Toll
from newsieve.novelty.succession.case import READINGS, Case, Claim
from newsieve.state.entries import ChangedFigure, Reading
from newsieve.text.lang import reports
from newsieve.text.lang.fates import DEAD, INJURED

_SELDOM_FALL = DEAD, INJURED
_THINGS = 5  # that a toll is compared with
_MISDATED = 3  # days


def weigh_toll(case: Case, toll: Toll, claims: Sequence[Claim]) -> None:
    """`claims` are about this figure."""
    said = Reading(f"{case.score_id}.t{toll.fate}", 0, None, toll.figure, toll.counts, toll.value, toll.fate)
    before, rivals = len(case.ruling.readings), dict(_rivals(case, toll, claims))
    has_parts = any(a.subject.swaps_a_place(b.subject) for a, b in combinations(rivals.values(), 2))
    for thing, other in rivals.items():
        claimed = [each for each in claims if _reads(each.telling, thing)]
        _weigh_against(case, toll, replace(said, thing=thing), other, claimed, has_parts)
    if len(case.ruling.readings) == before and not any(toll.rounds(each.value) for each in rivals.values()):
        case.take(said, 0)
        is_unseen = toll.figure in case.row.new_terms and toll.fate in _SELDOM_FALL
        case.ruling.is_news |= is_unseen and case.is_key and case.is_clean and not rivals and toll.value > 2


def _weigh_against(
    case: Case, toll: Toll, reading: Reading, other: Toll, claims: Sequence[Claim], has_parts: bool
) -> None:
    standing, current = case.ledger.state_of(reading.thing)
    if toll.value == current.value:
        case.take(reading, current.rank)
        return
    readings = islice(case.ledger.readings_of(reading.thing), READINGS)
    claim = Claim(
        standing,
        ChangedFigure(current.figure, toll.figure, toll.counts) if current.figure and toll.figure else None,
    )
    is_forced = any(each.is_sure for each in claims)
    if toll.rounds(current.value) and not is_forced:
        return
    if not is_forced and (same := case.last_reading(reading.thing, toll.value)):
        case.retell(same[0], replace(reading, rank=same[1].rank), claim)
    elif _is_older(case, toll, other, reading.thing, standing):
        if claims or toll.may_lag(other) or _replaces(other, case.recall.text(standing), toll):
            case.put_behind(reading)
    elif not is_forced and _lags(case, toll, other, reading.thing):
        case.take(reading, current.rank - 0.5)
        case.ruling.is_stale = True
    elif is_forced or _is_sure(case, toll, other, standing, bool(claims), has_parts):
        case.ruling.is_correction |= toll.value < current.value and case.says_it_corrects
        case.supersede(claim, reading)
    elif toll.may_lag(other) and (toll.is_near(other) or any(r.value < toll.value for _, r in readings)):
        case.take(reading, current.rank - 0.5)


def _rivals(case: Case, toll: Toll, claims: Sequence[Claim]) -> Iterator[tuple[str, Toll]]:
    """The things that it may count, each with a toll that stands for it."""
    retold = case.ruling.retold
    things = case.things_like(toll.fate, [each.telling for each in claims] + ([retold] if retold else []))
    for thing in things[:_THINGS]:
        tolls = (each for telling in case.tellers(thing)[:3] for each in case.recall.tolls(telling))
        told = sorted(
            (each for each in tolls if each.fate == toll.fate), key=lambda each: each.noun != toll.noun
        )
        claimed = [each for each in claims if _reads(each.telling, thing)]
        is_forced = any(each.is_sure for each in claimed) or (claimed and any(map(toll.may_raise, told)))
        is_retold = retold and any(
            (each.thing, each.value) == (thing, toll.value) for each in retold.readings
        )
        if told and (is_forced or is_retold):
            yield thing, told[0]
        elif not _is_elsewhere(toll, told):
            yield from [(thing, each) for each in told if toll.may_be(each)][:1]


def _is_elsewhere(toll: Toll, told: Sequence[Toll]) -> bool:
    own = toll.subject
    return all(own.adds_a_place(each.subject) for each in told) and any(
        own.swaps_a_place(each.subject) for each in told
    )


def _is_older(case: Case, toll: Toll, other: Toll, thing: str, standing: Telling) -> bool:
    """In one article, as in a live blog that puts its latest first, the lower toll is the earlier.

    And a toll that has long since been higher shows that the one which stands is misdated.
    """
    if toll.value < other.value:
        is_beside = any(map(case.is_beside, case.tellers(thing))) and not case.says_it_corrects
        return is_beside or case.is_before(standing)
    is_misdated = days_of(standing.origin.time) - days_of(case.time) > _MISDATED
    is_doubted = (
        is_misdated and toll.fate in _SELDOM_FALL and not reports.CORRECTS.search(case.recall.text(standing))
    )
    return case.is_before(standing) and not is_doubted


def _lags(case: Case, toll: Toll, other: Toll, thing: str) -> bool:
    """Whether it is a slow outlet's: under a toll that others agree on, with no word of a change."""
    if toll.fate not in _SELDOM_FALL or not toll.may_lag(other) or case.says_it_corrects:
        return False
    tellers = case.tellers(thing)
    is_agreed = len(first_of_each_outlet(each.origin for each in tellers)) > 1 and not any(
        map(case.is_own, tellers)
    )
    return not toll.value or (is_agreed and not reports.NOW.search(case.sentence.text))


def _is_sure(
    case: Case, toll: Toll, other: Toll, standing: Telling, is_claimed: bool, has_parts: bool
) -> bool:
    own, its, text = toll.subject, other.subject, case.sentence.text
    is_recalled = toll.value < other.value and reports.RECALLS.search(text)
    if (is_recalled or case.row.kind != "new") and not (case.says_it_corrects and case.is_clean):
        return False
    if not is_claimed and (not case.is_clean or (has_parts and its.adds_a_place(own))):  # a total, and a part
        return False
    is_timed = case.time is not None and standing.origin.time is not None
    has_plunged = toll.fate in _SELDOM_FALL and toll.value < other.value and not toll.is_near(other)
    if has_plunged and is_timed and not (case.says_it_corrects or reports.RUNS_ON.search(text)):
        return False  # more likely the next day's attack
    if _replaces(toll, text, other) or (
        case.is_key and other.may_lag(toll) and (toll.is_near(other) or not other.value)
    ):
        return True
    if not is_claimed or (toll.value < other.value and own.adds_a_place(its)):
        return False
    return toll.value > other.value or toll.fate not in _SELDOM_FALL or not is_timed


def _replaces(toll: Toll, text: str, other: Toll) -> bool:
    """By its words alone, if it is the later."""
    if toll.subject.words and toll.subject.words == other.subject.words and toll.noun == other.noun:
        return True
    if toll.noun and not other.noun and toll.value < other.value:
        return False
    is_running = reports.RUNS_ON if toll.value > other.value else reports.NOW
    return bool(is_running.search(text) or reports.CORRECTS.search(text))


def _reads(telling: Telling, thing: str) -> bool:
    return any(each.thing == thing for each in telling.readings)
