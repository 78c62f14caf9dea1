"""Leaders that fail over to a replica. Three brokers take minutes, so only `make faults` runs these."""

import os
import time

import pytest

from tests.faults.test_faults import frozen
from tests.rig.basics import wait_for
from tests.rig.kafka import ThreeBrokers

pytestmark = pytest.mark.skipif("FAULT_SCALE" not in os.environ, reason="run by `make faults`")


@pytest.fixture(scope="module")
def kafka(tmp_path_factory):
    cluster = ThreeBrokers(tmp_path_factory.mktemp("three"))
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def workers(trial):
    trial.deployment.settings["session_seconds"] = 10
    trial.deployment.create_topic(trial.deployment.names.sentences, replicas=3)
    trial.deployment.create_topics()
    trial.deployment.kafka.wait_until_whole()
    return [trial.deployment.start_worker().ready() for _ in range(2)]


def busy(workers):
    return max(workers, key=lambda worker: len(worker.partitions()))


def test_leaders_killed_on_three_brokers(trial, workers):
    deployment, names = trial.deployment, trial.deployment.names
    parts = iter(trial.slices(6))
    for name in (names.changelog, names.scores, names.sentences):
        leader = deployment.kafka.leader(name, trial.random.randrange(4))
        trial.mid_stream(busy(workers), next(parts))
        leader.stop()
        deployment.publish(next(parts))
        deployment.drain()
        leader.start()
        deployment.kafka.wait_until_whole()
    trial.verify()
    assert [worker.process.poll() for worker in workers] == [None, None]


@pytest.mark.parametrize("role", ["leader", "coordinator", "controller"])
def test_one_of_three_brokers_frozen(trial, workers, role):
    """Scoring has to wait for Kafka to give up on that broker, and should not wait much longer."""
    deployment, kafka = trial.deployment, trial.deployment.kafka
    first, second, third = trial.slices(3)
    sleeper = {
        "leader": lambda: kafka.leader(deployment.names.changelog, 0),
        "coordinator": lambda: kafka.leader("__consumer_offsets", 0),
        "controller": kafka.controller,
    }[role]()
    trial.mid_stream(busy(workers), first)
    with frozen(sleeper.process), kafka.avoiding(sleeper):
        started = time.monotonic()
        wait_for(lambda: kafka.has_fenced(sleeper), "Kafka to give up on it")
        moved = time.monotonic() - started
        deployment.publish(second[:100])
        deployment.drain()
        level = time.monotonic() - started
        print(f"\nthe {role} frozen: leaders moved in {moved:.0f} s, and scoring was level in {level:.0f} s")
        deployment.publish(second[100:])
        deployment.drain()
    deployment.publish(third)
    kafka.wait_until_whole()
    trial.verify()
    assert [worker.process.poll() for worker in workers] == [None, None]
    assert level < moved + 30, "a client has waited out one of librdkafka's long timeouts"


def test_new_kafka_topics_take_the_inputs_replication_and_a_weak_changelog_is_named(deployment):
    """These brokers would give each one replica."""
    names = deployment.names
    deployment.create_topic(names.sentences, replicas=3)
    strong = deployment.start_worker().ready()
    found = deployment.kafka.admin.list_topics(timeout=30).topics
    assert {len(each.replicas) for name in names.topics for each in found[name].partitions.values()} == {3}
    assert deployment.config(names.changelog)["min.insync.replicas"] == "2"

    weak = deployment.start_worker(namespace=f"{deployment.settings['namespace']}-weak")
    weak.wait_for(lambda: weak.metric("newsieve_weak_changelog"), "the warning")
    assert "its replication factor is 1 on 3 brokers" in weak.log
    assert (strong.metric("newsieve_weak_changelog"), "is weak" in strong.log) == (0, False)
