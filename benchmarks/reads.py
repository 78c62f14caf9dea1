"""The read API of a worker on Apache Kafka: what a read costs, and what reads cost the scoring."""

import asyncio
import random
import time
from itertools import cycle, islice
from typing import NamedTuple
from urllib.parse import quote

import aiohttp
import psutil

from benchmarks import service
from benchmarks.workload import Event
from tests.rig.basics import free_port
from tests.rig.deployment import Deployment, WorkerProcess
from tests.rig.kafka import Kafka

_TAIL = 10  # sentences that follow each cursor
_SPELL = 5.0  # seconds
_STORIES, _STORY_SENTENCES = 24, 300


class Beside(NamedTuple):
    rate: float  # sentences a second
    rate_alone: float
    refused: float  # the share of the reads
    median_seconds: float


def _fill(deployment: Deployment, worker: WorkerProcess, texts: dict[str, list[str]]) -> dict[str, str]:
    """Returns each topic's route to its last few sentences."""
    routes = {}
    for part in (slice(-_TAIL), slice(-_TAIL, None)):
        deployment.publish(
            {"topic": topic, "doc_id": str(hash(text) % 100), "text": text}
            for topic, all_texts in texts.items()
            for text in all_texts[part]
        )
        deployment.drain(600)
        for topic in texts.keys() - routes.keys():
            route = f"/v1/topics/{quote(topic, safe='')}"
            routes[topic] = f"{route}/new?since={worker.read(route)[1]['cursor']}"
    return routes


def cursor_costs(
    kafka: Kafka, events: list[Event], sizes: tuple[int, ...], repeats: int
) -> list[list[float]]:
    """For each repeat, the worker's CPU-seconds for one read of a topic of each size, by turns."""
    real = [event["text"] for event in islice(cycle(events), max(sizes))]
    # The same made-up sentences end each topic, so that every reply has as many.
    words = iter(random.Random(0).sample(range(26**3, 26**4), 6 * _TAIL))
    tail = [
        " ".join("".join(chr(97 + n // 26**k % 26) for k in range(4)) + "ed" for n in islice(words, 6))
        for _ in range(_TAIL)
    ]
    tail = [f"The council said that it had {each} on Monday." for each in tail]
    with service.running(kafka, service.WORKER, api_port=free_port()) as (deployment, worker):
        routes = _fill(deployment, worker, {str(size): real[: size - _TAIL] + tail for size in sizes})
        assert {len(worker.read(route)[1]["sentences"]) for route in routes.values()} == {_TAIL}
        process = psutil.Process(worker.process.pid)

        async def cost(route: str, connections: int = 8, each: int = 400) -> float:
            async def reader(session: aiohttp.ClientSession) -> None:
                for _ in range(each):
                    async with session.get(worker.api + route, raise_for_status=True) as response:
                        await response.read()

            before = sum(process.cpu_times()[:2])
            async with aiohttp.ClientSession() as session:
                await asyncio.gather(*(reader(session) for _ in range(connections)))
            return (sum(process.cpu_times()[:2]) - before) / (connections * each)

        return [[asyncio.run(cost(routes[str(size)])) for size in sizes] for _ in range(repeats)]


def scoring_beside(kafka: Kafka, backlog: list[Event], rate: int) -> Beside:
    """Spells with reads and without take turns while the worker scores a backlog.

    Of 100 reads, 81 are from a cursor, 10 of a story, 8 of it in 250 words, and one lists the latest topics.
    """
    texts = [event["text"] for event in islice(cycle(backlog), _STORIES * _STORY_SENTENCES)]
    stories = {f"read/{n}": texts[n * _STORY_SENTENCES : (n + 1) * _STORY_SENTENCES] for n in range(_STORIES)}
    with service.running(kafka, service.WORKER, api_port=free_port()) as (deployment, worker):
        routes = []
        for cursor in _fill(deployment, worker, stories).values():
            story = cursor.partition("/new")[0]
            routes += [cursor] * 81 + [story] * 10 + [f"{story}/new?words=250"] * 8 + ["/v1/topics"]
        random.Random(0).shuffle(routes)
        for route in set(routes):  # the first read of a story is slower
            worker.read(route)
        (process := psutil.Process(worker.process.pid)).suspend()
        deployment.publish(backlog)
        process.resume()
        time.sleep(_SPELL)
        scored, seconds, replies, turns = [0.0, 0.0], [0.0, 0.0], list[tuple[int, float]](), cycle(routes)
        while worker.metric("newsieve_sentences_total") < 0.85 * len(backlog):
            for side, count in enumerate((int(_SPELL * rate), 0)):
                before, started = worker.metric("newsieve_sentences_total"), time.monotonic()
                replies += asyncio.run(_paced(worker.api, list(islice(turns, count)), rate))
                time.sleep(max(started + _SPELL - time.monotonic(), 0))
                scored[side] += worker.metric("newsieve_sentences_total") - before
                seconds[side] += time.monotonic() - started
        assert worker.metric("newsieve_lag_records"), "the backlog ran out"
    waits = sorted(wait for _, wait in replies)
    refused = sum(status != 200 for status, _ in replies) / len(replies)
    return Beside(scored[0] / seconds[0], scored[1] / seconds[1], refused, waits[len(waits) // 2])


async def _paced(api: str, routes: list[str], rate: int) -> list[tuple[int, float]]:
    """Each read is sent when it is due, however many wait. Returns the statuses and the seconds."""

    async def read(session: aiohttp.ClientSession, route: str) -> tuple[int, float]:
        started = time.monotonic()
        async with session.get(api + route) as response:
            await response.read()
        return response.status, time.monotonic() - started

    started, reads = time.monotonic(), []
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as session:
        for number, route in enumerate(routes):
            await asyncio.sleep(started + number / rate - time.monotonic())
            reads.append(asyncio.create_task(read(session, route)))
        return await asyncio.gather(*reads)
