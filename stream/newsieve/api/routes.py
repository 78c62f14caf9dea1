"""The routes and their parameters: from a request's target to a question, or to what is wrong with it."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, ClassVar
from urllib.parse import parse_qsl, quote, unquote, urlencode

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from newsieve.contract.events import MAX_NAME_CHARACTERS
from newsieve.contract.replies import CatchUp, Detail, Explained, Topics
from newsieve.errors import QueryError
from newsieve.queries.catch_up import MOST_WORDS, PAGE, catch_up
from newsieve.queries.outline import Query
from newsieve.queries.sentences import TELLINGS, explained
from newsieve.queries.summaries import FEW_SOURCES, FIGURES, MANY_SOURCES, detail

LONGEST_TARGET = 200_000  # bytes: the longest prefix, and a cursor for the most partitions
_LISTING_CURSOR = re.compile(r"[0-9]{1,5}\.[0-9]{1,18}(?:_[0-9]{1,5}\.[0-9]{1,18})*")
_Name = Annotated[str, Field(max_length=MAX_NAME_CHARACTERS)]
# pydantic alone would also read +7, 7.0 and 1_000.
_Number = Annotated[int, BeforeValidator(lambda text: text if re.fullmatch("[0-9]{1,18}", text) else None)]


class _Request(BaseModel):
    """Each subclass is a route, and its fields are the parameters. An empty default stands for absence."""

    name: ClassVar[str]  # in the metrics
    path: ClassVar[str]
    reply: ClassVar[type]
    summary: ClassVar[str]


class Listing(_Request):
    name, path, reply = "topics", "/v1/topics", Topics
    summary = f"The topics, the most recently active first, each with up to {FEW_SOURCES} of its sources."

    prefix: _Name = Field("", description="Only the topics whose names start so.")
    limit: _Number = Field(50, ge=1, le=500, description="How many topics a page may have.")
    cursor: str = Field("", max_length=150_000, description="The `next` of the page before.")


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

    def target(self) -> str:
        query = urlencode({"since": self.since, "words": self.words or ""})
        return f"{self.path.format(topic=quote(self.topic, safe=''))}?{query}"


class _AboutSentence(AboutTopic):
    name, path, reply = "sentence", "/v1/topics/{topic}/sentences/{seq}", Explained
    summary = f"A sentence event, why it scored so, and the first {TELLINGS} others that told its fact."

    seq: _Number = Field(ge=0, le=2**53 - 1, description="The sentence's number in its topic.")

    def query(self) -> Query[Any]:
        return partial(explained, seq=self.seq)


Question = Listing | AboutTopic
Route = type[Question]
ROUTES: tuple[Route, ...] = Listing, AboutTopic, AboutNews, _AboutSentence
PARAMETERS = {route: route.model_json_schema()["properties"] for route in ROUTES}  # each one's JSON Schema
_PATTERNS = [(re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", route.path)), route) for route in ROUTES]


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


def read_bounds(cursor: str) -> dict[int, int]:
    """A listing's cursor gives the offset that it has got down to in each partition."""
    if cursor and not _LISTING_CURSOR.fullmatch(cursor):
        raise QueryError("`cursor` is not the `next` of a page of topics")
    return {int(number): int(offset) for number, offset in re.findall(r"([0-9]+)\.([0-9]+)", cursor)}


def write_bounds(bounds: Mapping[int, int]) -> str:
    return "_".join(f"{number}.{offset}" for number, offset in sorted(bounds.items()))
