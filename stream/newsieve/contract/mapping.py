"""`--field NAME=JMESPATH`: from a record in someone else's shape to an event's fields."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError, JMESPathTypeError
from jmespath.parser import ParsedResult

from newsieve.contract.events import as_object
from newsieve.contract.names import FIELD_NAMES, field_called, in_own_names, language_tag
from newsieve.errors import ConfigurationError, EventError

_NEXT_RULE = re.compile(r"[,;\n]\s*(?=\w+\s*=(?!=))")  # JMESPath has no lone `=`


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
        self.records = 0

    def __call__(self, record: object) -> dict[str, Any]:
        """An empty string is absent, since Avro and Protobuf often have nothing else to say so."""
        record = as_object(record)
        self.records += 1
        found = self._search(record)
        for name in found:
            self._unmatched.pop(name, None)
        fields = in_own_names(
            found | {name: value for name, value in record.items() if self._keeps(name, value)}
        )
        if "body" in fields or "text" in fields:
            return {name: value for name, value in fields.items() if name in FIELD_NAMES}
        return fields  # so that a text which nothing maps is noticed

    def finds_text(self, record: dict[str, Any]) -> bool:
        with suppress(EventError):
            return not {"title", "body", "text"}.isdisjoint(self._search(record))
        return False

    def notices(self) -> list[str]:
        """Of expressions that have found nothing so far, as a misspelt one does. It tells of each once."""
        unmatched, self._unmatched = self._unmatched, {}
        return [
            f"--field {name}={found.expression} has found nothing in {self.records:,} "
            f"record{'s' * (self.records != 1)}; check its spelling and case"
            for name, found in unmatched.items()
        ]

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
