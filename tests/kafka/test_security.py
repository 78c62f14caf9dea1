"""Secured listeners and permissions."""

import re

import pytest
from confluent_kafka.admin import (
    AclBinding,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)

from tests.rig.basics import json_lines, newsieve, wait_for
from tests.rig.kafka import PASSWORD
from tests.stories.test_assignment import FERRY

EVENT = '{"topic": "t", "text": "Twelve people died."}'


def secured(kafka, listener, **changes):
    tls = {"ssl_ca_file": kafka.folder / "ca.pem"}
    sasl = {"sasl_username": "admin", "sasl_password": PASSWORD}
    certificate = {
        "ssl_cert_file": kafka.folder / "client.pem",
        "ssl_key_file": kafka.folder / "client.key",
        "ssl_key_password": PASSWORD,
    }
    settings = {
        "TLS": {"security_protocol": "ssl", **tls},
        "MUTUAL": {"security_protocol": "SSL", **tls, **certificate},
        "SASL": {"security_protocol": "SASL_PLAINTEXT", **sasl},
        "SASLTLS": {"security_protocol": "SASL_SSL", **tls, **sasl},
    }
    return {"broker": kafka.listener(listener), **settings[listener], **changes}


def round_trip(deployment, settings):
    worker = deployment.start_worker(log_level="DEBUG", **settings).ready()
    settings = deployment.settings | settings
    published = newsieve("publish", "-", stdin=EVENT, **settings)
    deployment.drain()
    tailed = newsieve("tail", "--no-follow", **settings)
    assert [output["novel"] for output in json_lines(tailed.stdout)] == [True]
    assert PASSWORD not in worker.log + published.stderr + tailed.stderr


@pytest.mark.parametrize(
    ("listener", "mechanism"),
    [
        ("TLS", "PLAIN"),
        ("MUTUAL", "PLAIN"),
        ("SASL", "PLAIN"),
        ("SASL", "SCRAM-SHA-256"),
        ("SASLTLS", "scram-sha-512"),
    ],
)
def test_a_secured_listener(deployment, listener, mechanism):
    round_trip(deployment, secured(deployment.kafka, listener, sasl_mechanism=mechanism))


@pytest.mark.parametrize(
    ("listener", "changes", "cure"),
    [
        ("SASL", {"sasl_password": f"not-{PASSWORD}"}, "NEWSIEVE_SASL_PASSWORD"),
        (
            "SASLTLS",
            {"sasl_password": f"not-{PASSWORD}", "sasl_mechanism": "SCRAM-SHA-256"},
            "NEWSIEVE_SASL_PASSWORD",
        ),
        ("SASL", {"sasl_username": ""}, "NEWSIEVE_SASL_USERNAME"),
        ("TLS", {"ssl_ca_file": ""}, "NEWSIEVE_SSL_CA_FILE"),
        ("TLS", {"ssl_ca_file": "", "security_protocol": "PLAINTEXT"}, "NEWSIEVE_SECURITY_PROTOCOL"),
        ("MUTUAL", {"ssl_cert_file": "", "ssl_key_file": ""}, "NEWSIEVE_SSL_CERT_FILE"),
        ("MUTUAL", {"ssl_key_password": f"not-{PASSWORD}"}, "NEWSIEVE_SSL_KEY_PASSWORD"),
    ],
)
def test_wrong_credentials_get_one_line_with_the_cure(kafka, listener, changes, cure):
    done = newsieve("worker", metrics_port=0, connect_seconds=3, **secured(kafka, listener, **changes))
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert cure in done.stderr
    assert PASSWORD not in done.stderr


def allow(deployment, kind, name, *operations):
    literal, allowed = ResourcePatternType.LITERAL, AclPermissionType.ALLOW
    bindings = [
        AclBinding(kind, name, literal, "User:limited", "*", AclOperation[op], allowed) for op in operations
    ]
    for created in deployment.kafka.admin.create_acls(bindings).values():
        created.result()


def test_a_publisher_without_write_is_told_to_get_it(deployment):
    """If the user may write nowhere, Kafka's own refusal blames a permission on the cluster."""
    sentences = deployment.names.sentences
    deployment.create_topic(sentences)
    allow(deployment, ResourceType.TOPIC, sentences, "READ")
    limited = deployment.settings | secured(deployment.kafka, "SASL", sasl_username="limited")
    done = newsieve("publish", "-", stdin='{"topic": "ferry", "text": "One."}', **limited)
    assert (done.returncode, "grant Write" in done.stderr) == (1, True), done.stderr


def test_the_documented_permissions_are_enough_and_a_missing_one_is_named(deployment):
    names, limited = deployment.names, secured(deployment.kafka, "SASL", sasl_username="limited")

    def refusal():
        return deployment.start_worker(**limited).refusal()

    assert f"cannot see or create the Kafka topic {names.sentences}" in (said := refusal())
    assert set(said.partition("Missing: ")[2].split(", ")) == {*names.topics, *names.story_topics}
    deployment.create_topics()
    for name in names.topics:
        allow(deployment, ResourceType.TOPIC, name, "DESCRIBE" if name == names.stories else "WRITE")
    for name in (names.sentences, names.changelog, names.scores):  # the last is for `tail`
        allow(deployment, ResourceType.TOPIC, name, "READ")
    assert f"grant Write on {names.stories}" in refusal()
    allow(deployment, ResourceType.TOPIC, names.stories, "WRITE")
    assert f"cannot see or create the Kafka topic {names.articles}" in refusal()
    allow(deployment, ResourceType.TOPIC, names.articles, "DESCRIBE")
    allow(deployment, ResourceType.TOPIC, names.stories_changelog, "READ")
    assert f"grant Read on {names.articles}" in refusal()
    allow(deployment, ResourceType.TOPIC, names.articles, "READ")
    assert f"grant Write on {names.stories_changelog}" in refusal()
    allow(deployment, ResourceType.TOPIC, names.stories_changelog, "WRITE")
    assert re.search(rf"grant Read on the group ({names.group}|{names.stories_group})$", refusal(), re.M)
    allow(deployment, ResourceType.GROUP, names.group, "READ")
    assert f"grant Read on the group {names.stories_group}" in refusal()
    allow(deployment, ResourceType.GROUP, names.stories_group, "READ")
    round_trip(deployment, limited)
    wait_for(lambda: "grant DescribeConfigs" in deployment.workers[-1].log, "the warning")
    deployment.publish([FERRY], to=names.articles)
    wait_for(lambda: deployment.outputs(names.documents), "the article's score")

    intake = deployment.create_intake(2)
    assert deployment.workers[-1].stop() == 0
    allow(deployment, ResourceType.TOPIC, intake, "READ")
    assert f"grant Write on {names.articles}" in refusal()
    allow(deployment, ResourceType.TOPIC, names.articles, "WRITE")
    allow(deployment, ResourceType.GROUP, f"{names.group}-intake", "READ")
    deployment.start_worker(**limited)
    deployment.publish([{"title": "Bank raises rates"}], to=intake)
    deployment.drain()
    assert "Bank raises rates" in [output["text"] for output in deployment.outputs()]
