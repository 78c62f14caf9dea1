"""What a changed figure counts, and the numbers that count nothing."""

import pytest

from newsieve import Scorer
from newsieve.novelty.changed_figures import changed_figure
from newsieve.text.terms import read_sentence


def counts(earlier, later, lang="en"):
    return changed_figure(read_sentence(earlier, lang), 0, read_sentence(later, lang), 0).counts


@pytest.mark.parametrize(
    ("form", "wanted"),
    [
        ("At least {} people were killed.", "people killed"),
        ("The death toll rose to {}.", "dead"),
        ("The blast injured {} passengers.", "passengers injured"),
        ("Some {} miners are missing.", "miners missing"),
        ("Gunmen still hold {} hostages.", "hostages"),
        ("Police arrested {} protesters.", "protesters arrested"),
        ("The storm destroyed {} homes.", "homes destroyed"),
        ("The storm brought winds of {} mph.", "wind speed"),
        ("Winds cut power to {} homes.", "homes"),
        ("The quake had a magnitude of {}.", "magnitude"),
        ("She died after {} days.", "days"),
        ("Repairs will cost ${} million.", "cost"),
        ("The ferry carried {} elderly passengers.", "passengers"),
        ("The index closed at {}.", None),
    ],
)
def test_what_a_figure_counts(form, wanted):
    assert counts(form.format(12), form.format(31)) == wanted


@pytest.mark.parametrize(
    ("lang", "earlier", "later", "wanted"),
    [
        ("de", "Das Feuer zerstörte 12 Häuser.", "Das Feuer zerstörte 31 Häuser.", "Häuser"),
        ("de", "Das Feuer zerstörte 12 Häuser.", "Nun sind 31 zerstört.", None),
        ("zh", "港口今天关闭，12艘渡轮停航。", "港口今天关闭，31艘渡轮停航。", None),
    ],
)
def test_in_other_languages_it_is_a_word_that_follows_both_figures(lang, earlier, later, wanted):
    assert counts(earlier, later, lang) == wanted


def test_the_earlier_sentence_lends_no_words():
    """Or they would outlive its retraction."""
    assert counts("The blast killed 12 smugglers.", "The number has risen to 31.") is None
    assert counts("The blast killed 12 smugglers.", "The death toll has risen to 31.") == "dead"


@pytest.mark.parametrize(
    "form",
    [
        "The captain is {} years old.",
        "Police arrested Oren Vask, {}, in Varn.",
        "The captain, {}, was arrested in Varn.",
        "Police arrested the {}-year-old captain.",
        "Relatives can call the helpline on 555 010 44{}.",
        "Call the police on 1{}.",
        "Photo {} of 40",
        "Hide Caption {} of 40",
    ],
)
def test_ages_phone_numbers_and_counters_are_no_changes(form):
    texts = "A ferry sank off Varn on Monday.", form.format(23), form.format(31)
    last = Scorer().score_many({"topic": "t", "text": text} for text in texts)[-1]
    assert (last.changes, last.revises) == ([], None)
