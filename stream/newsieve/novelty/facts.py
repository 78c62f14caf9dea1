"""A topic's facts: which one a repeat retells, and when enough sources have told one.

Like a context, they are a pure function of the retained entries. They never decide a score.
"""

from collections.abc import Sequence

from msgspec import Struct

from newsieve.novelty.judges.claims import RETELLS
from newsieve.state.entries import Entry, ScoredRow

_SECOND_HAND = 0.88  # what is left of a link's chance if it leads to a retelling, whose own link may be wrong
_BYTES_PER_SENTENCE = 150


class Fact(Struct, eq=False, gc=False):
    id: str
    first: int = -1  # the seq of its first telling, while that is retained
    sources: tuple[str, ...] | None = None  # those that have told it; None once it cannot fire
    superseded_by: str | None = None  # the latest fact that updates or denies it

    def outlive_first_telling(self) -> None:
        self.first, self.sources = -1, None


class Facts:
    __slots__ = ("_by_sentence", "_floor", "_needed", "_orphans")

    def __init__(self, floor: int, needed: int) -> None:
        """`needed` is the number of sources that confirm a fact."""
        self._floor, self._needed = floor, needed
        self._by_sentence: list[Fact | None] = []
        self._orphans: dict[str, tuple[int, Fact]] = {}  # by id, with the seq of a retracted first telling

    @property
    def size(self) -> int:
        """Estimated bytes."""
        return _BYTES_PER_SENTENCE * len(self._by_sentence)

    def of(self, seq: int | None) -> Fact | None:
        return None if seq is None or seq < self._floor else self._by_sentence[seq - self._floor]

    def retold(self, retells: Sequence[tuple[int, float]]) -> Fact | None:
        """The fact that a repeat surely tells, given the seq and chance of each sentence it may retell."""
        best, most = None, RETELLS
        for seq, chance in retells:
            if fact := self._by_sentence[seq - self._floor]:
                chance *= 1 if fact.first == seq else _SECOND_HAND
                if chance > most:
                    best, most = fact, chance
        return best

    def opened(self, entry: Entry, position: int, superseded: Fact | None) -> Fact:
        """A fact that the next sentence is the first that is known to tell.

        A repeat with no fact opens one too, for its own retellings. It may have been told, so never fires.
        """
        row, fact = entry.rows[position], Fact(entry.score_id(position), entry.seq + position)
        if superseded:
            superseded.superseded_by = fact.id
        if isinstance(row, ScoredRow) and row.kind != "repeat":
            fact.sources = ()
        return fact

    def add(self, fact: Fact | None, source: str | None) -> tuple[str, ...]:
        """Take in the next sentence. Returns the fact's sources if this makes them enough, and else none."""
        self._by_sentence.append(fact)
        if fact is None or source is None or fact.sources is None or source in fact.sources:
            return ()
        fact.sources = sources = (*fact.sources, source)
        if len(sources) < self._needed:
            return ()
        fact.sources = None
        return sources

    def add_stored(self, entry: Entry, known: dict[str, Fact]) -> None:
        """Take in an entry's retained sentences. Give the same dict with each entry."""
        for fact_id in entry.erasure.closed if entry.erasure else ():
            if closed := known.get(fact_id):
                closed.sources = None
        for position in range(max(0, self._floor - entry.seq), len(entry.rows)):
            row, own = entry.rows[position], entry.score_id(position)
            fact, scored = None, row if isinstance(row, ScoredRow) else None
            if entry.op == "retracted":
                known[own] = Fact(own, sources=())
                self._orphans[own] = entry.seq + position, known[own]
            elif (name := row.told(own)) == own:
                fact = known[own] = self.opened(entry, position, known.get(row.supersedes or ""))
            elif name:
                fact = known.setdefault(name, Fact(name))
                if name in self._orphans and fact.first < 0:  # the next telling stands in for the first
                    fact.first = entry.seq + position
            self.add(fact, entry.teller)
            if fact and scored and scored.development:  # perhaps when fewer sources were enough
                fact.sources = None

    def evict(self, floor: int) -> None:
        """A fact outlives its first telling, but is too old by then to fire."""
        if floor == self._floor:
            return
        for seq, fact in enumerate(self._by_sentence[: floor - self._floor], self._floor):
            if fact and fact.first == seq:
                fact.outlive_first_telling()
        for name in [name for name, (seq, _) in self._orphans.items() if seq < floor]:
            self._orphans.pop(name)[1].outlive_first_telling()
        del self._by_sentence[: floor - self._floor]
        self._floor = floor
