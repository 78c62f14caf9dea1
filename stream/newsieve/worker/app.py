"""The Faust app: `assign` gives articles their stories and `score` judges, each with a table. `take_in`
passes on the records of an intake topic.

`process.py` starts it, and `runtime/loop.py` has the steps that it calls.
"""

import asyncio
from collections.abc import AsyncIterable, Callable
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import faust

from newsieve.api.read_queue import ReadQueue
from newsieve.runtime.intake import Intake
from newsieve.runtime.loop import Runtime
from newsieve.runtime.partition import Outcome
from newsieve.runtime.thread import RuntimeThread
from newsieve.worker.cluster_watcher import ClusterWatcher
from newsieve.worker.faust_adapter import App, table_of
from newsieve.worker.monitor import Monitor

R = TypeVar("R", covariant=True)
_IDLE_WAIT = 0.3  # for input, where no read waits too. An idle agent that woke often would slow a busy one.


class Agent(NamedTuple, Generic[R]):
    """Of one agent. `run` calls the runtime on its own thread. If that raises, the process exits."""

    runtime: R
    run: RuntimeThread
    monitor: Monitor
    read_queue: ReadQueue | None = None  # where reads wait for that thread


def create_app(
    novelty: Agent[Runtime],
    stories: Agent[Runtime] | None,
    intake: Agent[Intake] | None,
    watcher: ClusterWatcher | None,
) -> faust.App:
    app = App("newsieve")
    topics = app.Table("topics", **table_of(novelty.runtime))
    _add_agent(app, "score", partial(novelty.runtime.handle, state=topics), *novelty)
    if stories:
        live = app.Table("stories", **table_of(stories.runtime))
        _add_agent(app, "assign", partial(stories.runtime.handle, state=live), *stories)
    if intake:
        _add_agent(app, "take_in", intake.runtime.handle, *intake)

    if watcher:  # the demo's broker has no operator

        @app.timer(2.0)
        async def watch_topics() -> None:
            await novelty.run.aside(watcher.check_topics)

        @app.timer(2.0)
        async def watch_peers() -> None:
            await novelty.run.aside(watcher.check_peers)

    return app


def _add_agent(
    app: App,
    name: str,
    step: Callable[[Any], Outcome],
    runtime: Runtime | Intake,
    run: RuntimeThread,
    monitor: Monitor,
    read_queue: ReadQueue | None,
) -> None:
    channel: Any = app.channel()  # typed for Faust's own events, though it carries anything
    handled = asyncio.Event()

    def take(batch: Any) -> None:
        monitor.count(step(batch))  # on the same thread, whose processor has the outcome in its cache

    @app.task
    async def read() -> None:
        """One batch at a time, so a slow broker holds up reading and costs no memory."""
        while True:
            if batch := await run(runtime.poll, read_queue.idle_wait if read_queue else _IDLE_WAIT):
                handled.clear()
                await channel.put(batch)
                await handled.wait()

    @app.agent(channel, name=name)
    async def handle(batches: AsyncIterable[Any]) -> None:
        with run.exiting_on_error():  # Faust would drop the batch and start the agent again
            async for batch in batches:
                await run(take, batch)
                handled.set()

    @app.timer(1.0)
    async def checkpoint() -> None:
        await run(runtime.checkpoint)

    @app.timer(1.0)
    async def measure_lag() -> None:
        await run.aside(monitor.measure_lag)
