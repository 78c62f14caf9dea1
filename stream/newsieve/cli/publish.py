"""`newsieve publish`."""

from pathlib import Path
from time import monotonic
from typing import Any

import click
import orjson

from newsieve.cli.console import progress
from newsieve.cli.inputs import FILE, EventFile
from newsieve.cli.options import setting_options
from newsieve.service.settings import KafkaSettings
from newsieve.settings import load_settings


@click.command("publish")
@click.argument("file", type=FILE)
@setting_options(KafkaSettings)
def command(file: Path, **given: Any) -> None:
    """Send a file's events to Kafka.

    FILE is what `score` takes. A bad line is reported and not sent, and the exit status is then 1.
    If Kafka fails part-way, each topic has its events up to some point. An event that is sent
    again needs an `id` or a `doc_id` to count as a redelivery.

    \b
    Example:
      newsieve publish news.jsonl --broker localhost:9092
    """
    from newsieve.runtime.forwarding import home_partition
    from newsieve.service import clients
    from newsieve.service.topics import ensure_input, partition_counts

    settings = load_settings(KafkaSettings, given)
    destination = settings.names.sentences
    source = EventFile(file, "en")
    sent = 0
    with progress(f"Connecting to {settings.broker}") as say:
        admin = clients.connect(settings)
        counts = partition_counts(admin, settings)
        is_new = destination not in counts
        partitions = ensure_input(admin, settings) if is_new else counts[destination]
        sender = clients.sender(settings)
        reached: set[int] = set()
        flushed = monotonic()
        for sent, (line, event) in enumerate(source, 1):
            sender.send(destination, event.topic.encode(), orjson.dumps(line.fields))
            home = home_partition(event.topic, partitions)
            # Until a partition knows this producer, it would let an event overtake a refused one.
            if home not in reached or monotonic() - flushed > 0.5:
                sender.flush()
                reached.add(home)
                flushed = monotonic()
                say(f"{sent:,} events sent")
        sender.flush()
    created = ", a new Kafka topic that no worker reads yet" if is_new else ""
    click.echo(f"Published {sent:,} event{'s' * (sent != 1)} to {destination}{created}.", err=True)
    source.exit_if_any_failed()
