"""Stored records as bytes. An older format becomes the present one as it is decoded, here and nowhere else.

Every value is a JSON array that starts with its format. An entry goes on with a line for each sentence, and
a story in binary. "Record format" in docs/architecture.md describes them, and tests/upgrades keeps each.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import msgspec
import orjson
from cramjam import zstd
from msgspec.json import Decoder, Encoder
from msgspec.structs import asdict, astuple, replace

from newsieve.contract.doc_ids import sealed
from newsieve.contract.outlets import outlet_of
from newsieve.errors import JournalError
from newsieve.state import checkpoints, entries, story_entries
from newsieve.state.checkpoints import Checkpoint, Marker
from newsieve.state.entries import NEWS, Entry, Row, ScoredRow
from newsieve.state.story_entries import KeptArticle, Placement, SourceVersion, StoriesEntry, StoryVersion

S = TypeVar("S", bound=StoriesEntry)
Fields = list[Any]

# Older formats


class _Upgrade(NamedTuple):
    """From one format of entries to the next. A field that has a default in `entries.py` is left to that."""

    row: Callable[[Fields, str], Fields]  # given a scored row and its `score_id`
    undo: Callable[[Fields], Fields]


def _with_kinds(row: Fields, own: str) -> Fields:
    """A sentence of format 1 is new or a repeat by its score, and is a fact of its own."""
    text, score, novel, new_terms, closest, doc_score = row
    kind, related = ("new", None) if score > NEWS else ("repeat", own)
    return [text, score, novel, new_terms, closest and [*closest, None, None], doc_score, kind, [], related]


def _without_kinds(row: Fields) -> Fields:
    text, score, novel, new_terms, closest, doc_score = row[:6]
    return [text, score, novel, new_terms, closest and closest[:4], doc_score]


def _without_counts(row: Fields) -> Fields:
    """Up to format 4 a row ends at its development, and each one's changes are pairs."""
    *start, changes, related, development = row[:10]
    if development:
        development[5] = [change[:2] for change in development[5]]
    return [*start, [change[:2] for change in changes], related, development]


def _with_readings(row: Fields, own: str) -> Fields:
    """Older models were often wrong about an update. One stands in another's place if it adds little."""
    new_terms, kind, changes, related = row[3], *row[6:9]
    words = [term for term in new_terms if not any(term in change[1] for change in changes)]
    is_sure = len(words) <= _FEW_WORDS and not any(word[:1].isupper() for word in words)
    if kind not in ("update", "denial") or not (related and is_sure):
        return row
    said = [change[1:] for change in changes] or [[]]
    readings = [[f"{own}.{number}", 1, related, *each] for number, each in enumerate(said)]
    return [*row, *[None] * (_FIELDS_IN_5 - len(row)), readings]


def _without_readings(row: Fields) -> Fields:
    if development := row[9]:
        row[9] = development[:9] if development[0] else []
    return row[:_FIELDS_IN_5]


def _with_sealed_ids(row: Fields, _: str) -> Fields:
    """Those of `closest`, `revises`, and a development's telling and headline."""
    for field, place in ((4, 1), (12, 1), (9, 1), (9, 16)):
        if len(cited := (row[field] if field < len(row) else None) or ()) > place and cited[place]:
            row[field][place] = sealed(cited[place])
    return row


_FEW_WORDS, _FIELDS_IN_5, _PRESENT_LAYOUT = 3, 13, 6
_UPGRADES = {
    # 2 added sources, links, kinds, changes and a repeat's fact
    1: _Upgrade(_with_kinds, _without_kinds),
    # 3 added developments, arrival times and merges
    2: _Upgrade(lambda row, _: [*row, None], lambda row: row[:9]),
    # 4 added retractions
    3: _Upgrade(lambda row, _: row, lambda row: row),
    # 5 added `importance`, `standalone`, `revises` and what a changed figure counts
    4: _Upgrade(lambda row, _: row, _without_counts),
    # 6 added outlets, readings, what a revision keeps and drops, and more of a development
    5: _Upgrade(_with_readings, _without_readings),
    # 7 holds only sealed `doc_id`s
    6: _Upgrade(_with_sealed_ids, lambda row: row),
}
# 2 added retractions, and `Placement.earlier`; 3 added sketches, and each source's habits
_STORIES_FORMATS = "stories 1", "stories 2", story_entries.FORMAT

_PRESENT = b"[%d," % entries.FORMAT
_STORIES = tuple(b'["%s",' % name.encode() for name in _STORIES_FORMATS)
_KNOWN = (*(b"[%d," % number for number in (checkpoints.FORMAT, *_UPGRADES)), _PRESENT, *_STORIES)


def is_known(value: bytes) -> bool:
    return value.startswith(_KNOWN)


def check_format(value: bytes) -> None:
    """Raises `JournalError` for a later release's record, and some other error for what is no record."""
    if not is_known(value):
        found = orjson.loads(_first_line(value))[0]
        raise JournalError(f"the journal holds a record of format {found!r}; run a newer newsieve on it")


def _number_of(head: bytes) -> int:
    """The format of an entry whose head has been decoded."""
    return int(head[1 : head.index(b",")])


def _first_line(value: bytes) -> bytes:
    return value.partition(b"\n")[0]


def _as_on_the_wire(value: object) -> msgspec.Raw:
    """For what a program gives the library, and only orjson takes, such as a subclass of `str`."""
    return msgspec.Raw(orjson.dumps(value))


_encode = Encoder(enc_hook=_as_on_the_wire).encode

# The novelty stage's entries

_HEAD, _ROW, _SCORED_ROW = Decoder(Entry), Decoder(Row), Decoder(ScoredRow)


def encode(entry: Entry) -> bytes:
    head = replace(entry, meta=_as_on_the_wire(entry.meta)) if entry.meta else entry
    return b"\n".join([_encode((entries.FORMAT, *astuple(head)[:-1])), *map(_encode_row, entry.rows)])


def decode(encoded: bytes) -> Entry:
    head, *lines = encoded.split(b"\n")
    entry = decode_head(head)
    entry.rows = [decode_row(head, entry, line, position) for position, line in enumerate(lines)]
    return entry


def decode_head(encoded: bytes) -> Entry:
    """The entry without its rows."""
    if (head := _first_line(encoded)).startswith(_PRESENT):
        return _HEAD.decode(head)
    check_format(head)
    entry = msgspec.convert([entries.FORMAT, *orjson.loads(head)[1:]], Entry)
    entry.doc_id = entry.doc_id and sealed(entry.doc_id)
    if _number_of(head) < _PRESENT_LAYOUT:
        entry.outlet = outlet_of(None, entry.source, entry.doc_id)
    elif entry.outlet:  # which may be the `doc_id`
        entry.outlet = sealed(entry.outlet)
    if (document := entry.document) and document.duplicate_of:
        document.duplicate_of = sealed(document.duplicate_of)
    return entry


def decode_row(head: bytes, entry: Entry, line: bytes, position: int) -> Row:
    """One line of an entry, given its first line and what `decode_head` made of that."""
    if not entry.is_scored:
        return _ROW.decode(line)
    if head.startswith(_PRESENT):
        return _SCORED_ROW.decode(line)
    row = orjson.loads(line)
    for older in range(_number_of(head), entries.FORMAT):
        row = _UPGRADES[older].row(row, entry.score_id(position))
    return msgspec.convert(row, ScoredRow)


def cut_down(encoded: bytes, entry: Entry, positions: Iterable[int]) -> bytes:
    """An entry once a retraction has taken something from these of its rows, or from its head.

    It keeps its layout, so that it cannot grow: one that shrank again would take back a changelog key that it
    had given up, and that a frozen worker may yet delete.
    """
    if _number_of(encoded) >= _PRESENT_LAYOUT:
        return encode(entry)
    head, *lines = encoded.split(b"\n")
    for position in positions:
        line = _encode(entry.rows[position])
        for older in reversed(range(_number_of(head), entries.FORMAT)):
            line = orjson.dumps(_UPGRADES[older].undo(orjson.loads(line)))
        lines[position] = line
    return b"\n".join([head, *lines])


def count_rows(encoded: bytes) -> int:
    return encoded.count(b"\n")


def is_retraction(encoded: bytes) -> bool:
    return encoded.startswith(b',"retract",', encoded.find(b","))


def _encode_row(row: Row) -> bytes:
    if isinstance(row, ScoredRow) and (fired := row.development) and fired.meta:
        row = replace(row, development=replace(fired, meta=_as_on_the_wire(fired.meta)))
    return _encode(row)


# The stories stage's entries

_TERM_BYTES = 16


def encode_placement(placement: Placement) -> bytes:
    return _encode(placement)


def encode_source(source: SourceVersion) -> bytes:
    return _encode(source)


def decode_source(value: bytes) -> SourceVersion:
    return _decode_stories(value, SourceVersion)


def decode_placement(value: bytes) -> Placement:
    return _decode_stories(value, Placement)


def encode_story(story: StoryVersion) -> bytes:
    return _encode((story_entries.FORMAT, *astuple(story)[:-2])) + b"\n" + story.terms + story.articles


def decode_story(value: bytes) -> StoryVersion:
    head, _, rest = value.partition(b"\n")
    story = _decode_stories(head, StoryVersion)
    size = story.term_count * _TERM_BYTES
    story.terms, story.articles = rest[:size], rest[size:]
    return story


def pack(articles: Sequence[KeptArticle]) -> bytes:
    lines = (b"%s %s" % (name.encode(), event) for name, event in articles)
    return bytes(zstd.compress(b"\n".join(lines), 1))


def unpack(packed: bytes) -> list[KeptArticle]:
    lines = (line.partition(b" ") for line in bytes(zstd.decompress(packed)).split(b"\n"))
    return [KeptArticle(name.decode(), event) for name, _, event in lines]


def _decode_stories(head: bytes, kind: type[S]) -> S:
    return msgspec.convert([story_entries.FORMAT, *orjson.loads(head)[1:]], kind)


# Either stage's, as the journal reads them


def head_of(entry: bytes) -> Entry | StoriesEntry:
    """For its `clock`, `seq` and `keep`."""
    if entry.startswith(_STORIES):
        return _decode_stories(_first_line(entry), StoriesEntry)
    return decode_head(entry)


def seqs_in(entry: bytes) -> int:
    """How far the next entry's `seq` is from this one's."""
    return 1 if entry.startswith(_STORIES) else count_rows(entry)


# The journal's own


def encode_checkpoint(checkpoint: Checkpoint) -> bytes:
    unused = ("base", 0), ("heard_since_loss", None)
    fields = {name: value for name, value in asdict(checkpoint).items() if (name, value) not in unused}
    return _encode((checkpoints.FORMAT, fields))


def decode_checkpoint(value: bytes) -> Checkpoint:
    return msgspec.json.decode(value, type=tuple[int, Checkpoint])[1]


def encode_marker(marker: Marker) -> bytes:
    return _encode(marker)


def decode_marker(value: bytes) -> Marker:
    return msgspec.json.decode(value, type=Marker)
