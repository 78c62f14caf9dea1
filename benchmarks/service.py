"""The worker, and the forwarding agent, as processes on Apache Kafka."""

import shutil
import signal
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import orjson
import psutil
from confluent_kafka import OFFSET_END, TopicPartition

from benchmarks.memory import peak_memory
from benchmarks.turns import Play, in_turns
from benchmarks.workload import Event
from tests.rig.basics import NEWSIEVE
from tests.rig.deployment import Deployment, WorkerProcess
from tests.rig.kafka import Kafka
from tests.rig.registry import FIELDS, Apicurio, in_their_shape

WORKER = (*NEWSIEVE, "worker")
FORWARDER = (sys.executable, str(Path(__file__).with_name("forwarder.py")))
_PING = {"topic": "ping", "text": "Die Brücke bleibt zu."}  # which loads the detector, as in `library.py`


class Large(NamedTuple):
    peak_bytes: int
    scoring_seconds: float
    empty_seconds: float  # from starting the process until it is ready
    warm_seconds: float
    cold_seconds: float
    context_bytes: float  # a sentence
    folder_bytes: int
    changelog_bytes: int


@contextmanager
def _deployment(kafka: Kafka, **settings: object) -> Iterator[Deployment]:
    """Its workers keep their state on disk."""
    with (
        TemporaryDirectory(dir=kafka.folder) as state,
        closing(
            Deployment(kafka, kafka.folder, session_seconds=45, state_dir=state, **settings)
        ) as deployment,
    ):
        deployment.create_topics()
        yield deployment


@contextmanager
def running(
    kafka: Kafka, command: tuple[str, ...], **settings: object
) -> Iterator[tuple[Deployment, WorkerProcess]]:
    """Started, and with one output to show that it works."""
    with _deployment(kafka, **settings) as deployment:
        worker = deployment.start_worker(command)
        deployment.publish([_PING])
        _await_outputs(deployment, 1)
        yield deployment, worker


def _await_outputs(deployment: Deployment, count: int, name: str = "") -> None:
    with deployment.consumer() as consumer:
        partitions = deployment.partitions(name or deployment.names.scores)

        def arrived() -> bool:
            return bool(sum(consumer.get_watermark_offsets(at, timeout=30)[1] for at in partitions) >= count)

        deployment.workers[-1].wait_for(arrived, f"{count} outputs", 3600)


@contextmanager
def scoring(kafka: Kafka, command: tuple[str, ...], events: list[Event], sizes: list[int]) -> Iterator[Play]:
    """Counts outputs, of which each event gives so many."""
    with running(kafka, command) as (deployment, worker):
        answered = 1

        def work_through(part: slice) -> int:
            nonlocal answered
            deployment.publish(events[part])
            with _awake(worker):
                _await_outputs(deployment, answered := answered + sum(sizes[part]))
            return sum(sizes[part])

        yield _play(worker, len(events), work_through)


@contextmanager
def assigning(kafka: Kafka, articles: list[Event], registry: Apicurio | None) -> Iterator[Play]:
    """Counts articles with no topic. With a registry they come as Avro, on 12 partitions of intake."""
    with _deployment(kafka) as deployment:
        to, values = deployment.names.articles, [*map(orjson.dumps, articles)]
        if registry:
            to = deployment.create_intake(12, field=FIELDS, schema_registry_url=registry.url)
            values = [*map(registry.avro(to), map(in_their_shape, articles))]
        worker, producer = deployment.start_worker(), deployment.producer()
        deployment.publish([_PING])
        _await_outputs(deployment, 1)

        def work_through(part: slice) -> int:
            deployment.publish(values[part], producer, to)
            with _awake(worker):
                _await_outputs(deployment, min(part.stop, len(values)), deployment.names.documents)
            return len(values[part])

        yield _play(worker, len(articles), work_through)


def _play(worker: WorkerProcess, count: int, work_through: Callable[[slice], int]) -> Play:
    """Between its turns it is stopped, so each begins with a backlog."""
    process, stretches = psutil.Process(worker.process.pid), in_turns(count)
    process.suspend()

    def play(turns: int) -> tuple[int, float]:
        own, before = list(islice(stretches, turns)), sum(process.cpu_times()[:2])
        return work_through(slice(own[0].start, own[-1].stop)), sum(process.cpu_times()[:2]) - before

    return play


@contextmanager
def _awake(worker: WorkerProcess) -> Iterator[None]:
    worker.process.send_signal(signal.SIGCONT)
    yield
    worker.process.send_signal(signal.SIGSTOP)


def p99_latency(kafka: Kafka, command: tuple[str, ...], events: list[Event], rate: float) -> float:
    """Seconds from when an event was due until its output is read. The first fifth warms up."""
    with running(kafka, command) as (deployment, _), deployment.consumer() as consumer:
        consumer.assign(
            [
                TopicPartition(at.topic, at.partition, OFFSET_END)
                for at in deployment.partitions(deployment.names.scores)
            ]
        )
        consumer.poll(1)
        producer = deployment.producer({"linger.ms": 2})
        latencies: list[float] = []
        sent, started = 0, time.monotonic()
        while len(latencies) < len(events):
            while sent < len(events) and (due := started + sent / rate) <= time.monotonic():
                producer.produce(
                    deployment.names.sentences,
                    orjson.dumps({**events[sent], "time": due}),
                    events[sent]["topic"],
                )
                sent += 1
            producer.poll(0)
            messages, now = consumer.consume(1000, 0.002), time.monotonic()
            latencies += (now - orjson.loads(message.value())["time"] for message in messages)
            assert now < started + len(events) / rate + 300, "outputs stopped coming"
        return float(np.quantile(latencies[len(latencies) // 5 :], 0.99))


def large_state(kafka: Kafka, events: Iterable[Event], count: int, budget_mb: int, repeats: int) -> Large:
    """The peak is the highest resident memory of the worker that scored, and of those that recovered."""
    with running(kafka, WORKER, context_memory_mb=budget_mb) as (deployment, worker):
        started = time.monotonic()
        deployment.publish(events)
        _await_outputs(deployment, 1 + count)
        scoring = time.monotonic() - started
        deployment.drain()
        contexts = worker.metric("newsieve_contexts") * count / (worker.metric("newsieve_topics") - 1)
        context_bytes = worker.metric("newsieve_context_bytes") / contexts
        peaks = [peak_memory(worker.process.pid)]
        worker.stop()
        state = Path(deployment.settings["state_dir"])
        sizes = (
            _size(state.glob("*/*")),
            _size(kafka.folder.glob(f"data/{deployment.names.changelog}-*/*.log")),
        )

        def seconds_to_ready(deployed: Deployment) -> float:
            started, worker = time.monotonic(), deployed.start_worker()
            worker.wait_for(lambda: worker.get("/readyz")[0] == 200, "a ready worker", 3600)
            seconds = time.monotonic() - started
            peaks.append(peak_memory(worker.process.pid))
            worker.stop()
            return seconds

        empty, warm = [], []
        for _ in range(repeats):
            with _deployment(kafka) as new:
                empty.append(seconds_to_ready(new))
            warm.append(seconds_to_ready(deployment))
        shutil.rmtree(state / deployment.names.changelog)
        cold = seconds_to_ready(deployment)
        return Large(max(peaks), scoring, median(empty), median(warm), cold, context_bytes, *sizes)


def _size(files: Iterable[Path]) -> int:
    return sum(path.stat().st_size for path in files)
