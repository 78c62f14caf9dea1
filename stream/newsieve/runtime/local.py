"""The runtime with no broker, for the library and `newsieve score`. Its state is a dict."""

from collections.abc import Iterable
from itertools import islice, takewhile
from operator import length_hint

from newsieve.events import Event
from newsieve.runtime.collector import collector_paused
from newsieve.scoring.outputs import sentence_scores
from newsieve.stages.novelty import Novelty
from newsieve.stages.stage import Input, Output, Write

_BATCH = 512


class LocalRuntime:
    def __init__(self, stage: Novelty) -> None:
        stage.warm_up()
        self._stage = stage
        self._state: dict[str, dict[int, bytes]] = {}
        self._offset = 0

    def score(self, events: Iterable[Event], *, documents: bool) -> list[Output]:
        outputs: list[Output] = []
        remaining, has_erased = iter(events), False
        with collector_paused():
            while batch := list(islice(remaining, _BATCH)):
                read = enumerate(zip(batch, self._stage.read(batch), strict=True), self._offset + 1)
                inputs = iter([Input(offset, 0, event, sentences) for offset, (event, sentences) in read])
                self._offset += len(batch)
                has_erased = has_erased or any(event.op == "forget" for event in batch)
                while length_hint(inputs):
                    writes, answers, _ = self._stage(self._state, "", inputs)
                    self._apply(writes)
                    for answer in answers:
                        outputs += (
                            answer.outputs() if documents else sentence_scores(answer.topic, answer.entry)
                        )
        if has_erased:
            self._stage.purge()
        return outputs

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
