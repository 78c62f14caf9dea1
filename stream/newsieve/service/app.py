"""The Faust app: sentence events in, each topic's history in a table, scores out.

`worker.py` starts it, and `runtime/loop.py` has the steps that it calls.
"""

import asyncio
from collections.abc import AsyncIterable
from typing import Any

import faust

from newsieve.runtime.loop import Batch, Runtime
from newsieve.service.embedding import App, RuntimeThread, table_of
from newsieve.service.lookout import Lookout
from newsieve.service.monitor import Monitor


def create_app(runtime: Runtime, run: RuntimeThread, monitor: Monitor, lookout: Lookout | None) -> faust.App:
    """`run` calls the runtime on its own thread. If that raises, the process exits."""
    app = App("newsieve")
    sentences: Any = app.channel()  # typed for Faust's own events, though it carries anything
    topics = app.Table("topics", **table_of(runtime))
    handled = asyncio.Event()

    @app.task
    async def read() -> None:
        """One batch at a time, so a slow broker holds up reading and costs no memory."""
        while True:
            if batch := await run(runtime.poll):
                handled.clear()
                await sentences.put(batch)
                await handled.wait()

    @app.agent(sentences)
    async def score(batches: AsyncIterable[Batch]) -> None:
        with run.exiting_on_error():  # Faust would drop the batch and start the agent again
            async for batch in batches:
                outcome = await run(runtime.handle, batch, topics)
                monitor.count(outcome)
                handled.set()

    @app.timer(1.0)
    async def checkpoint() -> None:
        await run(runtime.checkpoint)

    @app.timer(1.0)
    async def measure_lag() -> None:
        await run.aside(monitor.measure_lag)

    if lookout:  # the demo's broker has no operator

        @app.timer(2.0)
        async def watch_topics() -> None:
            await run.aside(lookout.check_topics)

        @app.timer(2.0)
        async def watch_peers() -> None:
            await run.aside(lookout.check_peers)

    return app
