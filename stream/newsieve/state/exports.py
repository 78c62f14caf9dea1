"""The file that `state export` writes. A released format: see "Record format" in docs/architecture.md."""

from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple
from zlib import crc32

import orjson

from newsieve.errors import InputError, JournalError
from newsieve.state.changelog import check_value
from newsieve.state.checkpoints import FIRST_OUTSIDE_ORIGIN, Checkpoint

FORMAT = 1
_NAME = "newsieve_state"
_HEADER_CHARACTERS = 10_000


class ExportedHistory(NamedTuple):
    """One history."""

    stage: str
    name: str
    entries: list[tuple[int, bytes]]


@dataclass
class StageClocks:
    """What a stage's checkpoints say, taken together."""

    end: int = 0  # past every offset of its journals
    clock: int = 0
    first_clock: int = 0
    last_timestamp: int = 0
    origins: dict[str, int] = field(default_factory=dict)  # how far each intake partition has counted

    def include(self, checkpoint: Checkpoint) -> None:
        self.end = max(self.end, checkpoint.base + checkpoint.position)
        self.clock = max(self.clock, checkpoint.clock)
        self.first_clock = max(self.first_clock, checkpoint.first_clock)
        self.last_timestamp = max(self.last_timestamp, checkpoint.last_timestamp)
        for origin, offset in checkpoint.origins.items():
            if int(origin) >= FIRST_OUTSIDE_ORIGIN:
                self.origins[origin] = max(self.origins.get(origin, -1), offset)


def write_export(
    file: IO[bytes],
    about: Mapping[str, Any],
    histories: Iterable[ExportedHistory],
    times: Mapping[str, StageClocks],
) -> Counter[str]:
    """`times` is read only once `histories` has ended."""

    def write(value: Mapping[str, Any]) -> None:
        file.write(orjson.dumps({**value, "crc": _crc(value)}, option=orjson.OPT_APPEND_NEWLINE))

    write({_NAME: FORMAT, **about})
    counts = Counter[str]()
    for stage, name, entries in histories:
        texts = [(at, (b64encode(value) if stage == "stories" else value).decode()) for at, value in entries]
        write({"stage": stage, "name": name, "entries": texts})
        counts[stage] += 1
    clocks = {stage: asdict(time) for stage, time in times.items()}
    origins = {stage: time.pop("origins") for stage, time in clocks.items()}
    write({"histories": counts.total(), "times": clocks, "origins": origins})
    return counts


class Export:
    """Opening one reads it through, so that a damaged file is refused before anything is done with it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        lines = self._lines()
        self.about, last, self.counts = next(lines), dict[str, Any](), Counter[str]()
        for last in lines:
            if "stage" in last:
                self.counts[last["stage"]] += 1
                self._held(last)
        if last.get("histories") != self.counts.total():
            raise InputError(f"{path}: is cut short, or has lost or gained a line; copy or export it again")
        origins = last.get("origins", {})
        self.times = {
            stage: StageClocks(**time, origins=origins.get(stage, {}))
            for stage, time in last["times"].items()
        }

    def histories(self) -> Iterator[ExportedHistory]:
        return (self._held(line) for line in self._lines() if "stage" in line)

    def _held(self, line: Mapping[str, Any]) -> ExportedHistory:
        decode = b64decode if line["stage"] == "stories" else str.encode
        held = ExportedHistory(
            line["stage"], line["name"], [(at, decode(text)) for at, text in line["entries"]]
        )
        try:
            for _, value in held.entries:
                check_value(b"e:0:", value)
        except JournalError:
            raise InputError(f"{self._path}: holds entries of a newer newsieve; upgrade this one") from None
        return held

    def _lines(self) -> Iterator[dict[str, Any]]:
        with self._path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            if _NAME not in file.read(_HEADER_CHARACTERS):
                raise InputError(
                    f"{self._path}: is not what `state export` writes, in UTF-8 and uncompressed"
                )
            file.seek(0)
            for number, text in enumerate(file, 1):
                if not text.isspace():
                    yield self._checked(number, text)

    def _checked(self, number: int, text: str) -> dict[str, Any]:
        try:
            line = orjson.loads(text)
        except orjson.JSONDecodeError:
            line = None
        if isinstance(line, dict) and line.get(_NAME, FORMAT) != FORMAT:
            raise InputError(f"{self._path}: has format {line[_NAME]!r}; import it with a newer newsieve")
        if not isinstance(line, dict) or line.pop("crc", None) != _crc(line):
            raise InputError(f"{self._path}: line {number} is damaged or was edited; copy or export it again")
        return line


def _crc(value: Mapping[str, Any]) -> int:
    return crc32(orjson.dumps(value, option=orjson.OPT_SORT_KEYS))
