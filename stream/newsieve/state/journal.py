"""One partition's state. Every change goes to its store, and into the queue for its changelog."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from newsieve.state.changelog import (
    ENTRY,
    MARKER,
    PROBE,
    Stored,
    assemble,
    split_key,
    stored_checkpoint,
    stored_marker,
)
from newsieve.state.checkpoints import Checkpoint, ErasureCause, Marker
from newsieve.state.entries import Entry
from newsieve.state.formats import decode, decode_marker, head_of, seqs_in
from newsieve.state.history import END, Write
from newsieve.state.retraction import Mentions, redacted
from newsieve.state.store.database import DamageError
from newsieve.state.store.store import Store
from newsieve.state.versions import Kept, kept_in

_REWRITTEN = -1  # the rank of a retired key that is to get a new value, ahead of any deletion


class Journal:
    """A key is *retired* when the state no longer needs its value, and deleted after the next checkpoint.

    A rewritten entry reaches the changelog only then too: a replay needs it as it was.
    """

    def __init__(self, store: Store, checkpoint: Checkpoint) -> None:
        self.store = store
        self.checkpoint = checkpoint  # the next one, which moves with every event
        self._changes: list[tuple[bytes, bytes]] = []
        self._unclaimed: set[bytes] = set()  # keys from `take_written` that have not been taken up
        self._next_written: int | None = None  # looked up when needed
        self._mentions = defaultdict[str, Mentions](
            Mentions
        )  # of topics whose retractions are being replayed
        self._expiry = 0  # no topic expires until the clock passes this

    def apply(self, writes: Iterable[Write], now: int) -> None:
        appended: list[tuple[str, int, bytes]] = []
        for action, topic, offset, value, keep in writes:
            if action == "note":
                self._log(stored := Stored(offset, PROBE, topic, value))
                self.retire(stored.all_keys())
                continue
            if action == "append":
                self._log(Stored(offset, ENTRY, topic, value))
                appended.append((topic, offset, value))
            if keep or action != "append":
                self.store.histories.put(appended)
                appended.clear()
                if keep:
                    self.trim(topic, keep)
                elif action == "rewrite":
                    self._rewrite(Stored(offset, ENTRY, topic, value))
                else:
                    self.erase(topic, offset, "forget", now)
        self.store.histories.put(appended)

    def take_changes(self) -> list[tuple[bytes, bytes]]:
        """The changelog records that are due."""
        if self._unclaimed:
            self.retire(sorted(self._unclaimed))
            self._unclaimed.clear()
        changes, self._changes = self._changes, []
        return changes

    # Dropping entries

    def trim(self, topic: str, keep: int) -> None:
        history = self.store.histories[topic]
        keys = [
            key
            for at, value in history.between(0, keep)
            for key in Stored(at, ENTRY, topic, value).all_keys()
        ]
        if keys:
            self.retire(keys)
            self.store.histories.remove([(topic, 0, keep)])
            history.check()  # an entry that damage hid would stay in the changelog

    def erase(self, topic: str, offset: int, cause: ErasureCause, now: int) -> None:
        if topic in self.store.histories:
            self.trim(topic, END)
            self.keep_marker(stored := stored_marker(offset, topic, Marker(cause, now)))
            self._log(stored)
            self.store.has_erased = True

    def redact(self, topic: str, retractions: Sequence[Entry], entries: Iterable[tuple[int, bytes]]) -> None:
        for offset, value in list(redacted(entries, retractions)):
            self._rewrite(Stored(offset, ENTRY, topic, value))

    def _rewrite(self, new: Stored) -> None:
        store = self.store
        self.retire(new._replace(value=store.histories[new.topic][new.offset]).all_keys())
        store.retired.put((key, _REWRITTEN, b"") for key in new.all_keys())
        store.histories.put([(new.topic, new.offset, new.value)])
        store.has_erased = True

    def may_expire_at(self, clock: int) -> bool:
        return clock > self._expiry

    def idle_topic(self, period: int) -> str | None:
        """A topic that has been idle for longer than this, by the journal's clock."""
        histories, clock = self.store.histories, self.checkpoint.clock
        topic, changed = next(iter(histories), None), clock
        if topic is not None:
            if (last := histories.last_offset(topic)) is None:
                raise DamageError("a topic has no entries")
            changed = head_of(histories[topic][last]).clock
        self._expiry = max(changed, self.checkpoint.first_clock) + period
        return topic if self.may_expire_at(clock) else None

    def keep_marker(self, stored: Stored) -> None:
        """A marker outlives its entries, because a frozen worker may wake and write them again."""
        (key,), name = stored.all_keys(), stored.topic.encode()
        if (other := self.store.markers.get(name)) and other.value != key:
            if split_key(other.value)[1] > stored.offset:
                self.retire([key])
                return
            self.retire([other.value])
        self.store.markers.put([(name, decode_marker(stored.value).time, key)])

    def retire(self, keys: Iterable[bytes]) -> None:
        self.store.retired.put((key, 0, b"") for key in keys)

    # What an earlier run wrote past the checkpoint

    def has_written_for(self, offset: int) -> bool:
        if self._next_written is None:
            first = self.store.loose.first()
            self._next_written = first.rank if first else END
        return self._next_written <= offset

    def take_written(self, offset: int) -> list[Stored]:
        """What it wrote for events up to this one: by offset, markers first."""
        taken = {key: value for key, _, value in self.store.loose.take(offset)}
        self._unclaimed.update(taken)
        self._next_written = None
        return sorted(assemble(taken), key=lambda stored: (stored.offset, stored.kind != MARKER))

    def replay(self, stored: Stored) -> tuple[Entry, Kept] | None:
        """Take up an entry or a probe's answer, unless it does not follow on from the topic as it stands."""
        entry, histories = decode(stored.value), self.store.histories
        if stored.kind == PROBE:
            return entry, {}
        next_seq = 0
        if (last := histories.last_offset(stored.topic)) is not None:
            latest = histories[stored.topic][last]
            next_seq = head_of(latest).seq + seqs_in(latest)
        if entry.seq != next_seq or last == stored.offset:
            return None
        kept = kept_in(history := histories[stored.topic], entry)
        histories.put([(stored.topic, stored.offset, stored.value)])
        self._unclaimed.difference_update(stored.all_keys())
        self.trim(stored.topic, entry.keep)
        if entry.op == "retract":
            mentions = self._mentions[stored.topic].catch_up(history)
            self.redact(stored.topic, [entry], mentions.touched_by(history, entry))
        return entry, kept

    # Checkpoints

    def is_checkpoint_due(self, marker_cutoff: int) -> bool:
        """Markers from before the cutoff are retired with the next one."""
        store = self.store
        store.retired.put([(item.value, 1, b"") for item in store.markers.take(marker_cutoff - 1)])
        self.checkpoint.topics = len(store.histories)
        last = {key: value for key, _, value in store.checkpoints}
        return last != dict(stored_checkpoint(self.checkpoint).pieces()) or bool(store.retired.first())

    def log_checkpoint(self) -> None:
        store, stored = self.store, stored_checkpoint(self.checkpoint)
        self._mentions.clear()
        new = dict(stored.pieces())
        self.retire({item.key for item in store.checkpoints} - new.keys())
        store.checkpoints.clear()
        store.checkpoints.put((key, stored.offset, value) for key, value in new.items())
        self._log(stored)

    def take_retired(self) -> Iterator[tuple[bytes, bytes | None]]:
        """Changelog records, the deletions last. Only once the checkpoint is durable."""
        for key, rank, _ in self.store.retired:
            if rank != _REWRITTEN:
                yield key, None
                continue
            _, offset, topic = split_key(key)
            if value := self.store.histories[topic].get(offset):
                yield from (each for each in Stored(offset, ENTRY, topic, value).pieces() if each[0] == key)
        self.store.retired.clear()

    def _log(self, stored: Stored) -> None:
        pieces = stored.pieces()
        self._changes += pieces
        if self._unclaimed:
            self._unclaimed.difference_update(key for key, _ in pieces)
