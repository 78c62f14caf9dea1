"""`newsieve demo`."""

from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from threading import Thread
from typing import Any

import click
import orjson

from newsieve.cli.console import QuietConsole, complain, progress
from newsieve.cli.inputs import FILE, NEW_FILE, EventFile, check_destination
from newsieve.cli.options import setting_options
from newsieve.report.feed import Feed
from newsieve.report.terminal import json_line
from newsieve.service.settings import WorkerSettings
from newsieve.settings import ScoringSettings, load_settings

STORY = Path(__file__).parent.parent / "story.jsonl"
_SHOWN = 200


@click.command("demo")
@click.argument("file", type=FILE, required=False)
@click.option("--output", type=NEW_FILE, help="Save the sentence events as JSON Lines.")
@click.option("--keep", is_flag=True, help="Stay up until Ctrl-C, for `publish`, `tail` and the metrics.")
@click.option("--metrics-port", default=0, type=click.IntRange(0, 65535), help="0 picks a free one.")
@setting_options(ScoringSettings)
def command(file: Path | None, output: Path | None, keep: bool, metrics_port: int, **given: Any) -> None:
    """Run the real worker on an embedded broker.

    Publishes FILE, or a short invented story, and shows the scored feed. Needs no Docker or Java.

    \b
    Example:
      newsieve demo news.jsonl --output scores.jsonl
    """
    check_destination(output, file)
    scoring = load_settings(ScoringSettings, given)
    source = EventFile(file or STORY, scoring.lang)
    with progress("Starting a broker and a worker (the first start also compiles the scorer)"):
        from newsieve.service.embedded import EmbeddedBroker
        from newsieve.service.logs import configure_logs
        from newsieve.service.round_trip import round_trip
        from newsieve.service.worker import Worker, fail

        configure_logs("text", "WARNING")
        broker = EmbeddedBroker()
        # Built without the environment, which may hold the address and secrets of a real cluster.
        settings = WorkerSettings.model_construct(
            **dict(scoring), broker=broker.address, metrics_port=metrics_port
        )
        worker = Worker(settings)
        layout = broker.create_topics(settings.names)
        worker.warm_up()
    status = 130  # unless the show reaches its end

    def show() -> None:
        nonlocal status
        console = QuietConsole(markup=False, highlight=False, emoji=False)
        try:
            if file is None:
                console.print("An invented story, as four invented outlets report it, scored through Kafka:")
            events = ((orjson.dumps(line.fields), event) for line, event in source)
            _present(round_trip(events, settings, layout, worker), console, output)
            console.print(
                f"Metrics: {worker.address}/metrics" + ("" if keep else " (--keep leaves them up)"),
                soft_wrap=True,
            )
            status = int(source.failed)
            if keep:
                console.print(f"Broker: {broker.address}. Ctrl-C stops.")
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
    worker.run(layout, None, lambda: status)


def _present(scores: Iterable[dict[str, Any]], console: QuietConsole, output: Path | None) -> None:
    feed = Feed(console)
    total = novel = boilerplate = 0
    with output.open("wb") if output else nullcontext() as saved:
        for total, score in enumerate(scores, 1):
            novel += score["novel"]
            boilerplate += score["kind"] == "boilerplate" and not score["novel"]
            if saved:
                saved.write(json_line(score))
            if total <= _SHOWN:
                feed.show(score)
            elif total == _SHOWN + 1:
                console.print(f"\nScoring the rest; only the first {_SHOWN} are shown.")
    tally = f"{novel:,} new, {total - novel - boilerplate:,} repeats"
    console.print(
        f"\n{total:,} sentences scored: {tally}{f', {boilerplate:,} boilerplate' if boilerplate else ''}."
    )
