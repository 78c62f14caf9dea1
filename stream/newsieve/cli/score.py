"""`newsieve score`."""

import sys
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import click

from newsieve.cli.console import progress
from newsieve.cli.inputs import FILE, NEW_FILE, EventFile, check_destination
from newsieve.cli.options import setting_options
from newsieve.report.terminal import json_line
from newsieve.settings import ScoringSettings, load_settings


@click.command("score")
@click.argument("file", type=FILE)
@click.option("--documents", is_flag=True, help="Write document events too.")
@click.option("--html", type=NEW_FILE, help="Also write the reading view, one self-contained page.")
@setting_options(ScoringSettings)
def command(file: Path, documents: bool, html: Path | None, **given: Any) -> None:
    """Score a file, with no broker.

    FILE is JSON Lines or CSV, gzipped or not; - is standard input. Scores go to standard output as
    JSON Lines. A bad line is reported and skipped, and the exit status is then 1.

    \b
    Example:
      echo '{"topic": "ferry", "text": "Twelve people died."}' | newsieve score -
      newsieve score news.jsonl --html news.html > scores.jsonl
    """
    from newsieve.report.html import render
    from newsieve.report.reading import Reading
    from newsieve.runtime.local import LocalRuntime
    from newsieve.scoring.outputs import SentenceScore

    is_piped = str(file) == "-"
    if str(html) == "-":
        raise click.BadParameter("standard output carries the scores; name a file", param_hint="--html")
    check_destination(html, Path("/dev/stdin") if is_piped else file)
    settings = load_settings(ScoringSettings, given)
    source = EventFile(file, settings.lang)
    events = (event for _, event in source)
    # A pipe may pause at any line, and no answer should wait for the next one.
    batch_size = 512 if file.is_file() else 1
    with progress("Loading the model", wanted=not sys.stdout.isatty()) as say:
        novelty = settings.novelty()
        runtime, reading = LocalRuntime(novelty), Reading()
        done = 0
        while batch := list(islice(events, batch_size)):
            # A `forget` has no output, so the page learns of it here, in its place among the outputs.
            for forgotten, run in groupby(batch, lambda e: e.topic if html and e.op == "forget" else None):
                if forgotten:
                    reading.forget(forgotten)
                for output in runtime.score(run, documents=documents):
                    sys.stdout.buffer.write(json_line(output))
                    if html and isinstance(output, SentenceScore):
                        reading.add(output)
            sys.stdout.buffer.flush()
            done += len(batch)
            say(f"{done:,} events scored")
        if html:
            say(f"Writing {html}")
            page = render(
                reading,
                source="standard input" if is_piped else file.name,
                model=novelty.model.name,
                threshold=settings.threshold,
                is_partial=source.failed,
            )
            html.write_bytes(page.encode())
    source.exit_if_any_failed()
