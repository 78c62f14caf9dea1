"""The Faust app: two agents, each with a table. `assign` gives articles their stories, and `score` judges.

`process.py` starts it, and `runtime/loop.py` has the steps that it calls.
"""

import asyncio
from collections.abc import AsyncIterable
from typing import Any, NamedTuple

import faust

from newsieve.api.read_queue import ReadQueue
from newsieve.runtime.loop import IDLE_WAIT, Batch, Runtime
from newsieve.runtime.thread import RuntimeThread
from newsieve.worker.cluster_watcher import ClusterWatcher
from newsieve.worker.faust_adapter import App, table_of
from newsieve.worker.monitor import Monitor


class Agent(NamedTuple):
    """Of one agent. `run` calls the runtime on its own thread. If that raises, the process exits."""

    runtime: Runtime
    run: RuntimeThread
    monitor: Monitor
    read_queue: ReadQueue | None = None  # where reads wait for that thread


def create_app(novelty: Agent, stories: Agent | None, watcher: ClusterWatcher | None) -> faust.App:
    app = App("newsieve")
    _add_agent(app, "score", app.Table("topics", **table_of(novelty.runtime)), *novelty)
    if stories:
        _add_agent(app, "assign", app.Table("stories", **table_of(stories.runtime)), *stories)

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
    table: Any,
    runtime: Runtime,
    run: RuntimeThread,
    monitor: Monitor,
    read_queue: ReadQueue | None,
) -> None:
    channel: Any = app.channel()  # typed for Faust's own events, though it carries anything
    handled = asyncio.Event()

    @app.task
    async def read() -> None:
        """One batch at a time, so a slow broker holds up reading and costs no memory."""
        while True:
            if batch := await run(runtime.poll, read_queue.idle_wait if read_queue else IDLE_WAIT):
                handled.clear()
                await channel.put(batch)
                await handled.wait()

    @app.agent(channel, name=name)
    async def handle(batches: AsyncIterable[Batch]) -> None:
        with run.exiting_on_error():  # Faust would drop the batch and start the agent again
            async for batch in batches:
                outcome = await run(runtime.handle, batch, table)
                monitor.count(outcome)
                handled.set()

    @app.timer(1.0)
    async def checkpoint() -> None:
        await run(runtime.checkpoint)

    @app.timer(1.0)
    async def measure_lag() -> None:
        await run.aside(monitor.measure_lag)
