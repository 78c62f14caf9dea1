"""Other names for an event's fields mean the same in every format."""

import csv
import io
import json
import re
import warnings

import pandas as pd
import pytest

from newsieve import Scorer
from newsieve.contract.events import parse_event
from newsieve.contract.names import OTHER_NAMES
from newsieve.sources.ordering import in_order
from newsieve.sources.reading import read_places
from tests.rig.basics import ROOT
from tests.rig.simulation import World
from tests.rig.sources import saved

TITLE, BODY, URL = "Ferry sinks", "Twelve people died. The captain was held.", "https://coast.example/ferry"
OWN = {"title": TITLE, "body": BODY, "time": "2026-09-01T14:30:00Z", "url": URL, "source": "Coast News"}
NAMES = ["title content date link publisher", "Headline full-text publishedAt webUrl source_name"]
LONG = "Divers searched the wreck all night, and found nobody. " * 3


def as_csv(record):
    csv.writer(text := io.StringIO()).writerows([record, record.values()])
    return text.getvalue()


@pytest.mark.parametrize("names", NAMES)
@pytest.mark.parametrize("topic", [{}, {"topic": "ferry"}], ids=["no topic", "topic"])
def test_every_format_gives_the_same_event(tmp_path, names, topic):
    record = topic | dict(zip(names.split(), OWN.values(), strict=True)) | {"language": "en-GB"}
    paths = saved(
        tmp_path, json.dumps(record), json.dumps([record]), json.dumps(record, indent=1), as_csv(record)
    )
    events = [line.event() for _, line in in_order(read_places(paths, pytest.fail), pytest.fail)]
    wanted = parse_event(topic | OWN | {"lang": "en-GB", "doc_id": URL}, assigns=True)
    assert [parse_event(record, assigns=True), *events] == [wanted] * 5


def test_a_worker_and_a_data_frame_read_them_too():
    record = {"topic": "ferry", "title": TITLE, "content": BODY, "link": URL}
    world = World().publish([record])
    world.worker().run()
    for outputs in (world.outputs(), Scorer().score_many(pd.DataFrame([record]))):
        assert [each["doc_id"] for each in outputs if each["type"] == "sentence"] == [URL] * 3


@pytest.mark.parametrize("name", ["content", "body"])
@pytest.mark.parametrize("empty", [None, "", " \n", "<p>&nbsp;</p>"])
def test_an_empty_body_falls_back_to_the_description(name, empty):
    fields = {"topic": "t", "title": TITLE, name: empty, "description": BODY}
    assert parse_event(fields).body == BODY


def test_text_is_a_body_only_beside_a_title_with_no_topic():
    fields = {"title": TITLE, "text": BODY}
    assert len(parse_event(fields, assigns=True).sentences) == 3
    assert parse_event(fields, key=b"ferry").sentences == [BODY]
    assert parse_event(fields | {"content": LONG}, assigns=True).body == LONG


@pytest.mark.parametrize(
    "event",
    [{"text": BODY}, {"op": "forget"}, {"op": "retract", "doc_id": "a"}],
    ids=["sentence", "forget", "retract"],
)
def test_a_field_that_only_shares_a_name_refuses_nothing(event):
    odd = {"description": "Why", "date": True, "link": 7, "language": "English", "publisher": [], 3: 4}
    assert parse_event({"topic": "t"} | event | odd) == parse_event({"topic": "t"} | event)


def test_an_article_with_only_a_url_can_be_retracted_by_it():
    scorer = Scorer()
    told = scorer.score_many([{"title": TITLE, "body": BODY, "url": URL}])
    (receipt,) = scorer.score_many([{"op": "retract", "url": URL}], stories=True)
    assert receipt.score_ids == [each.score_id for each in told]


@pytest.mark.parametrize(
    "fields", [{"url": "https://coast.example/"}, {"url": URL, "id": 7}, {"url": URL, "text": "A."}]
)
def test_a_url_names_no_sentence_no_front_page_and_nothing_that_has_an_id(fields):
    assert parse_event({"topic": "t", "title": TITLE} | fields).doc_id is None


@pytest.mark.parametrize(
    ("more", "unread"),
    [
        ({"story": LONG}, "story"),
        ({"article": {"paragraphs": [LONG]}}, "article"),
        ({"text": "A sentence.", "content": LONG}, "content"),
        ({"content": LONG + LONG, "summary": LONG}, None),
        ({"meta": {"note": LONG}, "image": "https://coast.example/" + "x" * 200, "tag": "short"}, None),
    ],
)
def test_a_long_text_that_is_ignored_is_named(more, unread):
    assert parse_event({"topic": "t", "title": TITLE} | more).unread == unread


def test_the_library_warns_of_it_once():
    scorer = Scorer()
    with warnings.catch_warnings(record=True, action="always") as caught:
        for _ in range(2):
            scorer.score_many([{"title": TITLE, "story": LONG}] * 2)
    assert ["'story' is ignored" in str(each.message) for each in caught] == [True]


def test_the_docs_list_exactly_these_names():
    table = (ROOT / "docs/reference/events.md").read_text().partition("| Field | Other names |")[2]
    rows = [re.findall(r"`(\w+)`", row) for row in table.partition("\n\n")[0].splitlines()[2:]]
    assert {field: " ".join(others) for field, *others in rows} == OTHER_NAMES
