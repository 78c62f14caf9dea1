"""A journal, its input and the group that no longer agree. tests/worker has the same on Apache Kafka."""

import pytest

from newsieve.errors import JournalError
from newsieve.runtime.broker import Commit
from newsieve.runtime.layout import UNKNOWN_ID
from newsieve.runtime.memory_broker import Log
from newsieve.worker.agent_monitors import NoveltyMonitor
from newsieve.worker.health import Health
from newsieve.worker.metrics import Metrics
from tests.rig.simulation import NAMES, World

TOLD = {"topic": "a", "text": "Twelve people died."}


def seqs(world):
    return [output["seq"] for output in world.outputs()]


def replace(world, name):
    vars(world.cluster.log(name, 0)).update(vars(Log()))


def test_no_checkpoint_is_written_to_a_changelog_that_was_replaced():
    world = World().publish([TOLD])
    worker = world.worker().run().checkpoint()
    replace(world, NAMES.changelog)
    world.publish([TOLD | {"topic": "b"}, TOLD])
    worker.run().checkpoint()
    with pytest.raises(JournalError, match=r"lost its checkpoint.*--start-afresh"):
        worker.run()
    worker.kill()

    world.discard_outputs()
    world.worker(start_afresh=True).run().stop()
    world.publish([TOLD]).worker().run()
    assert seqs(world) == [0, 0, 1]


def test_a_changelog_that_lost_its_last_records_is_made_whole_from_the_input():
    world = World().publish([TOLD])
    worker = world.worker().run().checkpoint()
    log = world.cluster.log(NAMES.changelog, 0)
    kept = Log(dict(log.records), 0, log.end)
    world.publish([TOLD] * 3)
    worker.run().checkpoint()
    vars(log).update(vars(kept))  # as after an unclean election
    world.publish([TOLD])
    worker.run().checkpoint().run().stop()
    world.discard_outputs()
    world.publish([TOLD]).worker().run()
    assert seqs(world) == [5]


def test_a_released_workers_commit_shows_that_there_was_a_journal():
    world = World().publish([TOLD] * 2)
    world.cluster.commits[NAMES.sentences, 0] = Commit(1, "1\x7f")
    with pytest.raises(JournalError, match="--start-afresh"):
        world.worker().run()


def test_only_what_retention_takes_past_the_checkpoint_is_lost():
    world = World().publish([TOLD] * 5)
    world.worker().run().stop()
    world.publish([TOLD] * 4)
    world.cluster.commits[NAMES.sentences, 0] = Commit(0, "")
    world.cluster.log(NAMES.sentences, 0).delete_before(8)
    worker = world.worker()
    while not worker.poll():
        pass
    assert worker.handle().counts["lost"] == 3
    assert seqs(world) == list(range(6))


@pytest.mark.parametrize("ids", [(UNKNOWN_ID, "input", "other"), ("input", UNKNOWN_ID, "other")])
def test_an_id_of_zeros_matches_any_and_a_known_one_is_kept(ids):
    world = World()
    for input_id in ids[:2]:
        world.layout = world.layout._replace(input_id=input_id)
        world.publish([TOLD]).worker().run().stop()
    assert seqs(world) == [0, 1]
    world.layout = world.layout._replace(input_id=ids[2])
    with pytest.raises(JournalError, match="created again"):
        world.worker().run()


def test_without_ids_an_input_that_stays_shorter_than_its_journal_ends_the_worker():
    world = World().publish([TOLD] * 3)
    worker = world.worker().run()
    monitor = NoveltyMonitor(
        worker.runtime, worker.stage, worker.broker, world.layout, Metrics("", 0.5, 1), Health(1)
    )
    replace(world, NAMES.sentences)
    for _ in range(4):
        monitor.measure_lag()
    with pytest.raises(JournalError, match="created again or cut short"):
        monitor.measure_lag()
