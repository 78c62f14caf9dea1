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


def round_trip(
    events: Iterable[tuple[bytes, Event]], settings: KafkaSettings, layout: Layout, worker: Worker
) -> Iterator[dict[str, Any]]:
    """`events` pairs each record's value with what it means. Yields the sentence events."""
    names = layout.names
    sender = clients.sender(settings)
    follower = Follower(settings, dict.fromkeys([names.scores, names.probes], layout.partitions), None)
    sent = 0
    for window in _windows(events):
        for value, event in window:
            sender.send(names.sentences, event.topic.encode(), value)
        sender.flush()
        sent += len(window)
        while worker.handled < sent:
            time.sleep(0.01)
        arrived: defaultdict[tuple[str, str], deque[dict[str, Any]]] = defaultdict(deque)
        for score in follower.catch_up():
            if score["type"] == "sentence":
                arrived[score["topic"], score["op"]].append(score)
        for _, event in window:  # Kafka orders each topic only
            queue = arrived[event.topic, event.op]
            yield from [queue.popleft() for _ in range(min(len(queue), len(event.sentences)))]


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
