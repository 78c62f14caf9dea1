"""`newsieve score`."""

import sys
from itertools import islice
from pathlib import Path
from typing import Any

import click

from newsieve.cli.console import progress
from newsieve.cli.inputs import NEW_FILE, SOURCE, Inputs, check_destination
from newsieve.cli.options import field_option, setting_options
from newsieve.report.escaping import json_line
from newsieve.settings import FetchingSettings, ScoringSettings, as_folder, load_settings
from newsieve.sources.reading import Place


@click.command("score")
@click.argument("sources", type=SOURCE, nargs=-1, required=True)
@click.option("--documents", is_flag=True, help="Write document events too.")
@click.option("--stories", is_flag=True, help="Write story events too: developments, merges and receipts.")
@click.option(
    "--format",
    "written_as",
    default="jsonl",
    type=click.Choice(["jsonl", "csv"]),
    help="csv is for a spreadsheet, and holds only the sentences.",
)
@click.option("--html", type=NEW_FILE, help="Also write the reading view, one self-contained page.")
@click.option(
    "--state-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Remember in this folder from run to run, as `serve` does.",
)
@field_option()
@setting_options(FetchingSettings)
@setting_options(ScoringSettings)
def command(
    sources: tuple[Place, ...],
    documents: bool,
    stories: bool,
    written_as: str,
    html: Path | None,
    state_dir: Path | None,
    field: tuple[str, ...] | None,
    user_agent: str | None,
    **given: Any,
) -> None:
    """Score files and feeds, with no broker.

    A source is a file of JSON Lines, CSV, a JSON array, RSS, Atom or JSON Feed, an OPML list of feeds,
    or a saved article page, gzipped or not; - for standard input; or a feed's http(s) address. Feeds and
    pages go oldest first, and an article with no topic is assigned a story. Scores go to standard output
    as JSON Lines. A bad line or source is reported and skipped, and the exit status is then 1.

    \b
    Example:
      echo '{"topic": "ferry", "text": "Twelve people died."}' | newsieve score -
      newsieve score news.jsonl --html news.html > scores.jsonl
      newsieve score wire.rss post.atom --format csv > scores.csv
      newsieve score sample.jsonl --field title=story.heading --field body=story.text
    """
    from newsieve.compiled.functions import COMPILER
    from newsieve.contract.outputs import SentenceScore, StoryEvent
    from newsieve.novelty.stage import NoveltyStage
    from newsieve.report import sheet
    from newsieve.report.reading_view.html import render
    from newsieve.report.reading_view.reading import Reading
    from newsieve.runtime.opening import open_runtime
    from newsieve.stories.stage import StoriesStage

    if str(html) == "-":
        raise click.BadParameter("standard output carries the scores; name a file", param_hint="--html")
    is_sheet = written_as == "csv"
    if is_sheet and (documents or stories):
        raise click.UsageError("a CSV has a row for each sentence; leave out --documents and --stories")
    settings = load_settings(ScoringSettings, given)
    source = Inputs(sources, settings.lang, user_agent=user_agent, field=field)
    check_destination(html, *source.files)
    events = (event for _, event in source)
    # A pipe may pause at any line, and no answer should wait for the next one.
    batch_size = 1 if source.may_pause else 512
    with progress("Loading the model", wanted=not sys.stdout.isatty()) as say:
        novelty = NoveltyStage.from_settings(settings)
        runtime = open_runtime(novelty, StoriesStage.from_settings(settings), as_folder(state_dir))
        click.get_current_context().call_on_close(runtime.close)
        reading, done = Reading(), 0
        sys.stdout.buffer.write(sheet.HEADER * is_sheet)
        while batch := list(islice(events, batch_size)):
            with runtime.transaction():  # what could not be written is not remembered
                for output in runtime.score(batch, documents=documents, stories=True):
                    if is_sheet and isinstance(output, SentenceScore):
                        sys.stdout.buffer.write(sheet.row_of(output))
                    elif stories or not isinstance(output, StoryEvent):
                        sys.stdout.buffer.write(json_line(output))
                    if html:
                        reading.take(output)
                sys.stdout.buffer.flush()
            done += len(batch)
            say(f"{done:,} events scored" + ", slowly until the code is compiled" * COMPILER.is_running)
        if html:
            say(f"Writing {html}")
            page = render(
                reading,
                source=source.name,
                model=novelty.judge.name,
                threshold=settings.threshold,
                is_partial=source.failed,
            )
            html.write_bytes(page.encode())
    source.exit_if_any_failed()
