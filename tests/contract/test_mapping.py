"""`--field`, on records and on files."""

import gzip

import orjson
import pytest

from newsieve.contract.mapping import FieldMap
from newsieve.errors import ConfigurationError
from newsieve.sources.files import open_file
from newsieve.worker.settings import WorkerSettings
from tests.rig.basics import json_lines, newsieve, write_events

RULES = ["title=story.heading", "body=story.copy", "doc_id=uuid"]
RECORDS = [
    {"uuid": f"u{n}", "story": {"heading": f"Report {n}", "copy": f"{n} died."}, "items": [{"tag": "sea"}]}
    for n in (1, 2)
]
EVENTS = [{"title": f"Report {n}", "body": f"{n} died.", "doc_id": f"u{n}"} for n in (1, 2)]


@pytest.mark.parametrize(
    ("rules", "record", "fields"),
    [
        (
            ["body=text"],
            {"text": "A.", "title": "B", "topic": "t"},
            {"body": "A.", "title": "B", "topic": "t"},
        ),
        (["text=line"], {"line": "A.", "body": "B.", "topic": "t"}, {"text": "A.", "topic": "t"}),
        (["source=topic"], {"topic": "Wire", "body": "A."}, {"source": "Wire", "body": "A."}),
        (["time=at.first"], {"date": "2024-01-01", "time": 5, "body": "A."}, {"body": "A."}),
        (["op=", "id="], {"op": "c", "id": 1, "content": "A."}, {"body": "A."}),
        (["body=full || brief"], {"full": "", "brief": "A."}, {"body": "A."}),
        (["lang=locale"], {"locale": "pt_BR.UTF-8", "body": "A."}, {"lang": "pt", "body": "A."}),
        (
            ["body=a,meta={x: b, y: a=='A.'}"],
            {"a": "A.", "b": 0},
            {"body": "A.", "meta": {"x": 0, "y": True}},
        ),
        ([], {"lang": "", "op": "", "text": "", "body": "A.", "merged_into": "x"}, {"body": "A."}),
    ],
)
def test_a_mapped_field_comes_only_from_its_expression(rules, record, fields):
    assert FieldMap(rules)(record) == fields


@pytest.mark.parametrize(
    ("rule", "said"),
    [
        ("story.heading", "must be NAME=JMESPATH"),
        ("headline=a", "with one of op, text, title"),
        ("time=pub-date", 'needs quotes, as in "pub-date"'),
        ("title=$.story", "is not JMESPath"),
        ("title=lower(a)", "Unknown function"),
        ("title=a,title=b", "mapped twice"),
    ],
)
def test_a_rule_that_cannot_work_is_refused_at_once(rule, said):
    with pytest.raises(ConfigurationError, match=said):
        FieldMap([rule])


@pytest.mark.parametrize(
    ("rule", "record", "said"),
    [
        ("source=pub", {"pub": {"code": "CW"}}, "--field source=pub has found nothing usable"),
        ("source=pub", {"pub": {"name": "Coast Wire"}}, None),
        ("url=links", {"links": ["https://example.org/1"]}, "--field url=links has found nothing usable"),
        ("time=at", {"at": "1970-01-01T00:00:00Z"}, "--field time=at has found nothing usable"),
        ("time=at", {"at": 1709294400}, None),
        ("doc_id=n", {"n": 1, "topic": "crime"}, "whose `topic` is 'crime' are judged as one story"),
        ("topic=topic", {"topic": "crime"}, None),
        ("doc_id=n,topic=", {"n": 1, "topic": "crime"}, None),
    ],
)
def test_a_mapping_that_refuses_nothing_but_looks_wrong_is_told_of_once(rule, record, said):
    fields, told = FieldMap([rule]), []
    for _ in range(2):
        fields(record | {"title": "Ferry sinks"})
        told += fields.notices()
    assert [said in notice for notice in told] == [True] * bool(said)


def test_a_field_is_missing_while_articles_in_a_row_lack_it():
    fields = FieldMap([*RULES, "op=action", "text=text"])
    renamed = {"uuid": "u", "story": {"heading": "A", "words": "B."}}
    for record in (RECORDS[0], renamed, {"uuid": "u", "action": "retract"}, {"topic": "t", "text": "C."}):
        fields(record)
        assert fields.missing(2) == []
    fields(renamed)
    assert fields.missing(2) == ["body"]
    fields(RECORDS[1])
    assert fields.missing(2) == []


def test_a_workers_variable_holds_several_rules(monkeypatch):
    monkeypatch.setenv("NEWSIEVE_FIELD", "\n".join(RULES) + "\n")
    assert FieldMap(WorkerSettings(intake_topic="raw").field)(RECORDS[0]) == EVENTS[0]


FILES = {
    "lines": b"".join(orjson.dumps(record) + b"\r\n" for record in RECORDS),
    "array": orjson.dumps(RECORDS, option=orjson.OPT_INDENT_2),
    "gzip": gzip.compress(orjson.dumps(RECORDS)),
    "an API's answer, newest first": orjson.dumps({"results": RECORDS[::-1]}),
}


@pytest.mark.parametrize("shape", FILES)
def test_every_shape_of_json_is_mapped(shape, tmp_path):
    (path := tmp_path / "sample").write_bytes(FILES[shape])
    with open_file(path, FieldMap(RULES)) as source:
        assert [line.fields for line in source.lines] == EVENTS


@pytest.mark.parametrize("option", [0, orjson.OPT_INDENT_2])
def test_one_record_is_not_taken_for_a_wrapper(option, tmp_path):
    (path := tmp_path / "sample").write_bytes(orjson.dumps(RECORDS[0], option=option))
    with open_file(path, FieldMap(RULES)) as source:
        assert [line.fields for line in source.lines] == EVENTS[:1]


def test_a_column_goes_by_its_own_spelling_or_the_plain_one(tmp_path):
    (path := tmp_path / "sample").write_text("Export\nRef;Story Heading;Copy\nu1;Report 1;1 died.\n")
    with open_file(path, FieldMap(['title="Story Heading"', "body=copy", "doc_id=Ref"])) as source:
        assert [line.fields for line in source.lines] == EVENTS[:1]


def saved(shape, records):
    if shape == "csv":
        return "\n".join([",".join(records[0]), *(",".join(record.values()) for record in records)]).encode()
    return orjson.dumps(records) if shape == "array" else b"\n".join(map(orjson.dumps, records))


@pytest.mark.parametrize("shape", ["lines", "array", "csv"])
@pytest.mark.parametrize("field", ["title", "body"])
def test_only_what_is_mapped_goes_on_and_counts_towards_the_size(shape, field, tmp_path):
    records = [
        {"words": "Dam leaks", "page": "x" * 600_000},
        {"words": "é" * 300_000, "page": "x"},
        {"words": "Dam holds", "page": "Not for anyone else to read. " * 5},
    ]
    (path := tmp_path / "sample").write_bytes(saved(shape, records))
    with open_file(path, FieldMap([f"{field}=words"])) as source:
        padded, large, private = source.lines
    assert (padded.fields, private.fields) == ({field: "Dam leaks"}, {field: "Dam holds"})
    assert str(large.fields) == "the event is over the limit of 524,288 bytes"
    assert private.unread == ("page" if field == "title" else None)


@pytest.mark.parametrize("shape", ["lines", "csv"])
def test_a_record_too_large_to_map_costs_only_itself(shape, tmp_path):
    records = [dict.fromkeys("abcd", "x") | {"e": "x" * size} for size in (2**24, 1)]
    (path := tmp_path / "sample").write_bytes(saved(shape, records))
    with open_file(path, FieldMap(["title=a"])) as source:
        large, small = source.lines
    assert str(large.fields) == "the event is over the limit of 16,777,216 bytes"
    assert small.fields == {"title": "x"}


def test_an_unmended_dead_letter_is_named_and_not_held_against_the_mapping(tmp_path):
    path = write_events(tmp_path / "refused.jsonl", [{"undecodable_base64": "AAAAAAE="}, RECORDS[0]])
    with open_file(path, fields := FieldMap(RULES)) as source:
        binary, mended = source.lines
    assert "still in Base64" in str(binary.fields)
    assert (mended.fields, fields.records) == (EVENTS[0], 1)


def test_score_gives_what_the_mapped_events_give_and_tells_of_a_misspelt_path(tmp_path):
    flags = [word for rule in [*RULES, "source=Publisher"] for word in ("--field", rule)]
    mapped = newsieve("score", write_events(tmp_path / "theirs.jsonl", [*RECORDS, {"uuid": 3}]), *flags)
    plain = newsieve("score", write_events(tmp_path / "ours.jsonl", EVENTS))
    assert json_lines(mapped.stdout) == json_lines(plain.stdout) != []
    assert mapped.returncode == 1
    assert "line 3: no `text`, `title` or `body`" in mapped.stderr
    assert "--field source=Publisher has found nothing usable in 3 records" in mapped.stderr
