"""The Faust app, on the in-memory broker."""

import asyncio
from types import SimpleNamespace

import pytest

from newsieve import Scorer
from newsieve.runtime.thread import RuntimeThread
from newsieve.worker.app import Agent, create_app
from tests.rig.simulation import NAMES, World
from tests.rig.streams import article_stream, distinct, mixed_stream


def run_app(world, until, count=lambda outcome: None, stories=None):
    """Returns the app, and the errors that would have ended the process."""
    failures = []

    async def main():
        monitor = SimpleNamespace(count=count, measure_lag=lambda: None)
        agents = [
            Agent(each.worker().runtime, RuntimeThread(failures.append), monitor)
            for each in (world, stories)
            if each
        ]
        app = create_app(agents[0], stories and agents[1], None, None)
        await app.start()
        async with asyncio.timeout(60):
            while not (failures or until()):
                await asyncio.sleep(0.01)
        for runtime, thread, *_ in agents:
            await thread.close(runtime.stop)
        await app.stop()
        return app

    return asyncio.run(main()), failures


def test_the_agent_scores_through_the_table_and_a_timer_checkpoints(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    events = mixed_stream(5, 400)
    world = World(context_memory_mb=0).publish(events)
    app, failures = run_app(world, lambda: world.cluster.commits.get((NAMES.sentences, 0), [0])[0] == 400)
    assert distinct(world.outputs()) == distinct(Scorer().score_many(events, documents=True))
    assert (failures, list(tmp_path.iterdir())) == ([], [])
    assert app.monitor.tables["topics"].keys_retrieved > 100
    with pytest.raises(TypeError, match="only the runtime"):
        app.tables["topics"]["a"] = {}


def test_the_second_agent_finds_its_stories_through_its_table():
    events, world = article_stream(5, 120), World()
    stories = world.for_stories()
    stories.publish(events[:60]).worker().run().stop()
    stories.publish(events[60:])

    def is_committed():
        return stories.cluster.commits[NAMES.articles, 0][0] == 120

    app, failures = run_app(world, is_committed, stories=stories)
    assert (failures, sorted(app.agents)) == ([], ["assign", "score"])
    assert app.monitor.tables["stories"].keys_retrieved > 50
    world.cluster.expel(world.cluster.members[0])
    world.worker().run()
    assert distinct(world.outputs()) == distinct(Scorer().score_many(events, documents=True))


def test_an_error_in_the_agent_is_fatal():
    error = ValueError()

    def count(outcome):
        raise error

    assert run_app(World().publish(mixed_stream(5, 10)), lambda: False, count)[1] == [error]


def test_fausts_own_environment_variables_are_not_obeyed(monkeypatch):
    monkeypatch.setenv("BROKER_URL", "confluent://127.0.0.1:1")
    app, _ = run_app(World(), lambda: True)
    assert [url.scheme for url in app.conf.broker] == ["kafka"]
