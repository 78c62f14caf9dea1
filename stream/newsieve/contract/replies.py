"""The replies of the read API. The OpenAPI document is made from these."""

from typing import TypedDict

from newsieve.contract.outputs import Development, Fields, SentenceScore

Time = str | int | float | None


class CatchUp(Fields):
    """What is new after a cursor."""

    __slots__ = ()
    sentences: list[SentenceScore]
    next: str
    more: bool
    gap: bool
    left_out: int
    merged_into: str | None


class Telling(TypedDict):
    """A sentence, and where it came from."""

    seq: int
    score_id: str
    text: str
    doc_id: str | None
    source: str | None
    outlet: str | None
    url: str | None
    time: Time


class Summary(TypedDict):
    """A topic in brief."""

    topic: str
    headline: str | None
    sentences: int
    novel_sentences: int
    withdrawn: int
    articles: int
    developments: int
    source_count: int
    sources: list[str]
    last_active: str | None
    last_published: str | None
    lead: Telling | None
    latest_development: Development | None
    superseded_by: SentenceScore | None
    merged_into: str | None
    cursor: str


class Topics(TypedDict):
    """A page of topics, the most recently active first."""

    topics: list[Summary]
    next: str | None


class Developments(TypedDict):
    """A page of developments from all stories, the oldest first."""

    developments: list[Development]
    next: str
    more: bool


class Article(TypedDict):
    """An article as it is now, and how much it added to its story."""

    doc_id: str | None
    headline: str | None
    source: str | None
    outlet: str | None
    url: str | None
    time: Time
    published: str | None
    duplicate_of: str | None
    sentences: int
    novel_sentences: int


class Articles(TypedDict):
    """A page of a topic's articles, in order of arrival."""

    articles: list[Article]
    next: str | None
    merged_into: str | None


class Feed(TypedDict):
    """An address or a file that `serve` follows."""

    name: str
    title: str | None
    last_success: str | None
    error: str | None
    notice: str | None
    next_try: str | None
    articles: int
    sentences: int
    novel_sentences: int


class Feeds(TypedDict):
    """What `serve` follows. A worker follows nothing."""

    feeds: list[Feed]


Figure = TypedDict(
    "Figure",
    {
        "from": str | None,
        "to": str,
        "counts": str | None,
        "outlet": str | None,
        "time": Time,
        "sentence": Telling,
    },
)
Figure.__doc__ = "The latest value of something that the story counts, and who first gave it."


class Detail(Summary):
    """A topic with its times and its latest figures."""

    first_time: Time
    last_time: Time
    figures: list[Figure]


class Explained(SentenceScore):
    """A sentence event, why it scored so, and the other sentences that told its fact."""

    __slots__ = ()
    why: str
    supersedes: str | None
    superseded_by: SentenceScore | None
    tellings: int
    also_told: list[Telling]
