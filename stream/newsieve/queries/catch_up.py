"""What a reader has missed: all of it by the page, or a brief."""

from collections.abc import Mapping
from functools import partial
from itertools import groupby, islice
from typing import Any

from newsieve.contract.outputs import SentenceScore
from newsieve.contract.replies import CatchUp
from newsieve.errors import QueryError
from newsieve.facts.ledger import Ledger
from newsieve.facts.tellings import Telling
from newsieve.queries import briefs
from newsieve.queries.cursors import NOT_A_CURSOR, START, Place, is_of, mark_of, read_cursor, resume
from newsieve.queries.outline import Outline
from newsieve.queries.reader import Reader
from newsieve.queries.steps import SENTENCES_PER_STEP, Entries, Steps
from newsieve.state.entries import Entry
from newsieve.state.formats import decode
from newsieve.state.history import END
from newsieve.state.outputs import sentence_scores

PAGE = 200  # sentences
MOST_WORDS = 10_000
MOST_MERGES = 16  # that one read follows
_FIRST_WORDINGS = 100


def catch_up(outline: Outline, topic: str, since: str | None, words: int | None) -> Steps[CatchUp]:
    """From one topic. The caller follows a merge: see `onward_from`."""
    place = read_cursor(since)
    if words is not None and (type(words) is not int or not 1 <= words <= MOST_WORDS):
        raise QueryError(f"`words` must be a whole number from 1 to {MOST_WORDS:,}")
    if since and not is_of(since, topic):
        yield from outline.refresh()
        if any(is_of(since, absorbed) for absorbed in outline.absorbed):
            place = None
        elif outline.merge:
            return _onward(outline.merge[1], since)
        else:
            raise QueryError(NOT_A_CURSOR)
    if words:
        return (yield from _brief(outline, topic, place, words))
    return _plain_page(outline.entries, topic, place) or (yield from _page(outline, topic, place))


def onward_from(reply: Mapping[str, Any]) -> str | None:
    """The story to ask in place of an absorbed one that has no more to give, with the reply's `next`."""
    return reply.get("merged_into") if reply.get("more") and not reply["sentences"] else None


def _onward(survivor: str, cursor: str) -> CatchUp:
    return CatchUp(sentences=[], next=cursor, more=True, gap=False, left_out=0, merged_into=survivor)


def _plain_page(entries: Entries, topic: str, place: Place | None) -> CatchUp | None:
    """The last page, if nothing after the cursor withdraws or merges. Its cost is the same in any topic."""
    place, has_gap = resume(entries, place)
    if place.begun_at is not None:
        return None
    sentences: list[SentenceScore] = []
    room, start = 2 * SENTENCES_PER_STEP, place
    for offset, encoded in entries.between(start.offset, END):
        entry = decode(encoded)
        unread = range(max(start.seq - entry.seq, 0), len(entry.rows))
        if entry.merged_into or (room := room - 1 - len(unread)) < 0:
            return None
        if (unread or offset > start.offset) and (
            entry.drops or entry.erasure or (entry.merged_from and start.absorbed)
        ):
            return None
        rows = [(position, entry.scored_rows[position]) for position in unread if entry.op == "score"]
        sentences += sentence_scores(topic, entry, [position for position, row in rows if row.novel])
        if len(sentences) > PAGE or any(row.is_stand_in for _, row in rows):
            return None
        place = Place.of(offset, entry, entry.seq + len(entry.rows), start.absorbed)
    return CatchUp(
        sentences=sentences, next=place.cursor(topic), more=False, gap=has_gap, left_out=0, merged_into=None
    )


def _page(outline: Outline, topic: str, place: Place | None) -> Steps[CatchUp]:
    yield from outline.refresh()
    start, has_gap = resume(outline.entries, place)
    seqs = [each.seq for each in islice(Reader(outline.ledger, start).missed(), PAGE + 1)]
    survivor, after = outline.merge[1] if outline.merge else None, outline.end
    if survivor and not seqs:
        return _onward(survivor, START._replace(absorbed=mark_of(topic)).cursor(survivor))
    if more := len(seqs) > PAGE:
        begun_at = start.seq if start.begun_at is None else start.begun_at
        after = outline.place_before(seqs.pop())._replace(begun_at=begun_at)
    return CatchUp(
        sentences=_scores(outline, topic, seqs),
        next=after._replace(absorbed=start.absorbed).cursor(topic),
        more=more or bool(survivor),
        gap=has_gap,
        left_out=0,
        merged_into=survivor,
    )


def _brief(outline: Outline, topic: str, place: Place | None, words: int) -> Steps[CatchUp]:
    step = _FIRST_WORDINGS
    while True:
        yield from outline.refresh()
        start, has_gap = resume(outline.entries, place)
        ledger, question = outline.ledger, (start, words)
        reader = Reader(ledger, start, outline.withdrawn_since(start))
        if outline.merge:  # one who has not read it all is told the whole story
            absorbed = None if place is None or next(reader.missed(), None) else mark_of(topic)
            return _onward(outline.merge[1], START._replace(absorbed=absorbed).cursor(outline.merge[1]))
        tellings, known = outline.kept(("candidates", question), partial(_to_weigh, ledger, reader, words))
        if (wordings := outline.wordings([each.seq for each in tellings + known], step)) is not None:
            break
        step += _FIRST_WORDINGS  # so that it overtakes a topic that is growing fast
        yield

    def answer() -> tuple[list[int], int]:
        seqs = briefs.choose(ledger, reader, tellings, known, wordings, words)
        facts = {each.fact for each in ledger.live(seqs)}
        return seqs, sum(each.fact not in facts for each in reader.missed())

    seqs, left_out = outline.kept(question, answer)
    return CatchUp(
        sentences=_scores(outline, topic, seqs),
        next=outline.end._replace(absorbed=start.absorbed).cursor(topic),
        more=False,
        gap=has_gap,
        left_out=left_out,
        merged_into=None,
    )


def _to_weigh(ledger: Ledger, reader: Reader, words: int) -> tuple[list[Telling], list[Telling]]:
    tellings = briefs.candidates(ledger, reader, words)
    return tellings, briefs.background(ledger, reader) if tellings else []


def _scores(outline: Outline, topic: str, seqs: list[int]) -> list[SentenceScore]:
    runs = groupby(outline.sentences(seqs), key=lambda each: each[0].token)
    return [score for _, run in runs for score in _of_one_entry(topic, list(run))]


def _of_one_entry(topic: str, run: list[tuple[Entry, int]]) -> list[SentenceScore]:
    return sentence_scores(topic, run[0][0], [position for _, position in run])
