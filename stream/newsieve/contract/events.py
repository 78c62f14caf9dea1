"""The input side of the wire contract: what an event may hold, and its limits."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, get_args

import numpy as np
import orjson

from newsieve.errors import EventError
from newsieve.text.lang.languages import language_code
from newsieve.text.splitting import split_article

Op = Literal["score", "probe", "seed", "forget", "retract"]
ERASING = "forget", "retract"
OPS: tuple[Op, ...] = get_args(Op)

UNASSIGNED = ""  # the topic of an article that waits for its story
STORY_PREFIX = "story-"  # of an assigned topic, before 20 hexadecimal digits

MAX_EVENT_BYTES = 512 * 1024
MAX_SENTENCE_CHARACTERS = 5_000
MAX_ARTICLE_SENTENCES = 2_000
MAX_NAME_CHARACTERS = 2_048
MAX_META_BYTES = 16 * 1024
MAX_META_DEPTH = 32
MAX_COUNT = 2**31 - 1
ROOM_FOR_TOPIC = 32  # bytes that an assigned topic adds to an event

_ASSIGNED = re.compile(STORY_PREFIX + "[0-9a-f]{20}")
_LANGUAGE_TAG = re.compile(r"\s*[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{1,8}){0,6}\s*")
_WHOLE_NUMBER = re.compile(r"\s*([0-9]{1,10})(?:[.,]00?)?\s*")  # "1.000" could be a thousand


@dataclass(slots=True)
class Event:
    """A valid event, with an article already split."""

    topic: str
    op: Op
    id: str | None
    doc_id: str | None
    index: int | None
    doc_length: int | None
    time: str | int | float | None
    lang: str
    meta: dict[str, Any] | None
    source: str | None
    url: str | None
    is_article: bool
    content: tuple[str | None, str | None, str | None]  # text, title and body as they came
    sentences: list[str]
    merged_into: str | None = None  # only on the seed with which the stories stage announces a merge

    @property
    def is_for_stories(self) -> bool:
        """Whether it has no topic, or an assigned one, whose events must keep their order with those."""
        return not self.topic or is_assigned(self.topic)

    def encode(self) -> bytes:
        """JSON that `parse_event` reads as this same event."""
        names = "topic", "op", "id", "doc_id", "index", "doc_length", "time", "lang", "meta", "source", "url"
        fields = {name: getattr(self, name) for name in (*names, "merged_into")}
        fields |= zip(("text", "title", "body"), self.content, strict=True)
        return orjson.dumps({name: value for name, value in fields.items() if value is not None})


def is_assigned(topic: str) -> bool:
    return topic.startswith(STORY_PREFIX) and bool(_ASSIGNED.fullmatch(topic))


def decode_json(raw: bytes | str) -> Any:
    if len(raw) > MAX_EVENT_BYTES:
        raise _too_large("the event", MAX_EVENT_BYTES, "bytes")
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        cause = "not valid UTF-8" if "UTF-8:" in error.msg else f"{error.msg} at column {error.colno}"
        raise EventError(f"not valid JSON: {cause}", "invalid-json") from None


def parse_event(
    fields: object, lang: str = "en", key: bytes | None = None, *, assigns: bool = False
) -> Event:
    """Check an event's fields. `lang` and the Kafka record's `key` stand in for absent ones.

    Where the caller `assigns` stories, an article or its retraction may have no topic.
    """
    if type(fields) is not dict and not isinstance(fields, Mapping):
        raise EventError(f"an event must be a JSON object, not {_kind(fields)}")
    get = fields.get
    op: Any = get("op")
    if op is None:
        op = "score"
    elif op not in OPS:
        raise EventError(f"`op` must be one of {', '.join(OPS)}")
    text = _text("text", get("text"), MAX_SENTENCE_CHARACTERS)
    title = _text("title", get("title"), MAX_SENTENCE_CHARACTERS)
    body = _text("body", get("body"), MAX_EVENT_BYTES)
    event = Event(
        _topic(get("topic"), key),
        op,
        _identifier("id", get("id")),
        _identifier("doc_id", get("doc_id")),
        _count("index", get("index")),
        _count("doc_length", get("doc_length")),
        _time(get("time")),
        lang if get("lang") is None else check_language(get("lang")),
        _meta(get("meta")),
        _if_it_fits(get("source")),
        _if_it_fits(get("url")),
        text is None,
        (text, title, body),
        [],
    )
    if not event.topic and not (assigns and op != "forget" and text is None):
        raise EventError(f"no `topic`: {_cure_for_no_topic(op, text, title or body)}")
    if op == "forget":
        if any(value is not None for value in (event.id, event.doc_id, text, title, body)):
            raise EventError("`forget` erases a whole topic, so it takes no `id`, `doc_id` or text")
    elif op == "retract":
        if event.doc_id is None:
            raise EventError("`retract` needs the `doc_id` of the article to erase")
        if event.content != (None, None, None):
            raise EventError("`retract` erases a whole article by its `doc_id`, so it takes no text")
    elif text is not None:
        if body is not None:
            raise EventError("give `text` (a sentence) or `body` (an article), not both")
        event.sentences = [text]
    elif title is None and body is None:
        raise EventError("no `text`, `title` or `body` to score")
    else:
        event.sentences = _split(title, body, event.lang)
        event.index, event.doc_length = 0, len(event.sentences)
        if op == "seed" and isinstance(into := get("merged_into"), str) and is_assigned(into):
            event.merged_into = into
        if not event.topic and len(event.encode()) > MAX_EVENT_BYTES - ROOM_FOR_TOPIC:
            raise _too_large("the article, with the topic that it would get,", MAX_EVENT_BYTES, "bytes")
    return event


def check_language(tag: object) -> str:
    if not isinstance(tag, str) or not _LANGUAGE_TAG.fullmatch(tag):
        raise EventError("`lang` must be a language tag, such as en or pt-BR")
    return tag


def _split(title: str | None, body: str | None, lang: str) -> list[str]:
    sentences = list(islice(split_article(title, body, language_code(lang)), MAX_ARTICLE_SENTENCES + 1))
    if len(sentences) > MAX_ARTICLE_SENTENCES:
        raise _too_large("the article", MAX_ARTICLE_SENTENCES, "sentences")
    if max(map(len, sentences), default=0) > MAX_SENTENCE_CHARACTERS:
        raise _too_large("a sentence of the article", MAX_SENTENCE_CHARACTERS, "characters")
    return sentences


def _topic(value: object, key: bytes | None) -> str:
    if value is None and key:
        try:
            value = key.decode()
        except UnicodeDecodeError:
            raise EventError("no `topic`, and the record's key is not valid UTF-8") from None
    return _identifier("topic", value) or UNASSIGNED


def _cure_for_no_topic(op: str, text: str | None, article: str | None) -> str:
    if op == "forget":
        return "name the story to forget"
    if op == "retract":
        return "name the story to retract from, or send the event to the Kafka topic `articles`"
    if not article:
        return "name the story to judge against"
    if text is not None:
        return "`text` is one sentence, which needs one; to have an article assigned a story, call it `body`"
    return "name the story to judge against, or send the article to the Kafka topic `articles`"


def _text(name: str, value: object, limit: int) -> str | None:
    if value is None:
        return None
    if not isinstance(value, str):
        raise EventError(f"`{name}` must be a string, not {_kind(value)}")
    if len(value) > limit:
        raise _too_large(f"`{name}`", limit, "characters")
    if not value.isascii():
        try:
            value.encode()
        except UnicodeEncodeError:
            raise EventError(f"`{name}` is not valid Unicode: it holds a lone surrogate") from None
    return value


def _identifier(name: str, value: object) -> str | None:
    """An empty identifier is absent: it would make unrelated events each other's redeliveries."""
    if value is None:
        return None
    if not isinstance(value, str):
        if isinstance(value, float | np.floating):
            return _float_identifier(name, value)
        value = _plain(value)
        if isinstance(value, int) and not isinstance(value, bool) and abs(value) < 2**64:
            return str(int(value))
        raise EventError(f"`{name}` must be a string or an integer within 64 bits, not {_kind(value)}")
    return _text(name, value, MAX_NAME_CHARACTERS) or None


def _float_identifier(name: str, value: float | np.floating[Any]) -> str:
    """A data frame with one empty cell turns a column of integers into floats."""
    if not float(value).is_integer():
        raise EventError(f"`{name}` must be a string or a whole number, not the decimal {value}")
    if abs(value) >= 2 ** (np.finfo(type(value)).nmant + 1):  # from here on, neighbours share a float
        raise EventError(f"`{name}` is too large to be exact as a float; send it as a string")
    return str(int(value))


def _if_it_fits(value: object) -> str | None:
    """Publishers sent `source` and `url` in other shapes before they meant anything, and may go on."""
    if not isinstance(value, str):
        return None
    try:
        return _text("", value, MAX_NAME_CHARACTERS) or None
    except EventError:
        return None


def _count(name: str, value: object) -> int | None:
    if value is None:
        return None
    value = _plain(value)
    if isinstance(value, str) and (digits := _WHOLE_NUMBER.fullmatch(value)):
        value = int(digits[1])
    elif type(value) is float and value.is_integer():
        value = int(value)
    if type(value) is not int or not 0 <= value <= MAX_COUNT:
        raise EventError(f"`{name}` must be a whole number from 0 to {MAX_COUNT:,}")
    return value


def _time(value: object) -> str | int | float | None:
    if value is None or isinstance(value, str):
        return _text("time", value, MAX_NAME_CHARACTERS)
    value = _plain(value)
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise EventError(f"`time` must be a string or a number, not {_kind(value)}")
    _check_echoable("time", value)
    return value


def _meta(value: object) -> dict[str, Any] | None:
    if value is None:
        return None
    if not isinstance(value, dict):
        raise EventError(f"`meta` must be a JSON object, not {_kind(value)}")
    _check_echoable("meta", value)
    try:
        size = len(orjson.dumps(value))
    except TypeError as error:
        raise EventError(f"`meta` is not JSON: {error}") from None
    if size > MAX_META_BYTES:
        raise _too_large("`meta`", MAX_META_BYTES, "bytes")
    return value


def _check_echoable(name: str, value: object, depth: int = 1) -> None:
    """The parser reads an integer past 64 bits as a float, and echoing that would change its digits."""
    if isinstance(value, dict | list | tuple):
        if depth > MAX_META_DEPTH:
            raise _too_large(f"`{name}`", MAX_META_DEPTH, "levels of nesting")
        for item in value.values() if isinstance(value, dict) else value:
            _check_echoable(name, item, depth + 1)
    elif (isinstance(value, float) and not math.fabs(value) < 2**63) or (
        isinstance(value, int) and not -(2**63) <= value < 2**64
    ):
        raise EventError(f"`{name}` holds a number beyond the 64-bit integers; send it as a string")


def _plain(value: object) -> object:
    """A data frame's cells are NumPy's numbers, which JSON writers refuse."""
    return value.item() if isinstance(value, np.number) else value


def _too_large(what: str, limit: int, unit: str) -> EventError:
    return EventError(f"{what} is over the limit of {limit:,} {unit}", "too-large")


def _kind(value: object) -> str:
    names = {dict: "an object", list: "an array", str: "a string", bool: "a boolean", type(None): "null"}
    return "a number" if type(value) in (int, float) else names.get(type(value), type(value).__name__)
