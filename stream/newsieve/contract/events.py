"""The input side of the wire contract: what an event may hold, and its limits."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Annotated, Any, Literal, get_args

import numpy as np
import orjson
import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, InstanceOf, OnErrorOmit, PlainValidator
from typing_extensions import TypedDict  # pydantic refuses typing's before Python 3.12

from newsieve.contract.doc_ids import sealed
from newsieve.contract.names import FIELD_NAMES, LANGUAGE_TAG, in_own_names, unread_text
from newsieve.contract.outlets import article_at
from newsieve.errors import EventError
from newsieve.text.detection import language_in, sample_of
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
# Bytes that the stories stage adds: a topic, a language, a mark on a reused `doc_id`, and an absorbed topic.
ROOM_FOR_TOPIC = 120

_ASSIGNED = re.compile(STORY_PREFIX + "[0-9a-f]{20}")
_WHOLE_NUMBER = re.compile(r"^\s*([0-9]{1,10})(?:[.,]00?)?\s*$")  # "1.000" could be a thousand


def check_language(tag: object) -> str:
    if not isinstance(tag, str) or not LANGUAGE_TAG.match(tag):
        raise EventError("`lang` must be a language tag, such as en or pt-BR")
    return tag


def _digits(value: object) -> str | None:
    """An empty identifier is absent: it would make unrelated events each other's redeliveries."""
    if isinstance(number := _plain(value), int) and not isinstance(number, bool) and abs(number) < 2**64:
        return str(int(number))
    if isinstance(value, str) and not value:
        return None
    if not isinstance(value, float | np.floating):  # an empty cell turns a data frame's integers into floats
        raise ValueError(f"must be a string or an integer within 64 bits, not {_kind(number)}")
    if not float(value).is_integer():
        raise ValueError(f"must be a string or a whole number, not the decimal {value}")
    if abs(value) >= 2 ** (np.finfo(np.result_type(value)).nmant + 1):  # neighbours would share a float
        raise ValueError("is too large to be exact as a float; send it as a string")
    return str(int(value))


def _whole_number(value: object) -> int | None:
    if type(value) is int or type(value := _plain(value)) is int:
        return value
    if isinstance(value, str) and (digits := _WHOLE_NUMBER.match(value)):
        return int(digits[1])
    return int(value) if type(value) is float and value.is_integer() else None


def _number(value: object) -> float:
    value = _plain(value)
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        raise ValueError(f"must be a string or a number, not {_kind(value)}")
    _check_echoable(value)
    return value


def _meta(value: dict[str, Any]) -> dict[str, Any]:
    _check_echoable(value)
    try:
        size = len(orjson.dumps(value))
    except TypeError as error:
        raise ValueError(f"is not JSON: {error}") from None
    if size > MAX_META_BYTES:
        raise _too_large("`meta`", MAX_META_BYTES, "bytes")
    return value


def _check_echoable(value: object, depth: int = 1) -> None:
    """The parser reads an integer past 64 bits as a float, and echoing that would change its digits."""
    if isinstance(value, (dict, list, tuple)):
        if depth > MAX_META_DEPTH:
            raise _too_large("`meta`", MAX_META_DEPTH, "levels of nesting")
        for item in value.values() if isinstance(value, dict) else value:
            _check_echoable(item, depth + 1)
    elif (isinstance(value, float) and not math.fabs(value) < 2**63) or (
        isinstance(value, int) and not -(2**63) <= value < 2**64
    ):
        raise ValueError("holds a number beyond the 64-bit integers; send it as a string")


def _plain(value: object) -> object:
    """A data frame's cells are NumPy's numbers, which JSON writers refuse."""
    return value.item() if isinstance(value, np.number) else value


# A validator's second argument is what it takes as JSON, for contracts/. A union's first choice is the
# usual case, which pydantic settles without calling Python.
_Name = Annotated[str, Field(strict=True, max_length=MAX_NAME_CHARACTERS)]
_Filled = Annotated[_Name, Field(min_length=1)]
_Sentence = Annotated[str, Field(strict=True, max_length=MAX_SENTENCE_CHARACTERS)]
_64_BITS = Field(ge=-(2**63), le=2**64 - 1)
_Identifier = _Filled | Annotated[str, PlainValidator(_digits, Annotated[int, _64_BITS] | Literal[""])]
_Natural = Annotated[int, Field(ge=0, le=MAX_COUNT)]
_Written = Annotated[str, Field(pattern=_WHOLE_NUMBER)]
_Count = Annotated[_Natural, BeforeValidator(_whole_number, _Natural | _Written)]
_Label = OnErrorOmit[_Filled]  # an odd one is no reason to lose the news


@dataclass(slots=True, kw_only=True)
class Event:
    """A valid event, with an article already split. `parse_event` holds the input to these annotations."""

    topic: _Identifier
    op: Op
    id: _Identifier | None
    doc_id: _Identifier | None
    index: _Count | None
    doc_length: _Count | None
    time: _Name | Annotated[float, PlainValidator(_number, Annotated[float, _64_BITS])] | None
    lang: Annotated[str, PlainValidator(check_language, Annotated[str, Field(pattern=LANGUAGE_TAG)])]
    meta: Annotated[InstanceOf[dict[str, Any]], AfterValidator(_meta)] | None
    source: _Label | None
    url: _Label | None
    outlet: _Label | None
    merged_into: str | None  # only on the seed with which the stories stage announces a merge
    merged_from: str | None  # only on the seeds with which it hands on the absorbed story's articles
    text: _Sentence | None
    title: _Sentence | None
    body: Annotated[str, Field(strict=True, max_length=MAX_EVENT_BYTES)] | None
    is_article: bool
    sentences: list[str]
    is_lang_guessed: bool  # from the text alone, so its topic may know better
    unread: str | None  # an unknown field that holds a long text

    @property
    def content(self) -> tuple[str | None, str | None, str | None]:
        return self.text, self.title, self.body

    @property
    def is_for_stories(self) -> bool:
        """Whether it has no topic, or an assigned one, whose events must keep their order with those."""
        return not self.topic or is_assigned(self.topic)

    @property
    def sample(self) -> str:
        """Enough of its text to tell the language."""
        return sample_of(self.title, self.body) if self.text is None else sample_of(None, self.text)

    def encode(self) -> bytes:
        """JSON that `parse_event` reads as this same event."""
        fields = {name: getattr(self, name) for name in self.__slots__}
        del fields["is_article"], fields["sentences"], fields["unread"]
        if fields.pop("is_lang_guessed"):
            del fields["lang"]
        return orjson.dumps({name: value for name, value in fields.items() if value is not None})


INPUT_FIELDS = {name: Event.__annotations__[name] | None for name in FIELD_NAMES}  # null means absent
_Input: Any = TypedDict("_Input", INPUT_FIELDS, total=False)  # type: ignore[misc]
_validate = pydantic.TypeAdapter(_Input).validator.validate_python
# Not defaults on Event: pydantic's keys are not interned, so Python is slow to match them to parameters.
_ABSENT: dict[str, Any] = dict.fromkeys(Event.__slots__)
_event = partial(Event, **_ABSENT)


def is_assigned(topic: str) -> bool:
    return topic.startswith(STORY_PREFIX) and bool(_ASSIGNED.fullmatch(topic))


def decode_json(raw: bytes | str, limit: int = MAX_EVENT_BYTES) -> Any:
    if len(raw) > limit:
        raise event_too_large(limit)
    return decode_any_json(raw)


def decode_any_json(raw: bytes | str) -> Any:
    """Of any size, for a record of which only some fields make the event."""
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError as error:
        cause = "not valid UTF-8" if "UTF-8:" in error.msg else f"{error.msg} at column {error.colno}"
        raise EventError(f"not valid JSON: {cause}", "invalid-json") from None


def parse_event(
    fields: object, lang: str | None = None, key: bytes | None = None, *, assigns: bool = False
) -> Event:
    """Check an event's fields. `lang` and the Kafka record's `key` stand in for absent ones.

    With no language from either, it is detected. Where the caller `assigns` stories, an article or its
    retraction may have no topic.
    """
    given = as_object(fields)
    event = check_event(given, key, assigns=assigns)
    declared = event.lang or lang or ("en" if event.op in ERASING else None)
    event.is_lang_guessed, event.lang = not declared, declared or language_in(event.sample)
    if event.is_article and event.op not in ERASING:
        event.sentences = _split(event.title, event.body, event.lang)
        event.index, event.doc_length = 0, len(event.sentences)
        if event.op == "seed":
            event.merged_into, event.merged_from = _story(given, "merged_into"), _story(given, "merged_from")
        if not event.topic and len(event.encode()) > MAX_EVENT_BYTES - ROOM_FOR_TOPIC:
            raise _too_large("the article, with the topic that it would get,", MAX_EVENT_BYTES, "bytes")
    return event


def as_object(fields: object) -> dict[str, Any]:
    if type(fields) is dict:
        return fields
    if isinstance(fields, Mapping):
        return dict(fields)
    raise EventError(f"an event must be a JSON object, not {_kind(fields)}")


def check_event(given: dict[str, Any], key: bytes | None = None, *, assigns: bool = False) -> Event:
    """All of `parse_event` that reads no text. The result is fit only to be encoded and sent on."""
    try:
        if key and given.get("topic") is None:
            given = given | {"topic": key.decode()}
        event = _event(**_validate(given := in_own_names(given)))
    except UnicodeDecodeError:
        raise EventError("no `topic`, and the record's key is not valid UTF-8") from None
    except pydantic.ValidationError as error:
        raise _refusal(error) from None
    event.topic = event.topic or UNASSIGNED
    event.op = op = event.op or "score"
    event.unread = unread_text(given)
    text, title, body = event.text, event.title, event.body
    event.is_article = text is None
    if event.doc_id is not None:
        event.doc_id = sealed(event.doc_id)
    elif text is None and op != "forget" and event.id is None and article_at(event.url):
        event.doc_id = event.url
    event.sentences = [] if text is None else [text]
    if not event.topic and not (assigns and op != "forget" and text is None):
        raise EventError(f"no `topic`: {_cure_for_no_topic(op, text, title or body)}")
    if op == "forget":
        if any(value is not None for value in (event.id, event.doc_id, text, title, body)):
            raise EventError("`forget` erases a whole topic, so it takes no `id`, `doc_id` or text")
    elif op == "retract":
        if event.doc_id is None:
            raise EventError("`retract` needs the `doc_id` or `url` of the article to erase")
        if event.content != (None, None, None):
            raise EventError("`retract` erases a whole article by its `doc_id`, so it takes no text")
    elif text is not None:
        if body is not None:
            raise EventError("give `text` (a sentence) or `body` (an article), not both")
    elif title is None and body is None:
        raise EventError("no `text`, `title` or `body` to score")
    return event


def _story(fields: Mapping[str, object], name: str) -> str | None:
    return topic if isinstance(topic := fields.get(name), str) and is_assigned(topic) else None


def _split(title: str | None, body: str | None, lang: str) -> list[str]:
    sentences = list(islice(split_article(title, body, language_code(lang)), MAX_ARTICLE_SENTENCES + 1))
    if len(sentences) > MAX_ARTICLE_SENTENCES:
        raise _too_large("the article", MAX_ARTICLE_SENTENCES, "sentences")
    if max(map(len, sentences), default=0) > MAX_SENTENCE_CHARACTERS:
        raise _too_large("a sentence of the article", MAX_SENTENCE_CHARACTERS, "characters")
    return sentences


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


def _refusal(error: pydantic.ValidationError) -> EventError:
    """In our own words, since pydantic's quote the value."""
    faults = error.errors()
    # In a union, a choice that was not even of the value's type has the least to say.
    own = [fault for fault in faults if fault["loc"][0] == faults[0]["loc"][0]]
    fault = min(own, key=lambda fault: fault["type"] == "string_type")
    name, context = f"`{fault['loc'][0]}`", fault.get("ctx", {})
    if fault["type"] == "string_too_long":
        return _too_large(name, context["max_length"], "characters")
    if isinstance(cause := context.get("error"), EventError):
        return cause
    wording = {
        "literal_error": f"must be one of {', '.join(OPS)}",
        "string_type": f"must be a string, not {_kind(fault['input'])}",
        "string_unicode": "is not valid Unicode: it holds a lone surrogate",
        "is_instance_of": f"must be a JSON object, not {_kind(fault['input'])}",
        "value_error": cause,
    }
    out_of_range = f"must be a whole number from 0 to {MAX_COUNT:,}"  # only a count fails in other ways
    return EventError(f"{name} {wording.get(fault['type'], out_of_range)}")


def event_too_large(limit: int = MAX_EVENT_BYTES) -> EventError:
    return _too_large("the event", limit, "bytes")


def _too_large(what: str, limit: int, unit: str) -> EventError:
    return EventError(f"{what} is over the limit of {limit:,} {unit}", "too-large")


def _kind(value: object) -> str:
    names = {dict: "an object", list: "an array", str: "a string", bool: "a boolean", type(None): "null"}
    return "a number" if type(value) in (int, float) else names.get(type(value), type(value).__name__)
