"""The worker against Apache Kafka."""

import socket
from contextlib import contextmanager

import orjson
import pytest

from newsieve import Scorer
from tests.rig.basics import corpus, environment, json_lines, newsieve, start, wait_for, write_events
from tests.rig.streams import distinct, mixed_stream
from tests.rig.wire import produce_by_hand

GOOD = {"topic": "ferry", "text": "Twelve people died."}


def all_outputs(deployment):
    names = deployment.names
    return [
        output
        for name in (names.scores, names.documents, names.probes)
        for output in deployment.outputs(name)
    ]


@contextmanager
def tailing(deployment):
    with start("tail", env=environment(**deployment.settings), text=False) as tail:
        try:
            yield tail
        finally:
            tail.kill()


def test_publish_and_tail_give_what_score_gives(deployment, tmp_path):
    path = write_events(tmp_path / "events.jsonl", mixed_stream(1, 600))
    assert newsieve("publish", path, **deployment.settings).returncode == 0
    worker = deployment.start_worker().ready()
    deployment.drain()

    expected = json_lines(newsieve("score", path, "--documents").stdout)
    assert distinct(all_outputs(deployment)) == distinct(expected)
    tailed = json_lines(newsieve("tail", "--from-beginning", "--no-follow", **deployment.settings).stdout)
    assert distinct(tailed) == distinct(deployment.outputs())
    assert {(output["op"], output["type"]) for output in tailed} == {("score", "sentence")}
    assert {output["op"] for output in deployment.outputs(deployment.names.probes)} == {"probe"}
    assert all(
        r.key().decode() == orjson.loads(r.value())["topic"]
        for r in deployment.records(deployment.names.scores)
    )

    assert worker.metric("newsieve_sentences_total") == len({output["score_id"] for output in tailed})
    assert worker.metric("newsieve_forwarded_events_total") == 0
    assert worker.metric("newsieve_redeliveries_total") > 0
    assert worker.metric("newsieve_latency_seconds_count") > 400
    assert worker.metric("newsieve_scoring_seconds_sum") > 0
    assert "story-" not in worker.get("/metrics")[1]
    made = {
        name
        for name in deployment.kafka.admin.list_topics().topics
        if name.startswith(deployment.settings["namespace"])
    }
    assert made == {*deployment.names.topics, *deployment.names.story_topics}


@pytest.mark.parametrize("name", ["long-stories", "articles"])
def test_real_news_scores_as_in_a_file(deployment, name):
    path = corpus(f"unlabelled/{name}.jsonl")
    deployment.start_worker().ready()
    newsieve("publish", path, **deployment.settings)
    deployment.drain()
    assert distinct(all_outputs(deployment)) == distinct(
        json_lines(newsieve("score", path, "--documents").stdout)
    )


def test_tail_creates_nothing_and_waits_for_the_first_worker(deployment):
    scores = deployment.names.scores
    ended = newsieve("tail", "--no-follow", **deployment.settings)
    assert (ended.returncode, f"cannot see the Kafka topic {scores}" in ended.stderr) == (1, True)
    with tailing(deployment) as tail:
        assert b"Waiting" in tail.stderr.readline()
        assert scores not in deployment.kafka.admin.list_topics().topics
        deployment.start_worker().ready()
        deployment.publish([GOOD])
        assert orjson.loads(tail.stdout.readline())["text"] == GOOD["text"]


def test_tail_follows_live_and_ends_quietly(deployment):
    deployment.start_worker().ready()
    with tailing(deployment) as tail:
        deployment.publish([GOOD])
        assert orjson.loads(tail.stdout.readline())["text"] == GOOD["text"]
        tail.stdout.close()
        deployment.publish([GOOD])
        assert (tail.wait(60), tail.stderr.read()) == (141, b"")


def test_broken_events_become_dead_letters_and_stall_nothing(deployment):
    deployment.create_topic(deployment.names.sentences, 1, {"max.message.bytes": "3000000"})
    worker = deployment.start_worker().ready()
    broken = {
        b"{not json": "invalid-json",
        b'{"topic": "t", "text": "caf\xe9"}': "invalid-json",
        b'{"topic": "t", "text": "\\ud800"}': "invalid-json",
        b"[" * 5000: "invalid-json",
        b"": "invalid-json",
        b'{"topic": "t", "text": 5}': "invalid-event",
        b'{"text": "No topic and no key."}': "invalid-event",
        b'{"topic": "t", "text": "x", "meta": {"n": 123456789012345678901234567890}}': "invalid-event",
        orjson.dumps({"topic": "t", "text": "a" * 100_000}): "too-large",
        orjson.dumps({"topic": "t", "body": ".([" * 30_000}): "too-large",
        b"x" * 2_000_000: "too-large",
    }
    producer = deployment.producer({"message.max.bytes": 3_000_000})
    deployment.publish(broken, producer, headers={"traceparent": "00-ab-cd-01"})
    deployment.publish([GOOD], producer, headers={"padding": "x" * 900_000})
    deployment.publish([None, {"topic": "t", "body": "<p><b>Unclosed <script>markup"}, GOOD])
    deployment.drain()

    *letters, padded = deployment.records(deployment.names.dead_letters)
    assert dict(padded.headers())["newsieve-reason"] == b"too-large"
    for offset, (letter, (value, reason)) in enumerate(zip(letters, broken.items(), strict=True)):
        headers = {name: said.decode() for name, said in letter.headers()}
        assert (headers["newsieve-reason"], headers["traceparent"]) == (reason, "00-ab-cd-01")
        source = [headers[f"newsieve-source-{part}"] for part in ("topic", "partition", "offset")]
        assert source == [deployment.names.sentences, "0", str(offset)]
        assert value.startswith(letter.value())
        assert ("newsieve-truncated" in headers) == (letter.value() != value) == (len(value) > 1_000_000)
    assert [output["text"] for output in deployment.outputs()] == ["Unclosed markup", GOOD["text"]]
    assert worker.metric("newsieve_dead_letters_total") == len(broken) + 1
    assert worker.metric("newsieve_tombstones_total") == 1


def test_a_header_name_that_is_not_utf8_costs_only_its_own_event(deployment):
    deployment.start_worker().ready()
    produce_by_hand(deployment.kafka.address, deployment.names.sentences, orjson.dumps(GOOD), b"caf\xe9")
    deployment.publish([GOOD])
    deployment.drain()
    (letter,) = deployment.records(deployment.names.dead_letters)
    assert dict(letter.headers())["newsieve-error"] == b"a header's name is not valid UTF-8"
    assert (orjson.loads(letter.value()), len(deployment.outputs())) == (GOOD, 1)


def test_the_largest_events_survive_a_restart(deployment):
    limit = {"max.message.bytes": str(256 * 1024)}
    deployment.create_topic(deployment.names.changelog, config={"cleanup.policy": "compact", **limit})
    deployment.create_topic(deployment.names.scores, config=limit)
    long = " ".join(f"Word{number}\x01" for number in range(520))
    article = {
        "topic": "t",
        "doc_id": "a",
        "body": "\n\n".join(f"{long} {number}" for number in range(60)),
        "meta": {"x": "y" * 16_000},
    }
    events = [article, article, {"topic": "t", "text": long}]
    worker = deployment.start_worker().ready()
    deployment.publish(events[:1])
    deployment.drain()
    worker.kill()
    deployment.start_worker()
    deployment.publish(events[1:])
    deployment.drain()
    assert len(deployment.outputs()) == 121
    assert distinct(deployment.outputs()) == distinct(Scorer().score_many(events))


def test_the_key_names_the_topic_and_headers_reach_every_output(deployment):
    deployment.start_worker().ready()
    producer = deployment.producer()
    headers = [
        ("traceparent", b"00-ab-cd-01"),
        ("empty", None),
        ("newsieve-origin", b"copied from elsewhere"),
    ]
    for partition in range(4):
        producer.produce(
            deployment.names.sentences, b'{"title": "A dam held"}', b"dam", partition, headers=headers
        )
    producer.flush()
    deployment.drain()
    records = deployment.records(deployment.names.scores) + deployment.records(deployment.names.documents)
    assert [(record.key(), record.headers()) for record in records] == [(b"dam", headers[:2])] * 8
    assert [output["seq"] for output in deployment.outputs()] == [0, 1, 2, 3]
    assert deployment.workers[0].log.count("murmur2") == 2  # one line, which names it twice


def test_other_names_are_read_and_an_ignored_text_is_logged_once(deployment):
    deployment.start_worker().ready()
    notes = "The engineers walked the whole length of the dam and found no crack. " * 2
    deployment.publish(
        [{"topic": "dam", "content": "Der Damm hat die Nacht überstanden.", "notes": notes}] * 2
    )
    deployment.drain()
    assert [(output["lang"], output["novel"]) for output in deployment.outputs()] == [
        ("de", True),
        ("de", False),
    ]
    wait_for(lambda: "'notes' is ignored" in deployment.workers[0].log, "the warning")
    assert deployment.workers[0].log.count("is ignored") == 1


def test_another_model_keeps_the_contexts_and_the_first_outputs(deployment):
    first = GOOD | {"id": "1"}
    worker = deployment.start_worker(model="lee").ready()
    deployment.publish([first])
    deployment.drain()
    assert worker.stop() == 0
    deployment.start_worker(model="gamon")
    deployment.publish([first, GOOD])
    deployment.drain()
    original, again, repeat = deployment.outputs()
    assert (again, original["model"]) == (original, "lee@1")
    assert (repeat["model"], repeat["seq"], repeat["novel"]) == ("gamon@1", 1, False)
    assert repeat["closest"]["score_id"] == original["score_id"]


def test_json_logs_and_endpoints_on_loopback_only(deployment):
    worker = deployment.start_worker(log_format="json").ready()
    assert worker.get("/table")[0] == 404
    with pytest.raises(ConnectionRefusedError):  # another loopback address, which a wildcard would answer
        socket.create_connection(("127.0.0.2", worker.port), timeout=5)
    wait_for(lambda: "ready" in worker.log, "the log")
    assert worker.stop() == 0
    assert json_lines(worker.log)[-1]["message"] == "stopped"
