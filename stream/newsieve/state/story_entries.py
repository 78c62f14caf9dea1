"""The stories stage's entries. As in `entries.py`, the order of their fields is a released format."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from msgspec import Struct

FORMAT: Final = "stories 3"
RETRACTED = "retracted"
WORD_BITS = 0x3FF  # of a word that outlasts its article: dozens of words share them, so none can be read back


class StoriesEntry(Struct, array_like=True, tag=FORMAT):
    """What every kind starts with."""

    clock: int
    seq: int
    keep: int  # the offset of the first entry that its history retains


class Sketch(Struct, array_like=True):
    """Hashes by which to know a feed's entry again."""

    source: int
    address: int
    time: int
    terms: Sequence[int]  # of its headline and first sentence


class Placement(StoriesEntry, kw_only=True):
    """Where an article went. Its history is named after the article, and has only this entry."""

    topic: str
    digest: str  # of the version that came last, or RETRACTED
    earlier: Sequence[str] = ()  # the absorbed stories that it was in, which still have its text
    sketch: Sketch | None = None  # if its `doc_id` is a feed's guid


class Habits(Struct, array_like=True):
    """Hashes of what a source has lately written, the latest last."""

    shapes: Sequence[int] = ()  # of sentences, labels, and the words of its own name
    headlines: Sequence[Sequence[int]] = ()  # each one's terms


class SourceVersion(StoriesEntry, kw_only=True):
    """Its history is named after the source, and has only this entry."""

    habits: Habits


class StoryTotals(Struct, array_like=True):
    language: float  # a hash
    articles: float
    characters: float
    changed: float  # how many articles the stage had taken by its latest
    first_day: float | None
    last_day: float | None


class StoryVersion(StoriesEntry, kw_only=True):
    """A story as one more article left it. Once it is too large to be absorbed, only the latest is kept."""

    absorbed: str | None
    totals: StoryTotals
    term_count: int
    # These two stay last: they are stored as they are, after the line of JSON.
    terms: bytes = b""  # its profile, as little-endian 32-bit integers
    articles: bytes = b""  # those that it gained while it is small, packed


class KeptArticle(NamedTuple):
    """One that a merge may have to send again."""

    name: str  # of its placement
    event: bytes
