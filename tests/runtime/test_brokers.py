"""One contract for both brokers, so that a simulation means something."""

from types import SimpleNamespace

import pytest
from confluent_kafka import TopicPartition

from newsieve.kafka.broker import KafkaBroker
from newsieve.runtime.broker import Commit, Gap, Record
from newsieve.runtime.forwarding import home_partition
from newsieve.runtime.memory_broker import MemoryBroker, MemoryCluster
from tests.rig.basics import wait_for


class Member:
    def __init__(self, broker, topic):
        self.broker, self.held, self.given_up = broker, set(), []
        broker.join(topic, self)

    def on_assigned(self, partitions):
        self.held.update(partitions)

    def on_revoked(self, partitions):
        self.held.difference_update(partitions)
        self.given_up += partitions

    on_lost = on_revoked


@pytest.fixture(params=["memory", pytest.param("kafka", marks=pytest.mark.kafka)])
def cluster(request):
    """A Kafka topic of four partitions, a way to connect, and ways to abort and delete on partition 0."""
    if request.param == "memory":
        memory = MemoryCluster(4, lambda: 1.0)

        def skip():
            memory.log("topic", 0).end += 2

        delete = memory.log("topic", 0).delete_before
        return SimpleNamespace(topic="topic", connect=lambda: MemoryBroker(memory), abort=skip, delete=delete)
    deployment = request.getfixturevalue("deployment")
    names, config = deployment.names, {"bootstrap.servers": deployment.kafka.address}
    deployment.create_topics()

    def abort():
        producer = deployment.producer({"transactional.id": names.group})
        producer.init_transactions(60)
        producer.begin_transaction()
        deployment.publish([b"aborted"], producer, partition=0)
        producer.abort_transaction(60)

    def delete(offset):
        (done,) = deployment.kafka.admin.delete_records([TopicPartition(names.sentences, 0, offset)]).values()
        done.result()

    return SimpleNamespace(
        topic=names.sentences,
        connect=lambda: KafkaBroker(config, names.group, 10, 30),
        abort=abort,
        delete=delete,
    )


def read(reader, count):
    fetched = []
    wait_for(lambda: fetched.extend(reader.fetch(0.1)) or len(fetched) >= count, "records", 30)
    return fetched


def test_what_is_flushed_is_read_in_order_from_any_offset(cluster):
    broker, topic = cluster.connect(), cluster.topic
    for value in (b"0", b"1", None):
        broker.send(topic, b"key", value, 2, [("name", b"said")])
    broker.flush()
    assert (broker.ends(topic, [1, 2]), broker.partition_count(topic)) == ({1: 0, 2: 3}, 4)
    reader = broker.reader(topic)
    for start in (1, 0):
        reader.start(2, start)
        records = read(reader, 3 - start)
        assert [(r.partition, r.offset, r.value) for r in records] == [
            (2, 0, b"0"),
            (2, 1, b"1"),
            (2, 2, None),
        ][start:]
        assert {(r.key, *r.headers, r.is_append_time) for r in records} == {(b"key", ("name", b"said"), True)}
    reader.start(2, 0)
    reader.stop(2)
    assert reader.fetch(0.3) == []


def test_a_key_goes_to_its_home_partition(cluster):
    broker, keys = cluster.connect(), ["21", "foobar", "a-little-bit-long-string", "abc", "Zürich: 港"]
    reader = broker.reader(cluster.topic)
    for key in keys:
        broker.send(cluster.topic, key.encode(), b"")
    broker.flush()
    for number in range(4):
        reader.start(number, 0)
    placed = {record.key.decode(): record.partition for record in read(reader, len(keys))}
    assert placed == {key: home_partition(key, 4) for key in keys}


def test_an_abort_at_the_end_is_a_gap(cluster):
    broker = cluster.connect()
    broker.send(cluster.topic, None, b"kept", 0)
    broker.flush()
    cluster.abort()
    wait_for(lambda: broker.ends(cluster.topic, [0]) == {0: 3}, "the abort")
    reader = broker.reader(cluster.topic)
    reader.start(0, 0)
    record, gap = read(reader, 2)
    assert (type(record), record.offset, gap) == (Record, 0, Gap(0, 2, is_deleted=False))


@pytest.mark.parametrize("start", [3, 5], ids=["some", "all"])
def test_deleted_records_are_a_gap_that_says_so(cluster, start):
    broker = cluster.connect()
    for _ in range(5):
        broker.send(cluster.topic, None, b"", 0)
    broker.flush()
    cluster.delete(start)
    assert broker.starts(cluster.topic, [0, 1]) == {0: start, 1: 0}
    reader = broker.reader(cluster.topic)
    reader.start(0, 1)
    gap, *records = read(reader, 6 - start)
    assert (gap, [record.offset for record in records]) == (Gap(0, start - 1, True), list(range(start, 5)))


def test_a_rebalance_moves_only_what_it_must_and_commits_follow_the_partition(cluster):
    members = []

    def share(*counts):
        def shared():
            for member in members:
                member.broker.serve_group()
            return tuple(len(member.held) for member in members) == counts

        wait_for(shared, f"shares of {counts}", 60)

    members.append(first := Member(cluster.connect(), cluster.topic))
    share(4)
    members.append(second := Member(cluster.connect(), cluster.topic))
    share(2, 2)
    assert sorted(first.given_up) == sorted(second.held)

    commits = {number: Commit(0, "a note") for number in second.held}
    second.broker.commit(cluster.topic, commits)
    members.pop().broker.leave()
    share(4)
    assert len(first.given_up) == 2
    assert first.broker.committed(cluster.topic, range(4)) == commits
    first.broker.leave()
