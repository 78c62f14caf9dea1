"""One sentence: why it scored so, and who else told its fact."""

from newsieve.contract.outputs import Change, SentenceScore
from newsieve.contract.replies import Explained, Telling
from newsieve.errors import UnknownSentenceError
from newsieve.queries.outline import Outline
from newsieve.queries.steps import Steps
from newsieve.state.entries import Entry
from newsieve.state.outputs import sentence_scores

TELLINGS = 100
_TERMS = 12


def explained(outline: Outline, topic: str, seq: int) -> Steps[Explained]:
    yield from outline.refresh()
    if seq not in (seqs := outline.seqs):
        held = f"those from {seqs[0]} to {seqs[-1]}" if seqs else "none"
        raise UnknownSentenceError(f"the topic has no sentence {seq}; it holds {held}")
    ((entry, position),) = outline.sentences([seq])
    if entry.op != "score":
        cause = "seeded" if entry.op == "seed" else "retracted"
        raise UnknownSentenceError(f"sentence {seq} was {cause}, so it has no event")
    (score,) = sentence_scores(topic, entry, [position])
    tellings = outline.telling(score.fact_id) if score.fact_id else []
    others = outline.sentences([other for other in tellings if other != seq][:TELLINGS])
    return Explained(
        score,
        why=_why(score),
        supersedes=entry.rows[position].supersedes,
        superseded_by=successor(outline, topic, score.fact_id),
        tellings=len(tellings),
        also_told=[telling(*other) for other in others],
    )


def successor(outline: Outline, topic: str, fact_id: str | None) -> SentenceScore | None:
    if fact_id is None or (seq := outline.successor(fact_id)) is None:
        return None
    ((entry, position),) = outline.sentences([seq])
    return sentence_scores(topic, entry, [position])[0]


def telling(entry: Entry, position: int) -> Telling:
    return Telling(
        seq=entry.seq + position,
        score_id=entry.score_id(position),
        text=entry.rows[position].text,
        doc_id=entry.doc_id,
        source=entry.source,
        url=entry.url,
        time=entry.time,
    )


def _why(score: SentenceScore) -> str:
    """The evidence that was stored with the score. The model weighed more than this."""
    if score.kind == "boilerplate":
        return "It reads as boilerplate, such as a byline or an advert, or has no words that tell anything."
    closest, terms, reasons = score.closest, score.new_terms, []
    if score.changes:
        reasons.append(f"It changes {' and '.join(map(_in_words, score.changes))}.")
    if score.kind == "denial":
        reasons.append("It says the opposite of an earlier sentence.")
    if closest:
        reasons.append(f"The closest earlier sentence holds {closest.similarity:.0%} of its terms.")
    else:
        reasons.append("No earlier sentence is like it.")
    listed = ", ".join(terms[:_TERMS]) + (f" and {len(terms) - _TERMS} more" if terms[_TERMS:] else "")
    reasons.append(f"New to the topic: {listed}." if terms else "None of its terms is new to the topic.")
    return " ".join(reasons)


def _in_words(change: Change) -> str:
    figures = f"{change['from']} to {change['to']}"
    return f"{change['counts']} from {figures}" if change["counts"] else figures
