"""An export and an import on the in-memory broker, and the file between them."""

from functools import partial

import pytest

from newsieve.errors import InputError, JournalError
from newsieve.operations.moving import check_unused, export_stage, import_state, stage_of
from newsieve.runtime.memory_broker import MemoryBroker
from newsieve.state.exports import Export, StageClocks, write_export
from newsieve.state.store.folder import StateFolder
from tests.api.test_reads import NEWS, asking, listed
from tests.faults.schedule import Schedule
from tests.rig.simulation import World
from tests.rig.streams import article_stream, distinct, mixed_stream


def export(path, *worlds):
    times = {stage_of(world.layout): StageClocks() for world in worlds}
    histories = (
        held
        for world, time in zip(worlds, times.values(), strict=True)
        for held in export_stage(MemoryBroker(world.cluster), world.layout, StateFolder(None, ""), time)
    )
    with path.open("wb") as file:
        write_export(
            file, {"partitions": worlds[0].layout.partitions, "exported": "2027-01-15"}, histories, times
        )
    return path


def load(path, *worlds):
    exported, layouts = Export(path), {stage_of(world.layout): world.layout for world in worlds}
    import_state(MemoryBroker(worlds[0].cluster), layouts, exported.histories, exported.times)


def moved(world, partitions, tmp_path):
    new = World(partitions, **world.settings)
    new.day, new.layout = world.day, new.layout._replace(input_id="another")
    load(export(tmp_path / "state.jsonl", world), new)
    return new


def ran(world, events):
    world.publish(events, [world.day + number / 1000 for number in range(len(events))])
    world.worker().run().stop()
    return world


@pytest.mark.parametrize("counts", [(2, 5, 3), (3, 1, 1), (1, 4, 2)])
def test_later_outputs_are_those_of_an_undisturbed_run(counts, tmp_path):
    events = mixed_stream(counts[1], 600, topics=6, retractions=0.04)
    world = ran(World(counts[0], topic_sentences=30), events[:200])
    got = world.every_output()
    for count, part in zip(counts[1:], (events[200:400], events[400:]), strict=True):
        world = ran(moved(world, count, tmp_path), [])
        assert world.every_output() == []
        got += ran(world, part).every_output()
    wanted = ran(World(counts[0], topic_sentences=30), events).every_output()
    assert distinct(got) == distinct(wanted)
    assert len(got) == len(wanted)


def test_reads_and_cursors_hold(tmp_path):
    events, old, cursors = mixed_stream(1, 400, topics=5, retractions=0.04), World(2, topic_sentences=60), []
    for start in range(0, 400, 20):
        worker = old.publish(events[start : start + 20], [start + n / 100 for n in range(20)]).worker().run()
        topics = listed(worker)
        cursors += [(each["topic"], each["cursor"]) for each in topics]
        worker.stop()
    new = moved(old, 3, tmp_path).worker().run()
    before, after = asking(old.worker().run()), asking(new)
    assert [each | {"cursor": ""} for each in listed(new)] == [each | {"cursor": ""} for each in topics]
    gaps = set()
    for topic, cursor in cursors:
        for words in (None, 40):
            was, now = (ask(topic, partial(NEWS, since=cursor, words=words)) for ask in (before, after))
            assert now | {"next": ""} == was | {"next": ""}
            gaps.add(now.gap)
    assert gaps == {True, False}


def test_stories_go_on_and_what_was_retracted_stays_so(tmp_path):
    def through(scoring, stories, events):
        ran(stories, events)
        return ran(scoring, []).every_output()

    events = article_stream(2, 300, retractions=0.05)
    events += [event for event in events[:150] if event["op"] == "score"]
    old, new, calm = World(2), World(5), World(2)
    old_stories, new_stories = old.for_stories(), new.for_stories()
    got = through(old, old_stories, events[:150])
    load(export(tmp_path / "state.jsonl", old, old_stories), new, new_stories)
    got += through(new, new_stories, events[150:])
    assert distinct(got) == distinct(through(calm, calm.for_stories(), events))


@pytest.mark.parametrize("seed", range(4))
def test_faults_after_an_import_change_nothing(seed, tmp_path):
    class Imported(Schedule):
        def _set_up(self, seed):
            return events[100:], moved(old, 1, tmp_path)

    events = mixed_stream(seed, 300, topics=4, retractions=0.04)
    old = ran(World(3, topic_sentences=20, idle_days=0), events[:100])
    schedule = Imported(seed, tmp_path)
    schedule.run().stop()
    wanted = ran(World(3, **old.settings), events).every_output()
    assert distinct(old.every_output() + schedule.world.every_output()) == distinct(wanted)


def test_the_longest_idle_topic_still_expires_first(tmp_path):
    old = World(3, idle_days=10).publish([{"topic": name, "text": "Rain."} for name in "dbca"], [0, 2, 4, 6])
    old.worker().run().stop()
    worker = moved(old, 1, tmp_path).publish([{"topic": "e", "text": "Rain."}], [17]).worker().run()
    assert list(worker.store().histories) == ["e"]
    worker = moved(old, 1, tmp_path).publish([{"topic": "e", "text": "Rain."}], [7]).worker().run()
    assert list(worker.store().histories) == list("dbcae")


def test_a_deployment_with_work_waiting_is_refused_and_so_is_a_used_one(tmp_path):
    world = ran(World(), mixed_stream(0, 20))
    with pytest.raises(JournalError, match="new --namespace"):
        check_unused(MemoryBroker(world.cluster), world.layout)
    new = moved(world, 2, tmp_path)
    with pytest.raises(JournalError, match="is not empty"):
        check_unused(MemoryBroker(new.cluster), new.layout)
    with pytest.raises(JournalError, match="not drained: 3 of"):
        export(tmp_path / "state.jsonl", world.publish(mixed_stream(1, 3)))


def test_no_worker_starts_on_half_an_import(tmp_path):
    new = moved(ran(World(), mixed_stream(0, 20)), 1, tmp_path)
    log = new.cluster.log(new.layout.changelog, 0)
    del log.records[log.end - 1]
    with pytest.raises(JournalError, match="lost its checkpoint"):
        new.worker().run()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda lines: [b"\xef\xbb\xbf" + lines[0], *(line[:-1] + b"\r\n\r\n" for line in lines[1:])], None),
        (lambda lines: lines[:-1], "cut short"),
        (lambda lines: lines[:1] + lines[2:], "lost or gained"),
        (lambda lines: [line.replace(b"Police", b"Polite") for line in lines], "damaged or was edited"),
        (lambda lines: [*lines[:2], lines[2][:50]], "line 3 is damaged"),
        (lambda lines: [lines[0].replace(b'state":1', b'state":2'), *lines[1:]], "a newer newsieve"),
        (lambda lines: [b'{"topic": "ferry", "text": "Rain."}'], "not what `state export` writes"),
        (lambda lines: [], "not what `state export` writes"),
    ],
)
def test_a_file_is_read_whole_or_refused(change, said, tmp_path):
    path = export(tmp_path / "state.jsonl", ran(World(), mixed_stream(0, 60)))
    wanted = list(Export(path).histories())
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))
    if said:
        with pytest.raises(InputError, match=said):
            Export(path)
    else:
        assert list(Export(path).histories()) == wanted
