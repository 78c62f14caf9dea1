"""`newsieve publish`."""

from collections import Counter
from time import monotonic
from typing import Any

import click

from newsieve.cli.console import progress
from newsieve.cli.inputs import SOURCE, Inputs
from newsieve.cli.options import field_option, setting_options
from newsieve.contract.events import check_language
from newsieve.errors import BrokerError, EventError
from newsieve.kafka.settings import KafkaSettings
from newsieve.report.tally import counted
from newsieve.settings import FetchingSettings, load_settings
from newsieve.sources.reading import Place


def _language(_context: click.Context, _option: click.Parameter, tag: str | None) -> str | None:
    try:
        return None if tag is None else check_language(tag)
    except EventError as error:
        raise click.BadParameter(str(error)) from None


@click.command("publish")
@click.argument("sources", type=SOURCE, nargs=-1, required=True)
@click.option("--lang", callback=_language, help="Sent in events with no `lang`; unset, the worker decides.")
@click.option("--every", type=float, metavar="SECONDS", help="Poll the addresses this often, until Ctrl-C.")
@field_option()
@setting_options(FetchingSettings)
@setting_options(KafkaSettings)
def command(
    sources: tuple[Place, ...],
    lang: str | None,
    every: float | None,
    field: tuple[str, ...] | None,
    user_agent: str | None,
    **given: Any,
) -> None:
    """Send the events of files and feeds to Kafka.

    SOURCES are what `score` takes. An article with no topic goes to `articles`, to be assigned a
    story, and so does any event of an assigned story. The rest go to `sentences`.

    A bad line is reported and not sent, and the exit status is then 1.
    If Kafka fails part-way, each topic has its events up to some point. An event that is sent
    again needs an `id` or a `doc_id` to count as a redelivery.

    \b
    Example:
      newsieve publish news.jsonl --broker localhost:9092
      newsieve publish https://example.org/feed.rss --every 300
    """
    from newsieve.demo.room import MARK, Room
    from newsieve.kafka import clients
    from newsieve.kafka.admin.topics import ensure_input, partition_counts
    from newsieve.runtime.forwarding import home_partition

    settings = load_settings(KafkaSettings, given)
    source = Inputs(sources, lang, every, user_agent, field)
    sent, created = Counter[str](), []
    with progress(f"Connecting to {settings.broker}") as say:
        admin = clients.connect(settings)
        counts = partition_counts(admin, settings)
        sender, room = clients.sender(settings), Room(settings, counts) if MARK in counts else None
        reached: set[tuple[str, int]] = set()
        flushed = monotonic()
        source.stop_polling_on_signals()
        for events in source.rounds():
            for line, event in events:
                if room and not room.take(event):
                    sender.flush()
                    raise BrokerError(
                        "the demo's broker is full, and would drop records. It has taken "
                        f"{counted(sent.total(), 'event')}, and not the rest; use `newsieve serve`, or Kafka"
                    )
                record = settings.names.addressed(event, line.encode(lang))
                if record.topic not in counts:
                    counts[record.topic] = ensure_input(admin, settings, record.topic)
                    created.append(record.topic)
                sender.send(*record)
                sent[record.topic] += 1
                home = record.topic, home_partition(event.topic, counts[record.topic])
                # Until a partition knows this producer, it would let an event overtake a refused one.
                if home not in reached or monotonic() - flushed > 0.5:
                    sender.flush()
                    reached.add(home)
                    flushed = monotonic()
                    say(f"{sent.total():,} events sent")
            sender.flush()
            say(f"{sent.total():,} events sent")
    for name, count in sent.items():
        is_new = ", a new Kafka topic that no worker reads yet" if name in created else ""
        click.echo(f"Published {counted(count, 'event')} to {name}{is_new}.", err=True)
    if not sent:
        click.echo("Published 0 events.", err=True)
    source.exit_if_any_failed()
