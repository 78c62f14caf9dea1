"""Creating the service's Kafka topics, and refusing ones that would lose data."""

import logging
import time
from collections.abc import Iterable

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AdminClient, ConfigResource, NewTopic, ResourceType

from newsieve.errors import BrokerError, ConfigurationError
from newsieve.runtime.layout import MARGIN, PRODUCER_LIMIT, Layout, Names
from newsieve.service.settings import KafkaSettings

log = logging.getLogger(__name__)

SMALLEST_MESSAGE_LIMIT = 256 * 1024  # no output or journal record is larger
_HOUR = 3_600_000


def prepare(admin: AdminClient, settings: KafkaSettings) -> Layout:
    names = settings.names
    partitions = ensure_topics(admin, settings, [names.sentences])[names.sentences]
    counts = ensure_topics(admin, settings, names.topics, partitions)
    if counts[names.changelog] != partitions:
        raise ConfigurationError(
            f"{names.sentences} has {partitions} partitions and {names.changelog} has "
            f"{counts[names.changelog]}, but they must match: if the changelog is empty, delete it or "
            f"create it again with {partitions}; if not, move to a new NEWSIEVE_NAMESPACE"
        )
    limits = _check_configs(admin, names)
    input_id, changelog_id = (_topic_id(admin, name) for name in (names.sentences, names.changelog))
    forward, dead_letter = (
        limits.get(name, PRODUCER_LIMIT) for name in (names.sentences, names.dead_letters)
    )
    return Layout(names, partitions, input_id, changelog_id, forward - MARGIN, dead_letter - MARGIN)


def _topic_id(admin: AdminClient, name: str) -> str:
    try:
        return str(admin.describe_topics(TopicCollection([name]))[name].result().topic_id)
    except KafkaException as error:
        raise BrokerError(f"cannot look at {name}: {error.args[0].str()}") from None


def partition_counts(admin: AdminClient, settings: KafkaSettings) -> dict[str, int]:
    """Of every Kafka topic that this client may see."""
    try:
        found = admin.list_topics(timeout=settings.connect_seconds).topics
    except KafkaException as error:
        raise BrokerError(f"cannot list the Kafka topics: {error.args[0].str()}") from None
    return {name: len(topic.partitions) for name, topic in found.items() if topic.partitions}


def ensure_topics(
    admin: AdminClient, settings: KafkaSettings, wanted: Iterable[str], partitions: int | None = None
) -> dict[str, int]:
    """Create those that are missing. Returns every Kafka topic's partition count."""
    wanted = set(wanted)
    deadline = time.monotonic() + 30
    asked = False
    while True:
        counts = partition_counts(admin, settings)
        missing = sorted(wanted - counts.keys())
        if not missing:
            return counts
        if time.monotonic() > deadline:
            raise BrokerError(f"Kafka did not list {', '.join(missing)}; grant Describe on each")
        if not asked:
            _create(admin, settings, missing, partitions or settings.partitions)
            asked = True
        time.sleep(0.1)


def _create(admin: AdminClient, settings: KafkaSettings, missing: list[str], partitions: int) -> None:
    configs = {
        settings.names.sentences: {"message.timestamp.type": "LogAppendTime"},
        settings.names.changelog: {
            "cleanup.policy": "compact",
            "min.compaction.lag.ms": str(_HOUR),  # leaves alone what a recovering worker is about to read
            "max.compaction.lag.ms": str(24 * _HOUR),  # forgotten text leaves the disk by then
            "segment.bytes": str(128 * 2**20),
        },
    }
    replicas = settings.replication_factor or -1
    requests = [NewTopic(name, partitions, replicas, config=configs.get(name, {})) for name in missing]
    for name, created in admin.create_topics(requests).items():
        try:
            created.result()
            log.info("created the Kafka topic %s with %d partitions", name, partitions)
        except KafkaException as error:
            if error.args[0].code() == KafkaError.INVALID_REPLICATION_FACTOR:
                raise ConfigurationError(
                    f"cannot create {name}; lower --replication-factor ({error.args[0].str()})"
                ) from None
            if error.args[0].code() != KafkaError.TOPIC_ALREADY_EXISTS:
                raise ConfigurationError(
                    f"cannot see or create the Kafka topic {name} ({error.args[0].str()}); have it created "
                    f"and grant access to it (docs/configuration.md). Missing: {', '.join(missing)}"
                ) from None


def _check_configs(admin: AdminClient, names: Names) -> dict[str, int]:
    """Returns the size limit of each Kafka topic whose settings may be read."""
    limits = {}
    resources = [ConfigResource(ResourceType.TOPIC, name) for name in set(names.topics)]
    for resource, described in admin.describe_configs(resources).items():
        name = resource.name
        try:
            config = {key: entry.value for key, entry in described.result().items()}
        except KafkaException as error:
            log.warning(
                "cannot check the settings of %s (%s); grant DescribeConfigs", name, error.args[0].str()
            )
            continue
        policy = config["cleanup.policy"]
        if name == names.changelog and policy != "compact":
            raise ConfigurationError(
                f"{name} has cleanup.policy={policy}, which loses contexts; set cleanup.policy=compact"
            )
        if name != names.changelog and "compact" in policy:
            raise ConfigurationError(
                f"{name} is compacted, which drops all but a topic's last event; set cleanup.policy=delete"
            )
        limits[name] = min(int(config["max.message.bytes"]), PRODUCER_LIMIT)
        if limits[name] < SMALLEST_MESSAGE_LIMIT:
            raise ConfigurationError(
                f"{name} takes only small records; set max.message.bytes={SMALLEST_MESSAGE_LIMIT} or more"
            )
        if name == names.sentences and config["message.timestamp.type"] != "LogAppendTime":
            log.info(
                "publishers set the timestamps on %s, so topics expire only with "
                "NEWSIEVE_TRUST_PUBLISHER_TIME or message.timestamp.type=LogAppendTime",
                name,
            )
    return limits
