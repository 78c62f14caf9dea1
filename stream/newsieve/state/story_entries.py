"""The stories stage's entries. A released format: see "Record format" in docs/architecture.md.

Each is a line of JSON that starts with the format, the clock, `seq` and `keep`. A story's goes on in binary.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import orjson
from cramjam import zstd

from newsieve.stories.live import Story

FORMAT = "stories 2"
READABLE = "stories 1", FORMAT  # 1 has no retractions, and its placements no `earlier`
RETRACTED = "retracted"
_TERM = np.dtype(("<i4", 4))


class Placement(NamedTuple):
    """Where an article went. Its history is named after the article, and has only this entry."""

    topic: str
    digest: str  # of the version that came last, or RETRACTED
    earlier: Sequence[str] = ()  # the absorbed stories that it was in, which still have its text

    def encode(self, clock: int, offset: int) -> bytes:
        """A copy, since each of orjson's own results holds on to 4 kB."""
        return memoryview(orjson.dumps([FORMAT, clock, 0, offset, *self])).tobytes()

    @classmethod
    def decode(cls, value: bytes) -> "Placement":
        return cls(*orjson.loads(value)[4:])


class Step(NamedTuple):
    """A story as one more article left it."""

    clock: int
    seq: int
    keep: int  # the offset of its first entry while it is small, and then this one's
    absorbed: str | None
    story: Story
    packed: bytes  # the events that it gained, while it is small

    def encode(self) -> bytes:
        row, profile = self.story
        head = [FORMAT, self.clock, self.seq, self.keep, self.absorbed, row.tolist(), len(profile)]
        return orjson.dumps(head) + b"\n" + profile.astype("<i4").tobytes() + self.packed

    @classmethod
    def decode(cls, value: bytes) -> "Step":
        head, _, rest = value.partition(b"\n")
        _, clock, seq, keep, absorbed, row, terms = orjson.loads(head)
        story = Story(
            np.array([math.nan if cell is None else cell for cell in row], np.float64),
            np.frombuffer(rest, _TERM, terms).astype(np.int32),
        )
        return cls(clock, seq, keep, absorbed, story, rest[terms * _TERM.itemsize :])


class Kept(NamedTuple):
    """An article that a merge may have to send again."""

    name: str  # of its placement
    event: bytes


def pack(articles: Sequence[Kept]) -> bytes:
    lines = (b"%s %s" % (name.encode(), event) for name, event in articles)
    return bytes(zstd.compress(b"\n".join(lines), 1))


def unpack(packed: bytes) -> list[Kept]:
    lines = (line.partition(b" ") for line in bytes(zstd.decompress(packed)).split(b"\n"))
    return [Kept(name.decode(), event) for name, _, event in lines]
