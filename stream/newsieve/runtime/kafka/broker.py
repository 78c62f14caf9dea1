"""The `Broker` that a worker uses."""

import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from confluent_kafka import OFFSET_END, Consumer, KafkaError, KafkaException, TopicPartition

from newsieve.errors import BrokerAwayError, BrokerError
from newsieve.runtime.broker import Commit, Member, Reader
from newsieve.runtime.kafka.group import Group
from newsieve.runtime.kafka.reader import KafkaReader
from newsieve.runtime.kafka.sender import UNHEARD, Sender

log = logging.getLogger(__name__)
_PATIENCE = 5.0  # seconds, for questions that can simply be asked again later


class KafkaBroker(Sender):
    def __init__(
        self, config: dict[str, Any], group: str, session_seconds: float, send_seconds: float
    ) -> None:
        """`config` is librdkafka's, with what every client needs to connect."""
        super().__init__(config, send_seconds)
        config = {
            **config,
            "socket.nagle.disable": True,
            "logger": UNHEARD,
            "error_cb": lambda error: log.debug("Kafka client: %s", error.str()),
        }
        self._consuming = {**config, "group.id": group, "enable.auto.commit": False}
        self._asker = Consumer({**self._consuming, "isolation.level": "read_committed"})
        self._group = Group(self._consuming, session_seconds)

    def join(self, topic: str, member: Member) -> None:
        self._group.join(topic, member)

    def serve_group(self) -> None:
        self._asker.poll(0)  # or its errors would pile up
        self._group.serve()

    def leave(self) -> None:
        self._group.leave()

    def reader(self, topic: str) -> Reader:
        return KafkaReader(self._consuming, topic)

    def ends(self, topic: str, partitions: Collection[int]) -> dict[int, int]:
        # Not the admin client's `list_offsets`, which fails for good once a partition has changed leader.
        wanted = [TopicPartition(topic, number, OFFSET_END) for number in partitions]
        with _asking(f"where {topic} ends"):
            found = self._asker.offsets_for_times(wanted, _PATIENCE)
            if error := next((at.error for at in found if at.error), None):
                raise KafkaException(error)
            return {at.partition: at.offset for at in found}

    def partition_count(self, topic: str) -> int:
        with _asking(f"about {topic}"):
            found = self._asker.list_topics(topic, _PATIENCE).topics[topic]
            if found.error:
                raise KafkaException(found.error)
            return len(found.partitions)

    def committed(self, topic: str, partitions: Collection[int]) -> dict[int, Commit]:
        with _asking("for the consumer group's offsets"):
            return self._group.committed(topic, partitions, _PATIENCE)

    def commit(self, topic: str, commits: Mapping[int, Commit]) -> None:
        self._group.commit(topic, commits)


@contextmanager
def _asking(what: str) -> Iterator[None]:
    try:
        yield
    except KafkaException as failure:
        error = failure.args[0]
        if error.code() in (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.GROUP_AUTHORIZATION_FAILED):
            raise BrokerError(f"cannot ask Kafka {what} ({error.str()}); grant Read on it") from None
        raise BrokerAwayError(f"Kafka does not answer when asked {what} ({error.str()})") from None
