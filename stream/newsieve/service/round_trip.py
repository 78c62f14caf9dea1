"""Sending events through an embedded broker and its worker, and collecting their scores in order."""

import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any

from newsieve.events import Event
from newsieve.runtime.layout import Layout
from newsieve.service import clients
from newsieve.service.following import Follower
from newsieve.service.settings import KafkaSettings
from newsieve.service.worker import Worker

# The broker drops what is over 5 MiB behind, so only about this much of output is ever unread.
_WINDOW_BYTES = 1_000_000


class RoundTrip:
    def __init__(self, settings: KafkaSettings, layout: Layout, worker: Worker) -> None:
        self._layout, self._worker = layout, worker
        self._sender = clients.sender(settings)
        outputs = dict.fromkeys([layout.names.scores, layout.names.probes], layout.partitions)
        self._follower = Follower(settings, outputs, None)

    def scores(self, events: Iterable[tuple[bytes, Event]]) -> Iterator[dict[str, Any]]:
        """`events` pairs each record's value with what it means. Yields all their sentence events."""
        sentences = self._layout.names.sentences
        for window in _windows(events):
            for value, event in window:
                self._sender.send(sentences, event.topic.encode(), value)
            self._sender.flush()
            written = self._follower.written(sentences, self._layout.partitions)  # by other publishers too
            while self._worker.handled < written:
                time.sleep(0.01)
            arrived: defaultdict[tuple[str, str], deque[dict[str, Any]]] = defaultdict(deque)
            for score in self._follower.catch_up():
                if score["type"] == "sentence":
                    arrived[score["topic"], score["op"]].append(score)
            for _, event in window:  # Kafka orders each topic only
                queue = arrived[event.topic, event.op]
                yield from [queue.popleft() for _ in range(min(len(queue), len(event.sentences)))]
            for queue in arrived.values():  # what others published, or pushed back
                yield from queue


def _windows(events: Iterable[tuple[bytes, Event]]) -> Iterator[list[tuple[bytes, Event]]]:
    window, size = [], 0
    for value, event in events:
        window.append((value, event))
        size += 3 * len(value) + 500 * len(event.sentences)
        if size > _WINDOW_BYTES:
            yield window
            window, size = [], 0
    if window:
        yield window
