"""`state export` and `state import` on a Kafka cluster."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient

from newsieve.errors import BrokerError, ConfigurationError, JournalError
from newsieve.kafka.admin.layouts import find, prepare
from newsieve.kafka.admin.topics import partition_counts
from newsieve.kafka.broker import KafkaBroker
from newsieve.kafka.clients import client_config, connect
from newsieve.kafka.corruption import Corruption, skips_in
from newsieve.kafka.settings import KafkaSettings, RecoverySettings
from newsieve.operations.moving import check_unused, export_stage, import_state, stage_of
from newsieve.operations.saving import saving_export
from newsieve.runtime.layout import Layout
from newsieve.state.exports import Export, ExportedHistory, StageClocks
from newsieve.state.store.folder import StateFolder

_SESSION_SECONDS = 10  # of a consumer that never joins


def export_to(path: Path, settings: RecoverySettings, say: Callable[[str], None]) -> Counter[str]:
    """Returns how many histories each stage has. `path` changes only once the export is complete."""
    admin = connect(settings)
    novelty, *_ = layouts = find(admin, settings)
    brokers = [_broker(settings, layout, Corruption(skips_in(settings.skip_corrupt))) for layout in layouts]
    times, read = {stage_of(layout): StageClocks() for layout in layouts}, Counter[str]()

    def ends() -> list[dict[int, int]]:
        _check_stopped(admin, layouts)
        return [
            broker.ends(name, range(layout.partitions))
            for broker, layout in zip(brokers, layouts, strict=True)
            for name in (layout.input, layout.changelog)
        ]

    def histories(scratch: Path) -> Iterator[ExportedHistory]:
        for broker, layout in zip(brokers, layouts, strict=True):
            folder = StateFolder(scratch, layout.changelog)
            for held in export_stage(broker, layout, folder, times[stage_of(layout)]):
                read[held.stage] += 1
                say(f"{read['novelty']:,} topics read")
                yield held

    before = ends()
    with saving_export(path, novelty.input, novelty.partitions, histories, times) as counts:
        if ends() != before:
            raise JournalError("a publisher or a worker wrote during the export; stop it, and export again")
    return counts


def import_from(export: Export, settings: KafkaSettings) -> Layout:
    """Unless the settings give a partition count, it is the input's if that exists, or else the export's."""
    admin = connect(settings)
    count = partition_counts(admin, settings).get(settings.names.sentences)
    if "partitions" not in settings.model_fields_set:
        settings = settings.model_copy(update={"partitions": export.about["partitions"]})
    elif count not in (None, settings.partitions):
        raise ConfigurationError(
            f"{settings.names.sentences} exists with {count} partitions, not {settings.partitions}; "
            "import into a new --namespace"
        )
    novelty, stories = prepare(admin, settings)
    layouts = {"novelty": novelty} | ({"stories": stories} if export.counts["stories"] else {})
    brokers = [_broker(settings, layout) for layout in layouts.values()]
    for broker, layout in zip(brokers, layouts.values(), strict=True):
        check_unused(broker, layout)
    import_state(brokers[0], layouts, export.histories, {stage: export.times[stage] for stage in layouts})
    return novelty


def _broker(settings: KafkaSettings, layout: Layout, corruption: Corruption | None = None) -> KafkaBroker:
    return KafkaBroker(
        client_config(settings), layout.group, _SESSION_SECONDS, settings.send_seconds, corruption
    )


def _check_stopped(admin: AdminClient, layouts: list[Layout]) -> None:
    groups = [layout.group for layout in layouts]
    for group, described in admin.describe_consumer_groups(groups, request_timeout=30).items():
        try:
            members = described.result().members
        except KafkaException as failure:
            if failure.args[0].code() == KafkaError.GROUP_ID_NOT_FOUND:
                continue
            raise BrokerError(f"cannot look at the group {group}: {failure.args[0].str()}") from None
        if members:
            raise JournalError(
                f"workers are still in the consumer group {group}; stop them first. One that was killed "
                "counts until its session ends"
            )
