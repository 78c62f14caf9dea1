"""`newsieve dead-letters`."""

import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any, get_args

import click

from newsieve.cli.console import complain
from newsieve.cli.inputs import NEW_FILE, check_destination
from newsieve.cli.options import FOR_CREATING, setting_options
from newsieve.errors import BrokerError, InputError, Reason
from newsieve.kafka.settings import OutputSettings
from newsieve.report.escaping import json_line, printable
from newsieve.report.tally import counted
from newsieve.settings import load_settings

_SHOWN = 100  # characters of a value


@click.command("dead-letters")
@click.option("--output", type=NEW_FILE, help="Also write the refused events, one on each line, to mend.")
@click.option("--reason", type=click.Choice(get_args(Reason)), help="Only those refused for this.")
@click.option("--source-topic", help="Only those that came from this Kafka topic.")
@click.option("--since", metavar="TIME", help="Only those refused from then on, such as 2026-03-01T09:00Z.")
@click.option("--json", "as_json", is_flag=True, help="List them as JSON Lines, each with its whole value.")
@setting_options(OutputSettings, without=FOR_CREATING)
def command(
    output: Path | None,
    reason: str | None,
    source_topic: str | None,
    since: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """List the events that workers refused, and why.

    Line N of the --output file is number N of the list. Mend it, check it with `score`, and send it
    with `publish`. The dead letters themselves stay until Kafka's retention removes them.

    \b
    Example:
      newsieve dead-letters --output refused.jsonl
      newsieve publish refused.jsonl
    """
    from newsieve.contract.dates import read_time
    from newsieve.kafka.admin.topics import partition_counts
    from newsieve.kafka.clients import connect
    from newsieve.kafka.follower import Follower
    from newsieve.kafka.values import Decoder
    from newsieve.operations.dead_letters import dead_letters_in

    settings = load_settings(OutputSettings, given)
    check_destination(output)
    if output and (str(output) == "-" or (output.is_file() and output.stat().st_size)):
        raise InputError(f"--output must name a new file, so that no mending is lost; {output} is not one")
    if (start := read_time(since)) is None and since is not None:
        raise click.BadParameter("give a time such as 2026-03-01T09:00Z", param_hint="--since")
    source = settings.names.dead_letters
    if not (count := partition_counts(connect(settings), settings).get(source)):
        raise BrokerError(f"cannot see the Kafka topic {source}; check --namespace and permissions")
    letters = dead_letters_in(Follower(settings, {source: count}, None, start).catch_up(), Decoder(settings))
    letters = [each for each in letters if reason in (None, each.reason)]
    sources = {each.source_topic for each in letters}
    if source_topic:
        letters = [each for each in letters if each.source_topic == source_topic]
        if sources and not letters:
            complain(f"none came from {source_topic}, but some did from {', '.join(sorted(sources))}")
    elif output and len(sources) > 1 and sources - {settings.names.sentences, settings.names.articles}:
        complain("only an intake topic's records need --field; to mend them apart, give --source-topic")
    if not settings.schema_registry_url and any(each.is_encoded for each in letters):
        complain("some of these seem to name a schema; with --schema-registry-url they are given as JSON")
    reasons = Counter[str]()
    with output.open("wb") if output else nullcontext() as file:
        for letter in letters:
            reasons[letter.reason] += 1
            if file:
                file.write(letter.as_line(letter.source_topic == settings.names.sentences))
            if as_json:
                sys.stdout.buffer.write(json_line(letter.fields()))
            else:
                _show(reasons.total(), letter.fields())
    each = ", ".join(f"{number:,} {printable(name)}" for name, number in reasons.most_common())
    click.echo(counted(reasons.total(), "dead letter") + (f": {each}." if each else "."), err=True)


def _show(number: int, letter: dict[str, Any]) -> None:
    cut = "; it was cut to fit, so take it from its source" * letter["truncated"]
    lines = (
        f"{number}. {letter['reason']}: {letter['error']}{cut}",
        "   {refused_at}, {source_topic} partition {source_partition} offset {source_offset}".format(
            **letter
        ),
        "   " + letter["value"][:_SHOWN] + "…" * (len(letter["value"]) > _SHOWN),
    )
    click.echo("\n".join(map(printable, lines)))
