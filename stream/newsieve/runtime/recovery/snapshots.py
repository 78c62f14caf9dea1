"""Reading a partition's state from outside its consumer group, and starting a shadow from it."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress

from newsieve.errors import BrokerAwayError
from newsieve.runtime.broker import Broker, Reader
from newsieve.runtime.layout import Layout
from newsieve.runtime.recovery.offsets import PartitionOffsets
from newsieve.runtime.recovery.replay import Cause, Recovery, Steps
from newsieve.state.changelog import ENTRY, Stored, split_key, stored_marker
from newsieve.state.checkpoints import Marker
from newsieve.state.history import END
from newsieve.state.journal import Journal
from newsieve.state.store.store import Store

log = logging.getLogger(__name__)
_WAIT = 0.01


class Snapshots:
    """Of one changelog, to which it writes nothing. Its partitions take turns with one reader."""

    def __init__(self, broker: Broker, layout: Layout) -> None:
        self._broker, self.layout = broker, layout
        self._reader = broker.reader(layout.changelog)
        self._is_busy = False

    def read(self, offsets: PartitionOffsets, store: Store) -> Steps:
        """The journal as of its latest checkpoint, in a store that this wipes."""
        number = offsets.number
        while self._is_busy:
            yield False
        self._is_busy = True
        try:
            end = yield from _end_of(self._broker, self.layout.changelog, number)
            offsets = offsets._replace(layout=self.layout, changelog_end=end, may_start_afresh=False)
            with store.guarded():
                store.wipe()
            recovery = Recovery(offsets, store, self._reader, lambda _: None)
            while not recovery.journal:
                if not (has_stepped := recovery.step()):
                    recovery.fetched += self._reader.fetch(_WAIT)
                yield has_stepped or bool(recovery.fetched)
            return recovery.journal
        finally:
            self._reader.stop(number)
            self._is_busy = False


class ShadowRecovery(Recovery):
    """Where its own changelog has no checkpoint, it copies the live one. Its first checkpoint ends that."""

    def __init__(
        self,
        offsets: PartitionOffsets,
        store: Store,
        changelog: Reader,
        on_rebuild: Callable[[Cause], None],
        live: Snapshots,
        broker: Broker,
    ) -> None:
        super().__init__(offsets, store, changelog, on_rebuild)
        self._live, self._broker = live, broker

    def _recover(self) -> Steps:
        offsets, store = self.offsets, self._store
        if not offsets.commit:  # what is there may be half a copy
            self.offsets = offsets._replace(may_start_afresh=True)
        journal = yield from super()._recover()
        self.offsets = offsets
        if journal.checkpoint is not offsets.blank:
            return journal
        with store.guarded():
            strays, sent = {item.key for item in store.retired}, 0
            journal = yield from self._live.read(offsets, store)
            for stored in _state_of(journal):
                for key, value in stored.pieces():
                    self._broker.send(offsets.layout.changelog, key, value, offsets.number)
                    strays.discard(key)
                    sent += 1
                yield True
            self._broker.flush()
            for table in (store.loose, store.retired, store.checkpoints):
                table.clear()
            journal.retire(strays)
            store.commit(None)
        end = yield from _end_of(self._broker, offsets.layout.input, offsets.number)  # it has grown since
        self.offsets = offsets._replace(
            changelog_end=offsets.changelog_end + sent, input_end=end, commit=None
        )
        log.info(
            "copied %d topics of partition %d from %s, as of offset %d",
            *(store.topics, offsets.number, self._live.layout.changelog, journal.checkpoint.position),
        )
        return journal


def _end_of(broker: Broker, topic: str, number: int) -> Generator[bool, None, int]:
    while True:
        with suppress(BrokerAwayError):
            return broker.ends(topic, [number])[number]
        yield False


def _state_of(journal: Journal) -> Iterator[Stored]:
    """With its markers, which keep an earlier attempt's copy of an erased topic from counting."""
    store = journal.store
    for _, marked_at, key in store.markers:
        _, offset, topic = split_key(key)
        yield stored_marker(offset, topic, Marker("forget", marked_at))
    for topic in list(store.histories):
        for offset, value in store.histories[topic].between(0, END):
            yield Stored(offset, ENTRY, topic, value)
