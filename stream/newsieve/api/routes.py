"""The routes and their parameters: from a request's target to a question, or to what is wrong with it."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, ClassVar
from urllib.parse import parse_qsl, quote, unquote, urlencode

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from newsieve.api.cursors import LATEST
from newsieve.contract.events import MAX_NAME_CHARACTERS
from newsieve.contract.replies import Articles, CatchUp, Detail, Developments, Explained, Feeds, Topics
from newsieve.errors import QueryError
from newsieve.queries.articles import articles
from newsieve.queries.catch_up import MOST_WORDS, PAGE, catch_up
from newsieve.queries.outline import Query
from newsieve.queries.sentences import TELLINGS, explained
from newsieve.queries.summaries import FEW_SOURCES, FIGURES, MANY_SOURCES, detail
from newsieve.text.search import Search

LONGEST_TARGET = 200_000  # bytes: the longest prefix, and a cursor for the most partitions
LONGEST_QUERY = 500  # characters
_Name = Annotated[str, Field(max_length=MAX_NAME_CHARACTERS)]
# pydantic alone would also read +7, 7.0 and 1_000.
_Number = Annotated[int, BeforeValidator(lambda text: text if re.fullmatch("[0-9]{1,18}", text) else None)]


class _Request(BaseModel):
    """Each subclass is a route, and its fields are the parameters. An empty default stands for absence."""

    name: ClassVar[str]  # in the metrics
    path: ClassVar[str]
    reply: ClassVar[type | None]  # None for Atom
    summary: ClassVar[str]

    def target(self) -> str:
        """Its path and query, without the parameters that have their defaults."""
        fields = type(self).model_fields
        given = {name: value for name, value in self if value != fields[name].default}
        path = re.sub(r"{(\w+)}", lambda name: quote(str(given.pop(name[1])), safe=""), self.path)
        return f"{path}?{urlencode(given)}" if given else path


class Across(_Request):
    """A question about all topics."""

    q: str = Field(
        "",
        max_length=LONGEST_QUERY,
        description="Words that must all be there, by their stems, and phrases in double quotes.",
    )
    prefix: _Name = Field("", description="Only the topics whose names start so.")
    limit: _Number = Field(100, ge=1, le=500, description="How many to give at most.")

    @property
    def search(self) -> Search | None:
        return Search(self.q) if self.q.strip() else None


class TopicsPage(Across):
    name, path, reply = "topics", "/v1/topics", Topics
    summary = f"The topics, the most recently active first, each with up to {FEW_SOURCES} of its sources."

    limit: _Number = Field(50, ge=1, le=500, description="How many topics a page may have.")
    min_events: _Number = Field(
        0, ge=1, le=10**6, description="Only the topics that remember this many events, such as articles."
    )
    cursor: str = Field("", max_length=150_000, description="The `next` of the page before.")


class DevelopmentsPage(Across):
    name, path, reply = "developments", "/v1/developments", Developments
    summary = "The developments of all stories after a cursor, the oldest first."

    since: str = Field(
        "",
        max_length=150_000,
        description=f"The `next` of an earlier reply, or `{LATEST}` to start at the end.",
    )


class StoriesFeed(Across):
    name, path, reply = "stories-atom", "/stories.atom", None
    summary = "An entry for each of the most recently active stories, with its brief and its articles."


class DevelopmentsFeed(Across):
    name, path, reply = "developments-atom", "/developments.atom", None
    summary = "An entry for each of the latest developments."


class AboutFeeds(_Request):
    name, path, reply = "feeds", "/v1/feeds", Feeds
    summary = "The addresses and files that `serve` follows, and how each is doing."


class AboutTopic(_Request):
    name, path = "topic", "/v1/topics/{topic}"
    reply: ClassVar[type] = Detail
    summary = (
        f"A topic with up to {MANY_SOURCES} sources, its first and last times, and its latest {FIGURES} "
        "figures."
    )

    topic: _Name = Field(description="Percent-encoded, with `/` as `%2F`.")

    def query(self) -> Query[Any]:
        return detail


class AboutNews(AboutTopic):
    name, path, reply = "new", "/v1/topics/{topic}/new", CatchUp
    summary = f"The novel sentence events after a cursor, in order, up to {PAGE} on a page."

    since: str = Field(
        "", max_length=100, description="The `next` of an earlier reply, or a topic's `cursor`."
    )
    words: _Number = Field(
        0,
        ge=1,
        le=MOST_WORDS,
        description="In place of a page, a brief of what stands, in at most this many words.",
    )

    def query(self) -> Query[Any]:
        return partial(catch_up, since=self.since or None, words=self.words or None)


class AboutArticles(AboutTopic):
    name, path, reply = "articles", "/v1/topics/{topic}/articles", Articles
    summary = "A topic's articles in order of arrival, and how much each added."

    limit: _Number = Field(200, ge=1, le=500, description="How many articles a page may have.")
    cursor: _Number = Field(0, ge=0, le=2**53 - 1, description="The `next` of the page before.")

    def query(self) -> Query[Any]:
        return partial(articles, start=self.cursor, limit=self.limit)


class _AboutSentence(AboutTopic):
    name, path, reply = "sentence", "/v1/topics/{topic}/sentences/{seq}", Explained
    summary = f"A sentence event, why it scored so, and the first {TELLINGS} others that told its fact."

    seq: _Number = Field(ge=0, le=2**53 - 1, description="The sentence's number in its topic.")

    def query(self) -> Query[Any]:
        return partial(explained, seq=self.seq)


Question = Across | AboutTopic | AboutFeeds
Route = type[Question]
ROUTES: tuple[Route, ...] = (
    *(TopicsPage, AboutTopic, AboutNews, AboutArticles, _AboutSentence),
    *(DevelopmentsPage, StoriesFeed, DevelopmentsFeed, AboutFeeds),
)
PARAMETERS = {route: route.model_json_schema()["properties"] for route in ROUTES}  # each one's JSON Schema
_PATTERNS = [
    (re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", route.path.replace(".", r"\."))), route)
    for route in ROUTES
]


def find_route(path: str) -> tuple[Route, dict[str, str]] | None:
    """Paths are matched before they are decoded, since a topic may hold any character."""
    found = ((route, pattern.fullmatch(path)) for pattern, route in _PATTERNS)
    return next(((route, match.groupdict()) for route, match in found if match), None)


def read_question(route: Route, in_path: Mapping[str, str], query: str) -> Question:
    """An empty parameter is absent."""
    try:
        given = {name: unquote(text, errors="strict") for name, text in in_path.items()}
        pairs = parse_qsl(query, errors="strict")
        "".join([*given.values(), query]).encode()
    except UnicodeError:
        raise QueryError("the address is not percent-encoded UTF-8") from None
    known = [name for name in route.model_fields if name not in in_path]
    for name, text in pairs:
        if name not in known:
            takes = ", ".join(known) or "none"
            raise QueryError(f"there is no parameter `{name[:40]}`; this route takes {takes}")
        if name in given:
            raise QueryError(f"`{name}` is given twice")
        given[name] = text
    try:
        return route.model_validate(given)
    except ValidationError as error:
        name = str(error.errors()[0]["loc"][0])
    limits = PARAMETERS[route][name]
    if "maxLength" in limits:
        raise QueryError(f"`{name}` is over the limit of {limits['maxLength']:,} characters")
    raise QueryError(f"`{name}` must be a whole number from {limits['minimum']} to {limits['maximum']:,}")
