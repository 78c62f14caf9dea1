import traceback

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsieve import EventError, Scorer
from newsieve.contract.events import INPUT_FIELDS, decode_json, parse_event


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    ("fields", "reason", "said"),
    [
        ({"op": "delete"}, "invalid-event", "`op` must be"),
        ({"op": ["score"]}, "invalid-event", "`op` must be"),
        ({"body": "Both."}, "invalid-event", "not both"),
        ({"op": "forget"}, "invalid-event", "whole topic"),
        ({"op": "forget", "text": None, "doc_id": "a"}, "invalid-event", "whole topic"),
        ({"text": None}, "invalid-event", "no `text`"),
        ({"topic": ""}, "invalid-event", "no `topic`"),
        ({"id": True}, "invalid-event", "not a boolean"),
        ({"id": 1.5}, "invalid-event", "`id`"),
        ({"id": float("nan")}, "invalid-event", "`id`"),
        ({"id": float("inf")}, "invalid-event", "`id`"),
        ({"doc_id": 2.0**53}, "invalid-event", "as a string"),
        ({"topic": -(2.0**53)}, "invalid-event", "as a string"),
        ({"id": np.float32(2**24)}, "invalid-event", "as a string"),
        ({"index": -1}, "invalid-event", "`index`"),
        ({"index": True}, "invalid-event", "`index`"),
        ({"index": np.float32(1.5)}, "invalid-event", "`index`"),
        ({"time": np.float32("nan")}, "invalid-event", "`time`"),
        ({"index": "1,000"}, "invalid-event", "`index`"),
        ({"index": "1.000"}, "invalid-event", "`index`"),
        ({"lang": "English, please"}, "invalid-event", "language tag"),
        ({"text": "\ud800"}, "invalid-event", "surrogate"),
        ({"meta": [1]}, "invalid-event", "JSON object"),
        ({"meta": {"n": [10**30]}}, "invalid-event", "as a string"),
        ({"meta": {"n": float("nan")}}, "invalid-event", "`meta`"),
        ({"meta": {"n": object()}}, "invalid-event", "not JSON"),
        ({"meta": nested(33)}, "too-large", "nesting"),
        ({"meta": {"x": "y" * 20_000}}, "too-large", "16,384"),
        ({"text": "a" * 5001}, "too-large", "5,000"),
        ({"id": "a" * 2049}, "too-large", "`id` is over the limit of 2,048"),
        ({"time": "a" * 2049}, "too-large", "`time` is over the limit of 2,048"),
        ({"time": []}, "invalid-event", "`time` must be a string or a number, not an array"),
        ({"doc_id": "\ud800"}, "invalid-event", "`doc_id` is not valid Unicode"),
        ({"text": b"One."}, "invalid-event", "`text` must be a string, not bytes"),
        ({"text": None, "body": "Go on.\n\n" * 2001}, "too-large", "2,000 sentences"),
    ],
)
def test_refusals_name_their_cause(fields, reason, said):
    with pytest.raises(EventError, match=said) as raised:
        parse_event({"topic": "t", "text": "One.", **fields})
    assert raised.value.reason == reason


@pytest.mark.parametrize("name", sorted(INPUT_FIELDS.keys() - {"source", "url", "outlet"}))
def test_a_refusal_names_the_field_and_never_quotes_it(name):
    for value in ("secret " * 80_000, "secret\ud800", ["secret"]):
        with pytest.raises(EventError, match=f"^`{name}` ") as raised:
            parse_event({"topic": "t", "text": "One.", name: value})
        assert "secret" not in "".join(traceback.format_exception(raised.value))


def test_loose_values_are_read_as_meant():
    fields = {
        "text": "One.",
        "id": 17,
        "doc_id": np.uint64(2**64 - 1),
        "index": " 2",
        "doc_length": 3.0,
        "op": None,
        "extra": [],
        "meta": nested(32),
    }
    event = parse_event(fields, "pt", b"from-key")
    assert (event.topic, event.id, event.index, event.doc_length) == ("from-key", "17", 2, 3)
    assert (event.doc_id, event.op, event.lang) == (str(2**64 - 1), "score", "pt")


@pytest.mark.parametrize(
    ("value", "read"),
    [(101.0, "101"), (-0.0, "0"), (2.0**53 - 1, str(2**53 - 1)), (np.float32(2**24 - 1), str(2**24 - 1))],
)
def test_a_whole_number_written_as_a_float_is_an_identifier(value, read):
    event = parse_event({"topic": value, "id": value, "doc_id": value, "text": "One."})
    assert (event.topic, event.id, event.doc_id) == (read, read, read)


@pytest.mark.parametrize("number", [np.int64, np.uint8, np.float64, np.float32])
def test_numbers_from_a_data_frame_are_read_as_plain_ones(number):
    output = Scorer().score("t", "One.", index=number(2), doc_length=number(3), time=number(17))
    echoed = orjson.loads(orjson.dumps(output))
    assert (echoed["index"], echoed["doc_length"], echoed["time"]) == (2, 3, 17)


@pytest.mark.parametrize(
    "unit",
    [
        ".",
        "([",
        ". (",
        '"a. ',
        "<p ",
        "<a b='",
        "<!--",
        "<script>",
        "&#",
        "A. ",
        "1,",
        "1 ",
        "ten ",
        "Ab ",
        "港",
        "\n ",
        "<br> ",
        "a\u0301",
        "’",
    ],
)
def test_long_runs_are_scored_or_refused(unit):
    scorer = Scorer()
    for event in ({"text": unit * (5000 // len(unit))}, {"body": unit * (400_000 // len(unit))}):
        try:
            outputs = scorer.score_many([{"topic": "t", **event}] * 2, documents=True)
        except EventError as error:
            outputs = [error.reason]
        if outputs == ["too-large"]:
            assert "body" in event
        else:  # boilerplate is not remembered, so it is no copy the second time
            assert outputs[-1].score == 0 or outputs[-1].kind == "boilerplate"


JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**64 - 1) | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=5,
)
NAMES = st.sampled_from(
    ["topic", "text", "title", "body", "op", "id", "doc_id", "index", "doc_length", "time", "lang", "meta"]
)
SCORER = Scorer(topic_sentences=5)


@settings(max_examples=400)
@given(st.dictionaries(NAMES, JSON, max_size=2), st.sampled_from(["text", "body"]), st.text())
def test_an_event_is_refused_cleanly_or_answered_faithfully(fields, kind, text):
    event = {"topic": "t", kind: text, **fields}
    try:
        outputs = SCORER.score_many([event], documents=True)
    except EventError:
        assert fields, "a topic and any text make an event"
        return
    for output in orjson.loads(orjson.dumps(outputs)):
        assert 0 <= output["score"] <= 1
        if output["id"] is None and output["doc_id"] is None:  # or it may be a redelivery
            assert (output["meta"], output["time"]) == (event.get("meta"), event.get("time"))


@given(st.binary())
def test_bytes_that_are_no_event_raise_only_event_errors(raw):
    with pytest.raises(EventError):
        parse_event(decode_json(raw))
