"""Assigned stories, arranged for a reader: their names, order, merges, times and tally."""

import pytest

from newsieve import Scorer
from newsieve.cli.demo import FEEDS
from newsieve.report.reading_view.reading import Reading
from newsieve.report.tally import Tally
from newsieve.report.times import readable_time
from tests.rig.basics import json_lines, newsieve

A, B, C, D = (f"story-{letter * 20}" for letter in "abcd")


def scored(*articles):
    """Each is a topic, a headline, and perhaps more fields."""
    events = [{"topic": topic, "title": title, **dict(*more)} for topic, title, *more in articles]
    return Scorer().score_many(events)


def read(*articles):
    reading = Reading()
    for output in scored(*articles):
        reading.add(output)
    return reading


def headlines(story):
    return [passage.sentences[0].text for passage in story.passages]


def test_only_an_assigned_story_is_named_by_its_first_headline():
    reading = read((A, "Ferry sinks"), (A, "Wreck found"), ("story-4", "Dam holds"), (B, "Rain " * 40))
    assert [story.name for story in reading.stories.values()] == [
        "Ferry sinks",
        "story-4",
        "Rain " * 32 + "…",
    ]


def test_given_topics_keep_their_order_and_the_largest_stories_come_next():
    topics = [A, "small", B, C, "large", C, "large"]
    reading = read(*((topic, f"Report {number}") for number, topic in enumerate(topics)))
    assert [story.topic for story in reading.in_order()] == ["small", "large", C, A, B]


def test_revisions_and_probes_are_no_further_articles():
    [story] = read(
        (A, "Ferry sinks", {"doc_id": "a", "source": "Wire"}),
        (A, "Ferry sinks in a storm", {"doc_id": "a", "source": "Wire"}),
        (A, "Wreck found", {"source": "Post", "op": "probe"}),
        (A, "Captain held"),
    ).in_order()
    assert (story.articles, story.outlets) == (2, 1)


def test_a_chain_of_merges_ends_in_one_story_in_order_of_arrival():
    reading = read((A, "One"), (B, "Two"), (D, "Apart"), (C, "Three"), (A, "Four"), (C, "Five"))
    reading.merge(A, B)
    reading.merge(B, C)
    reading.merge(A, B)  # delivered again
    merged, apart = reading.in_order()
    assert (merged.name, headlines(merged)) == ("Three", ["One", "Two", "Three", "Four", "Five"])
    assert [passage.is_merged for passage in merged.passages] == [True, True, False, True, False]
    assert headlines(apart) == ["Apart"]


def test_either_side_of_a_merge_may_have_had_only_seeds():
    reading = read((A, "Ferry sinks"))
    reading.merge(B, A)
    reading.merge(A, C)
    assert [(story.topic, story.name) for story in reading.in_order()] == [(C, "Ferry sinks")]


def test_an_absorbed_article_is_still_known_when_it_is_revised():
    *before, revision = scored((A, "One", {"doc_id": "a"}), (B, "Two"), (B, "One more", {"doc_id": "a"}))
    reading = Reading()
    for output in before:
        reading.add(output)
    reading.merge(A, B)
    reading.add(revision)
    assert [passage.note for passage in reading.stories[B].passages] == [None, None, "revised"]


@pytest.mark.parametrize(
    ("time", "shown"),
    [
        ("2025-03-04T06:10:00Z", "4 Mar 2025, 06:10 UTC"),
        ("Fri, 14 Mar 2025 00:30:59 +0100", "13 Mar 2025, 23:30 UTC"),
        (1709294400, "1 Mar 2024, 12:00 UTC"),
        ("2025-03-14", "14 Mar 2025"),
        ("yesterday", "yesterday"),
        (1e18, "1e+18"),
    ],
)
def test_times(time, shown):
    assert readable_time(time) == shown


def test_the_tally_counts_probes_apart_and_merged_stories_once():
    tally = Tally()
    assert str(tally) == "0 sentences scored."
    for output in scored(
        (A, "Ferry sinks"), (A, "Ferry sinks"), (B, "Dam holds"), (C, "Fog", {"op": "probe"})
    ):
        tally.add(output)
    assert str(tally) == "3 sentences scored in 2 stories: 2 new, 1 repeat. Also 1 probe."
    tally.add({"type": "merge", "topic": B, "into": A})
    assert "in 1 story:" in str(tally)


@pytest.mark.parametrize("breadth", [0.4, 0.5, 0.6])
def test_the_demos_feeds_hold_three_stories(breadth):
    outputs = json_lines(newsieve("score", *FEEDS, "--story-breadth", breadth).stdout)
    topics = [output["topic"] for output in outputs if output["index"] == 0]
    assert [topics.index(topic) for topic in topics] == [0, 0, 2, 3, 0, 2, 3]
    assert all("An invented outlet" in feed.read_text() for feed in FEEDS)
