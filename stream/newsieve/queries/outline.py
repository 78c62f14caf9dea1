"""An index of a topic's entries, which is made by the first query that needs it and then kept up to date.

It holds numbers and hashes, and the latest answers to what many readers ask alike.
"""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from newsieve.contract.replies import Summary
from newsieve.contract.times import days_of
from newsieve.queries.cursors import Place
from newsieve.queries.gists import Gist, gist_of
from newsieve.queries.steps import SENTENCES_PER_STEP, Entries, Steps, T, first_offset
from newsieve.state.entries import Entry, Row, ScoredRow
from newsieve.state.formats import decode, is_retraction
from newsieve.state.history import END

OUTLINE_BYTES = 128 * 2**20  # for all that are kept
_ANSWERS = 16
_days_of = lru_cache(1)(days_of)  # the sentences of an article come in a row
_RESTATED = 0.5  # the share of an update's terms that its closest sentence holds
IS_NOVEL, IS_SEEDED, REVISES, _RESTATES, FIRED, FIRED_IN_TIME, IS_HELD = (1 << bit for bit in range(7))
Query = Callable[["Outline", str], Steps[T]]  # with its topic


class Census(NamedTuple):
    articles: int
    outlets: list[int]  # the offset of an entry from each, those with most articles first
    earliest: int | None  # the offset of the entry with that `time`
    latest: int | None


class Outline:
    def __init__(self, entries: Entries) -> None:
        self.entries = entries
        self._start_over()

    def _start_over(self) -> None:
        self._begun_at = -1  # the topic's last offset then: only a later retraction changes what was read
        self.end = Place(-1, 0, "")
        self.merge: tuple[int, str] | None = None  # the notice's offset, and the survivor
        self.active_at = 0
        self.summary: Summary | None = None  # as of `end`
        self._answers: dict[Hashable, Any] = {}  # until the topic changes
        self._gists: dict[int, Gist] = {}  # by seq
        # For each entry
        self._offsets, self._seqs, self._days = array("q"), array("q"), array("d")
        self._articles, self._outlets = array("q"), array("q")  # hashes, or 0
        # For each sentence
        self._flags, self._facts, self._superseded = array("B"), array("q"), array("q")

    @property
    def size(self) -> int:
        """Estimated bytes."""
        columns = 40 * len(self._offsets) + 17 * len(self._flags)
        return 5000 + columns + 700 * len(self._gists) + 4000 * len(self._answers)

    @property
    def seqs(self) -> range:
        return range(self._seqs[0], self.end.seq)

    def refresh(self) -> Steps[None]:
        """The other methods are right from when this ends until the next pause."""
        while True:
            self.trim()
            room, entry = SENTENCES_PER_STEP, None
            if self._begun_at < 0:
                self._begun_at = next(reversed(self.entries))
            for offset, encoded in self.entries.between(self.end.offset + 1, END):
                if offset > self._begun_at and is_retraction(encoded):
                    self._start_over()
                    room, entry = 0, None
                    break
                self._add(offset, entry := decode(encoded))
                if (room := room - 1 - len(entry.rows)) <= 0:
                    break
            if entry:
                self.end = Place.of(self._offsets[-1], entry, entry.seq + len(entry.rows))
                self.active_at, self.summary, self._answers = active_at(entry), None, {}
            if room > 0:
                return
            yield

    def trim(self) -> None:
        """Drop what the topic no longer has. After a `forget`, that is everything: offsets only rise."""
        first = first_offset(self.entries)
        if count := bisect_left(self._offsets, first):
            floor = self._seqs[count] if count < len(self._seqs) else self.end.seq
            for by_sentence in (self._flags, self._facts, self._superseded):
                del by_sentence[: floor - self._seqs[0]]
            for column in (self._offsets, self._seqs, self._days, self._articles, self._outlets):
                del column[:count]
            self._gists = {seq: gist for seq, gist in self._gists.items() if seq >= floor}
            self.merge = self.merge if self.merge and self.merge[0] >= first else None
        if count or next(reversed(self.entries)) != self.end.offset:  # they may quote what is retracted
            self.summary, self._answers = None, {}

    def kept(self, question: Hashable, answer: Callable[[], T]) -> T:
        """Its answer, which is made once for each state of the topic. Do not change it."""
        if question not in self._answers:
            if len(self._answers) >= _ANSWERS:
                self._answers.clear()
            self._answers[question] = answer()
        found: T = self._answers[question]
        return found

    def having(self, flags: int) -> list[int]:
        """The seqs of the sentences with any of these."""
        return self._seqs_where(np.array(self._flags) & flags)

    def telling(self, fact_id: str) -> list[int]:
        return self._seqs_where(np.array(self._facts) == hash(fact_id))

    def _firm_revisions(self) -> list[int]:
        """An update may be wrong about what changed. These restate a sentence, or were confirmed."""
        flags, facts = np.array(self._flags), np.array(self._facts)
        is_firm = (flags & _RESTATES > 0) | np.isin(facts, facts[flags & FIRED > 0])
        return self._seqs_where(is_firm & (flags & REVISES > 0))

    def successor(self, fact_id: str) -> int | None:
        """The seq of the latest firm revision of a fact, or of one that superseded it."""
        stale, latest = {hash(fact_id)}, None
        for seq in self._firm_revisions():
            if self._superseded[at := seq - self._seqs[0]] in stale:
                stale.add(self._facts[at])
                latest = seq
        return latest

    def sentences(self, seqs: Iterable[int]) -> Iterator[tuple[Entry, int]]:
        """Each one's entry, and its position there."""
        entry = None
        for seq in seqs:
            if not (entry and 0 <= seq - entry.seq < len(entry.rows)):
                entry = decode(self.entries[self._offsets[bisect_right(self._seqs, seq) - 1]])
            yield entry, seq - entry.seq

    def gists(self, seqs: list[int], at_most: int) -> list[Gist] | None:
        """None if more than `at_most` had yet to be read; that many then have been."""
        missing = [seq for seq in seqs if seq not in self._gists]
        for entry, position in self.sentences(missing[:at_most]):
            self._gists[entry.seq + position] = gist_of(entry, position)
        return None if len(missing) > at_most else [self._gists[seq] for seq in seqs]

    def census(self) -> Census:
        offsets = dict(zip(self._outlets, self._offsets, strict=True))
        told = dict.fromkeys(zip(self._outlets, self._articles, strict=True))
        ranked = Counter(outlet for outlet, _ in told if outlet).most_common()
        days, earliest, latest = np.array(self._days), None, None
        if not np.isnan(days).all():
            earliest, latest = self._offsets[np.nanargmin(days)], self._offsets[np.nanargmax(days)]
        return Census(
            len(set(self._articles) - {0}), [offsets[outlet] for outlet, _ in ranked], earliest, latest
        )

    def _seqs_where(self, chosen: np.typing.NDArray[np.generic]) -> list[int]:
        seqs: list[int] = (np.flatnonzero(chosen) + self._seqs[0]).tolist()
        return seqs

    def _add(self, offset: int, entry: Entry) -> None:
        article = entry.doc_id or ((entry.id or entry.token) if entry.is_article else None)
        has_text = bool(entry.rows) and entry.op != "retracted"
        self._offsets.append(offset)
        self._seqs.append(entry.seq)
        self._days.append(_days_of(entry.time) if has_text else math.nan)
        self._articles.append(hash(article) if article and has_text else 0)
        self._outlets.append(hash(entry.source) if entry.source and has_text else 0)
        for position, row in enumerate(entry.rows):
            self._flags.append(IS_HELD | _flags_of(row) if has_text else 0)
            self._facts.append(hash(row.told(entry.score_id(position)) if has_text else None))
            self._superseded.append(hash(row.supersedes))
        if entry.merged_into:
            self.merge = offset, entry.merged_into


def active_at(entry: Entry) -> int:
    """When it arrived, in milliseconds; 0 if that is not known."""
    return max(entry.arrived or entry.clock, 0)


def _flags_of(row: Row) -> int:
    if not isinstance(row, ScoredRow):
        return IS_SEEDED
    flags = IS_NOVEL * row.novel
    if row.kind in ("update", "denial"):
        flags |= REVISES | _RESTATES * bool(row.closest and row.closest.similarity >= _RESTATED)
    if fired := row.fired:
        flags |= FIRED | FIRED_IN_TIME * (fired.superseded_by is None)  # before anything superseded it
    return flags
