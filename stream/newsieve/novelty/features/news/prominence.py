"""How near the sentence is to the heart of its story. Key facts are, and links to other stories are not."""

import math
from typing import NamedTuple

from newsieve.compiled import inner, long
from newsieve.novelty.features.family import IndexFamily, few
from newsieve.novelty.retrieval.comparison import NUMBERED, OCCURRENCES, SHARED, Comparison
from newsieve.novelty.retrieval.figures import BEFELL, QUANTITY, SORT
from newsieve.novelty.retrieval.index import (
    ALL,
    ARTICLE,
    KEYNESS,
    LEAD,
    LEADS,
    PLACE,
    SENTENCE,
    START,
    is_same_article,
)
from newsieve.novelty.retrieval.meanings import likeness, likeness_to_sum
from newsieve.novelty.retrieval.ties import ROUNDED, is_given_for_fate
from newsieve.text.marking import FLAGS
from newsieve.text.tokens import FATE, NEGATION

NEAR = 0.6  # the cosine from which two sentences are on the same matter
_TOLD = 500  # terms: past these a topic is no better known
_LOOK_BACK = 3  # sentences


class Columns(NamedTuple):
    keyness: float  # log odds, from the model's first stage
    standalone_odds: float
    like_centre: float  # this and the next six are cosines of meanings
    like_leads: float  # the sum of the sentences that open articles
    like_previous: float
    like_nearest: float
    like_second_nearest: float
    like_other_article: float
    like_a_lead: float
    near_articles: float  # other articles with a sentence on the same matter
    near_keyness: float  # of the sentences on the same matter
    lead_cover: float  # the most of its terms that a lead holds
    commonness: float  # of its terms in the topic
    top_commonness: float
    previous_like_leads: float  # of the last few sentences: an article that has left its story stays away
    log_place: float
    told: float  # how much there is to compare with, from 0 to 1
    has_fate: float
    has_fated_figure: float
    new_fated_figure: float  # one that was not given for that fate, even roughly
    given_fated_figure: float
    negations: float


@inner
def measure(it: Comparison) -> Columns:
    nearest = second = other = lead = keyness = 0.0
    articles = seen_articles = near = lead_cover = long(0)
    for c in range(len(it.candidates)):
        number, cosine = long(it.candidates[c, NUMBERED]), it.cosines[c]
        nearest, second = max(nearest, cosine), max(second, min(nearest, cosine))
        if 0 <= it.sentences[number, PLACE] <= LEAD:
            lead, lead_cover = max(lead, cosine), max(lead_cover, long(it.candidates[c, SHARED]))
        if cosine > NEAR:
            near, keyness = near + 1, keyness + it.sentences[number, KEYNESS] / 1000
        if not is_same_article(it.sentences, number, it.placing):
            other = max(other, cosine)
            bit = long(1) << long(it.sentences[number, ARTICLE]) % 61
            if cosine > NEAR and not seen_articles & bit:
                articles, seen_articles = articles + 1, seen_articles | bit

    length, n = long(it.sentences[-1, START]), len(it.query)
    commonness = top = 0.0
    fates = negations = fated = new_fated = given_fated = long(0)
    for i in range(n):
        common = math.log1p(300 * long(it.query[i, OCCURRENCES]) / (length + 100))
        commonness, top = commonness + common, max(top, common)
        fates += it.query[i, FLAGS] & FATE != 0
        negations += it.query[i, FLAGS] & NEGATION != 0
    for f in range(len(it.figures)):
        if it.figures[f, BEFELL] and it.figures[f, SORT] == QUANTITY:
            is_given = is_given_for_fate(it.figures, f, it.told_figures, it.compared)
            given_fated += is_given
            if it.figures[f, BEFELL] > 0:
                fated += 1
                new_fated += not is_given and it.ties[f, ROUNDED] == 0

    previous = before = 0.0
    end, steps = length, long(0)
    while end and steps < _LOOK_BACK:  # by terms, so that boilerplate is passed over
        number = long(it.terms[end - 1, SENTENCE])
        if not steps:
            previous = likeness(it.meaning, long(0), it.meanings, number)
        before += likeness_to_sum(it.meanings[number : number + 1], it.centres, long(LEADS))
        end, steps = long(it.sentences[number, START]), steps + 1

    alone = min(max(it.standalone, 0.002), 0.998)
    place = it.placing[1] if it.placing[1] >= 0 else 8
    return Columns(
        keyness=it.keyness,
        standalone_odds=math.log(alone / (1 - alone)),
        like_centre=likeness_to_sum(it.meaning, it.centres, long(ALL)),
        like_leads=likeness_to_sum(it.meaning, it.centres, long(LEADS)),
        like_previous=previous,
        like_nearest=nearest,
        like_second_nearest=second,
        like_other_article=other,
        like_a_lead=lead,
        near_articles=math.log1p(articles),
        near_keyness=(keyness + it.keyness) / (near + 1),
        lead_cover=lead_cover / n,
        commonness=commonness / n,
        top_commonness=top,
        previous_like_leads=before / max(steps, 1),
        log_place=math.log1p(min(place, 60)),
        told=math.log1p(min(length, _TOLD)) / math.log1p(_TOLD),
        has_fate=few(fates, 1),
        has_fated_figure=few(fated, 1),
        new_fated_figure=few(new_fated, 2),
        given_fated_figure=few(given_fated, 1),
        negations=few(negations, 2),
    )


class Prominence(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
