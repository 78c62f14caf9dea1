"""What a reader gets: the measures of a feed as it is served, for corpora with `label`s or `facts`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from newsieve.contract.outputs import Change
from newsieve.contract.replies import CatchUp
from newsieve.novelty.judges.model import Model
from newsieve.novelty.stage import NoveltyStage
from newsieve.queries.catch_up import catch_up
from newsieve.queries.outline import Outline
from newsieve.queries.steps import finish
from newsieve.runtime.local import LocalStage
from newsieve.settings import CONTEXT_MEMORY_MB, TOPIC_SENTENCES
from newsieve.training.corpora.corpus import Example, Story
from newsieve.training.corpora.sheets import READERS_LABELS
from newsieve.training.evaluation.measures import area_under_curve, mean_of_defined, share

BRIEF_WORDS, CATCH_UP_WORDS = 120, 60


class Served(NamedTuple):
    score: float
    shown: bool
    kind: str | None = None  # a baseline has none of these
    fact: int | None = None  # the place in its topic of its fact's first telling
    changes: Sequence[Change] = ()
    importance: float | None = None
    standalone: float | None = None
    outlet: str | None = None
    development: int | None = None  # the place of the text of the one that it brought about
    in_brief: int | None = None  # its place in the brief of the whole topic
    is_missed: bool = False  # by a reader who left half-way
    in_catch_up: bool = False  # that reader's


Topic = list[tuple[Example, Served]]


def serve(model: Model, story: Story, threshold: float) -> Topic:
    """Through the code that serves."""
    stage = LocalStage(NoveltyStage(model, threshold, TOPIC_SENTENCES, CONTEXT_MEMORY_MB))
    events = [replace(event, op="score", topic=story.name) for event in story.events]
    later = range(max(len(events) // 2, 1), len(events))
    half = next((at for at in later if events[at].doc_id != events[at - 1].doc_id), len(events))

    def ask(since: str | None, words: int | None) -> CatchUp:
        return finish(catch_up(Outline(stage.state.entries(story.name)), story.name, since, words))

    answers = [answer for result in stage.run(events[:half]) for answer in result.answers]
    cursor, read = ask(None, 1).next, sum(len(answer.sentences()) for answer in answers)
    answers += (answer for result in stage.run(events[half:]) for answer in result.answers)
    outputs = [output for answer in answers for output in answer.sentences()]
    places: dict[str | None, int] = {output.score_id: place for place, output in enumerate(outputs)}
    firsts = {output.text: place for place, output in reversed(list(enumerate(outputs)))}
    fired = {
        answer.entry.score_id(position): firsts[row.fired.text]
        for answer in answers
        for position, row in enumerate(answer.entry.scored_rows)
        if row.fired
    }
    brief = {each.score_id: order for order, each in enumerate(ask(None, BRIEF_WORDS).sentences)}
    caught_up = {each.score_id for each in ask(cursor, CATCH_UP_WORDS).sentences}
    verdicts = (
        Served(
            o.score,
            o.novel,
            o.kind,
            places.get(o.fact_id),
            o.changes,
            o.importance,
            o.standalone,
            outlet=o.outlet,
            development=fired.get(o.score_id),
            in_brief=brief.get(o.score_id),
            is_missed=place >= read,
            in_catch_up=o.score_id in caught_up,
        )
        for place, o in enumerate(outputs)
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
    }
