"""Passing on the records of someone else's Kafka topic, so that each counts once.

It stores nothing but its group's offsets. After a crash it sends some records again, and the stages drop
those by their origin, as they do any forward that comes twice.
"""

import logging
import re
from collections import deque
from collections.abc import Callable, Collection

from newsieve.contract.events import MAX_EVENT_BYTES, check_event, event_too_large
from newsieve.contract.mapping import FieldMap
from newsieve.errors import (
    BrokerAwayError,
    ConfigurationError,
    EventError,
    JournalError,
    NoRegistryError,
    RegistryAwayError,
)
from newsieve.runtime.broker import Broker, Commit, Decode, Gap, Outgoing, Record
from newsieve.runtime.forwarding import Forwards, home_partition, neighbouring_origin
from newsieve.runtime.headers import ENCODING_HEADERS, carried_headers
from newsieve.runtime.layout import IntakeLayout, intake_cut_short, is_same_topic
from newsieve.runtime.loop import IDLE_WAIT
from newsieve.runtime.partition import Outcome

log = logging.getLogger(__name__)
Batch = dict[int, deque[Record | Gap]]  # by partition
_RETRY = 1.0
_MORE_THAN_JUNK = 3  # records
_NOTE = re.compile(r"intake of (\S+) \.")


class Intake:
    """Its steps are those of `Runtime`, and as there they are safe in any order, and any error is fatal."""

    def __init__(
        self,
        broker: Broker,
        layout: IntakeLayout,
        decode: Decode,
        fields: FieldMap,
        clock: Callable[[], float],
    ) -> None:
        self.acknowledged: dict[int, int] = {}  # by partition, the offset below which all is passed on
        self.waiting: dict[int, str] = {}  # the partitions whose next record needs the registry, and why
        self._broker, self._layout, self._clock = broker, layout, clock
        self._decode, self._fields = decode, fields
        self._reader = broker.reader(layout.topic)
        self._unplaced: set[int] = set()  # assigned, at an offset that is not known yet
        self._untried: set[int] = set()  # from which no worker has taken anything
        self._paused: set[int] = set()
        self._fetched: Batch = {}
        self._retry_at = 0.0
        broker.join(layout.topic, self)

    def poll(self, wait: float = IDLE_WAIT) -> Batch:
        self._broker.serve_group()
        if (self._unplaced or self._paused) and self._clock() >= self._retry_at:
            self._place()
            while self._paused:
                self._reader.start(number := self._paused.pop(), self.acknowledged[number])
        if not any(self._fetched.values()):
            self._fetched = {}
            for record in self._reader.fetch(wait):
                self._fetched.setdefault(record.partition, deque()).append(record)
        return self._fetched

    def handle(self, batch: Batch) -> Outcome:
        outcome, ends = Outcome(), dict[int, int]()
        for number, records in batch.items():
            if records:  # else the partition has gone since
                ends[number] = self._take(number, records, outcome)
        for record in outcome.passed_on:
            self._broker.send(*record)
        self._broker.flush()
        self.acknowledged |= ends
        return outcome

    def checkpoint(self) -> None:
        note = f"intake of {self._layout.topic_id} ."
        commits = {number: Commit(offset, note) for number, offset in self.acknowledged.items()}
        self._broker.commit(self._layout.topic, commits)

    def stop(self) -> None:
        self.on_revoked(list(self.acknowledged))

    def on_assigned(self, partitions: Collection[int]) -> None:
        self._unplaced.update(partitions)

    def on_revoked(self, partitions: Collection[int]) -> None:
        self.checkpoint()
        self.on_lost(partitions)

    def on_lost(self, partitions: Collection[int]) -> None:
        for number in partitions:
            self._reader.stop(number)
            self._fetched.get(number, deque()).clear()
            self.acknowledged.pop(number, None)
            self.waiting.pop(number, None)
        self._unplaced.difference_update(partitions)
        self._untried.difference_update(partitions)
        self._paused.difference_update(partitions)

    def _place(self) -> None:
        """Go on from the group's offsets, or else from the oldest record."""
        broker, topic, numbers = self._broker, self._layout.topic, sorted(self._unplaced)
        if not numbers:
            return
        try:
            commits = broker.committed(topic, numbers)
            starts, ends = broker.starts(topic, numbers), broker.ends(topic, numbers)
        except BrokerAwayError as error:
            log.warning("%s; still trying", error)
            self._retry_at = self._clock() + _RETRY
            return
        for number in numbers:
            offset, note = commits.get(number) or (starts[number], "")
            if (noted := _NOTE.match(note)) and not is_same_topic(noted[1], self._layout.topic_id):
                offset = starts[number]  # the commit is of an earlier Kafka topic with this name
            elif noted and offset > ends[number]:
                raise JournalError(intake_cut_short(topic))
            if not noted or offset <= starts[number]:
                self._untried.add(number)
            self.acknowledged[number] = min(offset, ends[number])
            self._reader.start(number, self.acknowledged[number])
        self._unplaced.clear()
        log.info("taking in partitions %s of %s", sorted(self.acknowledged), topic)

    def _take(self, number: int, records: deque[Record | Gap], outcome: Outcome) -> int:
        """Returns the offset after the last record taken."""
        layout, end = self._layout, self.acknowledged[number]
        forwards = Forwards(neighbouring_origin(layout.origin, number))
        size, for_a_registry = len(records), 0
        while records:
            record = records.popleft()
            if isinstance(record, Gap):
                if record.is_deleted:
                    outcome.lose(number, range(end, record.offset + 1))
            elif record.value is None:
                outcome.counts["tombstone"] += 1
            else:
                try:
                    outcome.passed_on.append(forwards.marked(*self._onward(record, outcome), record.offset))
                    outcome.counts["passed"] += 1
                except EventError as error:
                    outcome.refuse(record, error, layout.topic, layout.novelty)
                    for_a_registry += isinstance(error, NoRegistryError)
                except RegistryAwayError as error:
                    records.clear()
                    self._pause(number, str(error))
                    return end
            end = record.offset + 1
        # Only at first: later, one stray producer could keep every worker down.
        if number in self._untried and for_a_registry >= max(_MORE_THAN_JUNK, size / 2):
            raise ConfigurationError(f"the records of {layout.topic} name schemas; set --schema-registry-url")
        self._untried.discard(number)
        self.waiting.pop(number, None)
        return end

    def _onward(self, record: Record, outcome: Outcome) -> tuple[Outgoing, str]:
        """With the id of the Kafka topic that it is for. The record's key is its owner's affair."""
        layout, carried = self._layout, carried_headers(record)
        event = check_event(self._fields(self._decode(record.value or b"", carried)), assigns=True)
        if event.unread:
            outcome.unread.add(event.unread)
        onward = layout.novelty.names.addressed(event, event.encode())
        if event.is_for_stories:
            stage, room = layout.stories, layout.stories.article_room
        else:
            stage, room = layout.novelty, layout.novelty.forward_room
        if len(onward.key or b"") + len(onward.value or b"") > (room := min(room, MAX_EVENT_BYTES)):
            raise event_too_large(room)
        headers = [header for header in carried if not header[0].startswith(ENCODING_HEADERS)]
        home = home_partition(event.topic, stage.partitions)
        return onward._replace(partition=home, headers=headers), stage.input_id

    def _pause(self, number: int, cause: str) -> None:
        """Nothing behind the record may overtake it, and nothing is held in memory meanwhile."""
        self._reader.stop(number)
        self._paused.add(number)
        self.waiting[number] = cause
        self._retry_at = self._clock() + _RETRY
