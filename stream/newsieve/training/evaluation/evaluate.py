"""Models and baselines, side by side on the same held-out sentences."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.model import Model
from newsieve.settings import THRESHOLD
from newsieve.training.corpora.corpus import Story
from newsieve.training.corpora.dataset import Rows, corpus_names, extract
from newsieve.training.evaluation.baselines import BASELINES, score_baseline
from newsieve.training.evaluation.briefing import alerts_measures, briefs_measures, can_judge
from newsieve.training.evaluation.calibration import calibration_measures
from newsieve.training.evaluation.claims import claims_measures
from newsieve.training.evaluation.measures import by_corpus, mcnemar, most_accurate_threshold, overall
from newsieve.training.evaluation.readers import Served, Topic, facts_measures, readers_measures, serve
from newsieve.training.evaluation.trials import (
    Progress,
    Split,
    Trial,
    cross_validation,
    run_trial,
    try_method,
)
from newsieve.training.novelty.methods import Method, rows_for, score_rows

# A method is fitted afresh on each training fold. A finished model, or a baseline by its name, only
# has its threshold tuned there.
Contestant = Method | Model | str
_SERVED = "f", "precision", "recall"


@dataclass(frozen=True)
class Evaluation:
    protocol: str
    corpora: list[str]
    trials: list[Trial]
    served: list[dict[str, dict[str, float]]]  # for each trial, its `readers`, `claims` and other tables
    threshold: float  # that is served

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
            "served_threshold": self.threshold,
            "results": [
                {"name": trial.name, **self._measures(trial), "thresholds": trial.thresholds, **served}
                for trial, served in zip(self.trials, self.served, strict=True)
            ],
            "mcnemar": [self.compare(*pair) for pair in comparisons],
        }

    def _measures(self, trial: Trial) -> dict[str, Any]:
        tuned = trial.by_corpus
        default, served = (
            by_corpus(trial.rows, trial.scores, trial.scores > threshold)
            for threshold in (THRESHOLD, self.threshold)
        )

        def together(*results: dict[str, float]) -> dict[str, float]:
            at_best, at_default, as_served = results
            fixed = {"f_at_default": at_default["f"], **{f"served_{k}": as_served[k] for k in _SERVED}}
            return at_best | (fixed if trial.is_probability else dict.fromkeys(fixed, np.nan))

        corpora = {self.corpora[n]: together(tuned[n], default[n], served[n]) for n in tuned}
        return {**together(*map(overall, (tuned, default, served))), "corpora": corpora}


def evaluate(
    contestants: dict[str, Contestant],
    stories: Sequence[Story],
    test: Sequence[Story],
    folds: int,
    seed: int,
    progress: Progress,
    threshold: float = THRESHOLD,
) -> Evaluation:
    """Cross-validate on `stories`, or train on them and judge on `test` if there is any."""
    test = [story for story in test if story.has_novel]
    everything = [*stories, *test]
    labels = extract(everything, Recipe(()))
    if test:
        splits = [(labels.story < len(stories), labels.story >= len(stories))]
        protocol = f"trained on {', '.join(corpus_names(stories))}; tested on {', '.join(corpus_names(test))}"
    elif len(stories) == 1 and {type(each) for each in contestants.values()} - {str} == {Model}:
        splits = [(labels.story == 0, labels.story == 0)]
        protocol = "one topic, so a tuned threshold has seen the labels; trust only the served one"
    else:
        splits = cross_validation(labels, everything, folds, seed)
        protocol = f"{len(splits)}-fold cross-validation by topic, seed {seed}"
        if not any(isinstance(each, Method) for each in contestants.values()):
            protocol += "; nothing is refitted, and the folds only tune thresholds"

    def attempt(name: str, contestant: Contestant) -> Trial:
        progress(f"{name}: features")
        if isinstance(contestant, Method):
            return try_method(
                contestant, extract(everything, contestant.recipe), everything, splits, seed, progress
            )
        if isinstance(contestant, Model):
            scores = score_rows(contestant, rows_for(contestant, everything))
            return replace(
                run_trial(name, labels, splits, lambda _: scores), models=[contestant] * len(splits)
            )
        scores = score_baseline(contestant, everything)
        return run_trial(name, labels, splits, lambda _: scores, is_probability=False)

    trials = [attempt(*item) for item in contestants.items()]
    progress("Serving the held-out topics")
    served = [_served(trial, labels, everything, splits, threshold) for trial in trials]
    return Evaluation(protocol, corpus_names(everything), trials, served, threshold)


def _served(
    trial: Trial, rows: Rows, stories: Sequence[Story], splits: Sequence[Split], served_threshold: float
) -> dict[str, dict[str, float]]:
    """A baseline has no default threshold. It gets the most accurate one on the training labels."""
    wanted = [number for number, story in enumerate(stories) if story.has_labels or story.has_facts]
    scores = {} if trial.models else {number: BASELINES[trial.name](stories[number]) for number in wanted}
    topics: dict[int, Topic] = {}
    for split, (train, test) in enumerate(splits):
        tested = np.intersect1d(wanted, rows.story[test]).astype(int).tolist()
        if trial.models:
            topics |= {
                number: serve(trial.models[split], stories[number], served_threshold) for number in tested
            }
            continue
        threshold = trial.thresholds[split]
        if labelled := [
            (example.novel, score)
            for number in np.intersect1d(wanted, rows.story[train]).astype(int).tolist()
            for example, score in zip(stories[number].examples, scores[number], strict=True)
            if example.label
        ]:
            threshold = most_accurate_threshold(*map(np.array, zip(*labelled, strict=True)))
        for number in tested:
            verdicts = (Served(score, score > threshold) for score in scores[number].tolist())
            topics[number] = list(zip(stories[number].examples, verdicts, strict=True))
    served = {}
    corpora = defaultdict[str, list[Topic]](list)
    for number, topic in topics.items():
        if stories[number].has_labels:
            corpora[stories[number].corpus].append(topic)
    if read := [topic for corpus in corpora.values() for topic in corpus]:
        served["readers"] = readers_measures(read)
        if trial.models:
            served["claims"] = claims_measures(corpora.values()) | calibration_measures(read)
            if briefed := list(filter(can_judge, read)):
                served |= {"alerts": alerts_measures(briefed), "briefs": briefs_measures(briefed)}
    if told := [
        topic
        for number, topic in topics.items()
        if stories[number].has_facts and not stories[number].has_labels
    ]:
        served["facts"] = facts_measures(told)
    return served
