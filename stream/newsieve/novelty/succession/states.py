"""A state, such as closed or reopened, beside the earlier states of the same thing."""

from itertools import islice

from msgspec.structs import replace

from newsieve.novelty.changing.states import State
from newsieve.novelty.succession.case import READINGS, Case, Claim
from newsieve.state.entries import Reading


def weigh_state(case: Case, state: State) -> None:
    said = Reading(f"{case.score_id}.s{state.pair}", 0, value=state.side, fate=-state.pair)
    retold, before = case.ruling.retold, len(case.ruling.readings)
    if retold and any(each.fate == said.fate and each.value != said.value for each in retold.readings):
        case.ruling.retold, case.ruling.is_news = None, True
    for thing in case.things_like(said.fate, [retold] if retold else []):
        (standing, current), reading = case.ledger.state_of(thing), replace(said, thing=thing)
        if current.value == said.value and current.rank <= 0:  # nothing turns on whether they are one
            continue
        readings = list(islice(case.ledger.readings_of(thing), READINGS))
        tellings = dict.fromkeys([standing, *(telling for telling, _ in readings[-2:])])
        alike = (each for each in tellings if state.may_be_in(case.recall.gist(each)))
        others = (each for telling in alike for each in case.recall.states(telling))
        if not any(each.pair == state.pair and state.is_about(each) for each in others):
            continue
        if current.value == said.value:
            case.take(reading, current.rank)
        elif same := case.last_reading(thing, said.value):
            case.retell(same[0], replace(reading, rank=same[1].rank), Claim(standing))
        elif case.is_before(standing):
            case.put_behind(reading)
        elif current.value > said.value and (state.is_background or case.is_beside(standing)):
            case.take(reading, current.rank - 0.5)
        elif case.is_clean and not case.is_beside(standing):
            case.ruling.is_correction = True
            case.supersede(Claim(standing), reading)
    if len(case.ruling.readings) == before:
        case.take(said, 0)
