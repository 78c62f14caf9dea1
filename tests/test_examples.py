"""The programs in examples/, run as their users run them, against Apache Kafka."""

import signal
import socket
import subprocess
import sys

import pytest

from tests.rig.basics import ROOT, wait_for

EXAMPLES = ROOT / "examples"
SANK, DIVERS, INQUIRY = (
    "A ferry sank near Varn.",
    "Divers found twelve bodies.",
    "Parliament opened an inquiry.",
)


def command(example, *arguments):
    return [sys.executable, EXAMPLES / f"{example}.py", *map(str, arguments)]


def run(example, *arguments):
    return subprocess.run(command(example, *arguments), capture_output=True, text=True, timeout=120)


def at(deployment):
    return "--broker", deployment.settings["broker"], "--namespace", deployment.settings["namespace"]


def assert_fails_with(result, cause):
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1, result.stderr


@pytest.fixture
def closed_port():
    """A loopback address that this test holds and that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_each_reader_is_shown_only_what_is_new_to_them(deployment):
    worker = deployment.start_worker().ready()
    story = [
        {"topic": "story-4", "id": n, "text": text} for n, text in enumerate([SANK, SANK, DIVERS, INQUIRY])
    ]
    deployment.publish(
        [
            {"topic": "story-4", "op": "seed", "text": INQUIRY},  # old to the story, yet new to its readers
            {"topic": "reader-18/story-4", "op": "seed", "text": DIVERS},
            {"topic": "story-5", "text": "Nobody follows this."},
            *story,
            story[2],  # a redelivery
        ]
    )
    deployment.drain()
    readers = "reader-17/story-4", "reader-18/story-4"

    result = run("personal_feed", *readers, *at(deployment))
    assert (result.returncode, result.stderr) == (0, "")
    assert [tuple(line.split("\t")) for line in result.stdout.splitlines()] == [
        (readers[0], SANK),
        (readers[1], SANK),
        (readers[0], DIVERS),
        (readers[0], INQUIRY),
        (readers[1], INQUIRY),
    ]
    assert len(deployment.outputs(deployment.names.probes)) == len(readers) * len(story)

    again = run("personal_feed", *readers, "reader-19/story-4", *at(deployment))
    assert again.stdout.splitlines() == [f"reader-19/story-4\t{text}" for text in (SANK, DIVERS, INQUIRY)]
    assert worker.metric("newsieve_forwarded_events_total") == 0
    assert {output["topic"] for output in deployment.outputs()} == {"story-4", "story-5"}


def test_a_followed_feed_shows_sentences_as_they_come(deployment, tmp_path):
    deployment.start_worker().ready()
    shown = tmp_path / "shown"
    with shown.open("w") as output:
        feed = subprocess.Popen(
            command("personal_feed", "r/ferry", "--follow", *at(deployment)), stdout=output
        )
    try:
        for count, text in enumerate([SANK, f"{DIVERS}\n\x1b"], 1):
            deployment.publish([{"topic": "ferry", "text": text}] * 2)
            wait_for(lambda count=count: shown.read_text().count("\n") >= count, "the feed", 60)
        feed.send_signal(signal.SIGINT)
        assert feed.wait(30) == -signal.SIGINT
    finally:
        feed.kill()
    assert shown.read_text() == f"r/ferry\t{SANK}\nr/ferry\t{DIVERS}  \n"


def test_the_feed_builder_says_what_is_missing(deployment, closed_port):
    def build(*options):
        return run("personal_feed", "r/ferry", "--timeout", 3, *options)

    assert_fails_with(build("--broker", closed_port), f"Kafka at {closed_port}")
    assert_fails_with(build(*at(deployment)), "there is no Kafka topic")
    worker = deployment.start_worker().ready()
    deployment.publish([{"topic": "ferry", "text": SANK}])
    deployment.drain()
    worker.kill()
    assert_fails_with(build(*at(deployment)), "is a worker running")
