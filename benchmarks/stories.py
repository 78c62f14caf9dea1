"""Story assignment alone, from an article's JSON fields to its stored entries, as a `Contestant`."""

import os
from collections.abc import Iterator
from itertools import cycle, islice

from benchmarks.memory import peak_memory
from benchmarks.turns import in_turns
from benchmarks.workload import Event
from newsieve.compiled import Floats
from newsieve.compiled.functions import load_compiled
from newsieve.contract.events import parse_event
from newsieve.inference.folder import shipped_folder
from newsieve.runtime.gc_pause import collector_paused
from newsieve.runtime.local import LocalStage
from newsieve.settings import STORY_BREADTH
from newsieve.stories.assigner import STORIES_GRAPH, Assigner, load_assigner
from newsieve.stories.stage import StoriesStage

_BATCH = 100


class _Switched(Assigner):
    """While it is off, every article opens a story."""

    is_on = True

    def __call__(self, features: Floats) -> Floats:
        return super().__call__(features) * self.is_on


def _stage(assigner: Assigner) -> tuple[StoriesStage, LocalStage]:
    stories = StoriesStage(assigner, STORY_BREADTH)
    load_compiled()
    return stories, LocalStage(stories)


def _assign(stage: LocalStage, articles: list[Event]) -> list[str]:
    """Returns the topics that were opened."""
    with collector_paused():  # as in `score_many`
        results = stage.run([parse_event(article, assigns=True) for article in articles])
        return [result.onward[0].events[-1].topic for result in results if "opened" in result.counts]


def newsieve(articles: list[Event]) -> Iterator[int]:
    _, stage = _stage(load_assigner("default"))

    def assign(turn: range) -> int:
        _assign(stage, articles[turn.start : turn.stop])
        return len(turn)

    return map(assign, in_turns(len(articles)))


def as_texts(articles: list[Event]) -> list[Event]:
    """For MinHash, with one index for all."""
    return [{"topic": "", "text": f"{each.get('title') or ''} {each.get('body') or ''}"} for each in articles]


def among(articles: list[Event], live: int) -> Iterator[int]:
    """Half the articles, among this many stories made of the other half. What they open is forgotten."""
    assigner = _Switched((shipped_folder("default") / STORIES_GRAPH).read_bytes())
    stories, stage = _stage(assigner)
    timeless = [article | {"time": None} for article in articles]
    fillers = (each | {"doc_id": f"filler {n}"} for n, each in enumerate(islice(cycle(timeless[::2]), live)))
    assigner.is_on = False
    while batch := list(islice(fillers, _BATCH)):
        _assign(stage, batch)
    assigner.is_on, measured = True, timeless[1::2]
    assert stories.live_stories == live

    def assign(turn: range) -> int:
        opened = _assign(stage, measured[turn.start : turn.stop])
        _assign(stage, [{"op": "forget", "topic": topic} for topic in opened])
        return len(turn)

    return map(assign, in_turns(len(measured)))


def peak_bytes(articles: list[Event], live: int) -> int:
    """Of the whole process, so call it in a new one."""
    sum(among(articles, live))
    return peak_memory(os.getpid())
