"""The keys and parts of the changelog's records. A released format: see docs/architecture.md."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from zlib import crc32

from newsieve.errors import JournalError
from newsieve.state.checkpoints import Checkpoint, Marker
from newsieve.state.formats import check_format, encode_checkpoint, encode_marker, is_known

ENTRY, PROBE, MARKER, CHECKPOINT, _PART = b"e", b"q", b"m", b"c", b"p"
_KINDS = (ENTRY, PROBE, MARKER, CHECKPOINT)
PART_BYTES = 200_000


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


def stored_checkpoint(checkpoint: Checkpoint) -> Stored:
    return Stored(checkpoint.position, CHECKPOINT, "", encode_checkpoint(checkpoint))


def stored_marker(offset: int, topic: str, marker: Marker) -> Stored:
    return Stored(offset, MARKER, topic, encode_marker(marker))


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
    if not is_known(value):
        list(assemble({key: value}))


def _whole(key: bytes, value: bytes) -> Stored:
    kind, offset, topic = split_key(key)
    if kind is None:
        raise ValueError(key)
    check_format(value)
    return Stored(offset, kind, topic, value)
