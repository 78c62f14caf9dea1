"""The compiled features, against plain formulas over sets and against small examples."""

import random
from collections import Counter
from itertools import combinations, pairwise
from math import log, log1p

import pytest

from newsieve.features.comparison import DEPTH, FAMILIAR
from newsieve.features.recipe import BUNDLES, Recipe
from newsieve.scoring.context import Context
from newsieve.scoring.model import load_model
from newsieve.text.terms import read_sentence

RECIPE = Recipe(BUNDLES["news@1"])


def plain_features(query, earlier):
    """Of distinct terms, against earlier sentences with distinct terms."""
    n, counts = len(query), Counter(term for terms in earlier for term in terms)
    picked = {i for term in query for i in [i for i, terms in enumerate(earlier) if term in terms][-DEPTH:]}
    for pair in pairwise(query):
        picked.update([i for i, terms in enumerate(earlier) if pair in pairwise(terms)][-1:])
    held = [
        set(query) & set(earlier[i]) for i in sorted(picked, reverse=True)
    ]  # max() keeps the first, the latest
    closest = max(held, key=len, default=set())
    lefts = [set(query) - closest]
    for _ in range(2):
        lefts.append(
            lefts[-1] - max((h for h in held if len(h) > 1), key=lambda h: len(h & lefts[-1]), default=set())
        )
    links = [{query[i], query[j]} for i, j in combinations(range(n), 2) if j - i <= 6]
    new_links = [link for link in links if not any(link <= h for h in held)]
    known = [link for link in links if link <= counts.keys()]
    company = [max((len(h) for h in held if term in h), default=0) for term in query]
    seen = sorted(min(counts[term], FAMILIAR) for term in query)
    return {
        "terms": log(n),
        "unseen": log1p(seen.count(0)),
        "unseen_share": seen.count(0) / n,
        "soft_unseen": log1p(sum(1 / (1 + count) for count in seen)),
        "common_share": sum(count > 4 for count in seen) / n,
        "strays": log1p(sum(size < min(3, n) for size in company)),
        "mean_company": sum(company) / n / n,
        "new_links": log1p(len(new_links)),
        "new_link_share": len(new_links) / len(links),
        "known_term_link_share": sum(link in new_links for link in known) / max(len(known), 1),
        "new_neighbour_share": sum(set(pair) in new_links for pair in pairwise(query)) / (n - 1),
        "covered_share": len(closest) / n,
        "near_copies": log1p(sum(2 * len(h) > n for h in held)),
        "left": log1p(len(lefts[0])),
        "left_after_two": log1p(len(lefts[1])),
        "left_after_three": log1p(len(lefts[2])),
        "most_seen": log1p(seen[-1]),
        "second_most_seen": log1p(seen[-2]),
        "mean_seen": sum(map(log1p, seen)) / n,
        "related_sentences": log1p(sum(len(h) > 1 for h in held)),
    }


def test_the_index_gives_what_sets_give():
    rng = random.Random(0)
    words = [f"x{a}{b}x" for a in "bcdfghjklm" for b in "bcdfghjklm"]
    context, earlier = Context(RECIPE), []
    for _ in range(220):
        query = list(
            dict.fromkeys(rng.choices(words, [1 / rank for rank in range(1, 101)], k=rng.randint(7, 12)))
        )
        judged = context.judge(read_sentence(" ".join(query), "en"), remember=True)
        row, expected = (
            dict(zip(RECIPE.columns, judged.features, strict=True)),
            plain_features(query, earlier),
        )
        assert {name: row[name] for name in expected} == pytest.approx(expected)
        earlier.append(query)


CHANGES = (
    "number_changed",
    "polarity_changed",
    "name_swapped",
    "word_swapped",
    "roles_reversed",
    "name_relinked",
    "detail_added",
)
STORY = [
    "Then Orla Foods agreed to buy Kestrin Farms for 46 euros a share.",
    "The mill at Varn grinds wheat, and exports rose.",
    "Inspectors fined Dunmere Dairy.",
]


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("Orla Foods agreed to buy Kestrin Farms for 52 euros a share.", ["number_changed"]),
        ("Orla Foods agreed to buy Kestrin Farms for nearly 50 euros a share.", []),
        ("Orla Foods agreed to buy Kestrin Farms for more than 50 euros a share.", ["number_changed"]),
        ("Inspectors never fined Dunmere Dairy.", ["polarity_changed"]),
        ("The mill at Varn grinds wheat, and exports fell.", ["polarity_changed", "word_swapped"]),
        ("The mill at Varn grinds wheat, and exports climbed.", []),
        ("Inspectors fined Holm Creamery.", ["name_swapped"]),
        ("The mill at Varn grinds barley, and exports rose.", ["word_swapped"]),
        ("Then Kestrin Farms agreed to buy Orla Foods for 46 euros a share.", ["roles_reversed"]),
        ("Dunmere Dairy was fined by inspectors.", []),
        ("Dunmere Dairy grinds wheat.", ["name_relinked"]),
        ("Inspectors fined Dunmere Dairy for dumping whey.", ["detail_added"]),
    ],
)
def test_each_kind_of_edit_shows_in_its_own_feature(text, changes):
    recipe = load_model("default").recipe
    context = Context(recipe)
    for earlier in STORY:
        context.add(read_sentence(earlier, "en"))
    row = dict(
        zip(recipe.columns, context.judge(read_sentence(text, "en"), remember=False).features, strict=True)
    )
    assert {name: row[name] for name in CHANGES if row[name] > 0.7} == dict.fromkeys(
        changes, pytest.approx(1, abs=0.15)
    )
