"""The sentence beside each of the few that it most likely retells or denies."""

import math
from typing import NamedTuple

import numpy as np

from newsieve.compiled import Floats, Ints, allocating, double, inner, long
from newsieve.compiled.table import get
from newsieve.inference.vectors import cosine_of, rarity
from newsieve.novelty.features.family import PairFamily, few
from newsieve.novelty.retrieval.comparison import END, FIRST, NUMBERED, OCCURRENCES, SHARED, Comparison
from newsieve.novelty.retrieval.index import COUNT, KEYNESS, LEAD, PLACE, START, STOPS, is_same_article
from newsieve.novelty.retrieval.ranking import rank
from newsieve.novelty.retrieval.subjects import fate_of
from newsieve.text.marking import FLAGS, KEY, MARKS, PAYLOAD
from newsieve.text.tokens import (
    BALKS,
    CAPITALISED,
    DENIAL,
    FALLING,
    FATE,
    NEGATED,
    NEGATION,
    NUMBER,
    RISING,
    UNSURE,
)

SLOTS = 4
_LEAST_FIT, _LEAST_OF_BEST = (
    0.55,
    0.6,
)  # for any slot but the first. Below these, one link in thirty is found.
_FIRST_USE = 1.5  # what a term weighs in the sentence that was first to use it
_UNRELATED, _REWORDING = 0.2, 0.6  # cosines of two words
_MOST_REWORDED = 12  # words of either sentence that are looked for in the other
_DENIES = NEGATION | DENIAL | BALKS


class Columns(NamedTuple):
    """Names that start with "its" are of the earlier sentence."""

    back: float
    fit: float  # by which the slots are chosen
    behind_best: float
    cosine: float
    shared: float
    held_share: float
    held_weight: float  # the same, with terms that are rare in the language and the topic counting most
    first_use_weight: float  # the same, of the terms that it was first to use
    reworded_weight: float  # the same, of the terms that it has a like word for
    in_order: float
    reinflected: float  # shared terms in another form. A passive has some, and reversed roles need none.
    stop_words_added: float  # likewise
    stop_words_dropped: float
    its_held_share: float
    its_held_weight: float
    its_reworded_weight: float
    its_length: float
    its_unseen_share: float  # when it came
    its_keyness: float
    its_is_first: float
    its_is_lead: float
    is_own: float  # in the same article
    distance: float
    numbers_held: float
    numbers_added: float
    numbers_dropped: float
    names_held: float
    names_added: float
    names_dropped: float
    words_added: float  # that are neither names, numbers nor denials
    words_dropped: float
    opening_added: float  # the terms before the first that it holds: often who is spoken of
    opening_dropped: float
    swapped: float  # places where each has a word of its own, beside one that both have
    names_swapped: float
    fate_held: float
    fate_clash: float
    negated: float  # shared terms that only this one negates
    its_negated: float
    has_happened: float  # shared words that it only foresaw: "may resign", then "has resigned"
    is_foreseen: float  # and the reverse
    denials_added: float
    denials_dropped: float
    after_denial_held: float  # the share of the three terms after either's denial that the other has
    before_denial_held: float  # likewise of all before it
    turned: float  # from rising to falling, or back


_WIDTH = len(Columns._fields)


@allocating
def measure(it: Comparison, out: Floats) -> None:
    n, total = len(it.query), 0.0
    weights = np.empty(n)
    for i in range(n):
        weights[i] = it.weights[i] / math.sqrt(math.sqrt(1 + long(it.query[i, OCCURRENCES])))
        total += weights[i]
    for i in range(n):
        weights[i] /= total
    fits, chosen = np.zeros(SLOTS), np.zeros((SLOTS, 2), np.int32)
    for c in range(len(it.candidates)):
        if 3 * it.candidates[c, SHARED] >= it.candidates[it.closest, SHARED] or it.cosines[c] > 0.5:
            rank(fits, chosen, _fit(it, c, weights), c, long(0))
    reworded = np.empty(n)
    for slot in range(SLOTS):
        if fits[slot] > (max(_LEAST_FIT, _LEAST_OF_BEST * fits[0]) if slot else 0):
            values = _pair(it, long(chosen[slot, 0]), weights, fits[slot], fits[0], reworded)
            for column in range(_WIDTH):
                out[slot * _WIDTH + column] = values[column]


@inner
def _fit(it: Comparison, c: int, weights: Floats) -> float:
    held = 0.0
    for i in range(len(weights)):
        if it.held[c, i] >= 0:
            held += weights[i] * (_FIRST_USE if it.terms[it.held[c, i], COUNT] == 1 else 1.0)
    length = it.candidates[c, END] - it.candidates[c, FIRST]
    return float(held + 0.5 * max(it.cosines[c], 0.0) + 0.2 * it.candidates[c, SHARED] / length)


@inner
def _pair(it: Comparison, c: int, weights: Floats, fit: float, best: float, reworded: Floats) -> Columns:
    n, held, number = len(it.query), it.held[c], long(it.candidates[c, NUMBERED])
    first, end, shared = long(it.candidates[c, FIRST]), long(it.candidates[c, END]), it.candidates[c, SHARED]

    its_weight = its_held = its_reworded = 0.0
    unseen = numbers_dropped = names_dropped = words_dropped = denials_dropped = dropped_flags = long(0)
    its_fates, opening_dropped, looked_for = long(0), long(-1), long(0)
    for i in range(n):
        reworded[i] = 0.0
    for at in range(first, end):
        flags = long(it.terms[at, FLAGS])
        row = long(-1) if flags & NUMBER else long(it.terms[at, PAYLOAD])
        weight = rarity(row) / math.sqrt(math.sqrt(double(it.terms[at, COUNT])))
        its_weight, its_fates = its_weight + weight, its_fates | _fate_bit(flags)
        unseen += it.terms[at, COUNT] == 1
        if get(it.places, long(it.terms[at, KEY])) >= 0:
            its_held += weight
            opening_dropped = at - first if opening_dropped < 0 else opening_dropped
            continue
        dropped_flags |= flags
        numbers_dropped += flags & NUMBER != 0
        names_dropped += flags & CAPITALISED != 0
        denials_dropped += flags & _DENIES != 0
        words_dropped += flags & (NUMBER | CAPITALISED | _DENIES) == 0
        if row >= 0 and looked_for < _MOST_REWORDED:
            its_reworded += weight * _reword(it, held, row, reworded)
            looked_for += 1

    held_weight = first_use = reworded_weight = 0.0
    in_order = numbers_held = numbers_added = names_held = names_added = words_added = long(0)
    swapped = names_swapped = negated = its_negated = denials_added = added_flags = fates = long(0)
    opening_added = long(-1)
    reinflected = has_happened = is_foreseen = long(0)
    for i in range(n):
        flags, at = long(it.query[i, FLAGS]), long(held[i])
        fates |= _fate_bit(flags)
        if at >= 0:
            held_weight += weights[i]
            first_use += weights[i] if it.terms[at, COUNT] == 1 else 0.0
            in_order += i > 0 and held[i - 1] >= 0 and held[i - 1] == at - 1
            reinflected += it.query[i, PAYLOAD] != it.terms[at, PAYLOAD]
            numbers_held += flags & NUMBER != 0
            unsure = (flags ^ it.terms[at, FLAGS]) & UNSURE if not flags & NUMBER else 0
            has_happened += unsure & ~flags != 0
            is_foreseen += unsure & flags != 0
            names_held += flags & CAPITALISED != 0
            negated += it.query[i, MARKS] & ~it.terms[at, MARKS] & NEGATED
            its_negated += ~it.query[i, MARKS] & it.terms[at, MARKS] & NEGATED
            opening_added = i if opening_added < 0 else opening_added
            continue
        reworded_weight, added_flags = reworded_weight + weights[i] * reworded[i], added_flags | flags
        numbers_added += flags & NUMBER != 0
        names_added += flags & CAPITALISED != 0
        denials_added += flags & _DENIES != 0
        words_added += flags & (NUMBER | CAPITALISED | _DENIES) == 0
        if not flags & _DENIES and _has_taken_a_place(it, held, i, first, end):
            swapped, names_swapped = swapped + 1, names_swapped + (flags & CAPITALISED != 0)

    stops = it.words - len(it.rows) - long(it.sentences[number, STOPS])
    after, before = _around_denial(it, held, first, end)
    place, length = it.sentences[number, PLACE], end - first
    rose, fell = (
        added_flags & RISING and dropped_flags & FALLING,
        added_flags & FALLING and dropped_flags & RISING,
    )
    return Columns(
        back=float(len(it.sentences) - 1 - number),
        fit=fit,
        behind_best=best - fit,
        cosine=it.cosines[c],
        shared=math.log1p(shared),
        held_share=shared / n,
        held_weight=held_weight,
        first_use_weight=first_use,
        reworded_weight=reworded_weight,
        in_order=in_order / max(n - 1, 1),
        reinflected=few(reinflected, 3),
        stop_words_added=few(max(stops, 0), 3),
        stop_words_dropped=few(max(-stops, 0), 3),
        its_held_share=shared / length,
        its_held_weight=its_held / its_weight,
        its_reworded_weight=its_reworded / its_weight,
        its_length=math.log(length),
        its_unseen_share=unseen / length,
        its_keyness=it.sentences[number, KEYNESS] / 1000,
        its_is_first=few(place == 0, 1),
        its_is_lead=few((place > 0) & (place <= LEAD), 1),
        is_own=few(is_same_article(it.sentences, number, it.placing), 1),
        distance=math.log1p(min(it.sentences[-1, START] - end, 2000)),
        numbers_held=few(numbers_held, 3),
        numbers_added=few(numbers_added, 3),
        numbers_dropped=few(numbers_dropped, 3),
        names_held=few(names_held, 5),
        names_added=few(names_added, 4),
        names_dropped=few(names_dropped, 4),
        words_added=few(words_added, 10),
        words_dropped=few(words_dropped, 10),
        opening_added=few(opening_added, 3),
        opening_dropped=few(opening_dropped, 3),
        swapped=few(swapped, 2),
        names_swapped=few(names_swapped, 1),
        fate_held=few(fates & its_fates != 0, 1),
        fate_clash=few((fates & ~its_fates != 0) & (its_fates & ~fates != 0), 1),
        negated=few(negated, 1),
        its_negated=few(its_negated, 1),
        has_happened=few(has_happened, 1),
        is_foreseen=few(is_foreseen, 1),
        denials_added=few(denials_added, 2),
        denials_dropped=few(denials_dropped, 2),
        after_denial_held=after,
        before_denial_held=before,
        turned=few((rose | fell) != 0, 1),
    )


@inner
def _fate_bit(flags: int) -> int:
    return long(1) << fate_of(flags) if flags & FATE else long(0)


@inner
def _reword(it: Comparison, held: Ints, row: int, reworded: Floats) -> float:
    """How well an added word stands for a dropped one. It raises each added word's `reworded` likewise."""
    best, looked_at = 0.0, long(0)
    for i in range(len(held)):
        if held[i] < 0 and it.query[i, PAYLOAD] >= 0 and not it.query[i, FLAGS] & (NUMBER | CAPITALISED):
            cosine = cosine_of(it.vectors, it.inverse_lengths, row, long(it.query[i, PAYLOAD]))
            alike = min(1.0, max(0.0, (cosine - _UNRELATED) / (_REWORDING - _UNRELATED)))
            best, reworded[i], looked_at = max(best, alike), max(reworded[i], alike), looked_at + 1
            if looked_at == _MOST_REWORDED:
                break
    return best


@inner
def _has_taken_a_place(it: Comparison, held: Ints, i: int, first: int, end: int) -> bool:
    """Whether an added term has a neighbour which, in the other sentence, has a dropped term on that side."""
    for step in (-1, 1):
        if 0 <= i + step < len(held) and held[i + step] >= 0:
            at = long(held[i + step]) - step
            is_word = first <= at < end and not it.terms[at, FLAGS] & _DENIES
            if is_word and get(it.places, long(it.terms[at, KEY])) < 0:
                return True
    return False


@inner
def _around_denial(it: Comparison, held: Ints, first: int, end: int) -> tuple[float, float]:
    """Of the first denial that only one has: how much after it, and before it, the other has too."""
    after = before = long(0)
    for i in range(len(held)):
        if held[i] < 0 and it.query[i, FLAGS] & _DENIES:
            last = min(i + 4, len(held))
            for near in range(i + 1, last):
                after += held[near] >= 0
            return _shares(after, last - i - 1, before, i)
        before += held[i] >= 0
    before = long(0)
    for at in range(first, end):
        is_held = get(it.places, long(it.terms[at, KEY])) >= 0
        if not is_held and it.terms[at, FLAGS] & _DENIES:
            last = min(at + 4, end)
            for near in range(at + 1, last):
                after += get(it.places, long(it.terms[near, KEY])) >= 0
            return _shares(after, last - at - 1, before, at - first)
        before += is_held
    return 0.0, 0.0


@inner
def _shares(after: int, of_after: int, before: int, of_before: int) -> tuple[float, float]:
    return after / of_after if of_after else 1.0, before / of_before if of_before else 1.0


class Sources(PairFamily):
    columns, slots, pointers = Columns._fields, SLOTS, 1
    measure = staticmethod(measure)
