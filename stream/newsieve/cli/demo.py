"""`newsieve demo`."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from threading import Thread
from typing import Any, BinaryIO

import click

from newsieve.api.settings import TokenSettings
from newsieve.cli.console import QuietConsole, complain, progress
from newsieve.cli.inputs import NEW_FILE, SOURCE, Inputs, check_destination
from newsieve.cli.options import setting_options
from newsieve.report.escaping import json_line
from newsieve.report.feed import Feed
from newsieve.report.tally import Tally
from newsieve.settings import FetchingSettings, ScoringSettings, load_settings
from newsieve.sources.reading import Place
from newsieve.worker.settings import WorkerSettings

FEEDS = [
    Path(__file__).parent.parent / "demo_feeds" / name
    for name in ("coastal-wire.rss", "valley-post.atom", "northern-radio.json")
]
_INTRODUCTION = (
    "Three invented feeds go through Kafka. newsieve sorts their articles into stories, "
    "and gives each sentence the chance that it is new to its story."
)
_SHOWN = 200


@click.command("demo")
@click.argument("sources", type=SOURCE, nargs=-1)
@click.option("--output", type=NEW_FILE, help="Save the sentence events as JSON Lines.")
@click.option("--keep", is_flag=True, help="Stay up until Ctrl-C, for the front page, `publish` and `tail`.")
@click.option("--metrics-port", default=0, type=click.IntRange(0, 65535), help="0 picks a free one.")
@click.option("--api-port", default=0, type=click.IntRange(0, 65535), help="The same, for the front page.")
@setting_options(FetchingSettings)
@setting_options(ScoringSettings)
def command(
    sources: tuple[Place, ...],
    output: Path | None,
    keep: bool,
    metrics_port: int,
    api_port: int,
    user_agent: str | None,
    **given: Any,
) -> None:
    """Run the real worker on an embedded broker.

    Publishes SOURCES, which are what `score` takes, or else three invented feeds, and shows each
    sentence's story and score. Needs no Docker or Java. It keeps nothing, and its broker takes only a few
    thousand sentences from `publish`: to follow feeds, use `serve`.

    \b
    Example:
      newsieve demo news.jsonl --output scores.jsonl
      newsieve demo --keep --api-port 8080
    """
    if api_port and not keep:
        raise click.UsageError("--api-port needs --keep, or the front page would go as soon as it came")
    scoring = load_settings(ScoringSettings, given)
    token = load_settings(TokenSettings, {}).api_token
    source = Inputs(sources or FEEDS, scoring.lang, user_agent=user_agent)
    check_destination(output, *source.files)
    with progress("Starting a broker and a worker"):
        from newsieve.demo.mock_broker import MockBroker
        from newsieve.demo.round_trip import RoundTrip
        from newsieve.worker.logs import configure_logs, fail
        from newsieve.worker.process import Worker

        configure_logs("text", "WARNING")
        broker = MockBroker()
        # Built without the environment, which may hold the address and secrets of a real cluster.
        settings = WorkerSettings.model_construct(
            **dict(scoring),
            broker=broker.address,
            metrics_port=metrics_port,
            api_port=api_port if keep else None,
            api_token=token,
        )
        worker = Worker(settings)
        layout, stories = broker.create_topics(settings.names)
    status = 130  # unless the show reaches its end

    def show() -> None:
        nonlocal status
        console = QuietConsole(markup=False, highlight=False, emoji=False)
        try:
            if not sources:
                console.print(_INTRODUCTION)
            trip, feed = RoundTrip(settings, layout, worker), Feed(console)
            with output.open("wb") if output else nullcontext() as saved:
                values = ((line.encode(scoring.lang), event) for line, event in source)
                _present(trip.outputs(values), feed, console, saved)
            status = int(source.failed)
            note = (
                f"\nBroker: {broker.address}. Ctrl-C stops.\nFront page: {worker.api.address}/"
                if worker.api
                else " (--keep leaves them up, with the front page)"
            )
            console.print(f"Metrics: {worker.address}/metrics{note}", soft_wrap=True)
            if keep:
                return
        except BrokenPipeError:
            status = 141
        except OSError as error:
            complain(f"cannot write {output}: {error.strerror}")
            status = 1
        except Exception as error:
            fail(error)
        worker.stop()

    Thread(target=show, name="demo", daemon=True).start()
    worker.run(layout, stories, None, lambda: status)


def _present(
    outputs: Iterable[dict[str, Any]], feed: Feed, console: QuietConsole, saved: BinaryIO | None
) -> None:
    tally, sentences = Tally(), 0
    for output in outputs:
        tally.add(output)
        if output["type"] != "sentence":
            if sentences < _SHOWN:
                feed.show(output)
            continue
        sentences += 1
        if saved:
            saved.write(json_line(output))
        if sentences <= _SHOWN:
            feed.show(output)
        elif sentences == _SHOWN + 1:
            console.print(f"\nScoring the rest; only the first {_SHOWN} are shown.")
    console.print(f"\n{tally}")
