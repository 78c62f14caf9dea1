"""Finding the service's Kafka topics, and creating those that are missing."""

import logging
import time
from collections.abc import Iterable

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AdminClient, NewTopic, TopicDescription

from newsieve.errors import BrokerError, ConfigurationError, MissingTopicError
from newsieve.kafka.admin.topic_configs import configs_of
from newsieve.kafka.settings import KafkaSettings

log = logging.getLogger(__name__)
_HOUR = 3_600_000
# A managed broker may refuse any of these, and scores are right without them.
_OPTIONAL = {
    "input": {"message.timestamp.type": "LogAppendTime"},
    "changelog": {
        "min.compaction.lag.ms": str(_HOUR),  # leaves alone what a recovering worker is about to read
        "max.compaction.lag.ms": str(24 * _HOUR),  # forgotten text leaves the disk by then
        "segment.bytes": str(128 * 2**20),
    },
}
_ABOUT_SETTINGS = (KafkaError.INVALID_CONFIG, KafkaError.POLICY_VIOLATION, KafkaError.INVALID_REQUEST)


def ensure_input(admin: AdminClient, settings: KafkaSettings, name: str) -> int:
    """Returns its partition count."""
    partitions = settings.partitions if name == settings.names.sentences else 1
    return ensure(admin, settings, [name], partitions, settings.replication_factor or 0)[name]


def partition_counts(admin: AdminClient, settings: KafkaSettings) -> dict[str, int]:
    """Of every Kafka topic that this client may see."""
    try:
        found = admin.list_topics(timeout=settings.connect_seconds).topics
    except KafkaException as error:
        raise BrokerError(f"cannot list the Kafka topics: {error.args[0].str()}") from None
    return {name: len(topic.partitions) for name, topic in found.items() if topic.partitions}


def describe(admin: AdminClient, name: str) -> TopicDescription:
    deadline = time.monotonic() + 10
    while True:
        try:
            asked = admin.describe_topics(TopicCollection([name]), include_authorized_operations=True)
            described: TopicDescription = asked[name].result()
            return described
        except KafkaException as error:
            # The broker that is asked may hear of a new Kafka topic later than the one that listed it.
            if error.args[0].code() != KafkaError.UNKNOWN_TOPIC_OR_PART or time.monotonic() > deadline:
                raise BrokerError(f"cannot look at {name}: {error.args[0].str()}") from None
        time.sleep(0.1)


def ensure(
    admin: AdminClient,
    settings: KafkaSettings,
    wanted: Iterable[str],
    partitions: int,
    replicas: int,
) -> dict[str, int]:
    """With 0 replicas, the broker chooses. Returns every Kafka topic's partition count."""
    counts = partition_counts(admin, settings)
    missing = sorted(set(wanted) - counts.keys())
    for name in missing:
        try:
            _create(admin, name, partitions, replicas, *_config_for(admin, settings, name, replicas))
        except KafkaException as failure:
            error = failure.args[0]
            if error.code() == KafkaError.INVALID_REPLICATION_FACTOR:
                raise ConfigurationError(
                    f"cannot create {name}; start the brokers that are down, or lower --replication-factor "
                    f"({error.str()})"
                ) from None
            if error.code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise MissingTopicError(
                    f"cannot see or create the Kafka topic {name} ({error.str()}); have it created "
                    "and grant access to it (docs/guides/kafka.md)"
                ) from None
    deadline = time.monotonic() + 30
    while unlisted := [name for name in missing if name not in counts]:
        if time.monotonic() > deadline:
            raise ConfigurationError(f"Kafka did not list {', '.join(unlisted)}; grant Describe on each")
        time.sleep(0.1)
        counts = partition_counts(admin, settings)
    return counts


def _config_for(
    admin: AdminClient, settings: KafkaSettings, name: str, replicas: int
) -> tuple[dict[str, str], dict[str, str]]:
    """What a Kafka topic must have, and what it had better."""
    names = settings.names
    if name not in names.changelogs:
        return {}, _OPTIONAL["input"] if name in names.inputs else {}
    optional = _OPTIONAL["changelog"]
    if replicas >= 3:
        of_input, _ = configs_of(admin, [names.sentences])
        in_sync = int(of_input.get(names.sentences, {}).get("min.insync.replicas", 2))
        optional = optional | {"min.insync.replicas": str(min(max(in_sync, 2), replicas))}
    return {"cleanup.policy": "compact"}, optional


def _create(
    admin: AdminClient,
    name: str,
    partitions: int,
    replicas: int,
    required: dict[str, str],
    optional: dict[str, str],
) -> None:
    try:
        request = NewTopic(name, partitions, replicas or -1, config=required | optional)
        admin.create_topics([request])[name].result()
    except KafkaException as failure:
        error = failure.args[0]
        if not optional or error.code() not in _ABOUT_SETTINGS:
            raise
        refused = [key for key in optional if key in error.str()] or list(optional)
        rest = {key: value for key, value in optional.items() if key not in refused}
        _create(admin, name, partitions, replicas, required, rest)
        log.warning("%s does without %s, which Kafka refused (%s)", name, ", ".join(refused), error.str())
    else:
        log.info("created the Kafka topic %s with %d partitions", name, partitions)
