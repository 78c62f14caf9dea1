"""What each kind of event gets, whatever the model."""

import json
import subprocess
import sys

import pytest

from newsieve import EventError, Scorer
from newsieve.inference.folder import SHIPPED

DIED, BOAT, STORM = "Twelve people died.", "The ferry left Varn at dawn.", "Forecasters expect a storm."


def run(*events, documents=False, **settings):
    return Scorer(**settings).score_many(
        [{"topic": "ferry", **event} for event in events], documents=documents
    )


def test_a_sentence_event_in_full():
    echoed = {"id": "7", "doc_id": "a2", "index": 0, "doc_length": 6, "time": 1700000000, "meta": {"k": [1]}}
    echoed |= {"source": "Coast Radio", "url": "https://radio.example/2"}
    earlier = {
        "text": "The death toll is 12.",
        "doc_id": "a1",
        "source": "Wire",
        "url": "https://wire.example/1",
    }
    first, second = run(earlier, {"text": "The death toll rose to 31.", **echoed})
    assert json.loads(json.dumps(second)) == {
        "type": "sentence",
        "op": "score",
        "score_id": second.score_id,
        "topic": "ferry",
        "seq": 1,
        "text": "The death toll rose to 31.",
        "score": round(second.score, 4),
        "novel": True,
        "importance": round(second.importance, 4),
        "standalone": round(second.standalone, 4),
        "kind": "update",
        "changes": [{"from": "12", "to": "31", "counts": "dead"}],
        "revises": {"score_id": first.score_id, **earlier},
        "fact_id": second.score_id,
        "new_terms": ["rose", "31"],
        "closest": {"score_id": first.score_id, "similarity": 0.5, **earlier},
        "doc_score": second.score,
        "model": "default@3",
        "outlet": "coast radio",
        "lang": "en",
        **echoed,
    }
    assert (first.closest, first.score_id == second.score_id) == (None, False)


@pytest.mark.parametrize("model", SHIPPED)
def test_some_scores_need_no_model(model):
    outputs = run(
        *({"text": text} for text in ["", "It is… 🙂", DIED, BOAT, DIED.upper(), "!!!"]), model=model
    )
    assert [output.score for output in outputs[:3] + outputs[4:]] == [0, 0, 1, 0, 0]


def test_novel_means_above_the_threshold():
    score = run({"text": DIED}, {"text": BOAT})[1].score
    assert [run({"text": DIED}, {"text": BOAT}, threshold=t)[1].novel for t in (score - 1e-4, score)] == [
        True,
        False,
    ]


@pytest.mark.parametrize("value", [7, {"id": 4}, ["a"], True, "", "x" * 2049, "\ud800"])
def test_a_source_or_url_that_does_not_fit_is_ignored(value):
    outputs = run({"body": DIED, "source": value, "url": value}, documents=True)
    assert [(output.source, output.url) for output in outputs] == [(None, None)] * 2


def test_topics_are_apart_and_forget_erases_one():
    outputs = run(
        {"text": DIED, "id": 1},
        {"topic": "b", "text": DIED},
        {"op": "forget"},
        {"text": DIED, "id": 1},
        {"topic": "b", "text": DIED},
    )
    assert [(output.seq, output.novel) for output in outputs] == [(0, True), (0, True), (0, True), (1, False)]
    assert outputs[0].score_id != outputs[2].score_id


def test_a_seed_is_remembered_in_silence_and_a_probe_leaves_no_trace():
    outputs = run(
        {"op": "seed", "text": DIED}, {"op": "probe", "body": f"{DIED} {BOAT} {BOAT}"}, {"text": BOAT}
    )
    assert [(output.seq, output.novel) for output in outputs] == [
        (None, False),
        (None, True),
        (None, True),
        (1, True),
    ]


@pytest.mark.parametrize(
    "identity",
    [{"id": "x", "text": DIED}, {"doc_id": "d", "index": 3, "text": DIED}, {"doc_id": "d", "body": DIED}],
)
def test_a_redelivery_gets_its_first_outputs_and_changes_nothing(identity):
    first, _, again, probe, after = run(
        identity, {"text": BOAT}, identity | {"time": "later"}, identity | {"op": "probe"}, {"text": STORM}
    )
    assert (again, probe.novel, after.seq) == (first, False, 2)


def test_the_same_words_under_another_identity_or_none_are_a_repeat():
    outputs = run(
        {"text": DIED, "doc_id": "d", "index": 0},
        {"text": DIED, "doc_id": "d", "index": 1},
        {"text": DIED},
        {"text": DIED},
    )
    assert [(output.seq, output.novel) for output in outputs] == [
        (0, True),
        (1, False),
        (2, False),
        (3, False),
    ]


def test_only_the_latest_version_of_an_article_is_a_redelivery():
    original, revised = {"doc_id": "d", "body": DIED}, {"doc_id": "d", "body": f"{DIED} {STORM}"}
    assert [(o.seq, o.novel) for o in run(original, revised, original)] == [
        (0, True),
        (1, False),
        (2, True),
        (3, False),
    ]


def test_a_seeded_event_that_comes_again_has_no_outputs_to_repeat():
    scorer = Scorer()
    event = {"topic": "t", "id": "1", "text": DIED}
    assert scorer.score_many([event | {"op": "seed"}, event]) == []
    assert not scorer.score("t", DIED, id="1").novel


def test_articles_yield_a_document_event_even_when_empty():
    *sentences, document, empty = run(
        {"doc_id": "d", "title": DIED, "body": f"<p>{DIED}</p>"}, {"body": " "}, documents=True
    )
    assert [(s.index, s.doc_length, s.text, s.doc_score) for s in sentences] == [
        (0, 2, DIED, 1),
        (1, 2, DIED, 0.5),
    ]
    summary = ("score", "max_score", "top_sentence", "sentences", "novel_sentences")
    assert [[event[name] for name in summary] for event in (document, empty)] == [
        [0.5, 1, DIED, 2, 1],
        [0, 0, None, 0, 0],
    ]
    assert len({event.score_id for event in (*sentences, document, empty)}) == 4


def test_doc_score_follows_interleaved_articles_and_restarts_when_index_does_not_rise():
    def part(doc, index):
        return {"doc_id": doc, "index": index, "doc_length": 4, "text": DIED}

    events = part("a", 0), part("b", 0), part("a", 3), part("a", 1), {"text": DIED}
    *sentences, document, restarted, loose = run(*events, documents=True)
    assert [sentence.doc_score for sentence in sentences] == [1, 0, 0.5]
    assert (document.sentences, document.top_sentence, restarted.doc_score, loose.doc_score) == (
        2,
        DIED,
        0,
        None,
    )


def test_a_full_topic_evicts_its_oldest_block():
    def after(count):
        filler = [{"text": f"Gauge {number} overflowed", "op": "seed"} for number in range(count)]
        return run({"text": DIED, "id": "1"}, *filler, {"text": DIED, "id": "1"}, topic_sentences=20)[-1]

    assert after(20).seq == 0  # still a redelivery
    assert (after(21).seq, after(21).novel) == (22, True)


def test_an_invalid_event_leaves_its_whole_batch_unremembered():
    scorer = Scorer()
    with pytest.raises(EventError, match="event 1: no `topic`"):
        scorer.score_many([{"topic": "t", "text": DIED}, {"text": BOAT}])
    assert scorer.score("t", DIED).seq == 0


def test_the_library_loads_no_kafka_client_or_training_code():
    code = "import sys, newsieve; newsieve.Scorer().score('t', 'Hello'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert {"faust", "aiokafka", "confluent_kafka", "sklearn"}.isdisjoint(loaded)
