"""An index of a topic's entries, which is made by the first query that needs it and then kept up to date.

It holds a ledger and no sentence's text, and the latest answers to what many readers ask alike.
"""

import math
from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from newsieve.contract.outlets import article_at
from newsieve.contract.times import days_of
from newsieve.facts.gists import Gist, count_words, gist_of
from newsieve.facts.ledger import Ledger
from newsieve.facts.tellings import Origin, Telling, first_of_each_outlet
from newsieve.queries.cursors import Place
from newsieve.queries.steps import SENTENCES_PER_STEP, Entries, Steps, T, first_offset
from newsieve.state.entries import Cited, Entry, Withdrawal
from newsieve.state.formats import decode, decode_head, decode_row, is_retraction
from newsieve.state.history import END
from newsieve.text.lang.reports import is_aside
from newsieve.text.terms import read_sentence

OUTLINE_BYTES = 128 * 2**20  # for all that are kept
_ANSWERS, _WORDINGS, _GISTS = 16, 3000, 48
_days_of = lru_cache(1)(days_of)  # the sentences of an article come in a row
Query = Callable[["Outline", str], Steps[T]]  # with its topic


class Census(NamedTuple):
    articles: int
    outlets: list[Origin]  # one from each, those with most articles first
    earliest: int | None  # the offset of the entry with that `time`
    latest: int | None


class Versions(NamedTuple):
    """The entries of one article."""

    offsets: list[int]
    seqs: list[range]  # that each one stores

    @property
    def first_offset(self) -> int:
        return self.offsets[0]


class Wording(NamedTuple):
    """What a brief needs of a sentence's text."""

    gist: Gist
    words: int
    is_aside: bool
    closest: int | None  # the seq of the sentence that covers most of it


class Outline:
    def __init__(self, entries: Entries) -> None:
        self.entries = entries
        self._start_over()

    def _start_over(self) -> None:
        self._begun_at = -1  # the topic's last offset then: only a later retraction changes what was read
        self.end = Place(-1, 0, "")
        self.ledger = Ledger(0)
        self.merge: tuple[int, str] | None = None  # the notice's offset, and the survivor
        self.absorbed: dict[str, int] = {}  # stories, with the offset of the last article from each
        self.active_at = 0
        self._answers: dict[Hashable, Any] = {}  # until the topic changes
        self._wordings: dict[int, Wording] = {}  # by seq
        self._gists: dict[int, Gist] = {}  # of those that may be the headline
        self._withdrawals: list[tuple[int, Withdrawal]] = []  # each with the offset that made it
        # For each entry
        self._offsets, self._seqs, self._wire_seqs, self._days = (
            array("q"),
            array("q"),
            array("q"),
            array("d"),
        )
        self._tokens, self._articles = array("q"), array("q")  # hashes, or 0
        self._outlets: list[Origin | None] = []  # if it names one

    @property
    def size(self) -> int:
        """Estimated bytes."""
        own = (
            56 * len(self._offsets)
            + 2000 * (len(self._wordings) + len(self._gists))
            + 4000 * len(self._answers)
            + 400 * len(self._answers.get("articles", ()))
        )
        return 5000 + self.ledger.size + own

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
                self.active_at, self._answers = entry.active_at, {}
            if room > 0:
                return
            yield

    def trim(self) -> None:
        """Drop what the topic no longer has. After a `forget`, that is everything: offsets only rise."""
        first = first_offset(self.entries)
        if (count := bisect_left(self._offsets, first)) == len(self._offsets) > 0:
            self._start_over()
        elif count:
            self.ledger.evict(self._seqs[count])
            for column in (
                self._offsets,
                self._seqs,
                self._wire_seqs,
                self._days,
                self._tokens,
                self._articles,
            ):
                del column[:count]
            del self._outlets[:count]
            self._withdrawals = [each for each in self._withdrawals if each[0] >= first]
            self._wordings, self._gists = {}, {}
            self.merge = self.merge if self.merge and self.merge[0] >= first else None
            self.absorbed = {topic: offset for topic, offset in self.absorbed.items() if offset >= first}
        if count or next(reversed(self.entries)) != self.end.offset:  # they may quote what is retracted
            self._answers = {}

    def kept(self, question: Hashable, answer: Callable[[], T]) -> T:
        """Its answer, which is made once for each state of the topic. Do not change it."""
        if question not in self._answers:
            if len(self._answers) >= _ANSWERS:
                self._answers.clear()
            self._answers[question] = answer()
        found: T = self._answers[question]
        return found

    def cite(self, seq: int) -> Cited:
        """Without decoding the rest of its entry."""
        head, *lines = self.entries[self._offsets[bisect_right(self._seqs, seq) - 1]].split(b"\n")
        position = seq - (entry := decode_head(head)).seq
        return Cited(entry, position, decode_row(head, entry, lines[position], position))

    def gist(self, telling: Telling) -> Gist:
        if (gist := self._gists.get(telling.seq)) is None:
            if len(self._gists) >= _GISTS:
                self._gists.clear()
            cited = self.cite(telling.seq)
            gist = self._gists[telling.seq] = gist_of(read_sentence(cited.row.text, cited.entry.lang))
        return gist

    def sentences(self, seqs: Iterable[int]) -> Iterator[tuple[Entry, int]]:
        """Each one's whole entry, and its position there."""
        entry = None
        for seq in seqs:
            if not (entry and 0 <= seq - entry.seq < len(entry.rows)):
                entry = decode(self.entries[self._offsets[bisect_right(self._seqs, seq) - 1]])
            yield entry, seq - entry.seq

    def withdrawn_since(self, place: Place) -> list[Withdrawal]:
        """What a reader there had been told, and that has gone since."""
        told = range(self.ledger.floor, place.seq)
        return [each for offset, each in self._withdrawals if offset > place.offset and each.seq in told]

    def place_before(self, seq: int) -> Place:
        offset = self._offsets[bisect_right(self._seqs, seq) - 1]
        return Place.of(offset, decode_head(self.entries[offset]), seq)

    def wire_seqs(self) -> range:
        last = decode_head(self.entries[self.end.offset])
        return range(self._wire_seqs[0], self.end.seq + last.kept_before + last.kept)

    def entry_with(self, wire_seq: int) -> Entry:
        return decode(self.entries[self._offsets[bisect_right(self._wire_seqs, wire_seq) - 1]])

    def wordings(self, seqs: list[int], at_most: int) -> dict[int, Wording] | None:
        """By seq. None if more than `at_most` had yet to be read; that many then have been."""
        if len(self._wordings) > _WORDINGS + len(seqs):
            self._wordings = {seq: self._wordings[seq] for seq in seqs if seq in self._wordings}
        missing, tokens = sorted(seq for seq in seqs if seq not in self._wordings), None
        for entry, position in self.sentences(missing[:at_most]):
            row, closest = entry.scored_rows[position], None
            if row.kind == "repeat" and row.closest:
                tokens = np.array(self._tokens) if tokens is None else tokens
                token, its_position = row.closest.score_id[:-4], int(row.closest.score_id[-4:], 16)
                found = np.flatnonzero(tokens == hash(token))
                closest = self._seqs[found[0]] + its_position if len(found) else None
            gist = gist_of(read_sentence(row.text, entry.lang))
            self._wordings[entry.seq + position] = Wording(
                gist, count_words(row.text), is_aside(row.text), closest
            )
        return None if len(missing) > at_most else self._wordings

    def census(self) -> Census:
        told = {
            (each.outlet.casefold(), article): each
            for each, article in zip(self._outlets, self._articles, strict=True)
            if each and each.outlet
        }
        origins = {outlet: origin for (outlet, _), origin in reversed(told.items())}
        ranked = Counter(outlet for outlet, _ in told).most_common()
        days, earliest, latest = np.array(self._days), None, None
        if not np.isnan(days).all():
            earliest, latest = self._offsets[np.nanargmin(days)], self._offsets[np.nanargmax(days)]
        outlets = first_of_each_outlet(origins[outlet] for outlet, _ in ranked)
        return Census(len(set(self._articles) - {0}), outlets, earliest, latest)

    def articles(self) -> list[Versions]:
        """In order of arrival."""
        found: dict[int, Versions] = {}
        spans = pairwise([*self._seqs, self.end.seq])
        for article, offset, span in zip(self._articles, self._offsets, spans, strict=True):
            if article:
                versions = found.setdefault(article, Versions([], []))
                versions.offsets.append(offset)
                versions.seqs.append(range(*span))
        return list(found.values())

    def _add(self, offset: int, entry: Entry) -> None:
        if not self._offsets:
            self.ledger = Ledger(entry.seq)
        if entry.drops or entry.erasure:
            dropped = (
                Withdrawal.of(each.seq, each.readings)
                for each in self.ledger.live(seq for seq in entry.drops or () if seq < entry.seq)
            )
            gone = chain(entry.erasure.withdrawals if entry.erasure else (), *dropped)
            self._withdrawals += ((offset, each) for each in gone)
        origin = self.ledger.take(entry)
        article = entry.doc_id or ((entry.id or entry.token) if entry.is_article else None)
        has_text = bool(entry.rows or entry.version) and entry.op != "retracted"
        is_named = has_text and (entry.source or entry.outlet != entry.doc_id)
        self._offsets.append(offset)
        self._seqs.append(entry.seq)
        self._wire_seqs.append(entry.wire_seq)
        self._tokens.append(hash(entry.token))
        self._days.append(_days_of(entry.published) if has_text else math.nan)
        self._articles.append(hash(article_at(entry.url) or article) if article and has_text else 0)
        self._outlets.append(origin if is_named else None)
        if entry.merged_into:
            self.merge = offset, entry.merged_into
        if entry.merged_from:
            self.absorbed[entry.merged_from] = offset
