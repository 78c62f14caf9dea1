"""CSV, as people and spreadsheets save it."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from newsieve.contract.events import decode_json, event_too_large
from newsieve.contract.mapping import FieldMap
from newsieve.contract.names import field_called, in_own_names, unread_text
from newsieve.errors import EventError, InputError
from newsieve.sources.cells import unguarded
from newsieve.sources.source import NOT_UTF8, Line, line_limit, mapped_line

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
_LABEL_COLUMNS = "label", "tells", "facts", "figure", "alone", "key", "change", "story"
_READ_COLUMNS = _COLUMNS | {"source", "url", "outlet", *_LABEL_COLUMNS}
_SEPARATORS = ",;\t|"
_UNDECODED = re.compile("[\udc80-\udcff]")


class Header(NamedTuple):
    names: list[str]
    separator: str
    mapping: FieldMap | None = None
    written: Sequence[str] = ()  # the names as they stand in the file, by which a mapping may go too

    @property
    def has_topic(self) -> bool:
        return "topic" in self.names

    @property
    def known_columns(self) -> int:
        return len(_READ_COLUMNS.intersection(self.fields))

    @property
    def fields(self) -> set[str]:
        """Those that its columns may give. `text` alone gives only sentences."""
        return {name if name == "text" else field_called(name) or name for name in self.names}


def find_header(line: str, mapping: FieldMap | None = None) -> Header | None:
    """The line as a header of events, or else as one of articles with no topic."""
    if len(line) > 10_000 or "\0" in line:
        return None
    of_articles = []
    for separator in _SEPARATORS:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        header = Header(
            _column_names(cells), separator, mapping, [cell.strip("\ufeff").strip() for cell in cells]
        )
        if header.has_topic and not {"text", "title", "body", "op"}.isdisjoint(header.fields):
            return header
        is_mapped = mapping and mapping.finds_text({name: name for name in (*header.names, *header.written)})
        if (
            is_mapped
            or {"title", "body"} & {*header.names, *header.fields - {"body"}}
            or _has_text_and_more(header)
        ):
            of_articles.append(header)
    return max(of_articles, key=lambda header: header.known_columns, default=None)


def _has_text_and_more(header: Header) -> bool:
    """A lone "Summary" or "Description" is more likely a sheet's title."""
    return "body" in header.fields and (header.known_columns > 1 or header.names == ["content"])


def read_rows(
    lines: Iterator[str], header: Header, header_line: int, extra: Collection[str]
) -> Iterator[Line]:
    """`lines` are those below the header. The `extra` columns are read beside those of an event."""
    for name in (*_COLUMNS, *extra):
        if header.names.count(name) > 1:
            raise InputError(f"line {header_line}: two columns are named `{name}`; rename one")
    columns, separator = header.names, header.separator
    wanted, limit = _READ_COLUMNS.union(extra), line_limit(header.mapping)
    csv.field_size_limit(max(csv.field_size_limit(), limit))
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
            if len("".join(taken).rstrip("\r\n")) > limit:  # as is any line that was cut
                raise event_too_large(limit)
            if any(cell.strip() for cell in cells) and _column_names(cells[: len(columns)]) != header.names:
                fields = _fields(header, cells)
                if header.mapping:
                    yield mapped_line(number, fields)
                else:
                    read = {name: value for name, value in fields.items() if name in wanted}
                    yield Line(number, read, unread=unread_text(fields))
        except csv.Error as error:
            # A stray quote swallows the lines after it. Give them back, so that it costs one row.
            again += reversed(taken[1:])
            del taken[1:]
            cure = "quote the whole cell and double the quotes inside it"
            if "limit" in str(error):
                cure = f"a cell may hold {limit:,} characters"
            yield Line(number, EventError(f"not valid CSV: {error}; {cure}"))
        except EventError as error:
            yield Line(number, error)
        number += len(taken)


def column_name(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip("\ufeff").strip().lower())


def _column_names(cells: list[str]) -> list[str]:
    return list(map(column_name, cells))


def _fields(header: Header, cells: list[str]) -> dict[str, Any]:
    columns, separator = header.names, header.separator
    if any(_UNDECODED.search(cell) for cell in cells):
        raise EventError(NOT_UTF8)
    if any(cell.strip() for cell in cells[len(columns) :]):
        raise EventError(
            f"{len(cells)} cells under {len(columns)} columns; "
            f"put quotes around text that holds {separator!r}"
        )
    fields: dict[str, Any] = {
        name: cell.strip().replace("\r\n", "\n")
        for name, cell in zip(columns, cells, strict=False)
        if cell.strip()
    }
    if "score_id" in columns:  # `score` wrote it
        fields = {name: unguarded(cell) for name, cell in fields.items()}
    if "op" in fields:
        fields["op"] = fields["op"].lower()
    if "meta" in fields:
        try:
            fields["meta"] = decode_json(fields["meta"])
        except EventError as error:
            raise EventError(f"`meta` is {error}") from None
    if header.mapping:
        written = zip(header.written, columns, strict=True)
        return header.mapping(fields | {name: fields[own] for name, own in written if own in fields})
    return in_own_names(fields)
