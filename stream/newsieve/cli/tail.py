"""`newsieve tail`."""

import sys
import time
from typing import Any

import click

from newsieve.cli.console import QuietConsole, complain
from newsieve.cli.options import setting_options
from newsieve.errors import BrokerError
from newsieve.report.feed import Feed
from newsieve.report.terminal import json_line
from newsieve.service.settings import KafkaSettings
from newsieve.settings import load_settings


@click.command("tail")
@click.option(
    "--from-beginning", is_flag=True, help="Start at the oldest score, not at each partition's last ten."
)
@click.option("--follow/--no-follow", default=True, help="Wait for more, or stop at the present end.")
@click.option("--topic", "topics", multiple=True, help="Show only this topic (a story, not a Kafka topic).")
@click.option("--only-new", is_flag=True, help="Leave out repeats and boilerplate.")
@click.option("--stories", is_flag=True, help="Follow developments and merges, in place of scores.")
@click.option("--json", "as_json", is_flag=True, help="Write JSON Lines on a terminal too.")
@setting_options(KafkaSettings)
def command(
    from_beginning: bool,
    follow: bool,
    topics: tuple[str, ...],
    only_new: bool,
    stories: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Follow the scores, or the story events, on Kafka.

    Shows a feed on a terminal, and writes JSON Lines anywhere else.

    \b
    Example:
      newsieve tail --broker localhost:9092 --from-beginning --only-new
      newsieve tail --stories
    """
    from newsieve.service.clients import connect
    from newsieve.service.following import Follower
    from newsieve.service.topics import partition_counts

    settings = load_settings(KafkaSettings, given)
    source, admin = settings.names.stories if stories else settings.names.scores, connect(settings)
    if source not in (counts := partition_counts(admin, settings)):
        absent = f"cannot see the Kafka topic {source}; start a worker, or check --namespace and permissions"
        if not follow:
            raise BrokerError(absent)
        complain(f"{absent}. Waiting for it.")
        from_beginning = True
        while source not in (counts := partition_counts(admin, settings)):
            time.sleep(0.5)
    follower = Follower(settings, {source: counts[source]}, None if from_beginning else 10)
    feed = Feed(QuietConsole()) if sys.stdout.isatty() and not as_json else None
    for output, _ in follower.follow() if follow else follower.catch_up():
        if stories:  # outputs may share a Kafka topic
            is_wanted = output["type"] not in ("sentence", "document")
        else:
            is_wanted = output["type"] == "sentence" and (output["novel"] or not only_new)
        if not is_wanted or (topics and output["topic"] not in topics):
            continue
        if feed:
            feed.show(output)
        else:
            sys.stdout.buffer.write(json_line(output))
            sys.stdout.buffer.flush()
