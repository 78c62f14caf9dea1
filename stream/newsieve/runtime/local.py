"""The runtime with no broker, for the library and the commands. Here each stage's state is in memory."""

from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import count, islice
from operator import length_hint
from time import time
from typing import Protocol

from newsieve.compiled.functions import load_compiled
from newsieve.contract.events import ERASING, Event
from newsieve.contract.outputs import Merge, StoryEvent
from newsieve.queries.outline import OUTLINE_BYTES, Outline, Query
from newsieve.queries.steps import Entries, T, finish
from newsieve.runtime.gc_pause import collector_paused
from newsieve.stage import Answer, Input, Onward, Output, Result, Stage, State
from newsieve.state.exports import StageClocks
from newsieve.state.history import Write
from newsieve.state.topic_cache import TopicCache

SOURCE = ""  # of all events, as a stage knows it
_BATCH = 512


class LocalState(State, Protocol):
    @property
    def times(self) -> StageClocks: ...
    def entries(self, topic: str) -> Entries: ...
    def apply(self, writes: Sequence[Write]) -> None: ...


class _History:
    """Unlike a dict, it can be read from any offset on."""

    __slots__ = ("_offsets", "_values")

    def __init__(self) -> None:
        self._offsets, self._values = array("q"), list[bytes]()

    def __getitem__(self, offset: int) -> bytes:
        return self._values[bisect_left(self._offsets, offset)]

    def __iter__(self) -> Iterator[int]:
        return iter(self._offsets)

    def __reversed__(self) -> Iterator[int]:
        return reversed(self._offsets)

    def get(self, offset: int) -> bytes | None:
        return next((value for _, value in self.between(offset, offset + 1)), None)

    def items(self) -> Iterator[tuple[int, bytes]]:
        return zip(self._offsets, self._values, strict=True)

    def between(self, start: int, stop: int) -> Iterator[tuple[int, bytes]]:
        for at in range(bisect_left(self._offsets, start), bisect_left(self._offsets, stop)):
            yield self._offsets[at], self._values[at]

    def replace(self, offset: int, value: bytes) -> None:
        self._values[bisect_left(self._offsets, offset)] = value

    def append(self, offset: int, value: bytes, keep: int) -> None:
        self._offsets.append(offset)
        self._values.append(value)
        if keep:
            count = bisect_left(self._offsets, keep)
            del self._offsets[:count], self._values[:count]


class MemoryState(dict[str, _History]):
    def __init__(self) -> None:
        self.times = StageClocks(end=1)

    def entries(self, topic: str) -> Entries:
        return self.get(topic) or _History()

    def apply(self, writes: Sequence[Write]) -> None:
        for action, topic, offset, value, keep in writes:
            if action == "erase":
                self.pop(topic, None)
            elif action == "rewrite":
                self[topic].replace(offset, value)
            elif action == "append":
                if topic not in self:
                    self[topic] = _History()
                self[topic].append(offset, value, keep)


class LocalStage:
    """A stage with its state."""

    def __init__(self, stage: Stage, state: LocalState | None = None) -> None:
        self.stage, self.state = stage, MemoryState() if state is None else state
        self.counts = Counter[str]()  # for the metrics to take

    def run(self, events: list[Event], now: int = 0) -> Iterator[Result]:
        """`now` stands in for the timestamp of a Kafka record."""
        times = self.state.times
        times.clock = clock = max(times.clock, now)
        times.first_clock = times.first_clock or clock
        read = zip(count(times.end), events, self.stage.read(events))
        inputs = iter([Input(offset, clock, event, terms, (), now) for offset, event, terms in read])
        times.end += len(events)
        while length_hint(inputs):
            result = self.stage(self.state, SOURCE, inputs)
            self.state.apply(result.writes)
            self.counts.update(result.counts)
            yield result


class LocalRuntime:
    def __init__(self, novelty: LocalStage, stories: LocalStage, clock: Callable[[], float] = time) -> None:
        load_compiled()
        self.novelty, self.stories, self.clock = novelty, stories, clock
        self._outlines = TopicCache[Outline](OUTLINE_BYTES)

    def transaction(self) -> AbstractContextManager[None]:
        """Call the other methods inside one. Where the state is stored, all of it is kept, or none."""
        return nullcontext()

    def close(self) -> None:
        """Let go of any state folder."""

    def ask(self, topic: str, query: Query[T]) -> T:
        outline = self._outlines.get(key := (SOURCE, topic)) or Outline(self.novelty.state.entries(topic))
        answer = finish(query(outline, topic))
        self._outlines.put(key, outline)
        self._outlines.shrink()
        return answer

    def score(
        self, events: Iterable[Event], *, documents: bool, stories: bool = False
    ) -> list[Output | StoryEvent]:
        """A merge comes just before the outputs of the event that caused it, and developments after."""
        outputs: list[Output | StoryEvent] = []
        with collector_paused():
            for answer in self.answers(events):
                if isinstance(answer, Answer):
                    outputs += answer.outputs() if documents else answer.sentences()
                if stories:
                    outputs += answer.story_events() if isinstance(answer, Answer) else [answer]
        return outputs

    def answers(self, events: Iterable[Event]) -> Iterator[Answer | Merge]:
        """Take them all."""
        remaining, has_erased = iter(events), False
        while batch := list(islice(remaining, _BATCH)):
            has_erased = has_erased or any(event.op in ERASING for event in batch)
            now = int(self.clock() * 1000)
            for merge, run in self._assigned(batch, now):
                yield from [merge] if merge else ()
                for result in self.novelty.run(run, now):
                    yield from result.answers
        if has_erased:
            self.purge()

    def purge(self) -> None:
        """Discard whatever may still hold erased words. This costs time."""
        self.novelty.stage.purge()
        self._outlines.drop_source(SOURCE)

    def _assigned(self, batch: list[Event], now: int) -> list[tuple[Merge | None, list[Event]]]:
        """Runs of events with topics, each after any merge. Events take the way that `publish` gives."""
        if not (its_own := [event for event in batch if event.is_for_stories]):
            return [(None, batch)]
        results = self.stories.run(its_own, now)
        runs: list[tuple[Merge | None, list[Event]]] = [(None, [])]
        for event in batch:
            onward = next(results).onward[0] if event.is_for_stories else Onward(0, [event])
            if onward.merge:
                runs.append((onward.merge, []))
            runs[-1][1].extend(onward.with_notices())
        return runs
