"""`newsieve train`."""

from pathlib import Path
from typing import Any

import click
from rich import box
from rich.table import Table

from newsieve.cli.console import QuietConsole, complain, progress
from newsieve.cli.learning import (
    chosen_vectors,
    corpora_argument,
    distrust_option,
    label_option,
    require_train_extra,
    seed_option,
    vectors_option,
)
from newsieve.report.escaping import printable
from newsieve.report.tally import counted


@click.command("train")
@corpora_argument
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The model folder.",
)
@click.option("--method", default="default", type=click.Choice(["default", "lee", "gamon"]))
@click.option("--name", help="Shown in each score's `model`.  [default: the folder's name]")
@click.option("--model-version", default=1, type=click.IntRange(min=1), help="Shown after the name.")
@click.option("--search", is_flag=True, help="Search for lee's or gamon's constants over five folds. Slow.")
@label_option
@distrust_option
@vectors_option
@seed_option
def command(
    corpora: tuple[Path, ...],
    output: Path,
    method: str,
    name: str | None,
    model_version: int,
    search: bool,
    label_column: str | None,
    distrusted: tuple[str, ...],
    vectors: Path | None,
    seed: int,
) -> None:
    """Fit a model to labelled events.

    A CORPUS is a file of events with "novel": true, false or null, a folder of such files, or a
    folder of TREC Novelty files. A file of articles with a "story" and no "topic" fits the part that
    assigns stories. A part with no corpus stays as the output folder has it, or else as shipped. The
    same corpora and seed give the same model.

    \b
    Example:
      newsieve train labels.jsonl --output my-model
      newsieve train stories.jsonl --output my-model
      newsieve score news.jsonl --model my-model
    """
    require_train_extra()
    from newsieve.training.corpora.dataset import read_corpora
    from newsieve.training.corpora.sheets import Labelling
    from newsieve.training.novelty.methods import shipped_method
    from newsieve.training.search import search_constants
    from newsieve.training.stories.grouping import read_story_corpora, split_corpora
    from newsieve.training.train import save_stories, train, train_stories

    if search and method == "default":
        raise click.UsageError("--search is for --method lee or gamon; default has none to search for")
    name, manifest, assigner = name or output.resolve().name, None, None
    with progress("Reading the corpora") as say:
        of_sentences, of_stories = split_corpora(corpora)
        stories = read_corpora(of_sentences, distrusted, Labelling(label_column, complain))
        if of_stories:
            assigner = train_stories(
                read_story_corpora(of_stories), seed, lambda said: say(f"stories: {said}")
            )
        if of_sentences:
            chosen = shipped_method(method, chosen_vectors(vectors))
            if search:
                chosen = search_constants(chosen, stories, seed, say)
            manifest = train(chosen, stories, output, name, model_version, seed, say)
        if assigner:
            save_stories(*assigner, output, method, name, model_version)
    console = QuietConsole(markup=False, highlight=False, emoji=False, soft_wrap=True)
    if manifest:
        _report(console, output, manifest["training"])
    if assigner:
        training = assigner[1]["training"]
        console.print(
            f"Wrote the part of {printable(str(output))} that assigns stories, from {training['articles']:,} "
            f"articles in {training['stories']:,} stories."
        )


def _report(console: QuietConsole, folder: Path, training: dict[str, Any]) -> None:
    console.print(
        f"Wrote {printable(str(folder))}, from {training['novel']:,} novel sentences and "
        f"{training['repeats']:,} repeats in {counted(training['topics'], 'topic')}."
    )
    if not training["thresholds"]:
        console.print("Too few labelled topics to hold any out, so keep the threshold at 0.5.")
        return
    table = Table(
        "for", "--threshold", "F", "precision", "recall", box=box.SIMPLE, caption="on held-out topics"
    )
    for advice in training["thresholds"]:
        table.add_row(
            advice["aim"],
            str(advice["threshold"]),
            *(f"{advice[k]:.3f}" for k in ("f", "precision", "recall")),
        )
    console.print(table)
