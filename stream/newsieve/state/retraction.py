"""Taking an article out of a topic's entries.

A retraction is an entry too. It names what must go by ids alone, so it can be applied again to any older
copy of those entries, such as one that a frozen worker writes.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b

from msgspec.structs import replace

from newsieve.state.entries import WITHDRAWN, Entry, Erasure, Row, ScoredRow
from newsieve.state.formats import decode, encode, with_rows


def bar_of(doc_id: str) -> str:
    """All that a topic keeps of a retracted article, once the retraction itself is evicted."""
    return blake2b(doc_id.encode(), digest_size=10).hexdigest()


def erasure_of(doc_id: str, entries: Sequence[Entry]) -> Erasure:
    """What retracting an article takes from these entries."""
    found = Erasure()
    own_texts: list[str] = []
    other_texts: list[str] = []
    tainted: set[str | None] = set()
    for entry in entries:
        for position, row in enumerate(entry.rows):
            fact = row.told(own := entry.score_id(position))
            if entry.doc_id == doc_id:
                found.score_ids.append(own)
                own_texts.append(row.text)
                tainted.add(fact)
                if fact and not _may_fire(row, is_first=fact == own):
                    found.closed.append(fact)
                continue
            if own_texts and isinstance(row, ScoredRow):
                if any(
                    gives(own_texts, each.was) and not gives(other_texts, each.was) for each in row.changes
                ):
                    found.figures.append(own)
                    tainted.add(fact)
                if row.fired and fact in tainted:
                    found.developments.append(own)
            other_texts.append(row.text)
    return found


def gives(texts: Iterable[str], figure: str) -> bool:
    """Whether any has this figure as written, and not as a part of a longer one."""
    alone = re.compile(rf"(?<!\d)(?<!\d[.,]){re.escape(figure)}(?![.,]?\d)")
    return any(figure in text and alone.search(text) for text in texts)


def redacted(
    entries: Iterable[tuple[int, bytes]], retractions: Iterable[Entry]
) -> Iterator[tuple[int, bytes]]:
    """Those that still hold anything of these articles, as they must now be."""
    doc_ids: set[str | None] = set()
    figures, developments = set[str](), set[str]()
    for retraction in retractions:
        assert retraction.erasure
        doc_ids.add(retraction.doc_id)
        figures.update(retraction.erasure.figures)
        developments.update(retraction.erasure.developments)

    def cleaned(row: ScoredRow, own: str) -> ScoredRow:
        if row.closest and row.closest.doc_id in doc_ids:
            row = replace(row, closest=None)
        if row.revises and row.revises.doc_id in doc_ids:
            row = replace(row, revises=None)
        if row.changes and own in figures:
            row = replace(row, changes=())
        if row.fired and (own in developments or row.fired.doc_id in doc_ids):
            row = replace(row, development=WITHDRAWN)
        return row

    for offset, encoded in entries:
        entry = decode(encoded)
        if entry.doc_id in doc_ids and entry.op != "retract":
            yield offset, encode(_without_content(entry))
            continue
        rows = {at: cleaned(row, entry.score_id(at)) for at, row in enumerate(entry.scored_rows)}
        if changed := {at: row for at, row in rows.items() if row is not entry.rows[at]}:
            yield offset, with_rows(encoded, changed)


def _may_fire(row: Row, *, is_first: bool) -> bool:
    """As far as this telling of a fact shows."""
    return isinstance(row, ScoredRow) and row.development is None and not (is_first and row.kind == "repeat")


def _without_content(entry: Entry) -> Entry:
    """What is left of a retracted entry: its place in the topic, and its sentences' numbers."""
    return replace(
        entry,
        op="retracted",
        digest="",
        id=None,
        doc_id=None,
        time=None,
        meta=None,
        tally=None,
        document=None,
        source=None,
        url=None,
        rows=[Row("")] * len(entry.rows),
    )
