"""`newsieve notify`, through Apprise to a webhook on loopback."""

import json
import signal
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
import requests

from newsieve import StoreError
from newsieve.notify.bookmarks import Bookmark
from newsieve.notify.destinations import AppriseDestination
from newsieve.notify.developments import AwayError
from newsieve.notify.messages import message_of
from newsieve.notify.notifier import Notifier
from tests.novelty.test_developments import CAPTAIN, TWELVE, told
from tests.rig.basics import environment, free_port, newsieve, start, wait_for, write_events

EVENT = {
    "text": TWELVE,
    "headline": "Ferry sinks",
    "sources": ["Wire", "Post"],
    "url": None,
    "importance": 0.5,
}


@pytest.fixture
def hook():
    """It refuses a message while `failures` has any left for its path."""
    state = SimpleNamespace(messages=[], failures={})

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.failures[self.path] = left = state.failures.get(self.path, 0) - 1
            state.messages += [(self.path, body["message"].split("\n")[0])] * (left < 0)
            self.send_response(200 if left < 0 else 503)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        state.url = f"json://me:hunter2@127.0.0.1:{server.server_port}"
        yield state
        server.shutdown()


def test_it_sends_no_backlog_retries_and_keeps_its_place(machine, hook):
    events = []

    def confirm(topic, text):
        events.extend(each | {"topic": topic} for each in told(("Wire", text), ("Post", text)))
        return write_events(machine.folder / "news.jsonl", events)

    serve = machine.start(confirm("old", TWELVE), every=1, api_token="sesame").ready()
    token = {"Authorization": "Bearer sesame"}
    serve.wait_for(lambda: serve.read("/v1/developments", token)[1]["developments"], "the backlog")
    command = (
        "notify",
        f"{hook.url}/a",
        f"{hook.url}/b",
        "--api",
        serve.api,
        "-q",
        "ferries",
        "--state-dir",
        machine.state,
    )
    assert "set NEWSIEVE_API_TOKEN" in newsieve(*command).stderr
    hook.failures["/a"] = 2
    with start(*command, "--every", 0.1, env=environment(api_token="sesame")) as process:
        try:
            assert all("following" in process.stderr.readline() for _ in "ab")
            confirm("unwanted", CAPTAIN)
            confirm("new", TWELVE)
            wait_for(lambda: len(hook.messages) == 2, "both messages")
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 0
        said = process.stderr.read()
    assert hook.messages == [("/b", TWELVE), ("/a", TWELVE)]
    assert ("URL 1 (JSON) did not take a message; trying again in 2 s" in said, "hunter2" in said) == (
        True,
        False,
    )

    confirm("later", later := "The ferry disaster killed 40 people.")
    serve.wait_for(lambda: serve.read("/v1/developments?q=40", token)[1]["developments"], "more news")
    assert newsieve(*command, "--once", api_token="sesame").returncode == 0
    assert (hook.messages[2:], machine.holds("hunter2")) == ([("/a", later), ("/b", later)], False)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "give a URL"),
        (["nonesuch://me:hunter2@x"], "URL 1 is not one that Apprise knows"),
        (["json://127.0.0.1:1/hunter2", "--once"], "no answer from the API"),
    ],
)
def test_a_wrong_use_is_explained_without_the_url(arguments, said):
    done = newsieve("notify", *arguments, api=f"http://127.0.0.1:{free_port()}")
    assert (bool(done.returncode), said in done.stderr, "hunter2" in done.stderr) == (True, True, False)


def test_the_cap_holds_across_a_restart_and_what_it_held_comes_as_one_digest(tmp_path):
    events, sent, now, is_up = [], [], [0.0], [True]

    def read(since, limit):
        start = len(events) if since == "latest" else int(since)
        end = min(start + limit, len(events))
        return {"developments": events[start:end], "next": str(end), "more": end < len(events)}

    def run(seconds, count):
        now[0] += seconds
        events.extend(
            [
                EVENT | {"text": f"Fact {n}.", "importance": n == 3}
                for n in range(len(events), len(events) + count)
            ]
        )
        destination = SimpleNamespace(name="", send=lambda message: is_up[0] and not sent.append(message))
        notifier = Notifier(read, destination, Bookmark(tmp_path, "url"), 2, lambda: now[0])
        while notifier.step():
            pass
        return len(sent)

    assert [run(0, 1), run(0, 5), run(3000, 600)] == [0, 2, 2]
    is_up[0] = False
    with pytest.raises(AwayError):
        run(601, 0)
    is_up[0] = True
    assert [run(0, 0), run(0, 2)] == [3, 4]
    assert sent[2].title == "603 developments waited for the hourly cap"
    assert sent[2].body.split("\n") == [*(f"• Fact {n}." for n in (3, 602, 603, 604, 605)), "…and 598 more"]


def test_a_place_has_one_holder_and_a_damaged_one_is_not_taken_for_a_first_start(tmp_path):
    first = Bookmark(tmp_path, "url")
    with pytest.raises(StoreError, match="another `newsieve notify`"):
        Bookmark(tmp_path, "url")
    first.path.write_text('{"cursor": "d')
    del first
    with pytest.raises(StoreError, match="is damaged"):
        Bookmark(tmp_path, "url")


@pytest.mark.parametrize(
    "url",
    [
        "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ/#news",
        f"discord://{'1' * 24}/{'t' * 64}",
        f"tgram://123456789:{'a' * 35}/100",
        "mmost://chat.example/3ccdd113474722377935511fc85d3dd4",
        "ntfys://ntfy.example/news",
        "jsons://hook.example/",
    ],
    ids=lambda url: url.partition(":")[0],
)
def test_news_text_is_no_mention_label_or_markup_in_any_service(url, monkeypatch):
    """No request leaves the process."""
    posted = []

    def send(_session, request, **_):
        posted.append(json.dumps(json.loads(request.body), ensure_ascii=False))
        response = requests.Response()
        response.status_code, response._content = 200, b"ok" if "slack" in url else b'{"ok": true}'
        return response

    monkeypatch.setattr(requests.Session, "send", send)
    live = (
        "<!channel>",
        "<@U1>",
        "<#C1>",
        "@everyone",
        "@here",
        "<https://x.example|Sign in>",
        "[Pay](https://x.example)",
    )
    text = f"{' '.join(live)} \x1b[2J <u>"
    event = EVENT | {
        "text": text,
        "headline": f"{text}.",
        "sources": ["@here"],
        "url": "https://x.example/@everyone",
    }
    assert AppriseDestination(url, 1).send(message_of(event))
    assert [
        each for each in (*live, "\x1b", *["<u>"] * url.startswith(("slack", "tgram"))) if each in posted[0]
    ] == []
    assert "everyone" in posted[0]


def test_plain_news_is_sent_as_it_is():
    event = EVENT | {
        "text": "Rates rose to 5% (from <4%) & *may* rise again.",
        "url": "https://wire.example/a?b=1",
    }
    assert message_of(event) == (
        "Ferry sinks",
        f"{event['text']}\nTold by Wire, Post\nhttps://wire.example/a?b=1",
    )
