"""Health, shutdown and back-pressure."""

import signal
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from newsieve.runtime.recovery.replay import Recovery
from newsieve.worker.agent_monitors import NoveltyMonitor
from newsieve.worker.health import Health
from newsieve.worker.metrics import Metrics
from tests.rig.basics import require, wait_for
from tests.rig.simulation import World
from tests.rig.streams import mixed_stream


def test_only_waiting_work_or_a_stuck_loop_is_unhealthy():
    now = [0.0]
    health = Health(10, lambda: now[0])

    def problem_after(seconds, *, beating=True):
        now[0] += seconds
        if beating:
            health.beat()
        return health.problem

    assert problem_after(1000) is None
    health.work_waits()
    assert problem_after(9) is None
    health.work_waits()
    assert "waited for 11 s" in problem_after(2)
    health.progressed()
    assert problem_after(1000) is None
    assert "stuck" in problem_after(12, beating=False)


def test_a_write_that_hangs_is_unhealthy_though_no_lag_was_ever_measured():
    world, now, metrics = World(), [0.0], Metrics("", 0.5, 1)
    worker, health = world.worker().run(), Health(10, lambda: now[0])
    monitor = NoveltyMonitor(worker.runtime, worker.stage, worker.broker, world.layout, metrics, health)
    worker.broker.waiting_since = time.monotonic() - 6
    for _ in range(2):
        now[0] += 11
        monitor.look()
    assert health.problem == "work has waited for 11 s with no progress"
    assert metrics.registry.get_sample_value("newsieve_broker_stalls_total") == 1
    worker.broker.waiting_since = None
    monitor.look()
    assert health.problem is None


def test_a_worker_is_ready_once_it_has_recovered_and_stays_so_while_it_inherits_more(monkeypatch):
    world = World(4).publish(mixed_stream(1, 60))
    world.worker().run().stop()
    workers = [world.worker(), world.worker()]
    own, health, metrics = workers[0], Health(10), Metrics("", 0.5, 1)
    monitor = NoveltyMonitor(own.runtime, own.stage, own.broker, world.layout, metrics, health)

    def state_without(*numbers):
        """Once it has recovered all but these partitions."""
        step = Recovery.step
        with monkeypatch.context() as patch:
            patch.setattr(Recovery, "step", lambda it: it.offsets.number not in numbers and step(it))
            for _ in range(5):
                own.poll()
        monitor.look()
        return health.busy_with, metrics.registry.get_sample_value("newsieve_recovering_partitions")

    assert state_without(3) == ("recovering partitions", 1)
    assert state_without() == (None, 0)
    for worker in [*workers[::-1], *workers]:
        worker.run()
    assert sorted(own.runtime.owned.ready) == [0, 1]
    workers[1].kill()
    assert state_without(2, 3) == (None, 2)
    world.cluster.expel(own.broker)
    assert state_without(0, 1, 2, 3) == ("recovering partitions", 4)
    assert state_without(3) == ("recovering partitions", 1)


def test_the_wildcard_address_answers_by_ipv4_and_ipv6():
    """In a network namespace that has only loopback."""
    script = """if True:
        import fcntl, socket, struct
        from urllib.request import ProxyHandler, build_opener
        from prometheus_client import CollectorRegistry
        from newsieve.worker.endpoints import serve_endpoints
        from newsieve.worker.health import Health
        fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 1))  # bring it up
        for port, hosts in enumerate([["127.0.0.1", "[::1]"], ["127.0.0.1"]], 9464):
            serve_endpoints("::", port, CollectorRegistry(), Health(1))
            for host in hosts:
                print(build_opener(ProxyHandler({})).open(f"http://{host}:{port}/healthz").status)
            socket.has_dualstack_ipv6 = lambda: False
    """
    isolated = [require("unshare", "Debian: apt-get install util-linux"), "--map-root-user", "--net"]
    if subprocess.run([*isolated, "true"]).returncode or not socket.has_dualstack_ipv6():
        pytest.skip("needs network namespaces and IPv6")
    assert subprocess.check_output([*isolated, sys.executable, "-c", script]).split() == [b"200"] * 3


def test_compiling_excuses_events_that_wait_but_not_a_write_that_hangs(monkeypatch):
    world, now = World(), [0.0]
    worker, health = world.worker().run(), Health(10, lambda: now[0])
    monitor = NoveltyMonitor(
        worker.runtime, worker.stage, worker.broker, world.layout, Metrics("", 0.5, 1), health
    )
    world.publish([{"topic": "ferry", "text": "Twelve people died."}])
    monitor.measure_lag()

    def is_healthy_for_long(*, compiling):
        monkeypatch.setattr("newsieve.worker.monitor.COMPILER", SimpleNamespace(is_running=compiling))
        for _ in range(2):
            now[0] += 11
            monitor.look()
        return health.problem is None

    assert is_healthy_for_long(compiling=True)
    worker.broker.waiting_since = time.monotonic()
    assert not is_healthy_for_long(compiling=True)
    worker.broker.waiting_since = None
    assert is_healthy_for_long(compiling=True)
    assert not is_healthy_for_long(compiling=False)


def test_a_worker_is_healthy_before_it_is_ready_and_on_a_quiet_stream(deployment):
    first = deployment.start_worker(session_seconds=120).ready()
    first.process.send_signal(signal.SIGSTOP)  # no one else can join until it answers
    worker = deployment.start_worker(stall_seconds=1)
    reason = "not ready: joining the consumer group\n"
    worker.wait_for(lambda: worker.get("/readyz") == (503, reason), "the reason")
    worker.wait_for(lambda: worker.get("/healthz")[0] == 200, "a healthy worker")
    assert worker.get("/readyz")[0] == 503
    first.process.send_signal(signal.SIGCONT)
    assert first.stop() == 0
    worker.ready()
    time.sleep(3)
    assert worker.get("/healthz")[0] == 200


def test_sigterm_drains_so_that_nothing_comes_twice(deployment):
    events = [{"topic": f"t{number % 50}", "text": f"Gauge {number} overflowed."} for number in range(30_000)]
    deployment.create_topics()
    deployment.publish(events)
    worker = deployment.start_worker()
    worker.wait_for(lambda: worker.metric("newsieve_sentences_total"), "the first scores")
    assert worker.stop() == 0
    assert len(deployment.outputs()) < len(events)
    deployment.start_worker()
    deployment.drain()
    assert len(deployment.outputs()) == len(events)


def test_a_frozen_broker_stalls_the_worker_without_growing_it_and_sigterm_still_ends_it(deployment):
    deployment.create_topics()
    deployment.publish(mixed_stream(0, 150_000, topics=200))
    worker = deployment.start_worker(stall_seconds=1, shutdown_seconds=2, session_seconds=30)
    worker.wait_for(lambda: worker.metric("newsieve_sentences_total"), "the first scores")
    deployment.kafka.process.send_signal(signal.SIGSTOP)
    try:
        wait_for(lambda: worker.get("/healthz")[0] == 503, "a failing health check")
        memory = psutil.Process(worker.process.pid).memory_info
        before, scored = memory().rss, worker.metric("newsieve_sentences_total")
        time.sleep(3)
        assert memory().rss - before < 20 * 2**20
        assert worker.metric("newsieve_sentences_total") == scored
        wait_for(lambda: worker.metric("newsieve_broker_stalls_total") == 1, "the stall's count")
        assert worker.stop() == 1
        assert "not drained within 2 s" in worker.log
    finally:
        deployment.kafka.process.send_signal(signal.SIGCONT)
