"""One sentence: why it scored so, and who else told its fact."""

from newsieve.contract.outputs import Change, SentenceScore
from newsieve.contract.replies import Explained, Telling
from newsieve.errors import UnknownSentenceError
from newsieve.facts.tellings import Telling as Told
from newsieve.queries.outline import Outline
from newsieve.queries.steps import Steps
from newsieve.state.entries import Cited
from newsieve.state.outputs import kept_scores, sentence_scores
from newsieve.state.versions import kept_rows

TELLINGS = 100
_TERMS = 12


def explained(outline: Outline, topic: str, seq: int) -> Steps[Explained]:
    yield from outline.refresh()
    if seq not in (seqs := outline.wire_seqs()):
        held = f"those from {seqs[0]} to {seqs[-1]}" if seqs else "none"
        raise UnknownSentenceError(f"the topic has no sentence {seq}; it holds {held}")
    entry, ledger = outline.entry_with(seq), outline.ledger
    if entry.op != "score":
        cause = "seeded" if entry.op == "seed" else "retracted"
        raise UnknownSentenceError(f"sentence {seq} was {cause}, so it has no event")
    stored = list(entry.seqs())[place := seq - entry.wire_seq]
    if stored >= entry.seq:
        (score,) = sentence_scores(topic, entry, [stored - entry.seq])
    elif stored >= ledger.floor:
        kept = kept_rows(entry, lambda each: outline.cite(each) if each >= ledger.floor else None)
        (score,) = kept_scores(topic, entry, {place: kept[place]})
    else:
        raise UnknownSentenceError(f"sentence {seq} was kept from a version that the topic no longer has")
    own, tellings = ledger.at(stored), ledger.tellings_of(score.fact_id) if score.fact_id else []
    successor = ledger.successor(own) if own else None
    return Explained(
        score,
        why=_why(score),
        supersedes=entry.rows[stored - entry.seq].supersedes if stored >= entry.seq else None,
        superseded_by=score_of(outline, topic, successor) if successor else None,
        tellings=len(tellings),
        also_told=[
            telling_of(outline.cite(each.seq)) for each in [t for t in tellings if t is not own][:TELLINGS]
        ],
    )


def score_of(outline: Outline, topic: str, telling: Told) -> SentenceScore | None:
    """None for a seed."""
    ((entry, position),) = outline.sentences([telling.seq])
    return next(iter(sentence_scores(topic, entry, [position])), None)


def telling_of(cited: Cited) -> Telling:
    entry = cited.entry
    return Telling(
        seq=entry.wire_seq + entry.places()[cited.position],
        score_id=entry.score_id(cited.position),
        text=cited.row.text,
        doc_id=entry.doc_id,
        source=entry.source,
        outlet=entry.outlet,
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
