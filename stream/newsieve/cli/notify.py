"""`newsieve notify`."""

import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from threading import Event
from typing import TYPE_CHECKING

import click

from newsieve.cli.console import complain
from newsieve.notify.settings import NotifySettings
from newsieve.serve.settings import default_folder
from newsieve.settings import as_folder, load_settings

if TYPE_CHECKING:
    from newsieve.notify.notifier import Notifier

_LONGEST_WAIT = 300  # seconds after a failure


@click.command("notify")
@click.argument("urls", metavar="URL...", nargs=-1)
@click.option(
    "--api", help="The address of `serve`, or of any worker's API.  [default: http://127.0.0.1:8080]"
)
@click.option(
    "--query",
    "-q",
    default="",
    show_default=False,
    help='Only developments with these words, or this "phrase".',
)
@click.option("--prefix", default="", show_default=False, help="Only those of topics whose names start so.")
@click.option(
    "--max-per-hour",
    type=click.IntRange(1, 100_000),
    metavar="N",
    help="The cap on messages to each URL. What it holds back goes later, as one digest.",
)
@click.option(
    "--state-dir", envvar="NEWSIEVE_STATE_DIR", help="Where to keep its place; unset, as for `serve`."
)
@click.option(
    "--every", default=2.0, type=click.FloatRange(0.1, 86_400), metavar="SECONDS", help="How often to ask."
)
@click.option("--once", is_flag=True, help="Send what is waiting and end, as for a cron job.")
def command(
    urls: tuple[str, ...],
    api: str | None,
    query: str,
    prefix: str,
    max_per_hour: int | None,
    state_dir: str | None,
    every: float,
    once: bool,
) -> None:
    """Send each development to Slack, ntfy, mail or a webhook.

    Each URL is Apprise's, and needs the `notify` extra. To keep them out of the process list, put them in
    NEWSIEVE_NOTIFY_URLS. A first start sends only what comes after it. From then on each URL goes on from its
    own place, and is tried until it takes the message.

    \b
    Example:
      newsieve notify ntfy://my-news --max-per-hour 6
      newsieve notify jsons://example.org/hook --query '"port of Varn"' --api http://localhost:8080
    """
    from newsieve.notify.bookmarks import Bookmark
    from newsieve.notify.destinations import AppriseDestination
    from newsieve.notify.developments import read_developments
    from newsieve.notify.notifier import Notifier

    settings = load_settings(NotifySettings, {"api": api})
    listed = urls or (settings.notify_urls.get_secret_value().split() if settings.notify_urls else ())
    if not listed:
        raise click.UsageError("give a URL to send to, such as ntfy://TOPIC")
    destinations = {url: AppriseDestination(url, number) for number, url in enumerate(listed, 1)}
    read, folder = (
        partial(read_developments, settings, query, prefix),
        as_folder(state_dir) or default_folder(),
    )
    notifiers = [
        Notifier(read, destination, Bookmark(folder, url, query, prefix), max_per_hour, time.time)
        for url, destination in destinations.items()
    ]
    stopping = Event()
    for number in (signal.SIGINT, signal.SIGTERM):  # between two messages, so that none is sent twice
        signal.signal(number, lambda *_: stopping.set())
    sys.exit(_run(notifiers, None if once else every, stopping.is_set))


def _run(notifiers: "list[Notifier]", every: float | None, is_stopped: Callable[[], bool]) -> int:
    """They take turns, so that one which fails holds up no other. Returns the exit status."""
    from newsieve.notify.developments import AwayError

    due, failures, status = dict.fromkeys(notifiers, 0.0), dict["Notifier", int](), 0
    while due and not is_stopped():
        if due[notifier := min(due, key=due.__getitem__)] > time.monotonic():
            time.sleep(0.05)
            continue
        try:
            wait = 0 if notifier.step() else every
            if failures.get(notifier) != 0 and every:
                complain(f"following the developments for {notifier.destination.name}")
            failures[notifier] = 0
        except AwayError as error:
            failures[notifier], status = failures.get(notifier, 0) + 1, int(every is None)
            wait = every and min(2.0 ** min(failures[notifier] - 1, 20), _LONGEST_WAIT)
            complain(
                f"{error}; " + (f"trying again in {wait:g} s" if wait else "the next run will try again")
            )
        if wait is None:
            del due[notifier]
        else:
            due[notifier] = time.monotonic() + wait
    return status
