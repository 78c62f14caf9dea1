"""From input records to events: all that can be done without the state."""

from collections import deque
from typing import NamedTuple

from newsieve.contract.events import Event, decode_json, parse_event
from newsieve.errors import EventError
from newsieve.runtime.broker import Gap, Headers, Record
from newsieve.runtime.forwarding import home_partition
from newsieve.runtime.headers import carried_headers
from newsieve.runtime.layout import Layout, Policy
from newsieve.stage import Stage
from newsieve.text.terms import Sentence

_BATCH_BYTES = 1_000_000
_BYTES_PER_SENTENCE = 250  # so that a batch has at most 4,000, however short they are


class Arrival(NamedTuple):
    record: Record | Gap
    event: Event | EventError | None  # None for a tombstone or a gap
    sentences: list[Sentence]  # read only on the event's home partition
    headers: Headers | None
    home: int


class ArrivalQueue:
    """Holds fetched records, and hands them on a bounded batch at a time."""

    def __init__(self, stage: Stage, layout: Layout, policy: Policy) -> None:
        self._stage, self._partitions, self._policy = stage, layout.partitions, policy
        self._assigns = bool(layout.onward)
        self.fetched: deque[Record | Gap] = deque()

    def take(self) -> list[Arrival]:
        arrivals, room = [], _BATCH_BYTES
        own: list[tuple[Event, list[Sentence]]] = []
        while self.fetched and room > 0:
            record = self.fetched.popleft()
            arrivals.append(arrival := self._parse(record))
            if isinstance(record, Record):
                room -= len(record.value or b"")
            if isinstance(arrival.event, Event):
                room -= _BYTES_PER_SENTENCE * len(arrival.event.sentences)
                if arrival.home == record.partition:
                    own.append((arrival.event, arrival.sentences))
        for (_, sentences), read in zip(own, self._stage.read([event for event, _ in own]), strict=True):
            sentences += read
        return arrivals

    def discard(self, partition: int) -> None:
        self.fetched = deque(record for record in self.fetched if record.partition != partition)

    def _parse(self, record: Record | Gap) -> Arrival:
        if isinstance(record, Gap) or record.value is None:
            return Arrival(record, None, [], None, record.partition)
        try:
            headers = None if record.headers == () else carried_headers(record)
            if self._assigns:  # an article's key is its publisher's own affair
                event = parse_event(decode_json(record.value), self._policy.lang, assigns=True)
                return Arrival(record, event, [], headers, record.partition)
            event = parse_event(decode_json(record.value), self._policy.lang, record.key)
        except EventError as error:
            return Arrival(record, error.with_traceback(None), [], None, record.partition)
        home = home_partition(event.topic, self._partitions) if self._policy.forward else record.partition
        return Arrival(record, event, [], headers, home)
