"""Stories, as the library gives them."""

import random
import shutil
import tracemalloc

import orjson
import pytest

from newsieve import EventError, ModelError, NewsieveError, Scorer
from newsieve.contract.events import MAX_EVENT_BYTES
from newsieve.inference.folder import shipped_folder
from newsieve.state.formats import encode_placement
from newsieve.state.story_entries import Placement
from newsieve.stories import live
from tests.rig.basics import ROOT, json_lines, newsieve, write_events
from tests.rig.streams import article_stream, report

FERRY = {
    "title": "Ferry Solvinga capsizes off Tarnby",
    "body": "The ferry Solvinga capsized in a storm off Tarnby. Twelve passengers drowned, rescuers said.",
}
FERRY_LATER = {
    "title": "Captain of capsized ferry Solvinga arrested",
    "body": "Police in Tarnby arrested the captain of the Solvinga, the ferry that capsized in a storm.",
}
BANK = {
    "title": "Bremmer Bank raises its interest rate",
    "body": "Bremmer Bank raised its rate to 4 percent, and its governor blamed inflation.",
}
NORTH, SOUTH = (
    ["Orlanik", "Tessivar", "Bremmdal", "Kovarest"],
    ["Ludrinne", "Maskovel", "Dunmarra", "Yelvasko"],
)
DAY = 86_400
NOON = 1_700_049_600


def topics(events, scorer=None):
    outputs = (scorer or Scorer()).score_many(events, documents=True)
    return [output.topic for output in outputs if output.type == "document"]


def pattern(events, scorer=None):
    """Such as "aba", for two stories."""
    found = topics(events, scorer)
    return "".join(chr(ord("a") + list(dict.fromkeys(found)).index(topic)) for topic in found)


def two_sides():
    """Two stories, and then an article that shows them to be one."""
    rng = random.Random(0)
    sides = [NORTH, NORTH, SOUTH, [name for pair in zip(NORTH, SOUTH, strict=True) for name in pair]]
    events = [report(rng, names) for names in (*sides, sides[-1][::-1], sides[-1], sides[-1][::-1])]
    events[2]["body"] += " Divers recovered a bronze telescope."
    return [event | {"doc_id": str(number), "time": NOON} for number, event in enumerate(events)]


def test_articles_of_one_story_share_a_topic():
    assert pattern([FERRY, BANK, FERRY_LATER]) == "aba"


@pytest.mark.parametrize(
    ("lang", "headlines"),
    [
        (
            "en",
            [
                "Ferry Solvinga capsizes off Tarnby",
                "Bank raises rates",
                "Twelve dead as Tarnby ferry capsizes",
            ],
        ),
        (
            "pt",
            [
                "Balsa naufraga em Tarnby e deixa mortos",
                "Banco sobe os juros",
                "Doze mortos na balsa de Tarnby",
            ],
        ),
        ("ru", ["Паром затонул у берегов Тарнбю", "Банк повысил ставку", "У Тарнбю затонул паром с людьми"]),
        ("zh", ["塔恩比渡轮沉没造成十二人死亡", "央行宣布上调利率", "塔恩比渡轮沉没船长被捕"]),
    ],
)
def test_bare_headlines_are_grouped(lang, headlines):
    assert pattern([{"title": title, "lang": lang} for title in headlines]) == "aba"


def test_what_follows_the_lead_is_scored_but_does_not_move_an_article():
    more = " Also today: " + " ".join([BANK["title"] + ".", BANK["body"]] * 50)
    long = FERRY_LATER | {"body": " ".join([FERRY_LATER["body"]] * 10) + more}
    assert pattern([FERRY, BANK, long]) == "aba"
    assert Scorer().score_many([long])[-1].text.startswith("Bremmer Bank")


def test_a_remembered_article_holds_no_more_memory_than_its_bytes():
    tracemalloc.start()
    kept = [
        encode_placement(Placement(0, 0, offset, topic="story-" + "a" * 20, digest="b" * 20))
        for offset in range(100)
    ]
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 3 * sum(map(len, kept))


def test_no_story_spans_two_languages():
    tags = ["en-GB", "en-US", "de", "xh", "zu", "DE-at"]  # the pipeline has no rules for two of them
    assert pattern([FERRY | {"lang": tag, "doc_id": tag} for tag in tags]) == "aabcdb"


def test_a_topic_comes_from_its_first_article_alone():
    assert topics([BANK, FERRY, FERRY_LATER])[1:] == topics([FERRY, FERRY_LATER])


def test_how_the_input_is_cut_into_calls_changes_nothing():
    events, scorer = article_stream(1, 300), Scorer()
    singly = [output for event in events for output in scorer.score_many([event], stories=True)]
    assert singly == Scorer().score_many(events, stories=True)


def test_a_redelivered_or_revised_article_keeps_its_topic():
    first, scorer = FERRY | {"doc_id": "a"}, Scorer()
    outputs = scorer.score_many([first])
    scorer.score_many([BANK])
    assert scorer.score_many([first]) == outputs
    assert topics([BANK | {"doc_id": "a"}], scorer) == [outputs[0].topic]


def test_a_probe_finds_its_story_and_changes_none():
    probes = [FERRY_LATER | {"op": "probe"}, BANK | {"op": "probe"}]
    assert pattern([FERRY, *probes, BANK | {"doc_id": "b"}]) == "aabc"


def test_the_survivor_of_a_merge_knows_what_the_other_told():
    events, scorer = two_sides(), Scorer()
    outputs = scorer.score_many(events, documents=True, stories=True)
    north, _, south, *_ = [output.topic for output in outputs if output.type == "document"]
    (merge,) = [output for output in outputs if output.type == "merge"]
    assert north != south
    assert {merge.topic, merge.into} == {north, south}
    assert list(merge) == ["type", "score_id", "topic", "into"]
    assert {output.topic for output in outputs[outputs.index(merge) + 1 :]} == {merge.into}
    absorbed = events[2] if merge.topic == south else events[0]
    told = absorbed["body"].rpartition(". ")[2]
    assert scorer.score(merge.into, told, op="probe").closest.doc_id == absorbed["doc_id"]
    assert scorer.score_many([absorbed]) == []
    assert topics([absorbed | {"body": "Corrected."}], scorer) == [merge.into]
    assert "merge" not in {output.type for output in Scorer().score_many(events, documents=True)}


@pytest.mark.parametrize("limit", ["SMALL_ARTICLES", "SMALL_CHARACTERS"])
def test_a_story_too_large_to_send_again_is_not_absorbed(limit, monkeypatch):
    monkeypatch.setattr(live, limit, 0)
    assert "merge" not in {output.type for output in Scorer().score_many(two_sides(), stories=True)}


@pytest.mark.parametrize(
    ("soon", "late"),
    [
        (NOON + DAY, NOON + 90 * DAY),
        ((NOON + DAY) * 1000, str(NOON + 90 * DAY)),
        ("2023-11-16", "2024-03-01T00:00:00+01:00"),
        ("Thu, 16 Nov 2023 09:00:00 GMT", "1 Mar 2024 09:00 -0500"),
    ],
)
def test_a_story_fades_with_the_articles_times(soon, late):
    assert pattern([FERRY | {"time": time} for time in (NOON, soon, late)]) == "aab"


@pytest.mark.parametrize(
    "absurd", [0, -1e18, 1e18, "9999-12-31", "2080-01-01", "1975-01-01", "soon", "²" * 10]
)
def test_one_absurd_time_harms_no_other_article(absurd):
    """It comes just as stories are searched for those that have faded, among enough to tell the time by."""
    others = [{"title": f"{n}00{n}", "time": NOON} for n in range(1278)]
    events = [FERRY | {"time": NOON}, *others, FERRY | {"time": absurd}, FERRY_LATER | {"time": NOON}]
    first, *between, _, last = topics(events)
    assert len(set(between)) == len(others) > live._RECENT
    assert (len(events) - 1) % live._SWEEP == 0
    assert first == last


@pytest.mark.parametrize("timed", [True, False], ids=["by time", "by count"])
def test_faded_stories_leave_memory_and_their_articles_keep_their_topics(timed, monkeypatch):
    for name, value in {"QUIET_ARTICLES": 10**5 if timed else 60, "_RECENT": 20, "_SWEEP": 16}.items():
        monkeypatch.setattr(live, name, value)
    events = [
        {"title": f"{n}00{n}", "doc_id": n, "time": NOON + n * DAY if timed else None} for n in range(400)
    ]
    for joiner in events[1:3]:  # an article that opened a story would name the same topic again anyway
        joiner["title"] = events[0]["title"]
    scorer = Scorer()
    first = topics(events, scorer)
    assert first[:3] == [first[0]] * 3
    stories = scorer._runtime.stories
    assert 60 <= stories.stage.live_stories <= 60 + 20 + 16
    assert sum(name.startswith("story-") for name in stories.state) == stories.stage.live_stories
    assert topics([*events[:2], events[2] | {"title": "Revised"}], scorer) == first[:3]


def test_a_forgotten_story_takes_no_more_articles_and_keeps_no_text():
    scorer = Scorer()
    (topic,) = topics([FERRY], scorer)
    scorer.score_many([{"op": "forget", "topic": topic}])
    assert topic not in scorer._runtime.stories.state
    assert topics([FERRY_LATER], scorer) != [topic]


def test_the_breadth_makes_stories_broader_or_narrower():
    events = article_stream(2, 150)
    counts = [len(set(topics(events, Scorer(story_breadth=breadth)))) for breadth in (0, 0.5, 1)]
    assert counts == sorted(set(counts), reverse=True)
    with pytest.raises(NewsieveError, match="between 0 and 1"):
        Scorer(story_breadth=2)


def test_articles_with_no_words_are_stories_of_their_own():
    outputs = Scorer().score_many([{"title": "?"}, {"title": "!"}, {"body": ""}, {"title": "the"}])
    assert len({output.topic for output in outputs}) == 3


@pytest.mark.parametrize(
    ("event", "cause"),
    [
        ({"text": "A sentence alone."}, "no `topic`"),
        ({"op": "forget"}, "the story to forget"),
        ({"body": "Rates rise", "text": "The bank raised them."}, "call it `body`"),
        (
            {"body": ("Word " * 400 + "end. ") * 261 + "x" * (MAX_EVENT_BYTES - 261 * 2005 - 20)},
            "over the limit",
        ),
    ],
)
def test_what_cannot_be_assigned_is_refused(event, cause):
    with pytest.raises(EventError, match=cause):
        Scorer().score_many([event])


@pytest.mark.parametrize("model", ["gamon", ROOT / "tests/upgrades/0.1.0/model"])
def test_a_folder_without_the_part_uses_the_shipped_one(model):
    events = article_stream(3, 80)
    assert topics(events, Scorer(model)) == topics(events)


@pytest.mark.parametrize(
    ("damage", "cause"), [("graph", "does not run"), ("file", "cannot read"), ("list", "other")]
)
def test_a_damaged_part_is_refused(damage, cause, tmp_path):
    folder = shutil.copytree(shipped_folder("default"), tmp_path / "model")
    manifest = orjson.loads((folder / "manifest.json").read_bytes())
    if damage == "graph":
        shutil.copy(folder / "model.onnx", folder / "stories.onnx")
    elif damage == "file":
        (folder / "stories.onnx").unlink()
    else:
        manifest["stories"]["features"].pop(0)
        (folder / "manifest.json").write_bytes(orjson.dumps(manifest))
    with pytest.raises(ModelError, match=cause):
        Scorer(folder)


def test_the_command_writes_story_events_only_when_asked(tmp_path):
    path = write_events(tmp_path / "news.jsonl", events := two_sides())
    assert json_lines(newsieve("score", path, "--stories").stdout) == Scorer().score_many(
        events, stories=True
    )
    narrow = json_lines(newsieve("score", path, story_breadth=0).stdout)
    assert len({output["topic"] for output in narrow}) == len(events)
    assert json_lines(newsieve("score", path).stdout) == Scorer().score_many(events)


def test_the_command_says_once_that_it_cannot_use_a_time(tmp_path):
    events = [event | {"time": "01/02/2026"} for event in (FERRY, FERRY_LATER)]
    done = newsieve("score", write_events(tmp_path / "news.jsonl", events))
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    assert "line 1: the time '01/02/2026' is not" in done.stderr
    assert json_lines(done.stdout) == Scorer().score_many(events)
