"""The files in contracts/ say what the code does."""

import json
import re
from functools import reduce
from itertools import product
from typing import get_type_hints

import orjson
import pytest
import yaml
from jsonschema import Draft7Validator

from newsieve import DocumentScore, Scorer, SentenceScore
from newsieve.contract import events
from newsieve.contract.events import decode_json, parse_event
from newsieve.errors import EventError
from scripts.contracts import FOLDER, contracts
from tests.rig.basics import ROOT
from tests.rig.streams import article_stream, mixed_stream

GOOD = {"topic": "ferry", "text": "Twelve people died."}
VALUES = [
    *(None, True, False, [], ["score"], {}, {"a": [1, {"b": None}]}),
    *(
        0,
        7,
        -1,
        2.5,
        7.0,
        events.MAX_COUNT,
        events.MAX_COUNT + 1,
        -(2**63),
        -(2**64),
        2**64 - 1,
        2**64,
        1e300,
    ),
    *("", " ", "7", " 7 ", "7.0", "7.5", "-7", "٧", "en", "pt-BR", "zh_Hant", "english", "en\nx", "SCORE"),
    *events.OPS,
    *(
        "😀" * (limit + over)
        for limit in (events.MAX_NAME_CHARACTERS, events.MAX_SENTENCE_CHARACTERS)
        for over in (0, 1)
    ),
]


def validator(file):
    schema = json.loads((FOLDER / file).read_text())
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


INPUT = validator("input-event.schema.json")
ARTICLE = validator("article-event.schema.json")
STORY = validator("story-event.schema.json")
OUTPUTS = {kind: validator(f"{kind}-event.schema.json") for kind in ("sentence", "document")}
API = yaml.safe_load((FOLDER / "asyncapi.yaml").read_text())


def verdicts(event):
    """Whether the schema, and the worker, take the event as a keyed record."""
    raw = json.dumps(event).encode()
    try:
        parse_event(decode_json(raw), key=b"ferry")
    except EventError:
        return INPUT.is_valid(json.loads(raw)), False
    return INPUT.is_valid(json.loads(raw)), True


def verdicts_on_articles(event):
    try:
        parse_event(event, assigns=True)
    except EventError:
        return ARTICLE.is_valid(event), False
    return ARTICLE.is_valid(event), True


def resolve(node):
    return reduce(dict.__getitem__, node["$ref"].removeprefix("#/").split("/"), API)


@pytest.fixture(scope="module")
def outputs():
    edges = [
        {"topic": "t", "body": ""},
        {"topic": "t", "text": ""},
        {"topic": 7, "id": 8, "title": "A dam held", "time": 1.5},
        *(GOOD | {"time": time} for time in (1_700_000_000, "yesterday")),
    ]
    return orjson.loads(orjson.dumps(Scorer().score_many(mixed_stream(2, 400) + edges, documents=True)))


def test_the_committed_files_are_current():
    committed = {path.name: path.read_text() for path in FOLDER.iterdir()}
    assert committed == contracts(), "run `python scripts/contracts.py` and commit contracts/"


def test_every_kind_of_output_fits_its_schema_and_no_other(outputs):
    order = {"sentence": [*get_type_hints(SentenceScore)], "document": [*get_type_hints(DocumentScore)]}
    assert {(o["type"], o["op"]) for o in outputs} == set(product(OUTPUTS, ["score", "probe"]))
    for output in outputs:
        assert [kind for kind, schema in OUTPUTS.items() if schema.is_valid(output)] == [output["type"]], (
            output
        )
        assert sorted(output) == sorted(OUTPUTS[output["type"]].schema["required"])
        assert list(output) == order[output["type"]]


@pytest.mark.parametrize("kind", OUTPUTS)
def test_outputs_may_gain_fields_but_not_lose_or_change_them(outputs, kind):
    output = next(o for o in outputs if o["type"] == kind and o.get("closest", True))
    is_valid = OUTPUTS[kind].is_valid
    assert is_valid(output | {"later": 1})
    for name in output:
        assert not is_valid({key: value for key, value in output.items() if key != name}), name
        assert not is_valid(output | {name: [1]}), name
    if kind == "sentence":
        assert is_valid(output | {"closest": output["closest"] | {"later": 1}})
        assert not is_valid(output | {"closest": output["closest"] | {"similarity": "high"}})


def test_the_input_schema_names_exactly_the_documented_fields():
    table = (
        (ROOT / "docs/reference/events.md")
        .read_text()
        .partition("| Field | Meaning |")[2]
        .partition("\n\n")[0]
    )
    documented = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|[^|]+", table, re.MULTILINE)))
    assert sorted(INPUT.schema["properties"]) == sorted(documented)


@pytest.mark.parametrize("field", [*INPUT.schema["properties"], "unknown"])
def test_the_schema_and_the_parser_agree_on_each_field(field):
    seen = set()
    for base, value in product([GOOD, {"title": "A dam held"}, {"op": "forget"}], VALUES):
        if field == "body" and isinstance(value, str) and len(value) > events.MAX_SENTENCE_CHARACTERS:
            value = "A dam held. " * 500  # one sentence so long is among the rules that a schema cannot state
        by_schema, by_parser = verdicts(base | {field: value})
        assert by_schema == by_parser, (base, repr(value)[:50])
        seen.add(by_parser)
    assert seen == ({True} if field in ("unknown", "source", "url", "outlet") else {True, False})


def test_the_schema_and_the_parser_agree_on_which_fields_go_together():
    missing, names = object(), ["text", "title", "body", "id", "doc_id"]
    for values in product([missing, None, *events.OPS], *[[missing, None, "", "Rain"]] * len(names)):
        event = {n: value for n, value in zip(["op", *names], values, strict=True) if value is not missing}
        assert len(set(verdicts(event))) == 1, event
    assert {verdicts(value) for value in (None, [GOOD], "text", 7)} == {(False, False)}


def test_the_article_schema_and_the_parser_agree_on_who_needs_a_topic():
    missing, names, seen = object(), ["topic", "op", "text", "title", "body"], set()
    topics = [missing, None, "", "ferry", 0, True, 2.5, "x" * (events.MAX_NAME_CHARACTERS + 1)]
    for values in product(topics, [missing, None, *events.OPS], *[[missing, None, "", "Rain"]] * 3):
        event = {n: value for n, value in zip(names, values, strict=True) if value is not missing}
        if event.get("op") == "retract":  # or it would be refused whatever its topic
            event["doc_id"] = "wire-1"
        seen.add(both := verdicts_on_articles(event))
        assert len(set(both)) == 1, event
    assert len(seen) == 2
    assert ARTICLE.is_valid({"title": "Rain"})
    assert not ARTICLE.is_valid({"text": "Rain"})


@pytest.mark.parametrize("kind", ["merge", "development"])
def test_the_story_schema_holds_each_type_to_its_fields_and_leaves_room_for_others(kind):
    outputs = orjson.loads(orjson.dumps(Scorer().score_many(article_stream(1, 120), stories=True)))
    assert all(STORY.is_valid(output) == (output["type"] != "sentence") for output in outputs)
    event = next(output for output in outputs if output["type"] == kind)
    assert STORY.is_valid(event | {"later": 1})
    for name in event:
        assert not STORY.is_valid({key: value for key, value in event.items() if key != name}), name
        assert not STORY.is_valid(event | {name: [1]}), name
    assert STORY.is_valid({"type": "later", "score_id": "1", "topic": "t"})
    assert not STORY.is_valid({"type": "later", "topic": "t"})


@pytest.mark.parametrize(
    "fields",
    [
        {"unknown": "x" * events.MAX_EVENT_BYTES},
        {"text": None, "body": "Rain.\n\n" * (events.MAX_ARTICLE_SENTENCES + 1)},
        {"text": None, "body": "x" * (events.MAX_SENTENCE_CHARACTERS + 1)},
        {"meta": {"x": "x" * events.MAX_META_BYTES}},
        {"meta": reduce(lambda inner, _: {"x": inner}, range(events.MAX_META_DEPTH), {})},
        {"meta": {"x": 2**64}},
        {"time": 1e19},
        {"index": str(events.MAX_COUNT + 1)},
        {"id": 1e16},
    ],
)
def test_the_rules_that_the_schema_only_describes_are_enforced(fields):
    assert verdicts(GOOD | fields) == (True, False)


def test_every_record_of_a_real_worker_fits_the_asyncapi_document(deployment):
    deployment.create_topic(deployment.names.sentences, 4, {"max.message.bytes": "3000000"})
    deployment.start_worker().ready()
    trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
    refused = [b"{not json", b'{"text": 5}', b"x" * 2_000_000]
    producer = deployment.producer({"message.max.bytes": 3_000_000})
    # All on one partition, so that the worker forwards some.
    deployment.publish(
        [*mixed_stream(2, 300), *refused], producer, partition=0, headers={"traceparent": trace}
    )
    names = deployment.names
    deployment.publish(
        [*article_stream(1, 120), *refused[:2]], to=names.articles, headers={"traceparent": trace}
    )
    deployment.drain(articles=True)

    assert {resolve(operation["channel"])["address"] for operation in API["operations"].values()} == {
        name.partition(".")[2] for name in names.topics + names.story_topics if name not in names.changelogs
    }
    for channel in API["channels"].values():
        messages = {kind: resolve(message) for kind, message in channel["messages"].items()}
        payloads = {k: validator(m["payload"]["$ref"]) for k, m in messages.items() if "$ref" in m["payload"]}
        kinds, header_names = set(), set()
        for record in deployment.records(f"{deployment.settings['namespace']}.{channel['address']}"):
            if not payloads:
                kind = "deadLetter"
                assert any(value.startswith(record.value()) for value in refused)
            elif record.value() in refused:
                continue
            else:
                value = orjson.loads(record.value())
                (kind,) = (kind for kind, schema in payloads.items() if schema.is_valid(value))
                assert kind == "article" or record.key().decode() == value["topic"]
            headers = {name: said.decode() for name, said in record.headers()}
            Draft7Validator(messages[kind]["headers"]).validate(headers)
            if "traceparent" in headers or not (kind == "input" and value["op"] == "seed"):  # from a merge
                assert headers["traceparent"] == trace
            kinds.add(kind)
            header_names |= headers.keys()
        assert kinds == messages.keys()
        assert header_names == {name for m in messages.values() for name in m["headers"]["properties"]}
