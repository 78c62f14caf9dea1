"""Story assignment beside its baselines, on corpora that no fitting or tuning has seen."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from newsieve.errors import InputError
from newsieve.stories.live import LiveStories, PairScorer
from newsieve.training.evaluation.story_baselines import STORY_BASELINES
from newsieve.training.evaluation.trials import Progress
from newsieve.training.stories.assigner import fit
from newsieve.training.stories.grouping import Grouping, Labelled, b_cubed, group, polluted

Corpora = Mapping[str, Sequence[Labelled]]


class _Fold(NamedTuple):
    training: list[str]
    tested: list[str]


def evaluate_stories(
    judges: Mapping[str, PairScorer],
    fitted: Sequence[str],
    training: Corpora,
    tested: Corpora,
    seed: int,
    progress: Progress,
) -> dict[str, Any]:
    """`judges` are measured as they are. Each fold fits those in `fitted`: `default`, or a baseline."""
    protocol, corpora, folds = _folds(training, tested, seed)
    if judges:
        finished = "A --model is judged as it is, which is fair only on stories that it was not fitted on."
        protocol = f"{protocol} {finished}" if fitted else finished
    live, names = LiveStories(), [name for fold in folds for name in fold.tested]
    groupings = {
        row: {name: group(corpora[name], judge, live) for name in names} for row, judge in judges.items()
    }
    for row in dict.fromkeys(fitted):
        if row in STORY_BASELINES:
            progress(row)
            groupings[row] = _tuned(row, corpora, folds)
            continue
        groupings[row] = {}
        for number, fold in enumerate(folds, 1):
            tell = partial(_tell, progress, f"{row}, fold {number} of {len(folds)}")
            judge = fit([corpora[name] for name in fold.training], seed, tell)
            groupings[row] |= {name: group(corpora[name], judge, live) for name in fold.tested}
    return {
        "protocol": protocol,
        "results": [_result(row, found, corpora) for row, found in groupings.items()],
    }


def _tell(progress: Progress, where: str, what: str) -> None:
    progress(f"{where}: {what}")


def _folds(training: Corpora, tested: Corpora, seed: int) -> tuple[str, Corpora, list[_Fold]]:
    if tested:
        tests = {f"{name} (test)" if name in training else name: corpus for name, corpus in tested.items()}
        return "Fitted and tuned on the other corpora.", {**training, **tests}, [_Fold([*training], [*tests])]
    protocol = "Each corpus is left out of fitting and tuning in turn."
    if len(training) == 1:
        ((name, corpus),) = training.items()
        labels = sorted(
            {each.label for each in corpus if each.label}, key=lambda label: crc32(f"{seed} {label}".encode())
        )
        if len(labels) < 4:
            raise InputError(f"{name} has too few stories to hold any out; give at least four")
        protocol = "The stories are cut into two halves, and each is left out of fitting and tuning in turn."
        halves = {f"{name} ({at + 1} of 2)": {None, *labels[at::2]} for at in range(2)}
        training = {half: [each for each in corpus if each.label in own] for half, own in halves.items()}
    return (
        protocol,
        training,
        [_Fold([other for other in training if other != name], [name]) for name in training],
    )


def _tuned(baseline: str, corpora: Corpora, folds: Sequence[_Fold]) -> dict[str, Grouping]:
    topics = {name: STORY_BASELINES[baseline](corpus).tolist() for name, corpus in corpora.items()}
    quality = {name: [b_cubed(corpora[name], each) for each in found] for name, found in topics.items()}
    groupings: dict[str, Grouping] = {}
    for fold in folds:
        best = np.mean([quality[name] for name in fold.training], axis=0).argmax()
        groupings |= {name: Grouping(topics[name][best], topics[name][best]) for name in fold.tested}
    return groupings


def _result(row: str, groupings: Mapping[str, Grouping], corpora: Corpora) -> dict[str, Any]:
    by_corpus = {
        name: {
            "assigned": b_cubed(corpora[name], assigned),
            "merged": b_cubed(corpora[name], merged),
            "polluted": polluted(corpora[name], merged),
        }
        for name, (assigned, merged) in groupings.items()
    }
    means = {
        key: float(np.mean([each[key] for each in by_corpus.values()]))
        for key in ("assigned", "merged", "polluted")
    }
    return {"name": row, **means, "corpora": by_corpus}
