"""The families that came with `default@3`, by their named columns, on small examples."""

import pytest

from newsieve.novelty.context import Context
from newsieve.novelty.features.news.changes import Changes
from newsieve.novelty.features.news.shape import Shaped
from newsieve.novelty.features.news.sources import Sources
from newsieve.novelty.features.wording import Wording
from newsieve.novelty.judges.model import load_model
from newsieve.text.terms import read_sentence

MODEL = load_model("default")
KILLED, FINED = "The blast killed 12 people.", "Inspectors fined Dunmere Dairy for dumping whey."


def features(*articles):
    """Of the last sentence. An article is a text, or a list of them."""
    context = Context(MODEL.recipe)
    for number, article in enumerate(articles):
        texts = [article] if isinstance(article, str) else article
        read = [read_sentence(text, "en", at, len(texts), str(number)) for at, text in enumerate(texts)]
        MODEL.screen(read)
        measured = [context.measure(sentence, remember=True) for sentence in read]
    return measured[-1].features


def row(*articles):
    return dict(zip(MODEL.recipe.columns, features(*articles), strict=True))


def pairs(family, *articles):
    slots = MODEL.recipe.slots(family, features(*articles))
    assert not slots[slots[:, 0] == 0].any()
    return [dict(zip(family.columns, slot, strict=True)) for slot in slots.tolist() if slot[0]]


def set_among(values, names):
    return {name for name in names.split() if values[name] > 0}


def test_sources_point_back_to_the_likeliest_first():
    earlier = FINED, "The mill grinds wheat.", "Inspectors fined Dunmere for dumping whey.", KILLED
    best, second = pairs(Sources, *earlier, "For dumping whey, inspectors fined Dunmere Dairy.")
    assert (best["back"], best["held_share"], best["behind_best"]) == (4, 1, 0)
    assert (second["back"], second["its_held_share"]) == (2, 1)
    assert second["behind_best"] == pytest.approx(best["fit"] - second["fit"])
    assert pairs(Sources, FINED) == pairs(Sources, FINED, KILLED) == []


@pytest.mark.parametrize(
    ("earlier", "later", "wanted"),
    [
        (KILLED, "12 people were killed in the blast.", "numbers_held fate_held"),
        (KILLED, "The blast killed 31 people.", "numbers_added numbers_dropped fate_held"),
        (KILLED, "The blast injured 12 people.", "numbers_held fate_clash"),
        ("Inspectors closed the dairy.", "Inspectors never closed the dairy.", "negated denials_added"),
        ("Inspectors never closed the dairy.", "Inspectors closed the dairy.", "its_negated denials_dropped"),
        ("The mill's exports rose.", "The mill's exports fell.", "turned"),
        (
            "Inspectors closed Dunmere after the leak.",
            "Inspectors closed Kestrin after the leak.",
            "names_swapped",
        ),
    ],
)
def test_each_difference_from_a_source_shows_in_its_own_columns(earlier, later, wanted):
    (pair,) = pairs(Sources, earlier, later)
    names = """numbers_held numbers_added numbers_dropped fate_held fate_clash negated its_negated
        denials_added denials_dropped turned names_swapped"""
    assert set_among(pair, names) == set(wanted.split())


def test_a_pair_says_whether_it_is_within_one_article():
    texts = [KILLED, "The blast killed 31 people."]
    for family in (Sources, Changes):
        assert [pairs(family, *articles)[0]["is_own"] for articles in ([texts], texts)] == [1, 0]


def test_changes_point_to_the_figures_with_the_same_fate():
    earlier, later = "The blast killed 12 people and injured 40.", "It injured 55 people and killed 19."
    found = pairs(Changes, earlier, FINED, later)
    assert {(pair["back"], pair["its_figure"], pair["figure"]) for pair in found[:2]} == {
        (2, 1, 0),
        (2, 0, 1),
    }


@pytest.mark.parametrize(
    ("later", "wanted"),
    [
        ("The blast killed 31 people.", "same_noun is_higher"),
        ("The blast killed nine people.", "same_noun is_spelled"),
        ("The blast killed at least 31 people.", "same_noun is_higher is_least"),
        ("The death toll rose to 31.", "is_higher follows_to"),
        ("The death toll rose to 31 from 12.", "is_higher follows_to is_restated is_left_behind"),
        ("Another blast killed 31 people.", "same_noun is_higher is_apart"),
        ("A blast killed 31 people in 1998.", "same_noun is_higher dated_apart"),
    ],
)
def test_each_sign_of_a_change_shows_in_its_own_columns(later, wanted):
    pair = pairs(Changes, KILLED, later)[0]
    names = (
        "same_noun is_higher is_spelled is_least follows_to is_restated is_left_behind is_apart dated_apart"
    )
    assert set_among(pair, names) == set(wanted.split())
    assert (pair["is_dead"], pair["same_fate"], pair["other_fate"]) == (1, 1, 0)


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        (KILLED, KILLED),
        (KILLED, "12 people died in the blast."),
        ("The wall is 12 metres high.", "The wall is 31 years old."),
        ("The captain is 23 years old.", "The captain is 31 years old."),
        ("Relatives can call 555 010 4423.", "Relatives can call 555 010 4431."),
    ],
)
def test_figures_that_can_replace_nothing_fill_no_slot(earlier, later):
    assert pairs(Changes, earlier, later) == []


def test_a_bare_figure_is_about_what_its_article_opens_with():
    def pair(firm):
        earlier = ["Shares in Orla Foods fell on Monday.", "Profit was 12 million euros."]
        return pairs(Changes, earlier, [f"Shares in {firm} fell on Monday.", "Profit was 14 million euros."])[
            0
        ]

    same, other = pair("Orla Foods"), pair("Kestrin Steel")
    names = "opening_names_added opening_names_dropped"
    assert (set_among(same, names), set_among(other, names)) == (set(), set(names.split()))
    assert same["openings_alike"] > other["openings_alike"]


def test_a_sentence_on_the_storys_matter_is_nearer_its_heart_than_a_stray_one():
    story = "An explosion at a coal mine killed 12 people.", "Rescuers searched the mine for trapped miners."
    near, stray = (row(*story, text) for text in ("The mine blast left miners dead.", FINED))
    names = "like_centre", "like_leads", "like_nearest", "like_a_lead", "near_articles", "commonness"
    assert [name for name in names if near[name] <= stray[name]] == []


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("The blast killed 31 people.", "has_fate has_fated_figure new_fated_figure"),
        ("The blast injured 12 people.", "has_fate has_fated_figure new_fated_figure"),
        ("The death toll is 12.", "has_fate has_fated_figure given_fated_figure"),
        ("The manager was not injured.", "has_fate negations"),
        ("The mine has 12 shafts.", ""),
    ],
)
def test_a_figure_is_new_or_given_for_its_fate(text, wanted):
    names = "has_fate has_fated_figure new_fated_figure given_fated_figure negations"
    assert set_among(row(KILLED, text), names) == set(wanted.split())


def test_the_shape_is_what_the_first_stage_measured():
    text = 'Who said "12 people died"?'
    (measured,) = Wording.measure([read_sentence(text, "en", 0, 1, "1")])
    wording, values = dict(zip(Wording.columns, measured, strict=True)), row(KILLED, text)
    assert {name: values[name] for name in Shaped.columns} == {name: wording[name] for name in Shaped.columns}
    assert values["ends_in_question"] == 1
