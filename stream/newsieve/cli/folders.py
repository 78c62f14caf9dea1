"""Whether a command that works on state is meant for Kafka, or for one machine's folder."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from newsieve.cli.console import complain
from newsieve.errors import BrokerError
from newsieve.kafka.settings import KafkaSettings
from newsieve.serve.settings import default_folder
from newsieve.settings import as_folder
from newsieve.state.store.local import holds_state, is_in_use

folder_option = click.option(
    "--state-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of `serve` or `score`, in place of Kafka.",
)


def chosen_folder(state_dir: Path | None, given: Mapping[str, Any], *, may_guess: bool = True) -> Path | None:
    """Where nothing says Kafka, it is the folder that `serve` would use, if `serve` is running there.

    NEWSIEVE_STATE_DIR may be a worker's too, so it counts only if it has one machine's state.
    """
    flags = [name for name in KafkaSettings.model_fields if given.get(name) is not None]
    if state_dir:
        if flags:
            raise click.UsageError(
                f"--{flags[0].replace('_', '-')} is for Kafka; leave it or --state-dir out"
            )
        return as_folder(state_dir)
    if (
        flags
        or not may_guess
        or any(os.environ.get(f"NEWSIEVE_{n.upper()}") for n in KafkaSettings.model_fields)
    ):
        return None
    named = as_folder(os.environ.get("NEWSIEVE_STATE_DIR"))
    if holds_state(folder := named or default_folder()) and (named or is_in_use(folder)):
        complain(f"using the state in {folder}")
        return folder
    return None


@contextmanager
def hinting_at_the_folder() -> Iterator[None]:
    """Whoever has only run `serve` may not know that there is a Kafka to be away."""
    try:
        yield
    except BrokerError as error:
        if holds_state(folder := default_folder()):
            error.args = (f"{error}. If you meant the state of `serve`, give --state-dir {folder}",)
        raise
