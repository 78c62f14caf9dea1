"""The live stories: which one an article belongs to, and which have faded."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple
from zlib import crc32

import numpy as np
from msgspec.structs import astuple

from newsieve.compiled import Floats, Ints, Longs
from newsieve.contract.events import Event
from newsieve.contract.times import days_of
from newsieve.state.story_entries import StoryTotals, StoryVersion
from newsieve.stories import index
from newsieve.stories.index import ARTICLES, CHANGED, CHARACTERS, FIRST, LANGUAGE, LAST, LIFE, SIZE
from newsieve.stories.likeness import CROWD, candidates, pair
from newsieve.stories.profile import profile_of
from newsieve.text.lang.languages import language_of
from newsieve.text.terms import Sentence

PairScorer = Callable[[Floats], Floats]  # from rows of features, the chance that each pair is one story

# A story can be absorbed up to this size, since its articles have to be kept and sent again.
SMALL_ARTICLES, SMALL_CHARACTERS = 64, 1_000_000
QUIET_ARTICLES = 100_000  # a story fades once so many have passed it by, whatever their times
_RECENT = 1000  # articles, whose stories say what time it is, and never fade
_SWEEP = 256  # articles between two searches for faded stories
_FADED_AT_ONCE = 2048


class Story(NamedTuple):
    """An article is a story of one."""

    row: Floats  # with the columns in index.py, up to SIZE
    profile: Ints

    @classmethod
    def of(
        cls, event: Event, sentences: Sequence[Sentence], ranks: Ints, template: Longs | None = None
    ) -> "Story":
        """`template` marks the terms that its source repeats."""
        _, title, body = event.content
        language, day = crc32(language_of(event.lang).encode()), days_of(event.time)
        row = np.array([language, 1, len(title or "") + len(body or ""), 0, day, day], np.float64)
        return cls(row, profile_of(sentences, bool(title and title.strip()), ranks, template))

    @classmethod
    def restored(cls, version: StoryVersion) -> "Story":
        row = np.array(astuple(version.totals), np.float64)  # None becomes NaN
        return cls(row, np.frombuffer(version.terms, "<i4").reshape(-1, 4).astype(np.int32))

    def version(self, clock: int, seq: int, keep: int, absorbed: str | None, articles: bytes) -> StoryVersion:
        """As it is stored."""
        return StoryVersion(
            clock,
            seq,
            keep,
            absorbed=absorbed,
            totals=StoryTotals(*self.row.tolist()),
            term_count=len(self.profile),
            terms=self.profile.astype("<i4").tobytes(),
            articles=articles,
        )

    @property
    def is_small(self) -> bool:
        return _is_small(self.row)


class Choice(NamedTuple):
    topic: str | None = None  # None for a new story
    absorbed: str | None = None  # a story that proves to be the same one


class LiveStories:
    """A pure function of the stories that it holds: `put` them into another, by CHANGED, to copy it."""

    def __init__(self, capacity: int = QUIET_ARTICLES + _SWEEP) -> None:
        self._index = index.empty_index(capacity)
        self._profiles, self._rows, self._buckets, _, _ = self._index
        self._slots: dict[str, int] = {}  # the latest changed last
        self._topics: list[str] = []  # by slot
        self._free: list[int] = []
        self._counts = Counter[float]()  # by language

    def __len__(self) -> int:
        return len(self._slots)

    def __contains__(self, topic: object) -> bool:
        return topic in self._slots

    def prepared(self, article: Story) -> Story:
        """As `choose` and `grow` take it."""
        language = article.row[LANGUAGE]
        profile = index.normalised(self._buckets, article.profile, language, self._counts[language])
        return Story(article.row, profile)

    def choose(
        self, article: Story, judge: PairScorer, threshold: float, *, may_merge: bool = True
    ) -> Choice:
        """Two stories are weighed for a merge only when an article comes close to both."""
        live = self._counts[article.row[LANGUAGE]]
        found, features = candidates(self._index, article.row, article.profile, live)
        if not len(found):
            return Choice()
        scores, slots = judge(features).tolist(), found.tolist()
        best, *others = sorted(range(len(slots)), key=scores.__getitem__, reverse=True)
        if scores[best] <= threshold:
            return Choice()
        if may_merge and others and scores[others[0]] > threshold / 2:
            larger, smaller = slots[best], slots[others[0]]
            if self._rows[smaller, ARTICLES] > self._rows[larger, ARTICLES]:
                larger, smaller = smaller, larger
            both = pair(self._index, smaller, larger, features[others[0], CROWD], live)
            if _is_small(self._rows[smaller]) and judge(both)[0] > threshold:
                return Choice(self._topics[larger], self._topics[smaller])
        return Choice(self._topics[slots[best]])

    def can_take(self, topic: str, article: Story) -> bool:
        """Whether a story is live, and in an article's language."""
        return topic in self._slots and self._rows[self._slots[topic], LANGUAGE] == article.row[LANGUAGE]

    def grow(self, article: Story, topic: str, absorbed: str | None = None) -> Story:
        """Add an article to a story, which may be new. Returns the story as it is now."""
        row, profile = article.row.tolist(), article.profile
        row[CHANGED] = self._articles + 1
        for part in (absorbed, topic):
            if part is not None and (slot := self._slots.get(part)) is not None:
                other, language = self._rows[slot].tolist(), row[LANGUAGE]
                terms = self._profiles[slot, : int(other[SIZE])]
                profile = index.combined(self._buckets, profile, terms, language, self._counts[language])
                row[ARTICLES] += other[ARTICLES]
                row[CHARACTERS] += other[CHARACTERS]
                # No comparison with NaN holds, so a time replaces none.
                if row[FIRST] != row[FIRST] or other[FIRST] < row[FIRST]:
                    row[FIRST] = other[FIRST]
                if row[LAST] != row[LAST] or other[LAST] > row[LAST]:
                    row[LAST] = other[LAST]
                self.remove(part)
        self.put(topic, story := Story(np.array(row), profile))
        return story

    def regrow(self, topic: str, articles: Sequence[Story]) -> Story:
        """Make a story again from these alone, which need not be `prepared`. It counts as one change."""
        changed = self._articles + 1
        self.remove(topic)
        for article in articles:
            story = self.grow(self.prepared(article), topic)
        self._rows[self._slots[topic], CHANGED] = story.row[CHANGED] = changed
        return story

    def put(self, topic: str, story: Story) -> None:
        if not self._free:
            self._free.append(len(self._topics))
            self._topics.append("")
        slot = self._slots[topic] = self._free.pop()
        self._topics[slot] = topic
        self._counts[story.row[LANGUAGE]] += 1
        if slot >= len(self._rows):  # compiled code would not notice
            raise OverflowError("more live stories than the index has room for")
        index.put(self._index, slot, story.row, story.profile)

    def remove(self, topic: str) -> None:
        if (slot := self._slots.pop(topic, None)) is not None:
            self._counts[self._rows[slot, LANGUAGE]] -= 1
            index.remove(self._index, slot)
            self._free.append(slot)

    def fade(self) -> list[str]:
        """Call after `grow`. Removes, and returns, the stories that the news has left behind."""
        if (articles := self._articles) % _SWEEP:
            return []
        changed, last = self._rows[: len(self._topics), [CHANGED, LAST]].T
        is_recent = changed > max(0, articles - _RECENT)
        times = last[is_recent & ~np.isnan(last)]
        now = np.quantile(times, 0.25) if len(times) >= _SWEEP / 8 else np.nan  # wrong times cannot move it
        is_old = (last < now - LIFE) | (changed <= articles - QUIET_ARTICLES)
        slots = np.flatnonzero((changed > 0) & ~is_recent & is_old)
        faded = [self._topics[slot] for slot in slots[np.argsort(changed[slots])][:_FADED_AT_ONCE]]
        for topic in faded:
            self.remove(topic)
        return faded

    @property
    def _articles(self) -> int:
        return int(self._rows[next(reversed(self._slots.values())), CHANGED]) if self._slots else 0


def _is_small(row: Floats) -> bool:
    return bool(row[ARTICLES] <= SMALL_ARTICLES and row[CHARACTERS] <= SMALL_CHARACTERS)
