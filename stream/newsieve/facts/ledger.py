"""A topic's facts and their tellings, and which of those stand.

It is a pure function of the retained entries. The stage keeps one to decide kinds and developments, and the
queries keep another. Whatever took judgement is stored in the rows, so building one reads no words.
"""

from bisect import bisect_left, insort
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from newsieve.facts.tellings import Opening, Origin, Telling, by_place
from newsieve.state.entries import Entry, Reading, ScoredRow

_BYTES_PER_SENTENCE = 330
_STOPS = ".!?…\"”’'。"


class Sent(NamedTuple):
    """A development that has fired."""

    held_by: int  # the seq of the row that stores it
    fact: str
    shown: int | None  # the seq of its text, if that was stored
    is_withdrawn: bool  # by a retraction before the ledger was built


class Ledger:
    """A *live* telling is one that is neither retracted nor dropped. Only those are in the sorted lists."""

    __slots__ = (
        *("_closed", "_confirming", "_firsts", "_origin", "_overruling", "_places", "_retellings"),
        *("_tellings", "_things", "floor", "openings", "sent", "tracked", "barred"),
    )

    def __init__(self, floor: int) -> None:
        self.floor = floor  # the seq of the oldest retained sentence
        self.openings: list[int] = []  # the seqs of articles' first sentences
        self.tracked: dict[int, list[int]] = {}  # and by `fate`, of those that give a toll or a state
        self.sent: list[Sent] = []
        self.barred: list[str] = []  # facts that were seeded or sent, as only a retracted row showed
        self._tellings: list[Telling | None] = []  # None if retracted
        self._firsts: dict[str, int] = {}  # by fact, the seq of its first telling, live or not
        self._retellings: dict[str, list[int]] = {}
        self._confirming: dict[str, list[int]] = {}  # tellings of other facts that tell it too
        self._overruling: dict[str, list[int]] = {}  # tellings of a later state of what it told
        self._things: dict[str, list[tuple[float, int]]] = {}  # each reading's rank and seq
        self._closed: set[str] = set()  # facts that may not fire again
        self._places: Sequence[int] = ()  # of the rows of the entry in hand
        self._origin = Origin(None, None, None, None, None, None)

    @property
    def size(self) -> int:
        """Estimated bytes."""
        return _BYTES_PER_SENTENCE * len(self._tellings)

    @property
    def end(self) -> int:
        return self.floor + len(self._tellings)

    # Reading

    def at(self, seq: int | None) -> Telling | None:
        """Live or dropped."""
        return None if seq is None or seq < self.floor else self._tellings[seq - self.floor]

    def live(self, seqs: Iterable[int | None]) -> list[Telling]:
        tellings, floor = self._tellings, self.floor
        retained = [tellings[seq - floor] for seq in seqs if seq is not None and seq >= floor]
        return [each for each in retained if each and each.is_live]

    def since(self, seq: int) -> Sequence[Telling | None]:
        return self._tellings[max(seq - self.floor, 0) :]

    def first_seq(self, fact: str | None) -> int | None:
        """None once that telling is evicted."""
        return self._firsts.get(fact or "")

    def first_of(self, fact: str | None) -> Telling | None:
        return self.at(self._firsts.get(fact or ""))

    def tellings_of(self, fact: str, most: int | None = None) -> list[Telling]:
        """The live ones, in order. Past `most` retellings, the earliest and the latest stand for all."""
        first = [self._firsts[fact]] if fact in self._firsts else []
        return self.live(first + _ends(self._retellings.get(fact, []), most))

    def witnesses_of(self, fact: str, most: int) -> list[Telling]:
        """Its live tellings, and those of other facts that tell it too."""
        tellings = self.tellings_of(fact, most)
        if others := self._confirming.get(fact):
            return sorted(tellings + self.live(_ends(others, most)), key=lambda each: each.seq)
        return tellings

    def is_told(self, fact: str) -> bool:
        """Whether it has a live telling."""
        first = self.first_of(fact)
        return fact in self._retellings or bool(first and first.is_live)

    def may_change(self, telling: Telling | None) -> bool:
        """Whether it tells of something that is known to."""
        return telling is not None and (bool(telling.readings) or telling.fact in self._overruling)

    def ends_in_a_merge(self) -> bool:
        last = self._tellings[-1] if self._tellings else None
        return not last or last.kind == "seed" or last.origin.merged_from is not None

    def is_retold(self, fact: str) -> bool:
        return fact in self._retellings or fact in self._confirming

    def may_fire(self, fact: str) -> bool:
        """Not twice, not if it was seeded, and not once its first telling is evicted."""
        if fact in self._closed or fact not in self._firsts:
            return False
        return not (first := self.first_of(fact)) or first.kind != "seed"

    def readings_of(self, thing: str) -> Iterator[tuple[Telling, Reading]]:
        """The highest rank first, and within a rank the latest."""
        for _, seq in reversed(self._things.get(thing, ())):
            yield self._reading(thing, seq)

    def current(self, thing: str) -> list[tuple[Telling, Reading]]:
        """The first few at its highest rank, the earliest first."""
        ranked = self._things.get(thing, [])
        first = bisect_left(ranked, (ranked[-1][0], -1)) if ranked else 0
        return [self._reading(thing, seq) for _, seq in ranked[first : first + 8]]

    def state_of(self, thing: str) -> tuple[Telling, Reading]:
        """The first of those. The thing must have a live telling."""
        ranked = self._things[thing]
        return self._reading(thing, ranked[bisect_left(ranked, (ranked[-1][0], -1))][1])

    def things(self) -> Collection[str]:
        return self._things

    def later_things(self, fact: str | None) -> list[str]:
        """Those that a fact told first, and that have changed since."""
        latest = self.live(self._overruling.get(fact or "", [])[-8:])
        return list(dict.fromkeys(r.thing for each in latest[::-1] for r in each.readings if r.first == fact))

    def successor(self, telling: Telling) -> Telling | None:
        """If it is superseded, the first telling of the state that stands in its place."""
        for reading in telling.readings:
            if (ranked := self._things.get(reading.thing)) and ranked[-1][0] > reading.rank:
                return self.state_of(reading.thing)[0]
            if reading.rank < 0 and reading.first and (first := self.tellings_of(reading.first, 2)):
                return first[0]
        if telling.fact in self._overruling:
            return self.state_of(self.later_things(telling.fact)[0])[0]
        return None

    def stands(self, telling: Telling) -> bool:
        if telling.fact is None or not telling.is_live:
            return False
        return not self.may_change(telling) or not self.successor(telling)

    def standing(self, seqs: Iterable[int], most: int) -> list[Telling]:
        return list(islice((each for each in map(self.at, seqs) if each and self.stands(each)), most))

    def _reading(self, thing: str, seq: int) -> tuple[Telling, Reading]:
        telling = self._tellings[seq - self.floor]
        assert telling
        if len(readings := telling.readings) > 1:
            readings = [each for each in readings if each.thing == thing]
        return telling, readings[0]

    # Taking in an entry: `begin`, `add` for each row, `drop`, and `note_sent` for each development

    def take(self, entry: Entry) -> Origin:
        """A finished one."""
        origin = self.begin(entry)
        positions = range(max(self.floor - entry.seq, 0), len(entry.rows))
        for position in positions:
            self.add(entry, position)
        self.drop(entry)
        for position in positions if entry.op == "score" else ():
            if entry.scored_rows[position].development:
                self.note_sent(entry, position)
        return origin

    def begin(self, entry: Entry) -> Origin:
        origin = Origin(
            entry.doc_id, entry.source, entry.outlet, entry.url, entry.published, entry.merged_from
        )
        if origin != self._origin:
            self._origin = origin
        if entry.is_article:
            self._places = entry.places()
        if entry.erasure:
            self._closed.update(entry.erasure.closed)
            self.barred += entry.erasure.closed
        return self._origin

    def add(self, entry: Entry, position: int) -> None:
        row, seq, own = entry.rows[position], entry.seq + position, entry.score_id(position)
        if entry.op == "retracted":
            self._firsts[own] = seq
            self._tellings.append(None)
            return
        index = self._places[position] if entry.is_article else entry.index
        opening: Opening = None if index != 0 else "sentence" if row.text[-1:] in _STOPS else "title"
        if isinstance(row, ScoredRow):
            importance, standalone = row.importance, row.standalone
            if importance is None or standalone is None:
                importance, standalone = by_place(index)
            telling = Telling(
                seq,
                row.told(own),
                self._origin,
                row.kind,
                row.novel,
                importance,
                standalone,
                opening,
                row.readings,
                row.confirms,
                row.is_stand_in,
            )
        else:
            telling = Telling(seq, own, self._origin, "seed", False, *by_place(index), opening)
        self._tellings.append(telling)
        if telling.fact == own:
            self._firsts[own] = seq
        elif telling.fact:
            self._retellings.setdefault(telling.fact, []).append(seq)
        if telling.readings or telling.confirms:
            for table, key, item in self._listings(telling):
                insort(table.setdefault(key, []), item)
        if opening and telling.fact:
            self.openings.append(seq)

    def drop(self, entry: Entry) -> None:
        for telling in self.live(entry.drops) if entry.drops else ():
            self._unlist(telling)
            telling.is_live = False

    def note_sent(self, entry: Entry, position: int) -> None:
        fired, seq = entry.scored_rows[position].development, entry.seq + position
        if fired and (fact := fired.fact_id or entry.fact_id(position)):
            self._closed.add(fact)
            insort(self.sent, Sent(seq, fact, fired.seq, not fired.text))

    # Letting go

    def erase(self, entry: Entry) -> None:
        """An entry that it has taken in is retracted. `begin` the retraction too."""
        first, end = max(entry.seq, self.floor), entry.seq + len(entry.rows)
        for telling in self.live(range(first, end)):
            self._unlist(telling)
        for seq in range(first, end):
            self._tellings[seq - self.floor] = None
        del self.sent[bisect_left(self.sent, (first,)) : bisect_left(self.sent, (end,))]
        self._origin = Origin(None, None, None, None, None, None)

    def evict(self, floor: int) -> None:
        if floor <= self.floor:
            return
        for telling in self.live(range(self.floor, floor)):
            self._unlist(telling)
        del self._tellings[: floor - self.floor], self.sent[: bisect_left(self.sent, (floor,))]
        self._firsts = {fact: seq for fact, seq in self._firsts.items() if seq >= floor}
        self._closed = {fact for fact in self._closed if fact in self._firsts}
        self.barred = [fact for fact in self.barred if fact in self._firsts]
        self.floor = floor

    def _unlist(self, telling: Telling) -> None:
        listings = list(self._listings(telling))
        if telling.fact and self._firsts.get(telling.fact) != telling.seq:
            listings.append((self._retellings, telling.fact, telling.seq))
        for table, key, item in listings:
            del table[key][bisect_left(table[key], item)]
            if not table[key]:
                del table[key]
        if telling.opening and telling.fact:
            del self.openings[bisect_left(self.openings, telling.seq)]

    def _listings(self, telling: Telling) -> Iterator[tuple[dict[Any, list[Any]], Any, Any]]:
        for fact in telling.confirms:
            yield self._confirming, fact, telling.seq
        for fate in {reading.fate for reading in telling.readings} - {0}:
            yield self.tracked, fate, telling.seq
        for reading in telling.readings:
            yield self._things, reading.thing, (reading.rank, telling.seq)
            if reading.first and reading.rank > 0:
                yield self._overruling, reading.first, telling.seq


def _ends(seqs: list[int], most: int | None) -> list[int]:
    return seqs if most is None or len(seqs) <= most else seqs[: most // 2] + seqs[-(most // 2) :]
