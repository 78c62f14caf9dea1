"""Each of the sentence's figures beside the earlier ones that it most likely replaces.

A figure replaces another only if it counts the same things, with the same fate, of the same people or place,
in the same event. Each of those has its columns. Ages, years, phone numbers and counters replace
nothing.
"""

import math
from typing import NamedTuple

import numpy as np

from newsieve.compiled import Floats, Ints, allocating, inner, long
from newsieve.compiled.table import get
from newsieve.inference.vectors import cosine_of, rarity
from newsieve.novelty.features.family import PairFamily, few
from newsieve.novelty.features.news.openings import compare_openings
from newsieve.novelty.retrieval.comparison import OCCURRENCES, Comparison
from newsieve.novelty.retrieval.figures import (
    AGE,
    AMOUNT,
    BEFELL,
    DAY,
    LABEL,
    MEASURE,
    NOUN,
    QUANTITY,
    SORT,
    TERM,
    YEAR,
    rounds,
    value_of,
)
from newsieve.novelty.retrieval.index import (
    COUNT,
    FIGURES,
    KEYNESS,
    SENTENCE,
    START,
    find_term,
    is_same_article,
)
from newsieve.novelty.retrieval.meanings import likeness
from newsieve.novelty.retrieval.ranking import rank
from newsieve.novelty.retrieval.subjects import is_no_count
from newsieve.novelty.retrieval.ties import GIVEN, ROUNDED, is_comparable, is_given_for_fate
from newsieve.text.lang.fates import DEAD, INJURED
from newsieve.text.marking import FLAGS, KEY, MARKS, PAYLOAD
from newsieve.text.tokens import (
    APART,
    CAPITALISED,
    CURRENCY,
    FALLING,
    FATE,
    FROM,
    MONTH,
    NEW_CLAUSE,
    NUMBER,
    ORDINAL,
    OVER,
    PARTLY,
    RISING,
    SPELLED,
    TO,
    UNDER,
)

SLOTS = 3
_MOST_FIGURES = 8  # of a sentence, that are tried
_LEAST_ALIKE, _LEAST_FIT = 0.25, 0.3
_NEAR = 3  # terms on either side of a figure


class Columns(NamedTuple):
    """Names that start with "its" are of the earlier figure, or of its sentence."""

    back: float
    its_figure: float  # among its sentence's, from 0
    figure: float
    fit: float  # by which the slots are chosen
    behind_best: float  # of those for the same figure
    likeness: float  # of the words around the two
    given: float  # how well an earlier telling of this very value fits it
    given_for_fate: float  # there is one with its fate
    is_unseen: float
    rounded: float
    rounds_it: float
    is_rounded_by_it: float
    size: float
    is_small: float
    is_spelled: float
    is_round: float
    is_rank: float
    is_money: float
    has_unit: float
    is_day: float
    is_label: float
    is_least: float  # "at least", "more than"
    is_about: float
    follows_to: float
    follows_from: float
    follows_turn: float  # "rose", "cut"
    opens_clause: float
    its_is_small: float
    its_is_least: float
    apart_by: float  # the logarithm of their ratio, without its sign
    is_higher: float
    is_dead: float
    is_injured: float
    has_fate: float
    same_fate: float
    same_far_fate: float
    other_fate: float
    one_fate: float  # only one of them has one
    same_noun: float
    like_noun: float
    other_noun: float
    same_before: float  # the term before each
    near_held: float  # the share of the words near this figure that the other sentence has
    its_near_held: float
    near_swapped: float  # each has words near its figure that the other lacks: how unlike those are
    is_twin: float  # but for numbers, the two have the same terms in the same places
    is_twin_of_another: float  # but for one or two words too, so it may tell the same of someone else
    near_names_added: float
    near_names_dropped: float
    names_added: float
    names_dropped: float
    names_swapped: float
    names_held: float
    held_share: float
    its_held_share: float
    cosine: float
    figures_held: float
    figures: float
    its_figures: float
    is_restated: float  # this sentence gives the earlier value too
    is_left_behind: float  # and after "from"
    it_has_both: float  # the earlier sentence gives this value too
    has_larger: float  # this sentence has a larger figure with the same fate, of which this may be a part
    it_has_larger: float
    is_apart: float  # "another", "separate", "last year"
    its_is_apart: float
    is_part: float  # "including", "of them"
    its_is_part: float
    dated_apart: float  # only one has this year or month
    openings_alike: (
        float  # the cosine of their articles' first sentences, which say who and what they are about
    )
    opening_names_added: float
    opening_names_dropped: float
    opening_names_held: float
    is_own: float  # in the same article
    distance: float
    its_tellings: float
    values: float  # other values that fit this figure about as well
    its_keyness: float


_WIDTH = len(Columns._fields)


@allocating
def measure(it: Comparison, out: Floats) -> None:
    if it.is_repeat or not len(it.compared):
        return
    fits, chosen = np.zeros(SLOTS), np.zeros((SLOTS, 2), np.int32)
    best, values = np.zeros(_MOST_FIGURES), np.zeros(_MOST_FIGURES, np.int32)
    for f in range(min(len(it.figures), _MOST_FIGURES)):
        sort = it.figures[f, SORT]
        if sort in (AGE, YEAR) or is_no_count(it.rows, long(it.figures[f, TERM])):
            continue
        key, told = it.rows[it.figures[f, TERM], KEY], 0.5 * max(it.ties[f, GIVEN], 0.0)
        for c in range(len(it.compared)):
            other = long(it.compared[c])
            if not is_comparable(it.figures, f, it.told_figures, other):
                continue
            fit = likeness(it.profiles, f, it.told_profiles, other) + _agreement(
                it.figures, f, it.told_figures, other
            )
            if fit > _LEAST_ALIKE and it.terms[it.told_figures[other, TERM], KEY] != key:
                fit += _nearness(it, f, other)
                best[f] = max(best[f], fit - told)
                values[f] += fit > 2 * _LEAST_FIT
                rank(fits, chosen, fit - told, f, other)
    for slot in range(SLOTS):
        if fits[slot] > _LEAST_FIT:
            f, other = long(chosen[slot, 0]), long(chosen[slot, 1])
            row = _pair(it, f, other, fits[slot], best[f], long(values[f]))
            for column in range(_WIDTH):
                out[slot * _WIDTH + column] = row[column]


@inner
def _agreement(own: Ints, f: int, told: Ints, other: int) -> float:
    """Of their fates and nouns."""
    fate, its_fate = own[f, BEFELL], told[other, BEFELL]
    of_fates = 0.0 if fate <= 0 or its_fate <= 0 else 0.3 if fate == its_fate else -0.4
    return of_fates + (0.15 if own[f, NOUN] and own[f, NOUN] == told[other, NOUN] else 0.0)


@inner
def _nearness(it: Comparison, f: int, other: int) -> float:
    """Of their sentences' meanings, their places in the topic, and their values."""
    number = long(it.terms[it.told_figures[other, TERM], SENTENCE])
    age = long(it.sentences[-1, FIGURES]) - 1 - other
    near = 0.3 * likeness(it.meaning, long(0), it.meanings, number) - 0.15 * age / (age + 16)
    if it.figures[f, SORT] != QUANTITY:
        return near - 0.2
    one, another = value_of(it.figures[f, AMOUNT]), value_of(it.told_figures[other, AMOUNT])
    return near - 0.3 * (1 - min(one, another) / max(one, another))


@inner
def _pair(it: Comparison, f: int, other: int, fit: float, best: float, values: int) -> Columns:
    rows, terms, own, told = it.rows, it.terms, it.figures, it.told_figures
    at, its_at = long(own[f, TERM]), long(told[other, TERM])
    number = long(terms[its_at, SENTENCE])
    first, end = long(it.sentences[number, START]), long(it.sentences[number + 1, START])
    its_first, its_end = long(it.sentences[number, FIGURES]), long(it.sentences[number + 1, FIGURES])
    theirs = terms[first:end]
    flags, marks, its_marks = long(rows[at, FLAGS]), long(rows[at, MARKS]), long(terms[its_at, MARKS])
    value, its_value = value_of(own[f, AMOUNT]), value_of(told[other, AMOUNT])
    fate, its_fate, sort = long(own[f, BEFELL]), long(told[other, BEFELL]), own[f, SORT]

    near, near_names, names_added, names_held, held, dates, figures_held = _held(rows, at, theirs)
    its_near, its_near_names, names_dropped, _, its_held, its_dates, _ = _held(theirs, its_at - first, rows)
    restated = find_term(rows, long(terms[its_at, KEY]))
    has_both = find_term(theirs, long(rows[at, KEY])) >= 0
    noun, its_noun = own[f, NOUN], told[other, NOUN]
    has_nouns = noun != 0 and its_noun != 0
    like_noun = 0.0
    if has_nouns and noun != its_noun:
        like_noun = _alike(it, rows, find_term(rows, long(noun)), theirs, find_term(theirs, long(its_noun)))
    is_ratio = sort == QUANTITY and value > 0 and its_value > 0
    apart_by = min(abs(math.log(value / its_value)), 5.0) if is_ratio else 0.0
    same_before = at > 0 and its_at > first and rows[at - 1, KEY] == terms[its_at - 1, KEY]
    follows_turn = _flags_between(rows, at - 2, at) & (RISING | FALLING) != 0
    is_money = own[f, MEASURE] != 0 and _flags_between(rows, at + 1, at + 3) & CURRENCY != 0
    is_left_behind = restated >= 0 and rows[restated, MARKS] & FROM != 0
    is_unseen = it.query[get(it.places, long(rows[at, KEY])), OCCURRENCES] == 0
    openings_alike, opening_added, opening_dropped, opening_held = compare_openings(it, number)
    unlike = _unlike(rows, at, theirs, its_at - first)
    return Columns(
        back=float(len(it.sentences) - 1 - number),
        its_figure=float(other - its_first),
        figure=float(f),
        fit=fit,
        behind_best=best - fit,
        likeness=likeness(it.profiles, f, it.told_profiles, other),
        given=max(it.ties[f, GIVEN], 0.0),
        given_for_fate=few(is_given_for_fate(own, f, told, it.compared), 1),
        is_unseen=few(is_unseen, 1),
        rounded=it.ties[f, ROUNDED],
        rounds_it=few(rounds(value, marks, its_value), 1),
        is_rounded_by_it=few(rounds(its_value, its_marks, value), 1),
        size=min(math.log1p(value), 10.0),
        is_small=few(value <= 2, 1),
        is_spelled=few(flags & SPELLED != 0, 1),
        is_round=few(value % 10 == 0, 1),
        is_rank=few(flags & ORDINAL != 0, 1),
        is_money=few(is_money, 1),
        has_unit=few(own[f, MEASURE] != 0, 1),
        is_day=few(sort == DAY, 1),
        is_label=few(sort == LABEL, 1),
        is_least=few(marks & (OVER | UNDER) == OVER, 1),
        is_about=few(marks & UNDER != 0, 1),
        follows_to=few(marks & TO != 0, 1),
        follows_from=few(marks & FROM != 0, 1),
        follows_turn=few(follows_turn, 1),
        opens_clause=few(marks & NEW_CLAUSE != 0, 1),
        its_is_small=few(its_value <= 2, 1),
        its_is_least=few(its_marks & (OVER | UNDER) == OVER, 1),
        apart_by=math.sqrt(apart_by),
        is_higher=few(value > its_value, 1),
        is_dead=few(fate == DEAD, 1),
        is_injured=few(fate == INJURED, 1),
        has_fate=few(fate > 0, 1),
        same_fate=few((fate > 0) & (fate == its_fate), 1),
        same_far_fate=few((fate != 0) & (abs(fate) == abs(its_fate)), 1),
        other_fate=few((fate > 0) & (its_fate > 0) & (fate != its_fate), 1),
        one_fate=few((fate > 0) != (its_fate > 0), 1),
        same_noun=few(has_nouns & (noun == its_noun), 1),
        like_noun=like_noun,
        other_noun=few(has_nouns & (noun != its_noun), 1),
        same_before=few(same_before, 1),
        near_held=near,
        its_near_held=its_near,
        near_swapped=_swapped(it, at, theirs, its_at - first),
        is_twin=few(unlike == 0, 1),
        is_twin_of_another=few((unlike > 0) & (unlike <= 2), 1),
        near_names_added=few(near_names, 2),
        near_names_dropped=few(its_near_names, 2),
        names_added=few(names_added, 4),
        names_dropped=few(names_dropped, 4),
        names_swapped=few(min(names_added, names_dropped), 1),
        names_held=few(names_held, 4),
        held_share=held,
        its_held_share=its_held,
        cosine=likeness(it.meaning, long(0), it.meanings, number),
        figures_held=few(figures_held, 2),
        figures=few(len(own) - 1, 6),
        its_figures=few(its_end - its_first - 1, 6),
        is_restated=few(restated >= 0, 1),
        is_left_behind=few(is_left_behind, 1),
        it_has_both=few(has_both, 1),
        has_larger=few(_has_larger(own, f, long(0), len(own)), 1),
        it_has_larger=few(_has_larger(told, other, its_first, its_end), 1),
        is_apart=few(_flags_between(rows, at - 8, at + 7) & APART != 0, 1),
        its_is_apart=few(_flags_between(theirs, its_at - first - 8, its_at - first + 7) & APART != 0, 1),
        is_part=few(_flags_between(rows, at - 1, at + 2) & PARTLY != 0, 1),
        its_is_part=few(_flags_between(theirs, its_at - first - 1, its_at - first + 2) & PARTLY != 0, 1),
        dated_apart=few(dates + its_dates, 2),
        openings_alike=openings_alike,
        opening_names_added=few(opening_added, 4),
        opening_names_dropped=few(opening_dropped, 4),
        opening_names_held=few(opening_held, 4),
        is_own=few(is_same_article(it.sentences, number, it.placing), 1),
        distance=math.log1p(min(it.sentences[-1, START] - end, 2000)),
        its_tellings=math.log(min(long(terms[its_at, COUNT]), 16)),
        values=math.log1p(min(values, 16)),
        its_keyness=it.sentences[number, KEYNESS] / 1000,
    )


@inner
def _flags_between(terms: Ints, first: int, end: int) -> int:
    flags = long(0)
    for at in range(max(first, 0), min(end, len(terms))):
        flags |= long(terms[at, FLAGS])
    return flags


@inner
def _held(terms: Ints, at: int, others: Ints) -> tuple[float, int, int, int, float, int, int]:
    """What `others` has of the terms around the figure `at`.

    The share of the near words; the near names that it lacks; all names that it lacks, and that it has; the
    share of all words; the years and months that it lacks; and the other figures that it has.
    """
    near = near_held = words = held = 0.0
    near_names = names_lacked = names_held = dates = figures = long(0)
    for i in range(max(at - 24, 0), min(at + 25, len(terms))):
        flags, is_held = terms[i, FLAGS], find_term(others, long(terms[i, KEY])) >= 0
        if flags & NUMBER:
            value = value_of(terms[i, PAYLOAD])
            dates += i != at and not is_held and 1800 < value < 2100
            figures += i != at and is_held
            continue
        weight, is_near = rarity(long(terms[i, PAYLOAD])), abs(i - at) <= _NEAR
        words, held = words + weight, held + weight * is_held
        if is_near:
            near, near_held = near + weight / abs(i - at), near_held + is_held * weight / abs(i - at)
        if flags & MONTH:
            dates += not is_held
        elif flags & CAPITALISED and (i or terms[i, PAYLOAD] < 0):
            names_held += is_held
            names_lacked += not is_held
            near_names += is_near and not is_held
    return (
        near_held / max(near, 0.01),
        near_names,
        names_lacked,
        names_held,
        held / max(words, 0.01),
        dates,
        figures,
    )


@inner
def _alike(it: Comparison, terms: Ints, at: int, others: Ints, other: int) -> float:
    """The cosine of two words, or 0 if either has no vector."""
    row, its_row = long(terms[at, PAYLOAD]), long(others[other, PAYLOAD])
    return cosine_of(it.vectors, it.inverse_lengths, row, its_row) if min(row, its_row) >= 0 else 0.0


@inner
def _swapped(it: Comparison, at: int, theirs: Ints, its_at: int) -> float:
    """If a word that only this has stands where the other has its own, as far from the figure: how unlike."""
    rows, most = it.rows, 0.0
    for step in range(-_NEAR, _NEAR + 1):
        i, other = at + step, its_at + step
        if (
            not (0 <= i < len(rows) and 0 <= other < len(theirs))
            or (rows[i, FLAGS] | theirs[other, FLAGS]) & NUMBER
        ):
            continue
        if find_term(theirs, long(rows[i, KEY])) < 0 and get(it.places, long(theirs[other, KEY])) < 0:
            most = max(most, 1 - 0.5 * _alike(it, rows, i, theirs, other))
    return most


@inner
def _unlike(rows: Ints, at: int, theirs: Ints, its_at: int) -> int:
    """How many words differ, place for place, or -1 if the layouts do. Words of one fate are alike."""
    if len(rows) != len(theirs) or at != its_at:
        return -1
    unlike = long(0)
    for i in range(len(rows)):
        flags, its_flags = rows[i, FLAGS], theirs[i, FLAGS]
        is_alike = flags & its_flags & NUMBER or (flags & FATE and not (flags ^ its_flags) & FATE)
        unlike += rows[i, KEY] != theirs[i, KEY] and not is_alike
    return unlike if 2 * unlike < len(rows) else -1


@inner
def _has_larger(figures: Ints, f: int, first: int, end: int) -> bool:
    fate = abs(figures[f, BEFELL])
    for other in range(first, end):
        is_alike = abs(figures[other, BEFELL]) == fate and is_comparable(figures, f, figures, other)
        if is_alike and value_of(figures[other, AMOUNT]) > value_of(figures[f, AMOUNT]):
            return True
    return False


class Changes(PairFamily):
    columns, slots, pointers = Columns._fields, SLOTS, 3
    measure = staticmethod(measure)
