"""What one event added to its topic, with its finished outputs, and the bytes that store it.

This is a released format: see "Record format" in docs/architecture.md before changing it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Final, Literal

import orjson

from newsieve.contract.events import Op
from newsieve.errors import JournalError

# 3 lacks the head's last two fields.
# 2 lacks two more of the head and the row's last one, and `related` is only a repeat's.
# 1 lacks two more of the head, three more of the row, and `closest`'s last two.
FORMAT = 4
READABLE = (1, 2, 3, 4)

NEWS = 0.5  # the score above which a sentence's kind is one of the first three, whatever the threshold

# A sentence: [text, score, novel, new_terms, closest, doc_score, kind, changes, related, development], or
# [text] alone if it was seeded, and [""] once it is retracted.
# `closest` is null or [score_id, doc_id, text, similarity, source, url].
# `changes` is a list of [from, to]. `related` is the fact that a repeat retells, or that an update or a
# denial supersedes. `development` is null or [text, doc_id, source, url, kind, changes, sources,
# supersedes, superseded_by]; or [] once a retraction has withdrawn it.
Row = list[Any]
TEXT, SCORE, NOVEL, NEW_TERMS, CLOSEST, _, KIND, CHANGES, _RELATED, DEVELOPMENT = range(10)
_OP, _TOKEN, _DIGEST, _DOC_ID, _KEEP, _SOURCE = 1, 3, 4, 6, 16, 19  # in the head
# A sentence as others cite it: score_id, doc_id, source, url and its row.
Cited = tuple[str, str | None, str | None, str | None, Row]
ROW: Final = 4
# The places in the head of `id`, `doc_id`, `time`, `meta`, `tally`, `document`, `source` and `url`
_TELLING = frozenset([5, _DOC_ID, 9, 11, 17, 18, _SOURCE, _SOURCE + 1])
_OWN = object()  # in place of `related`, which format 1 did not store


@dataclass(slots=True)
class Entry:
    op: Op | Literal["retracted"]
    is_article: bool
    token: str  # the event's `score_id`s start with it
    digest: str  # of the event's content
    id: str | None
    doc_id: str | None
    index: int | None  # of the first sentence
    doc_length: int | None
    time: str | int | float | None
    lang: str
    meta: dict[str, Any] | None
    model: str
    clock: int  # the journal's, when the event arrived
    seq: int  # of the first sentence
    # The eviction marker. After this event the topic retains sentences from seq `floor`,
    # and entries from offset `keep`.
    floor: int
    keep: int
    tally: Sequence[int] | None  # its article so far; see answers.py
    document: list[Any] | None  # [score, max_score, top_sentence, sentences, novel_sentences]
    source: str | None = None
    url: str | None = None
    arrived: int = 0  # its Kafka record's timestamp
    merged_into: str | None = None
    erasure: dict[str, Any] | None = None  # what a `retract` or a `forget` took; see retraction.py
    barred: Sequence[str] = ()  # retracted articles that may not come back, while this entry is retained
    rows: list[Row] = field(default_factory=list)

    @property
    def teller(self) -> str | None:
        """Its source, as a development counts them."""
        return self.source or self.doc_id

    def encode(self) -> bytes:
        """A line of JSON for the event, then one for each sentence."""
        head = (
            FORMAT,
            self.op,
            self.is_article,
            self.token,
            self.digest,
            self.id,
            self.doc_id,
            self.index,
            self.doc_length,
            self.time,
            self.lang,
            self.meta,
            self.model,
            self.clock,
            self.seq,
            self.floor,
            self.keep,
            self.tally,
            self.document,
            self.source,
            self.url,
            self.arrived,
            self.merged_into,
            self.erasure,
            self.barred,
        )
        return b"\n".join([orjson.dumps(head), *map(orjson.dumps, self.rows)])


def decode(encoded: bytes) -> Entry:
    head, *rows = encoded.split(b"\n")
    entry = decode_head(head)
    entry.rows = list(map(decode_row, rows))
    return entry


def decode_head(encoded: bytes) -> Entry:
    """The entry without its rows."""
    fields = _raw_head(encoded)
    check_format(fields[0])
    return Entry(*fields[1:])


def decode_row(line: bytes) -> Row:
    """In the present format. One of format 1 is new or a repeat by its score, and a fact of its own."""
    row: Row = orjson.loads(line)
    if len(row) == KIND:
        row[CLOSEST] = row[CLOSEST] and [*row[CLOSEST], None, None]
        row += "new" if row[SCORE] > NEWS else "repeat", [], _OWN
    if len(row) == DEVELOPMENT:
        row.append(None)
    return row


def fact_of(row: Row, own: str) -> str | None:
    """A sentence's `fact_id`. `own` is its `score_id`."""
    if is_seeded(row) or row[_RELATED] is _OWN or row[KIND] not in ("repeat", "boilerplate"):
        return own
    repeated: str | None = row[_RELATED]
    return repeated


def supersedes(row: Row) -> str | None:
    """The fact that a sentence updates or denies."""
    return row[_RELATED] if not is_seeded(row) and row[KIND] in ("update", "denial") else None


def is_seeded(row: Row) -> bool:
    return len(row) == 1


def cite_stored(head: bytes, line: bytes, position: int) -> Cited:
    """From two lines of an entry, with no `Entry` made: most sentences cite one."""
    fields = orjson.loads(head)
    source, url = fields[_SOURCE : _SOURCE + 2] or (None, None)
    return score_id(fields[_TOKEN], position), fields[_DOC_ID], source, url, decode_row(line)


def is_retraction(encoded: bytes) -> bool:
    return encoded.startswith(b',"retract",', 2)


def without_content(encoded: bytes) -> bytes:
    """What is left of a retracted entry: its place in the topic, and its sentences' numbers."""
    head = [None if at in _TELLING else field for at, field in enumerate(_raw_head(encoded))]
    head[0], head[_OP], head[_DIGEST] = FORMAT, "retracted", ""
    return orjson.dumps(head) + b'\n[""]' * count_rows(encoded)


def with_keep(encoded: bytes, keep: int) -> bytes:
    """For entries that move to other offsets."""
    head, (_, line_break, rows) = _raw_head(encoded), encoded.partition(b"\n")
    head[_KEEP] = keep
    return orjson.dumps(head) + line_break + rows


def _raw_head(encoded: bytes) -> list[Any]:
    head: list[Any] = orjson.loads(encoded.partition(b"\n")[0])
    return head


def count_rows(encoded: bytes) -> int:
    return encoded.count(b"\n")


def check_format(version: object) -> None:
    if version not in READABLE:
        raise JournalError(f"the journal holds a record of format {version!r}; run a newer newsieve on it")


def score_id(token: str, position: int) -> str:
    return f"{token}{position:04x}"
