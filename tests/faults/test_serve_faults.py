"""`serve`, killed again and again, must end with what `newsieve score` gives for the same sources."""

import os
import random
import sys
import time
from collections import deque
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path

import pytest

from newsieve import StoreError
from newsieve.contract.events import parse_event
from newsieve.runtime.local import LocalRuntime, LocalStage
from newsieve.serve import rounds
from newsieve.serve.following import Following
from newsieve.serve.rounds import Rounds
from newsieve.sources import polling
from newsieve.sources.addresses import Address
from newsieve.sources.checking import Checker
from newsieve.stage import Answer
from newsieve.state.formats import decode
from newsieve.state.store.local import LocalStore
from tests.faults.conftest import SCALE, SEED
from tests.rig.basics import NEWSIEVE, write_events
from tests.rig.sources import entry, read, rss
from tests.rig.streams import article_stream, mixed_stream
from tests.serve.test_folder import runtime_on

SCHEDULES = int(os.environ.get("FAULT_SCHEDULES", "60")) // 10


def sources_for(rng, count, site, folder):
    """A file of every kind of event, many with no id, and then three feeds."""
    events = mixed_stream(rng.random(), count, retractions=0.01) + article_stream(
        rng.random(), count // 8, 0.02
    )
    reports = [each for each in article_stream(rng.random(), count // 4) if "title" in each]
    entries = [
        entry(str(n), each["title"], each.get("body"), time.strftime("%FT%TZ", time.gmtime(1.7e9 + n * 60)))
        for n, each in enumerate(reports)
    ]
    feeds = [
        site.serve(f"/{n}", rss(*entries[n::3], site=f"s{n}"), headers={"ETag": '"1"'}) for n in range(3)
    ]
    return [write_events(folder / "events.jsonl", events), *map(Address, feeds)]


def outputs_in(state):
    """All that each topic has stored, by `score_id`."""
    answers = (
        Answer(at, topic, decode(value)) for topic in list(state) for at, value in state[topic].items()
    )
    return {
        each["score_id"]: each for answer in answers for each in (*answer.outputs(), *answer.story_events())
    }


def undisturbed(places, folder):
    """The outputs that a run in memory is left with, and every development that it published."""
    with closing(runtime_on(folder / "unused", time.time)) as stages:
        runtime = LocalRuntime(LocalStage(stages.novelty.stage), LocalStage(stages.stories.stage))
    events = [
        parse_event({k: v for k, v in each.items() if k != "sentences"}, assigns=True)
        for each in read(places)[0]
    ]
    outputs = runtime.score(events, documents=False, stories=True)
    return outputs_in(runtime.novelty.state), [
        each.score_id for each in outputs if each.type == "development"
    ]


def differences(folder, wanted):
    with LocalStore.snapshot(folder) as store:
        store.check()
        got = outputs_in(store.topics)
    changed = sum(got[name] != wanted[name] for name in got.keys() & wanted.keys())
    return {
        "lost": len(wanted.keys() - got.keys()),
        "added": len(got.keys() - wanted.keys()),
        "changed": changed,
    }


@pytest.mark.parametrize("seed", range(SEED * SCHEDULES, (SEED + 1) * SCHEDULES))
def test_a_crash_within_any_statement_changes_nothing(seed, site, tmp_path, monkeypatch):
    rng, crashes = random.Random(seed), 0
    monkeypatch.setattr(rounds, "_SENTENCES_AT_ONCE", rng.choice([3, 30, 300]))
    monkeypatch.setattr(polling, "PATIENCE_SECONDS", 60)
    places = sources_for(rng, 120, site, tmp_path)

    def run(runtime):
        taking = Rounds(runtime, checker := Checker(None))
        states = {source: record.poll for source, record in taking.records.items()}
        following = Following(places, states, checker, 600, None)
        for _ in ("the file", "the feeds"):
            found = following.next_round()
            while lines := deque(islice(found.lines, rng.randint(1, 12))):
                while lines:
                    taking.take(lines, found.looks)
            taking.finish(found.looks)

    while True:
        with closing(runtime_on(tmp_path / "state", time.time)) as runtime, suppress(StoreError):
            fuse = iter(range(rng.randrange(1500 + 30 * crashes), -1, -1))
            runtime.store._db.set_progress_handler(lambda fuse=fuse: next(fuse, 1) == 0, 10)
            run(runtime)
            break
        crashes += 1
    assert crashes > 1
    assert differences(tmp_path / "state", undisturbed(places, tmp_path)[0]) == {
        "lost": 0,
        "added": 0,
        "changed": 0,
    }


def killed_often(machine, site, command, kills):
    """How its state differs; the developments that a reader got, and the right ones; and the right state."""
    rng = random.Random(SEED)
    places = sources_for(rng, 1500 * kills, site, machine.folder)
    sources = [each.url if isinstance(each, Address) else each for each in places]
    told, cursor = [], ""
    for run in range(kills + 1):
        serve = machine.start(*sources, command=command, topic_sentences=40).ready()
        if run < kills:
            serve.wait_for(
                lambda s=serve: s.metric("newsieve_latency_seconds_count") or s.feeds()[-1]["next_try"],
                "work",
            )
        else:
            serve.settled(seconds=600)
        more, cursor = serve.developments(cursor)
        told += [each["score_id"] for each in more]
        time.sleep(rng.uniform(0, 0.5))
        serve.kill()
    wanted, developments = undisturbed(places, machine.folder)
    found = differences(machine.state, wanted)
    print(f"\n{kills} kills, {len(wanted)} stored outputs, {len(told)} developments read: {found}")
    return found, told, developments, wanted


def test_sigkill_loses_and_doubles_nothing(machine, site):
    found, told, developments, stored = killed_often(machine, site, NEWSIEVE, 4 * SCALE)
    assert found == {"lost": 0, "added": 0, "changed": 0}
    assert told == [each for each in developments if each in told or each in stored] != []


@pytest.mark.skipif(SCALE == 1, reason="a control, for `make faults`")
def test_the_comparison_can_fail(machine, site):
    found, *_ = killed_often(machine, site, [sys.executable, Path(__file__).with_name("broken_serve.py")], 4)
    assert found["lost"]
