"""The stories stage's turn: its outputs are the next stage's inputs, and must count once there."""

from collections.abc import Sequence

from newsieve.contract.events import ROOM_FOR_TOPIC, Event
from newsieve.errors import EventError
from newsieve.runtime.arrivals import Arrival
from newsieve.runtime.broker import Headers, Outgoing, Record
from newsieve.runtime.forwarding import home_partition, outside_origin
from newsieve.runtime.partition import Turn
from newsieve.stage import Input, Result
from newsieve.state.changelog import ENTRY
from newsieve.text.terms import Sentence

# Part of the stored format, since the next stage's checkpoints hold what is made of it.
_PLACES = 1024  # for the events that one article sends on


class RoutingTurn(Turn):
    """After a crash it runs the stage again, which sends the same events in the same places."""

    _earlier: Sequence[tuple[int, str, bytes]] = ()

    def _for_the_stage(
        self, record: Record, event: Event, sentences: list[Sentence], headers: Headers | None
    ) -> Input | None:
        if len(event.encode()) + len(event.topic.encode()) + ROOM_FOR_TOPIC > self._layout.forward_room:
            self._refuse(
                record, EventError(f"it is too large for {self._layout.names.sentences}", "too-large")
            )
            return None
        self._staged[offset := self._base + record.offset] = headers, record.timestamp
        earlier = [(topic, value) for at, topic, value in self._earlier if at == offset]
        return Input(offset, self._checkpoint.clock, event, sentences, earlier, record.timestamp)

    def _origin(self) -> int:
        return outside_origin(f"{self._layout.input_id} {self._number}")

    def _answer(self, result: Result) -> None:
        layout = self._layout
        assert layout.onward
        for onward in result.onward:
            offset, events, merge, _ = onward
            headers, _ = self._staged[offset]
            for place, event in enumerate(onward.with_notices(), offset * _PLACES):
                home = home_partition(event.topic, layout.onward.partitions)
                carried = headers if event is events[-1] or event.op == "retract" else None
                record = Outgoing(layout.onward.input, event.topic.encode(), event.encode(), home, carried)
                self.outcome.passed_on.append(self._forwards.marked(record, layout.onward.input_id, place))
            if merge:
                value = layout.encode(stories := layout.names.stories, merge)
                self.outcome.passed_on.append(Outgoing(stories, merge.topic.encode(), value, -1, headers))

    def _replay(self, offset: int, *, is_read: bool = False) -> None:
        if self._journal.has_written_for(offset):
            written = self._journal.take_written(offset)
            self._earlier = [(each.offset, each.topic, each.value) for each in written if each.kind == ENTRY]

    def _answer_again(self, arrival: Arrival) -> None:
        """What it sent on is there to be read again."""
