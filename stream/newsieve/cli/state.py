"""`newsieve state`."""

from pathlib import Path
from typing import Any

import click

from newsieve.cli.console import progress
from newsieve.cli.inputs import NEW_FILE, check_destination
from newsieve.cli.options import FOR_CREATING, setting_options
from newsieve.errors import InputError
from newsieve.kafka.settings import KafkaSettings
from newsieve.report.escaping import printable
from newsieve.report.tally import counted
from newsieve.settings import load_settings


@click.group("state")
def command() -> None:
    """Move topics and stories to another namespace.

    That is how to change the partition count. Stop the publishers, let the workers finish, and stop them.

    \b
    Example:
      newsieve state export state.jsonl
      newsieve state import state.jsonl --namespace wide --partitions 48
    """


@command.command("export")
@click.argument("file", type=NEW_FILE)
@setting_options(KafkaSettings, without=FOR_CREATING)
def export(file: Path, **given: Any) -> None:
    """Write a drained, stopped deployment's state to FILE.

    It changes nothing on Kafka. FILE holds the remembered text, and no later retraction reaches it.
    """
    from newsieve.operations.transfer import export_to

    settings = load_settings(KafkaSettings, given)
    check_destination(file)
    if str(file) == "-" or (file.exists() and not file.is_file()):
        raise InputError(f"cannot write {file}: name an ordinary file")
    with progress(f"Connecting to {settings.broker}") as say:
        counts = export_to(file, settings, say)
    click.echo(f"Exported {_described(counts)} to {printable(str(file))}.", err=True)


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@setting_options(KafkaSettings)
def import_(file: Path, **given: Any) -> None:
    """Load FILE into a namespace where no worker has run.

    It creates the Kafka topics, with --partitions or else as many as were exported, and publishes no
    output. Importing an older export undoes every retraction and `forget` since.
    """
    from newsieve.operations.transfer import import_from
    from newsieve.state.exports import Export
    from newsieve.worker.logs import configure_logs

    settings = load_settings(KafkaSettings, given)
    if not file.is_file():
        raise InputError(f"{file} has to be read more than once; name an ordinary file")
    configure_logs("text", "WARNING")
    with progress(f"Checking {file}") as say:
        exported = Export(file)
        say(f"Importing to {settings.broker}")
        layout = import_from(exported, settings)
    click.echo(
        f"Imported {_described(exported.counts)}: {layout.input} has "
        f"{counted(layout.partitions, 'partition')}.\nThe state is as of "
        f"{printable(str(exported.about['exported']))}. If anything was retracted or forgotten since, "
        "send that again.",
        err=True,
    )


def _described(counts: dict[str, int]) -> str:
    return counted(counts["novelty"], "topic") + " and the assigned stories" * bool(counts["stories"])
