"""The five-fold search for a method's constants, one constant at a time from the paper's values."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from newsieve.novelty.features.recipe import FAMILIES
from newsieve.training.corpora.corpus import Story
from newsieve.training.corpora.dataset import extract
from newsieve.training.evaluation.trials import Progress, cross_validation, try_method
from newsieve.training.novelty.methods import Method

GRID = {
    "seen": (1.0, 10.0, 100.0),
    "unseen": (0.01, 0.1, 1.0),
    "alpha": (0.25, 0.5, 1.0),
    "beta": (0.0, 0.5, 1.0),
    "gamma": (0.5, 1.0, 1.5, 2.0),
    "window": (3.0, 4.0, 5.0, 6.0, 7.0, 8.0),
}
AVERAGING = (0.25, 0.5, 0.75)


def search_constants(method: Method, stories: Sequence[Story], seed: int, progress: Progress) -> Method:
    def mean_f(candidate: Method) -> float:
        rows = extract(stories, candidate.recipe)
        return try_method(
            candidate, rows, stories, cross_validation(rows, stories, 5, seed), seed, progress
        ).overall["f"]

    best, best_f = method, mean_f(method)

    def consider(**changes: Any) -> None:
        nonlocal best, best_f
        candidate = replace(best, recipe=replace(best.recipe, **changes))
        if (f := mean_f(candidate)) > best_f:
            best, best_f = candidate, f

    for family in method.recipe.families:
        for name, usual in FAMILIES[family].defaults.items():
            for value in GRID[name]:
                if value != usual:
                    consider(constants={**best.recipe.constants, name: value})
    for eta in AVERAGING:
        if method.recipe.averaging not in (0.0, eta):
            consider(averaging=eta)
    return best
