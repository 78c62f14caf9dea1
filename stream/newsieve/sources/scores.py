"""Reading scores back from a file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from newsieve.errors import EventError, InputError
from newsieve.sources.cells import read_number, read_truth
from newsieve.sources.files import read_lines


class Scored(NamedTuple):
    score_id: str
    topic: str
    text: str
    score: float
    novel: bool
    kind: str
    model: str
    closest_text: str | None
    revises_text: str | None  # files from older releases lack these three
    importance: float | None
    standalone: float | None


def read_scores(path: Path) -> Iterator[Scored]:
    """Its sentence events. A bad line stops the reading, since part of a file would pass for the whole."""
    is_empty = True
    for line in read_lines(path, Scored._fields):
        try:
            if isinstance(line.fields, EventError):
                raise line.fields
            fields = line.fields if isinstance(line.fields, dict) else {}
            if "novel" in fields or fields.get("type", "sentence") == "sentence":
                yield _scored(fields)
                is_empty = False
        except EventError as error:
            raise InputError(f"{path}: line {line.number}: {error}") from None
    if is_empty:
        raise InputError(f"{path}: holds no sentence's score")


def _scored(fields: dict[str, Any]) -> Scored:
    if not isinstance(name := fields.get("score_id"), str):
        raise EventError("no `score_id`; give what `score` or `tail` wrote")
    score, novel = read_number(fields.get("score")), read_truth(fields.get("novel"))
    if score is None or novel is None:
        raise EventError("`score` must be a number, and `novel` true or false")
    topic, text, kind, model = (str(fields.get(each) or "") for each in ("topic", "text", "kind", "model"))
    closest, revises = _quoted(fields, "closest"), _quoted(fields, "revises")
    importance, standalone = read_number(fields.get("importance")), read_number(fields.get("standalone"))
    return Scored(name, topic, text, score, novel, kind, model, closest, revises, importance, standalone)


def _quoted(fields: dict[str, Any], name: str) -> str | None:
    """A sheet spreads a cited sentence over columns."""
    cited = fields.get(name)
    text = cited.get("text") if isinstance(cited, dict) else fields.get(f"{name}_text")
    return None if text is None else str(text)
