"""Real workers on Apache Kafka: nothing lost, no score changed, duplicates identical."""

import signal
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import orjson
import pytest

from tests.rig.basics import wait_for

COMPACT_NOW = {
    "segment.ms": 100,
    "min.compaction.lag.ms": 0,
    "max.compaction.lag.ms": 200,
    "delete.retention.ms": 0,
    "min.cleanable.dirty.ratio": 0,
}


@contextmanager
def frozen(process):
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def kill_repeatedly(trial, times):
    for events in trial.slices(times):
        worker = trial.start_worker().ready()
        trial.mid_stream(worker, events)
        worker.kill()
    trial.deployment.start_worker()


def owned(worker):
    return len(worker.partitions())


def test_repeated_sigkill(trial):
    kill_repeatedly(trial, 3 * trial.scale)
    assert trial.verify() > 0, "no kill struck between an answer and its checkpoint"


def test_the_suite_notices_a_broken_journal(trial):
    for events in trial.slices(2):
        worker = trial.deployment.start_worker([sys.executable, Path(__file__).with_name("broken_worker.py")])
        trial.deployment.publish(events)
        trial.deployment.drain()
        if len(trial.deployment.workers) == 1:
            worker.kill()
    with pytest.raises(AssertionError, match=r"[1-9]\d* changed"):
        trial.verify()


def test_workers_join_and_leave_under_load(trial):
    deployment = trial.deployment
    running = [deployment.start_worker().ready()]
    producer = deployment.producer()
    *trickled, last = trial.slices(400 * trial.scale)  # a slow machine gets through the others early
    chunks = iter(trickled)

    def trickle_until(condition):
        def step():
            deployment.publish(next(chunks, []), producer)
            return condition()

        wait_for(step, "the rebalance")

    for _ in range(trial.scale):
        for _ in range(2):
            running.append(trial.start_worker())
            trickle_until(lambda: running[-1].get("/readyz")[0] == 200)
        for end in (signal.SIGTERM, signal.SIGKILL):
            running.pop(trial.random.randrange(len(running))).process.send_signal(end)
            trickle_until(lambda: sum(map(owned, running)) == 4)
    deployment.publish([event for chunk in (*chunks, last) for event in chunk], producer)
    trial.verify()
    assert sum(worker.metric("newsieve_sentences_total") > 0 for worker in running) == 1


def test_a_worker_frozen_past_its_session(trial):
    deployment = trial.deployment
    workers = [deployment.start_worker().ready(), deployment.start_worker().ready()]
    parts = iter(trial.slices(3 * trial.scale))
    for _ in range(trial.scale):
        wait_for(lambda: list(map(owned, workers)) == [2, 2], "two partitions each")
        trial.mid_stream(workers[0], next(parts))
        with frozen(workers[0].process):
            deployment.publish(next(parts))
            deployment.drain()
        deployment.publish(next(parts))
        workers.reverse()
    wait_for(lambda: list(map(owned, workers)) == [2, 2], "the frozen worker's return")
    for worker in workers:  # whatever the sleeper wrote on waking must not confuse a recovery
        worker.kill()
    deployment.start_worker()
    deployment.publish(trial.events[:500])
    trial.verify(trial.events + trial.events[:500])


@pytest.mark.parametrize("cleanly", [False, True], ids=["killed", "stopped"])
def test_a_broker_restart(trial, cleanly):
    deployment = trial.deployment
    worker = deployment.start_worker().ready()
    first, rest = trial.slices(2)
    trial.mid_stream(worker, first)
    deployment.kafka.stop(cleanly=cleanly)
    deployment.kafka.start()
    deployment.publish(rest)
    trial.verify()
    assert worker.process.poll() is None


@pytest.mark.parametrize("refusing", ["changelog", "scores"])
def test_failed_sends(trial, refusing):
    """The broker refuses the larger batches and would take the smaller ones behind them."""
    deployment, name = trial.deployment, getattr(trial.deployment.names, refusing)
    for events in trial.slices(trial.scale):
        worker = deployment.start_worker().ready()
        deployment.publish(events[:1000])
        deployment.drain()
        deployment.configure(name, {"max.message.bytes": 3000})
        time.sleep(0.5)  # the broker applies a setting a moment after it accepts it
        deployment.publish(events[1000:])
        assert worker.process.wait(120) == 1
        assert f"cannot send to {name}" in worker.log
        deployment.configure(name, {"max.message.bytes": 1_048_588})
    deployment.start_worker()
    trial.verify()


def test_recovery_from_a_compacted_changelog(trial):
    deployment, changelog = trial.deployment, trial.deployment.names.changelog
    worker = deployment.start_worker().ready()
    deployment.configure(changelog, COMPACT_NOW)
    first, rest = trial.slices(2)
    deployment.publish(first)
    deployment.drain()
    assert worker.stop() == 0

    nudger = deployment.producer({"transactional.id": deployment.settings["namespace"]})
    nudger.init_transactions(60)

    def compacted():
        """Only a write closes a segment. A transaction also leaves a last offset with no record."""
        nudger.begin_transaction()
        for partition in range(4):
            nudger.produce(changelog, None, b"nudge", partition)
        nudger.commit_transaction(60)
        time.sleep(0.5)
        records = [record for record in deployment.records(changelog) if record.key() != b"nudge"]
        return all(record.value() is not None for record in records) and records

    kept = wait_for(compacted, "compaction")
    assert len(kept) == len({(record.partition(), record.key()) for record in kept}) < len(first) / 3
    worker = deployment.start_worker(state_dir="").ready()
    trial.mid_stream(worker, rest)
    worker.kill()
    deployment.start_worker()  # on files from before the compaction
    trial.verify()


def test_a_publisher_that_sends_everything_twice(trial):
    once = trial.events
    trial.events = [event for event in once for _ in range(2)]
    kill_repeatedly(trial, trial.scale)
    trial.verify()
    scores = trial.deployment.outputs()
    answered = {}
    for score in scores:
        if score["id"] or score["doc_id"]:
            answered.setdefault((score["meta"]["n"], score["index"]), set()).add(score["score_id"])
    assert answered
    assert all(len(ids) == 1 for ids in answered.values())


def test_murmur2_crc32_and_unkeyed_publishers(trial):
    deployment = trial.deployment
    murmur2, crc32 = deployment.producer(), deployment.producer({"partitioner": "consistent_random"})
    unkeyed = deployment.producer({"sticky.partitioning.linger.ms": 0})
    for events in trial.slices(2 * trial.scale):
        worker = trial.start_worker().ready()
        deployment.publish(events[0:-60:3], murmur2)
        deployment.publish(events[1:-60:3], crc32)
        deployment.publish(map(orjson.dumps, events[2:-60:3]), unkeyed)
        deployment.drain()  # which ends at a checkpoint, so the kill strikes before the next
        before = worker.metric("newsieve_forwarded_events_total")
        deployment.publish(map(orjson.dumps, events[-60:]), unkeyed)
        worker.wait_for(
            lambda w=worker, n=before: w.metric("newsieve_forwarded_events_total") > n, "forwards"
        )
        worker.kill()
    last = deployment.start_worker()
    deployment.drain()
    trial.verify(trial.home_order())
    assert last.metric("newsieve_dropped_forwards_total") > 0


def test_a_transactional_publisher_with_aborts(trial):
    deployment = trial.deployment
    worker = deployment.start_worker().ready()
    producer = deployment.producer({"transactional.id": deployment.settings["namespace"]})
    producer.init_transactions(60)
    transactions = trial.slices(40 * trial.scale)
    for number, events in enumerate(transactions):
        for aborted in [False, True] if number % 3 == 0 else [False]:
            producer.begin_transaction()
            deployment.publish(
                [{"topic": e["topic"], "op": "forget"} for e in events] if aborted else events, producer
            )
            (producer.abort_transaction if aborted else producer.commit_transaction)(60)
        if number == len(transactions) // 2:
            worker.kill()
            deployment.start_worker().ready()
    trial.verify()  # which waits for commits to reach the very end, past the last abort
