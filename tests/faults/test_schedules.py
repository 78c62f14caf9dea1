"""Simulated faults, which can strike between any two writes. FAULT_SCHEDULES says how many schedules."""

import os
from collections import Counter

import pytest

from newsieve.errors import JournalError
from newsieve.runtime.forwarding import Origin
from newsieve.runtime.publishing import Publisher
from newsieve.runtime.recovery.restoring import Restorer
from newsieve.state import changelog
from newsieve.state.journal import Journal
from tests.faults.conftest import SEED
from tests.faults.schedule import Schedule, answers_by_origin, undisturbed
from tests.rig.standing import what_stands
from tests.rig.streams import distinct

COUNT = int(os.environ.get("FAULT_SCHEDULES", "40"))


@pytest.fixture(autouse=True)
def _small_parts(monkeypatch):
    monkeypatch.setattr(changelog, "PART_BYTES", 900)  # so that articles are often half written


def entries(world):
    logs = map(world.changelog, range(world.cluster.partitions))
    return [{key: value for key, value in log.items() if not key.startswith((b"m:", b"c:"))} for log in logs]


def check(seed, folder):
    schedule = Schedule(seed, folder)
    last = schedule.run()
    calm = undisturbed(schedule.world)
    got, wanted = schedule.world.every_output(), calm.world.every_output()
    assert distinct(got) == distinct(wanted)
    assert {output["score_id"] for output in got} == {output["score_id"] for output in wanted}
    sent, answered = answers_by_origin(schedule)
    assert answered == sent
    assert entries(schedule.world) == entries(calm.world)
    for number in range(calm.world.cluster.partitions):
        assert last.store(number).histories.size == calm.store(number).histories.size
    assert what_stands(last, schedule.events) == what_stands(calm, schedule.events)
    last.stop()
    return schedule.faults


@pytest.mark.parametrize("seed", range(SEED * COUNT, (SEED + 1) * COUNT))
def test_no_schedule_changes_an_output(seed, tmp_path):
    check(seed, tmp_path)


@pytest.mark.slow
def test_a_few_schedules_hold_every_kind_of_fault(tmp_path):
    faults = Counter()
    for seed in range(16):
        schedule = Schedule(seed, tmp_path / str(seed))
        schedule.run().stop()
        faults.update(schedule.faults)
    assert len(+faults) == 18, faults


def publish_unordered(publisher, outputs):
    for output in outputs:
        publisher._send(*output)
    publisher._broker.flush()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name", "broken"),
    [
        (Restorer, "_loosen", lambda *_: None),
        (Origin, "is_next_after", lambda *_: True),
        (Journal, "keep_marker", lambda journal, stored: journal.retire(stored.all_keys())),
        (Publisher, "send", publish_unordered),
        (Journal, "redact", lambda *_: None),
    ],
    ids=[
        "entries past the checkpoint count",
        "every forward counts",
        "no markers",
        "no ordered sends",
        "recovery ignores retractions",
    ],
)
def test_the_schedules_notice_a_broken_protocol(owner, name, broken, monkeypatch, tmp_path):
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises((AssertionError, JournalError)):  # noqa: PT012
        for seed in range(100):
            check(seed, tmp_path / str(seed))
