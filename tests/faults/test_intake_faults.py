"""Real workers on another team's Avro topic: each record counts once, and as in `newsieve score`."""

import time
from collections import defaultdict

import orjson

from tests.faults.conftest import SCALE, Trial
from tests.faults.test_faults import frozen
from tests.rig.basics import json_lines, newsieve, write_events
from tests.rig.registry import FIELDS, in_their_shape, in_utc
from tests.rig.streams import article_stream, distinct

PARTITIONS = 5


def has_all(worker):
    worker.wait_for(
        lambda: worker.get("/metrics")[1].count("intake_lag_records{") == PARTITIONS, "every partition"
    )


def test_kills_freezes_and_handovers(deployment, registry):
    trial, names = Trial(deployment, "intake"), deployment.names
    intake = deployment.create_intake(PARTITIONS, field=FIELDS, schema_registry_url=registry.url)
    serialize, producer = registry.avro(intake), deployment.producer({"linger.ms": 0})
    stream = article_stream(trial.random.random(), 600 * SCALE, retractions=0.02)
    trial.events = [in_utc(event) for event in stream]
    parts = iter(trial.slices(3 * SCALE))

    def send(events):
        for event in events:
            producer.produce(
                intake, serialize(in_their_shape(event)), partition=event["meta"]["n"] % PARTITIONS
            )
        assert producer.flush(60) == 0

    def mid_stream(worker, events):
        """Returns as soon as it has passed on records that it has not committed."""
        worker.wait_for(lambda: "newsieve_intake_lag_records{" in worker.get("/metrics")[1], "a share")
        send(events[:20])
        deployment.drain()
        before = worker.metric("newsieve_intake_records_total")
        send(events[20:60])
        worker.wait_for(lambda: worker.metric("newsieve_intake_records_total") > before, "some records")
        send(events[60:])
        time.sleep(trial.random.uniform(0, 0.05))

    for _ in range(SCALE):
        mid_stream(killed := trial.start_worker(), next(parts))
        killed.kill()
        leaver, sleeper = trial.start_worker(), trial.start_worker()
        mid_stream(sleeper, next(parts))
        with frozen(sleeper.process):
            has_all(leaver)
        mid_stream(leaver, next(parts))
        assert leaver.stop() == 0
        deployment.drain(180 * SCALE)
        assert sleeper.stop() == 0

    # The order in which they counted is that of the first of each mark, but for one that follows a lost send.
    counted, last, records = (
        [],
        defaultdict(lambda: -1),
        deployment.records(names.articles) + deployment.records(names.sentences),
    )
    for record in records:
        event = orjson.loads(record.value())
        _, origin, offset, follows = dict(record.headers())["newsieve-origin"].split()
        if (record.topic() == names.articles or event["topic"] == "own") and (
            int(follows) <= last[place := (record.topic(), origin)] < int(offset)
        ):
            last[place] = int(offset)
            counted.append(event["meta"]["n"])
    assert sorted(counted) == list(range(len(stream)))
    path = write_events(deployment.folder / "events.jsonl", [trial.events[number] for number in counted])
    wanted = json_lines(newsieve("score", path, "--documents", "--stories", **deployment.settings).stdout)
    got = [
        out
        for name in (names.scores, names.documents, names.probes, names.stories)
        for out in deployment.outputs(name)
    ]
    assert distinct(got) == distinct(wanted)
    assert deployment.records(names.dead_letters) == []
    again = sum(each.topic() == names.articles for each in records) - sum(
        "topic" not in each for each in stream
    )
    print(f"\nintake: {len(stream)} records, {len(wanted)} outputs, {again} passed on again")
    assert again > 0, "no fault struck between a record and its commit"
