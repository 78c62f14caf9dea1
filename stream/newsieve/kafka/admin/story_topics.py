"""Whether the cluster lets this worker publish developments and assign stories. It may predate both."""

import logging
from contextlib import closing

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import AclOperation, AdminClient

from newsieve.errors import ConfigurationError
from newsieve.kafka.admin.topic_configs import check_configs, replicas_of
from newsieve.kafka.admin.topics import describe, ensure, partition_counts
from newsieve.kafka.clients import client_config
from newsieve.kafka.config import READING, client
from newsieve.kafka.settings import KafkaSettings
from newsieve.runtime.layout import Layout, Names

log = logging.getLogger(__name__)
_PATIENCE = 10.0


def prepare_developments(admin: AdminClient, settings: KafkaSettings, layout: Layout) -> Layout:
    """If they are off, one line in the log says why."""
    try:
        _prepare_story_events(admin, settings, layout.partitions)
    except ConfigurationError as error:
        log.warning("publishing no developments, and no receipts for erasures: %s", error)
        return layout._replace(has_story_events=False)
    return layout


def prepare_stories(admin: AdminClient, settings: KafkaSettings, onward: Layout) -> Layout | None:
    """None, with one line in the log, if the cluster is not set up for them: the rest works without."""
    names = settings.names
    try:
        _check_names(names, *names.inputs, *names.changelogs)
        replicas = _replicas(admin, settings)
        for name in (names.articles, names.stories_changelog):
            if (count := ensure(admin, settings, [name], 1, replicas, _PATIENCE)[name]) != 1:
                raise ConfigurationError(
                    f"{name} has {count} partitions, and must have one to give the order"
                )
        if not onward.has_story_events:
            raise ConfigurationError(f"merges go to {names.stories}, as developments do")
        check_permission(admin, AclOperation.READ, names.articles, names.stories_changelog)
        check_permission(admin, AclOperation.WRITE, names.stories_changelog, names.sentences)
        _check_group(settings)
        check_configs(admin, names, [names.articles, names.stories_changelog])
    except ConfigurationError as error:
        log.warning("assigning no stories, so %s is not read: %s", names.articles, error)
        return None
    return _layout(admin, onward)


def find_stories(admin: AdminClient, settings: KafkaSettings, onward: Layout) -> Layout | None:
    """None if they have never been assigned here. It creates nothing."""
    names = settings.names
    is_there = {names.articles, names.stories_changelog} <= partition_counts(admin, settings).keys()
    return _layout(admin, onward) if is_there else None


def _layout(admin: AdminClient, onward: Layout) -> Layout:
    names = onward.names
    input_id, changelog_id = (
        str(describe(admin, name).topic_id) for name in (names.articles, names.stories_changelog)
    )
    return onward._replace(partitions=1, input_id=input_id, changelog_id=changelog_id, onward=onward)


def _prepare_story_events(admin: AdminClient, settings: KafkaSettings, partitions: int) -> None:
    names = settings.names
    _check_names(names, *{names.stories} & {*names.inputs, *names.changelogs})
    ensure(admin, settings, [names.stories], partitions, _replicas(admin, settings), _PATIENCE)
    check_permission(admin, AclOperation.WRITE, names.stories)
    check_configs(admin, names, [names.stories])


def _replicas(admin: AdminClient, settings: KafkaSettings) -> int:
    return settings.replication_factor or replicas_of(describe(admin, settings.names.sentences))


def _check_names(names: Names, *unshared: str) -> None:
    """Outputs may share a Kafka topic. An input or a changelog may not."""
    for name in unshared:
        if [*names.topics, *names.story_topics].count(name) > 1:
            raise ConfigurationError(
                f"the name {name} is taken twice; set --articles-topic or --stories-topic"
            )


def check_permission(admin: AdminClient, operation: AclOperation, *topics: str) -> None:
    """A broker may not tell them. A missing one then ends the worker, with the same advice."""
    for name in topics:
        if (allowed := describe(admin, name).authorized_operations) and operation not in allowed:
            raise ConfigurationError(f"grant {operation.name.capitalize()} on {name}")


def _check_group(settings: KafkaSettings) -> None:
    """A coordinator that is only slow is left for the runtime to wait for."""
    names = settings.names
    with closing(
        client(Consumer, client_config(settings), READING, {"group.id": names.stories_group})
    ) as asker:
        for _ in range(int(_PATIENCE)):
            try:
                asker.committed([TopicPartition(names.articles, 0)], 1)
                return
            except KafkaException as failure:  # a refusal to name the coordinator comes only as a message
                errors = [failure.args[0], *(message.error() for message in asker.consume(100, 0))]
            if any(error and error.code() == KafkaError.GROUP_AUTHORIZATION_FAILED for error in errors):
                raise ConfigurationError(f"grant Read on the group {names.stories_group}")
