"""`newsieve retract`."""

from pathlib import Path
from typing import Any

import click

from newsieve.cli.erasing import carry_out, json_option, orders, wait_option
from newsieve.cli.folders import chosen_folder, folder_option, hinting_at_the_folder
from newsieve.cli.options import FOR_CREATING, setting_options
from newsieve.errors import InputError
from newsieve.kafka.settings import ReceiptSettings
from newsieve.settings import load_settings


@click.command("retract")
@click.argument("doc_ids", metavar="DOC_ID...", nargs=-1, required=True)
@click.option("--topic", "topics", multiple=True, help="Where it was scored, unless its story was assigned.")
@folder_option
@wait_option
@json_option
@setting_options(ReceiptSettings, without=FOR_CREATING)
@hinting_at_the_folder()
def command(
    doc_ids: tuple[str, ...],
    topics: tuple[str, ...],
    state_dir: Path | None,
    wait: float,
    as_json: bool,
    **given: Any,
) -> None:
    """Erase articles, and keep them from coming back.

    Waits for the receipts of the workers, or of `serve`. The exit status is 1 if one does not come,
    or if no topic had the article. This cannot be undone.

    \b
    Example:
      newsieve retract wire-2 --topic ferry
      newsieve retract 'https://example.org/feed.rss 1041' --state-dir news
    """
    where = chosen_folder(state_dir, given) or load_settings(ReceiptSettings, given)
    if "" in topics:
        raise click.BadParameter("it is empty", param_hint="--topic")
    events = orders(
        {"op": "retract", "topic": topic, "doc_id": name} for name in doc_ids for topic in topics or [""]
    )
    found = {each["doc_id"] for each in carry_out(where, events, wait, as_json) if each["score_ids"]}
    if wait and (missed := [name for name in doc_ids if name not in found]):
        cure = "give the `doc_id` that its scores have, and " + (
            "their `topic`" if topics else "--topic if you named its topic"
        )
        raise InputError(f"nothing of {', '.join(missed)} was there to erase; {cure}")
