"""Forgotten text leaves the caches of words, and the changelog."""

import gc
import uuid

import pytest

from newsieve import Scorer
from newsieve.text.memo import Memo
from tests.faults.test_faults import COMPACT_NOW
from tests.rig.basics import wait_for
from tests.rig.simulation import World

TOLD = {"topic": "ferry", "text": "Captain Quorzenfeld saved 86,753 people."}
FORGET = {"topic": "ferry", "op": "forget"}


def is_cached():
    memos = [each for each in gc.get_objects() if type(each) is Memo]
    return any("uorzenfeld" in repr(key) for memo in memos for key in memo)


@pytest.mark.parametrize("model", ["default", "lee"])
def test_the_library_keeps_no_word(model):
    scorer = Scorer(model)
    scorer.score_many([TOLD, TOLD])
    assert is_cached()
    scorer.score_many([FORGET])
    assert not is_cached()


@pytest.mark.parametrize(
    ("events", "seconds"), [([TOLD, FORGET], 60), ([TOLD], 300)], ids=["here", "elsewhere"]
)
def test_a_worker_keeps_words_only_for_a_while(events, seconds):
    world = World()
    worker = world.worker().run().checkpoint()
    world.publish(events)
    world.seconds += seconds - 1
    worker.run().checkpoint()
    assert is_cached()
    world.seconds += 1
    worker.checkpoint()
    assert not is_cached()


def test_the_changelog_loses_the_text_though_no_more_events_come(deployment):
    changelog, text = deployment.names.changelog, uuid.uuid4().hex
    deployment.start_worker(librdkafka_compression_type="none").ready()
    deployment.configure(
        changelog,
        COMPACT_NOW | {"segment.ms": 8000, "max.compaction.lag.ms": 8000, "file.delete.delay.ms": 0},
    )

    def is_on_disk():
        try:
            files = (deployment.kafka.folder / "data").glob(f"{changelog}-*/*.log*")
            return any(text.encode() in path.read_bytes() for path in files)
        except FileNotFoundError:
            return True

    deployment.publish([TOLD | {"text": text}, FORGET])
    deployment.drain()
    assert is_on_disk()
    wait_for(lambda: not is_on_disk(), "compaction", 90)
