"""Events from JSON Lines or CSV, plain or gzipped, as people and spreadsheets save them."""

import codecs
import csv
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, cast

from newsieve.errors import EventError, InputError
from newsieve.events import MAX_EVENT_BYTES, Event, decode_json, parse_event

_COLUMNS = frozenset(
    [
        "topic",
        "text",
        "title",
        "body",
        "op",
        "id",
        "doc_id",
        "index",
        "doc_length",
        "time",
        "lang",
        "meta",
        "novel",
    ]
)
# Read if they fit, and never a reason to refuse a file.
_READ_COLUMNS = _COLUMNS | {"source", "url", "label", "tells", "facts", "figure"}
_SEPARATORS = ",;\t|"
_PREAMBLE_LINES = 20
# With no event among them. A small gzip can hold far more, and a spreadsheet's empty rows are fewer.
_IDLE_LINES, _IDLE_CHARACTERS = 1_100_000, 200_000_000
_NOT_UTF8 = "not valid UTF-8; save the file as UTF-8"
_UNDECODED = re.compile("[\udc80-\udcff]")


class Line(NamedTuple):
    """One event's fields as the file gives them, or why they cannot be read."""

    number: int
    fields: Any

    def event(self, lang: str = "en") -> Event:
        if isinstance(self.fields, EventError):
            raise self.fields
        return parse_event(self.fields, lang, assigns=True)


def read_lines(path: Path) -> Iterator[Line]:
    """The events of a file, or of standard input for `-`. The content decides the format."""
    try:
        with ExitStack() as stack:
            source = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
            start = cast(io.BufferedReader, source).peek(4)
            if start.startswith(b"\x1f\x8b"):
                source = cast(BinaryIO, gzip.GzipFile(fileobj=source))
            elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in start[:4]:
                raise InputError(f"{path}: line 1: looks like UTF-16; save the file as UTF-8")
            elif start.startswith(b"PK\x03\x04"):
                raise InputError(f"{path}: is a workbook or a zip archive; export it as CSV")
            # Undecodable bytes survive as surrogates, so that they cost one line and not the file.
            text = io.TextIOWrapper(source, encoding="utf-8-sig", errors="surrogateescape", newline="")
            stack.callback(text.detach)
            lines = _Lines(path, text)
            for line in _events(path, iter(lines)):
                lines.found_event()
                yield line
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


class _Lines:
    """Lines, each cut just past the size limit so that an endless one is never held whole."""

    def __init__(self, path: Path, text: io.TextIOWrapper) -> None:
        self._path, self._text = path, text
        self._number = self._number_at_event = self._characters = 0

    def __iter__(self) -> Iterator[str]:
        while line := self._read():
            rest = line
            while len(rest) > MAX_EVENT_BYTES + 2 and not rest.endswith(("\n", "\r")):
                rest = self._read()
            self._number += 1
            yield line

    def found_event(self) -> None:
        self._number_at_event, self._characters = self._number, 0

    def _read(self) -> str:
        piece = self._text.readline(MAX_EVENT_BYTES + 3)
        self._characters += len(piece)
        if self._characters > _IDLE_CHARACTERS or self._number - self._number_at_event > _IDLE_LINES:
            raise InputError(
                f"{self._path}: line {self._number_at_event + 1}: no event follows within {_IDLE_LINES:,} "
                f"lines or {_IDLE_CHARACTERS:,} characters"
            )
        return piece


def _events(path: Path, lines: Iterator[str]) -> Iterator[Line]:
    """Look for the first JSON object or a CSV header. Only a CSV may have a title above it."""
    seen: list[str] = []
    filled = 0
    for line in lines:
        seen.append(line)
        if line.isspace():
            continue
        if line.lstrip().startswith("{"):
            if line.strip() == "{" or "".join(seen).lstrip().startswith("[\n") or seen[0].strip() == "[":
                break
            yield from _json_lines(chain(seen, lines))
            return
        for separator in _SEPARATORS:
            if header := _header(path, len(seen), line, separator):
                yield from _csv_rows(lines, header, separator, len(seen))
                return
        filled += 1
        if filled > _PREAMBLE_LINES:
            break
    if "".join(seen).strip():
        first = next(number for number, line in enumerate(seen, 1) if line.strip())
        if seen[first - 1].lstrip().startswith(("[", "{")):
            raise InputError(f"{path}: line {first}: write one whole JSON object on each line (JSON Lines)")
        raise InputError(
            f"{path}: line {first}: expected JSON Lines, or a CSV header with `topic` and "
            "one of `text`, `title` or `body`"
        )


def _json_lines(lines: Iterator[str]) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        if content := line.lstrip("\ufeff").strip():  # joined files carry a mark at each seam
            try:
                yield Line(number, decode_json(content.encode()))
            except UnicodeEncodeError:
                yield Line(number, EventError(_NOT_UTF8, "invalid-json"))
            except EventError as error:
                yield Line(number, error)


def _column_names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip("\ufeff").strip().lower()) for cell in cells]


def _header(path: Path, number: int, line: str, separator: str) -> list[str] | None:
    if len(line) > 10_000 or "\0" in line:
        return None
    names = _column_names(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))
    if "topic" not in names or {"text", "title", "body", "op"}.isdisjoint(names):
        return None
    for name in _COLUMNS:
        if names.count(name) > 1:
            raise InputError(f"{path}: line {number}: two columns are named `{name}`; rename one")
    return names


def _csv_rows(lines: Iterator[str], header: list[str], separator: str, header_line: int) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_EVENT_BYTES))
    taken: list[str] = []  # the lines of the row being read
    again: list[str] = []  # lines to read once more, last first

    def source() -> Iterator[str]:
        while line := again.pop() if again else next(lines, ""):
            taken.append(line)
            yield line

    number = header_line + 1
    while True:
        taken.clear()
        try:
            cells = next(csv.reader(source(), delimiter=separator, strict=True, skipinitialspace=True), None)
            if cells is None:
                return
            if any(cell.strip() for cell in cells) and _column_names(cells[: len(header)]) != header:
                yield Line(number, _csv_fields(header, cells, separator))
        except csv.Error as error:
            # A stray quote swallows the lines after it. Give them back, so that it costs one row.
            again += reversed(taken[1:])
            del taken[1:]
            cure = "quote the whole cell and double the quotes inside it"
            if "limit" in str(error):
                cure = f"a cell may hold {MAX_EVENT_BYTES:,} characters"
            yield Line(number, EventError(f"not valid CSV: {error}; {cure}"))
        except EventError as error:
            yield Line(number, error)
        number += len(taken)


def _csv_fields(header: list[str], cells: list[str], separator: str) -> dict[str, Any]:
    if sum(map(len, cells)) > MAX_EVENT_BYTES:
        raise EventError(f"the event is over the limit of {MAX_EVENT_BYTES:,} bytes", "too-large")
    if any(_UNDECODED.search(cell) for cell in cells):
        raise EventError(_NOT_UTF8)
    if any(cell.strip() for cell in cells[len(header) :]):
        raise EventError(
            f"{len(cells)} cells under {len(header)} columns; put quotes around text that holds {separator!r}"
        )
    fields: dict[str, Any] = {
        name: cell.strip().replace("\r\n", "\n")
        for name, cell in zip(header, cells, strict=False)
        if name in _READ_COLUMNS and cell.strip()
    }
    if "op" in fields:
        fields["op"] = fields["op"].lower()
    if "meta" in fields:
        try:
            fields["meta"] = decode_json(fields["meta"])
        except EventError as error:
            raise EventError(f"`meta` is {error}") from None
    return fields
