"""Standard error: messages for people, and progress where a person is watching."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from newsieve.report.escaping import printable


class QuietConsole(Console):
    """Leaves a closed pipe to the command group, which ends every command the same way."""

    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def complain(message: str) -> None:
    print(f"newsieve: {printable(message)}", file=sys.stderr)


@contextmanager
def progress(first: str, *, wanted: bool = True) -> Iterator[Callable[[str], None]]:
    """Yields a function that says what is going on. It shows on a terminal only, and leaves no trace."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda _: None
        return
    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task(first, total=None)
        yield lambda step: display.update(task, description=printable(step))
