"""The released worker itself, taken from git, and this one after it."""

import subprocess
import sys
import tarfile
from io import BytesIO

import pytest

from tests.rig.basics import ROOT, require
from tests.rig.streams import mixed_stream

RELEASE = "c048e99"


@pytest.fixture
def released(tmp_path):
    """Its command."""
    command = [require("git", "install git"), "archive", RELEASE, "stream", "models"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("needs a git checkout with its history")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "released", filter="data")
    return ["env", f"PYTHONPATH={tmp_path / 'released/stream'}", sys.executable, "-m", "newsieve", "worker"]


def test_a_new_worker_waits_for_a_released_one_and_carries_on_from_its_kill(deployment, released):
    events = [event for event in mixed_stream(6, 3000) if event["op"] == "score" and "text" in event]
    events = [{"topic": event["topic"], "text": event["text"], "meta": event["meta"]} for event in events]
    first, second, third = events[:800], events[800:1600], events[1600:]
    old = deployment.start_worker(released).ready()
    deployment.publish(first)
    deployment.drain()

    new = deployment.start_worker(state_dir=deployment.folder / "state")
    new.wait_for(lambda: "scale to zero" in new.log, "the advice")
    assert (new.get("/healthz")[0], new.get("/readyz")[0]) == (200, 503)
    deployment.publish(second)
    old.wait_for(lambda: old.metric("newsieve_sentences_total") > len(first), "more answers")
    old.kill()
    new.ready()
    deployment.publish(third + first[:50])
    deployment.drain()

    outputs = {}
    for output in deployment.outputs():
        before = outputs.setdefault(output["score_id"], output)
        assert [output[name] for name in ("seq", "score", "model")] == [
            before[name] for name in ("seq", "score", "model")
        ]
    for topic in {event["topic"] for event in events}:
        sent = [event["text"] for event in events + first[:50] if event["topic"] == topic]
        answered = [
            (output["seq"], output["text"]) for output in outputs.values() if output["topic"] == topic
        ]
        assert answered == list(enumerate(sent))
        last = [output for output in outputs.values() if output["topic"] == topic][-1]
        assert (last["model"], last["score"]) == ("default@2", 0), "it repeats what the old worker was told"
    assert {output["model"] for output in outputs.values()} == {"default@1", "default@2"}
