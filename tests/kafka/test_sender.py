"""A failure may cut the sends short, but must leave no gap: the replay would fill it out of order."""

import random
import signal
import time
from contextlib import suppress

import orjson
import pytest

from newsieve.errors import BrokerError
from newsieve.kafka import clients
from newsieve.kafka.sender import Sender
from newsieve.kafka.settings import KafkaSettings
from newsieve.runtime.layout import as_json
from newsieve.runtime.publishing import Publisher
from tests.rig.basics import environment, newsieve, start, wait_for, write_events

WHOLE_BATCH = random.Random(0).randbytes(300_000)  # too large to share a batch, or to pass when compressed


@pytest.fixture
def name(deployment):
    deployment.create_topic(deployment.names.scores, 1, {"max.message.bytes": "3000"})
    return deployment.names.scores


def sender_for(deployment, **settings):
    return clients.sender(KafkaSettings(broker=deployment.kafka.address, **settings))


def values(deployment, name):
    return [record.value() for record in deployment.records(name)]


@pytest.mark.parametrize("before", [["first"], []], ids=["known producer", "new producer"])
def test_nothing_overtakes_a_refused_send(deployment, name, before, capfd):
    publisher = Publisher(sender_for(deployment), as_json, time.time)
    publisher.send((name, b"ferry", text, None) for text in before)
    with pytest.raises(BrokerError, match=f"cannot send to {name}: Broker: Message size too large"):
        publisher.send((name, b"ferry", text, None) for text in [WHOLE_BATCH.hex(), "last"])
    time.sleep(2)  # for the client to start over, if it would
    assert deployment.outputs(name) == before
    assert capfd.readouterr().err == ""


def test_a_send_after_a_refusal_names_the_refusal(deployment, name):
    sender = sender_for(deployment)
    sender.send(name, b"ferry", WHOLE_BATCH)
    with pytest.raises(BrokerError, match=f"cannot send to {name}: Broker: Message size too large"):
        wait_for(lambda: sender.send(name, b"ferry", b"next"), "the refusal", 10)


def test_nothing_overtakes_a_send_that_ran_out_of_time(deployment, name):
    sender = sender_for(deployment, send_seconds=1)
    deployment.kafka.stop()
    try:
        sender.send(name, b"ferry", b"first")
        with pytest.raises(BrokerError, match="no acknowledgement within 1 s"):
            sender.flush()
    finally:
        deployment.kafka.start()
    sender.send(name, b"ferry", b"last")
    wait_for(lambda: b"last" in values(deployment, name), "the last send", 60)
    assert values(deployment, name) == [b"first", b"last"]


def test_a_refused_publish_sends_nothing_later_and_names_the_cure(deployment, tmp_path):
    deployment.create_topic(deployment.names.sentences, 4, {"max.message.bytes": "262144"})
    events = [{"topic": "ferry", "text": "Twelve people died."}] * 5
    events.insert(0, events[0] | {"unknown": WHOLE_BATCH[:200_000].hex()})
    done = newsieve("publish", write_events(tmp_path / "events.jsonl", events), **deployment.settings)
    assert values(deployment, deployment.names.sentences) == []
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "raise its max.message.bytes" in done.stderr


def test_publishing_from_a_slow_pipe_keeps_the_deadline(deployment):
    sentences, line = deployment.names.sentences, orjson.dumps({"topic": "ferry", "text": "One."}) + b"\n"
    deployment.create_topic(sentences)
    env = environment(**deployment.settings, send_seconds=1)
    with start("publish", "-", env=env, text=False, bufsize=0) as publish:
        publish.stdin.write(line)
        wait_for(lambda: values(deployment, sentences), "the first event")
        deployment.kafka.admin.delete_topics([sentences])[sentences].result()

        def ends_on_another_line():
            with suppress(BrokenPipeError):
                publish.stdin.write(line)
            return publish.poll() is not None

        wait_for(ends_on_another_line, "the end of `publish`", 20)
        assert (publish.returncode, b"still exist" in publish.stderr.read()) == (1, True)


def test_ctrl_c_inside_a_delivery_report_is_still_ctrl_c(deployment, name, monkeypatch):
    monkeypatch.setattr(Sender, "_delivered", lambda *_: signal.raise_signal(signal.SIGINT))
    sender = sender_for(deployment)
    sender.send(name, None, WHOLE_BATCH)  # only a failure is reported
    with pytest.raises(KeyboardInterrupt):
        sender.flush()
