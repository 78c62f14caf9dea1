"""`forget` and `retract` in the novelty stage. They work on a topic's entries, and need no context."""

from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from newsieve.stage import Answer, Input
from newsieve.state.entries import Entry
from newsieve.state.formats import count_rows, decode, decode_head, encode, is_retraction
from newsieve.state.history import History, Write
from newsieve.state.retraction import Mentions, bar_of, erasure_of, redacted


class HistoryAfter:
    """A topic's `History` as it will be once some writes, none of which erases, are applied."""

    def __init__(self, history: History, writes: Sequence[Write], topic: str) -> None:
        own = [write for write in writes if (write.action, write.topic) == ("append", topic)]
        self._history, self._keep = history, max((write.keep for write in own), default=0)
        self._added = {write.offset: write.value for write in own}

    def __getitem__(self, offset: int) -> bytes:
        return self._added.get(offset) or self._history[offset]

    def __reversed__(self) -> Iterator[int]:
        return takewhile(self._keep.__le__, chain(reversed(self._added), reversed(self._history)))

    def get(self, offset: int) -> bytes | None:
        return None if offset < self._keep else self._added.get(offset) or self._history.get(offset)

    def items(self) -> Iterator[tuple[int, bytes]]:
        return (each for each in chain(self._history.items(), self._added.items()) if each[0] >= self._keep)


def forget(given: Input, entry: Entry, history: History) -> tuple[Answer, list[Write]]:
    """Its answer is not stored: after a crash, the same entries give the same one."""
    heads = ((decode_head(value), value) for _, value in history.items())
    held = sum(count_rows(value) for head, value in heads if head.op != "retracted")
    answer = Answer(given.offset, given.event.topic, entry, forgotten=held)
    return answer, [Write("erase", given.event.topic, given.offset)]


def retract(given: Input, entry: Entry, history: History, mentions: Mentions) -> tuple[Answer, list[Write]]:
    """One that comes again gets its first answer. An unknown article is barred too: it may be on its way."""
    offset, topic, doc_id = given.offset, given.event.topic, entry.doc_id
    assert doc_id is not None
    earlier = map(decode, filter(is_retraction, mentions.entries(history, [doc_id]).values()))
    if first := next((each for each in earlier if each.doc_id == doc_id), None):
        return Answer(offset, topic, first, is_redelivery=True), []
    if (at := next(reversed(history), None)) is not None:
        last = decode_head(encoded := history[at])
        entry.seq, entry.floor, entry.keep = last.seq + count_rows(encoded), last.floor, last.keep
        entry.kept_before, entry.merged_into = last.kept_before + last.kept, last.merged_into
    entry.id = entry.time = entry.meta = None  # these may tell what it said
    entry.source = entry.outlet = entry.url = None
    entry.erasure, entry.barred = erasure_of(doc_id, history, mentions), [bar_of(doc_id)]
    rewritten = redacted(mentions.touched_by(history, entry), [entry])
    writes = [Write("rewrite", topic, at, value) for at, value in rewritten]
    return Answer(offset, topic, entry), [*writes, Write("append", topic, offset, encode(entry))]
