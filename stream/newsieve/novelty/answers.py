"""Completing an entry once its verdicts are known: kinds, facts, developments and the article's score."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from newsieve.contract.outputs import Kind
from newsieve.facts.gists import Gist
from newsieve.facts.tellings import Origin, Telling
from newsieve.novelty.alerts import AlertRules, fire
from newsieve.novelty.changed_figures import changed_figure
from newsieve.novelty.changing.states import states_in
from newsieve.novelty.changing.tolls import tolls_in
from newsieve.novelty.citations import Citations
from newsieve.novelty.copies import original_of
from newsieve.novelty.features.evidence import Evidence
from newsieve.novelty.judges.claims import RETELLS
from newsieve.novelty.judges.judge import Verdict
from newsieve.novelty.recall import Recall
from newsieve.novelty.succession.case import Case, Claim, Ruling
from newsieve.novelty.succession.claims import may_be_a_twin
from newsieve.novelty.succession.ruling import rule
from newsieve.novelty.topic import Topic
from newsieve.state.entries import (
    NEWS,
    POINTS,
    ArticleScore,
    Citation,
    Entry,
    RevisedSentence,
    Row,
    ScoredRow,
    Tally,
)
from newsieve.state.versions import Kept, kept_rows
from newsieve.text.terms import Sentence
from newsieve.text.tokens import FATE, NEGATION, NUMBER

_NO_TALLY = Tally()
_SECOND_HAND = 0.88  # what is left of a link's chance if it leads to a retelling, whose own link may be wrong
_CLOSE = 0.5  # the share of its terms that the closest must hold, to be about the same thing
_TWIN = 0.8  # and to differ in no more than a figure
_NOTED = 0.3  # the `importance` from which its states are noted
_CORRECTED, _OUTDATED = 0.9, 0.1  # the scores that a rule gives, where it overrules the judge
_LITTLE_ELSE = 3  # new words beside an old figure, past which the sentence is news all the same


class Draft(Struct, gc=False):
    """An entry that waits for its verdicts."""

    topic: Topic
    offset: int
    entry: Entry
    sentences: list[Sentence]  # one for each row
    measured: list[Evidence]
    time: str | int | float | None  # when its rows were written, if the event says
    earlier: int | None = None  # the offset of the latest entry of the same article

    def tally_so_far(self) -> Tally:
        """An article starts over when its index does not rise."""
        topic, index = self.topic, self.entry.index
        if self.earlier is None or self.earlier < topic.offsets[0] or index == 0:
            return _NO_TALLY
        earlier = topic.entry_at(self.earlier)
        last = (earlier.doc_length or 0) - 1 if earlier.is_article else earlier.index
        return (
            earlier.tally if earlier.tally and (index is None or last is None or index > last) else _NO_TALLY
        )


class Answers:
    """Completes one batch's entries, in order. `empty` is the kind of a sentence that says nothing."""

    def __init__(
        self,
        verdicts: Iterator[Verdict],
        citations: Citations,
        threshold: float,
        empty: Kind,
        rules: AlertRules,
    ) -> None:
        self._verdicts, self._citations = verdicts, citations
        self._threshold, self._empty, self._rules = threshold, empty, rules
        self._gists = defaultdict[Topic, dict[int, Gist]](dict)

    def complete(self, draft: Draft) -> Kept | None:
        """Returns the answers for the sentences that it keeps."""
        entry, topic, ledger = draft.entry, draft.topic, draft.topic.ledger
        if entry.op == "seed":
            ledger.take(entry)
            return None
        recall, origin = Recall(topic, entry, self._citations, self._gists[topic]), ledger.begin(entry)
        is_remembered, may_fire = entry.op == "score", self._rules.sources == 1 or ledger.ends_in_a_merge()
        for position in range(len(entry.rows)):
            row = entry.rows[position] = self._scored(draft, position, recall, origin)
            if is_remembered:
                ledger.add(entry, position)
                may_fire = may_fire or bool(row.related or row.confirms)
        if entry.drops:
            ledger.drop(entry)
        if may_fire and is_remembered and not entry.merged_from:
            fire(self._rules, recall, entry)
        kept = kept_rows(entry, recall.cite) if entry.version else None
        if entry.is_article or entry.doc_id is not None or entry.doc_length:
            self._sum_up(draft, recall, kept)
        return kept

    def _sum_up(self, draft: Draft, recall: Recall, kept: Kept | None) -> None:
        entry, rows, tally = draft.entry, draft.entry.scored_rows, draft.tally_so_far()
        if kept:
            rows = [kept.get(place) or rows[seq - entry.seq] for place, seq in enumerate(entry.seqs())]
        in_article = entry.is_article or entry.doc_id is not None
        for seq, row in zip(entry.seqs(), rows, strict=True) if kept else enumerate(rows, entry.seq):
            tally = tally.counting(row, seq)
            row.doc_score = tally.mean if in_article else None
        if entry.doc_id is not None:
            entry.tally = tally
        if entry.is_article or (entry.index is not None and entry.index + 1 == entry.doc_length):
            top = self._citations.cite(draft.topic, entry, tally.best_seq) if tally.sentences else None
            entry.document = ArticleScore(
                score=tally.mean if rows else 0.0,
                max_score=max(tally.best, 0) / POINTS,
                top_sentence=top.row.text if top else None,
                sentences=tally.sentences,
                novel_sentences=tally.novel_sentences,
                duplicate_of=original_of(recall, entry, rows, tally),
            )

    def _scored(self, draft: Draft, position: int, recall: Recall, origin: Origin) -> ScoredRow:
        evidence, sentence, ledger = draft.measured[position], draft.sentences[position], recall.ledger
        verdict = _of_nothing(evidence) if evidence.is_empty else next(self._verdicts)
        score = verdict.score if evidence.certain is None else evidence.certain
        row = ScoredRow(
            draft.entry.rows[position].text,
            score=score,
            novel=score > self._threshold,
            new_terms=evidence.new_terms,
            closest=None
            if evidence.closest is None
            else _closest(recall, evidence.closest, evidence.similarity),
            doc_score=None,
            kind="new" if score > NEWS else "repeat",
            changes=(),
            related=None,
            development=None,
            importance=verdict.importance,
            standalone=verdict.standalone,
        )
        if evidence.is_empty or (verdict.is_junk and score <= NEWS):
            row.kind = self._empty if evidence.is_empty else "boilerplate"
            return row

        closest = ledger.at(evidence.closest) if evidence.similarity >= _CLOSE else None
        claims, retold = [], None
        if score <= NEWS:  # a copy tells just what the original did
            retold = closest if evidence.certain is not None else _retold(recall, verdict)
            if evidence.certain is not None and closest:
                _weigh_as(recall.cite(closest.seq).row, row)
        elif verdict.changes or verdict.denies is not None:
            claims = _claims(recall, sentence, verdict)
        tolls = tolls_in(sentence) if sentence.flags & FATE and sentence.flags & (NUMBER | NEGATION) else ()
        states = states_in(sentence) if verdict.importance is None or verdict.importance >= _NOTED else ()
        is_twin = (
            score > NEWS and evidence.similarity >= _TWIN and sentence.flags & NUMBER and may_be_a_twin(row)
        )
        if claims or tolls or states or is_twin or draft.entry.drops or ledger.may_change(retold or closest):
            case = Case(recall, draft.entry, position, origin, draft.time, sentence, row)
            self._apply(ruling := rule(case, tolls, states, claims, retold, closest), row, recall)
            retold = ruling.retold
            if (tolls or states) and draft.entry.op == "score":
                recall.note(draft.entry.seq + position, tolls, states)
        if row.kind == "repeat" and retold and retold.fact:
            row.related, row.is_stand_in = retold.fact, not ledger.is_told(retold.fact)
        if (verdict.confirms or row.readings) and row.kind in ("new", "repeat"):
            row.confirms = _confirmed(recall, verdict, row)
        return row

    def _apply(self, ruling: Ruling, row: ScoredRow, recall: Recall) -> None:
        """A rule alone changes what stands. It changes the kind only for a correction, or for old news.

        The papers' models and older ones, which give no `importance`, keep their own scores and kinds.
        """
        row.readings, may_overrule = ruling.readings or (), row.importance is not None
        is_ruled = may_overrule and (ruling.is_correction or row.kind == "repeat")
        if ruling.superseded and row.kind == "repeat" and not may_overrule:
            ruling.retold = None
        elif claims := ruling.superseded if is_ruled else ruling.claims:
            changes = [each.change for each in claims if each.change]
            row.changes = sorted(changes, key=lambda change: row.text.find(change.now)) or ()
            row.kind = "update" if changes or ruling.is_correction else "denial"
            row.related = claims[0].telling.fact if ruling.superseded else None
            row.score = row.score if row.score > NEWS else _CORRECTED
            cited = recall.cite(claims[0].telling.seq)
            earlier, its_id = cited.entry, cited.entry.score_id(cited.position)
            row.revises = RevisedSentence(its_id, earlier.doc_id, cited.row.text, earlier.source, earlier.url)
        elif may_overrule and (ruling.is_late or ruling.is_stale):
            words = sum(not term[0].isdigit() for term in row.new_terms)
            is_retelling = words <= 1 and row.closest and row.closest.similarity > _CLOSE
            if is_retelling or (ruling.is_late and words <= _LITTLE_ELSE):
                row.kind, row.score = "repeat", min(row.score, _OUTDATED)
        elif may_overrule and ruling.is_news and row.kind == "repeat":
            row.kind, row.score = "new", _CORRECTED
        row.novel = row.score > self._threshold


def _of_nothing(evidence: Evidence) -> Verdict:
    """Boilerplate tells no fact, and is nothing to quote. A model that judges neither leaves them null."""
    return Verdict(0.0) if evidence.standalone is None else Verdict(0.0, 0.0, 0.0)


def _weigh_as(original: Row, copy: ScoredRow) -> None:
    """The judge takes what is often told to matter, but an agency's copy carries every detail with it."""
    if isinstance(original, ScoredRow) and original.importance is not None and copy.importance is not None:
        copy.importance = min(copy.importance, original.importance)


def _closest(recall: Recall, seq: int, similarity: float) -> Citation:
    cited = recall.cite(seq)
    entry, share = cited.entry, int(similarity * POINTS + 0.5) / POINTS
    return Citation(
        entry.score_id(cited.position), entry.doc_id, cited.row.text, share, entry.source, entry.url
    )


def _retold(recall: Recall, verdict: Verdict) -> Telling | None:
    """The sentence that a repeat surely retells."""
    best, most = None, RETELLS
    for seq, chance in verdict.retells:
        if (telling := recall.ledger.at(seq)) and telling.fact:
            chance *= 1 if recall.ledger.first_seq(telling.fact) == seq else _SECOND_HAND
            if chance > most:
                best, most = telling, chance
    return best


def _claims(recall: Recall, sentence: Sentence, verdict: Verdict) -> list[Claim]:
    """The surest first. A figure replaces only one, and is replaced by only one."""
    claims: dict[int, Claim] = {}
    for seq, was, now in verdict.changes:
        if now not in claims and (telling := recall.ledger.at(seq)):
            change = changed_figure(recall.sentence(telling), was, sentence, now)
            others = [each.change for each in claims.values() if each.change]
            if change and all(change.was != other.was and change.now != other.now for other in others):
                claims[now] = Claim(telling, change)
    denied = None if claims else recall.ledger.at(verdict.denies)
    return [Claim(denied)] if denied else list(claims.values())


def _confirmed(recall: Recall, verdict: Verdict, row: ScoredRow) -> Sequence[str]:
    """The other facts that it tells: those that it retells in part, and any update whose figure it gives."""
    ledger = recall.ledger
    sides = {each.fate: each.value for each in row.readings if each.fate < 0}
    told = [
        each
        for each in ledger.live(verdict.confirms)
        if all(sides.get(its.fate, its.value) == its.value for its in each.readings)
    ]
    for reading in row.readings:
        told += [each for each, its in ledger.current(reading.thing)[:1] if its.rank == reading.rank > 0]
    return list(dict.fromkeys(each.fact for each in told if each.fact and each.fact != row.related)) or ()
