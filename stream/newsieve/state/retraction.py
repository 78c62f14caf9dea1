"""Taking an article out of a topic's entries.

A retraction is an entry too. It names what must go by ids alone, so it can be applied again to any older
copy of those entries, such as one that a frozen worker writes.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any

import orjson

from newsieve.state.entries import (
    CHANGES,
    CLOSEST,
    DEVELOPMENT,
    KIND,
    TEXT,
    Entry,
    decode_head,
    fact_of,
    is_seeded,
    score_id,
    without_content,
)

_CITED_DOC_ID = 1  # in `closest`, and in a development


def bar_of(doc_id: str) -> str:
    """All that a topic keeps of a retracted article, once the retraction itself is evicted."""
    return blake2b(doc_id.encode(), digest_size=10).hexdigest()


def erasure_of(doc_id: str, entries: Sequence[Entry]) -> dict[str, Any]:
    """What retracting an article takes from these entries.

    `score_ids` are its sentences. `figures` are updates of a figure that it alone had given, and
    `developments` the sentences that fired a fact with its help. The `closed` facts may not fire again.
    """
    found: dict[str, list[str]] = {"score_ids": [], "figures": [], "developments": [], "closed": []}
    own_texts: list[str] = []
    other_texts: list[str] = []
    tainted: set[str | None] = set()
    for entry in entries:
        for position, row in enumerate(entry.rows):
            fact = fact_of(row, own := score_id(entry.token, position))
            if entry.doc_id == doc_id:
                found["score_ids"].append(own)
                own_texts.append(row[TEXT])
                tainted.add(fact)
                cannot_fire = is_seeded(row) or row[DEVELOPMENT] is not None
                if fact and (cannot_fire or (fact == own and row[KIND] == "repeat")):
                    found["closed"].append(fact)
                continue
            if own_texts and not is_seeded(row):
                if any(gives(own_texts, was) and not gives(other_texts, was) for was, _ in row[CHANGES]):
                    found["figures"].append(own)
                    tainted.add(fact)
                if row[DEVELOPMENT] and fact in tainted:
                    found["developments"].append(own)
            other_texts.append(row[TEXT])
    return found


def gives(texts: Iterable[str], figure: str) -> bool:
    """Whether any has this figure as written, and not as a part of a longer one."""
    alone = re.compile(rf"(?<!\d)(?<!\d[.,]){re.escape(figure)}(?![.,]?\d)")
    return any(figure in text and alone.search(text) for text in texts)


def redacted(
    entries: Iterable[tuple[int, bytes]], retractions: Iterable[Entry]
) -> Iterator[tuple[int, bytes]]:
    """Those that still hold anything of these articles, as they must now be.

    None grows, so a changelog key that one version has given up is never used by a later one.
    """
    doc_ids: set[str | None] = set()
    figures, developments = set[str](), set[str]()
    for retraction in retractions:
        assert retraction.erasure
        doc_ids.add(retraction.doc_id)
        figures.update(retraction.erasure["figures"])
        developments.update(retraction.erasure["developments"])

    def cleaned(line: bytes, own: str) -> bytes:
        row = orjson.loads(line)  # in the format that it has
        if is_seeded(before := list(row)):  # or retracted
            return line
        if row[CLOSEST] and row[CLOSEST][_CITED_DOC_ID] in doc_ids:
            row[CLOSEST] = None
        if own in figures:
            row[CHANGES] = []
        fired = row[DEVELOPMENT] if len(row) > DEVELOPMENT else None
        if fired and (own in developments or fired[_CITED_DOC_ID] in doc_ids):
            row[DEVELOPMENT] = []
        return line if row == before else orjson.dumps(row)

    for offset, encoded in entries:
        head, *lines = encoded.split(b"\n")
        entry = decode_head(head)
        if entry.doc_id in doc_ids and entry.op != "retract":
            yield offset, without_content(encoded)
        elif (rows := [cleaned(line, score_id(entry.token, at)) for at, line in enumerate(lines)]) != lines:
            yield offset, b"\n".join([head, *rows])
