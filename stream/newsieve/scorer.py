"""Scoring without a broker."""

import os
import warnings
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any, Literal, Self, overload

from newsieve.contract.events import Event, check_language, parse_event
from newsieve.contract.names import UnreadFields
from newsieve.contract.outputs import SentenceScore, StoryEvent
from newsieve.contract.replies import CatchUp
from newsieve.contract.rows import as_fields, rows_of
from newsieve.errors import EventError, UnknownTopicError
from newsieve.novelty.judges.model import load_model
from newsieve.novelty.stage import NoveltyStage
from newsieve.queries.catch_up import MOST_MERGES, catch_up, onward_from
from newsieve.runtime.gc_pause import collector_paused
from newsieve.runtime.opening import open_runtime
from newsieve.settings import (
    ALERT_IMPORTANCE,
    ALERT_SOURCES,
    CONTEXT_MEMORY_MB,
    STORY_BREADTH,
    THRESHOLD,
    TOPIC_SENTENCES,
    as_folder,
)
from newsieve.stage import Output
from newsieve.stories.assigner import load_assigner
from newsieve.stories.stage import StoriesStage

Events = Iterable[Any]  # mappings, or a data frame or its rows


class Scorer:
    """Remembers what each topic has said, and scores what comes next. Use it from one thread at a time.

    >>> scorer = Scorer()
    >>> scorer.score("ferry", "Twelve people died.").novel
    True
    >>> scorer.score("ferry", "BREAKING: 12 people died").novel
    False

    `model` is a shipped model's name or a model folder, and `lang` the language of events that name none,
    which is otherwise detected. A topic remembers about its last `topic_sentences` sentences. An article with
    no topic is assigned a story, and a higher `story_breadth` makes those broader. A fact that
    `alert_sources` outlets have told is a development, if it matters by `alert_importance` or more.

    With a `state_dir` it remembers there, and holds that folder until it is closed. Each call is stored
    whole before it returns, or not at all.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "default",
        *,
        threshold: float = THRESHOLD,
        lang: str | None = None,
        topic_sentences: int = TOPIC_SENTENCES,
        context_memory_mb: float = CONTEXT_MEMORY_MB,
        story_breadth: float = STORY_BREADTH,
        alert_sources: int = ALERT_SOURCES,
        alert_importance: float = ALERT_IMPORTANCE,
        state_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        self._lang = None if lang is None else check_language(lang)
        self._unread = UnreadFields()
        self._stage = NoveltyStage(
            load_model(model), threshold, topic_sentences, context_memory_mb, alert_sources, alert_importance
        )
        stories = StoriesStage(load_assigner(model), story_breadth)
        self._runtime = open_runtime(self._stage, stories, as_folder(state_dir))

    def close(self) -> None:
        """Let go of the `state_dir`, for another to use. Nothing is lost without this."""
        self._runtime.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def score(self, topic: str, text: str, **fields: Any) -> SentenceScore:
        """Score one sentence. `fields` are those of an event, such as `doc_id` or `op="probe"`."""
        event = parse_event(as_fields({**fields, "topic": topic, "text": text}), self._lang)
        if event.is_article or event.op == "seed":
            raise EventError(
                "`score` answers for one sentence; give articles, seeds and erasures to `score_many`"
            )
        with self._runtime.transaction():
            answers = self._runtime.score([event], documents=False)
        if not answers and event.op == "probe":
            raise EventError("this `doc_id` was retracted from the topic, so its sentences are dropped")
        if not answers:  # this very event was seeded, which left no output to repeat
            return self.score(topic, text, **{**fields, "op": "probe"})
        assert isinstance(answers[0], SentenceScore)
        return answers[0]

    @overload
    def score_many(
        self, events: Events, *, documents: Literal[False] = False, stories: Literal[False] = False
    ) -> list[SentenceScore]: ...
    @overload
    def score_many(
        self, events: Events, *, documents: bool, stories: Literal[False] = False
    ) -> list[Output]: ...
    @overload
    def score_many(
        self, events: Events, *, documents: bool = False, stories: bool
    ) -> list[Output | StoryEvent]: ...
    def score_many(self, events: Events, *, documents: bool = False, stories: bool = False) -> list[Any]:
        """Score events in order. If one is invalid, raise `EventError` and remember none of them.

        `documents` and `stories` add those kinds of event to the sentences'. `events` may be a pandas
        DataFrame, or its rows.
        """
        if isinstance(events, Mapping):
            raise EventError("`score_many` takes a list of events, even for one")
        given = rows_of(events)  # a generator is the caller's code, and may want the collector
        parsed: list[Event] = []
        with collector_paused():
            try:
                for fields in given:
                    parsed.append(parse_event(as_fields(fields), self._lang, assigns=True))
            except EventError as error:
                raise EventError(f"event {len(parsed)}: {error}", error.reason) from None
            for notice in self._unread.notices(event.unread for event in parsed):
                warnings.warn(notice, stacklevel=2)
            with self._runtime.transaction():
                outputs = self._runtime.score(parsed, documents=documents, stories=stories)
            parsed.clear()  # or the collector's first act would be to search them
        return outputs

    def catch_up(self, topic: str, since: str | None = None, words: int | None = None) -> CatchUp:
        """A page of the topic's novel sentences after the cursor `since`, which is an earlier reply's `next`.

        With `words`, a brief of what stands, in at most that many. A reader of an absorbed story is led on
        to the one that absorbed it.
        """
        reply = self._ask(str(topic), since, words)
        for _ in range(MOST_MERGES):
            if not (survivor := onward_from(reply)):
                return reply
            try:
                reply = self._ask(survivor, reply.next, words)
            except UnknownTopicError:
                break
            reply["merged_into"] = reply.merged_into or survivor
        return CatchUp(reply, more=False)

    def _ask(self, topic: str, since: str | None, words: int | None) -> CatchUp:
        with self._runtime.transaction():
            return self._runtime.ask(topic, partial(catch_up, since=since, words=words))
