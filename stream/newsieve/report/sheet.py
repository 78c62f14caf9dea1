"""Sentence events as CSV, for a spreadsheet. `train`, `evaluate` and `compare` read it back."""

import csv
import io
from collections.abc import Iterable
from typing import Any

import orjson

from newsieve.contract.outputs import SentenceScore
from newsieve.report.escaping import printable
from newsieve.report.verdicts import change_line
from newsieve.sources.cells import guarded

COLUMNS = (
    *("topic", "seq", "text", "score", "novel", "kind", "changes", "new_terms"),
    *("closest_text", "closest_similarity", "closest_doc_id", "source", "url", "time", "doc_id", "index"),
    *("doc_length", "doc_score", "lang", "id", "op", "score_id", "fact_id", "closest_score_id", "model"),
    *("meta", "importance", "standalone", "revises_text", "revises_doc_id", "revises_score_id", "outlet"),
)
HEADER = f"\ufeff{','.join(COLUMNS)}\r\n".encode()  # without that mark, Excel does not take it for UTF-8


def row_of(score: SentenceScore) -> bytes:
    fields: dict[str, Any] = {
        **score,
        **{f"closest_{name}": value for name, value in (score.closest or {}).items()},
        **{f"revises_{name}": value for name, value in (score.revises or {}).items()},
        "changes": "; ".join(map(change_line, score.changes)),
        "new_terms": "; ".join(score.new_terms),
        "meta": None if score.meta is None else orjson.dumps(score.meta).decode(),
    }
    return _line(_cell(fields.get(name)) for name in COLUMNS)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return guarded(printable(value)) if isinstance(value, str) else value


def _line(cells: Iterable[object]) -> bytes:
    """Text is always quoted, for a spreadsheet that would split it at a semicolon."""
    csv.writer(line := io.StringIO(), quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return line.getvalue().encode()
