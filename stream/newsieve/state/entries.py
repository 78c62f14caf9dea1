"""What one event added to its topic, with its finished outputs.

Each is stored as an array of its fields, so their order is a released format. Add a field at the end, with a
new format number and its upgrade in `formats.py`.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Final, Literal, cast

from msgspec import Struct, field

from newsieve.contract.events import MAX_ARTICLE_SENTENCES, Op
from newsieve.contract.outputs import Kind
from newsieve.contract.times import is_misdated

FORMAT: Final = 7
_KEPT = 0x1000  # past any row's position
POINTS = 10_000  # in a score of 1
NEWS = 0.5  # the score above which a sentence is `new`, an `update` or a `denial`, whatever the threshold


class ChangedFigure(Struct, array_like=True, gc=False):
    """As each of the two sentences writes it."""

    was: str
    now: str
    counts: str | None = None  # what it counts, in a word or two


class Citation(Struct, array_like=True, gc=False):
    """The earlier sentence that covers most of another."""

    score_id: str
    doc_id: str | None
    text: str
    similarity: float
    source: str | None
    url: str | None


class RevisedSentence(Struct, array_like=True, gc=False):
    """The earlier sentence that an update changes, or that a denial denies."""

    score_id: str
    doc_id: str | None
    text: str
    source: str | None
    url: str | None


class Reading(Struct, array_like=True, gc=False):
    """What a sentence says of something that can change, such as a toll, or whether the water is safe.

    The readings of one thing that have the highest rank stand, and those below are superseded.
    """

    thing: str
    rank: float
    first: str | None = None  # a fact that told the thing at rank 0, before it was known to change
    figure: str | None = None  # as this sentence writes it
    counts: str | None = None
    value: float = 0.0
    fate: int = 0  # of a toll, its number in text/lang/fates.py; of a state, minus that in states.py


class StoredDevelopment(Struct, array_like=True, gc=False):
    """`doc_id`, `source`, `url`, and the fields from `seq` to `meta`, are those of `text`.

    One that a retraction has withdrawn keeps only `fact_id` and `seq`, so that it does not fire again.
    """

    text: str = ""
    doc_id: str | None = None
    source: str | None = None
    url: str | None = None
    kind: Kind = "new"
    changes: Sequence[ChangedFigure] = ()
    sources: Sequence[str] = ()
    supersedes: str | None = None
    superseded_by: str | None = None
    fact_id: str | None = None  # if not that of the sentence that holds it
    seq: int | None = None
    importance: float | None = None
    outlet: str | None = None
    lang: str | None = None
    meta: dict[str, Any] | None = None
    headline: str | None = None
    headline_doc_id: str | None = None


class Row(Struct, array_like=True, gc=False):
    """A sentence that was seeded, or waits for its score. A retracted one has no text."""

    text: str

    @property
    def supersedes(self) -> str | None:
        """The fact that it updates or denies."""
        return None

    def fact_id(self, own: str) -> str | None:
        """`own` is its `score_id`."""
        return own

    def told(self, own: str) -> str | None:
        """Its fact. A repeat that has no `fact_id` has one all the same, which its own retellings name."""
        return own


class ScoredRow(Row, kw_only=True):
    score: float
    novel: bool
    new_terms: list[str]
    closest: Citation | None
    doc_score: float | None
    kind: Kind
    changes: Sequence[ChangedFigure]
    related: str | None  # the fact that a repeat retells, or that an update or a denial supersedes
    development: StoredDevelopment | None  # the one that it brought about
    importance: float | None = None
    standalone: float | None = None
    revises: RevisedSentence | None = None
    readings: Sequence[Reading] = ()
    confirms: Sequence[str] = ()  # other facts that it tells too
    is_stand_in: bool = False  # every earlier telling of its fact had been withdrawn

    @property
    def supersedes(self) -> str | None:
        return self.related if self.kind in ("update", "denial") else None

    def fact_id(self, own: str) -> str | None:
        return self.related if self.kind in ("repeat", "boilerplate") else own

    def told(self, own: str) -> str | None:
        return self.fact_id(own) or (own if self.kind == "repeat" else None)

    @property
    def fired(self) -> StoredDevelopment | None:
        """Its development, unless that is withdrawn."""
        return self.development if self.development and self.development.text else None


class Tally(Struct, array_like=True, frozen=True, gc=False):
    """An article so far. Scores count in ten-thousandths here, so that sums are exact."""

    sentences: int = 0
    novel_sentences: int = 0
    total: int = 0
    best: int = -1
    best_seq: int = 0

    def counting(self, row: ScoredRow, seq: int) -> "Tally":
        points = int(row.score * POINTS + 0.5)
        best, best_seq = (points, seq) if points > self.best else (self.best, self.best_seq)
        return Tally(
            self.sentences + 1, self.novel_sentences + row.novel, self.total + points, best, best_seq
        )

    @property
    def mean(self) -> float:
        return round(self.total / self.sentences) / POINTS


class ArticleScore(Struct, array_like=True, gc=False):
    score: float
    max_score: float
    top_sentence: str | None
    sentences: int
    novel_sentences: int
    duplicate_of: str | None = None


class Withdrawal(Struct, array_like=True, gc=False):
    """A reading that had superseded another, and whose sentence is gone."""

    seq: int
    thing: str
    rank: float
    first: str | None

    @classmethod
    def of(cls, seq: int, readings: Sequence[Reading]) -> list["Withdrawal"]:
        return [cls(seq, each.thing, float(each.rank), each.first) for each in readings if each.rank > 0]


class Erasure(Struct):
    """What a retraction takes from its topic, by ids alone."""

    score_ids: list[str] = field(default_factory=list)  # the article's sentences
    figures: list[str] = field(default_factory=list)  # updates of a figure that it had given
    developments: list[str] = field(default_factory=list)  # sentences that fired a fact with its help
    closed: list[str] = field(default_factory=list)  # facts that may not fire again
    withdrawals: list[Withdrawal] = field(default_factory=list)


class Entry(Struct, array_like=True, kw_only=True, tag=FORMAT):
    op: Op | Literal["retracted"]
    is_article: bool
    token: str  # the event's `score_id`s start with it
    digest: str  # of the event's content
    id: str | None
    doc_id: str | None
    index: int | None  # of the first sentence
    doc_length: int | None
    time: str | int | float | None
    lang: str
    meta: dict[str, Any] | None
    model: str
    clock: int  # the journal's, when the event arrived
    seq: int  # of the first row. Only stored sentences count, and `wire_seq` is what outputs call so.
    # After this event the topic retains sentences from seq `floor`, and entries from offset `keep`.
    floor: int
    keep: int
    tally: Tally | None = None
    document: ArticleScore | None = None  # if it ends its article
    source: str | None = None
    url: str | None = None
    arrived: int = 0  # its Kafka record's timestamp
    merged_into: str | None = None
    erasure: Erasure | None = None  # of a `retract`
    barred: Sequence[str] = ()  # retracted articles that may not come back, while this entry is retained
    outlet: str | None = None
    merged_from: str | None = None  # the absorbed story that has already published its scores
    # A revision does not store again the sentences that it keeps. If it keeps any, this lists all of its
    # sentences, as runs of a first seq and a count.
    version: Sequence[tuple[int, int]] = ()
    kept_before: int = 0  # such sentences in the topic so far
    is_stale: bool = False  # it is an earlier version of its article than one that came before
    drops: Sequence[int] | None = None  # the seqs whose tellings it withdraws; None before format 6
    rows: list[Row] = field(default_factory=list)  # stays last: each is stored on a line of its own

    @property
    def published(self) -> str | int | float | None:
        """Its `time`, unless that lay far ahead when it arrived."""
        return None if is_misdated(self.time, self.arrived) else self.time

    @property
    def active_at(self) -> int:
        """When it arrived, in milliseconds; 0 if that is not known."""
        return max(self.arrived or self.clock, 0)

    @property
    def wire_seq(self) -> int:
        """The `seq` of its first output."""
        return self.seq + self.kept_before

    @property
    def kept(self) -> int:
        return (
            sum(max(min(count, self.seq - first), 0) for first, count in self.version) if self.version else 0
        )

    def seqs(self) -> Iterator[int]:
        """Of all its sentences, in the event's order. Those below `seq` are kept."""
        for first, count in self.version or [(self.seq, self.doc_length or 0 if self.is_article else 1)]:
            yield from range(first, first + count)

    def places(self) -> Sequence[int]:
        """Where each row stood in its event."""
        if self.version:
            return [place for place, seq in enumerate(self.seqs()) if seq >= self.seq]
        return range(MAX_ARTICLE_SENTENCES)

    @property
    def is_scored(self) -> bool:
        return self.op in ("score", "probe")

    @property
    def scored_rows(self) -> Sequence[ScoredRow]:
        """Of a finished entry: all its rows, or none."""
        return cast("list[ScoredRow]", self.rows) if self.is_scored else ()

    def score_id(self, position: int) -> str:
        return self.token + (f"{position:04x}" if position else "0000")  # which is five times as quick

    def kept_id(self, place: int) -> str:
        """The `score_id` of a sentence that it keeps."""
        return self.score_id(_KEPT + place)

    def score_ids(self) -> list[str]:
        """Of all its sentences."""
        seqs = enumerate(self.seqs())
        return [
            self.kept_id(place) if seq < self.seq else self.score_id(seq - self.seq) for place, seq in seqs
        ]

    def fact_id(self, position: int) -> str | None:
        return self.rows[position].fact_id(self.score_id(position))


class Cited(Struct, gc=False):
    """A sentence that was looked up. It is not stored."""

    entry: Entry  # perhaps without its rows
    position: int
    row: Row
