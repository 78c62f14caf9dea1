"""From input records to journal writes and outputs. No I/O, so a crash can be simulated at any step."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from newsieve.errors import EventError
from newsieve.events import Event, decode_json, parse_event
from newsieve.scoring.engine import Engine, Work
from newsieve.scoring.entry import Entry, decode
from newsieve.scoring.outputs import document_score, sentence_scores
from newsieve.scoring.topic import Topic
from newsieve.service.changelog import ENTRY, MARKER, PROBE, Checkpoint, Stored, cause_of
from newsieve.service.dead_letters import dead_letter
from newsieve.service.forwarding import Origin, home_partition, origin_of
from newsieve.service.journal import Journal
from newsieve.service.records import Headers, Outgoing, Record, carried_headers
from newsieve.service.settings import WorkerSettings
from newsieve.service.topics import Layout
from newsieve.text.memo import Memo
from newsieve.text.terms import Sentence

DAY = 86_400_000
_APPEND_TIME = 1


class Arrival(NamedTuple):
    event: Event
    sentences: list[Sentence]
    headers: Headers | None
    home: int


class Answer(NamedTuple):
    topic: str
    entry: Entry
    record: Record
    headers: Headers | None
    is_redelivery: bool = False


@dataclass
class Outcome:
    """What a batch owes to Kafka, apart from the journals' writes."""

    answers: list[Answer] = field(default_factory=list)
    passed_on: list[Outgoing] = field(default_factory=list)  # forwards and dead letters
    counts: Counter[str] = field(default_factory=Counter)  # by op, by dead letter's reason, and so on


class Processor:
    """Call `process` for each partition's records, then `finish`."""

    def __init__(self, engine: Engine, settings: WorkerSettings, layout: Layout) -> None:
        self._engine = engine
        self._settings = settings
        self._layout = layout
        self._idle = int(settings.idle_days * DAY)
        self._homes = Memo[str, int](lambda topic: home_partition(topic, layout.partitions), len)
        self._outcome = Outcome()
        self._started: list[tuple[Journal, Work]] = []
        self._forwarded: dict[tuple[int, int], int] = {}  # this batch's last forward, by origin and home

    def blank_state(self, now: int) -> Checkpoint:
        """Publishers' clocks start at the journal's birth, so a backfill from the past does not move them."""
        clock = now if self._settings.trust_publisher_time else 0
        return Checkpoint(self._layout.partitions, self._layout.input_id, clock=clock, first_clock=clock)

    def marker_cutoff(self, now: int) -> int:
        """Markers from before this may go. Past the idle period, what they retired would expire anyway."""
        return now - min(DAY, self._idle or DAY)

    def process(
        self, journal: Journal, partition: int, records: Sequence[Record], end: int, now: int
    ) -> None:
        """`end` is the offset after the records, and after any aborted ones that follow them."""
        source = f"{self._layout.names.sentences}/{partition}"
        for record, arrival in zip(records, self._read(records), strict=True):
            if record.offset < journal.state.position:
                self._answer_again(journal, record, arrival)
                continue
            if journal.has_written_for(record.offset - 1):
                self._replay(journal, record.offset - 1, now)
            self._tick(journal.state, record)
            replayed = (
                self._replay(journal, record.offset, now) if journal.has_written_for(record.offset) else None
            )
            if not replayed:
                self._expire(journal, record.offset, now)
            origin = origin_of(record, self._layout.input_id) if record.headers else None
            if origin and not self._take_forward(journal.state, origin):
                continue
            if replayed:
                self._outcome.counts["replayed"] += 1
                headers = arrival.headers if isinstance(arrival, Arrival) else None
                self._outcome.answers.append(Answer(*replayed, record, headers))
            elif arrival is None:
                self._outcome.counts["tombstone"] += 1
            elif isinstance(arrival, EventError):
                self._refuse(record, arrival)
            elif arrival.home != partition:
                self._forward(record, arrival)
            else:
                self._apply(journal, record, arrival, source, now)
        if journal.has_written_for(end - 1):
            self._replay(journal, end - 1, now)
        journal.state.position = max(journal.state.position, end)

    def finish(self) -> Outcome:
        self._score()
        self._forwarded.clear()
        outcome, self._outcome = self._outcome, Outcome()
        return outcome

    def outputs(self, outcome: Outcome) -> Iterator[Outgoing]:
        names = self._layout.names
        for topic, entry, _, headers, _ in outcome.answers:
            key, is_probe = topic.encode(), entry.op == "probe"
            for score in sentence_scores(topic, entry):
                yield names.probes if is_probe else names.scores, key, orjson.dumps(score), -1, headers
            if document := document_score(topic, entry):
                yield names.probes if is_probe else names.documents, key, orjson.dumps(document), -1, headers

    def release(self, journal: Journal) -> None:
        """Free the contexts of a partition that is no longer this worker's."""
        for topic in journal.topics.values():
            self._engine.working_set.drop(topic)

    def _read(self, records: Sequence[Record]) -> list[Arrival | EventError | None]:
        """All that can be done without a context."""
        arrivals = list(map(self._parse, records))
        own = [
            arrival
            for record, arrival in zip(records, arrivals, strict=True)
            if isinstance(arrival, Arrival) and arrival.home == record.partition
        ]
        for arrival, sentences in zip(
            own, self._engine.read([arrival.event for arrival in own]), strict=True
        ):
            arrival.sentences.extend(sentences)
        return arrivals

    def _parse(self, record: Record) -> Arrival | EventError | None:
        """None for a tombstone."""
        if record.value is None:
            return None
        try:
            headers = carried_headers(record) if record.headers else None
            event = parse_event(decode_json(record.value), self._settings.lang, record.key)
        except EventError as error:
            return error.with_traceback(None)
        home = self._homes[event.topic] if self._settings.forward else record.partition
        return Arrival(event, [], headers, home)

    def _refuse(self, record: Record, error: EventError) -> None:
        self._outcome.counts[error.reason] += 1
        key, value, headers = dead_letter(record, error, self._layout.dead_letter_room)
        self._outcome.passed_on.append((self._layout.names.dead_letters, key, value, -1, headers))

    def _apply(self, journal: Journal, record: Record, arrival: Arrival, source: str, now: int) -> None:
        event, sentences, headers, _ = arrival
        self._outcome.counts[event.op] += 1
        if event.op == "forget":
            self._erase(journal, event.topic, record.offset, "forget", now)
            return
        topic = journal.topics.get(event.topic) or Topic(event.topic)
        work = self._engine.start(topic, event, sentences, source, record.offset, journal.state.clock)
        if work.is_redelivery:
            self._outcome.counts["redelivery"] += 1
        else:
            self._started.append((journal, work))
            if event.op != "probe":
                journal.touch(topic)
        if event.op != "seed":
            self._outcome.answers.append(Answer(event.topic, work.entry, record, headers, work.is_redelivery))

    def _score(self) -> None:
        self._engine.finish()
        for journal, work in self._started:
            kind = PROBE if work.entry.op == "probe" else ENTRY
            journal.write(Stored(work.offset, kind, work.topic.name, work.record), work.evicted)
        self._started.clear()

    def _erase(self, journal: Journal, name: str, offset: int, cause: str, now: int) -> None:
        if topic := journal.topics.get(name):
            self._score()  # so that no entry is written after its deletion was queued
            self._engine.working_set.drop(topic)
            journal.erase(topic, offset, cause, now)

    def _replay(self, journal: Journal, offset: int, now: int) -> tuple[str, Entry] | None:
        """Take up what an earlier run wrote, up to this offset. Returns the entry for the offset itself."""
        self._score()
        replayed = None
        for stored in journal.take_written(offset):
            if stored.kind == MARKER:
                self._erase(journal, stored.topic, stored.offset, cause_of(stored.value), now)
            elif stored.kind in (ENTRY, PROBE):
                if stored.offset == offset:
                    self._expire(journal, offset, now)
                if entry := journal.replay(stored):
                    if stored.kind == ENTRY:
                        self._engine.working_set.drop(journal.topics[stored.topic])
                    replayed = (stored.topic, entry) if stored.offset == offset else None
        return replayed

    def _answer_again(self, journal: Journal, record: Record, arrival: Arrival | EventError | None) -> None:
        """The group's offset is behind the journal: change nothing, and send any stored outputs again."""
        if isinstance(arrival, Arrival):
            topic = journal.topics.get(arrival.event.topic)
            if topic and (stored := topic.record_at(record.offset)):
                self._outcome.counts["replayed"] += 1
                self._outcome.answers.append(Answer(topic.name, decode(stored), record, arrival.headers))

    def _tick(self, state: Checkpoint, record: Record) -> None:
        """A publisher's time counts once two records in a row agree, so one from the future moves nothing."""
        if record.timestamp_type == _APPEND_TIME:
            time = record.timestamp
        elif self._settings.trust_publisher_time:
            time, state.last_timestamp = min(record.timestamp, state.last_timestamp), record.timestamp
        else:
            return
        if time > state.clock:
            state.clock, state.first_clock = time, state.first_clock or time

    def _expire(self, journal: Journal, offset: int, now: int) -> None:
        while self._idle and (name := journal.idle_topic(self._idle)) is not None:
            self._outcome.counts["expired"] += 1
            self._erase(journal, name, offset, "expiry", now)

    def _take_forward(self, state: Checkpoint, origin: Origin) -> bool:
        is_next = origin.is_next_after(state.origins.get(str(origin.partition), -1))
        if is_next:
            state.origins[str(origin.partition)] = origin.offset
        else:
            self._outcome.counts["duplicate forward"] += 1
        return is_next

    def _forward(self, record: Record, arrival: Arrival) -> None:
        if len(record.key or b"") + len(record.value or b"") > self._layout.forward_room:
            self._refuse(
                record, EventError("the record is too large to forward to its partition", "too-large")
            )
            return
        _, _, headers, home = arrival
        origin = Origin(record.partition, record.offset, self._forwarded.get((record.partition, home), -1))
        self._forwarded[record.partition, home] = record.offset
        self._outcome.counts["forwarded"] += 1
        marked = [*(headers or ()), origin.header(self._layout.input_id)]
        self._outcome.passed_on.append((self._layout.names.sentences, record.key, record.value, home, marked))
