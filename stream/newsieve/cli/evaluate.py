"""`newsieve evaluate`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import orjson

from newsieve.cli.console import QuietConsole, complain, progress
from newsieve.cli.inputs import NEW_FILE, check_destination
from newsieve.cli.learning import (
    CORPUS,
    chosen_vectors,
    corpora_argument,
    distrust_option,
    label_option,
    require_train_extra,
    seed_option,
    vectors_option,
)
from newsieve.settings import THRESHOLD
from newsieve.training.evaluation.tables import show_results, show_story_results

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
@click.option(
    "--threshold",
    default=THRESHOLD,
    envvar="NEWSIEVE_THRESHOLD",
    type=click.FloatRange(0, 1),
    help="The one that you serve, as in NEWSIEVE_THRESHOLD.",
)
@label_option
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
    threshold: float,
    label_column: str | None,
    distrusted: tuple[str, ...],
    vectors: Path | None,
    seed: int,
) -> None:
    """Measure models beside the baselines.

    Cross-validates by topic. Models are measured at the served --threshold, and every row at one tuned
    on the training folds. A CORPUS is what `train` takes. A --model is not refitted, so give it topics
    that it was not trained on. Corpora with `label`s or `facts` also get a reader's measures,
    and `label`s show how often a model's updates, changes and links are right.
    Articles with a `story` are measured by how they are grouped, with each corpus left out in turn.

    \b
    Examples:
      newsieve evaluate labels.jsonl --plot curves.png
      newsieve evaluate scores.csv --label-column label --model default
      newsieve evaluate trec2003/ --test trec2004/ --papers
      newsieve evaluate stories.jsonl --model default
    """
    require_train_extra()
    from newsieve.novelty.judges.model import load_model
    from newsieve.stories.assigner import load_assigner
    from newsieve.training.corpora.dataset import read_corpora
    from newsieve.training.corpora.sheets import Labelling
    from newsieve.training.evaluation.evaluate import Contestant, evaluate
    from newsieve.training.evaluation.plot import plot
    from newsieve.training.evaluation.story_baselines import STORY_BASELINES
    from newsieve.training.evaluation.story_trials import evaluate_stories
    from newsieve.training.novelty.methods import paper_methods, shipped_method
    from newsieve.training.stories.grouping import read_story_corpora, split_corpora

    for source in (*corpora, *test):
        check_destination(json_path, source)
    check_destination(plot_path)
    if plot_path and plot_path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise click.BadParameter("the name must end in .png, .svg or .pdf", param_hint="--plot")
    console = QuietConsole(
        markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120
    )
    (of_sentences, of_stories), (sentence_tests, story_tests) = split_corpora(corpora), split_corpora(test)
    if of_stories or story_tests:
        if of_sentences or sentence_tests:
            raise click.UsageError("some corpora label sentences and some label stories; evaluate them apart")
        if (
            papers
            or compare
            or plot_path
            or label_column
            or {*methods, *baselines} - {"default", "none", *STORY_BASELINES}
        ):
            raise click.UsageError(
                f"for stories, the method is default and the baselines are {', '.join(STORY_BASELINES)}; "
                "there is no --papers, --compare, --plot or --label-column"
            )
        judges = {
            f"{model} (shipped)" if model in _METHODS else model: load_assigner(model) for model in models
        }
        rows = [*(methods or (() if models else ["default"])), *(baselines or STORY_BASELINES)]
        with progress("Reading the corpora") as say:
            training, unseen = read_story_corpora(of_stories), read_story_corpora(story_tests)
            summary = evaluate_stories(
                judges, [row for row in rows if row != "none"], training, unseen, seed, say
            )
        _save(summary, json_path)
        show_story_results(summary, console)
        return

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
        stories = read_corpora(corpora, distrusted, labelling := Labelling(label_column, complain))
        taken = {story.corpus for story in stories}
        tested = [
            replace(s, corpus=f"{s.corpus} (test)") if s.corpus in taken else s
            for s in read_corpora(test, (), labelling)
        ]
        for model in models:
            _warn_of_seen(model, {story.corpus for story in tested or stories})
        evaluation = evaluate(contestants, stories, tested, folds, seed, say, threshold)
    first, *others = contestants
    summary = evaluation.summary(compare or [(first, other) for other in others])
    _save(summary, json_path)
    if plot_path:
        plot(evaluation.trials, plot_path)
    show_results(summary, console)


def _warn_of_seen(model: str, judged: set[str]) -> None:
    from newsieve.inference.folder import find_folder, reading

    with reading(find_folder(model)) as manifest:
        seen = judged.intersection(manifest.get("training", {}).get("corpora", ()))
    for name in sorted(seen):
        complain(f"{model} was trained on a corpus named {name}; if this is it, its figures are too good")


def _save(summary: dict[str, Any], path: Path | None) -> None:
    if path:
        path.write_bytes(orjson.dumps(summary, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
