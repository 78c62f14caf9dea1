"""Whether the cluster lets this worker assign stories. A deployment may have been set up without them."""

import logging

from confluent_kafka import Consumer, KafkaError, KafkaException, TopicPartition
from confluent_kafka.admin import AclOperation, AdminClient

from newsieve.errors import ConfigurationError
from newsieve.runtime.kafka.config import READING, client
from newsieve.runtime.layout import Layout
from newsieve.service.clients import client_config
from newsieve.service.fitness import check_configs, replicas_of
from newsieve.service.settings import KafkaSettings
from newsieve.service.topics import describe, ensure

log = logging.getLogger(__name__)
_PATIENCE = 10.0


def prepare_stories(admin: AdminClient, settings: KafkaSettings, onward: Layout) -> Layout | None:
    """None, with one line in the log, if the cluster is not set up for them: the rest works without."""
    names = settings.names
    try:
        for name in (names.articles, names.stories_changelog):
            if (*names.topics, *names.story_topics).count(name) > 1 or names.stories in (
                names.sentences,
                names.changelog,
            ):
                raise ConfigurationError("a name is taken twice; set --articles-topic or --stories-topic")
        replicas = settings.replication_factor or replicas_of(describe(admin, names.sentences))
        for name, partitions in zip(names.story_topics, (1, 1, onward.partitions), strict=True):
            count = ensure(admin, settings, [name], partitions, replicas, _PATIENCE)[name]
            if count != partitions and name != names.stories:
                raise ConfigurationError(
                    f"{name} has {count} partitions, and must have one to give the order"
                )
        read, write = AclOperation.READ, AclOperation.WRITE
        needs = [(names.articles, read), *((names.stories_changelog, each) for each in (read, write))]
        for name, operation in (*needs, (names.stories, write), (names.sentences, write)):
            if (allowed := describe(admin, name).authorized_operations) and operation not in allowed:
                raise ConfigurationError(f"grant {operation.name.capitalize()} on {name}")
        _check_group(settings)
        check_configs(admin, names, names.story_topics)
    except ConfigurationError as error:
        log.warning("assigning no stories, so %s is not read: %s", names.articles, error)
        return None
    input_id, changelog_id = (str(describe(admin, name).topic_id) for name in names.story_topics[:2])
    return onward._replace(partitions=1, input_id=input_id, changelog_id=changelog_id, onward=onward)


def _check_group(settings: KafkaSettings) -> None:
    names = settings.names
    asker = client(Consumer, client_config(settings), READING, {"group.id": names.stories_group})
    try:
        asker.committed([TopicPartition(names.articles, 0)], _PATIENCE)
    except KafkaException as error:  # the runtime waits out any other
        if error.args[0].code() == KafkaError.GROUP_AUTHORIZATION_FAILED:
            raise ConfigurationError(f"grant Read on the group {names.stories_group}") from None
    finally:
        asker.close()
