"""The routes and their parameters: from a request's target to a question, or to what is wrong with it."""

import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, unquote

from newsieve.contract.events import MAX_NAME_CHARACTERS
from newsieve.contract.replies import CatchUp, Detail, Explained, Topics
from newsieve.errors import QueryError
from newsieve.queries.catch_up import MOST_WORDS, PAGE, WINDOW, catch_up
from newsieve.queries.outline import Query
from newsieve.queries.sentences import TELLINGS, explained
from newsieve.queries.summaries import FEW_SOURCES, FIGURES, MANY_SOURCES, detail

LONGEST_TARGET = 200_000  # bytes: the longest prefix, and a cursor for the most partitions
_LISTING_CURSOR = re.compile(r"[0-9]{1,5}\.[0-9]{1,18}(?:_[0-9]{1,5}\.[0-9]{1,18})*")


class Text(NamedTuple):
    description: str
    longest: int = MAX_NAME_CHARACTERS
    default: str | None = None

    def read(self, name: str, text: str) -> str:
        if len(text) > self.longest:
            raise QueryError(f"`{name}` is over the limit of {self.longest:,} characters")
        return text


class Number(NamedTuple):
    description: str
    least: int
    most: int
    default: int | None = None

    def read(self, name: str, text: str) -> int:
        if not (re.fullmatch("[0-9]{1,18}", text) and self.least <= int(text) <= self.most):
            raise QueryError(f"`{name}` must be a whole number from {self.least} to {self.most:,}")
        return int(text)


class Route(NamedTuple):
    name: str  # in the metrics
    path: str
    description: str
    reply: type
    parameters: Mapping[str, Text | Number]

    def is_in_path(self, name: str) -> bool:
        return f"{{{name}}}" in self.path


_TOPIC = {"topic": Text("Percent-encoded, with `/` as `%2F`.")}
LISTING = Route(
    "topics",
    "/v1/topics",
    f"The topics, the most recently active first, each with up to {FEW_SOURCES} of its sources.",
    Topics,
    {
        "prefix": Text("Only the topics whose names start so.", default=""),
        "limit": Number("How many topics a page may have.", 1, 500, 50),
        "cursor": Text("The `next` of the page before.", 150_000),
    },
)
_DETAIL = Route(
    "topic",
    "/v1/topics/{topic}",
    f"A topic with up to {MANY_SOURCES} sources, its first and last times, and its latest {FIGURES} figures.",
    Detail,
    _TOPIC,
)
_NEW = Route(
    "new",
    "/v1/topics/{topic}/new",
    f"The novel sentence events after a cursor, in order, up to {PAGE} on a page.",
    CatchUp,
    {
        **_TOPIC,
        "since": Text("The `next` of an earlier reply, or a topic's `cursor`.", 100),
        "words": Number(
            f"In place of a page, the sentences among the latest {WINDOW:,} that tell most in this many "
            "words, without superseded figures.",
            1,
            MOST_WORDS,
        ),
    },
)
_SENTENCE = Route(
    "sentence",
    "/v1/topics/{topic}/sentences/{seq}",
    f"A sentence event, why it scored so, and the first {TELLINGS} others that told its fact.",
    Explained,
    {**_TOPIC, "seq": Number("The sentence's number in its topic.", 0, 2**53 - 1)},
)
ROUTES = LISTING, _DETAIL, _NEW, _SENTENCE
_PATTERNS = [(re.compile(re.sub(r"{(\w+)}", r"(?P<\1>[^/]+)", route.path)), route) for route in ROUTES]


def find_route(path: str) -> tuple[Route, dict[str, str]] | None:
    """Paths are matched before they are decoded, since a topic may hold any character."""
    found = ((route, pattern.fullmatch(path)) for pattern, route in _PATTERNS)
    return next(((route, match.groupdict()) for route, match in found if match), None)


def read_arguments(route: Route, in_path: Mapping[str, str], query: str) -> dict[str, Any]:
    """An empty parameter is absent."""
    try:
        given = {name: unquote(text, errors="strict") for name, text in in_path.items()}
        pairs = parse_qsl(query, errors="strict")
        "".join([*given.values(), query]).encode()
    except UnicodeError:
        raise QueryError("the address is not percent-encoded UTF-8") from None
    for name, text in pairs:
        if name not in route.parameters or route.is_in_path(name):
            known = ", ".join(each for each in route.parameters if not route.is_in_path(each))
            raise QueryError(f"there is no parameter `{name[:40]}`; this route takes {known or 'none'}")
        if name in given:
            raise QueryError(f"`{name}` is given twice")
        given[name] = text
    return {
        name: parameter.read(name, given[name]) if name in given else parameter.default
        for name, parameter in route.parameters.items()
    }


def query_of(route: Route, arguments: Mapping[str, Any]) -> Query[Any]:
    """For a route about one topic."""
    if route is _NEW:
        return partial(catch_up, since=arguments["since"], words=arguments["words"])
    return partial(explained, seq=arguments["seq"]) if route is _SENTENCE else detail


def read_bounds(cursor: str | None) -> dict[int, int]:
    """A listing's cursor gives the offset that it has got down to in each partition."""
    if cursor and not _LISTING_CURSOR.fullmatch(cursor):
        raise QueryError("`cursor` is not the `next` of a page of topics")
    return {int(number): int(offset) for number, offset in re.findall(r"([0-9]+)\.([0-9]+)", cursor or "")}


def write_bounds(bounds: Mapping[int, int]) -> str:
    return "_".join(f"{number}.{offset}" for number, offset in sorted(bounds.items()))
