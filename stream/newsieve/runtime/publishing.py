"""From answers to records on the output topics, in each topic's order."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from newsieve.runtime.broker import Broker, Headers
from newsieve.runtime.layout import Encoder, Layout
from newsieve.runtime.partition import Reply

Addressed = tuple[str, bytes, Mapping[str, Any], Headers | None]  # a Kafka topic, a key, an output, headers
_REMEMBERED_SECONDS = 60.0  # a broker forgets a producer after `producer.id.expiration.ms`, by default a day


def outputs(replies: Iterable[Reply], layout: Layout) -> Iterator[Addressed]:
    names = layout.names
    by_type = {"sentence": names.scores, "document": names.documents}
    for answer, headers, _ in replies:
        key, is_probe = answer.topic.encode(), answer.entry.op == "probe"
        for output in answer.outputs():
            yield names.probes if is_probe else by_type[output["type"]], key, output, headers
        for event in answer.story_events():
            yield names.stories, key, event, headers


class Publisher:
    """A partition takes any sequence number from a producer that it does not know, or has forgotten.

    So unless a key was acknowledged lately, its first output goes ahead, and its others wait for the
    acknowledgement. They wait unserialised, since an article's outputs all share its `meta`.
    """

    def __init__(self, broker: Broker, encode: Encoder, clock: Callable[[], float]) -> None:
        self._broker, self._encode, self._clock = broker, encode, clock
        self._known: set[tuple[str, bytes]] = set()
        self._since = clock()

    def send(self, outputs: Iterable[Addressed]) -> None:
        """Send and flush, so that no output overtakes an earlier one with its key."""
        if not 0 <= (now := self._clock()) - self._since < _REMEMBERED_SECONDS:
            self._known, self._since = set(), now
        firsts: set[tuple[str, bytes]] = set()
        waiting: list[Addressed] = []
        for each in outputs:
            place = each[:2]
            if place in firsts:
                waiting.append(each)
                continue
            if place not in self._known:
                firsts.add(place)
            self._send(*each)
        self._broker.flush()
        self._known |= firsts
        for each in waiting:
            self._send(*each)
        self._broker.flush()

    def _send(self, topic: str, key: bytes, output: Mapping[str, Any], headers: Headers | None) -> None:
        self._broker.send(topic, key, self._encode(topic, output), -1, headers)
