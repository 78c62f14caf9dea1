"""How well a model's probabilities match readers' labels, over all the topics' sentences together."""

from collections.abc import Iterable, Sequence
from math import nan

import numpy as np

from newsieve.compiled import Floats
from newsieve.training.corpora.dataset import Mask
from newsieve.training.evaluation.measures import area_under_curve, mean_of_defined
from newsieve.training.evaluation.readers import Topic

_BINS = 10


def calibration_measures(topics: Sequence[Topic]) -> dict[str, float]:
    rows = [row for topic in topics for row in topic]
    judged = {
        "importance": _known((example.key, served.importance) for example, served in rows),
        "standalone": _known((example.alone, served.standalone) for example, served in rows),
    }
    measures = {}
    for name, (truths, chances) in judged.items():
        measures[f"{name}_auc"] = area_under_curve(truths, chances)
        measures[f"{name}_brier"] = mean_of_defined((chances - truths) ** 2)
        measures[f"{name}_calibration_error"] = calibration_error(truths, chances)
    novelty = _known((example.novel, served.score) for example, served in rows if example.label)
    return measures | {"score_calibration_error": calibration_error(*novelty)}


def calibration_error(truths: Mask, chances: Floats) -> float:
    """The gap between the mean chance and the share that is true, averaged over equal bins by their sizes."""
    if not len(truths):
        return nan
    bins = np.minimum((chances * _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, chances - truths)).sum() / len(truths))


def _known(pairs: Iterable[tuple[bool | None, float | None]]) -> tuple[Mask, Floats]:
    known = [pair for pair in pairs if None not in pair]
    return np.array([truth for truth, _ in known], bool), np.array([chance for _, chance in known], float)
