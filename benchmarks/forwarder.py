"""The yardstick for the worker: a Faust agent that only forwards raw bytes, tuned for speed."""

import asyncio
from typing import Any

import faust
import uvloop
from faust.transport.drivers.aiokafka import aiokafka as client

from newsieve.kafka.settings import KafkaSettings


class PromptConsumer(client.AIOKafkaConsumer):
    """Faust fixes the wait for a fetch at 1.5 s, which would flatter the worker."""

    def __init__(self, *topics: str, **options: Any) -> None:
        super().__init__(*topics, **options | {"fetch_max_wait_ms": 50})


async def main() -> None:
    client.AIOKafkaConsumer = PromptConsumer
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
