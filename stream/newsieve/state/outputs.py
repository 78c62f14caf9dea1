"""The output events that an entry stands for."""

from collections.abc import Iterable, Mapping

import orjson

from newsieve.contract.outlets import outlet_of
from newsieve.contract.outputs import (
    Change,
    Closest,
    Development,
    DocumentScore,
    Forgotten,
    Retraction,
    Revised,
    SentenceScore,
)
from newsieve.state.entries import (
    ChangedFigure,
    Citation,
    Entry,
    Erasure,
    RevisedSentence,
    ScoredRow,
    StoredDevelopment,
)

# Past any sentence's position, so that these `score_id`s are their own.
_DEVELOPMENTS, _DOCUMENT = 0x8000, 0xFFFF
_IDS_IN_A_RECEIPT = 5_000  # so that it fits any Kafka topic
_ROOM_FOR_REVISED = 20 * 1024  # bytes of JSON, so that a sentence event does too


def sentence_scores(topic: str, entry: Entry, positions: Iterable[int] | None = None) -> list[SentenceScore]:
    """Of its rows."""
    if not (rows := entry.scored_rows):
        return []
    places, wanted = entry.places(), range(len(rows)) if positions is None else positions
    return [_sentence(topic, entry, rows[at], entry.score_id(at), places[at]) for at in wanted]


def kept_scores(topic: str, entry: Entry, kept: Mapping[int, ScoredRow]) -> list[SentenceScore]:
    return [_sentence(topic, entry, row, entry.kept_id(place), place) for place, row in kept.items()]


def _sentence(topic: str, entry: Entry, row: ScoredRow, own: str, place: int) -> SentenceScore:
    fields = {
        "type": "sentence",
        "op": entry.op,
        "score_id": own,
        "topic": topic,
        "seq": None if entry.op == "probe" else entry.seq + entry.kept_before + place,
        "id": entry.id,
        "doc_id": entry.doc_id,
        "index": place if entry.is_article else entry.index,
        "doc_length": entry.doc_length,
        "time": entry.time,
        "source": entry.source,
        "outlet": entry.outlet,
        "url": entry.url,
        "lang": entry.lang,
        "text": row.text,
        "score": row.score,
        "novel": row.novel,
        "importance": row.importance,
        "standalone": row.standalone,
        "kind": row.kind,
        "changes": _changes(row.changes) if row.changes else [],
        "revises": row.revises and _revised(row.revises),
        "fact_id": row.fact_id(own),
        "new_terms": row.new_terms,
        "closest": row.closest and _closest(row.closest),
        "doc_score": row.doc_score,
        "model": entry.model,
        "meta": entry.meta,
    }
    return SentenceScore(fields)


def document_score(topic: str, entry: Entry) -> DocumentScore | None:
    if (article := entry.document) is None:
        return None
    return DocumentScore(
        type="document",
        op=entry.op,
        score_id=entry.score_id(_DOCUMENT),
        topic=topic,
        id=entry.id,
        doc_id=entry.doc_id,
        time=entry.time,
        source=entry.source,
        outlet=entry.outlet,
        url=entry.url,
        lang=entry.lang,
        duplicate_of=article.duplicate_of,
        score=article.score,
        max_score=article.max_score,
        top_sentence=article.top_sentence,
        sentences=article.sentences,
        novel_sentences=article.novel_sentences,
        model=entry.model,
        meta=entry.meta,
    )


def developments(topic: str, entry: Entry) -> list[Development]:
    return [
        development(topic, entry, position, fired)
        for position, row in enumerate(entry.scored_rows)
        if (fired := row.fired)
    ]


def receipts(topic: str, entry: Entry, erasure: Erasure) -> list[Retraction]:
    ids = erasure.score_ids
    return [
        Retraction(
            type="retraction",
            score_id=entry.score_id(number),
            topic=topic,
            doc_id=entry.doc_id,
            score_ids=ids[start : start + _IDS_IN_A_RECEIPT],
        )
        for number, start in enumerate(range(0, len(ids) or 1, _IDS_IN_A_RECEIPT))
    ]


def forgotten(topic: str, entry: Entry, sentences: int) -> Forgotten:
    return Forgotten(type="forgotten", score_id=entry.score_id(0), topic=topic, sentences=sentences)


def development(topic: str, entry: Entry, position: int, fired: StoredDevelopment) -> Development:
    return Development(
        type="development",
        score_id=entry.score_id(_DEVELOPMENTS + position),
        topic=topic,
        fact_id=fired.fact_id or entry.fact_id(position),
        text=fired.text,
        kind=fired.kind,
        changes=_changes(fired.changes),
        headline=fired.headline,
        sources=list(fired.sources),
        supersedes=fired.supersedes,
        superseded_by=fired.superseded_by,
        time=entry.time,
        doc_id=fired.doc_id,
        source=fired.source,
        outlet=fired.outlet or outlet_of(None, fired.source, fired.doc_id),
        url=fired.url,
        importance=fired.importance,
        lang=fired.lang or entry.lang,
        meta=fired.meta,
    )


def _changes(changes: Iterable[ChangedFigure]) -> list[Change]:
    return [{"from": change.was, "to": change.now, "counts": change.counts} for change in changes]


def _revised(cited: RevisedSentence) -> Revised | None:
    revised = Revised(
        score_id=cited.score_id, doc_id=cited.doc_id, text=cited.text, source=cited.source, url=cited.url
    )
    return revised if len(orjson.dumps(revised)) <= _ROOM_FOR_REVISED else None


def _closest(cited: Citation) -> Closest:
    return Closest(
        score_id=cited.score_id,
        doc_id=cited.doc_id,
        text=cited.text,
        similarity=cited.similarity,
        source=cited.source,
        url=cited.url,
    )
