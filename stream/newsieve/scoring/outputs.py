"""The output side of the wire contract."""

from typing import Any, Literal, TypedDict

from newsieve.scoring.entry import Entry, Kind, fact_of, score_id


class _Fields(dict[str, Any]):
    """An output event: a plain dict to `json.dumps`, with its fields as attributes too."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Closest(_Fields):
    """The earlier sentence that covers most of this one."""

    __slots__ = ()
    score_id: str
    doc_id: str | None
    text: str
    similarity: float
    source: str | None
    url: str | None


Change = TypedDict("Change", {"from": str, "to": str})  # not a class, since `from` is a keyword
Change.__doc__ = "A figure that an update changed, as each sentence writes it."


class SentenceScore(_Fields):
    """Whether one sentence is new to its topic, and why."""

    __slots__ = ()
    type: Literal["sentence"]
    op: Literal["score", "probe"]
    score_id: str
    topic: str
    seq: int | None
    id: str | None
    doc_id: str | None
    index: int | None
    doc_length: int | None
    time: str | int | float | None
    source: str | None
    url: str | None
    text: str
    score: float
    novel: bool
    kind: Kind
    changes: list[Change]
    fact_id: str | None
    new_terms: list[str]
    closest: Closest | None
    doc_score: float | None
    model: str
    meta: dict[str, Any] | None


class DocumentScore(_Fields):
    """How new a whole article is."""

    __slots__ = ()
    type: Literal["document"]
    op: Literal["score", "probe"]
    score_id: str
    topic: str
    id: str | None
    doc_id: str | None
    time: str | int | float | None
    source: str | None
    url: str | None
    score: float
    max_score: float
    top_sentence: str | None
    sentences: int
    novel_sentences: int
    model: str
    meta: dict[str, Any] | None


class StoryEvent(_Fields):
    """Two stories proved to be one: later articles of `topic` go to `into`."""

    __slots__ = ()
    type: Literal["merge"]
    score_id: str
    topic: str
    into: str


def sentence_scores(topic: str, entry: Entry) -> list[SentenceScore]:
    if entry.op == "seed":
        return []
    scores = []
    for position, row in enumerate(entry.rows):
        text, score, novel, new_terms, closest, doc_score, kind, changes, _ = row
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
            "changes": [{"from": was, "to": now} for was, now in changes] if changes else [],
            "fact_id": fact_of(row, own),
            "new_terms": new_terms,
            "closest": closest and _closest(*closest),
            "doc_score": doc_score,
            "model": entry.model,
            "meta": entry.meta,
        }
        scores.append(SentenceScore(fields))
    return scores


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
