"""Whether the Kafka topics are set up to keep what they are given."""

import logging
import time
from collections.abc import Iterable, Mapping, Sequence

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient, ConfigResource, ResourceType, TopicDescription

from newsieve.errors import ConfigurationError
from newsieve.runtime.layout import PRODUCER_LIMIT, Names

log = logging.getLogger(__name__)
SMALLEST_MESSAGE_LIMIT = 256 * 1024  # no output or journal record is larger


def configs_of(
    admin: AdminClient, topics: Iterable[str]
) -> tuple[dict[str, dict[str, str]], dict[str, KafkaError]]:
    """The settings that the broker gives, and for each other Kafka topic why it gives none."""
    configs, refusals = {}, {}
    resources = [ConfigResource(ResourceType.TOPIC, name) for name in set(topics)]
    for resource, described in admin.describe_configs(resources, request_timeout=10).items():
        try:
            entries = described.result().items()
            configs[resource.name] = {key: entry.value for key, entry in entries if entry.value}
        except KafkaException as error:
            refusals[resource.name] = error.args[0]
    return configs, refusals


def check_configs(admin: AdminClient, names: Names, topics: Sequence[str]) -> dict[str, int]:
    """Refuse a Kafka topic that would lose data. Returns the size limit of each that may be checked."""
    for _ in range(50):  # the broker that is asked may not have heard of a new one yet
        configs, refusals = configs_of(admin, topics)
        if all(refusal.code() != KafkaError.UNKNOWN_TOPIC_OR_PART for refusal in refusals.values()):
            break
        time.sleep(0.1)
    for name, refusal in refusals.items():
        log.warning("cannot check the settings of %s (%s); grant DescribeConfigs", name, refusal.str())
    limits = {}
    for name, config in configs.items():
        policy = config.get("cleanup.policy", "").lower()
        if name in names.changelogs and not policy:
            log.warning("Kafka does not give the cleanup.policy of %s; make sure that it is compact", name)
        elif name in names.changelogs and policy != "compact":
            raise ConfigurationError(
                f"{name} has cleanup.policy={policy}, which loses contexts; set cleanup.policy=compact"
            )
        elif name not in names.changelogs and "compact" in policy:
            raise ConfigurationError(
                f"{name} is compacted, which drops all but a topic's last event; set cleanup.policy=delete"
            )
        limits[name] = min(int(config.get("max.message.bytes", PRODUCER_LIMIT)), PRODUCER_LIMIT)
        if limits[name] < SMALLEST_MESSAGE_LIMIT:
            raise ConfigurationError(
                f"{name} takes only small records; set max.message.bytes={SMALLEST_MESSAGE_LIMIT} or more"
            )
        if name in names.inputs and config.get("message.timestamp.type") == "CreateTime":
            log.info(
                "publishers set the timestamps on %s, so topics expire only with "
                "NEWSIEVE_TRUST_PUBLISHER_TIME or message.timestamp.type=LogAppendTime",
                name,
            )
    return limits


def replicas_of(topic: TopicDescription) -> int:
    """The fewest, since a partition that is being moved has more for a while."""
    return min((len(partition.replicas) for partition in topic.partitions), default=0)


def weaknesses(replicas: int, brokers: int, config: Mapping[str, str]) -> list[str]:
    """How a changelog is less safe than its cluster allows, each with the cure."""
    found = []
    if (policy := config.get("cleanup.policy", "compact").lower()) != "compact":
        found.append(f"cleanup.policy={policy} deletes old records; set cleanup.policy=compact")
    if 0 < replicas < (possible := min(brokers, 3)):
        found.append(f"its replication factor is {replicas} on {brokers} brokers; reassign it to {possible}")
    if replicas >= 3 and config.get("min.insync.replicas") == "1":
        found.append("one replica may acknowledge a write; set min.insync.replicas=2")
    if replicas > 1 and config.get("unclean.leader.election.enable", "").lower() == "true":
        found.append("a replica that is behind may lead; set unclean.leader.election.enable=false")
    return found
