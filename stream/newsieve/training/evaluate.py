"""Models and baselines, side by side on the same held-out sentences."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from newsieve.features.recipe import Recipe
from newsieve.scoring.model import Model
from newsieve.training.baselines import score_baseline
from newsieve.training.corpus import Story
from newsieve.training.dataset import corpus_names, extract
from newsieve.training.measures import mcnemar
from newsieve.training.methods import Method, score_rows
from newsieve.training.trials import Progress, Trial, cross_validation, run_trial, try_method

# A method is fitted afresh on each training fold. A finished model, or a baseline by its name, only
# has its threshold tuned there.
Contestant = Method | Model | str


@dataclass(frozen=True)
class Evaluation:
    protocol: str
    corpora: list[str]
    trials: list[Trial]

    def compare(self, first: str, second: str) -> dict[str, Any]:
        right = {trial.name: trial.called_novel == trial.rows.novel for trial in self.trials}
        only_first, only_second, p = mcnemar(right[first], right[second])
        return {
            "first": first,
            "second": second,
            "only_first_right": only_first,
            "only_second_right": only_second,
            "p": p,
        }

    def summary(self, comparisons: Sequence[tuple[str, str]]) -> dict[str, Any]:
        """A measure that no topic defines is NaN here, and null in JSON."""
        return {
            "protocol": self.protocol,
            "results": [
                {
                    "name": trial.name,
                    **trial.overall,
                    "thresholds": trial.thresholds,
                    "corpora": {self.corpora[number]: result for number, result in trial.by_corpus.items()},
                }
                for trial in self.trials
            ],
            "mcnemar": [self.compare(*pair) for pair in comparisons],
        }


def evaluate(
    contestants: dict[str, Contestant],
    stories: Sequence[Story],
    test: Sequence[Story],
    folds: int,
    seed: int,
    progress: Progress,
) -> Evaluation:
    """Cross-validate on `stories`, or train on them and judge on `test` if there is any."""
    everything = [*stories, *test]
    labels = extract(everything, Recipe(()))
    if test:
        splits = [(labels.story < len(stories), labels.story >= len(stories))]
        protocol = f"trained on {', '.join(corpus_names(stories))}; tested on {', '.join(corpus_names(test))}"
    else:
        splits = cross_validation(labels, folds, seed)
        protocol = f"{len(splits)}-fold cross-validation by topic, seed {seed}"

    def attempt(name: str, contestant: Contestant) -> Trial:
        progress(f"{name}: features")
        if isinstance(contestant, Method):
            return try_method(
                contestant, extract(everything, contestant.recipe), everything, splits, seed, progress
            )
        if isinstance(contestant, Model):
            scores = score_rows(contestant, extract(everything, contestant.recipe))
        else:
            scores = score_baseline(contestant, everything)
        return run_trial(name, labels, splits, lambda _: scores, is_probability=isinstance(contestant, Model))

    return Evaluation(protocol, corpus_names(everything), [attempt(*item) for item in contestants.items()])
