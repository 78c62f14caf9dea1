"""Sending events through an embedded broker and its worker, and collecting their scores in order."""

import math
import time
from collections.abc import Iterable, Iterator
from typing import Any

from newsieve.contract.events import Event
from newsieve.demo.room import cost_of
from newsieve.errors import BrokerError
from newsieve.kafka import clients
from newsieve.kafka.follower import Follower, Published, outputs_in
from newsieve.kafka.settings import ReceiptSettings
from newsieve.kafka.values import Decoder
from newsieve.runtime.layout import Layout
from newsieve.worker.process import Worker

# The broker drops what is over 5 MiB behind, so only about this much of output is ever unread.
_WINDOW_BYTES = 1_000_000
_PLACE = "demo-place"  # a header, which every output of an event carries
_RANKS = {"merge": -1, "development": 1}  # against the sentences of the same event


class RoundTrip:
    def __init__(self, settings: ReceiptSettings, layout: Layout, worker: Worker) -> None:
        self._layout, self._worker = layout, worker
        self._sender = clients.sender(settings)
        outputs = dict.fromkeys(
            [layout.names.stories, layout.names.scores, layout.names.probes], layout.partitions
        )
        self._follower = Follower(settings, outputs, None)
        self._decode = Decoder(settings)

    def outputs(self, events: Iterable[tuple[bytes, Event]]) -> Iterator[dict[str, Any]]:
        """`events` pairs each record's value with what it means. Yields their sentence and story events."""
        names = self._layout.names
        for window in _windows(events):
            for place, (value, event) in enumerate(window):
                self._sender.send(*names.addressed(event, value)._replace(headers=[(_PLACE, b"%d" % place)]))
            self._sender.flush()
            for name in (names.articles, names.sentences):
                written = self._follower.written(name, self._layout.partitions)  # by other publishers too
                while self._worker.handled(name) < written:
                    time.sleep(0.01)
            published = sorted(outputs_in(self._follower.catch_up(), self._decode), key=_order)
            if self._follower.missed:
                raise BrokerError(
                    "an event gave more output than the demo's broker holds; use `newsieve score` or `serve`"
                )
            for output, _ in published:
                if output["type"] != "document":
                    yield output


def _order(published: Published) -> tuple[float, int]:
    """Kafka orders each topic only. What others published goes last."""
    output, message = published
    place = dict(message.headers() or ()).get(_PLACE)
    return int(place) if place and place.isdigit() else math.inf, _RANKS.get(output["type"], 0)


def _windows(events: Iterable[tuple[bytes, Event]]) -> Iterator[list[tuple[bytes, Event]]]:
    window, size = [], 0
    for value, event in events:
        window.append((value, event))
        size += cost_of(event)
        if size > _WINDOW_BYTES:
            yield window
            window, size = [], 0
    if window:
        yield window
