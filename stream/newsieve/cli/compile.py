"""`newsieve compile`."""

from importlib import import_module

import click
from filelock import Timeout

from newsieve.cli.console import progress
from newsieve.errors import ConfigurationError
from newsieve.report.escaping import printable


@click.command("compile")
@click.option("--wait/--no-wait", default=True, help="If another process is compiling, wait for it.")
def command(wait: bool) -> None:
    """Compile the scoring code now, and wait for it.

    This is never needed. Without compiled code, newsieve gives the same scores more slowly, and compiles in
    the background once that would pay. Run it before a benchmark, or before a worker that must be at full
    speed from its first event. NUMBA_CACHE_DIR says where the code is kept.

    \b
    Example:
      newsieve compile
    """
    from newsieve.compiled.background import is_switched_off
    from newsieve.compiled.cache import cache_folder, cache_lock
    from newsieve.compiled.functions import fill_cache

    if is_switched_off():
        raise ConfigurationError("NUMBA_DISABLE_JIT is set, so nothing is compiled; unset it")
    with progress("Compiling, which takes a minute or two"):
        try:
            cache_folder().mkdir(parents=True, exist_ok=True)
            with cache_lock().acquire(blocking=wait):
                import_module("newsieve.scorer")  # and with it every entry point
                fill_cache()
        except Timeout:
            click.echo("Another process is compiling.", err=True)
            return
        except OSError as error:
            raise ConfigurationError(
                f"cannot write to {cache_folder()} ({error.strerror}); point NUMBA_CACHE_DIR at a folder "
                "with room that this user may write to"
            ) from None
    click.echo(f"The compiled code is in {printable(str(cache_folder()))}.", err=True)
