"""`forget` and `retract` in the novelty stage. They work on a topic's entries, and need no context."""

from collections.abc import Sequence

from newsieve.stage import Answer, Input, State
from newsieve.state.entries import Entry
from newsieve.state.formats import count_rows, decode, decode_head, encode
from newsieve.state.history import Write
from newsieve.state.retraction import bar_of, erasure_of, redacted

Entries = Sequence[tuple[int, bytes]]


def entries_after(state: State, writes: Sequence[Write], topic: str) -> Entries:
    """As they will be once these writes, none of which erases, are applied."""
    history, keep = state.get(topic), 0
    entries = [] if history is None else list(history.items())
    for write in writes:
        if (write.action, write.topic) == ("append", topic):
            entries.append((write.offset, write.value))
            keep = write.keep or keep
    return [(offset, value) for offset, value in entries if offset >= keep]


def forget(given: Input, entry: Entry, entries: Entries) -> tuple[Answer, list[Write]]:
    """Its answer is not stored: after a crash, the same entries give the same one."""
    held = (count_rows(value) for _, value in entries if decode_head(value).op != "retracted")
    answer = Answer(given.offset, given.event.topic, entry, forgotten=sum(held))
    return answer, [Write("erase", given.event.topic, given.offset)]


def retract(given: Input, entry: Entry, entries: Entries) -> tuple[Answer, list[Write]]:
    """One that comes again gets its first answer. An unknown article is barred too: it may be on its way."""
    offset, topic, doc_id = given.offset, given.event.topic, entry.doc_id
    assert doc_id is not None
    decoded = [decode(value) for _, value in entries]
    if first := next((each for each in decoded if (each.op, each.doc_id) == ("retract", doc_id)), None):
        return Answer(offset, topic, first, is_redelivery=True), []
    for last in decoded[-1:]:
        entry.seq, entry.floor, entry.keep = last.seq + len(last.rows), last.floor, last.keep
    entry.id = entry.time = entry.meta = entry.source = entry.url = None  # they may tell what it said
    entry.erasure, entry.barred = erasure_of(doc_id, decoded), [bar_of(doc_id)]
    writes = [Write("rewrite", topic, at, value) for at, value in redacted(entries, [entry])]
    return Answer(offset, topic, entry), [*writes, Write("append", topic, offset, encode(entry))]
