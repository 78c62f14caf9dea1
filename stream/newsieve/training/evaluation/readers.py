"""What a reader gets: the measures of a feed as it is served, for corpora with `label`s or `facts`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from newsieve.contract.outputs import Change
from newsieve.novelty.judges.model import Model
from newsieve.novelty.stage import NoveltyStage
from newsieve.queries.catch_up import catch_up
from newsieve.queries.outline import Outline
from newsieve.queries.steps import finish
from newsieve.runtime.local import LocalStage
from newsieve.settings import CONTEXT_MEMORY_MB, TOPIC_SENTENCES
from newsieve.state.outputs import sentence_scores
from newsieve.training.corpora.corpus import Example, Story
from newsieve.training.corpora.sheets import READERS_LABELS
from newsieve.training.evaluation.measures import area_under_curve, mean_of_defined, share

CATCH_UP_WORDS = 250
_STORY_MEASURES = "developments_f", "developments_a_topic", "facts_in_a_catch_up"


class Served(NamedTuple):
    score: float
    shown: bool
    kind: str | None = None  # a baseline has none of these
    fact: int | None = None  # the place in its topic of its fact's first telling
    development: str | None = None  # the text of the one that it brought about
    is_caught_up: bool = False  # it is among those that a reader of the whole topic gets
    changes: Sequence[Change] = ()
    importance: float | None = None
    standalone: float | None = None


Topic = list[tuple[Example, Served]]


def serve(model: Model, story: Story, threshold: float) -> Topic:
    """Through the code that serves."""
    stage = LocalStage(NoveltyStage(model, threshold, TOPIC_SENTENCES, CONTEXT_MEMORY_MB))
    results = stage.run([replace(event, op="score") for event in story.events])
    answers = [answer for result in results for answer in result.answers]
    outputs = [output for answer in answers for output in sentence_scores(answer.topic, answer.entry)]
    places: dict[str | None, int] = {output.score_id: place for place, output in enumerate(outputs)}
    rows = (row for answer in answers for row in answer.entry.scored_rows)
    chosen = {
        each.score_id
        for topic, history in stage.state.items()
        for each in finish(catch_up(Outline(history), topic, None, CATCH_UP_WORDS)).sentences
    }
    verdicts = (
        Served(
            o.score,
            o.novel,
            o.kind,
            places.get(o.fact_id),
            row.fired.text if row.fired else None,
            o.score_id in chosen,
            o.changes,
            o.importance,
            o.standalone,
        )
        for o, row in zip(outputs, rows, strict=True)
    )
    return list(zip(story.examples, verdicts, strict=True))


def readers_measures(topics: Sequence[Topic]) -> dict[str, float]:
    """Shares are of all the topics' sentences together; AUC, of news against repeats, is a mean of topics."""
    shown: defaultdict[str, list[bool]] = defaultdict(list)
    right, idle, areas = [], [], []
    for topic in topics:
        for example, verdict in topic:
            if not example.label:
                continue
            shown[example.label].append(verdict.shown)
            right.append(verdict.shown == example.novel)
            if not example.novel and re.search(r"\d", example.text):
                idle.append(verdict.shown)
        ranked = [(e.novel, verdict.score) for e, verdict in topic if e.label and e.label != "junk"]
        areas.append(
            area_under_curve(np.array([a for a, _ in ranked], bool), np.array([b for _, b in ranked]))
        )
    return {
        "right": share(right),
        "auc": mean_of_defined(np.array(areas)),
        **{f"{label}_shown": share(shown[label]) for label in READERS_LABELS},
        "idle_numbers_shown": share(idle),
    }


def facts_measures(topics: Sequence[Topic]) -> dict[str, float]:
    """A first report tells a fact that no earlier sentence did. All but the first are means of topics."""
    firsts = [share(verdict.shown for example, verdict in topic if example.novel) for topic in topics]
    return {
        "figures_shown": share(verdict.shown for topic in topics for e, verdict in topic if e.figure),
        "first_reports_shown": mean_of_defined(np.array(firsts)),
        "all_shown": float(np.mean([share(verdict.shown for _, verdict in topic) for topic in topics])),
        **dict(zip(_STORY_MEASURES, np.mean([*map(_story_measures, topics)], axis=0).tolist(), strict=True)),
    }


def _story_measures(topic: Topic) -> tuple[float, float, float]:
    """A development is right if its text tells a fact that no earlier one did."""
    if not any(verdict.kind for _, verdict in topic):
        return np.nan, np.nan, np.nan
    facts = {example.text: example.facts or frozenset() for example, _ in topic}
    fired, told, right = [verdict.development for _, verdict in topic if verdict.development], set[str](), 0
    for text in fired:
        right += not facts[text] <= told
        told |= facts[text]
    total = len({fact for example, _ in topic for fact in example.facts or ()})
    precision, recall = right / max(len(fired), 1), len(told) / total
    caught_up = {fact for example, verdict in topic if verdict.is_caught_up for fact in example.facts or ()}
    return 2 * precision * recall / (precision + recall) if right else 0.0, len(fired), len(caught_up) / total
