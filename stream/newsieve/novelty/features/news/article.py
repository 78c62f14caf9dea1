"""The sentence in its article. Writers seldom repeat themselves, and often one another."""

import math
from typing import NamedTuple

from newsieve.compiled import inner, long
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import NUMBERED, SHARED, Comparison
from newsieve.novelty.retrieval.index import COUNT, START, is_same_article

LOOK_BACK = 3  # sentences
USUAL = 0.45  # the share of a sentence's terms that are unseen, where there is nothing to look back on
BRIEF = 12  # sentences


class Columns(NamedTuple):
    boilerplate_odds: float  # log odds, from the model's first stage
    is_english: float  # elsewhere words have no vectors, and fewer are stop words
    is_whole: float  # it is all of its article: a headline or a post
    is_placed: float  # its `index` and `doc_length` are known
    is_first: float
    is_lead: float  # second or third
    position: float
    nearness_to_end: float
    closest_is_own: float  # in the same article
    own_cover: float  # the most of its terms that one sentence of its article holds
    others_cover: float  # the same for other articles
    unseen_by_others: float  # the share of its terms that no other article's candidate holds
    unseen_before: float  # the share of terms that were unseen in the article's last sentences


@inner
def measure(it: Comparison) -> Columns:
    n, (_, place, length) = len(it.query), it.placing
    own = others = held_by_others = long(0)
    for c in range(len(it.candidates)):
        if is_same_article(it.sentences, long(it.candidates[c, NUMBERED]), it.placing):
            own = max(own, long(it.candidates[c, SHARED]))
        else:
            others = max(others, long(it.candidates[c, SHARED]))
    for i in range(n if others else 0):
        for c in range(len(it.candidates)):
            if it.held[c, i] >= 0 and not is_same_article(
                it.sentences, long(it.candidates[c, NUMBERED]), it.placing
            ):
                held_by_others += 1
                break

    count = len(it.sentences) - 1
    unseen, before = USUAL * 5, 5.0
    for number in range(max(count - LOOK_BACK, 0), count):
        if is_same_article(it.sentences, number, it.placing):
            for at in range(it.sentences[number, START], it.sentences[number + 1, START]):
                unseen += it.terms[at, COUNT] == 1
                before += 1

    is_placed = 0 <= place < length and length > 1
    position, nearness_to_end = progress(place, length)
    odds = min(max(it.boilerplate, 0.002), 0.998)
    return Columns(
        boilerplate_odds=math.log(odds / (1 - odds)),
        is_english=1.0 if it.is_english else 0.0,
        is_whole=1.0 if length == 1 else 0.0,
        is_placed=1.0 if is_placed else 0.0,
        is_first=1.0 if is_placed and place == 0 else 0.0,
        is_lead=1.0 if is_placed and 1 <= place <= 2 else 0.0,
        position=position,
        nearness_to_end=nearness_to_end,
        closest_is_own=1.0
        if it.closest >= 0
        and is_same_article(it.sentences, long(it.candidates[it.closest, NUMBERED]), it.placing)
        else 0.0,
        own_cover=own / n,
        others_cover=others / n,
        unseen_by_others=1 - held_by_others / n,
        unseen_before=unseen / before,
    )


@inner
def progress(place: int, length: int) -> tuple[float, float]:
    """The share of its article that lies before a sentence, and 1 over the sentences from there on.

    Long articles trail off into background and credits. A brief is news to its end, like their openings.
    """
    if not (0 <= place < length and length > 1):
        return 0.5, 0.15
    length = max(length, BRIEF)
    return place / length, 1 / (length - place)


class Article(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
