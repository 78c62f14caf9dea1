"""Leaders that fail over to a replica. Three brokers take minutes, so only `make faults` runs these."""

import os
import time

import pytest

from tests.faults.test_faults import frozen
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


def test_one_of_three_brokers_frozen(trial, workers):
    deployment = trial.deployment
    first, second, third = trial.slices(3)
    leader = deployment.kafka.leader(deployment.names.changelog, 0)
    trial.mid_stream(busy(workers), first)
    with frozen(leader.process):
        time.sleep(15)  # until the others have taken over
        deployment.publish(second, deployment.producer({"bootstrap.servers": awake(deployment, leader)}))
        time.sleep(10)
    deployment.publish(third)
    deployment.kafka.wait_until_whole()
    trial.verify()
    assert [worker.process.poll() for worker in workers] == [None, None]


def awake(deployment, sleeper):
    return ",".join(node.address for node in deployment.kafka.nodes.values() if node is not sleeper)
