"""The command group, and how every command ends."""

import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from newsieve.cli.console import complain
from newsieve.errors import NewsieveError

_COMMANDS = (
    *("serve", "notify", "demo", "score", "worker", "publish", "tail", "dead-letters"),
    *("retract", "forget", "state"),
    *("compare", "train", "evaluate", "compile"),
)


class _Commands(click.Group):
    """Imports only the command that is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"newsieve.cli.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
            sys.stdout.flush()
        except NewsieveError as error:
            _fail(str(error))
        except KeyboardInterrupt:
            sys.exit(130)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush complains
            sys.exit(141)
        except OSError as error:
            _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(message: str) -> NoReturn:
    complain(message)
    sys.exit(1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="newsieve", prog_name="newsieve")
def main() -> None:
    """Say which sentences of a news stream are new.

    \b
    Example:
      newsieve demo
      newsieve serve feeds.opml
    """
