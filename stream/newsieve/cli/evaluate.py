"""`newsieve evaluate`."""

import sys
from dataclasses import replace
from pathlib import Path

import click
import orjson

from newsieve.cli.console import QuietConsole, progress
from newsieve.cli.inputs import NEW_FILE, check_destination
from newsieve.cli.learning import (
    CORPUS,
    chosen_vectors,
    corpora_argument,
    distrust_option,
    require_train_extra,
    seed_option,
    vectors_option,
)
from newsieve.report.results import show_results

_METHODS = ("default", "lee", "gamon")
_BASELINES = ("all-novel", "unseen-words", "tfidf", "minhash", "minilm")


@click.command("evaluate")
@corpora_argument
@click.option("--test", multiple=True, type=CORPUS, help="Train on CORPUS and test on this, with no folds.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(_METHODS),
    help="Fit this afresh on each training fold.  [default: all, unless --model or --papers is given]",
)
@click.option(
    "--model", "models", multiple=True, help="Judge a finished model, shipped or a folder, as it is."
)
@click.option("--papers", is_flag=True, help="Add every row of both papers' tables, and Lee's two ablations.")
@click.option(
    "--baseline",
    "baselines",
    multiple=True,
    type=click.Choice([*_BASELINES, "none"]),
    help="Run only these baselines. minilm downloads a model.  [default: all]",
)
@click.option(
    "--compare", nargs=2, multiple=True, help="McNemar's test on two rows.  [default: the first against each]"
)
@click.option("--folds", default=5, type=click.IntRange(min=2))
@click.option("--json", "json_path", type=NEW_FILE, help="Save every figure as JSON.")
@click.option(
    "--plot", "plot_path", type=NEW_FILE, help="Save precision-recall and calibration as .png, .svg or .pdf."
)
@distrust_option
@vectors_option
@seed_option
def command(
    corpora: tuple[Path, ...],
    test: tuple[Path, ...],
    methods: tuple[str, ...],
    models: tuple[str, ...],
    papers: bool,
    baselines: tuple[str, ...],
    compare: tuple[tuple[str, str], ...],
    folds: int,
    json_path: Path | None,
    plot_path: Path | None,
    distrusted: tuple[str, ...],
    vectors: Path | None,
    seed: int,
) -> None:
    """Measure models beside the baselines.

    Cross-validates by topic. Every row's threshold is tuned on the training folds. A CORPUS is what
    `train` takes. A --model is not refitted, so give it topics that it was not trained on. Corpora
    with `label`s or `facts` are also measured as they would be served, at the default threshold.

    \b
    Examples:
      newsieve evaluate labels.jsonl --plot curves.png
      newsieve evaluate trec2003/ --test trec2004/ --papers
    """
    require_train_extra()
    from newsieve.scoring.model import load_model
    from newsieve.training.dataset import read_corpora
    from newsieve.training.evaluate import Contestant, evaluate
    from newsieve.training.methods import paper_methods, shipped_method
    from newsieve.training.plot import plot

    for source in (*corpora, *test):
        check_destination(json_path, source)
    check_destination(plot_path)
    if plot_path and plot_path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("the name must end in .png, .svg or .pdf", param_hint="--plot")
    table = chosen_vectors(vectors)
    contestants: dict[str, Contestant] = {}
    for model in models:
        contestants[f"{model} (shipped)" if model in _METHODS else model] = load_model(model)
    contestants |= {
        name: shipped_method(name, table) for name in methods or (() if models or papers else _METHODS)
    }
    contestants |= {method.name: method for method in (paper_methods(table) if papers else ())}
    contestants |= {name: name for name in baselines or _BASELINES if name != "none"}
    if unknown := {name for pair in compare for name in pair} - contestants.keys():
        raise click.BadParameter(
            f"no row {min(unknown)!r}; there are: {', '.join(contestants)}", param_hint="--compare"
        )

    with progress("Reading the corpora") as say:
        stories = read_corpora(corpora, distrusted)
        taken = {story.corpus for story in stories}
        tested = [
            replace(s, corpus=f"{s.corpus} (test)") if s.corpus in taken else s for s in read_corpora(test)
        ]
        evaluation = evaluate(contestants, stories, tested, folds, seed, say)
    first, *others = contestants
    summary = evaluation.summary(compare or [(first, other) for other in others])
    if json_path:
        json_path.write_bytes(orjson.dumps(summary, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    if plot_path:
        plot(evaluation.trials, plot_path)
    show_results(
        summary,
        QuietConsole(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120),
    )
