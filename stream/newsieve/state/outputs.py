"""The output events that an entry stands for."""

from collections.abc import Iterable, Sequence

from newsieve.contract.outputs import (
    Change,
    Closest,
    Development,
    DocumentScore,
    Forgotten,
    Retraction,
    SentenceScore,
    StoryEvent,
)
from newsieve.state.entries import DEVELOPMENT, Entry, fact_of, score_id

_DEVELOPMENTS = 0x8000  # past any sentence's position, so that their `score_id`s are their own
_IDS_IN_A_RECEIPT = 5_000  # so that it fits any Kafka topic


def sentence_scores(topic: str, entry: Entry, positions: Iterable[int] | None = None) -> list[SentenceScore]:
    if entry.op not in ("score", "probe"):
        return []
    scores = []
    for position in range(len(entry.rows)) if positions is None else positions:
        text, score, novel, new_terms, closest, doc_score, kind, changes, _, _ = row = entry.rows[position]
        own = score_id(entry.token, position)
        fields = {
            "type": "sentence",
            "op": entry.op,
            "score_id": own,
            "topic": topic,
            "seq": None if entry.op == "probe" else entry.seq + position,
            "id": entry.id,
            "doc_id": entry.doc_id,
            "index": position if entry.is_article else entry.index,
            "doc_length": entry.doc_length,
            "time": entry.time,
            "source": entry.source,
            "url": entry.url,
            "text": text,
            "score": score,
            "novel": novel,
            "kind": kind,
            "changes": _changes(changes) if changes else [],
            "fact_id": fact_of(row, own),
            "new_terms": new_terms,
            "closest": closest and _closest(*closest),
            "doc_score": doc_score,
            "model": entry.model,
            "meta": entry.meta,
        }
        scores.append(SentenceScore(fields))
    return scores


def developments(topic: str, entry: Entry) -> list[Development]:
    rows = enumerate(entry.rows) if entry.op == "score" else ()
    return [_development(topic, entry, position) for position, row in rows if row[DEVELOPMENT]]


def receipts(topic: str, entry: Entry) -> list[StoryEvent]:
    """For a `forget` or a `retract`."""
    if entry.erasure is None:
        return []
    if entry.op == "forget":
        return [Forgotten(type="forgotten", score_id=score_id(entry.token, 0), topic=topic, **entry.erasure)]
    ids = entry.erasure["score_ids"]
    return [
        Retraction(
            type="retraction",
            score_id=score_id(entry.token, number),
            topic=topic,
            doc_id=entry.doc_id,
            score_ids=ids[start : start + _IDS_IN_A_RECEIPT],
        )
        for number, start in enumerate(range(0, len(ids) or 1, _IDS_IN_A_RECEIPT))
    ]


def _development(topic: str, entry: Entry, position: int) -> Development:
    """The one that this sentence brought about."""
    row = entry.rows[position]
    text, doc_id, source, url, kind, changes, sources, supersedes, superseded_by = row[DEVELOPMENT]
    return Development(
        type="development",
        score_id=score_id(entry.token, _DEVELOPMENTS + position),
        topic=topic,
        fact_id=fact_of(row, score_id(entry.token, position)),
        text=text,
        kind=kind,
        changes=_changes(changes),
        sources=sources,
        supersedes=supersedes,
        superseded_by=superseded_by,
        time=entry.time,
        doc_id=doc_id,
        source=source,
        url=url,
    )


def _changes(pairs: Iterable[Sequence[str]]) -> list[Change]:
    return [{"from": was, "to": now} for was, now in pairs]


def _closest(
    score_id: str, doc_id: str | None, text: str, similarity: float, source: str | None, url: str | None
) -> Closest:
    return Closest(score_id=score_id, doc_id=doc_id, text=text, similarity=similarity, source=source, url=url)


def document_score(topic: str, entry: Entry) -> DocumentScore | None:
    if entry.document is None:
        return None
    score, max_score, top_sentence, sentences, novel_sentences = entry.document
    return DocumentScore(
        type="document",
        op=entry.op,
        score_id=f"{entry.token}ffff",
        topic=topic,
        id=entry.id,
        doc_id=entry.doc_id,
        time=entry.time,
        source=entry.source,
        url=entry.url,
        score=score,
        max_score=max_score,
        top_sentence=top_sentence,
        sentences=sentences,
        novel_sentences=novel_sentences,
        model=entry.model,
        meta=entry.meta,
    )
