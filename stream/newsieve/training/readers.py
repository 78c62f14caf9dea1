"""What a reader gets: the measures of a feed as it is served, for corpora with `label`s or `facts`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from newsieve.runtime.local import LocalStage
from newsieve.scoring.model import Model
from newsieve.scoring.outputs import sentence_scores
from newsieve.settings import CONTEXT_MEMORY_MB, THRESHOLD, TOPIC_SENTENCES
from newsieve.stages.novelty import Novelty
from newsieve.training.corpus import READERS_LABELS, Example, Story
from newsieve.training.measures import area_under_curve, mean_of_defined


class Verdict(NamedTuple):
    score: float
    shown: bool
    kind: str | None = None  # a baseline has neither a kind nor a fact
    fact: str | None = None


Topic = list[tuple[Example, Verdict]]


def serve(model: Model, story: Story) -> Topic:
    """Through the code that serves, at the default threshold."""
    stage = LocalStage(Novelty(model, THRESHOLD, TOPIC_SENTENCES, CONTEXT_MEMORY_MB))
    results = stage.run([replace(event, op="score") for event in story.events])
    answers = (answer for result in results for answer in result.answers)
    outputs = (output for answer in answers for output in sentence_scores(answer.topic, answer.entry))
    verdicts = (Verdict(output.score, output.novel, output.kind, output.fact_id) for output in outputs)
    return list(zip(story.examples, verdicts, strict=True))


def readers_measures(topics: Sequence[Topic]) -> dict[str, float]:
    """Shares are of all the topics' sentences together; AUC, of news against repeats, is a mean of topics."""
    shown: defaultdict[str, list[bool]] = defaultdict(list)
    right, idle, called, linked, areas = [], [], [], [], []
    for topic in topics:
        for example, verdict in topic:
            if not example.label:
                continue
            shown[example.label].append(verdict.shown)
            right.append(verdict.shown == example.novel)
            if not example.novel and re.search(r"\d", example.text):
                idle.append(verdict.shown)
            if verdict.kind in ("update", "denial"):
                called.append(example.label)
            if verdict.kind and example.label == "repeat" and not verdict.shown and example.tells is not None:
                linked.append(verdict.fact is not None and verdict.fact == topic[example.tells][1].fact)
        ranked = [(e.novel, verdict.score) for e, verdict in topic if e.label and e.label != "junk"]
        areas.append(
            area_under_curve(np.array([a for a, _ in ranked], bool), np.array([b for _, b in ranked]))
        )
    return {
        "right": _share(right),
        "auc": mean_of_defined(np.array(areas)),
        **{f"{label}_shown": _share(shown[label]) for label in READERS_LABELS},
        "idle_numbers_shown": _share(idle),
        "updates_called_so": called.count("update") / len(shown["update"]) if shown["update"] else np.nan,
        "called_updates_that_are_news": _share(READERS_LABELS[label] for label in called),
        "called_updates_that_are_updates": _share(label == "update" for label in called),
        "repeats_on_their_fact": _share(linked),
    }


def facts_measures(topics: Sequence[Topic]) -> dict[str, float]:
    """A first report tells a fact that no earlier sentence did. The last two are means of topics."""
    firsts = [_share(verdict.shown for example, verdict in topic if example.novel) for topic in topics]
    return {
        "figures_shown": _share(verdict.shown for topic in topics for e, verdict in topic if e.figure),
        "first_reports_shown": mean_of_defined(np.array(firsts)),
        "all_shown": float(np.mean([_share(verdict.shown for _, verdict in topic) for topic in topics])),
    }


def _share(outcomes: Iterable[bool]) -> float:
    return mean_of_defined(np.array(list(outcomes), float))
