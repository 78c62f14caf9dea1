"""The compiled features, against plain formulas and small examples."""

import random
import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from newsieve.novelty.context import Context
from newsieve.novelty.features.recipe import INDEX_FAMILIES, Recipe
from newsieve.novelty.features.wording import WORDS, Wording
from newsieve.novelty.judges.model import load_model
from newsieve.novelty.retrieval.comparison import LONG
from newsieve.novelty.retrieval.figures import AGE, DAY, LABEL, QUANTITY, YEAR
from newsieve.novelty.retrieval.meanings import DIMENSIONS, LENGTH
from newsieve.novelty.retrieval.ties import LEAST
from newsieve.text.terms import read_sentence
from newsieve.training.novelty.lessons import read_lessons
from tests.novelty.features.plain_comparison import PlainComparison, PlainTopic, Told
from tests.novelty.features.plain_families import PLAIN
from tests.rig.basics import ROOT, json_lines
from tests.rig.streams import sentence

DEFAULT = load_model("default")
VECTORS = DEFAULT.recipe.vectors
EVERY = replace(DEFAULT.recipe, families=tuple(INDEX_FAMILIES))


def varied_sentences():
    """Stories with every kind of edit, in articles with and without names and places."""
    rng = random.Random(0)
    texts = [case["text"] for case in json_lines((ROOT / "tests/cases/more-behaviour.jsonl").read_text())]
    lessons = [lesson for lesson in read_lessons() if lesson.lang == "en"]
    for _, told, judged in lessons[:: len(lessons) // 36]:
        texts += [*told, *(each.text for each in judged), sentence(rng), rng.choice(told)]
        texts += [f"CANCELLED: {told[0]}", f"#Breaking {told[-1][:-9]}..."]
    texts += ["Orla sued Kestrin on Monday.", "Kestrin sued Orla on Monday."]
    texts += [
        "The blast killed 40 people, including 12 children.",
        "The blast killed 55 people, including 19 children.",
        "The death toll from the blast rose to 61 from 55.",
        "The number of people killed by the blast rose from 58.",
        *(f"Polls in Varn close at {hour}:30 on March {hour - 9}." for hour in (20, 21)),
        '(photo: "AP" | Varn)',
        "and who sued Orla?",
        "Orla won!",
        "Kestrin said:",
    ]
    while texts:
        length, doc_id = rng.choice([1, 3, 8, 20]), rng.choice([None, "a", str(len(texts))])
        article, texts, is_placed = texts[:length], texts[length:], rng.random() < 0.8
        for index, text in enumerate(article):
            placing = (index, length) if is_placed else (None, None)
            read = read_sentence(text, rng.choice(["en"] * 30 + ["de"]), *placing, doc_id)
            DEFAULT.screen([read])
            yield replace(read, boilerplate=rng.random() / 2)


@cache
def judged_both_ways(topic_length, depth, long_depth):
    """Each sentence's compiled features by name, and its plain comparison's."""
    recipe, both = replace(EVERY, constants={"depth": depth, "long_depth": long_depth}), []
    for number, one in enumerate(varied_sentences()):
        if number % topic_length == 0:
            context, topic = Context(recipe), PlainTopic(recipe)
        row = dict(zip(recipe.columns, context.measure(one, remember=True).features, strict=True))
        it = PlainComparison(topic, one)
        both.append((one.text, row, {name: family(it) for name, family in PLAIN.items()}))
        topic.add(one)
    assert (topic.starts[-1] > 2 * LONG) == (topic_length > 100)
    return both


@pytest.mark.parametrize("setting", [(100, 8, 8), (10_000, 4, 2)], ids=["short", "long"])
@pytest.mark.parametrize("family", PLAIN)
def test_a_family_gives_what_its_plain_formulas_give(family, setting):
    both, columns = judged_both_ways(*setting), INDEX_FAMILIES[family].columns
    for text, row, plain in both:
        expected = {name: float(value) for name, value in plain[family].items()}
        assert {name: row[name] for name in columns} == pytest.approx(expected, abs=1e-6), text
    assert [name for name in columns if len({row[name] for _, row, _ in both}) < 2] == []


@pytest.mark.parametrize("family", INDEX_FAMILIES)
def test_a_family_gives_the_same_alone_as_after_the_others(family):
    context = Context(recipe := Recipe((family,), {"depth": 4, "long_depth": 2}, vectors=VECTORS))
    for one, (_, row, _) in zip(varied_sentences(), judged_both_ways(10_000, 4, 2), strict=True):
        alone = context.measure(one, remember=True).features.tolist()
        assert alone == [row[name] for name in recipe.columns]


def test_these_sentences_try_every_column_that_default_reads():
    """So the tests of parity and bounds, which measure them too, leave none out."""
    rows = [row for _, row, _ in judged_both_ways(10_000, 4, 2)]
    varied = {re.sub(r"_\d_", "_0_", name) for name in rows[0] if len({row[name] for row in rows}) > 1}
    assert {re.sub(r"_\d_", "_0_", name) for name in DEFAULT.recipe.columns} - varied == set()


def figures_of(text):
    return Told(read_sentence(text, "en"), VECTORS, 0).figures


def test_a_profile_is_the_weighted_sum_of_the_words_around():
    told = Told(read_sentence("Floods killed 60 farmers, destroying 9 bridges", "en"), VECTORS, 0)
    before, step, barrier = 0.9, 0.75, 0.4
    name = 0.4  # a capital at the start counts as one
    weights = [before * step * name, before, 0, 1, step * barrier, 0, step**2 * barrier**2]
    total = sum(
        weight * term.weight * VECTORS.table[term.row] / np.linalg.norm(VECTORS.table[term.row].astype(float))
        for weight, term in zip(weights, told.terms, strict=True)
    )[:DIMENSIONS]
    assert told.figures[0].profile == pytest.approx(total * LENGTH / np.linalg.norm(total), abs=0.51)


def test_a_toll_is_like_a_toll_in_other_words_and_unlike_a_price():
    (killed,), (toll,), (price,) = map(
        figures_of, ["It killed 60", "The death toll is 164", "Tickets cost 60"]
    )
    assert killed.likeness(toll) > LEAST > killed.likeness(price)


@pytest.mark.parametrize(
    ("text", "sort"),
    [
        ("12 people died", QUANTITY),
        ("It rose 1950 feet", QUANTITY),
        ("It opened in 1950", YEAR),
        ("It opens on March 12", DAY),
        ("It opens at 9:30", LABEL),
        ("COVID-19 is spreading", LABEL),
        ("The G20 met", LABEL),
        ("It cost USD20", QUANTITY),
        ("She is 12 years old", AGE),
        ("Ana Reyes, 48, said so", AGE),
    ],
)
def test_the_sort_of_a_figure(text, sort):
    assert [figure.kind[0] for figure in figures_of(text)] == [sort]


def test_a_rank_is_compared_only_with_ranks():
    third, other, count = (figures_of(f"The {n} victim died")[0].kind for n in ("third", "25th", "one"))
    assert third == other != count


def test_wording_gives_what_plain_formulas_give():
    texts = [
        "By Ana Reyes | 3/4",
        '(photo: "AP", @ap)',
        "Who died?",
        "",
        "East. " * 40,
        "“Gone!”",
        "read on:",
    ]
    sentences = [*(read_sentence(text, "en") for text in texts), *varied_sentences()]
    for one, values in zip(sentences, Wording.measure(sentences), strict=True):
        row, text, raw = dict(zip(Wording.columns, values, strict=True)), one.text, one.text.encode()
        ending = text.rstrip("\"'”’»)] ")[-1:]
        expected = {
            "word_count": np.log1p(one.words),
            "word_scale": max(1, min(one.words, WORDS)) ** -0.5,
            "upper_case_share": sum(c.isupper() and c.isascii() for c in text) / max(len(raw), 1),
            "digit_share": sum(map(str.isdecimal, text)) / max(len(raw), 1),
            "ends_in_full_stop": ending == ".",
            "ends_in_question": ending == "?",
            "ends_in_exclamation": ending == "!",
            "ends_in_colon": ending == ":",
            "opens_in_bracket": text.startswith(("(", "[")),
            "opens_in_lower_case": "a" <= text[:1] <= "z",
            "has_quotation": any(mark in text for mark in '"“”'),
            **{
                f"has_{name}": mark in text for name, mark in {"comma": ",", "slash": "/", "bar": "|"}.items()
            },
            "has_at_sign": "@" in text,
            "is_english": one.language == "en",
        }
        assert {name: row[name] for name in expected} == pytest.approx(
            {k: float(v) for k, v in expected.items()}
        )
        assert np.count_nonzero(values[-WORDS:]) == min(one.words, WORDS)
        assert values.tolist() == Wording.measure([one])[0].tolist()


def test_the_largest_sentences_fit_every_array():
    rng, context = random.Random(0), Context(EVERY)
    numbers = [" ".join(f"{rng.randrange(10**9)} died" for _ in range(330)) for _ in range(4)]
    words = [" ".join(f"x{chr(97 + n % 26)}{chr(97 + n // 26)}x" for n in rng.sample(range(600), 590))] * 2
    singles = [f"{word} fell" for word in words[0].split()]
    for number, text in enumerate(
        [*numbers, *singles, *words, "7 " * 2500, "1" * 4000, "no", "港" * 5000, *numbers]
    ):
        assert np.isfinite(context.measure(read_sentence(text, "en"), remember=True).features).all()
        if number % 300 == 299:
            context.evict(number - 200)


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
    recipe = EVERY
    context = Context(recipe)
    for earlier in STORY:
        context.add(read_sentence(earlier, "en"))
    row = dict(
        zip(recipe.columns, context.measure(read_sentence(text, "en"), remember=False).features, strict=True)
    )
    assert {name: row[name] for name in CHANGES if row[name] > 0.7} == dict.fromkeys(
        changes, pytest.approx(1, abs=0.15)
    )
