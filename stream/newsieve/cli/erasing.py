"""What `retract` and `forget` share."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from newsieve.contract.events import Event, parse_event
from newsieve.errors import EventError
from newsieve.kafka.settings import ReceiptSettings
from newsieve.report.escaping import json_line, printable
from newsieve.report.receipts import receipt_line
from newsieve.report.tally import counted

wait_option = click.option(
    "--wait",
    default=30.0,
    type=click.FloatRange(0, 86_400),
    metavar="SECONDS",
    help="Give up after this long with no receipt. 0 only sends.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Write the receipts as JSON Lines.")


def orders(events: Iterable[Mapping[str, Any]]) -> list[Event]:
    try:
        return [parse_event(fields, assigns=True) for fields in events]
    except EventError as error:
        raise click.UsageError(str(error)) from None


def carry_out(
    where: ReceiptSettings | Path, events: list[Event], wait: float, as_json: bool
) -> Iterator[dict[str, Any]]:
    """Shows each receipt, and yields it."""
    from newsieve.operations import folders, receipts

    erased = (
        folders.erase(where, events, wait) if isinstance(where, Path) else receipts.erase(where, events, wait)
    )
    for receipt in erased:
        line = json_line(receipt) if as_json else f"{printable(receipt_line(receipt))}\n".encode()
        sys.stdout.buffer.write(line)
        sys.stdout.buffer.flush()
        yield receipt
    if not wait:
        verb = "Sent" if isinstance(where, Path) else "Published"
        click.echo(
            f"{verb} {counted(len(events), 'event')}, and waited for no receipt.",
            err=True,
        )
