"""The runtime with no broker, for the library and `newsieve score`. Each stage's state is a dict."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import count, islice, repeat
from operator import length_hint
from time import time

from newsieve.compiled.functions import load_compiled
from newsieve.contract.events import ERASING, Event
from newsieve.contract.outputs import StoryEvent
from newsieve.contract.times import is_misdated
from newsieve.novelty.stage import NoveltyStage
from newsieve.queries.outline import OUTLINE_BYTES, Outline, Query
from newsieve.queries.steps import T, finish
from newsieve.runtime.gc_pause import collector_paused
from newsieve.stage import Input, Onward, Output, Result, Stage
from newsieve.state.history import Write
from newsieve.state.topic_cache import TopicCache
from newsieve.stories.stage import StoriesStage

_BATCH = 512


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


class LocalStage:
    """A stage with its state."""

    def __init__(self, stage: Stage) -> None:
        self.state: dict[str, _History] = {}
        self._stage = stage
        self._offsets = count(1)

    def run(self, events: list[Event], arrivals: Iterable[int] = repeat(0)) -> Iterator[Result]:
        """`arrivals` stand in for the timestamps of Kafka records."""
        read = zip(events, self._stage.read(events), arrivals, strict=False)
        inputs = iter([Input(next(self._offsets), 0, event, terms, (), at) for event, terms, at in read])
        while length_hint(inputs):
            result = self._stage(self.state, "", inputs)
            self._apply(result.writes)
            yield result

    def _apply(self, writes: list[Write]) -> None:
        for action, topic, offset, value, keep in writes:
            if action == "erase":
                self.state.pop(topic, None)
            elif action == "rewrite":
                self.state[topic].replace(offset, value)
            elif action == "append":
                if topic not in self.state:
                    self.state[topic] = _History()
                self.state[topic].append(offset, value, keep)


class LocalRuntime:
    def __init__(self, novelty: NoveltyStage, stories: StoriesStage) -> None:
        load_compiled()
        self._purge = novelty.purge
        self._novelty, self._stories = LocalStage(novelty), LocalStage(stories)
        self._outlines = TopicCache[Outline](OUTLINE_BYTES)

    def ask(self, topic: str, query: Query[T]) -> T:
        entries = self._novelty.state.get(topic) or _History()
        outline = self._outlines.get(key := ("", topic)) or Outline(entries)
        answer = finish(query(outline, topic))
        self._outlines.put(key, outline)
        self._outlines.shrink()
        return answer

    def score(
        self, events: Iterable[Event], *, documents: bool, stories: bool = False
    ) -> list[Output | StoryEvent]:
        """A merge comes just before the outputs of the event that caused it, and developments after."""
        outputs: list[Output | StoryEvent] = []
        remaining, has_erased = iter(events), False
        with collector_paused():
            while batch := list(islice(remaining, _BATCH)):
                has_erased = has_erased or any(event.op in ERASING for event in batch)
                now = int(time() * 1000)
                for merge, run in self._assigned(batch, now):
                    if merge and stories:
                        outputs.append(merge)
                    # An entry stores its arrival, so here it gets one only to show that its `time` is wrong.
                    arrivals = (now if is_misdated(event.time, now) else 0 for event in run)
                    for result in self._novelty.run(run, arrivals):
                        for answer in result.answers:
                            outputs += answer.outputs() if documents else answer.sentences()
                            if stories:
                                outputs += answer.story_events()
        if has_erased:
            self._purge()
            self._outlines.drop_source("")
        return outputs

    def _assigned(self, batch: list[Event], now: int) -> list[tuple[StoryEvent | None, list[Event]]]:
        """Runs of events with topics, each after any merge. Events take the way that `publish` gives."""
        if not (its_own := [event for event in batch if event.is_for_stories]):
            return [(None, batch)]
        results = self._stories.run(its_own, repeat(now))
        runs: list[tuple[StoryEvent | None, list[Event]]] = [(None, [])]
        for event in batch:
            onward = next(results).onward[0] if event.is_for_stories else Onward(0, [event])
            if onward.merge:
                runs.append((onward.merge, []))
            runs[-1][1].extend(onward.with_notices())
        return runs
