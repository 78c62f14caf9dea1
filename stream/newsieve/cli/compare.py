"""`newsieve compare`."""

import sys
from pathlib import Path

import click

from newsieve.errors import InputError
from newsieve.report.comparison import Comparison
from newsieve.report.escaping import json_line, printable
from newsieve.sources.scores import read_scores

_SCORES = click.Path(exists=True, dir_okay=False, allow_dash=True, path_type=Path)


@click.command("compare")
@click.argument("a", type=_SCORES)
@click.argument("b", type=_SCORES)
@click.option("--limit", default=50, type=click.IntRange(min=0), help="Show this many flips each way; 0 all.")
@click.option("--json", "as_json", is_flag=True, help="Write every flip as JSON Lines.")
def command(a: Path, b: Path, limit: int, as_json: bool) -> None:
    """Show where two files of scores disagree.

    A and B are from `score` or `tail`, as JSON Lines or CSV. Sentences are joined on `score_id`, so
    both must come from one input: a worker and its shadow, or two runs of `score` on the same files.
    A flip is a sentence that is novel in only one. The widest gaps in score come first.

    \b
    Example:
      newsieve compare live.jsonl shadow.jsonl
    """
    if str(a) == str(b) == "-":
        raise click.UsageError("standard input can be read only once; give - once")
    comparison = Comparison(read_scores(a), read_scores(b))
    if not comparison.joined:
        raise InputError(
            "the files share no `score_id`. Compare a worker with its shadow once both have scored new "
            "events, or two runs of `score` on the same files"
        )
    summary = "\n".join(map(printable, comparison.summary(str(a), str(b))))
    click.echo(summary, err=as_json)
    if as_json:
        for flip in comparison.flips:
            sys.stdout.buffer.write(json_line(flip.fields()))
    else:
        for line in comparison.listing(limit or None):
            click.echo(printable(line))
