"""A retraction on the real loop: what the store, the changelog and the reads hold afterwards."""

from functools import partial

import pytest

from newsieve.errors import UnknownSentenceError
from newsieve.queries.sentences import explained
from newsieve.state import changelog
from newsieve.state.formats import decode_story, unpack
from tests.api.test_reads import NEWS, asking
from tests.novelty.test_retraction import POST, RETRACT, SANK, WIRE
from tests.rig.simulation import NAMES, World

NAME = b"uorzenfeld"


def has_text(world, folder):
    """In the changelog, and in the state folder."""
    on_disk = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return NAME in b"".join(world.changelog().values()), NAME in on_disk


@pytest.fixture(params=[200_000, 250], ids=["whole", "in parts"])
def world(request, monkeypatch, tmp_path):
    monkeypatch.setattr(changelog, "PART_BYTES", request.param)
    return World(state_dir=tmp_path).publish([WIRE, POST])


def test_the_text_goes_at_the_next_checkpoint(world, tmp_path):
    worker = world.worker().run().checkpoint()
    world.publish([RETRACT])
    worker.run()
    assert has_text(world, tmp_path)[1]
    worker.checkpoint()
    assert has_text(world, tmp_path) == (False, False)


@pytest.mark.parametrize("keeps_its_disk", [True, False])
def test_a_crash_before_the_rewrites_only_delays_them(world, tmp_path, keeps_its_disk, monkeypatch):
    worker = world.publish([RETRACT]).worker().run()
    monkeypatch.setattr(worker.runtime, "_send_retired", lambda _: None)
    worker.checkpoint().kill()
    assert any(b"wire-1" in value for key, value in world.changelog().items() if b":0:" in key)
    world.worker(**{} if keeps_its_disk else {"state_dir": None}).run().checkpoint()
    assert has_text(world, tmp_path) == (False, False)


def test_a_frozen_worker_does_not_bring_it_back(world, tmp_path):
    worker = world.worker().run().checkpoint()
    late = {key: value for key, value in world.changelog().items() if not key.startswith(b"c:")}
    world.publish([RETRACT])
    worker.run().checkpoint()
    clean = world.changelog()
    world.seconds += 30 * 86_400
    world.write_changelog(late)
    worker.checkpoint().run().checkpoint()
    assert world.changelog() == clean
    assert has_text(world, tmp_path) == (False, False)
    world.discard_outputs()
    world.publish([WIRE, POST])
    worker.run()
    assert [(each["doc_id"], each["closest"]) for each in world.outputs(NAMES.scores)] == [
        ("post-1", None)
    ] * 2


def test_reads_that_had_seen_it_lose_it():
    world = World().publish([WIRE | {"time": "2025-01-01"}, POST])
    ask = asking(worker := world.worker().run())
    before, cursor = ask("ferry"), ask("ferry", NEWS).next
    assert (before["headline"], before["sources"], before["developments"]) == (SANK, ["Wire", "Post"], 1)
    world.publish([RETRACT])
    worker.run()
    after = ask("ferry")
    assert after == asking(worker)("ferry")
    wanted = {"sentences": 2, "articles": 1, "sources": ["Post"], "developments": 0, "first_time": None}
    assert wanted.items() <= after.items()
    with pytest.raises(UnknownSentenceError, match="retracted"):
        ask("ferry", partial(explained, seq=1))
    repeat = ask("ferry", partial(explained, seq=2))
    assert (repeat.closest, repeat.tellings, repeat.also_told) == (None, 1, [])
    page = ask("ferry", partial(NEWS, since=cursor))
    assert (page.sentences, page.gap) == ([], False)


def test_the_stories_stage_keeps_no_copy_and_passes_no_later_poll_on():
    def kept():
        steps = (decode_story(value) for key, value in world.changelog().items() if b":story-" in key)
        return b"".join(each.event for step in steps for each in unpack(step.articles))

    wire, post = (each | {"topic": "", "title": "Ferry sank near Varn"} for each in (WIRE, POST))
    world = (scoring := World()).for_stories().publish([wire, post])
    worker = world.worker().run().checkpoint()
    assert NAME in kept()
    world.publish([RETRACT | {"topic": ""}, wire, wire | {"body": "Quorzenfeld, revised."}])
    worker.run().checkpoint()
    assert NAME not in kept()
    assert b"left the bridge" in kept()
    assert [NAME in each.value for each in scoring.records(NAMES.sentences)] == [True, False, False]
