"""Which facts are developments: enough outlets have told them, they matter, and no earlier one told them."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from newsieve.facts.developments import development_of, outlets_of, quotable
from newsieve.facts.ledger import Ledger
from newsieve.facts.tellings import Telling
from newsieve.novelty.recall import Recall
from newsieve.state.entries import Entry
from newsieve.text.lang.reports import is_aside

_WITNESSES = 32  # more than are needed, among which the outlets and the telling to show are looked for
_LATEST = 24  # developments, that a new one is compared with
# A fact has been told if they hold more than this share of its terms; or it holds more than this share of
# one's, or this many.
_TOLD, _HELD, _MOST_SHARED = 0.6, 0.5, 4


class AlertRules(NamedTuple):
    sources: int
    importance: float


def fire(rules: AlertRules, recall: Recall, entry: Entry) -> None:
    """Store in a finished entry what it has brought about, along with any merge just before it.

    A fact fires as it comes to meet the rules, so a change of settings raises no alarm about old news. What
    an absorbed story had enough outlets for, it has sent already.
    """
    ledger, rows, due = recall.ledger, entry.scored_rows, []
    since, dropped = _start_of_merge(ledger, entry.seq), _dropped_by_fact(ledger, entry)
    for fact, seq in _open_facts(ledger, since, rules.sources).items():
        witnesses = ledger.witnesses_of(fact, 2 * rules.sources + _WITNESSES)
        if shown := _to_show(rules, recall, fact, witnesses):
            before = [each for each in witnesses + dropped.get(fact, []) if each.seq < since]
            absorbed = [each for each in witnesses if since <= each.seq < entry.seq]
            if not (_to_show(rules, recall, fact, before) or _to_show(rules, recall, fact, absorbed)):
                due.append((fact, seq - entry.seq, shown, witnesses))
    for fact, teller, shown, witnesses in sorted(due, key=lambda each: _urgency(each[2]), reverse=True):
        # A row holds one development, which is that of a fact it tells if it can be.
        free = (
            at for at in chain([teller], range(len(rows))) if 0 <= at < len(rows) and not rows[at].development
        )
        if (position := next(free, None)) is not None and not _is_told(rules, recall, fact, shown):
            rows[position].development = development_of(recall, fact, shown, witnesses, rules.sources)
            ledger.note_sent(entry, position)


def _urgency(telling: Telling) -> tuple[int, float]:
    """A lead that gives the toll goes before its headline, which it then has told."""
    return len(telling.readings), telling.worth


def _start_of_merge(ledger: Ledger, end: int) -> int:
    """The seq of the first absorbed sentence since the last that was scored here, or else `end`."""
    start = end
    for seq in range(end - 1, ledger.floor - 1, -1):
        if (telling := ledger.at(seq)) and telling.origin.merged_from:
            start = seq
        elif telling and telling.kind != "seed":
            break
    return start


def _dropped_by_fact(ledger: Ledger, entry: Entry) -> dict[str | None, list[Telling]]:
    """They bore their facts out until now, so an outlet that only rewords one is no further outlet."""
    dropped: dict[str | None, list[Telling]] = {}
    for telling in filter(None, map(ledger.at, entry.drops or ())):
        for fact in (telling.fact, *telling.confirms):
            dropped.setdefault(fact, []).append(telling)
    return dropped


def _open_facts(ledger: Ledger, since: int, sources: int) -> dict[str, int]:
    """Those told from `since` on that may fire, each with the seq of its latest telling."""
    return {
        fact: telling.seq
        for telling in ledger.since(since)
        if telling and telling.fact
        for fact in (telling.fact, *telling.confirms)
        if (sources == 1 or ledger.is_retold(fact)) and ledger.may_fire(fact)
    }


def _to_show(rules: AlertRules, recall: Recall, fact: str, witnesses: Sequence[Telling]) -> Telling | None:
    """The best telling, if these are enough for a development."""
    if len(witnesses) < rules.sources or max([each.importance for each in witnesses]) < rules.importance:
        return None
    found = quotable(recall.ledger, fact, witnesses, *rules)
    if rules.importance:
        return next((each for each in found if not is_aside(recall.text(each))), None)
    if len(outlets_of(witnesses)) < rules.sources:
        return None
    return next(chain(found, (each for each in witnesses if each.fact == fact)), None)


def _latest_sent(ledger: Ledger) -> Iterator[Telling]:
    """What each showed. If that is retracted, another telling of its fact."""
    barred = [fact for fact in ledger.barred[-_LATEST:] if ledger.first_seq(fact) is not None]
    for fact, seq in [
        *((fact, None) for fact in barred),
        *((each.fact, each.shown) for each in ledger.sent[-_LATEST:]),
    ]:
        yield from [shown] if (shown := ledger.at(seq)) else ledger.witnesses_of(fact, 2)[:1]


def _is_told(rules: AlertRules, recall: Recall, fact: str, shown: Telling) -> bool:
    """Whether an earlier development has told it. The judge links too few retellings to say."""
    ledger = recall.ledger
    is_repeat = (first := ledger.first_of(fact)) is not None and first.kind == "repeat"
    if not rules.importance:
        return is_repeat
    sent = list(_latest_sent(ledger))
    told = [reading for each in sent for reading in each.readings]
    states, values = {(each.thing, each.rank) for each in told}, {(each.fate, each.value) for each in told}
    own, gists = recall.gist(shown), [recall.gist(each) for each in sent]
    if any(each.rank > 0 and (each.thing, each.rank) not in states for each in shown.readings):
        current = (
            gist for each, gist in zip(sent, gists, strict=True) if each.readings and ledger.stands(each)
        )
        return any(own.terms <= each.terms and own.is_negated == each.is_negated for each in current)
    if not shown.readings and any(_spells_out(shown, each, recall) for each in sent):
        return True
    others = gists if is_repeat else [each for each in gists if not own.is_parallel(each)]
    untold = own.terms.difference(*[each.terms for each in others])
    has_new_fate = any(all(fate not in each.fates for each in others) for fate in own.fates) or any(
        each.fate < 0 and (each.fate, each.value) not in values for each in shown.readings
    )
    tolls = {(each.fate, each.value) for each in shown.readings if each.fate > 0}
    if (
        tolls
        and tolls <= values
        and not has_new_fate
        and not any(own.is_parallel(each) and own.swaps_a_name(each) for each in gists)
    ):
        return True
    if not is_repeat and (has_new_fate or (own.fates and own.numbers & untold)):
        return False
    if len(own.terms) - len(untold) > _TOLD * len(own.terms):
        return True
    return any(len(own.terms & each.terms) > min(_HELD * len(each.terms), _MOST_SHARED) for each in others)


def _spells_out(telling: Telling, title: Telling, recall: Recall) -> bool:
    """Whether that is its own article's title, and it says the same at more length."""
    if title.opening != "title" or not title.origin.doc_id or telling.origin.doc_id != title.origin.doc_id:
        return False
    terms = recall.gist(title).terms
    return len(terms & recall.gist(telling).terms) >= _HELD * len(terms)
