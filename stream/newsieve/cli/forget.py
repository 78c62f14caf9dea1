"""`newsieve forget`."""

from pathlib import Path
from typing import Any

import click

from newsieve.api.settings import ApiClientSettings
from newsieve.cli.console import complain
from newsieve.cli.erasing import carry_out, json_option, orders, wait_option
from newsieve.cli.folders import chosen_folder, folder_option, hinting_at_the_folder
from newsieve.cli.options import FOR_CREATING, setting_options
from newsieve.errors import InputError
from newsieve.report.escaping import printable
from newsieve.report.tally import counted
from newsieve.settings import load_settings

_PASSES = 3  # a listing may miss a topic that is active meanwhile


@click.command("forget")
@click.argument("topics", metavar="[TOPIC]...", nargs=-1)
@click.option("--prefix", help="Every topic whose name starts so, as the read API lists them.")
@click.option("--dry-run", is_flag=True, help="Only list the topics.")
@folder_option
@wait_option
@json_option
@setting_options(ApiClientSettings, without=FOR_CREATING)
@hinting_at_the_folder()
def command(
    topics: tuple[str, ...],
    prefix: str | None,
    dry_run: bool,
    state_dir: Path | None,
    wait: float,
    as_json: bool,
    **given: Any,
) -> None:
    """Erase whole topics, by name or by prefix.

    Waits for the receipts of the workers, or of `serve`. With --prefix it then lists again, and the exit
    status is 0 only once none is left. This cannot be undone.

    \b
    Example:
      newsieve forget ferry --state-dir news
      newsieve forget --prefix reader-17/ --api http://localhost:8080
    """
    if bool(topics) == (prefix is not None):
        raise click.UsageError("name the topics, or give --prefix, but not both")
    if prefix == "":
        raise click.BadParameter("an empty one would erase every topic", param_hint="--prefix")
    where = chosen_folder(state_dir, given) or load_settings(ApiClientSettings, given)
    names = _topics(where, prefix) if prefix else list(topics)
    if prefix and not names:
        _explain_a_star(prefix)
        complain(f"no topic starts with {prefix}")
    if dry_run:
        click.echo("".join(f"{printable(name)}\n" for name in names), nl=False)
        return
    for _ in range(_PASSES):
        events = orders({"op": "forget", "topic": name} for name in names)
        receipts = list(carry_out(where, events, wait, as_json)) if events else []
        for receipt in receipts:
            if not (prefix or receipt["sentences"]):
                _explain_a_star(receipt["topic"])
        if not (prefix and wait and (names := names and _topics(where, prefix))):
            return
    raise InputError(f"{counted(len(names), 'topic')} came back; stop what publishes to them, and try again")


def _topics(where: ApiClientSettings | Path, prefix: str) -> list[str]:
    from newsieve.operations import api_client, folders

    return (
        folders.list_topics(where, prefix)
        if isinstance(where, Path)
        else api_client.list_topics(where, prefix)
    )


def _explain_a_star(name: str) -> None:
    if name.endswith("*"):
        raise InputError(
            f"{name} matched nothing: * is a character like any other. Use --prefix {name.rstrip('*')}"
        )
