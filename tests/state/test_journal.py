"""The journal, through the real loop on the in-memory broker. tests/faults adds faults at random."""

import random

import orjson
import pytest

from newsieve import Scorer
from newsieve.errors import JournalError
from newsieve.runtime.broker import Commit, Outgoing
from newsieve.runtime.forwarding import home_partition
from newsieve.runtime.layout import DAY
from tests.rig.simulation import NAMES, World
from tests.rig.streams import distinct, mixed_stream, sentence


def say(topic, text="Twelve people died.", **fields):
    return {"topic": topic, "text": text, **fields}


def scored(events, days=None, by_publisher=False, **settings):
    world = World(**settings).publish(events, days, by_publisher=by_publisher)
    world.worker().run().stop()
    return world


@pytest.mark.parametrize("context_memory_mb", [0, 100])
def test_the_worker_scores_as_the_library_does(context_memory_mb):
    events = mixed_stream(3, 1000)
    expected = Scorer(topic_sentences=25).score_many(events, documents=True)
    world = scored(events, topic_sentences=25, context_memory_mb=context_memory_mb)
    assert distinct(world.outputs()) == distinct(expected)


def test_a_replay_under_another_model_sends_the_stored_outputs():
    world = World().publish(mixed_stream(4, 200))
    world.worker(model="lee").run().kill()
    first = world.outputs(NAMES.scores)
    world.worker(model="gamon", threshold=0.9).run()
    assert sorted(world.outputs(NAMES.scores), key=str) == sorted(first * 2, key=str)


def test_a_rewound_group_gets_the_stored_outputs_and_changes_nothing():
    world = scored([say("a"), say("a"), say("b")])
    before = world.changelog()
    world.cluster.commits[NAMES.sentences, 0] = Commit(0, "")
    world.worker().run().stop()
    assert world.changelog() == before
    assert world.outputs()[3:] == world.outputs()[:3]


def test_the_checkpoint_decides_when_the_group_is_ahead_of_it():
    world = scored([say("a")]).publish([say("a"), say("a")])
    world.cluster.commits[NAMES.sentences, 0] = Commit(3, "")
    world.worker().run()
    assert [output["seq"] for output in world.outputs()] == [0, 1, 2]


def test_a_new_journal_starts_at_the_groups_offset_and_a_crash_does_not_undo_that():
    world = World().publish([say("a", "Skipped."), say("a")])
    world.cluster.commits[NAMES.sentences, 0] = Commit(1, "")
    world.worker().run().kill()
    world.worker().run()
    assert [output["text"] for output in world.outputs()] == ["Twelve people died."] * 2


def test_forgotten_text_leaves_the_changelog_only_after_a_checkpoint():
    events = [say("a", "A secret."), say("a", "A secret.", op="probe"), {"topic": "a", "op": "forget"}]
    world = World().publish(events)
    worker = world.worker().run()
    assert sorted(world.changelog()) == [b"c:0:", b"e:0:a", b"m:2:a", b"q:1:a"]
    worker.checkpoint()
    assert sorted(world.changelog()) == [b"c:3:", b"m:2:a"]
    world.seconds += DAY / 1000 + 1
    worker.checkpoint()
    assert sorted(world.changelog()) == [b"c:3:"]


def test_an_idle_worker_writes_only_a_checkpoint_every_15_seconds():
    world = World().publish([say("a")])
    worker = world.worker().run().checkpoint()
    end = world.cluster.log(NAMES.changelog, 0).end
    world.seconds += 14
    worker.run().checkpoint().stop()
    worker = world.worker().run().checkpoint()
    assert world.cluster.log(NAMES.changelog, 0).end == end
    world.seconds += 15
    worker.checkpoint().checkpoint()
    assert [record.key for record in world.records(NAMES.changelog)[end:]] == [b"c:1:"]


def test_idle_topics_expire_and_neither_probes_nor_redeliveries_keep_them():
    events = [say("idle", id="1"), say("busy"), say("idle", op="probe"), say("idle", id="1"), say("busy")]
    events += [say("idle"), say("busy")]
    outputs = scored(events, [0, 0, 80, 80, 80, 91, 91]).outputs(NAMES.scores)
    assert [(output["seq"], output["novel"]) for output in outputs if output["topic"] == "idle"][-1] == (
        0,
        True,
    )
    assert [output["seq"] for output in outputs if output["topic"] == "busy"] == [0, 1, 2]


def last_of(world, topic):
    return [output for output in world.outputs() if output["topic"] == topic][-1]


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
    world = scored([say("a"), say("b"), say("b"), say("a")], days, True, trust_publisher_time=trusted)
    assert last_of(world, "a")["novel"] == expires


def test_switching_to_append_time_does_not_expire_older_topics():
    world = World().publish([say("a")], by_publisher=True).publish([say("b"), say("a")])
    world.worker().run()
    assert not last_of(world, "a")["novel"]


def test_state_levels_off_while_topics_keep_opening(tmp_path):
    rng = random.Random(5)
    events = [say(f"topic-{number // 10}", sentence(rng), id=str(number)) for number in range(3000)]
    events[5::10] = [{"topic": "endless", "body": ""}] * 300
    world = World(idle_days=2, topic_sentences=10, state_dir=tmp_path)
    worker, sizes, disk = world.worker(), [], []
    for start in range(0, 3000, 100):
        world.publish(events[start : start + 100], [number / 100 for number in range(start, start + 100)])
        world.seconds += DAY / 1000
        worker.run().checkpoint()
        sizes.append((len(world.changelog()), worker.store().topics, len(worker.stage.cache)))
        disk.append(worker.store().path.stat().st_size)
    assert len(set(sizes[10:])) == 1
    assert sizes[-1][1] < 25
    assert disk[-1] < 1.15 * disk[10]


def test_a_forward_that_overtakes_a_failed_one_waits_for_both_to_come_again():
    home = home_partition("a", 2)
    origin = World(2).publish([say("a", text) for text in "xyz"], partition=1 - home)
    origin.worker().run()
    x, y, z = origin.cluster.log(NAMES.sentences, home).records.values()
    world = World(2)
    for forward in [x, z, x, y, z, y]:  # with a restart after each
        world.cluster.append(Outgoing(NAMES.sentences, forward.key, forward.value, home, forward.headers))
        world.worker().run().stop()
    assert [output["text"] for output in world.outputs()] == ["x", "y", "z"]


@pytest.mark.parametrize("on_disk", [False, True])
@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({b"e:0:a": None}, "lost entries"),
        ({b"e:1:a": None}, "lost entries"),
        ({b"c:3:": None}, "lost its checkpoint"),
        ({b"stray": b"text"}, "did not write"),
        ({b"e:1:a": b"text"}, "did not write"),
        ({b"e:1:a": orjson.dumps([99, "from the future"])}, "newer newsieve"),
    ],
)
def test_a_damaged_changelog_is_refused(damage, message, on_disk, tmp_path):
    world = scored([say("a")] * 3, state_dir=tmp_path if on_disk else None)
    world.write_changelog(damage)
    with pytest.raises(JournalError, match=message):
        world.worker().run()


def test_a_stray_key_that_was_deleted_again_does_no_harm():
    world = scored([say("a")])
    world.write_changelog({b"stray": b"text"})
    world.write_changelog({b"stray": None})
    world.publish([say("a")]).worker().run()
    assert last_of(world, "a")["seq"] == 1


@pytest.mark.parametrize("note", ["", "1", "17", "1\x7f", "1 partitions", "1 partitions7"])
def test_stray_characters_after_a_commits_note_do_not_stop_a_worker(note):
    world = World().publish([{"topic": "ferry", "text": "Twelve people died."}])
    world.cluster.commits[NAMES.sentences, 0] = Commit(0, note)
    world.worker().run()
    assert len(world.outputs()) == 1


def test_a_worker_with_only_new_partitions_learns_from_the_commits_that_the_count_changed():
    before, grown = World(2), World(3)
    before.worker().run().checkpoint()
    grown.cluster.commits = before.cluster.commits
    with pytest.raises(JournalError, match="with 2 partitions and there are now 3"):
        grown.worker().run()
