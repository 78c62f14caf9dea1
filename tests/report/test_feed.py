"""The terminal feed."""

from io import StringIO

import pytest
from rich.console import Console

from newsieve import Scorer
from newsieve.report.feed import Feed
from tests.rig.outputs import change, revised, scored

A, B = (f"story-{letter * 20}" for letter in "ab")
EVENTS = [
    {"topic": "ferry", "doc_id": "a", "source": "Wire \x1b[2J", "url": "https://wire.example/a", "text": text}
    for text in [
        "The ferry killed twelve people.",
        "The ferry killed 31 people.",
        "Subscribe to our newsletter for more stories.",
        "The ferry killed 31 people.",
    ]
]


def printed(outputs):
    feed = Feed(Console(file=(file := StringIO()), width=100))
    for output in outputs:
        feed.show(output)
    return [line.split() for line in file.getvalue().splitlines() if line]


def test_it_names_the_outlet_each_kind_and_what_changed():
    heading, *lines = printed(Scorer().score_many(EVENTS))
    assert (heading[:3], heading[-1]) == (["ferry", "·", "Wire"], "https://wire.example/a")
    assert "\x1b" not in "".join(heading)
    assert [line[0] for line in lines] == ["NEW", "UPDATE", "people", "boilerplate", "repeat", "="]
    assert lines[2] == ["people", "killed:", "twelve", "→", "31"]


def test_it_shows_the_scores_of_an_older_worker():
    later = ("kind", "changes", "fact_id", "source", "url")
    old = [{k: v for k, v in output.items() if k not in later} for output in Scorer().score_many(EVENTS)]
    assert [line[0] for line in printed(old)] == ["ferry", "NEW", "NEW", "not", "repeat", "="]


def test_a_change_says_what_it_counts_and_a_denial_what_it_denies():
    changes = [change("12", "31", "people\x1b killed"), change("2", "5"), {"from": "6", "to": "7"}]
    first = scored(0, "It sank.")
    denial = scored(2, "It did not sink.", kind="denial", revises=revised(first), closest={"text": "Other."})
    fired = {"type": "development", "sources": ["Wire"], "superseded_by": None}
    update = scored(1, "31 died.", kind="update", changes=changes)
    lines = [" ".join(line) for line in printed([update, denial, update | fired])]
    assert lines[2:5] == lines[8:11] == ["people\\x1b killed: 12 → 31", "2 → 5", "6 → 7"]
    assert lines[6] == "compare: It sank."


@pytest.mark.parametrize(("similarity", "words"), [(0.8, ["repeat", "="]), (0.2, ["not"])])
def test_a_repeat_of_no_known_fact_is_shown_beside_only_a_sentence_that_is_like_it(similarity, words):
    closest = {"text": "It sank.", "similarity": similarity}
    repeat = scored(1, "It went down.", kind="repeat", novel=False, fact_id=None, closest=closest)
    assert [line[0] for line in printed([repeat])[1:]] == words


def test_an_assigned_story_goes_by_its_headline():
    article = {
        "source": "Wire",
        "time": "2025-03-14T06:10:00Z",
        "doc_id": "opaque",
        "url": "https://w.example/",
    }
    events = [
        {"topic": A, "title": "Ferry sinks \x1b[2J", "body": "Twelve people died."} | article,
        {"topic": A, "title": "Divers find the wreck"},
        {"topic": A, "title": "Police hold the captain"},
    ]
    outputs = Scorer().score_many(events)

    def headings(some):
        return [" ".join(line) for line in printed(some) if line[0] not in ("NEW", "repeat", "=")]

    assert headings(outputs) == [
        "New story",
        "Wire · 14 Mar 2025, 06:10 UTC · https://w.example/",
        *["More on “Ferry sinks \\x1b[2J”"] * 2,
    ]
    assert headings(outputs[2:]) == ["More on an earlier story", "More on “Divers find the wreck”"]


def test_a_merge_names_both_stories_and_a_probe_names_none():
    events = [
        {"topic": A, "title": "Only asking", "op": "probe"},
        {"topic": A, "title": "Ferry [bold]sinks\x07"},
        {"topic": B, "title": "Wreck found"},
    ]
    feed = Feed(Console(file=(file := StringIO()), width=100))
    for output in Scorer().score_many(events):
        feed.show(output)
    feed.show({"type": "merge", "topic": A, "into": B})
    lines = file.getvalue().strip().splitlines()
    assert lines[0] == "Probe"
    assert lines[-1] == "“Ferry [bold]sinks\\x07” proves to be the same story as “Wreck found”"


def test_a_development_names_its_story_its_change_and_its_sources():
    events = [
        event | {"source": source, "doc_id": source, "url": None}
        for event in EVENTS[:2]
        for source in ("Wire", "Post \x1b[2J")
    ]
    _, update = (each for each in Scorer().score_many(events, stories=True) if each.type == "development")
    lines = [" ".join(line) for line in printed([update, {"type": "later", "topic": "ferry"}])]
    assert lines == [
        "ferry",
        "2 SOURCES The ferry killed 31 people.",
        "people killed: twelve → 31",
        "Wire · Post \\x1b[2J",
    ]
