"""The journal's records on the changelog. A released format: see docs/architecture.md."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import NamedTuple
from zlib import crc32

import orjson

from newsieve.errors import JournalError
from newsieve.state.entries import READABLE, check_format, count_rows, decode_head
from newsieve.state.story_entries import READABLE as STORIES_FORMATS

ENTRY, PROBE, MARKER, CHECKPOINT, _PART = b"e", b"q", b"m", b"c", b"p"
_KINDS = (ENTRY, PROBE, MARKER, CHECKPOINT)
PART_BYTES = 200_000
_PLAIN_FORMAT = 1  # of markers and checkpoints
_STORIES = tuple(b'["%s",' % name.encode() for name in STORIES_FORMATS)
_KNOWN_FORMATS = (*(b"[%d," % number for number in (_PLAIN_FORMAT, *READABLE)), *_STORIES)


class Stored(NamedTuple):
    """An entry, probe, marker or checkpoint. A stray part has no `kind`, and its key as `value`."""

    offset: int  # of the input event; for a checkpoint, of the next one
    kind: bytes | None
    topic: str
    value: bytes

    def pieces(self) -> list[tuple[bytes, bytes]]:
        """Keys and values. A large value is cut into parts, whose checksum keeps two versions apart."""
        key = b"%s:%d:%s" % (self.kind, self.offset, self.topic.encode())
        if len(self.value) <= PART_BYTES:
            return [(key, self.value)]
        starts = range(0, len(self.value), PART_BYTES)
        checksum = crc32(self.value)
        return [
            (
                b"%s:%d:%d:%d:%s" % (_PART, checksum, number, len(starts), key),
                self.value[at : at + PART_BYTES],
            )
            for number, at in enumerate(starts)
        ]

    def all_keys(self) -> list[bytes]:
        return [key for key, _ in self.pieces()] if self.kind else [self.value]


class Head(NamedTuple):
    """What the journal reads of an entry, whichever stage wrote it."""

    clock: int
    seq: int
    keep: int


@dataclass
class Checkpoint:
    """Says that every event below `position` is journalled and answered, and holds what no entry does."""

    partitions: int
    input_id: str
    position: int = 0
    clock: int = 0  # milliseconds; 0 until a timestamp could be trusted
    first_clock: int = 0
    last_timestamp: int = 0
    origins: dict[str, int] = field(default_factory=dict)  # the last forward taken from each partition
    topics: int = 0  # so that a changelog which has lost whole topics shows; 0 if it was not counted
    base: int = 0  # added to the input's offsets to give the journal's; imported entries lie below it

    def stored(self) -> Stored:
        fields = {name: value for name, value in asdict(self).items() if name != "base" or value}
        return Stored(self.position, CHECKPOINT, "", orjson.dumps([_PLAIN_FORMAT, fields]))

    @classmethod
    def decode(cls, value: bytes) -> "Checkpoint":
        return cls(**orjson.loads(value)[1])


def head_of(entry: bytes) -> Head:
    if entry.startswith(_STORIES):
        return Head(*orjson.loads(entry.partition(b"\n")[0])[1:4])
    head = decode_head(entry)
    return Head(head.clock, head.seq, head.keep)


def seqs_in(entry: bytes) -> int:
    """How far the next entry's `seq` is from this one's."""
    return 1 if entry.startswith(_STORIES) else count_rows(entry)


def marker(offset: int, topic: str, cause: str, now: int) -> Stored:
    """Retires the topic's entries below `offset`."""
    return Stored(offset, MARKER, topic, orjson.dumps([_PLAIN_FORMAT, cause, now]))


def cause_of(value: bytes) -> str:
    return str(orjson.loads(value)[1])


def marked_at(value: bytes) -> int:
    return int(orjson.loads(value)[2])


def split_key(key: bytes) -> tuple[bytes | None, int, str]:
    """The kind, offset and topic. A part gives those of its whole, and a key that is not ours no kind."""
    try:
        kind, offset, topic = (key.split(b":", 4)[4] if is_part(key) else key).split(b":", 2)
        if kind in _KINDS and 0 <= int(offset) < 2**63:
            return kind, int(offset), topic.decode()
    except (ValueError, LookupError):
        pass
    return None, -1, ""


def is_part(key: bytes) -> bool:
    return key[:1] == _PART


def assemble(live: Mapping[bytes, bytes]) -> Iterator[Stored]:
    """What the last write to each of these keys makes up."""
    parts: defaultdict[tuple[bytes, bytes, int], dict[int, bytes]] = defaultdict(dict)
    key = b""
    try:
        for key, value in live.items():
            if is_part(key):
                _, checksum, number, count, whole = key.split(b":", 4)
                parts[whole, checksum, int(count)][int(number)] = key
            else:
                yield _whole(key, value)
        for (key, _, total), keys in parts.items():
            if len(keys) == total:
                yield _whole(key, b"".join(live[keys[number]] for number in range(total)))
            else:
                yield from (Stored(int(key.split(b":")[1]), None, "", stray) for stray in keys.values())
    except (ValueError, LookupError, TypeError):
        raise JournalError(
            f"the changelog holds a record that this newsieve did not write, with the key {key[:60]!r}; "
            "run a newer newsieve, or delete that key"
        ) from None


def check_value(key: bytes, value: bytes) -> None:
    """Refuse a value that this version cannot read."""
    if not value.startswith(_KNOWN_FORMATS):
        list(assemble({key: value}))


def _whole(key: bytes, value: bytes) -> Stored:
    kind, offset, topic = split_key(key)
    if kind is None:
        raise ValueError(key)
    if not value.startswith(_KNOWN_FORMATS):
        check_format(orjson.loads(value.partition(b"\n")[0])[0])
    return Stored(offset, kind, topic, value)
