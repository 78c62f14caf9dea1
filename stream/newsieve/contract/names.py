"""What an event's fields are called: by newsieve, news APIs and data sets. Every format goes by this."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from newsieve.text.markup import strip_markup

# In the order in which faults are looked for.
FIELD_NAMES = "op text title body topic id doc_id index doc_length time lang meta source url outlet".split()
# In order of preference. Letter case, spaces, hyphens and underscores do not matter.
OTHER_NAMES = {
    "title": "headline web_title",
    "body": "content content_html content_text full_text article_body body_text main_text text "
    "description summary abstract snippet trail_text",
    "time": "published_at published published_date publish_date pub_date date_published date_publish "
    "publication_date web_publication_date datetime date seen_date",
    "url": "link web_url permalink",
    "source": "source_name publisher",
    "lang": "language language_code",
}
UNDECODABLE = "undecodable_base64"  # the one field of a line that stands for a binary dead letter
LANGUAGE_TAG = re.compile(r"^\s*[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{1,8}){0,6}\s*$")

_OWN = frozenset(FIELD_NAMES)
_LONG = 100  # characters
_LONGEST_TIME = 100
_MOST_NOTICES = 100


def field_called(name: str) -> str | None:
    """The field that this name may stand for."""
    return _RANKS.get(_plain(name), (None, 0))[0]


def in_own_names(fields: dict[str, Any]) -> dict[str, Any]:
    """An absent or empty field takes the first of its other names whose value would do.

    >>> in_own_names({"Headline": "Ferry sinks", "content": "", "summary": "12 died.", "date": True})
    {'content': '', 'date': True, 'title': 'Ferry sinks', 'body': '12 died.'}
    """
    if _OWN.issuperset(fields) and type(fields.get("source")) is not dict and not _is_text_a_body(fields):
        return fields
    fields, op = dict(fields), fields.get("op")
    for field, names in _candidates(tuple(fields)).items():
        if field in ("title", "body") and op in ("retract", "forget"):
            continue
        has_text = field == "body" and fields.get("text") is not None
        if has_text and not _is_text_a_body(fields):
            continue
        read = _READERS.get(field, _words)
        if type(own := fields.get(field)) is dict and (unwrapped := read(own)):
            fields[field] = unwrapped
        elif own is None or (isinstance(own, str) and not read(own) and (field != "lang" or not own)):
            for name in names:
                if (value := read(fields[name])) is not None:
                    del fields[name]
                    fields[field] = value
                    break
        if has_text and "text" in fields:  # it is blank, or there is a fuller one
            text = fields.pop("text")
            fields["body"] = fields.get("body") or text
    return fields


def unread_text(fields: Mapping[str, Any]) -> str | None:
    """The name of a field that is ignored, although it holds a long text. A summary is not worth a word."""
    if _OWN.issuperset(fields) or "score_id" in fields:  # an output quotes other sentences
        return None
    read = max(len(text) if isinstance(text := fields.get(name), str) else 0 for name in ("text", "body"))
    for name, value in fields.items():
        if name not in _OWN:
            least = max(_LONG, read + 1) if field_called(str(name)) else _LONG
            if any(len(text) >= least and _is_prose(text) for text in _texts_in(value)):
                return str(name)[:80]
    return None


class UnreadFields:
    """Tells of each such field once."""

    def __init__(self) -> None:
        self._told: set[str] = set()

    def notices(self, names: Iterable[str | None]) -> Iterator[str]:
        for name in filter(None, names):
            if name not in self._told and len(self._told) < _MOST_NOTICES:
                self._told.add(name)
                yield f"the text in {name!r} is ignored; to have it read, send or map it as `body`"


def language_tag(declared: object) -> str | None:
    """What can be saved of a tag such as `en-US, en` or `pt_BR.UTF-8`."""
    if not isinstance(declared, str) or not (primary := re.match(r"\s*([A-Za-z]{2,3})(?![^\W_])", declared)):
        return None
    if primary[1].lower() in ("und", "mul", "zxx"):  # undetermined, several, and none
        return None
    return declared.strip() if LANGUAGE_TAG.match(declared) else primary[1]


def _is_text_a_body(fields: Mapping[str, Any]) -> bool:
    """`text` is one sentence, unless it stands beside a title with no topic to judge it against."""
    return (
        fields.get("topic") in (None, "")
        and fields.get("text") is not None
        and bool(fields.get("title"))
        and fields.get("body") is None
    )


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.lower())


_RANKS = {
    _plain(name): (field, rank)
    for field, others in OTHER_NAMES.items()
    for rank, name in enumerate([field, *others.split()])
}


@lru_cache(64)
def _candidates(names: tuple[object, ...]) -> dict[str, list[str]]:
    """For each field, those of an event's names that may stand for it, best first."""
    known = sorted(
        (_RANKS[_plain(name)], name) for name in names if isinstance(name, str) and field_called(name)
    )
    return {
        field: [name for (its, _), name in known if its == field and name != field] for field in OTHER_NAMES
    }


def _words(value: object) -> str | None:
    """Also from `{"name": "Coast News"}`, `{"rendered": "<p>…</p>"}` or a list of paragraphs."""
    if isinstance(value, dict):
        inside = (value.get(key) for key in ("name", "title", "main", "rendered", "value", "text"))
        value = next((each for each in inside if each and isinstance(each, str)), None)
    elif isinstance(value, list):
        value = "\n\n".join(filter(None, (_words(each) for each in value if not isinstance(each, list))))
    if not isinstance(value, str) or not (text := value.strip()):
        return None
    return value if text[0] not in "<&" or len(text) > 2000 or strip_markup(text).strip() else None


def _time(value: object) -> str | float | None:
    if isinstance(value, str):
        return value if 0 < len(value.strip()) <= len(value) <= _LONGEST_TIME else None
    return value if isinstance(value, int | float) and value is not True and 0 < value < 2**63 else None


def _link(value: object) -> str | None:
    return value if isinstance(value, str) and value.strip() else None


_READERS: dict[str, Callable[[object], object]] = {"time": _time, "url": _link, "lang": language_tag}


def _texts_in(value: object, depth: int = 3) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list) and depth:
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(each, depth - 1)


def _is_prose(text: str) -> bool:
    """As against an address, a key or a picture in Base64."""
    return text.count(" ") >= 10 or not text.isascii()
