"""One owned partition: what becomes of each record that arrives on it. No broker is involved."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain, count
from typing import NamedTuple

from newsieve.contract.events import Event
from newsieve.errors import EventError
from newsieve.runtime.arrivals import Arrival
from newsieve.runtime.broker import Gap, Headers, Outgoing, Record
from newsieve.runtime.dead_letters import dead_letter
from newsieve.runtime.forwarding import Forwards, Origin, origin_of
from newsieve.runtime.layout import Layout, Policy
from newsieve.stage import Answer, Input, Result, Stage, State
from newsieve.state.changelog import ENTRY, MARKER, PROBE
from newsieve.state.checkpoints import ErasureCause
from newsieve.state.formats import decode, decode_marker
from newsieve.state.journal import Journal
from newsieve.state.versions import kept_in
from newsieve.text.terms import Sentence


class Reply(NamedTuple):
    """An answer, with what it takes from its input record."""

    answer: Answer
    headers: Headers | None
    timestamp: int


@dataclass
class Outcome:
    """What some records owe to Kafka, apart from the journal's changes."""

    replies: list[Reply] = field(default_factory=list)
    passed_on: list[Outgoing] = field(default_factory=list)  # forwards and dead letters
    counts: Counter[str] = field(default_factory=Counter)  # by op, by dead letter's reason, and so on
    lost: list[tuple[int, range]] = field(default_factory=list)  # deleted or skipped offsets, by partition
    unread: set[str] = field(default_factory=set)  # unknown fields that held a long text
    refusal: str | None = None  # why the last dead letter was one
    seconds: float = 0.0  # spent on them, without waiting for Kafka

    def lose(self, partition: int, offsets: range) -> None:
        self.lost.append((partition, offsets))
        self.counts["lost"] += len(offsets)

    def refuse(self, record: Record, error: EventError, source: str, layout: Layout) -> None:
        self.counts[error.reason] += 1
        self.refusal = str(error)
        self.passed_on.append(dead_letter(record, error, source, layout))

    def extend(self, other: "Outcome") -> None:
        self.replies += other.replies
        self.passed_on += other.passed_on
        self.lost += other.lost
        self.unread |= other.unread
        self.counts.update(other.counts)


@dataclass(eq=False)
class Partition:
    number: int
    journal: Journal
    changelog_end: int  # where the changelog ends if nobody else has written to it
    acknowledged: int  # every input below this offset has had its outputs acknowledged
    checkpointed_at: float
    backlog: deque[Arrival] = field(default_factory=deque)
    recovery: int = field(default_factory=count().__next__)  # no other in this process has the same


class Turn:
    """A partition's share of one batch. The journal and the stage get offsets from the checkpoint's base."""

    def __init__(self, partition: Partition, stage: Stage, layout: Layout, policy: Policy, now: int) -> None:
        self.outcome = Outcome()
        self.end = partition.acknowledged  # the offset after the last record taken
        self._number, self._journal = partition.number, partition.journal
        self._checkpoint = partition.journal.checkpoint
        self._base = self._checkpoint.base
        self._stage, self._layout, self._policy, self._now = stage, layout, policy, now
        self._source = layout.source(partition.number)
        self._staged: dict[int, tuple[Headers | None, int]] = {}  # by offset, until their writes are applied
        self._forwards = Forwards(self._origin())

    def take(self, arrivals: deque[Arrival], state: State, is_late: Callable[[], bool]) -> None:
        """Take arrivals from the front: at least one, and more until it is late."""
        while arrivals:
            inputs = self._inputs(arrivals, is_late)
            if first := next(inputs, None):  # up to here the journal may change; from here only by `apply`
                result = self._stage(state, self._source, chain([first], inputs))
                self._journal.apply(result.writes, self._now)
                self.outcome.counts.update(result.counts)
                self._answer(result)
                self._staged.clear()
            if is_late():
                return

    def _origin(self) -> int:
        return self._number

    def _answer(self, result: Result) -> None:
        self.outcome.replies += [Reply(answer, *self._staged[answer.offset]) for answer in result.answers]

    def _inputs(self, arrivals: deque[Arrival], is_late: Callable[[], bool]) -> Iterator[Input]:
        while arrivals and not (self._staged and self._needs_the_state(arrivals[0].record)):
            arrival = arrivals.popleft()
            if staged := self._admit(arrival):
                yield staged
            if is_late():
                return

    def _needs_the_state(self, record: Record | Gap) -> bool:
        """Whether the stage's writes so far must be applied before this record is admitted."""
        return self._journal.has_written_for(self._base + record.offset) or (
            bool(self._policy.idle)
            and isinstance(record, Record)
            and self._journal.may_expire_at(self._time_at(record))
        )

    def _admit(self, arrival: Arrival) -> Input | None:
        """Deal with a record, unless it is an event for the stage."""
        record, event, sentences, headers, home = arrival
        offset, counts = record.offset, self.outcome.counts
        self.end = offset + 1
        if offset < self._checkpoint.position:
            self._answer_again(arrival)
            return None
        before, self._checkpoint.position = self._checkpoint.position, offset + 1
        if isinstance(record, Gap):
            if record.is_deleted:
                self.outcome.lose(self._number, range(before, offset + 1))
                self._checkpoint.heard_since_loss = []
            self._replay(self._base + offset)
            return None
        replayed = self._advance_to(record)
        if record.headers and not self._is_wanted(origin_of(record, self._layout.input_id)):
            counts["duplicate forward"] += 1
        elif replayed:
            counts["replayed"] += 1
            self.outcome.replies.append(Reply(replayed, headers, record.timestamp))
        elif event is None:
            counts["tombstone"] += 1
        elif isinstance(event, EventError):
            self._refuse(record, event)
        elif home != self._number:
            self._forward(record, headers, home)
        else:
            if event.unread:
                self.outcome.unread.add(event.unread)
            return self._for_the_stage(record, event, sentences, headers)
        return None

    def _for_the_stage(
        self, record: Record, event: Event, sentences: list[Sentence], headers: Headers | None
    ) -> Input | None:
        self.outcome.counts[event.op] += 1
        self._staged[offset := self._base + record.offset] = headers, record.timestamp
        return Input(offset, self._checkpoint.clock, event, sentences, (), record.timestamp)

    def _advance_to(self, record: Record) -> Answer | None:
        """Bring the state up to a record. Returns its answer, if an earlier run journalled one."""
        checkpoint, offset = self._checkpoint, self._base + record.offset
        if is_written := self._journal.has_written_for(offset):
            self._replay(offset - 1)
        checkpoint.clock = self._time_at(record)
        checkpoint.first_clock = checkpoint.first_clock or checkpoint.clock
        if self._policy.trust_publisher_time and not record.is_append_time:
            checkpoint.last_timestamp = record.timestamp
        if not (replayed := self._replay(offset, is_read=True) if is_written else None):
            self._expire(offset)
        return replayed

    def _time_at(self, record: Record) -> int:
        """A publisher's time counts once two records in a row agree, so one from the future moves nothing."""
        checkpoint = self._checkpoint
        if record.is_append_time:
            return max(checkpoint.clock, record.timestamp)
        if self._policy.trust_publisher_time:
            return max(checkpoint.clock, min(record.timestamp, checkpoint.last_timestamp))
        return checkpoint.clock

    def _expire(self, offset: int) -> None:
        if self._policy.idle and self._journal.may_expire_at(self._checkpoint.clock):
            while (topic := self._journal.idle_topic(self._policy.idle)) is not None:
                self.outcome.counts["expired"] += 1
                self._erase(topic, offset, "expiry")

    def _erase(self, topic: str, offset: int, cause: ErasureCause) -> None:
        self._stage.drop(self._source, topic)
        self._journal.erase(topic, offset, cause, self._now)

    def _replay(self, offset: int, *, is_read: bool = False) -> Answer | None:
        """Take up what an earlier run wrote, up to this offset. Returns the answer for the offset itself.

        A `forget` whose record `is_read` is left to the stage, which counts for its receipt what it erases.
        """
        replayed = None
        for stored in self._journal.take_written(offset) if self._journal.has_written_for(offset) else ():
            if stored.kind == MARKER:
                cause = decode_marker(stored.value).cause
                if not (is_read and (stored.offset, cause) == (offset, "forget")):
                    self._erase(stored.topic, stored.offset, cause)
            elif stored.kind in (ENTRY, PROBE):
                if stored.offset == offset:
                    self._expire(offset)
                if taken := self._journal.replay(stored):
                    if stored.kind == ENTRY:
                        self._stage.drop(self._source, stored.topic)
                    answer = Answer(offset, stored.topic, taken[0], kept=taken[1])
                    replayed = answer if stored.offset == offset else None
        return replayed

    def _answer_again(self, arrival: Arrival) -> None:
        """The group's offset is behind the journal: change nothing, and send any stored outputs again."""
        record, event, _, headers, _ = arrival
        if isinstance(event, Event) and isinstance(record, Record):
            history = self._journal.store.histories[event.topic]
            if stored := history.get(offset := self._base + record.offset):
                self.outcome.counts["replayed"] += 1
                answer = Answer(offset, event.topic, entry := decode(stored), kept=kept_in(history, entry))
                self.outcome.replies.append(Reply(answer, headers, record.timestamp))

    def _is_wanted(self, origin: Origin | None) -> bool:
        """A forward is, if it is the next from its origin, or if the one before it may be among the lost."""
        if origin:
            taken, heard = self._checkpoint.origins, self._checkpoint.heard_since_loss
            name = str(origin.partition)
            if heard is not None and name not in heard:
                origin = origin._replace(follows=-1)
            if not origin.is_next_after(taken.get(name, -1)):
                return False
            taken[name] = origin.offset
            if heard is not None and name not in heard:
                heard.append(name)
        return True

    def _forward(self, record: Record, headers: Headers | None, home: int) -> None:
        layout = self._layout
        if layout.live:  # whose own forward reaches the shadow too
            return
        if len(record.key or b"") + len(record.value or b"") > layout.forward_room:
            self._refuse(
                record, EventError("the record is too large to forward to its partition", "too-large")
            )
            return
        self.outcome.counts["forwarded"] += 1
        forward = Outgoing(layout.input, record.key, record.value, home, headers)
        self.outcome.passed_on.append(self._forwards.marked(forward, layout.input_id, record.offset))

    def _refuse(self, record: Record, error: EventError) -> None:
        self.outcome.refuse(record, error, self._layout.input, self._layout)
