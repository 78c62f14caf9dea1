"""A topic as a whole."""

from contextlib import suppress
from datetime import UTC, datetime

from newsieve.contract.replies import Detail, Figure, Summary, Time
from newsieve.queries.gists import not_superseded
from newsieve.queries.outline import (
    FIRED,
    FIRED_IN_TIME,
    IS_HELD,
    IS_NOVEL,
    IS_SEEDED,
    REVISES,
    Census,
    Outline,
)
from newsieve.queries.sentences import successor, telling
from newsieve.queries.steps import Steps
from newsieve.state.formats import decode_head
from newsieve.state.outputs import developments

FEW_SOURCES, MANY_SOURCES = 3, 100
FIGURES = 10
_REVISIONS = 50  # the latest, among which the figures are looked for


def summary(outline: Outline, topic: str) -> Steps[Summary]:
    yield from outline.refresh()
    outline.summary = outline.summary or _summary(outline, topic, outline.census(), FEW_SOURCES)
    return outline.summary


def detail(outline: Outline, topic: str) -> Steps[Detail]:
    yield from outline.refresh()
    return outline.kept("detail", lambda: _detail(outline, topic))


def _summary(outline: Outline, topic: str, census: Census, sources: int) -> Summary:
    entries, fired = outline.entries, outline.having(FIRED)
    last = (outline.having(FIRED_IN_TIME) or fired)[-1:]
    held = outline.having(IS_HELD)
    opening = outline.sentences(outline.having(IS_NOVEL | IS_SEEDED)[:1] or held[:1])
    headline = next((entry.rows[position].text for entry, position in opening), None)
    # An article puts its main news first, and the headline has been said.
    confirmed = [each for entry, _ in outline.sentences(last) for each in developments(topic, entry)]
    latest = min(confirmed, key=lambda each: (bool(each.superseded_by), each.text == headline), default=None)
    return Summary(
        topic=topic,
        headline=headline,
        sentences=len(held),
        novel_sentences=len(outline.having(IS_NOVEL)),
        articles=census.articles,
        developments=len(fired),
        source_count=len(census.outlets),
        sources=[decode_head(entries[offset]).source or "" for offset in census.outlets[:sources]],
        last_active=_iso(outline.active_at),
        latest_development=latest,
        superseded_by=successor(outline, topic, latest.fact_id) if latest else None,
        merged_into=outline.merge[1] if outline.merge else None,
        cursor=outline.end.cursor(topic),
    )


def _detail(outline: Outline, topic: str) -> Detail:
    def time_at(offset: int | None) -> Time:
        return None if offset is None else decode_head(outline.entries[offset]).time

    census, seqs = outline.census(), outline.having(REVISES)[-_REVISIONS:]
    latest = [seqs[at] for at in reversed(not_superseded(outline.gists(seqs, _REVISIONS) or []))]
    figures: list[Figure] = [
        {"from": change.was, "to": change.now, "counts": change.counts, "sentence": telling(entry, position)}
        for entry, position in outline.sentences(latest)
        for change in entry.scored_rows[position].changes
    ]
    first, last = time_at(census.earliest), time_at(census.latest)
    return Detail(
        **_summary(outline, topic, census, MANY_SOURCES),
        first_time=first,
        last_time=last,
        figures=figures[:FIGURES],
    )


def _iso(milliseconds: int) -> str | None:
    if milliseconds:
        with suppress(ValueError, OverflowError, OSError):  # a publisher may set any timestamp
            return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat(timespec="milliseconds")
    return None
