"""The yardstick for the worker: a Faust agent that only forwards raw bytes, tuned for speed."""

import asyncio
from typing import Any

import faust
import uvloop

from newsieve.service.settings import KafkaSettings


async def main() -> None:
    settings = KafkaSettings()
    app = faust.App(
        settings.names.group,
        loop=asyncio.get_running_loop(),
        broker=f"kafka://{settings.broker}",
        key_serializer="raw",
        value_serializer="raw",
        producer_linger=0.005,
        producer_max_batch_size=256 * 1024,
        stream_buffer_maxsize=65_536,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
    )
    scores = app.topic(settings.names.scores)

    @app.agent(app.topic(settings.names.sentences))
    async def forward(stream: Any) -> None:
        async for key, value in stream.items():
            await scores.send(key=key, value=value)

    await app.start()
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(main())
