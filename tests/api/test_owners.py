"""Finding a topic's owner while workers come and go, and when they are set up wrongly."""

import socket
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPException
from threading import Event

import pytest

from newsieve.runtime.forwarding import home_partition
from tests.faults.test_faults import frozen
from tests.rig.api import request, route_of
from tests.rig.basics import free_port, newsieve, wait_for
from tests.rig.deployment import Deployment
from tests.rig.web import Site

NAMES = [f"story/{number}" for number in range(99)]
TOPICS = sorted(name for home in range(4) for name in [n for n in NAMES if home_partition(n, 4) == home][:2])
BEARER = {"Authorization": "Bearer sesame"}


def tell(deployment, number, **options):
    """Each topic gets an article of two sentences, which a read must have both or neither of."""
    body = f"Gauge{number} rose overnight. Mill{number} was flooded."
    deployment.publish([{"topic": topic, "body": body} for topic in TOPICS], **options)


def share(*workers):
    for worker in workers:
        worker.ready().wait_for(lambda w=worker: len(w.partitions()) == 4 // len(workers), "its share")
    return workers


def causes(worker, headers=None):
    replies = [worker.read(route_of(topic), headers) for topic in TOPICS]
    return {body.get("error", {}).get("message") for _, body in replies}


def test_through_rebalances_a_read_is_right_or_503(deployment):
    deployment.settings["threshold"] = 0
    told, is_over, statuses = [0], Event(), Counter()

    def advance():
        tell(deployment, told[0])
        wait_for(
            lambda: len({each["score_id"] for each in deployment.outputs()}) == 16 * (told[0] + 1), "scores"
        )
        told[0] += 1

    def read_on(worker):
        while not is_over.is_set():
            for route in ["/v1/topics", *(route_of(topic, "/new") for topic in TOPICS)]:
                at_least = 2 * told[0]
                try:
                    status, body = worker.read(route)
                except (OSError, HTTPException):  # it is not running
                    is_over.wait(0.05)
                    continue
                statuses[status] += 1
                assert status in (200, 503), body
                if status == 200 and "topics" in body:
                    assert sorted(each["topic"] for each in body["topics"]) == TOPICS
                    assert min(each["sentences"] for each in body["topics"]) >= at_least
                elif status == 200:
                    seqs = [each["seq"] for each in body["sentences"]]
                    assert (seqs, len(seqs) % 2) == (list(range(max(len(seqs), at_least))), 0)
                is_over.wait(0.01)

    def settled(*workers):
        for worker in share(*workers):
            worker.wait_for(lambda w=worker: causes(w) == {None}, "an answer for every topic")

    ports = free_port(), free_port()
    first = deployment.start_worker(api_port=ports[0]).ready()
    advance()
    second = deployment.start_worker(api_port=ports[1])
    with ThreadPoolExecutor(6) as pool:
        readers = [pool.submit(read_on, each) for each in (first, second) for _ in range(3)]
        try:
            settled(first, second)
            advance()
            second.kill()  # within a second of its last scores, so likely past its checkpoint
            settled(first)
            advance()
            second = deployment.start_worker(api_port=ports[1])
            settled(first, second)
            with frozen(first.process):
                advance()
                settled(second)
            settled(first, second)
            assert first.stop() == 0
            advance()
            settled(second)
        finally:
            is_over.set()
    for reader in readers:
        reader.result()
    assert min(statuses[200], statuses[503]) > 10, statuses


def test_a_worker_that_wakes_never_answers_from_what_it_had(deployment):
    sleeper = deployment.start_worker(api_port=free_port()).ready()
    tell(deployment, 0)
    deployment.drain()
    with ThreadPoolExecutor(8) as pool:
        with frozen(sleeper.process):
            deployment.start_worker(api_port=free_port()).ready()
            tell(deployment, 1)
            deployment.drain()
            replies = [pool.submit(sleeper.read, route_of(topic)) for topic in TOPICS]
            wait_for(lambda: all(reply.running() for reply in replies), "the requests")
        assert all(status == 503 or body["sentences"] == 4 for status, body in (r.result() for r in replies))


def test_a_token_guards_the_news_and_goes_with_a_read_that_is_passed_on(deployment):
    one, _ = share(*(deployment.start_worker(api_port=free_port(), api_token="sesame\n") for _ in range(2)))
    tell(deployment, 0)
    deployment.drain()
    one.wait_for(lambda: causes(one, BEARER | {"Host": "news.example"}) == {None}, "every topic")
    for given in (None, "Bearer", "Bearer sesam", "Basic sesame", "sesame", "Bearer sésame"):
        response, body = request(one.api, "/v1/topics", given and {"Authorization": given})
        assert (response.status, response.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert b"unauthorized" in body
    response, page = request(one.api, "/")
    assert (response.status, b"sesame" in page, "sesame" in one.log) == (200, False, False)


@contextmanager
def elsewhere(kind, kafka, folder):
    """The settings of a worker that its peer cannot ask."""
    if kind == "another deployment":
        with closing(Deployment(kafka, folder)) as other:
            yield {"api_advertised_url": other.start_worker(api_port=free_port()).ready().api}
    elif kind == "another server":
        with closing(Site()) as site:
            yield {"api_advertised_url": site.url}
    else:
        yield {"no API": {"api_port": ""}, "another token": {"api_token": "sesame"}}[kind]


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("no API", "has no --api-port"),
        ("another token", "the same NEWSIEVE_API_TOKEN"),
        ("another deployment", "not a worker of this deployment"),
        ("another server", "not a worker of this deployment"),
    ],
)
def test_an_owner_that_cannot_be_asked_is_503_and_never_404(deployment, kind, said):
    with elsewhere(kind, deployment.kafka, deployment.folder) as settings:
        one, _ = share(
            deployment.start_worker(api_port=free_port()),
            deployment.start_worker(**{"api_port": free_port()} | settings),
        )
        tell(deployment, 0)
        deployment.drain()
        one.wait_for(lambda: all(said in each for each in causes(one) - {None}), "the cause")
        assert {one.read(route_of(topic))[0] for topic in TOPICS} == {200, 503}
        assert one.read("/v1/topics")[0] == 503


def test_without_forwarding_a_topic_is_found_on_any_partition(deployment):
    workers = share(*(deployment.start_worker(api_port=free_port(), forward=False) for _ in range(2)))
    tell(deployment, 0, partition=3)
    deployment.drain()
    for worker in workers:
        worker.wait_for(lambda w=worker: causes(w) == {None}, "every topic")
        assert worker.read(route_of("nonesuch"))[1]["error"]["cause"] == "unknown-topic"
        assert worker.read(route_of(TOPICS[0], "/sentences/9"))[1]["error"]["cause"] == "unknown-sentence"


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"api_host": "news.example"}, "set NEWSIEVE_API_TOKEN"),
        ({"metrics_port": "PORT"}, "must not be the --metrics-port"),
        ({"api_token": "open sesame"}, "NEWSIEVE_API_TOKEN): must be"),
        ({"api_advertised_url": "worker-1:8080"}, "must be an http(s) address"),
        ({}, "choose another --api-port"),
    ],
)
def test_a_wrong_setting_gets_one_line(settings, said):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        given = {"api_port": port, "metrics_port": 0, "broker": f"127.0.0.1:{port}"}
        done = newsieve(
            "worker", **given | {name: value.replace("PORT", str(port)) for name, value in settings.items()}
        )
    assert (done.returncode, done.stderr.count("\n"), "sesame" in done.stderr) == (1, 1, False)
    assert said in done.stderr
