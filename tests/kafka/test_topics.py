"""Kafka topics are made as well as the broker allows. Those that would lose data are refused."""

from concurrent.futures import Future
from types import SimpleNamespace

import pytest

from newsieve.errors import ConfigurationError
from newsieve.kafka.admin import topics
from newsieve.kafka.admin.topic_configs import check_configs, weaknesses
from tests.rig.simulation import NAMES

COMPACT = {"cleanup.policy": "compact"}


@pytest.mark.parametrize(
    ("role", "partitions", "config", "cure"),
    [
        ("changelog", 3, COMPACT, "create it again with 4"),
        ("changelog", 4, {}, "set cleanup.policy=compact"),
        ("changelog", 4, {"cleanup.policy": "compact,delete"}, "set cleanup.policy=compact"),
        ("sentences", 4, COMPACT, "set cleanup.policy=delete"),
        ("scores", 4, {"max.message.bytes": "10000"}, "set max.message.bytes"),
    ],
)
def test_an_unfit_kafka_topic(deployment, role, partitions, config, cure):
    deployment.create_topic(getattr(deployment.names, role), partitions, config)
    with pytest.raises(ConfigurationError, match=cure):
        deployment.create_topics()


def test_an_existing_input_decides_the_partition_count(deployment):
    deployment.create_topic(deployment.names.sentences, 7)
    assert (
        deployment.create_topics()[0].partitions
        == len(deployment.partitions(deployment.names.changelog))
        == 7
    )


def test_an_optional_setting_that_kafka_refuses_is_left_out(deployment, monkeypatch, caplog):
    monkeypatch.setitem(topics._OPTIONAL["changelog"], "segment.bytes", "1")
    deployment.create_topics()
    config = deployment.config(deployment.names.changelog)
    assert (config["cleanup.policy"], config["max.compaction.lag.ms"]) == ("compact", "86400000")
    assert "does without segment.bytes, which Kafka refused" in caplog.text


@pytest.mark.parametrize("given", [{}, {"max.message.bytes": None}], ids=["omitted", "null"])
def test_settings_that_a_broker_does_not_give_are_not_fatal(given, caplog):
    described = Future()
    described.set_result({key: SimpleNamespace(value=value) for key, value in given.items()})
    admin = SimpleNamespace(describe_configs=lambda resources, **_: dict.fromkeys(resources, described))
    assert set(check_configs(admin, NAMES, NAMES.topics).values()) == {1_000_000}
    assert "make sure that it is compact" in caplog.text


@pytest.mark.parametrize(
    ("replicas", "brokers", "config", "cures"),
    [
        (1, 1, {"min.insync.replicas": "1"}, []),
        (3, 9, {"min.insync.replicas": "2", "unclean.leader.election.enable": "false"}, []),
        (0, 3, {}, []),
        (1, 1, {"cleanup.policy": "compact,delete"}, ["set cleanup.policy=compact"]),
        (1, 2, {}, ["reassign it to 2"]),
        (2, 5, {"min.insync.replicas": "1"}, ["reassign it to 3"]),
        (3, 3, {"min.insync.replicas": "1"}, ["set min.insync.replicas=2"]),
        (3, 3, {"unclean.leader.election.enable": "true"}, ["set unclean.leader.election.enable=false"]),
    ],
)
def test_a_changelog_is_weak_only_if_its_cluster_allows_better(replicas, brokers, config, cures):
    assert [said.split("; ")[1] for said in weaknesses(replicas, brokers, config)] == cures
