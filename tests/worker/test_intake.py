"""A worker between another team's Kafka topic and their consumers, with Avro on both sides."""

from base64 import b64decode
from contextlib import closing

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import NewPartitions

from newsieve.errors import ConfigurationError
from newsieve.settings import load_settings
from newsieve.worker.settings import WorkerSettings
from tests.rig.basics import json_lines, newsieve, write_events
from tests.rig.registry import FIELDS, Front, in_their_shape, in_utc
from tests.rig.streams import article_stream, distinct


def test_avro_in_and_out_through_an_outage_of_the_registry(deployment, registry):
    events = [
        in_utc(event) for event in article_stream(3, 60) if event["op"] == "score" and "topic" not in event
    ]
    with closing(Front(registry)) as front:
        front.status = 503
        intake = deployment.create_intake(
            2, field=FIELDS, schema_registry_url=front.url, output_format="avro"
        )
        serialize, worker = registry.avro(intake), deployment.start_worker(stall_seconds=1)
        worker.wait_for(lambda: worker.metric("newsieve_waiting_for_registry"), "the outputs to wait")
        assert worker.get("/readyz") == (503, "not ready: waiting for the schema registry\n")
        front.status = None
        worker.ready()

        front.status = 503
        values = [serialize(in_their_shape(event)) for event in (*events, {"doc_id": "empty"})]
        deployment.publish([*values, values[0][:9], None], to=intake, partition=1)
        worker.wait_for(lambda: worker.metric("newsieve_intake_lag_records") == len(values) + 2, "the lag")
        asked = len(front.requests)
        worker.wait_for(lambda: len(front.requests) > asked, "another try, by when it could count as stalled")
        assert worker.metric("newsieve_waiting_for_registry") == 1
        assert (worker.get("/readyz")[0], worker.metric("newsieve_dead_letters_total")) == (200, 0)
        assert (
            f"cannot reach the schema registry at {front.url} (HTTP 503); records of {intake} wait"
            in worker.log
        )
        front.status = None
        deployment.drain()
    assert worker.metric("newsieve_waiting_for_registry") == 0
    assert f"no record of {intake} waits" in worker.log
    counts = [
        worker.metric("newsieve_intake_records_total", outcome=each)
        for each in ("passed", "refused", "tombstone")
    ]
    assert counts == [len(events), 2, 1]

    def run(*arguments, url=registry.url):
        return newsieve(*arguments, **deployment.settings | {"schema_registry_url": url, "field": ""})

    sample = run("tail", "--intake-topic", intake, "--from-beginning", "--no-follow")
    assert f"partition 1, offset {len(values)}: it cannot be read as Avro" in sample.stderr
    path = write_events(deployment.folder / "sample.jsonl", json_lines(sample.stdout))
    wanted = json_lines(newsieve("score", path, "--field", FIELDS, "--stories").stdout)
    assert {record.value()[0] for record in deployment.records(deployment.names.stories)} == {0}
    got = [
        out
        for flags in ([], ["--stories"])
        for out in json_lines(run("tail", "--from-beginning", "--no-follow", *flags).stdout)
    ]
    assert distinct(got) == distinct(wanted)
    assert "set --schema-registry-url" in run("tail", "--no-follow", url="").stderr

    empty, cut = json_lines(run("dead-letters", "--json").stdout)
    assert (empty["source_topic"], json_lines(empty["value"])[0]["uuid"]) == (intake, "empty")
    assert (cut["reason"], cut["source_offset"]) == ("undecodable", len(values))
    run("dead-letters", "--source-topic", intake, "--output", refused := deployment.folder / "refused.jsonl")
    assert b64decode(json_lines(refused.read_text())[1]["undecodable_base64"]) == values[0][:9]
    run("dead-letters", "--output", binary := deployment.folder / "binary.jsonl", url="")
    kept = [b64decode(line["undecodable_base64"]) for line in json_lines(binary.read_text())]
    assert kept == [values[-1], values[0][:9]]
    assert f"some did from {intake}" in run("dead-letters", "--source-topic", "articles").stderr
    doc_id = next(event["doc_id"] for event in events if "doc_id" in event)
    (receipt,) = json_lines(run("retract", doc_id, "--json").stdout)
    assert receipt["score_ids"]
    assert "the erasing goes ahead, but" in run("forget", receipt["topic"], url="").stderr


def test_it_follows_the_owners_changes_to_their_topic(deployment):
    refused = deployment.start_worker(intake_topic="nonesuch")
    intake = deployment.create_intake(1)
    worker = deployment.start_worker()
    assert "cannot see the Kafka topic nonesuch" in refused.refusal()
    deployment.publish([{"topic": "t", "text": "One."}], to=intake)
    deployment.drain()
    deployment.kafka.admin.create_partitions([NewPartitions(intake, 2)])[intake].result()
    worker.wait_for(lambda: len(deployment.partitions(intake)) == 2, "the partition")
    deployment.publish([{"topic": "t", "text": "Two."}], to=intake, partition=1)
    deployment.drain()
    deployment.delete_topic(intake)
    deployment.create_intake(1)
    deployment.publish([{"topic": "t", "text": "Three."}], to=intake)
    assert f"{intake} was deleted" in worker.refusal()
    deployment.start_worker()
    deployment.drain()
    assert sorted({each["seq"]: each["text"] for each in deployment.outputs()}.items()) == list(
        enumerate(["One.", "Two.", "Three."])
    )


def test_a_renamed_field_is_noticed_and_a_new_group_mends_what_a_rewind_cannot(deployment):
    intake = deployment.create_intake(1, intake_group=(group := f"{deployment.settings['namespace']}-first"))
    records = [
        {"uuid": n, "topic": "t", "title": f"Report {n}", "words" if n else "copy": f"{n} died."}
        for n in range(101)
    ]
    rules = "doc_id=uuid,topic=topic,body=copy"
    worker = deployment.start_worker(field=rules)
    deployment.publish(records, to=intake)
    worker.wait_for(lambda: "no body in the last 100 articles" in worker.log, "the warning")
    assert worker.metric("newsieve_intake_missing_fields") == 1
    worker.stop()

    deployment.move_group(group, [TopicPartition(intake, 0, 0)])
    worker = deployment.start_worker(field=f"{rules} || words")
    worker.wait_for(lambda: "give a new --intake-group" in worker.log, "the warning")
    worker.stop()

    worker = deployment.start_worker(field=f"{rules} || words", intake_group=f"{group}-again")
    worker.wait_for(lambda: worker.metric("newsieve_redeliveries_total") == 1, "the unchanged article")
    worker.wait_for(lambda: worker.metric("newsieve_events_total", op="score") == 101, "the others")
    scored = {each["score_id"]: each["text"] for each in deployment.outputs()}.values()
    assert [text for text in scored if "died" in text] == [f"{n} died." for n in range(101)]


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"field": ["title=a"]}, "none is given"),
        ({"intake_topic": "articles"}, "which newsieve itself uses"),
        ({"intake_topic": "raw", "intake_group": "newsieve"}, "for another input"),
        ({"intake_topic": "raw", "field": ["title=a b"]}, "is not JMESPath"),
        ({"output_format": "avro"}, "needs a --schema-registry-url"),
        ({"schema_registry_url": "registry:8081"}, r"must be an http\(s\) address"),
        ({"schema_registry_username": "me"}, "needs both"),
        ({"skip_corrupt": "sentences:3"}, "TOPIC:PARTITION:FIRST-LAST"),
    ],
)
def test_settings_that_cannot_work_are_refused(given, said):
    with pytest.raises(ConfigurationError, match=said):
        load_settings(WorkerSettings, given)
