"""The second agent on Apache Kafka, and on a cluster that is not set up for it."""

import orjson

from newsieve import Scorer
from tests.rig.basics import newsieve, write_events
from tests.rig.streams import article_stream, distinct, merges
from tests.stories.test_assignment import FERRY, FERRY_LATER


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
    assert [len(deployment.partitions(name)) for name in (*names.story_topics, names.stories)] == [1, 1, 4]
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


def test_an_articles_topic_with_several_partitions_is_refused_until_another_is_named(deployment):
    deployment.create_topic(deployment.names.articles)
    refusal = deployment.start_worker().refusal()
    assert f"{deployment.names.articles} has 4 partitions" in refusal
    assert "--articles-topic" in refusal
    deployment.start_worker(articles_topic="stories-in").ready()


def test_an_output_that_has_the_name_of_the_articles_topic_is_refused():
    done = newsieve("worker", documents_topic="articles")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "two of the --*-topic flags name articles" in done.stderr
