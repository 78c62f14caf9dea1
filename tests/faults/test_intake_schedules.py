"""Simulated faults among the readers of an intake topic. FAULT_SCHEDULES says how many schedules."""

from collections import defaultdict

import pytest

from newsieve.runtime import intake
from newsieve.runtime.forwarding import Origin
from tests.faults.conftest import SEED
from tests.faults.schedule import IntakeSchedule
from tests.faults.test_schedules import COUNT


def check(seed, folder):
    schedule = IntakeSchedule(seed, folder)
    schedule.run().stop()
    answered = defaultdict(list)
    for output in schedule.world.scored():
        answered[output["topic"], schedule.origins[output["meta"]["n"]]].append(output["meta"]["n"])
    good = [event["n"] for event in schedule.events if len(event) > 1]
    assert sorted(number for numbers in answered.values() for number in numbers) == good
    assert all(numbers == sorted(numbers) for numbers in answered.values())
    assert len(set(schedule.world.dead_letters())) == len(schedule.events) - len(good)


@pytest.mark.parametrize("seed", range(SEED * COUNT // 2, (SEED + 1) * COUNT // 2))
def test_each_record_counts_once_and_in_its_partitions_order(seed, tmp_path):
    check(seed, tmp_path)


@pytest.mark.parametrize(
    ("owner", "name", "broken"),
    [
        (Origin, "is_next_after", lambda *_: True),
        (Origin, "is_next_after", lambda origin, last: last < origin.offset),
        (intake, "neighbouring_origin", lambda origin, _: origin),
        (intake.Intake, "_pause", lambda *_: None),
    ],
    ids=["every forward counts", "one may overtake another", "partitions share an origin", "nothing waits"],
)
def test_the_schedules_notice_a_broken_protocol(owner, name, broken, monkeypatch, tmp_path):
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises(AssertionError):  # noqa: PT012
        for seed in range(100):
            check(seed, tmp_path)
