"""What one event added to its topic, with its finished outputs.

Each is stored as an array of its fields, so their order is a released format. Add a field at the end, with a
new format number and its upgrade in `formats.py`.
"""

from collections.abc import Sequence
from typing import Any, Final, Literal, cast

from msgspec import Struct, field

from newsieve.contract.events import Op
from newsieve.contract.outputs import Kind

FORMAT: Final = 5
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


class StoredDevelopment(Struct, array_like=True, gc=False):
    """`doc_id`, `source` and `url` are those of `text`."""

    text: str = ""
    doc_id: str | None = None
    source: str | None = None
    url: str | None = None
    kind: Kind = "new"
    changes: Sequence[ChangedFigure] = ()
    sources: Sequence[str] = ()
    supersedes: str | None = None
    superseded_by: str | None = None


WITHDRAWN = StoredDevelopment()  # by a retraction. It holds nothing, and keeps its fact from firing again.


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
        return None if self.development is None or self.development == WITHDRAWN else self.development


class Tally(Struct, array_like=True, frozen=True, gc=False):
    """An article so far. Scores count in ten-thousandths here, so that sums are exact."""

    sentences: int = 0
    novel_sentences: int = 0
    total: int = 0
    best: int = -1
    best_seq: int = 0


class ArticleScore(Struct, array_like=True, gc=False):
    score: float
    max_score: float
    top_sentence: str | None
    sentences: int
    novel_sentences: int


class Erasure(Struct):
    """What a retraction takes from its topic, by ids alone."""

    score_ids: list[str] = field(default_factory=list)  # the article's sentences
    figures: list[str] = field(default_factory=list)  # updates of a figure that it alone had given
    developments: list[str] = field(default_factory=list)  # sentences that fired a fact with its help
    closed: list[str] = field(default_factory=list)  # facts that may not fire again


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
    seq: int  # of the first sentence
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
    rows: list[Row] = field(default_factory=list)  # stays last: each is stored on a line of its own

    @property
    def teller(self) -> str | None:
        """Its source, as a development counts them."""
        return self.source or self.doc_id

    @property
    def is_scored(self) -> bool:
        return self.op in ("score", "probe")

    @property
    def scored_rows(self) -> Sequence[ScoredRow]:
        """Of a finished entry: all its rows, or none."""
        return cast("list[ScoredRow]", self.rows) if self.is_scored else ()

    def score_id(self, position: int) -> str:
        return f"{self.token}{position:04x}"

    def fact_id(self, position: int) -> str | None:
        return self.rows[position].fact_id(self.score_id(position))
