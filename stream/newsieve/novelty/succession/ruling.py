"""Putting the rules together for one sentence."""

from collections.abc import Sequence

from newsieve.facts.tellings import Telling
from newsieve.novelty.changing.states import State
from newsieve.novelty.changing.tolls import Toll
from newsieve.novelty.succession.case import Case, Claim, Ruling
from newsieve.novelty.succession.claims import (
    may_be_a_twin,
    twin_claim,
    weigh_claim,
    weigh_retelling,
    weigh_rewrite,
)
from newsieve.novelty.succession.states import weigh_state
from newsieve.novelty.succession.tolls import weigh_toll


def rule(
    case: Case,
    tolls: Sequence[Toll],
    states: Sequence[State],
    claims: list[Claim],
    retold: Telling | None,
    closest: Telling | None,
) -> Ruling:
    """`claims` and `retold` are the judge's. `closest` holds most of the sentence's terms."""
    ruling = case.ruling
    ruling.retold, ruling.claims = retold, [each for each in claims if not case.is_before(each.telling)]
    if case.entry.drops and not case.entry.is_stale and (correction := weigh_rewrite(case, closest)):
        claims = [correction]
    for toll in tolls:
        own = [each for each in claims if each.change and each.change.now == toll.figure]
        own = [each for each in own if any(reading.fate == toll.fate for reading in each.telling.readings)]
        claims = [each for each in claims if each not in own]
        weigh_toll(case, toll, own)
    for state in states:
        weigh_state(case, state)
    if not claims and not ruling.superseded and (source := ruling.retold or closest):
        found = weigh_retelling(case, source)
        if not (found or tolls or ruling.readings) and case.row.kind == "new" and may_be_a_twin(case.row):
            found = twin_claim(case, source)
        claims = [found] if found else []
    for claim in claims:
        weigh_claim(case, claim)

    if ruling.superseded and (ruling.is_late or ruling.is_stale):  # an old figure must not hide a new one
        ruling.readings = [each for each in ruling.readings if each.rank >= case.top_of(each.thing)]
        ruling.is_late = ruling.is_stale = False
    if ruling.is_late or ruling.is_stale:
        ruling.claims, ruling.is_news = [], False
    ruling.readings = list({each.thing: each for each in ruling.readings}.values())
    return ruling
