"""The stories stage: gives each article a topic, and passes it on to be scored.

Its state has a history for each live story, under its topic, one for each article that it has placed, and one
for each source.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import chain
from typing import Self

import orjson
from msgspec import structs

from newsieve.compiled import Longs
from newsieve.contract.doc_ids import is_guid, key_of
from newsieve.contract.events import STORY_PREFIX, Event, parse_event
from newsieve.contract.outputs import Merge
from newsieve.contract.times import is_misdated
from newsieve.errors import ConfigurationError
from newsieve.settings import ScoringSettings
from newsieve.stage import Input, Onward, Result, State
from newsieve.state.formats import (
    decode_placement,
    decode_source,
    decode_story,
    encode_placement,
    encode_source,
    encode_story,
    pack,
    unpack,
)
from newsieve.state.history import NO_HISTORY, History, Write
from newsieve.state.story_entries import RETRACTED, Habits, KeptArticle, Placement, Sketch, SourceVersion
from newsieve.stories.assigner import Assigner, load_assigner, word_ranks
from newsieve.stories.guids import doc_ids_for, is_another, sketch_of
from newsieve.stories.live import Choice, LiveStories, Story
from newsieve.stories.profile import read_lead
from newsieve.stories.templates import find_template, source_of
from newsieve.text.terms import Sentence

_ARTICLE_PREFIX, _SOURCE_PREFIX = "article-", "source-"


class StoriesStage:
    """A `Stage`. It takes one input a call, so the state is never behind it."""

    def __init__(self, assigner: Assigner, breadth: float) -> None:
        if not 0 <= breadth <= 1:
            raise ConfigurationError(f"the story breadth must be between 0 and 1, not {breadth}")
        self.assigner = assigner
        self._threshold = 1 - breadth
        self._live: dict[str, LiveStories] = {}  # by source

    @classmethod
    def from_settings(cls, settings: ScoringSettings) -> Self:
        return cls(load_assigner(settings.model), settings.story_breadth)

    @property
    def live_stories(self) -> int:
        """For any thread."""
        return sum(map(len, list(self._live.values())))

    def read(self, events: Sequence[Event]) -> list[list[Sentence]]:
        return [[] if event.topic or event.op == "retract" else read_lead(event) for event in events]

    def __call__(self, state: State, source: str, inputs: Iterator[Input]) -> Result:
        given = next(inputs)
        offset, event = given.offset, given.event
        try:
            if event.op == "retract" and event.is_for_stories:
                return self._retract(state, source, given)
            if not event.topic:
                return self._assign(state, source, given)
        except BaseException:
            self.drop(source)  # it may be ahead of the state
            raise
        writes = []
        if event.op == "forget" and event.is_for_stories:
            self.drop(source, event.topic)
            writes.append(Write("erase", event.topic, offset))
        return Result(writes, [], {"passed": 1}, [Onward(offset, [event])])

    def drop(self, source: str, topic: str | None = None) -> None:
        if topic is None:
            self._live.pop(source, None)
        elif live := self._live.get(source):
            live.remove(topic)

    def purge(self) -> None:
        """The only words in a cache are the text pipeline's, which the novelty stage purges."""

    def _load(self, state: State, source: str) -> LiveStories:
        """The source's live stories, built from the state if they are not in memory."""
        if (live := self._live.get(source)) is None:
            live, topics = LiveStories(), [name for name in state if name.startswith(STORY_PREFIX)]
            for offset, topic in sorted((next(reversed(_history(state, each))), each) for each in topics):
                live.put(topic, Story.restored(decode_story(_history(state, topic)[offset])))
            self._live[source] = live
        return live

    def _assign(self, state: State, source: str, given: Input) -> Result:
        offset, clock, event, sentences = given[:4]
        live, digest = self._load(state, source), _digest(event.content)
        event, sketch = replace(event, is_lang_guessed=False), None  # its story will have this language
        if event.doc_id and is_guid(event.doc_id, event.source):
            sketch = sketch_of(event, sentences)
            event.doc_id = _doc_id_among(state, doc_ids_for(event, event.doc_id), digest, sketch, sentences)
        own = key_of(event.doc_id) if event.doc_id else _digest(event.id or [digest, event.time, event.lang])
        placed = _placement(state, name := _ARTICLE_PREFIX + own)
        if placed and placed.digest == RETRACTED:  # written again, so that it expires only once polls stop
            return Result([_placing(name, given, placed)], [], {"barred": 1}, [Onward(offset, [])])
        if placed and (placed.digest == digest or event.op == "probe"):
            return Result([], [], {"known": 1}, [Onward(offset, [replace(event, topic=placed.topic)])])

        template, writes = _template(state, given)
        article = live.prepared(Story.of(_dated(event, given), sentences, word_ranks(), template))
        choice = Choice(placed.topic) if placed else self._choose(live, article, given)
        event = replace(event, topic=choice.topic or STORY_PREFIX + own)
        if event.op == "probe":
            return Result([], [], {"probed": 1}, [Onward(offset, [event])])

        earlier = placed.earlier if placed else ()
        placement = Placement(0, 0, 0, topic=event.topic, digest=digest, earlier=earlier, sketch=sketch)
        writes.append(_placing(name, given, placement))
        onward = Onward(offset, [event], earlier=earlier)
        counts = {"known" if placed else "joined" if choice.topic else "opened": 1}
        if not live.can_take(event.topic, article) and (placed or event.topic in live):
            # A revision keeps its topic, and does not bring back a story that has gone.
            return Result(writes, [], counts, [onward])

        gained = []
        if choice.absorbed:
            gained = _articles_of(state, choice.absorbed)
            writes += _moving(state, gained, choice.absorbed, event.topic, given)
            seeds = [_handed_on(kept, choice.absorbed, event.topic) for kept in gained]
            score_id = _digest([source, offset, choice.absorbed], 14)
            merge = Merge(type="merge", score_id=score_id, topic=choice.absorbed, into=event.topic)
            onward, counts["merged"] = Onward(offset, [*seeds, event], merge), 1

        story = live.grow(article, event.topic, choice.absorbed)
        last = decode_story(stored) if (stored := _latest(state, event.topic)) else None
        keep = last.keep if last and story.is_small else offset
        packed = pack([*gained, KeptArticle(name, event.encode())]) if story.is_small else b""
        version = story.version(clock, last.seq + 1 if last else 0, keep, choice.absorbed, packed)
        writes.append(
            Write("append", event.topic, offset, encode_story(version), 0 if story.is_small else keep)
        )
        counts["faded"] = len(faded := live.fade())
        writes += [Write("erase", topic, offset) for topic in (choice.absorbed, *faded) if topic]
        return Result(writes, [], counts, [onward])

    def _retract(self, state: State, source: str, given: Input) -> Result:
        """An unknown article is barred from the story that it would have opened."""
        event, live = given.event, self._load(state, source)
        name = _ARTICLE_PREFIX + (own := key_of(event.doc_id or ""))
        unknown = Placement(0, 0, 0, topic=event.topic or STORY_PREFIX + own, digest=RETRACTED)
        placed = _placement(state, name) or unknown
        topics = list(dict.fromkeys(filter(None, [*placed.earlier, placed.topic, event.topic])))
        writes = [_placing(name, given, structs.replace(placed, digest=RETRACTED))]
        faded: list[str] = []
        for topic in sorted(topics):  # as `_load` orders those that one event changed
            if topic in live and (write := _without(state, live, topic, name, given)):
                writes.append(write)
                faded += live.fade() if write.action == "append" else ()
        writes += [Write("erase", topic, given.offset) for topic in faded]
        onward = Onward(given.offset, [replace(event, topic=topic) for topic in topics])
        return Result(writes, [], {"retracted": 1, "faded": len(faded)}, [onward])

    def _choose(self, live: LiveStories, article: Story, given: Input) -> Choice:
        """A choice made before a crash stands, whatever the model is now: it may have been acted on."""
        for topic, value in given.earlier:
            if topic.startswith(STORY_PREFIX):
                version = decode_story(value)
                if not version.seq:
                    return Choice()
                if topic in live and (version.absorbed is None or version.absorbed in live):
                    return Choice(topic, version.absorbed)
        return live.choose(article, self.assigner, self._threshold, may_merge=given.event.op != "probe")


def _placement(state: State, name: str) -> Placement | None:
    return decode_placement(stored) if (stored := _latest(state, name)) else None


def _placing(name: str, given: Input, placement: Placement) -> Write:
    value = encode_placement(structs.replace(placement, clock=given.clock, keep=given.offset))
    return Write("append", name, given.offset, value, given.offset)


def _doc_id_among(state: State, doc_ids: list[str], digest: str, sketch: Sketch, lead: list[Sentence]) -> str:
    """The one that this article has had, or else the first that no other has."""
    taken = {
        each: placed for each in doc_ids if (placed := _placement(state, _ARTICLE_PREFIX + key_of(each)))
    }
    unchanged = (each for each, placed in taken.items() if placed.digest == digest)
    revised = (
        each
        for each, placed in reversed(taken.items())
        if not placed.sketch or not is_another(placed.sketch, sketch, lead)
    )
    return next(chain(unchanged, revised, (each for each in doc_ids if each not in taken)), doc_ids[-1])


def _template(state: State, given: Input) -> tuple[Longs, list[Write]]:
    """The terms that its source has the habit of, and the write that brings its habits up to date."""
    name = _SOURCE_PREFIX + _digest(source := source_of(given.event))
    habits = decode_source(stored).habits if (stored := _latest(state, name)) else Habits()
    template, habits = find_template(given.sentences, source, habits)
    value = encode_source(SourceVersion(given.clock, 0, given.offset, habits=habits))
    return template, [Write("append", name, given.offset, value, given.offset)]


def _dated(event: Event, given: Input) -> Event:
    return replace(event, time=None) if is_misdated(event.time, given.timestamp) else event


def _without(state: State, live: LiveStories, topic: str, name: str, given: Input) -> Write | None:
    """A small story starts over from its other articles. A large one keeps none, and so stays as it is."""
    last = decode_story(_latest(state, topic) or b"")
    articles = _articles_of(state, topic) if Story.restored(last).is_small else []
    if len(others := [kept for kept in articles if kept.name != name]) == len(articles):
        return None
    if not others:
        live.remove(topic)
        return Write("erase", topic, given.offset)
    events = (parse_event(orjson.loads(kept.event)) for kept in others)
    story = live.regrow(topic, [Story.of(_dated(e, given), read_lead(e), word_ranks()) for e in events])
    version = story.version(given.clock, last.seq + 1, given.offset, None, pack(others))
    return Write("append", topic, given.offset, encode_story(version), given.offset)


def _articles_of(state: State, topic: str) -> list[KeptArticle]:
    return [
        kept for _, value in _history(state, topic).items() for kept in unpack(decode_story(value).articles)
    ]


def _handed_on(kept: KeptArticle, absorbed: str, into: str) -> Event:
    """The survivor takes its facts too, unless it was only a seed."""
    event = parse_event(orjson.loads(kept.event))
    return replace(event, topic=into, op="seed", merged_from=absorbed if event.op == "score" else None)


def _moving(
    state: State, articles: list[KeptArticle], absorbed: str, into: str, given: Input
) -> Iterator[Write]:
    """An article's placement may have expired, and been made again in another story."""
    for name in dict.fromkeys(kept.name for kept in articles):
        if (placed := _placement(state, name)) and placed.topic == absorbed:
            yield _placing(
                name, given, structs.replace(placed, topic=into, earlier=[*placed.earlier, absorbed])
            )


def _history(state: State, name: str) -> History:
    return NO_HISTORY if (history := state.get(name)) is None else history


def _latest(state: State, name: str) -> bytes | None:
    offset = next(reversed(history := _history(state, name)), None)
    return None if offset is None else history[offset]


def _digest(value: object, size: int = 10) -> str:
    return blake2b(orjson.dumps(value), digest_size=size).hexdigest()
