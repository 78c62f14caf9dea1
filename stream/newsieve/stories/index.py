"""Every live story's profile, and for each term the stories that have it, the latest changed first.

All of it follows from the stories and the order in which they last changed. A slot's number decides nothing.
"""

import math

import numpy as np

from newsieve.compiled import (
    FloatRow,
    Floats,
    FloatTable,
    Ints,
    IntTable,
    IntTables,
    Longs,
    allocating,
    entry_point,
    inner,
    long,
    square,
)
from newsieve.stories.profile import (
    HEADLINE,
    KEY,
    MENTION,
    RARITY,
    SUBJECT,
    SUPPORT,
    TERMS,
    TRAITS,
    UNIT,
    WEIGHT,
)

CANDIDATES = 5
LIFE = 60.0  # days between an article and a story, past which they are not compared
LENGTH = 16  # of an article's weighed terms, taken as a vector, so that each counts the same in its story

_ASKED = 32  # of an article's terms
_SCANNED = 32  # stories for each of them, which is what keeps the cost flat
_BUCKETS = 2**21  # terms that share one are counted together
_PRIOR_STORIES = 100.0  # how many stories the language's own word frequencies are worth
_RAREST = 0.004  # added to each share, or a typing error would outweigh a name once stories are many
_USUAL = np.minimum(0.5, 40 * np.exp(-np.arange(RARITY + 1) / 16))  # the share of stories with such a word

# Profiles by slot; stories by slot; each bucket's first posting and count; each posting's neighbours; and a
# vote for each slot, which is 0 between calls. A posting is 1 + its slot * TERMS + its row, and 0 is none.
Index = tuple[IntTables, FloatTable, IntTable, IntTable, FloatRow]
# A story's row. CHANGED counts the articles up to its latest. FIRST and LAST are days, or NaN with no time.
LANGUAGE, ARTICLES, CHARACTERS, CHANGED, FIRST, LAST, SIZE = range(7)
_HEAD, _COUNT = range(2)
_BEFORE, _AFTER = range(2)


def empty_index(slots: int) -> Index:
    """The system lends these zeros only as they are written to."""
    return (
        np.zeros((slots, TERMS, 4), np.int32),
        np.zeros((slots, SIZE + 1)),
        np.zeros((_BUCKETS, 2), np.int32),
        np.zeros((1 + slots * TERMS, 2), np.int32),
        np.zeros(slots),
    )


@inner
def _bucket(key: int, language: float) -> int:
    return ((long(key) + long(language)) * 0x2545F4914F6CDD1D >> 24) & (_BUCKETS - 1)


@inner
def days_apart(story: Floats, other: Floats) -> float:
    """0 if their times overlap, and -1 if either has none."""
    if math.isnan(story[FIRST]) or math.isnan(other[FIRST]):
        return -1.0
    return float(max(0.0, story[FIRST] - other[LAST], other[FIRST] - story[LAST]))


@allocating
def weighed(buckets: Ints, profile: Ints, language: float, live: int) -> Floats:
    """Each term's weight, by how few of the language's `live` stories have it.

    Stories are counted and not articles, or a big story would make its own words common.
    """
    values = np.empty(len(profile))
    for row in range(len(profile)):
        found = buckets[_bucket(profile[row, KEY], language), _COUNT]
        expected = _PRIOR_STORIES * _USUAL[profile[row, TRAITS] & RARITY]
        share = (found + expected + 0.5) / (live + _PRIOR_STORIES)
        values[row] = profile[row, WEIGHT] / UNIT * max(0.1, -math.log(share + _RAREST))
    return values


@allocating
def _weightiest(values: Floats, count: int) -> Longs:
    """Their rows, in order. Of equals, the first."""
    if len(values) <= count:
        return np.arange(len(values))
    least = np.partition(values, len(values) - count)[len(values) - count]
    rows, taken, ties = np.empty(count, np.int64), 0, count
    for value in values:
        ties -= value > least
    for row, value in enumerate(values):
        if value > least or (value == least and ties > 0):
            rows[taken], taken, ties = row, taken + 1, ties - (value == least)
    return rows


@allocating
def _rows(profile: Ints, rows: Longs) -> Ints:
    taken = np.empty((len(rows), 4), np.int32)
    for at, row in enumerate(rows):
        _copy(profile[row], taken[at])
    return taken


@inner
def _copy(term: Ints, to: Ints) -> None:
    for column in range(4):
        to[column] = term[column]


@entry_point
def normalised(buckets: IntTable, profile: IntTable, language: float, live: int) -> Ints:
    """An article's weightiest terms, scaled to LENGTH."""
    values = weighed(buckets, profile, language, live)
    rows, squares = _weightiest(values, TERMS), 0.0
    for row in rows:
        squares += square(values[row])
    profile = _rows(profile, rows)
    for term in profile:
        term[WEIGHT] = max(1, round(LENGTH * term[WEIGHT] / math.sqrt(squares)))
    return profile


@entry_point
def combined(buckets: IntTable, one: IntTable, other: IntTable, language: float, live: int) -> Ints:
    both, size, i, j = np.empty((len(one) + len(other), 4), np.int32), 0, 0, 0
    while i < len(one) or j < len(other):
        if j == len(other) or (i < len(one) and one[i, KEY] < other[j, KEY]):
            _copy(one[i], both[size])
            i += 1
        elif i == len(one) or other[j, KEY] < one[i, KEY]:
            _copy(other[j], both[size])
            j += 1
        else:
            _copy(one[i] if one[i, WEIGHT] >= other[j, WEIGHT] else other[j], both[size])
            both[size, TRAITS] |= (one[i, TRAITS] | other[j, TRAITS]) & (HEADLINE | SUBJECT | MENTION)
            for column in (WEIGHT, SUPPORT):
                both[size, column] = min(2**31 - 1, long(one[i, column]) + other[j, column])
            i, j = i + 1, j + 1
        size += 1
    return _rows(both, _weightiest(weighed(buckets, both[:size], language, live), TERMS))


@entry_point
def put(index: Index, slot: int, story: FloatRow, profile: IntTable) -> None:
    """Into an empty slot. The story must be the latest changed."""
    profiles, stories, buckets, links, _ = index
    for column in range(SIZE):
        stories[slot, column] = story[column]
    stories[slot, SIZE] = len(profile)
    for row in range(len(profile)):
        _copy(profile[row], profiles[slot, row])
        bucket, posting = buckets[_bucket(profile[row, KEY], story[LANGUAGE])], 1 + slot * TERMS + row
        links[posting, _BEFORE], links[posting, _AFTER] = 0, bucket[_HEAD]
        links[bucket[_HEAD], _BEFORE] = posting
        bucket[_HEAD] = posting
        bucket[_COUNT] += 1


@entry_point
def remove(index: Index, slot: int) -> None:
    profiles, stories, buckets, links, _ = index
    for row in range(long(stories[slot, SIZE])):
        bucket = buckets[_bucket(profiles[slot, row, KEY], stories[slot, LANGUAGE])]
        before, after = links[1 + slot * TERMS + row]
        if before:
            links[before, _AFTER] = after
        else:
            bucket[_HEAD] = after
        links[after, _BEFORE] = before
        bucket[_COUNT] -= 1
        profiles[slot, row, KEY] = 0  # a forgotten word could be guessed from it
    stories[slot, CHANGED] = 0


@allocating
def nearest(index: Index, article: Floats, profile: Ints, values: Floats) -> Longs:
    """The slots of the few stories that are worth comparing in full. Of equals, the latest changed."""
    profiles, stories, buckets, links, votes = index
    met, count = np.empty(_ASKED * _SCANNED, np.int64), 0
    for asked in _weightiest(values, _ASKED):
        key, worth = profile[asked, KEY], square(values[asked]) / profile[asked, WEIGHT]
        posting = buckets[_bucket(key, article[LANGUAGE]), _HEAD]
        for _ in range(_SCANNED):
            if not posting:
                break
            slot, row = divmod(long(posting) - 1, TERMS)
            term, story, posting = profiles[slot, row], stories[slot], links[posting, _AFTER]
            if (
                term[KEY] == key
                and story[LANGUAGE] == article[LANGUAGE]
                and days_apart(article, story) <= LIFE
            ):
                if not votes[slot]:
                    met[count], count = slot, count + 1
                votes[slot] += worth * term[WEIGHT] / math.sqrt(term[SUPPORT] * math.sqrt(story[ARTICLES]))
    best = np.empty(min(count, CANDIDATES), np.int64)
    for place in range(len(best)):
        top = met[0]
        for slot in met[1:count]:
            if (votes[slot], stories[slot, CHANGED]) > (votes[top], stories[top, CHANGED]):
                top = slot
        best[place], votes[top] = top, -1.0
    for slot in met[:count]:
        votes[slot] = 0.0
    return best
