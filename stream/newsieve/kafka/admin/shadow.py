"""A shadow's Kafka topics. It shares the live input, and reads the live changelog once."""

from confluent_kafka.admin import AclOperation, AdminClient

from newsieve.kafka.admin.story_topics import check_permission, prepare_developments
from newsieve.kafka.admin.topics import find_layout, prepare
from newsieve.kafka.settings import OutputSettings
from newsieve.runtime.layout import Layout


def prepare_shadow(admin: AdminClient, settings: OutputSettings) -> Layout:
    live = find_layout(admin, settings.model_copy(update={"shadow": ""}))
    check_permission(admin, AclOperation.READ, live.input, live.changelog)
    return prepare_developments(admin, settings, prepare(admin, settings))._replace(live=live)
