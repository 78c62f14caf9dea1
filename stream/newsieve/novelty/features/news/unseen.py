"""Terms that the context lacks, or has seen only in sentences about something else."""

import math
from typing import NamedTuple

from newsieve.compiled import inner
from newsieve.novelty.features.family import IndexFamily
from newsieve.novelty.retrieval.comparison import BEST_SHARED, COMPANY, SEEN, Comparison
from newsieve.text.marking import FLAGS, PAYLOAD
from newsieve.text.tokens import CAPITALISED, NUMBER, TAG


class Columns(NamedTuple):
    terms: float
    tag_share: float
    name_share: float
    number_share: float
    unlisted_share: float  # words with no vector
    unseen: float
    unseen_share: float
    unseen_weight: float
    unseen_names: float
    unseen_numbers: float
    unseen_tags: float
    soft_unseen: float  # a term seen n times counts 1 / (1 + n)
    soft_unseen_share: float
    common_share: float
    strays: float  # terms seen in no sentence on the same matter
    stray_share: float
    mean_company: float


@inner
def measure(it: Comparison) -> Columns:
    n = len(it.query)
    tags = names = numbers = unlisted = 0
    unseen = unseen_names = unseen_numbers = unseen_tags = common = strays = 0
    weight = soft = company = 0.0
    for i in range(n):
        flags, seen = it.query[i, FLAGS], it.query[i, SEEN]
        is_tag, is_name, is_number = flags & TAG != 0, flags & CAPITALISED != 0, flags & NUMBER != 0
        tags += is_tag
        names += is_name
        numbers += is_number
        unlisted += not is_number and it.query[i, PAYLOAD] < 0
        soft += 1 / (1 + seen)
        common += seen > 4
        if seen == 0:
            unseen += 1
            weight += it.weights[i]
            unseen_names += is_name
            unseen_numbers += is_number
            unseen_tags += is_tag
        best = it.query[i, BEST_SHARED]
        strays += best < min(COMPANY, n)
        company += best / n

    return Columns(
        terms=math.log(n),
        tag_share=tags / n,
        name_share=names / n,
        number_share=numbers / n,
        unlisted_share=unlisted / n,
        unseen=math.log1p(unseen),
        unseen_share=unseen / n,
        unseen_weight=math.log1p(weight),
        unseen_names=math.log1p(unseen_names),
        unseen_numbers=math.log1p(unseen_numbers),
        unseen_tags=math.log1p(unseen_tags),
        soft_unseen=math.log1p(soft),
        soft_unseen_share=soft / n,
        common_share=common / n,
        strays=math.log1p(strays),
        stray_share=strays / n,
        mean_company=company / n,
    )


class Unseen(IndexFamily):
    columns = Columns._fields
    measure = staticmethod(measure)
