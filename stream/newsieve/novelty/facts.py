"""A topic's facts: which one a repeat retells, and when enough sources have told one.

Like a context, they are a pure function of the retained entries. They never decide a score.
"""

from collections.abc import Sequence

from msgspec import Struct

from newsieve.state.entries import NEWS, Entry, ScoredRow
from newsieve.text.marking import FLAGS, KEY
from newsieve.text.terms import read_sentence, term_keys
from newsieve.text.tokens import NUMBER

# A third of repeats pass as news, mostly with low scores. Their retellings belong to the real first telling,
# or it would be confirmed twice. So a fact draws repeats by this power of its score, and by its own words.
_SURENESS, _FIRST_HAND = 1.25, 1.25
_UNSCORED = 0.75  # stands in for the score of a seed, or of a first telling that was evicted
# An echo is news that scored below the first, and that a sentence of another article covers by the second.
_SURE, _COVERED = 0.9, 0.45
_FEW_TERMS = 2
_BYTES_PER_SENTENCE = 170


class Fact(Struct, eq=False, gc=False):
    id: str
    first: int = -1  # the seq of its first telling, while that is retained
    score: float = _UNSCORED
    tellings: int = 0
    sources: tuple[str, ...] | None = None  # those that have told it; None once it cannot fire
    superseded_by: str | None = None  # the latest fact that updates or denies it
    echoes: int = -1  # the seq of the sentence that it may only be an echo of
    added: str = ""  # an echo's new terms and figures

    def outlive_first_telling(self) -> None:
        self.first, self.score, self.sources, self.echoes, self.added = -1, _UNSCORED, None, -1, ""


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

    def retold(self, sources: Sequence[tuple[int, float]], text: str, lang: str) -> Fact | None:
        """The fact that a repeat tells, given the seq and the weight of each of its likely sources."""
        best, most = None, 0.0
        for seq, weight in sources:
            if fact := self._by_sentence[seq - self._floor]:
                weight *= fact.score**_SURENESS * (_FIRST_HAND if fact.first == seq else 1)
                if weight > most:
                    best, most = fact, weight
        if best and best.tellings == 1 and (echoed := self.of(best.echoes)) and echoed.tellings > 1:
            return best if _makes_the_point(best.added, text, lang) else echoed
        return best

    def opened(self, entry: Entry, position: int, closest: int | None, superseded: Fact | None) -> Fact:
        """A fact that the next sentence is the first to tell. `closest` is the seq of its closest."""
        row, fact = entry.rows[position], Fact(entry.score_id(position), entry.seq + position)
        if superseded:
            superseded.superseded_by = fact.id
        if isinstance(row, ScoredRow):
            fact.score, fact.sources = max(row.score, NEWS), None if row.kind == "repeat" else ()
            if closest is not None and _may_be_an_echo(row, entry.doc_id):
                added = [*row.new_terms, *(change.now for change in row.changes)]
                fact.echoes, fact.added = closest, "; ".join(added)
        return fact

    def add(self, fact: Fact | None, source: str | None) -> tuple[str, ...]:
        """Take in the next sentence. Returns the fact's sources if this makes them enough, and else none."""
        self._by_sentence.append(fact)
        if fact is None:
            return ()
        fact.tellings += 1
        if source is None or fact.sources is None or source in fact.sources:
            return ()
        fact.sources = sources = (*fact.sources, source)
        if len(sources) < self._needed:
            return ()
        fact.sources = None
        return sources

    def add_stored(self, entry: Entry, known: dict[str, Fact], seqs: dict[str, int]) -> None:
        """Take in an entry's retained sentences. Give the same two dicts with each entry."""
        for fact_id in entry.erasure.closed if entry.erasure else ():
            if closed := known.get(fact_id):
                closed.sources = None
        for position in range(max(0, self._floor - entry.seq), len(entry.rows)):
            row, own = entry.rows[position], entry.score_id(position)
            seqs[own], fact = entry.seq + position, None
            scored = row if isinstance(row, ScoredRow) else None
            if entry.op == "retracted":
                known[own] = Fact(own, sources=())
                self._orphans[own] = entry.seq + position, known[own]
            elif (name := row.fact_id(own)) == own:
                closest = seqs.get(scored.closest.score_id) if scored and scored.closest else None
                superseded = known.get(row.supersedes or "")
                fact = known[own] = self.opened(entry, position, closest, superseded)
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
            if fact:
                fact.tellings -= 1
                if fact.first == seq:
                    fact.outlive_first_telling()
        for name in [name for name, (seq, _) in self._orphans.items() if seq < floor]:
            self._orphans.pop(name)[1].outlive_first_telling()
        del self._by_sentence[: floor - self._floor]
        self._floor = floor


def _may_be_an_echo(row: ScoredRow, doc_id: str | None) -> bool:
    if not row.closest or row.score >= _SURE or row.kind == "denial":
        return False
    return row.closest.similarity >= _COVERED and (doc_id is None or doc_id != row.closest.doc_id)


def _makes_the_point(added: str, text: str, lang: str) -> bool:
    """Whether a text has a figure that an echo added or, if that added only a word or two, all of those."""
    terms, held = read_sentence(added, lang).rows, term_keys(text, lang)
    keys, figures = set(terms[:, KEY].tolist()), terms[terms[:, FLAGS] & NUMBER != 0, KEY].tolist()
    return not held.isdisjoint(figures) or (0 < len(keys) <= _FEW_TERMS and keys <= held)
