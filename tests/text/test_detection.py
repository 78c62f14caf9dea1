"""Which language text is read in, when it names none or the wrong one."""

import json

import pytest

from newsieve import Scorer
from newsieve.sources.ordering import in_order
from newsieve.sources.reading import read_places
from newsieve.text.detection import language_in
from tests.rig.simulation import World
from tests.rig.sources import entry, rss, saved

SAFE, UNSAFE = (f"Das Trinkwasser in Erlenfurt ist {state}." for state in ("sicher", "nicht sicher"))
ENGLISH, SHORT = "The council said that the bridge will open in spring.", "Rovers: Penhale"
TEXTS = {
    "ar": "أغلقت السلطات الجسر بعد الفيضانات.",
    "de": SAFE,
    "en": "Council approves bypass despite protests",
    "es": "El puente seguirá cerrado hasta la primavera.",
    "fr": "Le pont restera fermé jusqu'au printemps.",
    "ja": "橋は春まで閉鎖されます。",
    "pl": "Most pozostanie zamknięty do wiosny.",
    "ru": "Мост будет закрыт до весны, сообщили власти.",
    "uk": "Міст буде закрито до весни, повідомила влада.",
    "zh": "大桥将封闭至明年春天。",
}


@pytest.mark.parametrize("lang", TEXTS)
@pytest.mark.parametrize("expected", ["en", "it"])
def test_plain_text_shows_its_language(lang, expected):
    assert language_in(TEXTS[lang], expected) == lang


@pytest.mark.parametrize("text", ["", "12:30", SHORT, "https://varn.example/die-neue-bruecke-ist-gesperrt"])
@pytest.mark.parametrize("expected", ["en-GB", "pt-BR", "sv"])
def test_what_shows_none_keeps_the_expected_tag(text, expected):
    assert language_in(text, expected) == expected


@pytest.mark.parametrize("expected", [None, "en-GB"])
@pytest.mark.parametrize(
    "text",
    ["Werder Bremen 2 Eintracht Frankfurt 0", "São Paulo marathon postponed", "Las Palmas sack José Muñoz"],
)
def test_foreign_names_make_no_foreign_headline(text, expected):
    assert language_in(text, expected) == (expected or "en")


def test_a_language_that_the_detector_lacks_is_never_overruled():
    assert language_in("S Trinkwasser z Erlefurt isch nöd sicher.", "gsw") == "gsw"


def test_german_that_names_no_language_keeps_its_negation():
    outputs = Scorer().score_many({"topic": "t", "text": text} for text in (SAFE, UNSAFE))
    assert [(each.lang, each.novel) for each in outputs] == [("de", True)] * 2


def test_an_events_own_language_stands_and_then_the_setting():
    events = [{"title": SAFE, "lang": "nl"}, {"title": UNSAFE}]
    assert [each.lang for each in Scorer(lang="sv").score_many(events, documents=True)] == [
        "nl",
        "nl",
        "sv",
        "sv",
    ]


def test_the_language_is_found_before_an_article_is_split_and_behind_its_markup():
    body = f'<img src="{"the and with " * 50}"><p>Die Fähre sank am 3. März vor Varn.</p>'
    assert [each.lang for each in Scorer().score_many([{"body": body}])] == ["de"]


TOPIC = [
    {"text": SHORT},
    {"text": SAFE, "lang": "de-AT", "doc_id": "a"},
    {"title": SHORT},
    {"op": "retract", "doc_id": "a"},
    {"text": UNSAFE, "op": "probe"},
    {"text": SHORT},
    {"text": ENGLISH},
    {"text": SHORT},
]


@pytest.mark.parametrize("memory", [0, 100], ids=["rebuilt", "cached"])
def test_a_short_headline_takes_its_topics_language(memory):
    scorer = Scorer(context_memory_mb=memory)
    found = [each.lang for event in TOPIC for each in scorer.score_many([event | {"topic": "t"}])]
    assert found == ["en", *["de-AT"] * 4, "en", "en"]


def test_it_does_so_too_when_it_passes_through_the_stories_stage():
    events, scoring = [event | {"topic": "t"} for event in TOPIC[:3]], World()
    scoring.for_stories().publish(events).worker().run()
    scoring.worker().run()
    assert [each["lang"] for each in scoring.outputs() if each["type"] == "sentence"] == [
        "en",
        "de-AT",
        "de-AT",
    ]


def languages(tmp_path, content, setting=None):
    """As `score` reads each article, which must be how a worker reads what `publish` sends."""
    lines = [line for _, line in in_order(read_places(saved(tmp_path, content), pytest.fail), pytest.fail)]
    sent = [json.loads(line.encode(setting)) for line in lines]
    found = [line.event(setting).lang for line in lines]
    assert found == [each.lang for each in Scorer().score_many(sent)]
    return found


@pytest.mark.parametrize(
    ("declared", "setting", "found"),
    [
        ("", None, ["en", "de", "de", "de"]),
        ("en-US", None, ["en-US", "de", "de", "de"]),
        ("de-CH", None, ["en", "de-CH", "de-CH", "de-CH"]),
        ("en-US", "sv", ["en-US", "de", "de", "de"]),
        ("", "sv", ["sv"] * 4),
    ],
)
def test_a_short_headline_takes_its_feeds_language_whatever_that_declares(tmp_path, declared, setting, found):
    entries = (entry(str(n), title) for n, title in enumerate([SAFE, UNSAFE, SHORT, ENGLISH]))
    assert languages(tmp_path, rss(*entries, about=f"<language>{declared}</language>"), setting) == found


def test_so_does_one_in_an_apis_answer_whose_own_tags_stand(tmp_path):
    rows = [
        *({"headline": title} for title in (SAFE, UNSAFE, SHORT)),
        {"headline": ENGLISH, "language": "fi"},
    ]
    assert languages(tmp_path, json.dumps(rows)) == ["de", "de", "de", "fi"]
