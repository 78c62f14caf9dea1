"""The runtime with no broker, for the library and `newsieve score`. Each stage's state is a dict."""

from collections.abc import Iterable, Iterator
from itertools import count, islice, takewhile
from operator import length_hint

from newsieve.events import Event
from newsieve.runtime.collector import collector_paused
from newsieve.scoring.outputs import StoryEvent, sentence_scores
from newsieve.stages.novelty import Novelty
from newsieve.stages.stage import Input, Output, Result, Stage, Write
from newsieve.stages.stories import Stories

_BATCH = 512


class LocalStage:
    """A stage with its state."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._state: dict[str, dict[int, bytes]] = {}
        self._offsets = count(1)

    def run(self, events: list[Event]) -> Iterator[Result]:
        read = zip(events, self._stage.read(events), strict=True)
        inputs = iter([Input(next(self._offsets), 0, event, sentences) for event, sentences in read])
        while length_hint(inputs):
            result = self._stage(self._state, "", inputs)
            self._apply(result.writes)
            yield result

    def _apply(self, writes: list[Write]) -> None:
        for action, topic, offset, value, keep in writes:
            if action == "erase":
                self._state.pop(topic, None)
            elif action == "append":
                history = self._state.setdefault(topic, {})
                history[offset] = value
                if keep:
                    for dropped in list(takewhile(keep.__gt__, history)):
                        del history[dropped]


class LocalRuntime:
    def __init__(self, novelty: Novelty, stories: Stories) -> None:
        novelty.warm_up()
        self._purge = novelty.purge
        self._novelty, self._stories = LocalStage(novelty), LocalStage(stories)

    def score(
        self, events: Iterable[Event], *, documents: bool, stories: bool = False
    ) -> list[Output | StoryEvent]:
        """A merge comes just before the outputs of the article that brought it about."""
        outputs: list[Output | StoryEvent] = []
        remaining, has_erased = iter(events), False
        with collector_paused():
            while batch := list(islice(remaining, _BATCH)):
                has_erased = has_erased or any(event.op == "forget" for event in batch)
                for merge, run in self._assigned(batch):
                    if merge and stories:
                        outputs.append(merge)
                    for result in self._novelty.run(run):
                        for answer in result.answers:
                            outputs += (
                                answer.outputs() if documents else sentence_scores(answer.topic, answer.entry)
                            )
        if has_erased:
            self._purge()
        return outputs

    def _assigned(self, batch: list[Event]) -> list[tuple[StoryEvent | None, list[Event]]]:
        """Runs of events with topics, each after any merge. Events take the way that `publish` gives."""
        if not (its_own := [event for event in batch if event.is_for_stories]):
            return [(None, batch)]
        results = self._stories.run(its_own)
        runs: list[tuple[StoryEvent | None, list[Event]]] = [(None, [])]
        for event in batch:
            _, onward, merge = next(results).onward[0] if event.is_for_stories else (0, [event], None)
            if merge:
                runs.append((merge, []))
            runs[-1][1].extend(onward)
        return runs
