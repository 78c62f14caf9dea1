"""Finding the earlier sentences worth comparing with, and which terms each of them holds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from newsieve.compiled import Bytes, Floats, Ints, allocating, inner, long
from newsieve.compiled.table import get, put
from newsieve.inference.vectors import rarity
from newsieve.novelty.retrieval.index import (
    COUNT,
    PREVIOUS,
    SENTENCE,
    SIGNATURE,
    START,
    Arrays,
    Given,
    pair_key,
    rest_of,
    sentence_key,
)
from newsieve.novelty.retrieval.meanings import Profiles, likeness
from newsieve.novelty.retrieval.ties import tie_figures
from newsieve.text.marking import FLAGS, KEY, PAYLOAD, TOKEN
from newsieve.text.terms import Placing
from newsieve.text.tokens import CAPITALISED, NUMBER, TAG

DEPTH = 8  # occurrences of a term that are followed, latest first, unless a model has its own `depth`
MAX_CANDIDATES = 256
FAMILIAR = 64
COMPANY = 3  # shared terms from which an earlier sentence is about the same thing
# A long context holds most common words by chance. Past LONG terms, an earlier sentence counts only
# if it is recent or plainly related, and a term is seen only as often as those sentences hold it.
LONG = 2200
RECENT = 150  # terms
RELATED = 5  # shared terms; or three that make up half of either sentence, or two that nearly fill it
_SIEVE = 2048

# The query's own columns. SEEN counts a term in the context, up to FAMILIAR, so that no feature keeps
# growing. OCCURRENCES is that count in the whole context, however long. BEST_SHARED is the most that
# a candidate with the term shares.
SEEN, BEST_SHARED, OCCURRENCES = range(5, 8)
# A candidate's columns: its sentence number, its terms' range, and how many of the query's it holds.
NUMBERED, FIRST, END, SHARED = range(4)


class Look(NamedTuple):
    """What features read of a sentence, and an index does not keep."""

    is_english: bool
    boilerplate: float
    standalone: float


class Comparison(NamedTuple):
    """A sentence beside a bounded number of earlier ones. Families read it, and never write to it."""

    rows: Ints  # this and the next six are as in `Given`
    words: int
    placing: Placing
    keyness: float
    figures: Ints
    profiles: Profiles
    meaning: Profiles
    is_english: bool  # this and the next two are as in `Look`
    boilerplate: float
    standalone: float
    ties: Floats  # a row for each figure, as in ties.py
    compared: Ints  # the rows of the index's figures that they were tied to
    query: Ints  # the sentence's distinct terms, in order; CAPITALISED stays on names only
    weights: Floats  # higher for words that are rare in the language
    places: Ints  # hash table from a key to its row of the query
    candidates: Ints
    held: Ints  # [candidate, query row] -> that term's position in `terms`, or -1
    cosines: Floats  # of the sentence's meaning with each candidate's
    terms: Ints  # this and the next five are the index's
    sentences: Ints  # the filled rows, and the one that ends them
    told_figures: Ints
    told_profiles: Profiles
    meanings: Profiles
    centres: Ints
    vectors: NDArray[np.int8]  # by a word's PAYLOAD
    inverse_lengths: Floats  # of the vectors
    closest: int  # the candidate that holds most of the query, the latest among equals; -1 if none
    is_repeat: bool  # `closest` has the very same words


@allocating
def compare(
    index: Arrays, given: Given, look: Look, depth: int, vectors: NDArray[np.int8], inverse_lengths: Floats
) -> Comparison:
    """`index.sentences` has only the filled rows, and the one that ends them."""
    terms, sentences, table, rows = index.terms, index.sentences, index.table, given.rows
    length = long(sentences[-1, START])
    query, places = np.empty((len(rows), 8), np.int32), np.zeros((16 * len(rows), 2), np.int32)
    query = query[: _distinct_terms(rows, query, places)]
    twin = get(table, sentence_key(given.signature))
    is_repeat = twin >= 0 and sentences[terms[twin, SENTENCE], SIGNATURE] == rest_of(given.signature)

    candidates, taken = np.empty((MAX_CANDIDATES, 4), np.int32), np.zeros(2 * MAX_CANDIDATES, np.int32)
    scratch = np.empty((3, len(query)), np.int32)
    opens_with_capital = rows[0, FLAGS] & (CAPITALISED | TAG) == CAPITALISED
    found = _gather(terms, table, query, twin, opens_with_capital, depth, candidates, taken, scratch[0])
    weights = np.empty(len(query))
    for i in range(len(query)):
        query[i, OCCURRENCES] = query[i, SEEN]
        weights[i] = 1.0 if query[i, FLAGS] & NUMBER else rarity(long(query[i, PAYLOAD]))

    found = _sift(terms, sentences, length, query, candidates[:found], np.zeros(_SIEVE, np.uint8))
    held = np.empty((found, len(query)), np.int32)
    kept, closest = _match(terms, length, query, places, candidates, held, scratch)

    related, count = taken, 0
    for c in range(kept):
        related[count] = candidates[c, NUMBERED]
        count += candidates[c, SHARED] > 1
    cosines = np.empty(kept)
    for c in range(kept):
        cosines[c] = likeness(given.meaning, long(0), index.meanings, long(candidates[c, NUMBERED]))
    ties, compared = tie_figures(index, rows, given.placing, given.figures, given.profiles, related[:count])
    if is_repeat:
        closest = 0
    return Comparison(
        rows=rows,
        placing=given.placing,
        keyness=given.keyness,
        figures=given.figures,
        profiles=given.profiles,
        meaning=given.meaning,
        words=given.words,
        is_english=look.is_english,
        boilerplate=look.boilerplate,
        standalone=look.standalone,
        ties=ties,
        compared=compared,
        query=query,
        weights=weights,
        places=places,
        candidates=candidates[:kept],
        held=held,
        cosines=cosines,
        terms=terms,
        sentences=sentences,
        told_figures=index.figures,
        told_profiles=index.profiles,
        meanings=index.meanings,
        centres=index.centres,
        vectors=vectors,
        inverse_lengths=inverse_lengths,
        closest=closest,
        is_repeat=is_repeat,
    )


@inner
def _sift(terms: Ints, sentences: Ints, length: int, query: Ints, candidates: Ints, sieve: Bytes) -> int:
    """Keep the candidates that may count, by an estimate of their shared terms that is never too low.

    Most candidates of a long context fail here, in a loop with no branch to mispredict.
    """
    for i in range(len(query)):
        sieve[query[i, KEY] >> 2 & _SIEVE - 1] = 1
    for c in range(len(candidates)):
        number = candidates[c, NUMBERED]
        candidates[c, FIRST], candidates[c, END] = sentences[number, START], sentences[number + 1, START]
    kept = long(0)
    for c in range(len(candidates)):
        first, end, at_most = long(candidates[c, FIRST]), long(candidates[c, END]), long(0)
        for at in range(first, end if length > LONG else first):
            at_most += sieve[terms[np.uint64(at), KEY] >> 2 & _SIEVE - 1]
        candidates[kept, NUMBERED] = candidates[c, NUMBERED]
        candidates[kept, FIRST], candidates[kept, END] = first, end
        kept += _counts(at_most, len(query), first, end, length)
    return kept


@inner
def _match(
    terms: Ints,
    length: int,
    query: Ints,
    places: Ints,
    candidates: Ints,
    held: Ints,
    scratch: Ints,
) -> tuple[int, int]:
    """Move the candidates that count to the front. Returns how many there are, and the closest."""
    kept, closest = long(0), long(-1)
    hits, positions, last_hit_by = scratch[0], scratch[1], scratch[2]
    for i in range(len(query)):
        last_hit_by[i] = -1
        query[i, BEST_SHARED] = 0
        query[i, SEEN] *= length <= LONG
    for c in range(len(held)):
        number, first, end = candidates[c, NUMBERED], long(candidates[c, FIRST]), long(candidates[c, END])
        shared = long(0)
        for at in range(first, end):
            i = get(places, long(terms[at, KEY]))
            if i >= 0 and last_hit_by[i] != c:
                hits[shared], positions[shared], last_hit_by[i] = i, at, c
                shared += 1
        if not shared or not _counts(shared, len(query), first, end, length):
            continue
        candidates[kept, NUMBERED], candidates[kept, SHARED] = number, shared
        candidates[kept, FIRST], candidates[kept, END] = first, end
        for i in range(len(query)):
            held[kept, i] = -1
        for hit in range(shared):
            i = long(hits[hit])
            held[kept, i] = positions[hit]
            query[i, BEST_SHARED] = max(query[i, BEST_SHARED], shared)
            query[i, SEEN] += length > LONG
        if closest < 0 or is_better(candidates, kept, shared, closest, long(candidates[closest, SHARED])):
            closest = kept
        kept += 1
    return kept, closest


@inner
def _counts(shared: int, query_length: int, first: int, end: int, length: int) -> bool:
    shorter = min(query_length, max(end - first, 3))
    is_related = (shared >= RELATED) | (2 * shared >= shorter) & (shared > 2) | (3 * shared >= 2 * shorter)
    return (length <= LONG) | (length - first <= RECENT) | is_related


@inner
def is_better(candidates: Ints, one: int, its_count: int, other: int, their_count: int) -> bool:
    if its_count != their_count:
        return its_count > their_count
    return bool(candidates[one, NUMBERED] > candidates[other, NUMBERED])


@inner
def _distinct_terms(rows: Ints, query: Ints, places: Ints) -> int:
    count = words = capitals = long(0)
    for row in range(len(rows)):
        if get(places, long(rows[row, KEY])) < 0:
            put(places, long(rows[row, KEY]), count)
            for column in range(TOKEN + 1):
                query[count, column] = rows[row, column]
            count += 1
            words += not rows[row, FLAGS] & NUMBER
            capitals += rows[row, FLAGS] & CAPITALISED != 0
    for i in range(count):
        # A capital says nothing in a headline or a tag, nor at the start unless another follows.
        opens = i == 0 and not (count > 1 and query[1, FLAGS] & CAPITALISED)
        if query[i, FLAGS] & TAG or (query[i, PAYLOAD] >= 0 and (opens or capitals > 0.85 * words)):
            query[i, FLAGS] &= ~CAPITALISED
    return count


@inner
def _gather(
    terms: Ints,
    table: Ints,
    query: Ints,
    twin: int,
    opens_with_capital: bool,
    depth: int,
    candidates: Ints,
    taken: Ints,
    next_at: Ints,
) -> int:
    """The twin first; then the latest sentences with each term, and with each pair of neighbours."""
    count = _take(candidates, taken, long(0), terms, twin)
    followed = max(1, min(depth, MAX_CANDIDATES // len(query) - 1))
    for i in range(len(query)):
        key = long(query[i, KEY])
        if i:
            count = _take(candidates, taken, count, terms, get(table, pair_key(long(query[i - 1, KEY]), key)))
        at = get(table, key)
        if i == 0 and at > 0 and terms[at - 1, SENTENCE] == terms[at, SENTENCE] and opens_with_capital:
            query[i, FLAGS] |= terms[at, FLAGS] & CAPITALISED  # it had one in mid-sentence too
        query[i, SEEN] = min(terms[at, COUNT], FAMILIAR) if at >= 0 else 0
        next_at[i] = at
    for _ in range(followed):  # a step along every chain in turn, so that their memory reads overlap
        for i in range(len(query)):
            if next_at[i] >= 0:
                count = _take(candidates, taken, count, terms, long(next_at[i]))
                next_at[i] = terms[next_at[i], PREVIOUS]
    return count


@inner
def _take(candidates: Ints, taken: Ints, count: int, terms: Ints, at: int) -> int:
    if at < 0 or count == MAX_CANDIDATES:
        return count
    number = terms[at, SENTENCE]
    slot = number % (2 * MAX_CANDIDATES)
    while taken[slot]:
        if taken[slot] == number + 1:
            return count
        slot = (slot + 1) % (2 * MAX_CANDIDATES)
    taken[slot] = number + 1
    candidates[count, NUMBERED] = number
    return count + 1
