"""Any other figure, a denial, or a publisher's correction, beside the fact that it is about."""

from operator import ne

from msgspec.structs import replace

from newsieve.facts.tellings import Telling
from newsieve.novelty.changed_figures import counted, swapped_figure
from newsieve.novelty.succession.case import RETOLD, Case, Claim
from newsieve.state.entries import Reading, ScoredRow
from newsieve.text.lang import reports
from newsieve.text.marking import KEY
from newsieve.text.spans import as_written
from newsieve.text.terms import term_keys

_ALIKE = 0.5  # the likeness below which two sentences are not surely about one thing
_DROPPED = 24  # sentences that a revision has dropped, which are tried
_SMALL, _TWIN = 3, 4  # terms: the most that a correction changes, and the fewest that say what is counted


def weigh_rewrite(case: Case, closest: Telling | None) -> Claim | None:
    """If it takes the place of a sentence in its article's last version: the correction that it makes."""
    drops, own = case.entry.drops or (), case.gist
    tried = case.ledger.live([*drops[:_DROPPED], closest.seq if closest and closest.seq in drops else None])
    old = max(tried, key=lambda each: own.likeness(case.recall.gist(each)), default=None)
    if not (old and old.fact) or own.likeness(its := case.recall.gist(old)) < RETOLD:
        return None
    change = swapped_figure(case.recall.sentence(old), case.sentence)
    is_small = max(len(own.terms - its.terms), len(its.terms - own.terms)) <= _SMALL
    successor = case.ledger.successor(old)
    if (
        (not successor or successor.seq >= case.entry.seq)
        and is_small
        and (change or own.swaps_a_name(its) or own.is_negated != its.is_negated)
    ):
        case.ruling.is_correction = True
        return Claim(old, change, is_sure=True)
    case.is_touched_up = not own.swaps_a_number(its)
    if case.row.kind == "repeat":
        case.ruling.retold = case.ruling.retold or old
    return None


def may_be_a_twin(row: ScoredRow) -> bool:
    """A cheap test, which most sentences fail: whether it is its closest but for one word."""
    own, its = row.text.split(), row.closest.text.split() if row.closest else []
    return len(own) == len(its) and sum(map(ne, own, its)) == 1


def twin_claim(case: Case, closest: Telling) -> Claim | None:
    """If it is another article's sentence word for word, but for one count."""
    if not (case.is_key and case.is_clean) or case.is_beside(closest) or len(case.gist.terms) <= _TWIN:
        return None
    was, text = case.recall.text(closest), case.sentence.text
    change = swapped_figure(case.recall.sentence(closest), case.sentence)
    if change and change.counts and was.replace(change.was, change.now) == text:
        return Claim(closest, change)
    return None


def weigh_retelling(case: Case, source: Telling) -> Claim | None:
    """It takes on the readings of the sentence that it repeats, unless it corrects the figure there."""
    ledger = case.ledger
    things = [each for each in source.readings if not each.fate]
    things += [Reading(thing, 0, source.fact) for thing in ledger.later_things(source.fact)]
    if not things or (source is not case.ruling.retold and not case.is_like(source, RETOLD)):
        return None
    if change := swapped_figure(case.recall.sentence(source), case.sentence):
        if not (ledger.stands(source) and (case.says_it_corrects or case.is_own(source))):
            return None
        case.ruling.is_correction = True
        return Claim(source, change)
    for reading in things if case.gist.is_negated == case.recall.gist(source).is_negated else ():
        if case.top_of(reading.thing) <= reading.rank:
            _restate(case, reading)
        elif current := ledger.current(reading.thing):
            _weigh_stale(case, source, reading, *current[0])
    return None


def _weigh_stale(case: Case, source: Telling, reading: Reading, standing: Telling, current: Reading) -> None:
    own, its = case.gist, case.recall.gist(standing)
    if current.figure and (change := swapped_figure(case.recall.sentence(standing), case.sentence)):
        case.retell(
            source, replace(reading, figure=change.now, counts=change.counts), Claim(standing, change)
        )
    elif current.figure:
        _restate(case, reading if reading.figure else current)
    elif own.is_negated == its.is_negated and not own.swaps_a_name(its):
        _restate(case, current)  # the state has already returned
    else:
        case.retell(source, reading, Claim(standing))


def _restate(case: Case, reading: Reading) -> None:
    """If it gives that figure too. It takes no words from another article, which may be retracted."""
    sentence = case.sentence
    if reading.figure:
        keys = term_keys(reading.figure, sentence.language)
        places = [at for at, key in enumerate(sentence.rows[:, KEY].tolist()) if key in keys]
        if not places or not keys <= case.gist.numbers:
            return
        figure = as_written(sentence.text, sentence.terms[places[0]].written)
        reading = replace(reading, figure=figure, counts=counted(sentence, places[0]))
    case.take(reading, reading.rank)


def weigh_claim(case: Case, claim: Claim) -> None:
    (telling, change, _), ledger = claim, case.ledger
    was, figure, counts = (change.was, change.now, change.counts) if change else (None, None, None)
    known = [each for each in telling.readings if not each.fate and each.figure == was]
    later = (ledger.state_of(thing)[1] for thing in ledger.later_things(telling.fact))
    known += [each for each in later if (bool(each.figure), each.counts) == (bool(figure), counts)]
    first = known[0] if known else Reading(f"{case.score_id}.{len(case.ruling.readings)}", 0, telling.fact)
    reading = replace(first, figure=figure, counts=counts)
    standing, current = next(iter(ledger.current(reading.thing)), (telling, replace(first, rank=0)))
    is_same = figure == current.figure and (
        figure or case.recall.gist(standing).is_negated == case.gist.is_negated
    )
    if standing is not telling and is_same and (not claim.is_sure or standing.seq >= case.entry.seq):
        _restate(case, current)
        case.ruling.superseded += [claim] * claim.is_sure
    elif not (claim.is_sure or not change or _is_sure(case, telling)):
        return
    elif case.is_before(standing):
        case.put_behind(reading)
    elif change and current.figure and standing is not telling:
        case.supersede(Claim(standing, replace(change, was=current.figure)), reading)
    else:
        case.supersede(claim, reading)


def _is_sure(case: Case, telling: Telling) -> bool:
    """Not if only one of the two is set in another time, or each is on a day of its own."""
    own, its = (reports.SET_APART.findall(text) for text in (case.sentence.text, case.recall.text(telling)))
    days, its_days = (gist.terms & reports.WEEKDAYS for gist in (case.gist, case.recall.gist(telling)))
    is_same_day = not (days and its_days and days.isdisjoint(its_days)) or reports.RUNS_ON.search(
        case.sentence.text
    )
    return own == its and bool(is_same_day) and case.is_like(telling, _ALIKE)
