"""librdkafka's settings: those that the guarantees rest on, and how a client is made of the rest."""

import logging
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from confluent_kafka import KafkaError, KafkaException

from newsieve.errors import ConfigurationError
from newsieve.kafka.reminders import Reminders

log = logging.getLogger(__name__)
C = TypeVar("C")
_UNHEARD = logging.Logger("librdkafka", logging.CRITICAL + 1)  # or a fatal error is printed, then raised
_SIGN_INS = Reminders()

SENDING = {
    "acks": "all",
    "enable.idempotence": True,
    "enable.gapless.guarantee": True,  # a refusal stops the producer
    "message.timeout.ms": 0,  # it would drop the oldest and send the rest; the sender keeps the time
    "partitioner": "murmur2_random",
    "delivery.report.only.error": True,
}
READING = {
    "enable.auto.commit": False,
    "isolation.level": "read_committed",
    "auto.offset.reset": "earliest",
    "enable.partition.eof": True,  # the only sign of aborted or compacted records at the end
}
JOINING = {"group.protocol": "classic", "partition.assignment.strategy": "cooperative-sticky"}
# With librdkafka's other names for them, those that are right only if left alone, and confluent-kafka's own.
RESERVED = frozenset([*SENDING, *READING, *JOINING]) | {
    "request.required.acks",
    "delivery.timeout.ms",
    "auto.commit.enable",
    "retries",
    "message.send.max.retries",
    "queuing.strategy",
    "transactional.id",
    "group.id",
    "allow.auto.create.topics",
    "bootstrap.servers",
    "metadata.broker.list",
    "logger",
    "default.topic.config",
}
_DEFAULTS = {
    "client.id": "newsieve",
    "allow.auto.create.topics": False,
    "enable.metrics.push": False,
    "socket.nagle.disable": True,
    # A frozen broker keeps its connections open. Only these end a request to it, and find the new leader.
    "socket.timeout.ms": 6000,
    "socket.connection.setup.timeout.ms": 6000,
    "topic.metadata.refresh.interval.ms": 3000,
    "metadata.max.age.ms": 900_000,  # or it would follow the line above
}


def explain(error: KafkaError) -> str:
    """librdkafka's words, without the part of a setting that it may quote."""
    return error.str().partition(" beginning at: ")[0]


def is_tls(error: KafkaError) -> bool:
    """TLS 1.3 refuses a client's certificate only after the handshake, as a transport error."""
    return error.code() == KafkaError._SSL or "SSL alert" in error.str()


def is_fatal(error: KafkaError) -> bool:
    """A consumer reports it by a code, and without the flag."""
    return error.fatal() or error.code() == KafkaError._FATAL


def _on_error(error: KafkaError) -> None:
    """Clients retry by themselves. But credentials that have expired would pass for an absent broker."""
    if (error.code() == KafkaError._AUTHENTICATION or is_tls(error)) and _SIGN_INS.is_due():
        log.warning("cannot sign in to Kafka (%s); still trying", explain(error))
    else:
        log.debug("Kafka client: %s", explain(error))


def client(kind: Callable[[dict[str, Any]], C], *layers: Mapping[str, Any]) -> C:
    """A later layer wins, even if it calls a setting by another name."""
    config: dict[str, Any] = {"error_cb": _on_error}
    for layer in (_DEFAULTS, *layers):
        config = {name: value for name, value in config.items() if name not in layer} | dict(layer)
    if "debug" not in config:
        config = {"log_level": 0, "logger": _UNHEARD, **config}
    try:
        return kind(config)
    except KafkaException as error:
        said = explain(error.args[0])
        raise ConfigurationError(
            f"cannot set up a Kafka client ({said}); check the NEWSIEVE_LIBRDKAFKA_* variables"
        ) from None
