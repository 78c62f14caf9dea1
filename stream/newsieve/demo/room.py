"""How much the demo's broker can still take. Past 5 MiB in a partition, it drops the oldest records."""

from contextlib import suppress

import orjson

from newsieve.contract.events import Event, decode_json, parse_event
from newsieve.errors import EventError
from newsieve.kafka.follower import Follower
from newsieve.kafka.settings import KafkaSettings

MARK = "newsieve-demo"  # a Kafka topic, by which other commands know the demo's broker
_ROOM = 4 * 2**20


def cost_of(event: Event) -> int:
    """About the most bytes that it may add to any one Kafka topic. Each score echoes its event's fields."""
    echoed = event.topic, event.id, event.doc_id, event.time, event.source, event.url, event.meta
    return 3 * len(event.encode()) + len(event.sentences) * (700 + 2 * len(orjson.dumps(echoed)))


class Room:
    def __init__(self, settings: KafkaSettings, partitions: dict[str, int]) -> None:
        inputs = {name: partitions[name] for name in settings.names.inputs if name in partitions}
        self._left = _ROOM
        for message in Follower(settings, inputs, None).catch_up():
            with suppress(EventError):
                fields = decode_json(message.value() or b"")
                self._left -= cost_of(parse_event(fields, "en", message.key(), assigns=True))

    def take(self, event: Event) -> bool:
        """Says whether it fits."""
        self._left -= cost_of(event)
        return self._left >= 0
