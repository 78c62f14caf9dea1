"""A retracted article leaves its topic and its story, and stays out."""

import orjson
import pytest
from msgspec.structs import replace

from newsieve import EventError, Scorer
from newsieve.report.reading_view.reading import Reading
from newsieve.state import outputs, retraction
from newsieve.state.formats import decode, encode
from tests.queries.test_catch_up import unlike
from tests.rig.basics import json_lines, newsieve, write_events
from tests.rig.streams import article_stream, mixed_stream

ALLEGATION = "Captain Quorzenfeld was drunk on the bridge of the ferry."
SANK = "A ferry sank near Varn with many passengers aboard."
FLED = "The captain left the bridge in a lifeboat, which fishermen towed to Ostrel harbour."
WIRE = {"topic": "ferry", "doc_id": "wire-1", "source": "Wire", "body": f"{SANK} {ALLEGATION}"}
POST = {
    "topic": "ferry",
    "doc_id": "post-1",
    "source": "Post",
    "body": f"{SANK} {FLED}",
}
RETRACT = {"op": "retract", "topic": "ferry", "doc_id": "wire-1"}


def run(scorer, *events):
    return scorer.score_many(events, documents=True, stories=True)


def of_type(name, found):
    return [each for each in found if each.type == name]


def held(scorer):
    """All that the novelty stage stores."""
    """Without the times of arrival, which differ from run to run."""
    entries = (decode(value) for each in scorer._runtime.novelty.state.values() for _, value in each.items())
    return b"".join(encode(replace(entry, clock=0, arrived=0)) for entry in entries)


def test_the_receipt_names_its_sentences_and_comes_again_unchanged():
    scorer = Scorer()
    told = scorer.score_many([WIRE, POST])
    (receipt,) = run(scorer, RETRACT)
    assert receipt == {
        "type": "retraction",
        "score_id": receipt.score_id,
        "topic": "ferry",
        "doc_id": "wire-1",
        "score_ids": [each.score_id for each in told[:2]],
    }
    assert run(scorer, RETRACT) == [receipt]
    assert scorer.score_many([RETRACT], documents=True) == []


def test_nothing_quotes_it_afterwards_and_the_rest_stands():
    scorer = Scorer()
    before = scorer.score_many([WIRE | {"url": "https://wire.example/quorzenfeld"}, POST])[2:]
    assert [each.closest.text for each in before] == [SANK, ALLEGATION]
    scorer.catch_up("ferry", words=100)
    run(scorer, RETRACT)
    assert scorer.score_many([POST]) == [each | {"closest": None} for each in before]
    assert b"uorzenfeld" not in held(scorer)
    for words in (None, 100):
        assert [each.text for each in scorer.catch_up("ferry", words=words).sentences] == [SANK, FLED]
    again = scorer.score("ferry", ALLEGATION, doc_id="radio-1")
    assert (again.novel, again.seq, "Quorzenfeld" in again.new_terms) == (True, 4, True)


def test_what_another_article_told_keeps_its_fact():
    scorer = Scorer()
    first, *_ = scorer.score_many([WIRE, POST, RETRACT])
    found = run(scorer, {"topic": "ferry", "doc_id": "radio-1", "text": SANK})
    assert [(each.kind, each.fact_id, each.closest.doc_id) for each in found] == [
        ("repeat", first.fact_id, "post-1")
    ]


@pytest.mark.parametrize("op", ["score", "seed", "probe"])
def test_it_stays_out_after_its_retraction_is_evicted_and_until_the_topic_goes(op):
    scorer = Scorer(topic_sentences=5, context_memory_mb=0)
    run(scorer, WIRE, RETRACT)
    for number in range(40):
        assert run(scorer, WIRE | {"op": op, "body": f"{ALLEGATION} Revision {number}."}) == []
        run(scorer, {"topic": "ferry", "text": f"Divers searched deck {number}."}, POST | {"topic": "other"})
    assert b"wire-1" not in held(scorer)
    with pytest.raises(EventError, match="retracted"):
        scorer.score("ferry", ALLEGATION, doc_id="wire-1")
    assert len(scorer.score_many([{"op": "forget", "topic": "ferry"}, WIRE])) == 2


def test_an_article_that_comes_after_its_retraction_is_dropped():
    (receipt,) = run(Scorer(), RETRACT, WIRE)
    assert receipt.score_ids == []


def test_every_version_and_every_sentence_event_goes(monkeypatch):
    monkeypatch.setattr(outputs, "_IDS_IN_A_RECEIPT", 4)
    scorer, sentence = Scorer(), {"topic": "ferry", "doc_id": "wire-1", "text": "Quorzenfeld fled."}
    told = scorer.score_many([WIRE, WIRE | {"title": "Ferry lost"}, sentence])
    receipts = run(scorer, RETRACT)
    assert [name for each in receipts for name in each.score_ids] == [each.score_id for each in told]
    assert len({each.score_id for each in receipts}) == 2
    assert b"uorzenfeld" not in held(scorer)


@pytest.mark.parametrize(
    ("others", "left"), [([], []), (["radio-1"], [{"from": "8,675", "to": "9,031", "counts": "dead"}])]
)
def test_a_figure_goes_unless_it_was_taken_from_another_article(others, left):
    scorer = Scorer()
    wrong = [{"topic": "ferry", "doc_id": name, "text": "The death toll rose to 8,675."} for name in others]
    right = {"topic": "ferry", "doc_id": "post-1", "text": "The death toll rose to 9,031."}
    first = {"topic": "ferry", "doc_id": "wire-1", "text": "The death toll rose to 8,675."}
    assert scorer.score_many([first, *wrong, right])[-1].changes == [
        {"from": "8,675", "to": "9,031", "counts": "dead"}
    ]
    assert scorer.score_many([RETRACT, right])[0].changes == left


@pytest.mark.parametrize("op", ["score", "seed"])
@pytest.mark.parametrize(
    ("between", "is_quoted"),
    [
        ([], False),
        (["The death toll rose to 8,675."], True),
        (["The death toll rose in Varn, the mayor said on television."], False),
    ],
)
def test_the_reading_view_keeps_the_figures_that_the_topic_keeps(op, between, is_quoted):
    wrong = {"topic": "ferry", "doc_id": "wire-1", "text": "The death toll rose to 8,675.", "op": op}
    others = [{"topic": "ferry", "doc_id": "radio-1", "text": text} for text in between]
    right = {"topic": "ferry", "doc_id": "post-1", "text": "The death toll rose to 9,031, the mayor said."}
    scorer, reading = Scorer(), Reading()
    for output in run(scorer, wrong, *others, right):
        reading.take(output)
    shown = reading.stories["ferry"].passages[-1].sentences[-1]
    assert shown.changes == [{"from": "8,675", "to": "9,031", "counts": "dead"}]
    for output in run(scorer, RETRACT):
        reading.take(output)
    assert reading.stories["ferry"].passages[-1].sentences[-1] is shown
    assert shown.changes == scorer.score_many([right])[0].changes
    assert bool(shown.changes) == is_quoted


def telling(name, **fields):
    return {"topic": "ferry", "doc_id": f"{name}-1", "source": name, "text": SANK, **fields}


@pytest.mark.parametrize("retracted", ["wire", "post"])
def test_a_fact_that_has_fired_does_not_fire_again(retracted):
    scorer = Scorer()
    assert len(of_type("development", run(scorer, telling("wire"), telling("post")))) == 1
    found = run(scorer, RETRACT | {"doc_id": f"{retracted}-1"}, telling("radio"), telling("times"))
    assert of_type("development", found) == []
    assert f'"{retracted}"'.encode() not in held(scorer)


def test_a_retracted_source_confirms_nothing_and_the_others_still_can():
    scorer = Scorer(alert_sources=3)
    first, *_ = run(scorer, telling("wire"), telling("post"), RETRACT)
    assert of_type("development", run(scorer, telling("radio"))) == []
    (fired,) = of_type("development", run(scorer, telling("times")))
    assert (fired.fact_id, fired.kind, fired.doc_id) == (first.fact_id, "new", "post-1")
    assert fired.sources == ["post", "radio", "times"]


def test_a_seeded_fact_never_fires_even_once_the_seed_is_retracted():
    events = telling("wire", op="seed"), telling("post"), RETRACT, telling("radio"), telling("times")
    assert of_type("development", run(Scorer(), *events)) == []


def test_a_forget_counts_what_it_erased():
    forget = {"op": "forget", "topic": "ferry"}
    receipts = of_type("forgotten", run(Scorer(), WIRE, POST, RETRACT, forget, forget))
    assert [each.sentences for each in receipts] == [2, 0]
    assert receipts[0].score_id != receipts[1].score_id


@pytest.mark.parametrize(
    ("event", "said"),
    [
        ({"op": "retract", "topic": "ferry"}, "needs the `doc_id`"),
        ({"op": "retract", "topic": "ferry", "id": "wire-1"}, "needs the `doc_id`"),
        (RETRACT | {"text": SANK}, "takes no text"),
        (RETRACT | {"body": ""}, "takes no text"),
    ],
)
def test_an_unclear_retraction_is_refused(event, said):
    with pytest.raises(EventError, match=said):
        Scorer().score_many([event])


@pytest.mark.parametrize("seed", range(4))
def test_neither_batches_nor_rebuilt_contexts_change_an_output(seed):
    events = mixed_stream(seed, 500, topics=2, retractions=0.05)
    settings = {"topic_sentences": 25, "alert_sources": 2 + seed % 2}
    whole, rebuilding = Scorer(**settings), Scorer(**settings)
    one_by_one = []
    for event in events:
        one_by_one += run(rebuilding, event)
        rebuilding._stage.drop("")
    assert run(whole, *events) == one_by_one
    assert held(whole) == held(rebuilding)
    assert any(each.score_ids for each in of_type("retraction", one_by_one))


def test_a_retraction_reads_only_what_names_its_article_and_rebuilds_nothing(monkeypatch):
    scorer, decoded = Scorer(), []
    articles = [{"topic": "ferry", "doc_id": n, "body": text} for n, text in enumerate(unlike(300))]
    run(scorer, *articles, RETRACT)
    monkeypatch.setattr(retraction, "decode", lambda value: decoded.append(value) or decode(value))
    for number in range(100, 150):
        run(scorer, RETRACT | {"doc_id": number}, {"topic": "ferry", "text": articles[number]["body"]})
    assert (len(decoded) < 50 * 15, scorer._stage.rebuilds) == (True, 0)


def test_an_article_leaves_every_story_that_it_has_been_in():
    events, scorer = article_stream(0, 120), Scorer()
    found = run(scorer, *events)
    merge = of_type("merge", found)[0]
    first = next(each for each in found if each.topic == merge.topic and each.get("op") == "score")
    receipts = run(scorer, {"op": "retract", "doc_id": first.doc_id})
    assert [each.topic for each in receipts][:2] == [merge.topic, merge.into]
    assert all(each.score_ids for each in receipts)
    assert orjson.dumps(first.doc_id) not in b"".join(
        line for line in held(scorer).split(b"\n") if b',"retract",' not in line
    )
    assert run(scorer, *(event for event in events if event.get("doc_id") == first.doc_id)) == []


def test_a_story_is_no_longer_about_what_was_retracted():
    ferry = {"doc_id": "a", "title": "Tarnby ferry disaster: twelve dead"}
    both = {
        "doc_id": "b",
        "title": "Tarnby ferry disaster: twelve dead, Quorzenfeld of Brindlemere Shipping held",
    }
    probe = {"op": "probe", "title": "Quorzenfeld of Brindlemere Shipping held"}
    scorer = Scorer(story_breadth=0.7)
    first, second, asked = scorer.score_many([ferry, both, probe])
    assert first.topic == second.topic == asked.topic
    (asked,) = scorer.score_many([{"op": "retract", "doc_id": "b"}, probe])
    assert asked.topic != first.topic
    (again,) = scorer.score_many([ferry | {"doc_id": "c"}])
    assert (again.topic, again.kind) == (first.topic, "repeat")


def test_the_reading_view_leaves_it_out(tmp_path):
    wire = WIRE | {"topic": None, "title": "Quorzenfeld drunk as ferry sank near Varn"}
    post = POST | {"topic": None, "title": "Ferry sank near Varn"}
    path = write_events(tmp_path / "in.jsonl", [wire, post, RETRACT | {"topic": None}])
    ended = newsieve("score", path, "--html", page := tmp_path / "page.html")
    assert len({each["topic"] for each in json_lines(ended.stdout)}) == 1
    assert "left the bridge" in page.read_text().replace("<mark>", "").replace("</mark>", "")
    assert "uorzenfeld" not in page.read_text()
