"""`newsieve tail`."""

import sys
import time
from typing import Any

import click

from newsieve.cli.console import QuietConsole, complain
from newsieve.cli.options import setting_options
from newsieve.contract.outputs import STREAMS
from newsieve.errors import BrokerError, EventError, InputError
from newsieve.kafka.settings import OutputSettings
from newsieve.report.escaping import json_line
from newsieve.report.feed import Feed
from newsieve.runtime.broker import Decode
from newsieve.settings import load_settings


@click.command("tail")
@click.option(
    "--from-beginning", is_flag=True, help="Start at the oldest score, not at each partition's last ten."
)
@click.option("--follow/--no-follow", default=True, help="Wait for more, or stop at the present end.")
@click.option("--topic", "topics", multiple=True, help="Show only this topic (a story, not a Kafka topic).")
@click.option("--only-new", is_flag=True, help="Leave out repeats and boilerplate.")
@click.option("--stories", is_flag=True, help="Follow developments, merges and receipts, in place of scores.")
@click.option("--documents", is_flag=True, help="Follow articles' scores, in place of sentences'.")
@click.option("--probes", is_flag=True, help="Follow the answers to probes, in place of scores.")
@click.option(
    "--intake-topic", help="Follow this Kafka topic's records, decoded as a worker would decode them."
)
@click.option("--json", "as_json", is_flag=True, help="Write JSON Lines on a terminal too.")
@setting_options(OutputSettings)
def command(
    from_beginning: bool,
    follow: bool,
    topics: tuple[str, ...],
    only_new: bool,
    intake_topic: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Follow the scores, or other outputs, on Kafka.

    Shows a feed on a terminal, and writes JSON Lines anywhere else. --stories, --documents and
    --probes can be given together. A --scores-topic that holds other outputs shows those.

    \b
    Example:
      newsieve tail --broker localhost:9092 --from-beginning --only-new
      newsieve tail --stories --documents
      newsieve tail --intake-topic raw-news --no-follow > sample.jsonl
    """
    from newsieve.demo.room import MARK
    from newsieve.kafka.admin.topics import partition_counts
    from newsieve.kafka.clients import connect
    from newsieve.kafka.follower import Follower, outputs_in
    from newsieve.kafka.values import Decoder

    chosen = {stream for stream in STREAMS if stream != "scores" and given.pop(stream)}
    settings = load_settings(OutputSettings, given)
    last, decode = None if from_beginning else 10, Decoder(settings)
    if intake_topic:
        if chosen or topics or only_new:
            raise click.UsageError(
                "--intake-topic shows records as they are; leave out the choice of outputs"
            )
        _show_intake(settings, intake_topic, last, follow, decode)
        return
    sources, admin = {getattr(settings.names, stream) for stream in chosen or ["scores"]}, connect(settings)
    if absent := sources - (counts := partition_counts(admin, settings)).keys():
        said = (
            f"cannot see the Kafka topic {min(absent)}; start a worker, or check --namespace and permissions"
        )
        if not follow:
            raise BrokerError(said)
        complain(f"{said}. Waiting for it.")
        last = None
        while sources - (counts := partition_counts(admin, settings)).keys():
            time.sleep(0.5)
    follower = Follower(settings, {name: counts[name] for name in sources}, last)
    feed = Feed(QuietConsole()) if sys.stdout.isatty() and not as_json else None
    wanted, found = chosen or _pointed_at(settings), set[str]()
    for output, _ in outputs_in(follower.follow() if follow else follower.catch_up(), decode):
        if follower.missed and MARK in counts:
            raise BrokerError(
                f"the demo's broker has dropped {follower.missed:,} of these, as it holds only 5 MiB; "
                "use `demo --output`, or `newsieve serve`"
            )
        found.add(stream := _stream_of(output) if chosen or output["type"] != "sentence" else "scores")
        is_new = output.get("novel", output.get("novel_sentences", True))
        if stream not in wanted or (only_new and not is_new) or (topics and output["topic"] not in topics):
            continue
        if feed:
            feed.show(output)
        else:
            sys.stdout.buffer.write(json_line(output))
            sys.stdout.buffer.flush()
    if follower.records and not found:
        raise InputError(
            f"{min(sources)} has records but no outputs; `newsieve dead-letters` reads refused ones"
        )
    if found and found.isdisjoint(wanted):
        complain(f"{min(sources)} has only other kinds of output: {', '.join(sorted(found))}")


def _show_intake(settings: OutputSettings, name: str, last: int | None, follow: bool, decode: Decode) -> None:
    from newsieve.kafka.admin.topics import partition_counts
    from newsieve.kafka.clients import connect
    from newsieve.kafka.follower import Follower
    from newsieve.kafka.reader import headers_of

    if not (count := partition_counts(connect(settings), settings).get(name)):
        raise BrokerError(f"cannot see the Kafka topic {name}; check --intake-topic and permissions")
    follower, failed = Follower(settings, {name: count}, last), False
    for message in follower.follow() if follow else follower.catch_up():
        try:
            if (value := message.value()) is not None:
                sys.stdout.buffer.write(json_line(decode(value, headers_of(message))))
                sys.stdout.buffer.flush()
        except EventError as error:
            failed = True
            complain(f"{name}: partition {message.partition()}, offset {message.offset()}: {error}")
    if failed:
        sys.exit(1)


def _stream_of(output: dict[str, Any]) -> str:
    if output["type"] not in ("sentence", "document"):
        return "stories"
    return (
        "probes" if output.get("op") == "probe" else {"sentence": "scores"}.get(output["type"], "documents")
    )


def _pointed_at(settings: OutputSettings) -> set[str]:
    """Outputs may share a Kafka topic. Where the settings say so, or leave the name as it is, only scores."""
    named = {stream for stream in STREAMS if f"{stream}_topic" in settings.model_fields_set}
    if "scores" not in named or settings.scores_topic == OutputSettings.model_fields["scores_topic"].default:
        return {"scores"}
    shared = {stream for stream in named if getattr(settings.names, stream) == settings.names.scores}
    return {"scores", *(set(STREAMS) - shared)}
