"""`newsieve serve`."""

import signal
import sys
from pathlib import Path
from typing import Any

import click

from newsieve.cli.inputs import SOURCE
from newsieve.cli.options import setting_options
from newsieve.serve.settings import ServeSettings
from newsieve.settings import load_settings
from newsieve.sources.reading import Place


@click.command("serve")
@click.argument("sources", type=SOURCE, nargs=-1)
@setting_options(ServeSettings, without=["api_advertised_url"])
def command(sources: tuple[Place, ...], **given: Any) -> None:
    """Follow feeds on one machine, with no Kafka.

    SOURCES are addresses, OPML lists and any files that `score` takes. It looks at them until it is stopped,
    scores what is new, and serves the front page, the API and Atom feeds. Its stories are in --state-dir,
    and outlast a restart or a crash. With no SOURCES it only serves those.

    \b
    Example:
      newsieve serve feeds.opml https://example.org/feed.rss
      newsieve serve news.jsonl --state-dir news --api-port 8080 --every 60
    """
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # as process 1 it would otherwise be ignored
    if any(isinstance(place, Path) and (str(place) == "-" or not place.is_file()) for place in sources):
        raise click.UsageError(
            "a pipe could not be read again after a crash; save it as a file, or use `score --state-dir`"
        )
    settings = load_settings(ServeSettings, given)

    from newsieve.compiled.functions import COMPILER, load_compiled
    from newsieve.serve.process import Service
    from newsieve.worker.logs import configure_logs

    configure_logs(settings.log_format, settings.log_level)
    service = Service(settings, sources)
    if not load_compiled():
        COMPILER.start()
    click.echo(f"Front page: {service.listener.address}/")
    service.run()
