"""From changelog records to a journal: fold them into a store, then settle it as of the checkpoint."""

from collections.abc import Generator, Sequence
from itertools import takewhile

from newsieve.errors import JournalError
from newsieve.runtime.broker import Record
from newsieve.state.changelog import (
    CHECKPOINT,
    ENTRY,
    MARKER,
    Stored,
    assemble,
    check_value,
    is_part,
    split_key,
)
from newsieve.state.checkpoints import Checkpoint
from newsieve.state.formats import decode, decode_checkpoint, head_of, is_retraction, seqs_in
from newsieve.state.history import END
from newsieve.state.journal import Journal
from newsieve.state.store.store import Store


class Restorer:
    """The same steps serve an empty store and one that is behind. Only topics that changed are looked at."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._changed: set[str] = set()

    def fold(self, records: Sequence[Record]) -> None:
        """The last write to a key wins, as in compaction."""
        store = self._store
        entries, latest = [], {record.key or b"": record.value for record in records}
        for key, value in latest.items():
            kind, offset, topic = split_key(key)
            table = store.checkpoints if kind == CHECKPOINT else store.loose
            if kind == ENTRY and (value is None or is_part(key)):
                self._loosen(topic, offset, key)
            if value is None:
                table.remove([key])
                if kind == MARKER and (kept := store.markers.get(topic.encode())) and kept.value == key:
                    store.markers.remove([kept.key])
            elif kind == ENTRY and not is_part(key):
                entries.append((topic, offset, value))
                self._changed.add(topic)
            else:
                table.put([(key, offset, value)])
        store.histories.put(entries)
        if store.retired.first():  # one that was written again may be needed again, which `settle` decides
            store.retired.remove(latest)

    def settle(self, blank: Checkpoint, *, may_discard: bool) -> Generator[None, None, Journal]:
        """Pauses often. What lies past the checkpoint is left loose, until its events come again."""
        store = self._store
        journal = self._furthest_checkpoint(blank, may_discard)
        position = journal.checkpoint.base + journal.checkpoint.position
        while (first := store.loose.first()) and first.rank < position:
            for stored in assemble({key: value for key, _, value in store.loose.take(first.rank)}):
                self._place(journal, stored)
            yield
        for topic in sorted(self._changed):
            self._settle_topic(journal, topic, position)
            yield
        return journal

    def _loosen(self, topic: str, offset: int, key: bytes | None = None) -> None:
        """Turn an entry back into its changelog records, if `key` is one of theirs or is not given."""
        store = self._store
        if value := store.histories[topic].get(offset):
            pieces = dict(Stored(offset, ENTRY, topic, value).pieces())
            if key is None or key in pieces:
                store.loose.put((each, offset, piece) for each, piece in pieces.items())
                store.histories.remove([(topic, offset, offset + 1)])
                self._changed.add(topic)

    def _furthest_checkpoint(self, blank: Checkpoint, may_discard: bool) -> Journal:
        store = self._store
        found = list(assemble({key: value for key, _, value in store.checkpoints}))
        furthest = max((stored for stored in found if stored.kind), default=None)
        journal = Journal(store, decode_checkpoint(furthest.value) if furthest else blank)
        if not furthest and (found or store.loose.first() or len(store.histories)):
            if not may_discard:
                raise JournalError(
                    "the changelog has lost its checkpoint; restore it, or start with --start-afresh to go "
                    "on with empty topics"
                )
            journal.retire([item.key for item in store.loose.take(END - 1)])
            for topic in list(store.histories):
                journal.trim(topic, END)
        others = [key for stored in found if stored is not furthest for key in stored.all_keys()]
        store.checkpoints.remove(others)
        journal.retire(others)
        return journal

    def _place(self, journal: Journal, stored: Stored) -> None:
        """A record from before the checkpoint that is not a plain entry."""
        offset, kind, topic, value = stored
        if kind == MARKER:
            journal.keep_marker(stored)
        elif kind == ENTRY:
            histories = self._store.histories
            if (other := histories[topic].get(offset)) and other != value:  # another model's
                journal.retire(Stored(offset, ENTRY, topic, other).all_keys())
            histories.put([(topic, offset, value)])
        else:
            journal.retire(stored.all_keys())
            return
        self._changed.add(topic)

    def _settle_topic(self, journal: Journal, topic: str, position: int) -> None:
        store, history = self._store, self._store.histories[topic]
        for offset in list(takewhile(position.__le__, reversed(history))):
            self._loosen(topic, offset)
        if marked := store.markers.get(topic.encode()):
            journal.trim(topic, split_key(marked.value)[1])
        if (last := store.histories.last_offset(topic)) is None:
            return
        check_value(b"e:%d:%s" % (last, topic.encode()), history[last])
        keep = head_of(history[last]).keep
        journal.trim(topic, keep)
        first = seq = None
        retractions = []
        for offset, value in history.items():
            check_value(b"e:%d:%s" % (offset, topic.encode()), value)
            if is_retraction(value):
                retractions.append(decode(value))
            if seq is None:
                first, seq = offset, head_of(value).seq
            if offset != last:
                seq += seqs_in(value)
        if (first, seq) != (keep, head_of(history[last]).seq):
            raise JournalError(
                f"the changelog has lost entries of the topic {topic[:80]!r}, so its scores would be wrong; "
                "restore the changelog, or delete it and start with --start-afresh"
            )
        if retractions:  # their rewrites may not have been sent, or a frozen worker may have undone them
            journal.redact(topic, retractions, history.items())
