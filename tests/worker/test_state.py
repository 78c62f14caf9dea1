"""The state folder and rebalances, with real workers on Apache Kafka."""

import resource
import shutil

import psutil
import pytest

from newsieve import Scorer
from newsieve.runtime.forwarding import home_partition
from newsieve.worker.settings import WorkerSettings
from tests.rig.basics import newsieve
from tests.rig.streams import distinct, mixed_stream

REBUILDS = "newsieve_state_rebuilds_total"


@pytest.fixture
def folder(deployment):
    return deployment.settings.setdefault("state_dir", deployment.folder / "state")


def test_a_folder_is_used_after_a_kill_and_built_again_if_it_is_damaged_or_gone(deployment, folder):
    def damage():
        for path in folder.glob("*/*.sqlite"):
            path.write_bytes(b"\0" * 100 + path.read_bytes()[100:])
        for path in folder.glob("*/*-wal"):
            path.unlink()

    events, rebuilt = mixed_stream(2, 1200), []
    for number, meddle in enumerate([int, int, damage, lambda: shutil.rmtree(folder)]):
        meddle()
        worker = deployment.start_worker().ready()
        deployment.publish(events[300 * number :][:300])
        deployment.drain()
        rebuilt.append([worker.metric(REBUILDS, cause=cause) for cause in ("missing", "damaged")])
        worker.stop() if number else worker.kill()
    assert f"state in {folder}/" in worker.log
    assert rebuilt == [[0, 0], [0, 0], [0, 5], [5, 0]]  # four of sentences, and one of articles
    expected = [output for output in Scorer().score_many(events) if output.op == "score"]
    assert distinct(deployment.outputs()) == distinct(expected)
    assert [path.name for worker in deployment.workers for path in worker.folder.iterdir()] == [
        "worker.log"
    ] * 4


def test_a_disk_that_takes_no_more_is_one_line_and_loses_nothing(deployment, folder):
    events = [{"topic": "t", "lang": "en", "text": f"Gauge {number} overflowed."} for number in range(3000)]
    worker = deployment.start_worker().ready()
    psutil.Process(worker.process.pid).rlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
    deployment.publish(events)
    assert worker.process.wait(60) == 1
    assert "NEWSIEVE_STATE_DIR" in worker.log.splitlines()[-1]
    assert "Traceback" not in worker.log
    deployment.start_worker()
    deployment.drain()
    assert distinct(deployment.outputs()) == distinct(Scorer().score_many(events))


def test_a_file_in_place_of_the_folder_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    done = newsieve("worker", state_dir=tmp_path / "file", metrics_port=0, broker="127.0.0.1:1")
    assert (done.returncode, done.stderr.count("\n"), "NEWSIEVE_STATE_DIR" in done.stderr) == (1, 1, True)


def test_the_folder_may_be_empty_or_start_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert [WorkerSettings(state_dir=typed).state_dir for typed in ("", "~/state")] == [
        None,
        tmp_path / "state",
    ]


def test_a_rebalance_leaves_the_partitions_that_stay_as_they_are(deployment):
    topics = {home_partition(topic, 4): topic for topic in map(str, range(40))}
    events = [{"topic": topic, "text": "Twelve people died."} for topic in topics.values()]
    first = deployment.start_worker().ready()
    deployment.publish(events)
    second = deployment.start_worker().ready()
    assert "ready: partitions []" not in second.log, "it was ready before it had its share"
    first.wait_for(lambda: len(first.partitions()) == len(second.partitions()) == 2, "two partitions each")
    deployment.publish(events)
    deployment.drain()
    assert f"gave up partitions {sorted(second.partitions())}" in first.log
    assert [worker.metric("newsieve_context_rebuilds_total") for worker in (first, second)] == [0, 2]
    assert (first.log.count("ready:"), first.metric("newsieve_topics"), len(deployment.outputs())) == (
        1,
        2,
        8,
    )
