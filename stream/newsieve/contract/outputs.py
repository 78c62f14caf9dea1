"""The output side of the wire contract."""

from typing import Any, Literal, TypedDict

Kind = Literal["new", "update", "denial", "repeat", "boilerplate"]


class Fields(dict[str, Any]):
    """An output event: a plain dict to `json.dumps`, with its fields as attributes too."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Closest(Fields):
    """The earlier sentence that covers most of this one."""

    __slots__ = ()
    score_id: str
    doc_id: str | None
    text: str
    similarity: float
    source: str | None
    url: str | None


class Revised(Fields):
    """The earlier sentence that an update changes, or that a denial denies."""

    __slots__ = ()
    score_id: str
    doc_id: str | None
    text: str
    source: str | None
    url: str | None


# Not a class, since `from` is a keyword.
Change = TypedDict("Change", {"from": str, "to": str, "counts": str | None})
Change.__doc__ = "A figure that an update changed, as each sentence writes it, and what it counts."


class SentenceScore(Fields):
    """Whether one sentence is new to its topic, and why."""

    __slots__ = ()
    type: Literal["sentence"]
    op: Literal["score", "probe"]
    score_id: str
    topic: str
    seq: int | None
    id: str | None
    doc_id: str | None
    index: int | None
    doc_length: int | None
    time: str | int | float | None
    source: str | None
    outlet: str | None
    url: str | None
    lang: str
    text: str
    score: float
    novel: bool
    importance: float | None
    standalone: float | None
    kind: Kind
    changes: list[Change]
    revises: Revised | None
    fact_id: str | None
    new_terms: list[str]
    closest: Closest | None
    doc_score: float | None
    model: str
    meta: dict[str, Any] | None


class DocumentScore(Fields):
    """How new a whole article is."""

    __slots__ = ()
    type: Literal["document"]
    op: Literal["score", "probe"]
    score_id: str
    topic: str
    id: str | None
    doc_id: str | None
    time: str | int | float | None
    source: str | None
    outlet: str | None
    url: str | None
    lang: str
    duplicate_of: str | None
    score: float
    max_score: float
    top_sentence: str | None
    sentences: int
    novel_sentences: int
    model: str
    meta: dict[str, Any] | None


class StoryEvent(Fields):
    """Something that happened to a story. Each `type` has more fields; skip one that you do not know."""

    __slots__ = ()
    type: str
    score_id: str
    topic: str


class Merge(StoryEvent):
    """Two stories proved to be one: later articles of `topic` go to `into`."""

    __slots__ = ()
    type: Literal["merge"]
    into: str


class Development(StoryEvent):
    """Enough outlets have told a fact that matters. The fields from `doc_id` on are those of `text`."""

    __slots__ = ()
    type: Literal["development"]
    fact_id: str
    text: str
    kind: Literal["new", "update", "denial"]
    changes: list[Change]
    headline: str | None
    sources: list[str]
    supersedes: str | None
    superseded_by: str | None
    time: str | int | float | None
    doc_id: str | None
    source: str | None
    outlet: str | None
    url: str | None
    importance: float | None
    lang: str
    meta: dict[str, Any] | None


class Retraction(StoryEvent):
    """An article was erased from `topic`. `score_ids` are its sentences'; none if the topic lacked it."""

    __slots__ = ()
    type: Literal["retraction"]
    doc_id: str
    score_ids: list[str]


class Forgotten(StoryEvent):
    """`topic` was erased, with this many sentences."""

    __slots__ = ()
    type: Literal["forgotten"]
    sentences: int


# What each of the outputs' Kafka topics carries.
STREAMS: dict[str, tuple[type[Fields], ...]] = {
    "scores": (SentenceScore,),
    "documents": (DocumentScore,),
    "probes": (SentenceScore, DocumentScore),
    "stories": (Merge, Development, Retraction, Forgotten),
}
