"""What a reader has missed: all of it by the page, or the most of it in so many words."""

from bisect import bisect_left

from newsieve.contract.outputs import SentenceScore
from newsieve.contract.replies import CatchUp
from newsieve.errors import QueryError
from newsieve.queries.cursors import Place, read_cursor, resume
from newsieve.queries.gists import select
from newsieve.queries.outline import IS_NOVEL, Outline
from newsieve.queries.steps import SENTENCES_PER_STEP, Entries, Steps
from newsieve.state.formats import decode
from newsieve.state.history import END
from newsieve.state.outputs import sentence_scores

PAGE = 200  # sentences
MOST_WORDS = 10_000
WINDOW = 2_000  # a selection is made from this many of the latest novel sentences
_FIRST_GISTS = 100


def catch_up(outline: Outline, topic: str, since: str | None, words: int | None) -> Steps[CatchUp]:
    place = read_cursor(topic, since)
    if words is None:
        return _page(outline.entries, topic, place)
    if type(words) is not int or not 1 <= words <= MOST_WORDS:
        raise QueryError(f"`words` must be a whole number from 1 to {MOST_WORDS:,}")
    return _selection(outline, topic, place, words)


def _page(entries: Entries, topic: str, place: Place | None) -> Steps[CatchUp]:
    """It reads from the cursor on, so the topic's size does not matter. Only the last page may be empty."""
    has_gap = False
    while True:
        place, is_lost = resume(entries, place)
        has_gap |= is_lost
        sentences, place, more = _read_on(entries, topic, place)
        if sentences or not more:
            return CatchUp(sentences=sentences, next=place.cursor(topic), more=more, gap=has_gap, left_out=0)
        yield


def _read_on(entries: Entries, topic: str, place: Place) -> tuple[list[SentenceScore], Place, bool]:
    sentences: list[SentenceScore] = []
    room = 2 * SENTENCES_PER_STEP
    for offset, encoded in entries.between(place.offset, END):
        if room <= 0:
            return sentences, place, True
        entry = decode(encoded)
        unread = range(max(place.seq - entry.seq, 0), len(entry.rows) if entry.op == "score" else 0)
        novel = [position for position in unread if entry.scored_rows[position].novel]
        fitting, room = PAGE - len(sentences), room - 1 - len(unread)
        sentences += sentence_scores(topic, entry, novel[:fitting])
        if len(novel) > fitting:
            return sentences, Place.of(offset, entry, entry.seq + novel[fitting]), True
        place = Place.of(offset, entry, entry.seq + len(entry.rows))
    return sentences, place, False


def _selection(outline: Outline, topic: str, place: Place | None, words: int) -> Steps[CatchUp]:
    step = _FIRST_GISTS
    while True:
        yield from outline.refresh()
        start, has_gap = resume(outline.entries, place)
        novel = outline.having(IS_NOVEL)
        missed = novel[bisect_left(novel, start.seq) :]
        if (gists := outline.gists(seqs := missed[-WINDOW:], step)) is not None:
            break
        step += _FIRST_GISTS  # so that it overtakes a topic that is growing fast
        yield
    chosen = outline.sentences(
        outline.kept((start.seq, words), lambda: [seqs[at] for at in select(gists, words)])
    )
    sentences = [score for entry, position in chosen for score in sentence_scores(topic, entry, [position])]
    left_out = len(missed) - len(sentences)
    return CatchUp(
        sentences=sentences, next=outline.end.cursor(topic), more=False, gap=has_gap, left_out=left_out
    )
