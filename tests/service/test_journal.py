"""The journal under simulated crashes. tests/faults does the same, more coarsely, with real processes."""

import random

import orjson
import pytest

from newsieve import Scorer
from newsieve.errors import JournalError
from newsieve.service import changelog as record_format
from newsieve.service.forwarding import home_partition
from tests.rig.streams import distinct, mixed_stream, sentence
from tests.service.simulation import CREATE_TIME, DAY, START, Record, SimulatedWorker, as_records


def say(topic, text="Twelve people died.", **fields):
    return {"topic": topic, "text": text, **fields}


def undisturbed(records, **settings):
    worker = SimulatedWorker({}, [], **settings)
    worker.handle(records)
    worker.checkpoint()
    return worker


def entries(changelog):
    return {key: value for key, value in changelog.items() if not key.startswith((b"m:", b"c:"))}


@pytest.mark.parametrize("seed", range(12))
def test_no_crash_gap_or_late_write_changes_an_output(seed, monkeypatch):
    monkeypatch.setattr(record_format, "PART_BYTES", 900)  # so that articles are often half written
    rng = random.Random(seed)
    events = mixed_stream(seed, 500, topics=5)
    records = as_records(events, [number // 3 + 20 * (number // 100) for number in range(500)])
    settings = {"topic_sentences": 20, "idle_days": 5, "model": "lee" if seed % 4 == 3 else "default"}
    expected = undisturbed(records, **settings)

    changelog, outputs, old_writes = {}, [], []
    worker = SimulatedWorker(changelog, outputs, **settings)
    while worker.position < len(records):
        batch, fault = records[worker.position :][: rng.randint(1, 25)], rng.random()
        if fault < 0.15:  # some journal writes fail, and nothing is published
            worker.write([write for write in worker.score(batch)[0] if rng.random() < 0.6])
        else:
            old_writes.append(worker.handle(batch))
        if 0.15 <= fault < 0.25:  # a crash among the deletions
            worker.checkpoint(deletions=lambda writes: [write for write in writes if rng.random() < 0.5])
        elif fault > 0.6:
            worker.checkpoint()
        if fault > 0.9:  # a frozen worker wakes and writes an old batch again
            worker.write(rng.choice(old_writes))
        if fault < 0.35 or fault > 0.9:
            worker = SimulatedWorker(changelog, outputs, context_memory_mb=rng.choice([0, 100]), **settings)
    worker.checkpoint()

    assert distinct(outputs) == distinct(expected.outputs)
    assert {output["score_id"] for output in outputs} == {output["score_id"] for output in expected.outputs}
    assert entries(changelog) == entries(expected.changelog)
    assert worker.journal.size == expected.journal.size


def test_the_worker_scores_as_the_library_does():
    events = mixed_stream(3, 1000)
    expected = Scorer(topic_sentences=25).score_many(events, documents=True)
    assert distinct(undisturbed(as_records(events), topic_sentences=25).outputs) == distinct(expected)


def test_a_replay_under_another_model_sends_the_stored_outputs():
    records = as_records(mixed_stream(4, 200))
    changelog, before, after = {}, [], []
    SimulatedWorker(changelog, before, model="lee").handle(records)
    SimulatedWorker(changelog, after, model="gamon", threshold=0.9).handle(records)
    assert after == before


def test_a_rewound_group_gets_the_stored_outputs_and_changes_nothing():
    records = as_records([say("a"), say("a"), say("b")])
    worker = undisturbed(records)
    assert worker.handle(records) == []
    assert worker.outputs[3:] == worker.outputs[:3]


def test_forgotten_text_leaves_the_changelog_only_after_a_checkpoint():
    records = as_records(
        [say("a", "A secret."), say("a", "A secret.", op="probe"), {"topic": "a", "op": "forget"}]
    )
    worker = SimulatedWorker({}, [])
    worker.handle(records)
    assert len(entries(worker.changelog)) == 2
    worker.checkpoint()
    assert sorted(worker.changelog) == [b"c:3:", b"m:2:a"]
    worker.checkpoint(now=START + DAY + 1)
    assert sorted(worker.changelog) == [b"c:3:"]


def test_idle_topics_expire_and_neither_probes_nor_redeliveries_keep_them():
    events = [say("idle", id="1"), say("busy"), say("idle", op="probe"), say("idle", id="1"), say("busy")]
    events += [say("idle"), say("busy")]
    outputs = undisturbed(as_records(events, [0, 0, 80, 80, 80, 91, 91])).outputs
    assert [(output["seq"], output["novel"]) for output in outputs[-2:]] == [(0, True), (2, False)]


@pytest.mark.parametrize(
    ("trusted", "days", "expires"),
    [
        (False, [0, 200, 200, 200], False),
        (True, [0, 200, 200, 200], True),
        (True, [0, 9000, 1, 1], False),  # one record from the future
        (True, [-5000, -4000, -3000, 1], False),  # a backfill into a new journal
        (True, [1, -4000, -4000, 2], False),
    ],
)
def test_publishers_timestamps_expire_nothing_by_accident(trusted, days, expires):
    records = as_records([say("a"), say("b"), say("b"), say("a")], days, CREATE_TIME)
    assert undisturbed(records, trust_publisher_time=trusted).outputs[-1]["novel"] == expires


def test_switching_to_append_time_does_not_expire_older_topics():
    records = as_records([say("a"), say("b"), say("a")])
    records[0] = records[0]._replace(timestamp_type=CREATE_TIME)
    assert not undisturbed(records).outputs[-1]["novel"]


def test_state_levels_off_while_topics_keep_opening():
    rng = random.Random(5)
    events = [say(f"topic-{number // 10}", sentence(rng), id=str(number)) for number in range(3000)]
    events[5::10] = [{"topic": "endless", "body": ""}] * 300
    records = as_records(events, [number / 100 for number in range(3000)])
    worker = SimulatedWorker({}, [], idle_days=2, topic_sentences=10)
    sizes = []
    for start in range(0, 3000, 100):
        now = records[start].timestamp
        worker.handle(records[start : start + 100], now)
        worker.checkpoint(now)
        sizes.append((len(worker.changelog), len(worker.journal.topics), len(worker.engine.working_set)))
    assert len(set(sizes[10:])) == 1
    assert sizes[-1][1] < 25


def test_a_forward_that_overtakes_a_failed_one_waits_for_both_to_come_again():
    home = home_partition("a", 2)
    records = [
        record._replace(partition=1 - home) for record in as_records([say("a", text) for text in "xyz"])
    ]
    origin = SimulatedWorker({}, [], partition=1 - home, partitions=2)
    origin.handle(records)
    x, y, z = origin.passed_on
    arrivals = [x, z, x, y, z, y]
    forwards = [
        Record(offset, sent[2], headers=tuple(sent[4]), partition=home)
        for offset, sent in enumerate(arrivals)
    ]
    changelog, outputs = {}, []
    for forward in forwards:  # with a restart after each
        worker = SimulatedWorker(changelog, outputs, partition=home, partitions=2)
        worker.handle([forward])
        worker.checkpoint()
    assert [output["text"] for output in outputs] == ["x", "y", "z"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda log: log.pop(b"e:0:a"), "lost entries"),
        (lambda log: log.pop(b"e:1:a"), "lost entries"),
        (lambda log: log.pop(b"c:3:"), "lost its checkpoint"),
        (lambda log: log.update({b"stray": b"text"}), "did not write"),
        (lambda log: log.update({b"e:1:a": orjson.dumps([3, "from the future"])}), "newer newsieve"),
    ],
)
def test_a_damaged_changelog_is_refused(damage, message):
    changelog = undisturbed(as_records([say("a")] * 3)).changelog
    damage(changelog)
    with pytest.raises(JournalError, match=message):
        SimulatedWorker(changelog, [])
