"""The API of two workers on Apache Kafka. `read` checks each reply against the OpenAPI document."""

import json
import socket
import subprocess
import sys
from itertools import pairwise
from urllib.parse import quote

import feedparser
import pytest
from openapi_spec_validator import validate

from newsieve import Scorer
from newsieve.runtime.forwarding import home_partition
from tests.novelty.test_developments import CAPTAIN, MORE, TWELVE, told
from tests.queries.test_catch_up import unlike
from tests.rig.api import OPENAPI, request, route_of
from tests.rig.basics import ROOT, json_lines, newsieve, without_ids
from tests.rig.streams import distinct, mixed_stream

AWKWARD = [
    "a/b",
    "a%2Fb",
    "%",
    "..",
    "{x}",
    "a b+c?d#e&",
    "new",
    "a/new",
    "Zürich: 港",
    "a\nb\0",
    "😀" * 2048,
]
EVENTS = [event for event in mixed_stream(3, 900) if event["op"] != "forget"]
STORY = told(("Wire", TWELVE), ("Post", TWELVE), ("Post", MORE), ("Wire", CAPTAIN), ("Post", CAPTAIN))


@pytest.fixture(scope="module")
def workers(pair):
    pair.publish([*EVENTS, *({"topic": topic, "text": TWELVE} for topic in AWKWARD)])
    pair.drain()
    pair.publish(STORY)
    pair.drain()
    return pair.workers


def same(workers, route):
    one, other = (worker.read(route) for worker in workers)
    assert one == other
    return one


def test_either_worker_leads_a_reader_of_an_absorbed_story_on(pair, workers):
    names = [f"story-{number:020x}" for number in range(40)]
    chain = [next(name for name in names if home_partition(name, 4) == home) for home in range(4)]
    events = [{"topic": name, "body": text} for name, text in zip(chain, unlike(4), strict=True)]
    notices = [{"topic": a, "op": "seed", "body": "", "merged_into": b} for a, b in pairwise(chain)]
    pair.publish(events + notices)
    pair.drain()
    told, news = [], {"next": "", "more": True}
    while news["more"]:
        _, news = same(workers, route_of(chain[0], f"/new?since={news['next']}"))
        told += [each["text"] for each in news["sentences"]]
    assert (told, news["merged_into"]) == (unlike(4), chain[-1])
    assert same(workers, route_of(chain[0], "/new?words=50"))[1]["merged_into"] == chain[-1]
    pair.publish([{"topic": name, "op": "forget"} for name in chain])
    pair.drain()


def test_the_openapi_document_is_valid_and_served(workers):
    validate(OPENAPI)
    assert workers[0].read("/openapi.json") == (200, OPENAPI)


def test_each_worker_answers_for_every_topic_as_the_library_does(workers, pair):
    (scorer := Scorer()).score_many(EVENTS)
    published = {each["score_id"]: each for each in pair.outputs()}
    for topic in {event["topic"] for event in EVENTS}:
        for words in (None, 60):
            status, news = same(workers, route_of(topic, f"/new?since=&words={words or ''}"))
            wanted = scorer.catch_up(topic, words=words)
            assert (status, news.keys(), news["left_out"]) == (200, wanted.keys(), wanted.left_out)
            assert list(map(without_ids, news["sentences"])) == list(map(without_ids, wanted.sentences))
            assert news["sentences"] == [published[each["score_id"]] for each in news["sentences"]] != []
        assert same(workers, route_of(topic))[1]["cursor"] == news["next"]
        last = news["sentences"][-1]
        assert same(workers, route_of(topic, f"/sentences/{last['seq']}"))[1].items() > last.items()
    assert all(worker.metric("newsieve_api_requests_total", route="peer") for worker in workers)


def test_any_topic_can_be_named(workers):
    for topic in AWKWARD:
        assert same(workers, route_of(topic))[1]["topic"] == topic
        assert same(workers, f"/v1/topics?prefix={quote(topic, safe='')}")[1]["topics"][-1][
            "topic"
        ].startswith(topic)


def test_the_listing_is_paged_across_workers_the_latest_first(workers):
    everything = same(workers, "/v1/topics?limit=500")[1]
    names = [each["topic"] for each in everything["topics"]]
    times = [each["last_active"] for each in everything["topics"]]
    assert sorted(names) == sorted({"ferry", *AWKWARD, *(event["topic"] for event in EVENTS)})
    assert (names[0], times, everything["next"]) == ("ferry", sorted(times, reverse=True), None)
    paged, cursor = [], ""
    while cursor is not None:
        page = workers[len(paged) % 2].read(f"/v1/topics?limit=3&cursor={cursor}")[1]
        assert page["topics"]
        paged, cursor = paged + page["topics"], page["next"]
    assert paged == everything["topics"]
    assert same(workers, "/v1/topics?prefix=nonesuch") == (200, {"topics": [], "next": None})


def test_a_read_is_as_fresh_as_the_published_scores(workers, pair):
    with pair.consumer() as consumer:
        consumer.assign(pair.ends(pair.names.scores))
        producer = pair.producer({"linger.ms": 0})
        for number in range(20):
            pair.publish([{"topic": "ferry", "text": TWELVE}], producer)
            seq = json.loads(consumer.poll(60).value())["seq"]
            assert workers[number % 2].read(f"/v1/topics/ferry/sentences/{seq}")[0] == 200


@pytest.mark.parametrize(
    ("route", "status", "cause", "said"),
    [
        ("/v1/topics/nonesuch", 404, "unknown-topic", "no such topic"),
        ("/v1/topics/nonesuch/new", 404, "unknown-topic", "no such topic"),
        ("/v1/topics/nonesuch/new?words=9", 404, "unknown-topic", "no such topic"),
        ("/v1/topics/ferry/sentences/9999", 404, "unknown-sentence", "from 0 to"),
        ("/v1/topics/a/b", 404, "unknown-route", "%2F"),
        ("/metrics", 404, "unknown-route", "/v1/topics"),
        ("/v1/topics/ferry/sentences/-1", 400, "invalid-parameter", "`seq`"),
        ("/v1/topics/ferry/new?since=7", 400, "invalid-parameter", "not a cursor"),
        ("/v1/topics/ferry/new?words=10001", 400, "invalid-parameter", "1 to 10,000"),
        ("/v1/topics/ferry/new?words=%D9%A7", 400, "invalid-parameter", "`words`"),
        ("/v1/topics/ferry/new?word=9", 400, "invalid-parameter", "takes since, words"),
        ("/v1/topics?limit=1&limit=2", 400, "invalid-parameter", "twice"),
        ("/v1/topics?limit=5.0", 400, "invalid-parameter", "1 to 500"),
        ("/v1/topics?limit=0", 400, "invalid-parameter", "1 to 500"),
        ("/v1/topics?limit=" + "9" * 5000, 400, "invalid-parameter", "1 to 500"),
        ("/v1/developments?since=x", 400, "invalid-parameter", "`since`"),
        ("/v1/topics?q=" + "x" * 501, 400, "invalid-parameter", "500 characters"),
        ("/v1/topics/nonesuch/articles", 404, "unknown-topic", "no such topic"),
        ("/v1/topics?cursor=x", 400, "invalid-parameter", "`cursor`"),
        ("/v1/topics/%FF", 400, "invalid-parameter", "UTF-8"),
        ("/v1/topics/" + "x" * 2049, 400, "invalid-parameter", "2,048 characters"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_an_error_names_its_cause(workers, route, status, cause, said):
    got, body = same(workers, route)
    assert (got, body["error"]["cause"]) == (status, cause)
    assert said in body["error"]["message"]


def test_it_only_reads(workers):
    response, body = request(workers[0].api, "/v1/topics/ferry", method="DELETE")
    assert (response.status, response.headers["Allow"]) == (405, "GET, HEAD")
    assert json.loads(body)["error"]["cause"] == "method-not-allowed"
    response, body = request(workers[0].api, "/v1/topics/ferry", method="HEAD")
    assert (response.status, body, response.headers["Cache-Control"]) == (200, b"", "no-store")
    assert workers[0].get("/v1/topics")[0] == 404


def test_with_no_token_it_answers_only_to_loopback_names(workers):
    for host in ("localhost", "LOCALHOST:80", "127.0.0.1:1", "127.8.0.1", "[::1]:8080"):
        assert workers[0].read("/v1/topics", {"Host": host})[0] == 200, host
    for host in (
        "news.example",
        "localhost.news.example",
        "127.0.0.1.news.example",
        "a@localhost",
        "0.0.0.0",
        "",
    ):
        for route in ("/v1/topics", "/"):
            assert request(workers[0].api, route, {"Host": host})[0].status == 403, host


def test_a_malformed_request_leaves_no_trace(workers):
    with socket.create_connection(("127.0.0.1", int(workers[0].api.rpartition(":")[2])), 30) as connection:
        connection.sendall(b"\x1b[2J nonsense\r\n\r\n")
        assert b" 400 " in connection.recv(100)
    assert "Traceback" not in workers[0].log


def test_tail_follows_the_developments(workers, pair):
    def tail(*flags):
        return json_lines(
            newsieve("tail", "--stories", "--from-beginning", "--no-follow", *flags, **pair.settings).stdout
        )

    wanted = [
        each for each in Scorer().score_many(EVENTS + STORY, stories=True) if each.type == "development"
    ]
    assert distinct(each for each in tail() if each["type"] != "forgotten") == distinct(wanted)
    toll, arrest = tail("--topic", "ferry")
    assert (toll["text"], arrest["text"]) == (TWELVE, CAPTAIN)
    story = workers[0].read("/v1/topics/ferry")[1]
    assert story["latest_development"] == arrest | {"headline": story["headline"]}
    assert sum(worker.metric("newsieve_developments_total") for worker in workers) == len(wanted)


def test_the_example_keeps_one_cursor_for_a_reader(workers, pair, tmp_path):
    def run(*options, topic="a/b"):
        command = [sys.executable, ROOT / "examples/reader_feed.py", topic, place, "--api", workers[1].api]
        done = subprocess.run([*command, *options], capture_output=True, text=True, timeout=120)
        return done.returncode, done.stdout.splitlines(), done.stderr

    place = tmp_path / "reader-17"
    assert [run(), run()] == [(0, [TWELVE], ""), (0, [], "")]
    pair.publish([{"topic": "a/b", "text": text} for text in (MORE, f"\x1b{CAPTAIN}")])
    pair.drain()
    place.write_bytes(b"\xef\xbb\xbf" + place.read_bytes() + b"\r\n")
    assert run("--words", "50") == (0, [f"{MORE} [people killed: twelve -> 31]", f" {CAPTAIN}"], "")
    status, _, said = run(topic="ferry")
    assert (status, "not a cursor of this topic" in said) == (1, True)
    assert list(tmp_path.iterdir()) == [place]


def developments(worker, since="", query=""):
    found, page = [], {"next": since, "more": True}
    while page["more"]:
        status, page = worker.read(f"/v1/developments?limit=7&since={page['next']}&{query}")
        assert status == 200
        found += page["developments"]
    return found, page["next"]


def test_either_worker_gives_every_development_once_under_one_cursor(workers, pair):
    published = {e["score_id"]: e for e in pair.outputs(pair.names.stories) if e["type"] == "development"}
    found, cursor = developments(workers[0])
    assert (len(found), {each["score_id"]: each for each in found}) == (len(published), published)
    assert developments(workers[1]) == (found, cursor)
    assert same(workers, "/v1/developments?since=latest")[1] == {
        "developments": [],
        "next": cursor,
        "more": False,
    }

    names = [f"flood-{number}" for number in range(8)]
    pair.publish(
        [each | {"topic": name} for name in names for each in told(("Wire", TWELVE), ("Post", TWELVE))]
    )
    pair.drain()
    assert sorted(each["topic"] for each in developments(workers[1], cursor)[0]) == names
    assert [each["text"] for each in developments(workers[0], "", "q=arrests&prefix=fer")[0]] == [CAPTAIN]
    atom = [feedparser.parse(request(worker.api, "/developments.atom?prefix=flood")[1]) for worker in workers]
    assert [[entry.title for entry in feed.entries] for feed in atom] == [[TWELVE] * 8] * 2
    pair.publish([{"topic": name, "op": "forget"} for name in names])
    pair.drain()
    assert developments(workers[1], cursor)[0] == []


def test_either_worker_searches_every_topic_and_writes_the_same_atom(workers):
    for query, wanted in [
        ("disasters", {"ferry", *AWKWARD}),
        ("%22home+in+Varn%22&prefix=f", {"ferry"}),
        ("%22Varn+home%22", set()),
    ]:
        paged, cursor = [], ""
        while cursor is not None:
            page = same(workers, f"/v1/topics?q={query}&limit=3&cursor={cursor}")[1]
            paged, cursor = paged + [each["topic"] for each in page["topics"]], page["next"]
        assert sorted(paged) == sorted(wanted)
    one, other = (request(worker.api, "/stories.atom?q=disaster")[1] for worker in workers)
    assert (one, len((feed := feedparser.parse(one)).entries), feed.bozo) == (other, 1 + len(AWKWARD), False)
    assert same(workers, "/v1/topics/story-0/articles?limit=2")[1]["next"]
    assert same(workers, "/v1/feeds") == (200, {"feeds": []})
