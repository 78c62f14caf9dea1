"""Each stage's layout on a cluster. Whatever a deployment lacks there is an error that names the cure."""

from collections.abc import Iterator
from contextlib import contextmanager

from confluent_kafka.admin import AclOperation, AdminClient

from newsieve.errors import ConfigurationError, MissingTopicError
from newsieve.kafka.admin.topic_configs import check_configs, replicas_of
from newsieve.kafka.admin.topics import describe, ensure, ensure_input, partition_counts
from newsieve.kafka.settings import KafkaSettings, OutputSettings
from newsieve.runtime.forwarding import outside_origin
from newsieve.runtime.layout import MARGIN, PRODUCER_LIMIT, IntakeLayout, Layout


def prepare(admin: AdminClient, settings: KafkaSettings) -> tuple[Layout, Layout]:
    """The novelty stage's and the stories stage's. It creates the Kafka topics that are missing."""
    names = settings.names
    with _naming_all_missing(admin, settings, *names.topics, *names.story_topics):
        novelty = _prepare_novelty(admin, settings)
        counts = ensure(admin, settings, names.story_topics, 1, _replicas(admin, settings))
    for name in names.story_topics:
        if counts[name] != 1:
            other = ", or name another with --articles-topic" * (name == names.articles)
            raise ConfigurationError(
                f"{name} has {counts[name]} partitions, and must have one to give the order; create it again "
                f"with one{other}"
            )
    _check_permission(admin, AclOperation.READ, *names.story_topics)
    _check_permission(admin, AclOperation.WRITE, names.stories_changelog, names.sentences)
    room = check_configs(admin, names, names.story_topics).get(names.articles, PRODUCER_LIMIT) - MARGIN
    return novelty, _stories_layout(admin, novelty)._replace(article_room=room)


def find_intake(
    admin: AdminClient, settings: KafkaSettings, topic: str, group: str, stories: Layout
) -> IntakeLayout:
    """It is someone else's, so it is never created, and its settings are not looked at."""
    assert stories.onward
    if topic not in partition_counts(admin, settings):
        raise ConfigurationError(
            f"cannot see the Kafka topic {topic}; check --intake-topic, which gets no namespace, "
            "and grant Read on it"
        )
    _check_permission(admin, AclOperation.READ, topic)
    _check_permission(admin, AclOperation.WRITE, stories.input)
    topic_id = str(describe(admin, topic).topic_id)
    return IntakeLayout(
        topic=topic,
        topic_id=topic_id,
        group=group or f"{settings.prefix}newsieve-intake",
        origin=outside_origin(f"{topic} {topic_id} {group}"),  # with no namespace, so that it outlasts a move
        novelty=stories.onward,
        stories=stories,
    )


def prepare_shadow(admin: AdminClient, settings: OutputSettings) -> Layout:
    """A shadow shares the live input, reads the live changelog once, and assigns no stories."""
    live, *_ = find(admin, settings.model_copy(update={"shadow": ""}))
    _check_permission(admin, AclOperation.READ, live.input, live.changelog)
    with _naming_all_missing(admin, settings, *settings.names.topics):
        return _prepare_novelty(admin, settings)._replace(live=live)


def find(admin: AdminClient, settings: KafkaSettings) -> list[Layout]:
    """Of each stage that has stored anything here, the novelty stage first. It creates nothing."""
    names, counts = settings.names, partition_counts(admin, settings)
    for name in (names.sentences, names.changelog):
        if name not in counts:
            raise ConfigurationError(
                f"cannot see the Kafka topic {name}, so no worker has run here; check --namespace and "
                "permissions"
            )
    novelty = Layout(names, counts[names.changelog], *_ids(admin, names.sentences, names.changelog))
    return [novelty, _stories_layout(admin, novelty)] if counts.keys() >= {*names.story_topics} else [novelty]


def _prepare_novelty(admin: AdminClient, settings: KafkaSettings) -> Layout:
    names = settings.names
    partitions = ensure_input(admin, settings, names.sentences)
    counts = ensure(admin, settings, names.topics, partitions, _replicas(admin, settings))
    if counts[names.changelog] != partitions:
        raise ConfigurationError(
            f"{names.sentences} has {partitions} partitions and {names.changelog} has "
            f"{counts[names.changelog]}, but they must match: if the changelog is empty, delete it or "
            f"create it again with {partitions}; if not, move to a new NEWSIEVE_NAMESPACE with "
            "`newsieve state`"
        )
    _check_permission(admin, AclOperation.WRITE, names.stories)  # or the first development would stop it
    limits = check_configs(admin, names, names.topics)
    return Layout(
        names,
        partitions,
        *_ids(admin, names.sentences, names.changelog),
        forward_room=limits.get(names.sentences, PRODUCER_LIMIT) - MARGIN,
        dead_letter_room=limits.get(names.dead_letters, PRODUCER_LIMIT) - MARGIN,
    )


@contextmanager
def _naming_all_missing(admin: AdminClient, settings: KafkaSettings, *needed: str) -> Iterator[None]:
    """So that an operator has to ask for them only once."""
    try:
        yield
    except MissingTopicError as error:
        missing = sorted(set(needed) - partition_counts(admin, settings).keys())
        raise MissingTopicError(f"{error}. Missing: {', '.join(missing)}") from None


def _stories_layout(admin: AdminClient, novelty: Layout) -> Layout:
    input_id, changelog_id = _ids(admin, *novelty.names.story_topics)
    return novelty._replace(partitions=1, input_id=input_id, changelog_id=changelog_id, onward=novelty)


def _ids(admin: AdminClient, input_topic: str, changelog: str) -> tuple[str, str]:
    return str(describe(admin, input_topic).topic_id), str(describe(admin, changelog).topic_id)


def _replicas(admin: AdminClient, settings: KafkaSettings) -> int:
    return settings.replication_factor or replicas_of(describe(admin, settings.names.sentences))


def _check_permission(admin: AdminClient, operation: AclOperation, *topics: str) -> None:
    """A broker may not tell them. A missing one then ends the worker later, with the same advice."""
    for name in topics:
        if (allowed := describe(admin, name).authorized_operations) and operation not in allowed:
            raise ConfigurationError(f"a permission is missing; grant {operation.name.title()} on {name}")
