"""Simulated faults in a shadow. With the live model, it must go on just as the live worker does."""

import pytest

from newsieve.runtime.memory_broker import MemoryBroker
from newsieve.state import changelog
from tests.faults.conftest import SEED
from tests.faults.schedule import ShadowSchedule
from tests.faults.test_schedules import COUNT, entries
from tests.rig.simulation import NAMES, World
from tests.rig.streams import distinct, mixed_stream


@pytest.mark.parametrize("seed", range(SEED * COUNT // 4, (SEED + 1) * COUNT // 4))
def test_no_schedule_parts_a_shadow_from_the_live_state(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(changelog, "PART_BYTES", 900)
    schedule = ShadowSchedule(seed, tmp_path)
    worker, live, shadow = schedule.run(), schedule.live.world, schedule.world
    live.publish([event | {"meta": {"n": -1}} for event in mixed_stream(-seed, 30) if "doc_id" not in event])
    for each in (schedule.live, worker):
        each.run().checkpoint()
    worker.stop()
    assert entries(shadow) == entries(live)
    assert {each["score_id"] for each in shadow.every_output()} < {
        each["score_id"] for each in live.every_output()
    }
    last = [each for each in live.outputs() if each["meta"]["n"] < 0]
    assert {each["score_id"] for each in last} <= {each["score_id"] for each in shadow.outputs()} != set()
    assert distinct(live.every_output() + shadow.every_output()) == distinct(live.every_output())


def test_half_a_copy_that_was_discarded_is_not_deleted_once_another_worker_completes_it(tmp_path):
    live = World().publish(mixed_stream(0, 40))
    live.worker().run().checkpoint()
    shadow = live.shadow()
    shadow.write_changelog(dict(list(entries(live)[0].items())[:10]))
    first = shadow.worker(state_dir=tmp_path)
    first.runtime.owned._live._is_busy = True  # it stops between discarding and copying
    for _ in range(5):
        first.poll()
    first.kill()
    shadow.worker().run().stop()
    shadow.worker(state_dir=tmp_path).run().checkpoint().stop()
    assert entries(shadow) == entries(live)


def test_a_shadow_scores_from_the_checkpoint_with_its_own_model_and_writes_nothing_live():
    class Watched(MemoryBroker):
        def send(self, topic, *rest, **more):
            assert topic.startswith("shadow-trial."), topic
            super().send(topic, *rest, **more)

    events = mixed_stream(3, 300, retractions=0.03)
    live = World(3).publish(events[:150])
    worker = live.worker().run().checkpoint()
    live.discard_outputs()
    live.publish([*events[150:], {"topic": "broken"}], partition=0)
    worker.run().run()
    shadow = live.shadow(model="lee")
    shadow.worker(Watched(shadow.cluster)).run().checkpoint()

    lee = World(3, model="lee").publish(events[:150])
    other = lee.worker().run()
    lee.discard_outputs()
    lee.publish(events[150:], partition=0)
    other.run().run()

    def scores(world):
        fresh = (each for each in world.outputs() if each["meta"]["n"] >= 150 and "text" in each)
        return {each["score_id"]: (each["model"], each["score"]) for each in fresh}

    assert scores(shadow) == scores(lee) != scores(live)
    assert scores(shadow).keys() == scores(live).keys()
    assert len(shadow.records(shadow.layout.names.dead_letters)) == len(live.records(NAMES.dead_letters)) == 1
