"""A fact as a development: the telling to show, and the outlets that bear it out."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

import orjson

from newsieve.facts.headlines import Story, headline_of
from newsieve.facts.ledger import Ledger
from newsieve.facts.tellings import Origin, Telling, first_of_each_outlet
from newsieve.state.entries import ScoredRow, StoredDevelopment

ALONE = 0.85  # the `standalone` that it takes to be pushed to a reader
_AS_GOOD = 0.8  # of the best worth. Among such tellings, the first is shown.
_ROOM_FOR_SOURCES = 48 * 1024  # bytes of JSON, so that a development fits any Kafka topic


def outlets_of(tellings: Iterable[Telling]) -> list[Origin]:
    return first_of_each_outlet(each.origin for each in tellings if each.kind != "seed")


def quotable(
    ledger: Ledger, fact: str, witnesses: Sequence[Telling], sources: int, importance: float
) -> list[Telling]:
    """Its tellings that stand, matter, can be quoted alone and have enough outlets, the best first."""
    first = ledger.first_of(fact)
    changed = _changes(first) if first and first.kind in ("update", "denial") else None
    found = [
        each
        for each in witnesses
        if each.fact == fact
        and (not importance or (each.importance >= importance and each.standalone >= ALONE))
        and (not changed or changed & _changes(each))
        and ledger.stands(each)
        and len(outlets_of(bearing_out(each, witnesses))) >= sources
    ]
    bar = _AS_GOOD * max((each.worth for each in found), default=0)
    return sorted(found, key=lambda each: -min(each.worth, bar))


def bearing_out(shown: Telling, witnesses: Sequence[Telling]) -> list[Telling]:
    """A new figure or a denial must have been told, and not only the rest of its sentence."""
    changed = _changes(shown)
    return [each for each in witnesses if not changed or changed & _changes(each)]


def _changes(telling: Telling) -> set[tuple[str, float]]:
    return {(each.thing, each.rank) for each in telling.readings if each.rank > 0}


def development_of(
    story: Story, fact: str, shown: Telling, witnesses: Sequence[Telling], sources: int
) -> StoredDevelopment:
    ledger, cite = story.ledger, story.cite
    told, first, headline = cite(shown.seq), ledger.first_of(fact), headline_of(story)
    successor = ledger.successor(shown)
    outlets = outlets_of(bearing_out(shown, witnesses))
    development = StoredDevelopment(
        text=told.row.text,
        doc_id=told.entry.doc_id,
        source=told.entry.source,
        url=told.entry.url,
        sources=_names(outlets if len(outlets) >= sources else outlets_of(witnesses)),
        superseded_by=successor.fact if successor else None,
        fact_id=fact,
        seq=shown.seq,
        importance=told.row.importance if isinstance(told.row, ScoredRow) else None,
        outlet=told.entry.outlet,
        lang=told.entry.lang,
        meta=told.entry.meta,
        headline=cite(headline.seq).row.text if headline else None,
        headline_doc_id=headline.origin.doc_id if headline else None,
    )
    if first and first.kind in ("update", "denial") and isinstance(row := cite(first.seq).row, ScoredRow):
        development.kind, development.changes, development.supersedes = row.kind, row.changes, row.supersedes
    return development


def names_of(outlets: Iterable[Origin]) -> list[str]:
    """As people know them. If two feeds have one title, the second goes by its outlet."""
    names: dict[str, None] = {}
    for each in outlets:
        name = each.source or each.outlet
        names[(each.outlet if name in names else name) or ""] = None
    return list(names)


def _names(outlets: Iterable[Origin]) -> list[str]:
    names = names_of(outlets)
    sizes = accumulate(len(orjson.dumps(name)) + 1 for name in names)
    return names[: bisect_right(list(sizes), _ROOM_FOR_SOURCES)]
