"""Bringing one partition's store level with its changelog, a little at a time."""

import logging
from collections.abc import Callable, Generator
from typing import Literal

from newsieve.errors import JournalError, StoreError
from newsieve.runtime.broker import Gap, Reader, Record
from newsieve.runtime.recovery.offsets import PartitionOffsets
from newsieve.runtime.recovery.restoring import Restorer
from newsieve.state.journal import Journal
from newsieve.state.store.database import DamageError
from newsieve.state.store.store import Anchor, Store

log = logging.getLogger(__name__)
Cause = Literal["missing", "stale", "damaged", "foreign"]  # of a store's rebuild
Steps = Generator[bool, None, Journal]  # each says whether it got anywhere


class _UnfitError(Exception):
    def __init__(self, cause: Cause, detail: str) -> None:
        super().__init__(detail)
        self.cause: Cause = cause


class Recovery:
    """Give it the changelog's records through `fetched`, and call `step` until `journal` is set."""

    def __init__(
        self, offsets: PartitionOffsets, store: Store, changelog: Reader, on_rebuild: Callable[[Cause], None]
    ) -> None:
        self.fetched: list[Record | Gap] = []
        self.journal: Journal | None = None
        self.offsets, self._store, self._changelog = offsets, store, changelog
        self._number, self._end = offsets.number, offsets.changelog_end
        self._id, self._on_rebuild = offsets.layout.changelog_id, on_rebuild
        self._steps = self._run()

    def step(self) -> bool:
        """Returns False if it is waiting for records."""
        return next(self._steps, True)

    def abandon(self) -> None:
        self._steps.close()
        self._changelog.stop(self._number)

    def _run(self) -> Generator[bool, None, None]:
        self.journal = yield from self._recover()

    def _recover(self) -> Steps:
        try:
            return (yield from self._catch_up())
        except _UnfitError as error:
            cause, detail = error.cause, str(error)
        except (DamageError, JournalError) as error:  # if the changelog is at fault, the rebuild says so
            cause, detail = "damaged", str(error)
        if self._store.path and (self._end or cause != "missing"):
            self._on_rebuild(cause)
            level = logging.INFO if cause in ("missing", "stale") else logging.WARNING
            log.log(level, "rebuilding %s from the changelog (%s: %s)", self._store.path, cause, detail)
        try:
            with self._store.guarded():
                self._store.wipe()
                return (yield from self._restore(None))
        except DamageError as error:
            raise StoreError(
                f"{self._store.path or 'the state'} was damaged as it was written ({error}); check the disk"
            ) from None

    def _catch_up(self) -> Steps:
        with self._store.guarded():
            anchor = self._store.open()
            if not anchor:
                raise _UnfitError("missing", "there is no complete copy here")
            if anchor.changelog_id != self._id or anchor.offset >= self._end:
                raise _UnfitError("foreign", "it is a copy of another changelog")
            return (yield from self._restore(anchor))

    def _restore(self, anchor: Anchor | None) -> Steps:
        """Go on from the anchor, or from the start."""
        store, restorer = self._store, Restorer(self._store)
        offset, last = anchor.offset if anchor else 0, anchor
        self.fetched.clear()
        if offset < self._end:
            self._changelog.start(self._number, offset)
        while offset < self._end:
            if not self.fetched:
                yield False
                continue
            fetched, self.fetched = self.fetched, []
            records = [each for each in fetched if isinstance(each, Record) and each.offset < self._end]
            reached = min(fetched[-1].offset + 1, self._end)
            if anchor and len(records) != reached - offset:  # a deletion may be among the lost records
                raise _UnfitError("stale", "the changelog has been compacted since")
            if anchor and offset == anchor.offset and records and self._anchor_at(records[0]) != anchor:
                raise _UnfitError("foreign", "it is a copy of another changelog")
            restorer.fold(records)
            offset, last = reached, self._anchor_at(records[-1]) if records else last
            if not anchor:
                store.commit(None)
            yield True
        self._changelog.stop(self._number)
        settling = restorer.settle(
            self.offsets.blank, may_discard=self.offsets.may_start_afresh and not anchor
        )
        try:
            while True:
                next(settling)
                yield True
        except StopIteration as settled:
            journal: Journal = settled.value
        if anchor and journal.checkpoint.topics not in (0, len(store.histories)):
            raise DamageError("its topics are not as many as the checkpoint says")
        store.has_erased = True  # the changelog's deletions
        store.commit(last)
        return journal

    def _anchor_at(self, record: Record) -> Anchor:
        return Anchor.at(self._id, record.offset, record.key, record.value)
