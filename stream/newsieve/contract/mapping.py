"""`--field NAME=JMESPATH`: from a record in someone else's shape to an event's fields."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from jmespath.parser import ParsedResult

from newsieve.contract.events import ERASING, as_object
from newsieve.contract.names import FIELD_NAMES, field_called, in_own_names, language_tag
from newsieve.contract.times import unusable
from newsieve.errors import ConfigurationError, EventError

_NEXT_RULE = re.compile(r"[,;\n]\s*(?=\w+\s*=(?!=))")  # JMESPath has no lone `=`
_IN_MOST_ARTICLES = "title", "body", "doc_id", "time", "source", "url"


class FieldMap:
    """A mapped field comes only from its expression, and the others go by their usual names.

    >>> fields = FieldMap(["title=story.heading", "body=story.parts[*].text", "topic="])
    >>> fields({"story": {"heading": "Ferry sinks", "parts": [{"text": "A."}, {"text": "B."}]},
    ...         "topic": "world", "link": "https://example.org/1", "lang": "", "price": 3})
    {'title': 'Ferry sinks', 'body': 'A.\\n\\nB.', 'url': 'https://example.org/1'}
    """

    def __init__(self, rules: Iterable[str] = ()) -> None:
        self._expressions: dict[str, ParsedResult | None] = {}
        for rule in (each for several in rules for each in _NEXT_RULE.split(several)):
            name, expression = _parse(rule)
            if name in self._expressions:
                raise ConfigurationError(f"`{name}` is mapped twice; to try one and then another, use a || b")
            self._expressions[name] = expression
        mapped = {name: found for name, found in self._expressions.items() if found}
        self._renamed = {
            found.parsed["value"] for found in mapped.values() if found.parsed["type"] == "field"
        }
        # An event has `text` or `body`, so the one that is mapped displaces the other.
        self._displaced = {*self._expressions, *({"text", "body"} if {"text", "body"} & {*mapped} else ())}
        self._unmatched = mapped
        self._misses = {name: 0 for name in _IN_MOST_ARTICLES if name in mapped}  # articles in a row
        self._doubts_topic = bool(mapped) and "topic" not in self._expressions
        self._notices: list[str] = []
        self.records = 0

    def __call__(self, record: object) -> dict[str, Any]:
        """An empty string is absent, since Avro and Protobuf often have nothing else to say so."""
        record = as_object(record)
        self.records += 1
        found = self._search(record)
        fields = in_own_names(
            found | {name: value for name, value in record.items() if self._keeps(name, value)}
        )
        self._note({name for name in found if _is_usable(name, fields.get(name))}, fields)
        if "body" in fields or "text" in fields:
            return {name: value for name, value in fields.items() if name in FIELD_NAMES}
        return fields  # so that a text which nothing maps is noticed

    def finds_text(self, record: dict[str, Any]) -> bool:
        with suppress(EventError):
            return not {"title", "body", "text"}.isdisjoint(self._search(record))
        return False

    def notices(self) -> list[str]:
        """Of signs that the mapping is wrong, such as a rule that finds nothing. It tells of each once."""
        unmatched, notices, self._unmatched, self._notices = self._unmatched, self._notices, {}, []
        return notices + [
            f"--field {name}={found.expression} has found nothing usable in {self.records:,} "
            f"record{'s' * (self.records != 1)}; check its spelling, its case and the type of its value"
            for name, found in unmatched.items()
        ]

    def missing(self, articles: int) -> list[str]:
        """Mapped fields that the last so many articles all lacked, as they do once a schema renames one."""
        return [name for name, misses in self._misses.items() if misses >= articles]

    def _note(self, usable: set[str], fields: dict[str, Any]) -> None:
        for name in usable:
            self._unmatched.pop(name, None)
        if "text" in fields or fields.get("op") in ERASING:
            return
        self._misses = {name: 0 if name in usable else n + 1 for name, n in self._misses.items()}
        if self._doubts_topic and "topic" in fields:
            self._doubts_topic = False
            self._notices.append(
                f"all articles whose `topic` is {str(fields['topic'])[:40]!r} are judged as one story; if it "
                "is a section, give --field topic= to ignore it, and otherwise --field topic=topic"
            )

    def _keeps(self, name: str, value: object) -> bool:
        if value is None or value == "" or name in self._renamed or name in self._displaced:
            return False
        return name in FIELD_NAMES or field_called(name) not in self._displaced

    def _search(self, record: dict[str, Any]) -> dict[str, Any]:
        found = {}
        for name, expression in self._expressions.items():
            try:
                value = expression and expression.search(record)
            except (TypeError, ValueError) as error:
                raise EventError(f"--field {name} cannot be applied: {_explained(error)}") from None
            if name == "body" and isinstance(value, list) and all(isinstance(each, str) for each in value):
                value = "\n\n".join(value)
            elif name == "lang" and isinstance(value, str):
                value = language_tag(value)
            if value is not None and value != "":
                found[name] = value
        return found


def _is_usable(name: str, value: object) -> bool:
    """An odd label or time costs no event, so nothing else would tell of it."""
    if name == "time" and isinstance(value, str | int | float):
        return not unusable(value)
    return name not in ("source", "url", "outlet") or isinstance(value, str)


def _parse(rule: str) -> tuple[str, ParsedResult | None]:
    name, equals, written = (part.strip() for part in rule.partition("="))
    if not equals or name not in FIELD_NAMES:
        raise ConfigurationError(f"{rule[:80]!r} must be NAME=JMESPATH, with one of {', '.join(FIELD_NAMES)}")
    if not written:
        return name, None
    try:
        expression = jmespath.compile(written)
        with suppress(JMESPathTypeError):
            expression.search({})  # only now are its functions looked up
    except JMESPathError as error:
        raise ConfigurationError(
            f"{rule[:200]!r} is not JMESPath ({str(error).splitlines()[0].rstrip(':')}); a path looks like "
            'story.heading, and a name with a space or a hyphen needs quotes, as in "pub-date"'
        ) from None
    return name, expression


def _explained(error: Exception) -> str:
    """Without the value, which the library would quote."""
    if isinstance(error, JMESPathTypeError):
        return f"{error.function_name}() takes {' or '.join(error.expected_types)}, not {error.actual_type}"
    return str(error)
