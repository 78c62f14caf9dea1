"""Measure what the shipped story assignment loses when BACKGROUND's texts are mixed into each CORPUS."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from newsieve.contract.events import parse_event
from newsieve.sources.files import read_lines
from newsieve.stories.assigner import load_assigner
from newsieve.stories.index import FIRST, LAST
from newsieve.stories.live import LiveStories, Story
from newsieve.training.stories.grouping import (
    Labelled,
    b_cubed,
    group,
    labelled,
    polluted,
    read_story_corpora,
)

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def mixed(corpus: Sequence[Labelled], background: Sequence[Labelled]) -> list[Labelled]:
    """Both keep their order. Background takes the time of the article after it, so times tell nothing."""
    rng, before = random.Random(0), defaultdict[int, list[Labelled]](list)
    for place, each in zip(sorted(rng.randrange(len(corpus)) for _ in background), background, strict=True):
        row = each.article.row.copy()
        row[[FIRST, LAST]] = corpus[place].article.row[FIRST]
        before[place].append(each._replace(article=Story(row, each.article.profile)))
    return [each for place, own in enumerate(corpus) for each in (*before[place], own)]


@click.command(help=__doc__)
@click.argument("background", type=FILE)
@click.argument("corpora", metavar="CORPUS...", type=FILE, nargs=-1, required=True)
def main(background: Path, corpora: tuple[Path, ...]) -> None:
    texts = defaultdict[str | None, list[str]](list)
    for line in read_lines(background):
        event = line.event()
        texts[event.doc_id] += event.sentences
    judge, live, labelled_sets = load_assigner("default"), LiveStories(), read_story_corpora(corpora).values()
    forms = {
        "articles": ["\n\n".join(each) for each in texts.values()],
        "sentences": [text for each in texts.values() for text in each],
    }
    alone = np.mean(
        [[b_cubed(each, topics) for topics in group(each, judge, live)] for each in labelled_sets], 0
    )
    for form, bodies in forms.items():
        others = [labelled(None, parse_event({"body": body}, assigns=True)) for body in bodies]
        figures = []
        for corpus in labelled_sets:
            assigned, merged = group(both := mixed(corpus, others), judge, live)
            figures.append([b_cubed(both, assigned), b_cubed(both, merged), polluted(both, merged)])
        *quality, share = np.mean(figures, axis=0)
        lost = alone - quality
        click.echo(
            f"{len(others):,} {form}: lost {lost[0]:.3f} as assigned and {lost[1]:.3f} merged; "
            f"{share:.1%} polluted"
        )


if __name__ == "__main__":
    main()
