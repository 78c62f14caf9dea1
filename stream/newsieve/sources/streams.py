"""JSON Lines and CSV, read as they come and never held whole."""

from collections.abc import Collection, Iterator
from itertools import chain

from newsieve.contract.events import decode_any_json, decode_json
from newsieve.contract.mapping import FieldMap
from newsieve.contract.names import UNDECODABLE, in_own_names
from newsieve.errors import EventError, InputError
from newsieve.sources.source import NOT_UTF8, Line, line_limit, mapped_line
from newsieve.sources.tables import Header, find_header, read_rows

PREAMBLE_LINES = 20
# With no event among them. A small gzip can hold far more, and a spreadsheet's empty rows are fewer.
_IDLE_LINES, _IDLE_CHARACTERS = 1_100_000, 200_000_000


def piece_characters(mapping: FieldMap | None) -> int:
    """A longer line is read in several pieces."""
    return line_limit(mapping) + 3


def read_stream(
    pieces: Iterator[str], extra: Collection[str] = (), mapping: FieldMap | None = None
) -> Iterator[Line]:
    lines = _Lines(pieces, piece_characters(mapping))
    for line in _events(iter(lines), extra, mapping):
        lines.found_event()
        yield line


def json_object(line: str) -> dict[str, object] | None:
    """The line's object, if that is all that it holds."""
    try:
        value = decode_any_json(line)
    except EventError:
        return None
    return value if isinstance(value, dict) else None


class _Lines:
    """Lines, each cut just past the size limit so that an endless one is never held whole."""

    def __init__(self, pieces: Iterator[str], piece_size: int) -> None:
        self._pieces, self._piece_size = pieces, piece_size
        self._number = self._number_at_event = self._characters = 0

    def __iter__(self) -> Iterator[str]:
        while line := self._read():
            rest = line
            while len(rest) == self._piece_size and not rest.endswith(("\n", "\r")):
                rest = self._read()
            self._number += 1
            yield line

    def found_event(self) -> None:
        self._number_at_event, self._characters = self._number, 0

    def _read(self) -> str:
        piece = next(self._pieces, "")
        self._characters += len(piece)
        if self._characters > _IDLE_CHARACTERS or self._number - self._number_at_event > _IDLE_LINES:
            raise InputError(
                f"line {self._number_at_event + 1}: no event follows within {_IDLE_LINES:,} "
                f"lines or {_IDLE_CHARACTERS:,} characters"
            )
        return piece


def _events(lines: Iterator[str], extra: Collection[str], mapping: FieldMap | None) -> Iterator[Line]:
    """Look for the first JSON object or a CSV header. Only a CSV may have a title above it.

    A header with no `topic` could be such a title ("Title,March"), so it counts only if no better follows.
    """
    seen: list[str] = []
    candidates: list[tuple[int, Header]] = []
    filled = 0
    for line in lines:
        seen.append(line)
        if line.isspace():
            continue
        if line.lstrip().startswith("{") and (not candidates or json_object(line)):
            if line.strip() == "{" or "".join(seen).lstrip().startswith("[\n") or seen[0].strip() == "[":
                break
            return _json_lines(chain(seen, lines), mapping)
        if header := find_header(line, mapping):
            if header.has_topic:
                return read_rows(lines, header, len(seen), extra)
            candidates.append((len(seen), header))
        filled += 1
        if filled > PREAMBLE_LINES:
            break
    if candidates:
        number, header = max(candidates, key=lambda candidate: candidate[1].known_columns)
        return read_rows(chain(seen[number:], lines), header, number, extra)
    for number, line in enumerate(seen, 1):
        if line.lstrip().startswith(("[", "{")):
            raise InputError(f"line {number}: write one whole JSON object on each line (JSON Lines)")
        if line.strip():
            wanted = "the columns that --field names" if mapping else "`title`, `body`, or `topic` and `text`"
            raise InputError(f"line {number}: expected JSON Lines, or a CSV header with {wanted}")
    return iter(())


def _json_lines(lines: Iterator[str], mapping: FieldMap | None) -> Iterator[Line]:
    for number, line in enumerate(lines, 1):
        if content := line.lstrip("\ufeff").strip():  # joined files carry a mark at each seam
            try:
                yield _json_line(number, content.encode(), mapping)
            except UnicodeEncodeError:
                yield Line(number, EventError(NOT_UTF8, "invalid-json"))
            except EventError as error:
                yield Line(number, error)


def _json_line(number: int, content: bytes, mapping: FieldMap | None) -> Line:
    if not isinstance(fields := decode_json(content, line_limit(mapping)), dict):
        return Line(number, fields)
    if fields.keys() == {UNDECODABLE}:
        raise EventError("a dead letter that is still in Base64; write its event in its place, or delete it")
    return mapped_line(number, mapping(fields)) if mapping else Line(number, in_own_names(fields))
