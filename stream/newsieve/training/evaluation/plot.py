"""Precision against recall, and how well scores match frequencies."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve

from newsieve.training.evaluation.trials import Trial
from newsieve.training.novelty.network import balanced_weights

_BINS = 10


def plot(trials: Sequence[Trial], path: Path) -> None:
    """Sentences are pooled, weighted so that each corpus and each of its topics counts the same."""
    figure = Figure(figsize=(13, 5), layout="constrained")
    curves, calibration = figure.subplots(1, 2)
    calibration.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for number, trial in enumerate(trials):
        weights = balanced_weights(trial.rows)
        style: dict[str, Any] = {"color": f"C{number}", "linestyle": ("-", "--", "-.")[number // 10 % 3]}
        precision, recall, _ = precision_recall_curve(trial.rows.novel, trial.scores, sample_weight=weights)
        label = trial.name.replace("$", r"\$")
        curves.plot(recall[:-1], precision[:-1], label=label, marker="o" if len(recall) < 3 else "", **style)
        if trial.is_probability:
            bins = np.minimum(trial.scores * _BINS, _BINS - 1).astype(int)
            mass = np.bincount(bins, weights)
            mean_score, share_novel = (
                np.bincount(bins, weights * values)[mass > 0] / mass[mass > 0]
                for values in (trial.scores, trial.rows.novel)
            )
            calibration.plot(mean_score, share_novel, marker="o", **style)
    curves.set(title="Precision and recall", xlabel="recall of novel sentences", ylabel="precision")
    calibration.set(title="Calibration", xlabel="mean score", ylabel="share that is novel")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
