"""Valid events that are very costly. A batch is bounded, so the worker stays small and answerable."""

import random
import time

import psutil

from tests.rig.streams import sentence


def test_articles_whose_outputs_are_huge_take_little_memory(deployment):
    """Each has 32 MB of outputs, as every one of its sentences echoes its `meta`."""
    article = {"body": "Go on. " * 2000, "meta": {"padding": "x" * 16_000}}
    worker = deployment.start_worker().ready()
    memory = psutil.Process(worker.process.pid).memory_info
    before = peak = memory().rss
    deployment.publish({"topic": f"t{number}", **article} for number in range(30))

    def is_done():
        nonlocal peak
        peak = max(peak, memory().rss)
        return worker.metric("newsieve_sentences_total") == 60_000

    worker.wait_for(is_done, "the articles", 300)
    assert peak - before < 250 * 2**20


def test_probes_that_rotate_among_cold_topics_outlast_neither_healthz_nor_sigterm(deployment):
    rng = random.Random(0)
    worker = deployment.start_worker(context_memory_mb=0, stall_seconds=8, shutdown_seconds=10).ready()
    deployment.publish(
        {"topic": topic, "op": "seed", "body": " ".join(sentence(rng) for _ in range(1000))}
        for topic in "abc" * 5
    )
    deployment.drain()
    deployment.publish({"topic": topic, "op": "probe", "text": sentence(rng)} for topic in "abc" * 500)
    deadline = time.monotonic() + 10
    while time.monotonic() < deadline:
        assert worker.get("/healthz")[0] == 200
        time.sleep(0.2)
    assert worker.metric("newsieve_context_rebuilds_total") > 5
    assert worker.stop() == 0
    assert 0 < len(deployment.outputs(deployment.names.probes)) < 1500
