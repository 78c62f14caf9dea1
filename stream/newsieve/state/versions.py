"""The sentences that a revision keeps. They are stored once, and answered again from that copy."""

from bisect import bisect_right
from collections.abc import Callable

from msgspec.structs import replace

from newsieve.state.entries import Citation, Cited, Entry, ScoredRow, Tally
from newsieve.state.formats import decode, decode_head
from newsieve.state.history import History

Kept = dict[int, ScoredRow]  # by place in the article
Find = Callable[[int], Cited | None]  # by seq


def kept_rows(entry: Entry, find: Find) -> Kept:
    """Each is a repeat of its stored copy. One whose copy has been evicted is left out.

    They all score 0, so that the others' `doc_score` is the same with it or without.
    """
    kept, tally = Kept(), Tally()
    for place, seq in enumerate(entry.seqs() if entry.version and entry.is_scored else ()):
        if seq >= entry.seq:
            tally = tally.counting(entry.scored_rows[seq - entry.seq], seq)
            continue
        tally = replace(tally, sentences=tally.sentences + 1)
        if (cited := find(seq)) and isinstance(cited.row, ScoredRow):
            kept[place] = _repeat_of(cited, tally.mean)
    return kept


def _repeat_of(cited: Cited, doc_score: float) -> ScoredRow:
    entry, row, own = cited.entry, cited.row, cited.entry.score_id(cited.position)
    assert isinstance(row, ScoredRow)
    row = replace(
        row,
        score=0.0,
        novel=False,
        new_terms=[],
        doc_score=doc_score,
        changes=(),
        development=None,
        revises=None,
    )
    if row.kind == "boilerplate":
        return row
    closest = Citation(own, entry.doc_id, row.text, 1.0, entry.source, entry.url)
    return replace(row, kind="repeat", closest=closest, related=row.told(own))


def kept_in(history: History, entry: Entry) -> Kept:
    """For a caller that has no index of the topic."""
    if not entry.version:
        return {}
    wanted, found = sorted({seq for seq in entry.seqs() if seq < entry.seq}), dict[int, Cited]()
    for offset in reversed(history):
        if not wanted:
            break
        if decode_head(encoded := history[offset]).seq <= wanted[-1]:
            earlier = decode(encoded)
            for seq in wanted[(first := bisect_right(wanted, earlier.seq - 1)) :]:
                found[seq] = Cited(earlier, seq - earlier.seq, earlier.rows[seq - earlier.seq])
            del wanted[first:]
    return kept_rows(entry, found.get)
