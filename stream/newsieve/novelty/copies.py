"""Whether an article is nearly a copy of an earlier one, as an agency's text is."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from newsieve.novelty.recall import Recall
from newsieve.state.entries import Citation, Entry, ScoredRow, Tally

_MOST_NEW = 0.4  # of its sentences
_COPIED, _FROM_ONE = 0.75, 0.4  # of its text: from any earlier articles, and from the one that is named
_SAME_TERMS, _SAME_WORDING = 0.8, 0.75  # of a sentence's terms, and of its pairs of words
_PIECES = re.compile(r"[\u3040-\u9fff\u0e00-\u0eff]|\w+")  # words, or characters where none are spaced


def original_of(recall: Recall, entry: Entry, rows: Sequence[ScoredRow], tally: Tally) -> str | None:
    """`rows` are an article event's, kept ones included. An article of sentence events is looked up."""
    if tally.novel_sentences > _MOST_NEW * tally.sentences:
        return None
    told = [
        row
        for row in (rows if entry.is_article else _rows_so_far(recall, entry, tally))
        if row.kind != "boilerplate"
    ]
    size = sum([len(row.text) for row in told])
    near = [row for row in told if row.closest and row.closest.similarity >= _SAME_TERMS]
    if sum(len(row.text) for row in near) < _COPIED * size:
        return None
    copied, votes = 0, Counter[str]()
    for row in near:
        if row.closest and _is_copy(row.text, row.closest):
            first = recall.ledger.first_of(row.related)
            names = dict.fromkeys([first and first.origin.doc_id, row.closest.doc_id])
            others = [name for name in names if isinstance(name, str) and name != entry.doc_id]
            copied += len(row.text) * bool(others)
            votes.update(dict.fromkeys(others, len(row.text)))
    most = max(votes.values(), default=0)
    if copied < _COPIED * size or most < _FROM_ONE * size:
        return None
    return next(
        (name for name, count in votes.items() if count >= _COPIED * most), None
    )  # first tellers first


def _rows_so_far(recall: Recall, entry: Entry, tally: Tally) -> Iterator[ScoredRow]:
    """Other articles' sentences may have come between them."""
    yield from entry.scored_rows
    nearby = recall.ledger.since(entry.seq - 8 * tally.sentences)[: -1 if entry.op == "score" else None]
    own = [each for each in nearby if each and each.origin.doc_id == entry.doc_id and each.is_live]
    for telling in own[max(len(own) - tally.sentences + 1, 0) :] if entry.doc_id else ():
        if isinstance(row := recall.cite(telling.seq).row, ScoredRow):
            yield row


def _is_copy(text: str, closest: Citation) -> bool:
    if text == closest.text:
        return True
    own, its = (set(pairwise(_PIECES.findall(each.casefold()))) for each in (text, closest.text))
    return len(own & its) >= _SAME_WORDING * max(len(own), 1)
