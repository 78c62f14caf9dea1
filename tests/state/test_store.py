"""The state folder is only a cache: used if it fits the changelog, and built again if it does not."""

import random
import shutil
import sqlite3
from contextlib import closing

import pytest

from newsieve import Scorer
from newsieve.errors import StoreError
from newsieve.runtime.memory_broker import MemoryBroker
from newsieve.state import changelog
from newsieve.state.store import store as store_module
from tests.faults.schedule import damage
from tests.rig.simulation import NAMES, World
from tests.rig.streams import distinct, mixed_stream, sentence

EVENTS = mixed_stream(7, 600)
FIRST, SECOND, THIRD = EVENTS[:200], EVENTS[200:400], EVENTS[400:]


class Counting(MemoryBroker):
    """Counts the changelog records that its worker reads."""

    read = 0

    def reader(self, topic):
        reader = super().reader(topic)
        if topic == NAMES.changelog:
            fetch = reader.fetch

            def counted(seconds):
                self.read += len(fetched := fetch(seconds))
                return fetched

            reader.fetch = counted
        return reader


@pytest.fixture
def world(tmp_path):
    """With the first events scored, and their state on disk."""
    world = World(topic_sentences=20, state_dir=tmp_path / "state").publish(FIRST)
    world.worker().run().stop()
    return world


@pytest.fixture
def file(world, tmp_path):
    (path,) = tmp_path.glob("state/*/*.sqlite")
    return path


def finish(world, events=SECOND + THIRD):
    """Checks every output, and returns the causes of rebuilds and how much of the changelog was read."""
    worker = world.publish(events).worker(Counting(world.cluster)).run()
    worker.stop()
    assert distinct(world.outputs()) == distinct(
        Scorer(topic_sentences=20).score_many(EVENTS, documents=True)
    )
    return list(worker.runtime.owned.notices), worker.broker.read


def test_a_warm_start_reads_only_the_end_of_the_changelog(world):
    world.publish(SECOND[:1]).worker().run().stop()
    rebuilds, read = finish(world, SECOND[1:] + THIRD)
    assert rebuilds == []
    assert read < 10 < len(world.changelog())


def test_state_in_memory_outlives_a_lost_session():
    world = World().publish(EVENTS)
    worker = world.worker(Counting(world.cluster)).run().checkpoint()
    world.publish(EVENTS[:1])
    worker.run().checkpoint()
    world.cluster.expel(worker.broker)
    assert worker.run().store().topics == 12
    assert 0 < worker.broker.read < 10


def test_a_crash_leaves_a_file_that_is_still_used(world):
    world.publish(SECOND).worker().run().kill()
    assert finish(world, THIRD)[0] == []


def test_a_file_that_is_behind_catches_up(world):
    world.publish(SECOND).worker(state_dir=None).run().stop()
    assert finish(world, THIRD)[0] == []


def test_a_file_from_before_a_compaction_brings_no_forgotten_topic_back(tmp_path):
    world = World(state_dir=tmp_path).publish([{"topic": "a", "text": "A secret."}])
    world.worker().run().stop()
    other = world.publish([{"topic": "a", "op": "forget"}]).worker(state_dir=None).run().checkpoint()
    world.seconds += 90_000  # so that the marker goes too
    other.checkpoint().stop()
    world.cluster.log(NAMES.changelog, 0).compact()
    worker = world.publish([{"topic": "a", "text": "A secret."}]).worker().run()
    assert [(output["seq"], output["novel"]) for output in world.outputs()] == [(0, True)] * 2
    assert list(worker.runtime.owned.notices) == ["stale"]


def test_a_missing_folder_is_built_again(world, file):
    shutil.rmtree(file.parent.parent)
    assert finish(world)[0] == ["missing"]


@pytest.mark.parametrize("changelog_id", ["changelog", "another"], ids=["same id", "another id"])
@pytest.mark.parametrize("count", [100, 400], ids=["shorter", "longer"])
def test_a_file_from_another_cluster_is_built_again(world, file, changelog_id, count, tmp_path):
    other = World(topic_sentences=20, state_dir=tmp_path / "other").publish(mixed_stream(8, count))
    other.layout = other.layout._replace(changelog_id=changelog_id)
    other.worker().run().stop()
    shutil.copy(next(tmp_path.glob("other/*/*.sqlite")), file)
    assert finish(world)[0] == ["foreign"]


@pytest.mark.parametrize("seed", range(12))
def test_no_damage_changes_an_output(world, file, seed):
    damage(file, random.Random(seed))
    assert finish(world)[0] in ([], ["damaged"])  # a page may be one that is never read


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE slots SET value = CAST(replace(value, 'Police', 'Polite') AS BLOB)",
        "UPDATE slots SET value = 5",
        "DELETE FROM slots",
        "DELETE FROM topics",
        "UPDATE topics SET count = count + 1",
        "UPDATE entries SET topic = topic || '?' WHERE offset % 9 = 0",
        "UPDATE anchors SET rank = rank - 1",
        "DROP TABLE entries",
        "UPDATE entries SET offset = 'x' || offset WHERE offset % 9 = 0",
        "DELETE FROM totals",
        "DROP TRIGGER freed",
    ],
)
def test_damage_that_sqlite_cannot_see_is_noticed(world, file, statement):
    db = sqlite3.connect(file, isolation_level=None)
    db.execute(statement)
    db.close()
    assert finish(world)[0] == ["damaged"]


def test_a_schema_that_is_no_longer_text_is_damage(world, file):
    file.write_bytes(file.read_bytes().replace(b"CREATE TABLE slots", b"CREATE T\xffBLE slots"))
    assert finish(world)[0] == ["damaged"]


@pytest.mark.parametrize("content", [b"", b"not a database\n" * 1000], ids=["empty", "text"])
def test_a_file_that_is_no_database_is_replaced(world, file, content):
    file.write_bytes(content)
    assert finish(world)[0] == ["damaged" if content else "missing"]


def test_a_late_copy_of_one_part_does_not_cost_the_whole_entry(tmp_path, monkeypatch):
    """As from a frozen worker that wakes, and dies half-way through its batch."""
    monkeypatch.setattr(changelog, "PART_BYTES", 200)
    world = World(state_dir=tmp_path).publish([{"topic": "a", "text": "Twelve people died."}])
    world.worker().run().stop()
    whole = world.changelog()
    part = next(key for key in whole if key.startswith(b"p:"))
    world.write_changelog({part: whole[part]})
    world.worker().run().stop()
    assert world.changelog() == whole


def test_a_full_disk_is_a_clear_error_and_loses_nothing(world, monkeypatch):
    def connect_to_a_full_disk(path, connect=store_module.connect):
        db = connect(path)
        db.execute("PRAGMA max_page_count = 1").fetchall()  # no more than it has
        return db

    with monkeypatch.context() as patch:
        patch.setattr(store_module, "connect", connect_to_a_full_disk)
        worker = world.publish(SECOND).worker(topic_sentences=20)
        with pytest.raises(StoreError, match=r"is full; .*NEWSIEVE_STATE_DIR"):
            worker.run()
        worker.kill()
    finish(world, THIRD)


def test_a_folder_that_cannot_be_made_is_a_clear_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StoreError, match=r"cannot write to .*NEWSIEVE_STATE_DIR"):
        World(state_dir=tmp_path / "file").worker()


def test_workers_that_share_a_folder_hand_their_files_over(tmp_path):
    world = World(2, state_dir=tmp_path).publish(EVENTS)
    first, second = world.worker().run(), world.worker()
    for worker in (second, first, second):
        worker.run()
    assert (list(first.runtime.owned.ready), list(second.runtime.owned.ready)) == ([0], [1])
    assert not second.runtime.owned.notices
    assert sorted(path.name for path in tmp_path.glob("*/*.sqlite")) == ["0-0.sqlite", "1-0.sqlite"]


def test_a_file_is_deleted_ten_minutes_after_its_partition_moved_away(tmp_path):
    world = World(2).publish(EVENTS)
    first, second = world.worker(state_dir=tmp_path).run(), world.worker()
    for worker in (second, first, second):
        worker.run()
    left = []
    for _ in range(2):
        world.seconds += 300
        first.checkpoint()
        left.append(sorted(path.name for path in tmp_path.glob("*/*.sqlite")))
    assert left == [["0-0.sqlite", "1-0.sqlite"], ["0-0.sqlite"]]


def stored_bytes(folder):
    return b"".join(path.read_bytes() for path in folder.glob("*/*"))


def test_forgetting_deletes_a_spare_copy_of_the_partition(tmp_path):
    world = World(state_dir=tmp_path).publish([{"topic": "a", "text": "A secret."}])
    world.worker().run().stop()
    (file,) = tmp_path.glob("*/*.sqlite")
    shutil.copy(file, file.with_stem("0-1"))  # as a frozen worker's successor leaves
    world.publish([{"topic": "a", "op": "forget"}]).worker().run().checkpoint()
    assert list(tmp_path.glob("*/*.sqlite")) == [file]
    assert b"secret" not in stored_bytes(tmp_path)


def test_text_that_a_reader_kept_in_the_file_is_erased_later(tmp_path, caplog):
    world = World(state_dir=tmp_path).publish([{"topic": "a", "text": "A secret."}])
    worker = world.worker().run().checkpoint()
    with closing(sqlite3.connect(worker.store().path)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM slots").fetchall()
        for event in ({"topic": "a", "op": "forget"}, {"topic": "b", "text": "Other news."}):
            world.publish([event])
            worker.run().checkpoint()
    assert caplog.text.count("another program is reading") == 1
    world.publish([{"topic": "b", "text": "More news."}])
    worker.run().checkpoint()
    assert b"secret" not in stored_bytes(tmp_path)


@pytest.mark.parametrize("restarts", [False, True])
def test_forgotten_text_is_nowhere_in_the_folder_after_a_checkpoint(tmp_path, restarts):
    """Many interleaved topics, which is when deleting rows would leave copies of their neighbours."""
    rng, world = random.Random(0), World(state_dir=tmp_path)
    topics = [f"{number:03}" for number in range(150)]
    world.publish([{"topic": t, "text": f"Secret{t}x {sentence(rng)}"} for _ in range(20) for t in topics])
    worker = world.worker().run()
    rng.shuffle(topics)
    for start in range(0, 120, 40):
        world.publish([{"topic": topic, "op": "forget"} for topic in topics[start : start + 40]])
        if restarts:
            worker.run().kill()
            worker = world.worker()
        worker.run().checkpoint()
    content = stored_bytes(tmp_path)
    assert {topic for topic in topics if f"Secret{topic}x".encode() in content} == set(topics[120:])
