"""A topic as a whole, by what stands in it now."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import chain, islice

from msgspec.structs import replace

from newsieve.contract.outputs import Development, SentenceScore
from newsieve.contract.replies import Detail, Figure, Summary, Time
from newsieve.contract.times import iso_time, iso_timestamp
from newsieve.facts.developments import ALONE, development_of, names_of, quotable
from newsieve.facts.headlines import headline_of
from newsieve.facts.ledger import Sent
from newsieve.facts.tellings import Telling
from newsieve.queries.outline import Census, Outline
from newsieve.queries.sentences import score_of, telling_of
from newsieve.queries.steps import Steps
from newsieve.settings import ALERT_SOURCES
from newsieve.state.entries import Reading, ScoredRow, StoredDevelopment
from newsieve.state.formats import decode_head
from newsieve.state.outputs import development
from newsieve.text.lang.fates import NAMES
from newsieve.text.lang.reports import is_aside

FEW_SOURCES, MANY_SOURCES = 3, 100
FIGURES = 10
_DEVELOPMENTS = 50  # the latest, among which one that stands is looked for
# A toll that has never changed is among the figures if it counts people or homes, and has this worth.
_OF_PEOPLE, _KEY = NAMES.index("destroyed"), 0.6


def summary(outline: Outline, topic: str) -> Steps[Summary]:
    yield from outline.refresh()
    return _summary(outline, topic, outline.census(), FEW_SOURCES)


def detail(outline: Outline, topic: str) -> Steps[Detail]:
    yield from outline.refresh()
    return outline.kept("detail", lambda: _detail(outline, topic))


def _summary(outline: Outline, topic: str, census: Census, sources: int) -> Summary:
    ledger = outline.ledger
    live = [each for each in ledger.since(0) if each and each.is_live]
    opening = headline_of(outline) or next(iter(live), None)
    headline = outline.cite(opening.seq).row.text if opening else None
    latest, shown, successor = _latest_development(outline, topic, headline)
    lead = shown if latest and latest.text != headline else _best_sentence(outline, live, headline)
    return Summary(
        topic=topic,
        headline=headline,
        sentences=len(live),
        novel_sentences=sum(each.is_novel for each in live),
        withdrawn=ledger.end - ledger.floor - len(live),
        articles=census.articles,
        developments=sum(not each.is_withdrawn for each in ledger.sent),
        source_count=len(census.outlets),
        sources=names_of(census.outlets[:sources]),
        last_active=iso_timestamp(outline.active_at),
        last_published=iso_time(_time_at(outline, census.latest), 0),
        lead=telling_of(outline.cite(lead.seq)) if lead else None,
        latest_development=latest,
        superseded_by=successor,
        merged_into=outline.merge[1] if outline.merge else None,
        cursor=outline.end.cursor(topic),
    )


def _best_sentence(outline: Outline, live: list[Telling], headline: str | None) -> Telling | None:
    """To go under the headline."""
    fit = (each for each in live if each.is_novel and each.opening != "title" and each.standalone >= ALONE)
    for telling in nlargest(4, filter(outline.ledger.stands, fit), key=lambda each: each.worth):
        if (text := outline.cite(telling.seq).row.text) != headline and not is_aside(text):
            return telling
    return None


def _latest_development(
    outline: Outline, topic: str, headline: str | None
) -> tuple[Development | None, Telling | None, SentenceScore | None]:
    """The latest that stands, the telling that it shows, and what has superseded any later one.

    Of those that one article fired, it is the first that is not the headline, which has been said.
    """
    ledger, successor = outline.ledger, None
    found: list[tuple[Development, Telling | None]] = []
    entry_seq = None
    for sent in ledger.sent[: -_DEVELOPMENTS - 1 : -1]:
        if entry_seq is not None and sent.held_by < entry_seq:
            break
        if fired := _as_it_stands(outline, sent):
            cited = outline.cite(sent.held_by)
            entry_seq = cited.entry.seq
            event = development(topic, cited.entry, cited.position, replace(fired, headline=headline))
            found.insert(
                0, (event, ledger.first_of(sent.fact) if fired.seq is None else ledger.at(fired.seq))
            )
        elif not (found or successor):
            later = (
                ledger.successor(each)
                for each in ledger.live([sent.shown]) + ledger.tellings_of(sent.fact, 2)
            )
            successor = next(filter(None, later), None)
    latest, shown = min(found, key=lambda each: each[0].text == headline, default=(None, None))
    return latest, shown, score_of(outline, topic, successor) if successor else None


def _as_it_stands(outline: Outline, sent: Sent) -> StoredDevelopment | None:
    """If its text has been withdrawn, another telling stands in, provided that it is still borne out."""
    ledger, row = outline.ledger, outline.cite(sent.held_by).row
    fired = row.fired if isinstance(row, ScoredRow) else None
    shown = ledger.first_of(sent.fact) if sent.shown is None else ledger.at(sent.shown)
    if fired and shown and shown.is_live:
        is_current = ledger.stands(shown) and not (sent.shown is None and fired.superseded_by)
        return replace(fired, fact_id=sent.fact, superseded_by=None) if is_current else None
    witnesses = ledger.witnesses_of(sent.fact, 32)
    needed = min(len(fired.sources), ALERT_SOURCES) if fired else ALERT_SOURCES
    others = quotable(ledger, sent.fact, witnesses, needed, 0)
    return development_of(outline, sent.fact, others[0], witnesses, needed) if others else None


def _time_at(outline: Outline, offset: int | None) -> Time:
    return None if offset is None else decode_head(outline.entries[offset]).time


def _detail(outline: Outline, topic: str) -> Detail:
    census = outline.census()
    return Detail(
        **_summary(outline, topic, census, MANY_SOURCES),
        first_time=_time_at(outline, census.earliest),
        last_time=_time_at(outline, census.latest),
        figures=[_figure(outline, *each) for each in islice(_counts(outline), FIGURES)],
    )


def _counts(outline: Outline) -> Iterator[tuple[Telling, Reading]]:
    """Each value once, the latest first, with the first sentence that gave it."""
    ledger, seen = outline.ledger, set[object]()
    current = (told for told in map(ledger.current, ledger.things()) if told[0][1].figure)
    for told in sorted(current, key=lambda told: (-told[0][0].seq, told[0][1].thing)):
        telling, reading = told[0]
        is_key = reading.rank > 0 or (
            0 < reading.fate <= _OF_PEOPLE and any(each.worth >= _KEY for each, _ in told)
        )
        if (
            is_key
            and (name := (telling.seq if not reading.fate else reading.fate, reading.value or reading.figure))
            not in seen
        ):
            seen.add(name)
            yield telling, reading


def _figure(outline: Outline, telling: Telling, reading: Reading) -> Figure:
    cited = outline.cite(telling.seq)
    changes = cited.row.changes if isinstance(cited.row, ScoredRow) else ()
    lower = (
        each for _, each in outline.ledger.readings_of(reading.thing) if 0 <= each.rank <= reading.rank - 1
    )
    earlier = chain(
        (each.was for each in changes if each.now == reading.figure), (each.figure for each in lower)
    )
    return {
        "from": next(earlier, None) if reading.rank > 0 else None,
        "to": reading.figure or "",
        "counts": reading.counts,
        "outlet": cited.entry.outlet,
        "time": cited.entry.time,
        "sentence": telling_of(cited),
    }
