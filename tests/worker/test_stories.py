"""The second agent on Apache Kafka, and on a cluster that is not set up for it."""

import orjson
import pytest
from confluent_kafka.admin import ResourceType

from newsieve import Scorer
from tests.kafka.test_security import allow, round_trip, secured
from tests.rig.basics import newsieve, wait_for, write_events
from tests.rig.streams import article_stream, distinct, merges
from tests.stories.test_assignment import FERRY, FERRY_LATER

OFF = "assigning no stories"


def test_published_articles_get_the_topics_and_scores_of_the_library(deployment):
    names, events = deployment.names, article_stream(0, 200)
    topic = Scorer().score_many(events[:1])[0].topic
    events[100:100] = [{"topic": topic, "text": "A sentence of its own."}, {"op": "forget", "topic": topic}]
    done = newsieve("publish", write_events(deployment.folder / "news.jsonl", events), **deployment.settings)
    own = sum(event.get("topic") == "own" for event in events)
    assert f"{len(events) - own} events to {names.articles}" in done.stderr
    assert f"{own} events to {names.sentences}" in done.stderr
    worker = deployment.start_worker().ready()
    deployment.drain(articles=True)

    wanted = Scorer().score_many(events, stories=True)
    got = deployment.outputs() + deployment.outputs(names.probes) + deployment.outputs(names.stories)
    assert distinct(o for o in got if o["type"] != "document") == distinct(wanted)
    records = [each for each in deployment.records(names.stories) if b'"type":"merge"' in each.value()]
    assert merges(orjson.loads(record.value()) for record in records) == merges(wanted) != []
    assert sorted(record.key().decode() for record in records) == [topic for topic, _ in merges(wanted)]
    assert [len(deployment.partitions(name)) for name in names.story_topics] == [1, 1, 4]
    assert deployment.config(names.stories_changelog)["cleanup.policy"] == "compact"
    assert worker.metric("newsieve_articles_total") == len(events) - own
    assert worker.metric("newsieve_story_merges_total") == len(records)
    opened = worker.metric("newsieve_articles_total", outcome="opened")
    assert opened - len(records) - 1 <= worker.metric("newsieve_live_stories") <= opened - len(records)
    assert worker.metric("newsieve_forwarded_events_total") == 0


def test_keys_are_ignored_headers_carried_and_bad_records_dead_lettered(deployment):
    names = deployment.names
    deployment.start_worker().ready()
    producer = deployment.producer()
    for key, value in enumerate(
        [orjson.dumps(FERRY), b"{", b'{"text": "Alone."}', orjson.dumps(FERRY_LATER)]
    ):
        producer.produce(names.articles, value, str(key), headers={"traceparent": str(key)})
    producer.produce(names.sentences, orjson.dumps(FERRY))
    producer.flush(60)
    deployment.drain(articles=True)
    first, second = deployment.records(names.documents)
    assert first.key() == second.key()
    assert [first.headers(), second.headers()] == [[("traceparent", b"0")], [("traceparent", b"3")]]
    sources = [
        dict(each.headers())["newsieve-source-topic"].decode()
        for each in deployment.records(names.dead_letters)
    ]
    assert sorted(sources) == [names.articles, names.articles, names.sentences]


@pytest.mark.parametrize("cause", ["has 4 partitions", "taken twice"])
def test_a_deployment_that_uses_the_name_articles_goes_on(deployment, cause):
    settings = {}
    if cause == "taken twice":
        settings["documents_topic"] = "articles"
    else:
        deployment.create_topic(deployment.names.articles)
    worker = deployment.start_worker(**settings).ready()
    deployment.publish([{"topic": "t", "text": "Twelve people died."}])
    deployment.drain()
    (line,) = [line for line in worker.log.splitlines() if OFF in line]
    assert cause in line
    assert (len(deployment.outputs()), worker.metric("newsieve_stories_enabled")) == (1, 0)
    assert deployment.names.stories_changelog not in deployment.kafka.admin.list_topics(timeout=10).topics


def test_each_missing_permission_turns_stories_off_with_one_line(deployment):
    names, limited = deployment.names, secured(deployment.kafka, "SASL", sasl_username="limited")

    def reason():
        worker = deployment.start_worker(**limited).ready()
        assert worker.stop() == 0
        (line,) = [line for line in worker.log.splitlines() if OFF in line]
        return line

    deployment.create_topics()
    for name in names.topics:
        allow(deployment, ResourceType.TOPIC, name, "READ", "WRITE")
    allow(deployment, ResourceType.GROUP, names.group, "READ")
    assert f"cannot see or create the Kafka topic {names.articles}" in reason()
    worker = deployment.start_worker(alert_sources=1, **limited)
    deployment.publish([{"topic": "dam", "text": "A dam held.", "doc_id": "a"}])
    deployment.drain()
    assert (len(deployment.outputs()), worker.stop()) == (1, 0)
    for deleted in deployment.kafka.admin.delete_records(deployment.ends(names.scores)).values():
        deleted.result()
    (line,) = [line for line in worker.log.splitlines() if "publishing no developments" in line]
    assert f"cannot see or create the Kafka topic {names.stories}" in line
    for name in names.story_topics:
        is_changelog = name == names.stories_changelog
        deployment.create_topic(name, 1, {"cleanup.policy": "compact" if is_changelog else "delete"})
        allow(deployment, ResourceType.TOPIC, name, "WRITE")
    assert f"grant Read on {names.articles}" in reason()
    for name in (names.articles, names.stories_changelog):
        allow(deployment, ResourceType.TOPIC, name, "READ")
    assert f"grant Read on the group {names.stories_group}" in reason()
    allow(deployment, ResourceType.GROUP, names.stories_group, "READ")
    round_trip(deployment, limited)
    deployment.publish([FERRY], to=names.articles)
    wait_for(lambda: deployment.outputs(names.documents), "the article's score")
