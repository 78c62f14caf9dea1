"""The features that say whether an article, or a small story, belongs with another story."""

import math

import numpy as np

from newsieve.compiled import (
    FloatRow,
    Floats,
    Ints,
    IntTable,
    Longs,
    allocating,
    entry_point,
    inner,
    long,
    square,
)
from newsieve.stories.index import ARTICLES, CANDIDATES, LANGUAGE, SIZE, Index, days_apart, nearest, weighed
from newsieve.stories.profile import FIGURE, HEADLINE, KEY, MENTION, NAME, SUBJECT, SUPPORT, TRAITS

# Few, on purpose. Given a text's length or a story's size, a model learns to tell its corpora apart by them.
# Add only at the end: an older model takes the first so many.
COLUMNS = (
    "log_cosine",
    "headline_shared",  # the part of its own headline that the other has
    "names_missed",  # the other's names that it lacks, as a share of the other
    "names_clash",  # both have names, and none in common
    "is_timed",
    "days_apart",  # rises from 0 towards 1
    "crowd",  # how like the article its least likely candidate is, as when many stories share their words
    "crowd_days_apart",
    "is_merge",  # these three are 0 for an article
    "merge_articles",  # of the smaller story
    "merge_is_timed",
    "own_names_missed",  # its names that the other lacks, as a share of itself
    "other_subject",  # 1 if they say much the same of different names, as notes from one template do
)
_WIDTH = len(COLUMNS)
LOG_COSINE, HEADLINE_SHARED, NAMES_MISSED, NAMES_CLASH, _IS_TIMED, DAYS_APART = range(6)
CROWD, CROWD_DAYS_APART, IS_MERGE, _MERGE_ARTICLES, _MERGE_IS_TIMED = range(6, 11)
OWN_NAMES_MISSED, OTHER_SUBJECT = range(11, _WIDTH)
_MOST_CROWDED = 0.35  # or the pieces of one big story would keep each other from growing
# The share of their other words that two then have in common, if they share some subjects and if none.
_SAME_WORDING, _LIKE_WORDING = 0.5, 0.3
_TINY = 1e-9
_ALL, _NAMES, _HEADLINE = range(3)  # sums over a profile's terms


@entry_point
def candidates(index: Index, article: FloatRow, profile: IntTable, live: int) -> tuple[Longs, Floats]:
    """The slots of the stories that an article might join, and a row for each."""
    values = weighed(index[2], profile, article[LANGUAGE], live)
    slots = nearest(index, article, profile, values)
    rows, least = np.zeros((len(slots), _WIDTH)), 0.0
    for at, slot in enumerate(slots):
        _compare(index, article, profile, values, slot, live, rows[at])
        least = min(least, rows[at, LOG_COSINE])
    if len(slots) == CANDIDATES:
        for row in rows:
            _set_crowd(row, min(_MOST_CROWDED, math.exp(least / 2)))
    return slots, rows


@entry_point
def pair(index: Index, smaller: int, larger: int, crowd: float, live: int) -> Floats:
    """The row for merging two stories. `crowd` is that of the article which came close to both."""
    story, row = index[1][smaller], np.zeros(_WIDTH)
    profile = index[0][smaller, : long(story[SIZE])]
    _compare(index, story, profile, weighed(index[2], profile, story[LANGUAGE], live), larger, live, row)
    _set_crowd(row, crowd)
    row[IS_MERGE] = 1.0
    row[_MERGE_ARTICLES] = math.log(story[ARTICLES])
    row[_MERGE_IS_TIMED] = row[_IS_TIMED] - 0.5
    return row.reshape(1, _WIDTH)


@inner
def _set_crowd(row: Floats, crowd: float) -> None:
    row[CROWD], row[CROWD_DAYS_APART] = crowd, crowd * row[DAYS_APART]


@allocating
def _compare(
    index: Index, story: Floats, profile: Ints, values: Floats, slot: int, live: int, row: Floats
) -> None:
    """Fills the row, but for the crowd and the merge."""
    other_story = index[1][slot]
    other = index[0][slot, : long(other_story[SIZE])]
    other_values, sums = weighed(index[2], other, story[LANGUAGE], live), np.zeros((5, 3))
    own, theirs, own_shared, theirs_shared, product = sums[0], sums[1], sums[2], sums[3], sums[4]
    for i in range(len(profile)):
        _add(own, profile[i, TRAITS], square(values[i]))
    i = 0
    for j in range(len(other)):
        _add(theirs, other[j, TRAITS], square(other_values[j]))
        while i < len(profile) and profile[i, KEY] < other[j, KEY]:
            i += 1
        if i < len(profile) and profile[i, KEY] == other[j, KEY]:
            _add(own_shared, profile[i, TRAITS], square(values[i]))
            _add(theirs_shared, other[j, TRAITS], square(other_values[j]))
            _add(product, profile[i, TRAITS] | other[j, TRAITS], values[i] * other_values[j])
    days, headline = days_apart(story, other_story), _HEADLINE if own[_HEADLINE] else _ALL
    missed = (theirs[_NAMES] - theirs_shared[_NAMES]) / theirs[_ALL]
    row[LOG_COSINE] = math.log((product[_ALL] + _TINY) / math.sqrt(own[_ALL] * theirs[_ALL]))
    row[HEADLINE_SHARED] = math.sqrt(own_shared[headline] / own[headline])
    row[NAMES_MISSED] = missed
    row[OWN_NAMES_MISSED] = (own[_NAMES] - own_shared[_NAMES]) / own[_ALL]
    row[OTHER_SUBJECT] = _has_other_subject(profile, other)
    row[NAMES_CLASH] = 0.0 if product[_NAMES] else math.sqrt(math.sqrt(own[_NAMES] / own[_ALL] * missed))
    row[_IS_TIMED] = days >= 0
    row[DAYS_APART] = 1 - math.exp(-max(days, 0.0) / 1.5)


@inner
def _has_other_subject(one: Ints, other: Ints) -> bool:
    """A copy's headline may name the place otherwise. So a MENTION counts only where figures differ too."""
    figures, figures_found = _found_in(one, other, FIGURE)
    its_figures, its_figures_found = _found_in(other, one, FIGURE)
    named = SUBJECT | MENTION * (figures_found < figures and its_figures_found < its_figures)
    subjects, subjects_found = _found_in(one, other, named)
    its_subjects, its_subjects_found = _found_in(other, one, named)
    if subjects_found == subjects or its_subjects_found == its_subjects:
        return False
    (words, words_found), (its_words, its_words_found) = _found_in(one, other, 0), _found_in(other, one, 0)
    wording = math.sqrt(words_found * its_words_found) / (math.sqrt(words * its_words) + 1)
    return wording > (_SAME_WORDING if subjects_found or its_subjects_found else _LIKE_WORDING)


@inner
def _found_in(profile: Ints, other: Ints, traits: int) -> tuple[int, int]:
    """How many of a profile's best supported terms have one of these traits, and how many the other has too.

    With no traits, it counts all the plain words.
    """
    most = count = found = j = 0
    for term in profile:
        if term[TRAITS] & traits:
            most = max(most, long(term[SUPPORT]))
    for term in profile:
        while j < len(other) and other[j, KEY] < term[KEY]:
            j += 1
        is_plain = not term[TRAITS] & (SUBJECT | MENTION | NAME | FIGURE)
        if (term[TRAITS] & traits != 0 and 2 * long(term[SUPPORT]) > most) if traits else is_plain:
            count += 1
            found += 1 if j < len(other) and other[j, KEY] == term[KEY] else 0
    return count, found


@inner
def _add(sums: Floats, traits: int, value: float) -> None:
    sums[_ALL] += value
    if traits & NAME:
        sums[_NAMES] += value
    if traits & HEADLINE:
        sums[_HEADLINE] += value
