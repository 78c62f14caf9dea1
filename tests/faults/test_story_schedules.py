"""Simulated faults in the stories stage. FAULT_SCHEDULES says how many schedules, four times over."""

import pytest

from newsieve import Scorer
from newsieve.errors import JournalError
from newsieve.runtime.forwarding import Origin
from newsieve.state import changelog
from newsieve.stories import live
from newsieve.stories.stage import StoriesStage
from tests.faults.conftest import SEED
from tests.faults.schedule import StoriesSchedule
from tests.faults.test_schedules import COUNT, entries
from tests.rig.simulation import NAMES, World
from tests.rig.standing import what_stands
from tests.rig.streams import distinct, merges


@pytest.fixture(autouse=True)
def _small_limits(monkeypatch):
    """So that entries are half written, and stories outgrow merging and fade, within a short stream."""
    monkeypatch.setattr(changelog, "PART_BYTES", 900)
    for name, value in {"SMALL_ARTICLES": 6, "QUIET_ARTICLES": 40, "_RECENT": 10, "_SWEEP": 8}.items():
        monkeypatch.setattr(live, name, value)


def check(seed, folder):
    schedule = StoriesSchedule(seed, folder)
    schedule.run().stop()
    world, scoring = schedule.world, schedule.scoring
    last = scoring.worker().run()

    calm_scoring = World(scoring.cluster.partitions, **scoring.settings)
    calm = calm_scoring.for_stories()
    log, copy = (each.cluster.log(NAMES.articles, 0) for each in (world, calm))
    copy.records, copy.end = dict(log.records), log.end
    calm.worker(**world.settings).run().checkpoint()
    assert entries(world) == entries(calm)
    stood, told = what_stands(last, scoring.outputs(), ids=False), calm_scoring.worker().run()
    assert stood == what_stands(told, scoring.outputs(), ids=False)
    if world.settings["idle_days"]:  # which the library does not have
        wanted = calm_scoring.every_output()
    else:
        wanted = Scorer().score_many(schedule.events, documents=True, stories=True)
    assert merges(world.outputs(NAMES.stories)) == merges(wanted) != []
    got, wanted = (
        [each for each in outputs if each["type"] != "merge"] for outputs in (scoring.every_output(), wanted)
    )
    assert distinct(got) == distinct(wanted)
    assert len(got) == len(wanted), "an article was scored twice"


@pytest.mark.parametrize("seed", range(SEED * COUNT // 4, (SEED + 1) * COUNT // 4))
def test_no_schedule_changes_a_topic_or_a_score(seed, tmp_path):
    check(seed, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owner", "name", "broken"),
    [
        (Origin, "is_next_after", lambda *_: True),
        (StoriesStage, "_load", lambda stage, _, source: stage._live.setdefault(source, live.LiveStories())),
    ],
    ids=["every forward counts", "no story is recovered"],
)
def test_the_schedules_notice_a_broken_protocol(owner, name, broken, monkeypatch, tmp_path):
    monkeypatch.setattr(owner, name, broken)
    with pytest.raises((AssertionError, JournalError)):  # noqa: PT012
        for seed in range(10):
            check(seed, tmp_path / str(seed))
