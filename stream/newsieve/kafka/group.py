"""Membership of the consumer group. It fetches nothing: a partition is read only once it is recovered."""

import logging
from collections.abc import Mapping
from typing import Any

from confluent_kafka import Consumer, KafkaError, TopicPartition

from newsieve.errors import BrokerError, ConfigurationError
from newsieve.kafka.config import JOINING, client, is_fatal
from newsieve.kafka.reminders import Reminders
from newsieve.runtime.broker import Commit, Member

log = logging.getLogger(__name__)


class Group:
    def __init__(self, config: dict[str, Any], session_seconds: float) -> None:
        self._name = config["group.id"]
        self._sent: dict[int, Commit] = {}
        self._reminders = Reminders()
        timing = {
            "session.timeout.ms": int(session_seconds * 1000),
            "heartbeat.interval.ms": int(min(1.0, session_seconds / 4) * 1000),
        }
        self._consumer = client(
            Consumer, timing, config, JOINING, {"enable.auto.commit": False, "on_commit": self._on_commit}
        )

    def join(self, topic: str, member: Member) -> None:
        def on_assign(consumer: Consumer, partitions: list[TopicPartition]) -> None:
            consumer.incremental_assign([TopicPartition(topic, at.partition, 0) for at in partitions])
            consumer.pause(partitions)
            for at in partitions:
                self._sent.pop(at.partition, None)
            member.on_assigned([at.partition for at in partitions])

        self._topic = topic
        self._consumer.subscribe(
            [topic],
            on_assign=on_assign,
            on_revoke=lambda _, partitions: member.on_revoked([at.partition for at in partitions]),
            on_lost=lambda _, partitions: member.on_lost([at.partition for at in partitions]),
        )

    def serve(self) -> None:
        while (message := self._consumer.poll(0)) is not None:
            if error := message.error():
                self._on_error(error)

    def leave(self) -> None:
        self._consumer.close()

    def commit(self, topic: str, commits: Mapping[int, Commit]) -> None:
        """Without waiting. The client finishes it before it gives a partition up."""
        if due := commits.items() - self._sent.items():
            self._sent |= due
            offsets = [TopicPartition(topic, number, offset, note) for number, (offset, note) in due]
            self._consumer.commit(offsets=offsets, asynchronous=True)

    def _on_commit(self, error: KafkaError | None, partitions: list[TopicPartition]) -> None:
        if error := error or next((at.error for at in partitions if at.error), None):
            log.debug("could not commit offsets: %s", error.str())
            self._sent.clear()

    def _on_error(self, error: KafkaError) -> None:
        code, said = error.code(), error.str()
        if code == KafkaError.GROUP_AUTHORIZATION_FAILED:
            raise BrokerError(f"cannot read from Kafka ({said}); grant Read on the group {self._name}")
        if code == KafkaError.TOPIC_AUTHORIZATION_FAILED:
            raise BrokerError(f"cannot read from Kafka ({said}); grant Read on {self._topic}")
        if code == KafkaError.INVALID_SESSION_TIMEOUT:
            raise ConfigurationError(
                "Kafka does not allow this NEWSIEVE_SESSION_SECONDS; keep it between the broker's "
                "group.min.session.timeout.ms and group.max.session.timeout.ms"
            )
        if is_fatal(error):
            raise BrokerError(f"cannot stay in the consumer group {self._name}: {said}")
        if self._reminders.is_due(code):
            log.warning("trouble in the consumer group %s (%s); still trying", self._name, said)
