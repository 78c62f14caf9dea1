"""The `Broker` that a worker uses."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from confluent_kafka import OFFSET_BEGINNING, OFFSET_END, Consumer, KafkaError, KafkaException, TopicPartition

from newsieve.errors import BrokerAwayError, BrokerError, ConfigurationError
from newsieve.kafka.config import READING, client
from newsieve.kafka.corruption import Corruption
from newsieve.kafka.group import Group
from newsieve.kafka.reader import KafkaReader
from newsieve.kafka.sender import Sender
from newsieve.runtime.broker import Commit, Member, Reader

_PATIENCE = 5.0  # seconds, for questions that can simply be asked again later


class KafkaBroker(Sender):
    def __init__(
        self,
        config: dict[str, Any],
        group: str,
        session_seconds: float,
        send_seconds: float,
        corruption: Corruption | None = None,
    ) -> None:
        """`config` is librdkafka's, for every client."""
        super().__init__(config, send_seconds)
        self._corruption = corruption or Corruption()
        self.corrupt = self._corruption.held
        self._consuming = {**config, "group.id": group}
        self._asker = client(Consumer, self._consuming, READING)
        self._group = Group(self._consuming, session_seconds)
        for topic, partition, _, last in self._corruption.skips:
            if last >= (end := self.ends(topic, [partition])[partition]):
                raise ConfigurationError(
                    f"--skip-corrupt names offset {last}, but partition {partition} of {topic} "
                    f"has none from {end} on"
                )

    def join(self, topic: str, member: Member) -> None:
        self._group.join(topic, member)

    def serve_group(self) -> None:
        self._asker.poll(0)  # or its errors would pile up
        self._group.serve()

    def leave(self) -> None:
        self._group.leave()

    def reader(self, topic: str) -> Reader:
        return KafkaReader(self._consuming, topic, self._corruption)

    def starts(self, topic: str, partitions: Collection[int]) -> dict[int, int]:
        with _asking(f"where {topic} starts"):
            return self._offsets(topic, partitions, OFFSET_BEGINNING)

    def ends(self, topic: str, partitions: Collection[int]) -> dict[int, int]:
        with _asking(f"where {topic} ends"):
            return self._offsets(topic, partitions, OFFSET_END)

    def partition_count(self, topic: str) -> int:
        with _asking(f"about {topic}"):
            found = self._asker.list_topics(topic, _PATIENCE).topics[topic]
            if found.error:
                raise KafkaException(found.error)
            return len(found.partitions)

    def committed(self, topic: str, partitions: Collection[int]) -> dict[int, Commit]:
        with _asking("for the consumer group's offsets"):
            found = self._asker.committed([TopicPartition(topic, number) for number in partitions], _PATIENCE)
            return {at.partition: Commit(at.offset, _note(at)) for at in _checked(found) if at.offset >= 0}

    def commit(self, topic: str, commits: Mapping[int, Commit]) -> None:
        self._group.commit(topic, commits)

    def _offsets(self, topic: str, partitions: Collection[int], which: int) -> dict[int, int]:
        # Not the admin client's `list_offsets`, which fails for good once a partition has changed leader.
        wanted = [TopicPartition(topic, number, which) for number in partitions]
        try:
            found = _checked(self._asker.offsets_for_times(wanted, _PATIENCE))
        except KafkaException:
            with suppress(KafkaException):  # or the client would keep asking a leader that is gone
                self._asker.list_topics(topic, 1)
            raise
        return {at.partition: at.offset for at in found}


def _checked(answers: list[TopicPartition]) -> list[TopicPartition]:
    if error := next((at.error for at in answers if at.error), None):
        raise KafkaException(error)
    return answers


def _note(committed: TopicPartition) -> str:
    """confluent-kafka ends its own notes with a NUL, and reads past the end of another client's."""
    try:
        return committed.metadata or ""
    except UnicodeDecodeError as error:
        return error.object.decode(errors="replace")


@contextmanager
def _asking(what: str) -> Iterator[None]:
    try:
        yield
    except KafkaException as failure:
        error = failure.args[0]
        if error.code() in (KafkaError.TOPIC_AUTHORIZATION_FAILED, KafkaError.GROUP_AUTHORIZATION_FAILED):
            raise BrokerError(f"cannot ask Kafka {what} ({error.str()}); grant Read on it") from None
        raise BrokerAwayError(f"Kafka does not answer when asked {what} ({error.str()})") from None
