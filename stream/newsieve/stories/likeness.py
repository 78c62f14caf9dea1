"""The features that say whether an article, or a small story, belongs with another story."""

import math

import numpy as np

from newsieve.compiled import Floats, Ints, Longs, allocating, entry_point, inner, long
from newsieve.stories.index import (
    ARTICLES,
    CANDIDATES,
    LANGUAGE,
    LENGTH,
    SIZE,
    Index,
    days_apart,
    having,
    nearest,
    weighed,
)
from newsieve.stories.profile import HEADLINE, KEY, NAME, SUPPORT, TRAITS

# A text's length shows only in products: a model that is told it learns each corpus's own threshold.
COLUMNS = (
    "log_cosine",
    "names",  # their share of the cosine
    "own_headline_shared",
    "other_headline_shared",
    "other_names_missed",
    "names_clash",  # both have names, and none in common
    "other_cohesion",  # 1 if its articles are all alike
    "is_timed",
    "days_apart",  # rises from 0 towards 1
    "exclusive_days_apart",  # that, times the share of the cosine from terms that few other stories have
    "length_days_apart",
    "crowd",  # how like the article its least likely candidate is, as when many stories share their words
    "crowd_days_apart",
    "is_merge",  # from here on, 0 for an article
    "own_articles",
    "bridge",  # how like the less likely of the two stories the article is
    "merge_is_timed",
    "merge_length",
)
LOG_COSINE, NAMES_CLASH, IS_TIMED, DAYS_APART, CROWD, IS_MERGE = map(
    COLUMNS.index, ("log_cosine", "names_clash", "is_timed", "days_apart", "crowd", "is_merge")
)
_WIDTH = len(COLUMNS)
_MOST_CROWDED = 0.35  # or the pieces of one big story would keep each other from growing
_TINY = 1e-9
_ALL, _NAMES, _HEADLINE = range(3)  # sums over a profile's terms


@entry_point
def candidates(index: Index, article: Floats, profile: Ints, live: int) -> tuple[Longs, Floats]:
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
def pair(index: Index, smaller: int, larger: int, bridge: Floats, live: int) -> Floats:
    """The row for merging two stories. `bridge` is the article's row for the less likely one."""
    story, row = index[1][smaller], np.zeros(_WIDTH)
    profile = index[0][smaller, : long(story[SIZE])]
    length = _compare(
        index, story, profile, weighed(index[2], profile, story[LANGUAGE], live), larger, live, row
    )
    _set_crowd(row, bridge[CROWD])
    row[IS_MERGE] = 1.0
    row[IS_MERGE + 1] = math.log(story[ARTICLES])
    row[IS_MERGE + 2] = math.exp(bridge[LOG_COSINE] / 2) - 0.4
    row[IS_MERGE + 3] = row[IS_TIMED] - 0.5
    row[IS_MERGE + 4] = length
    return row.reshape(1, _WIDTH)


@inner
def _set_crowd(row: Floats, crowd: float) -> None:
    row[CROWD], row[CROWD + 1] = crowd, crowd * row[DAYS_APART]


@allocating
def _compare(
    index: Index, story: Floats, profile: Ints, values: Floats, slot: int, live: int, row: Floats
) -> float:
    """Fills the row as far as `crowd`, and returns the longer text's length."""
    other_story = index[1][slot]
    other = index[0][slot, : long(other_story[SIZE])]
    other_values, sums = weighed(index[2], other, story[LANGUAGE], live), np.zeros((5, 3))
    own, theirs, own_shared, theirs_shared, product = sums[0], sums[1], sums[2], sums[3], sums[4]
    exclusive = own_terms = other_terms = 0.0
    for i in range(len(profile)):
        _add(own, profile[i, TRAITS], values[i] ** 2)
        own_terms += profile[i, SUPPORT] / story[ARTICLES]
    i = 0
    for j in range(len(other)):
        _add(theirs, other[j, TRAITS], other_values[j] ** 2)
        other_terms += other[j, SUPPORT] / other_story[ARTICLES]
        while i < len(profile) and profile[i, KEY] < other[j, KEY]:
            i += 1
        if i < len(profile) and profile[i, KEY] == other[j, KEY]:
            part = values[i] * other_values[j]
            exclusive += part / max(1, having(index[2], long(other[j, KEY]), story[LANGUAGE]) - 1)
            _add(own_shared, profile[i, TRAITS], values[i] ** 2)
            _add(theirs_shared, other[j, TRAITS], other_values[j] ** 2)
            _add(product, profile[i, TRAITS] | other[j, TRAITS], part)
    dot, days = product[_ALL] + _TINY, days_apart(story, other_story)
    row[0] = math.log(dot / math.sqrt(own[_ALL] * theirs[_ALL]))
    row[1] = product[_NAMES] / dot
    row[2] = _headline_shared(own, own_shared)
    row[3] = _headline_shared(theirs, theirs_shared)
    row[4] = (theirs[_NAMES] - theirs_shared[_NAMES]) / theirs[_ALL]
    row[5] = 0.0 if product[_NAMES] else math.sqrt(math.sqrt(own[_NAMES] / own[_ALL] * row[4]))
    row[6] = min(1.0, math.sqrt(theirs[_ALL]) / (LENGTH * other_story[ARTICLES]))
    row[7] = days >= 0
    row[8] = 1 - math.exp(-max(days, 0.0) / 1.5)
    row[9] = exclusive / dot * row[8]
    row[10] = _length(min(own_terms, other_terms)) * row[8]
    return _length(max(own_terms, other_terms))


@inner
def _length(terms: float) -> float:
    """About -2 for a headline, and 1 for a whole article."""
    return math.log(max(3.0, terms)) - 3.5


@inner
def _headline_shared(whole: Floats, shared: Floats) -> float:
    part = _HEADLINE if whole[_HEADLINE] else _ALL
    return math.sqrt(shared[part] / whole[part])


@inner
def _add(sums: Floats, traits: int, value: float) -> None:
    sums[_ALL] += value
    if traits & NAME:
        sums[_NAMES] += value
    if traits & HEADLINE:
        sums[_HEADLINE] += value
