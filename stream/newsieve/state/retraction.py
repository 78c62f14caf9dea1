"""Taking an article out of a topic's entries.

A retraction is an entry too. It names what must go by ids alone, so it can be applied again to any older
copy of those entries, such as one that a frozen worker writes.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from itertools import takewhile

from msgspec.structs import replace

from newsieve.state.entries import (
    ChangedFigure,
    Entry,
    Erasure,
    Row,
    ScoredRow,
    StoredDevelopment,
    Withdrawal,
)
from newsieve.state.formats import cut_down, decode, encode
from newsieve.state.history import History


def bar_of(doc_id: str) -> str:
    """All that a topic keeps of a retracted article, once the retraction itself is evicted."""
    return blake2b(doc_id.encode(), digest_size=10).hexdigest()


class Mentions:
    """Which of a topic's entries a retraction may touch, so that it need read no others.

    It holds hashes and offsets. An entry stays listed after it is rewritten or evicted, which does no harm.
    """

    def __init__(self) -> None:
        self._last = -1
        self._offsets = defaultdict[int, list[int]](list)  # by a `doc_id`, fact or figure
        self.size = 0  # estimated bytes

    def catch_up(self, history: History) -> "Mentions":
        for offset in list(takewhile(self._last.__lt__, reversed(history)))[::-1]:
            self._last, names = offset, set(map(hash, filter(None, _named_in(decode(history[offset])))))
            self.size += 200 * len(names)
            for name in names:
                self._offsets[name].append(offset)
        return self

    def entries(self, history: History, names: Iterable[str | None]) -> dict[int, bytes]:
        offsets = {offset for name in names if name for offset in self._offsets.get(hash(name), ())}
        return {offset: value for offset in sorted(offsets) if (value := history.get(offset))}

    def touched_by(self, history: History, retraction: Entry) -> Iterable[tuple[int, bytes]]:
        assert retraction.erasure
        names = retraction.doc_id, *retraction.erasure.figures, *retraction.erasure.developments
        return self.entries(history, names).items()


def _named_in(entry: Entry) -> Iterator[str | None]:
    yield entry.doc_id
    yield entry.document.duplicate_of if entry.document else None
    for position, row in enumerate(entry.scored_rows):
        yield row.closest.doc_id if row.closest else None
        if row.revises or row.changes:
            yield from (entry.score_id(position), row.revises.doc_id if row.revises else None)
            yield from (_key_of(each.was) for each in _uncited(row))
        if fired := row.fired:
            yield from (entry.score_id(position), fired.fact_id or entry.fact_id(position))
            yield from (fired.doc_id, fired.headline_doc_id)


def _uncited(row: ScoredRow) -> list[ChangedFigure]:
    """The changes whose earlier figure is from a sentence that the row does not name."""
    return [each for each in row.changes if not (row.revises and gives([row.revises.text], each.was))]


def _key_of(figure: str) -> str:
    """Its first digits. Few figures have none, so those share a key."""
    return "#" + "".join(re.findall(r"\d+", figure)[:1])


def gives(texts: Iterable[str], figure: str) -> bool:
    """Whether any has this figure as written, and not as a part of a longer one."""
    alone = rf"(?<!\d)(?<!\d[.,]){re.escape(figure)}(?![.,]?\d)"
    return any(figure in text and re.search(alone, text) for text in texts)


def erasure_of(doc_id: str, history: History, mentions: Mentions) -> Erasure:
    """What retracting an article takes from a topic."""

    def rows_naming(names: Iterable[str | None]) -> Iterator[tuple[Entry, int, ScoredRow]]:
        for entry in map(decode, mentions.entries(history, names).values()):
            if entry.doc_id != doc_id:
                yield from ((entry, position, row) for position, row in enumerate(entry.scored_rows))

    found, tainted = Erasure(), dict[str | None, int]()  # each fact, from the seq at which it drew on this
    own = [
        each for each in map(decode, mentions.entries(history, [doc_id]).values()) if each.doc_id == doc_id
    ]
    for entry in own:
        found.score_ids += entry.score_ids()
        for position, row in enumerate(entry.rows):
            fact = row.told(entry.score_id(position))
            for each in (fact, *(row.confirms if isinstance(row, ScoredRow) else ())):
                tainted.setdefault(each, entry.seq + position)
            if closed := _closed_by(row, fact):
                found.closed.append(closed)
            if isinstance(row, ScoredRow):
                found.withdrawals += Withdrawal.of(entry.seq + position, row.readings)
    texts = [row.text for entry in own for row in entry.rows]
    keys = {"#", *("#" + digits for text in texts for digits in re.findall(r"\d+", text))}
    for entry, position, row in rows_naming([doc_id, *keys] if texts else ()):
        is_revision = row.changes and row.revises and row.revises.doc_id == doc_id
        if is_revision or (entry.seq > own[0].seq and any(gives(texts, each.was) for each in _uncited(row))):
            found.figures.append(name := entry.score_id(position))
            tainted[name] = entry.seq
    for entry, position, row in rows_naming(tainted):
        fact = row.fired.fact_id or entry.fact_id(position) if row.fired else None
        if fact and fact in tainted and tainted[fact] <= entry.seq + position:
            found.developments.append(entry.score_id(position))
    return found


def _closed_by(row: Row, fact: str | None) -> str | None:
    """A fact that may not fire, as only this row shows: it was seeded, or it has fired."""
    if not isinstance(row, ScoredRow):
        return fact
    return row.development.fact_id or fact if row.development else None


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
        if (fired := row.fired) and (own in developments or fired.doc_id in doc_ids):
            row = replace(row, development=StoredDevelopment(fact_id=fired.fact_id, seq=fired.seq))
        elif fired and fired.headline_doc_id in doc_ids:
            row = replace(row, development=replace(fired, headline=None, headline_doc_id=None))
        return row

    for offset, encoded in entries:
        entry = decode(encoded)
        if entry.doc_id in doc_ids and entry.op != "retract":
            yield offset, encode(_without_content(entry))
            continue
        rows = [cleaned(row, entry.score_id(at)) for at, row in enumerate(entry.scored_rows)]
        changed = [at for at, row in enumerate(rows) if row is not entry.rows[at]]
        is_copy = entry.document and entry.document.duplicate_of in doc_ids
        if entry.document and is_copy:
            entry.document.duplicate_of = None
        if changed or is_copy:
            entry.rows[:] = rows
            yield offset, cut_down(encoded, entry, changed)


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
        outlet=None,
        url=None,
        rows=[Row("")] * len(entry.rows),
    )
