"""`newsieve state`."""

import os
from pathlib import Path
from typing import Any

import click

from newsieve.cli.console import progress
from newsieve.cli.folders import chosen_folder, folder_option, hinting_at_the_folder
from newsieve.cli.inputs import NEW_FILE, check_destination
from newsieve.cli.options import FOR_CREATING, setting_options
from newsieve.errors import InputError
from newsieve.kafka.settings import KafkaSettings, RecoverySettings
from newsieve.report.escaping import printable
from newsieve.report.tally import counted
from newsieve.serve.settings import default_folder
from newsieve.settings import as_folder, load_settings
from newsieve.state.store.local import FILE


@click.group("state")
def command() -> None:
    """Move topics and stories, or back them up.

    An export moves them from `serve` to Kafka or back, or to a namespace with another partition count.

    \b
    Example:
      newsieve state export state.jsonl --state-dir news
      newsieve state import state.jsonl --namespace wide --partitions 48
      newsieve state backup news-copy --state-dir news
    """


@command.command("export")
@click.argument("file", type=NEW_FILE)
@folder_option
@setting_options(RecoverySettings, without=FOR_CREATING)
@hinting_at_the_folder()
def export(file: Path, state_dir: Path | None, **given: Any) -> None:
    """Write a folder's or a deployment's state to FILE.

    `serve` may be running. On Kafka, first stop the publishers, let the workers finish, and stop them.
    It changes nothing. FILE holds the remembered text, and no later retraction reaches it.
    """
    from newsieve.operations import folders, transfer

    folder = chosen_folder(state_dir, given)
    check_destination(file, *(folder.glob(f"{FILE}*") if folder else ()))
    if str(file) == "-" or (file.exists() and not file.is_file()):
        raise InputError(f"cannot write {file}: name an ordinary file")
    if folder:
        with progress(f"Reading {folder}"):
            counts = folders.export_to(file, folder, KafkaSettings.model_construct().partitions)
    else:
        settings = load_settings(RecoverySettings, given)
        with progress(f"Connecting to {settings.broker}") as say:
            counts = transfer.export_to(file, settings, say)
    click.echo(f"Exported {_described(counts)} to {printable(str(file))}.", err=True)


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@folder_option
@setting_options(KafkaSettings)
def import_(file: Path, state_dir: Path | None, **given: Any) -> None:
    """Load FILE into a new namespace or folder.

    It creates the Kafka topics, with --partitions or else as many as were exported, and publishes no
    output. Importing an older export undoes every retraction and `forget` since.
    """
    from newsieve.operations import folders, transfer
    from newsieve.state.exports import Export
    from newsieve.worker.logs import configure_logs

    where = chosen_folder(state_dir, given, may_guess=False) or load_settings(KafkaSettings, given)
    if not file.is_file():
        raise InputError(f"{file} has to be read more than once; name an ordinary file")
    configure_logs("text", "WARNING")
    with progress(f"Checking {file}") as say:
        exported = Export(file)
        say(f"Importing to {where if isinstance(where, Path) else where.broker}")
        if isinstance(where, Path):
            folders.import_from(exported, where)
            result = f" to {printable(str(where))}"
        else:
            layout = transfer.import_from(exported, where)
            result = f": {layout.input} has {counted(layout.partitions, 'partition')}"
    click.echo(
        f"Imported {_described(exported.counts)}{result}.\nThe state is as of "
        f"{printable(str(exported.about['exported']))}. If anything was retracted or forgotten since, "
        "send that again.",
        err=True,
    )


@command.command("backup")
@click.argument("copy", metavar="FOLDER", type=click.Path(file_okay=False, path_type=Path))
@click.option("--state-dir", help="The folder to copy; unset, the one that `serve` would use.")
def backup(copy: Path, state_dir: str | None) -> None:
    """Copy the state of `serve` to a new FOLDER.

    `serve` may be running. The state is checked for damage first. To restore, use FOLDER as the --state-dir.
    """
    from newsieve.operations.folders import back_up

    folder = as_folder(state_dir or os.environ.get("NEWSIEVE_STATE_DIR")) or default_folder()
    with progress(f"Copying {folder}"):
        back_up(folder, copy)
    click.echo(printable(f"Copied {folder} to {copy}."), err=True)


def _described(counts: dict[str, int]) -> str:
    return counted(counts["novelty"], "topic") + " and the assigned stories" * bool(counts["stories"])
