"""`newsieve serve` as a process, with feeds on loopback."""

from base64 import b64encode
from contextlib import closing

import feedparser
import pytest
from reader import make_reader

from newsieve import Scorer
from newsieve.state.store.local import FILE
from tests.novelty.test_developments import CAPTAIN, MORE, TWELVE, told
from tests.rig.api import request, route_of
from tests.rig.basics import free_port, json_lines, newsieve, write_events
from tests.rig.serving import Machine
from tests.rig.sources import entry, opml, rss
from tests.rig.streams import article_stream

KEY = "k3y8f2a9c71d4e5b6a0"
SECRET = "Quixley was drunk at the wheel."


def report(site, number, *sentences, title="Ferry capsizes off Varn"):
    link = f"<link>https://{site}.example/{number}</link>"
    return entry(f"{site}-{number}", title, " ".join(sentences), f"2026-03-01T0{number}:00:00Z", link)


def test_it_follows_feeds_and_goes_on_where_it_stopped(machine, site):
    coast = site.serve("/coast", rss(report("coast", 1, TWELVE)), headers={"ETag": '"1"'}) + f"?key={KEY}"
    valley = site.serve("/valley", rss(report("valley", 2, TWELVE, CAPTAIN), "<item/>", site="valley"))
    busy = site.serve("/busy", status=429, headers={"Retry-After": "7200"})
    (listed := machine.folder / "feeds.opml").write_text(opml(coast, busy))
    sources = listed, site.serve("/list", opml(valley), headers={"ETag": '"1"'})
    serve = machine.start(*sources, every=1).settled(2)
    (story,) = serve.topics()
    told, cursor = serve.developments()
    assert [each["text"] for each in told if "killed" in each["text"]] == [TWELVE]
    feeds = {feed["name"].rpartition("/")[2]: feed for feed in serve.feeds()}
    assert (feeds["busy"]["error"], feeds["busy"]["last_success"]) == (
        "the server answered 429 Too Many Requests",
        None,
    )
    assert [feeds["valley"][name] for name in ("title", "sentences", "novel_sentences")] == [
        "Valley News",
        3,
        1,
    ]
    assert feeds["coast?key=***"]["last_success"]
    serve.wait_for(lambda: serve.metric("newsieve_feeds", state="failing") == 1, "its metrics")
    assert (serve.metric("newsieve_sentences_total"), serve.metric("newsieve_topics")) == (5, 1)
    for _ in range(2):  # looks at lists that have not changed
        before = [feed["last_success"] for feed in serve.feeds()[:2]]
        serve.wait_for(
            lambda b=before: all(f["last_success"] not in b for f in serve.feeds()[:2]), "another look"
        )
    assert (serve.stop(), machine.holds(KEY), KEY in serve.log) == (0, False, False)

    site.requests.clear()
    site.serve("/valley", rss(report("valley", 3, MORE), report("valley", 2, TWELVE, CAPTAIN), site="valley"))
    serve = machine.start(*sources, every=1).settled(3)
    assert (site.asked("/coast")[0]["If-None-Match"], site.asked("/busy")) == ('"1"', [])
    listed.write_text(opml(coast, site.serve("/radio", rss(report("radio", 4, MORE), site="radio"))))
    serve.settled(4)
    assert [each["text"] for each in serve.developments(cursor)[0]] == [MORE]
    news = serve.get_json(route_of(story["topic"], "/new"), since=story["cursor"])
    assert ([each["text"] for each in news["sentences"]], len(serve.feeds())) == ([MORE], 5)


def test_a_file_counts_once_however_it_grows_and_erasures_outlast_it(machine):
    article = {"doc_id": "wire-1", "title": "Ferry capsizes off Varn", "body": SECRET}
    events = [article, *told(("Wire", TWELVE), ("Wire", TWELVE)), {"topic": "r/1", "text": CAPTAIN}]
    path = write_events(machine.folder / "news.jsonl", events)
    serve = machine.start(path, every=1).settled(1)
    assert [len(serve.topics(q=query)) for query in ("quixley", "captain")] == [1, 1]
    retracted = machine.run("retract", "wire-1")
    assert (retracted.returncode, "2 sentences erased" in retracted.stdout) == (0, True)
    forgotten = newsieve("forget", "--prefix", "r/", "--json", state_dir=machine.state)
    assert [each["sentences"] for each in json_lines(forgotten.stdout)] == [1]
    assert "give its --state-dir" in newsieve("forget", "--prefix", "r/", "--api", serve.api).stderr
    assert [machine.holds("Quixley"), machine.holds(CAPTAIN), serve.topics(q="quixley")] == [False, False, []]

    serve.kill()
    write_events(path, ["not an event", *events, *told(("Post", MORE))])
    serve = machine.start(path, every=1).ready()
    serve.wait_for(lambda: serve.feeds()[0]["notice"], "the whole file")
    assert (serve.get_json("/v1/topics/ferry")["sentences"], serve.topics(q="captain")) == (3, [])
    assert serve.feeds()[0]["notice"].startswith("line 1: ")
    path.unlink()
    serve.wait_for(lambda: serve.feeds()[0]["error"] == "No such file or directory", "the file's loss")
    serve.kill()
    assert machine.run("forget", "ferry").stdout == "Forgot ferry: 3 sentences erased\n"
    assert not machine.holds(TWELVE)


def test_it_refuses_a_folder_that_is_in_use_or_damaged(machine):
    with Scorer(state_dir=machine.state) as scorer:
        scorer.score("ferry", CAPTAIN)
    serve = machine.start().ready()
    assert "is in use by another" in machine.start(api_port=free_port()).refusal()
    assert serve.stop() == 0
    (path := machine.state / FILE).write_bytes(damaged := path.read_bytes().replace(b"captain", b"capstan"))
    assert "is damaged (a checksum does not match)" in machine.start().refusal()
    assert path.read_bytes() == damaged
    assert "holds no state" in newsieve("retract", "a", "--state-dir", machine.folder).stderr


def test_it_expires_idle_topics(machine):
    serve = machine.start(
        write_events(machine.folder / "a", told(("Wire", SECRET))), idle_days=3 / 86_400
    ).settled()
    serve.wait_for(lambda: serve.metric("newsieve_expired_topics_total"), "the expiry")
    assert (serve.topics(), machine.holds("Quixley")) == ([], False)


def test_a_cursor_from_after_a_backup_misses_nothing_once_that_is_restored(machine):
    def confirmed(*topics):
        return [each | {"topic": t} for t in topics for each in told(("Wire", TWELVE), ("Post", TWELVE))]

    serve = machine.start(path := write_events(machine.folder / "a", confirmed("a")), every=1).settled()
    with closing(Machine(machine.folder / "restored")) as restored:
        (machine.state / "notify-0.json").write_text("a place")
        assert machine.run("state", "backup", restored.state).returncode == 0
        assert (restored.state / "notify-0.json").read_text() == "a place"
        write_events(path, confirmed("a", "b", "c"))
        serve.wait_for(lambda: len(serve.developments()[0]) == 3, "more news")
        again = restored.start(write_events(machine.folder / "b", confirmed("d"))).settled()
        assert [each["topic"] for each in again.developments(serve.developments()[1])[0]] == ["d"]


def test_an_export_of_a_running_serve_goes_on_in_kafka(machine, deployment):
    events, scorer = article_stream(1, 120), Scorer(alert_importance=0)
    serve = machine.start(write_events(machine.folder / "a", events[:80]), alert_importance=0).settled()
    cursor = serve.developments()[1]
    assert machine.run("state", "export", path := machine.folder / "state.jsonl").returncode == 0
    assert newsieve("state", "import", path, **deployment.settings).returncode == 0
    worker = deployment.start_worker(api_port=free_port(), alert_importance=0).ready()
    deployment.publish(
        later := [each for each in events[80:] if "topic" not in each], to=deployment.names.articles
    )
    deployment.drain(articles=True)
    scorer.score_many(events[:80])
    wanted = scorer.score_many(later, stories=True)
    developments = worker.read(f"/v1/developments?since={cursor}")[1]["developments"]
    for got, kind in [(deployment.outputs(), "sentence"), (developments, "development")]:
        expected = [each for each in wanted if each.type == kind and each.get("op") != "probe"]
        told = [sorted((e["topic"], e["text"], e.get("score")) for e in each) for each in (got, expected)]
        assert told[0] == told[1] != []


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_feed_reader_follows_a_watchlist_with_the_token_as_its_password(machine, tmp_path):
    def article(number, outlet, body, title="Ferry capsizes off Varn"):
        url = f"https://{outlet}.example/{number}?a=1&b=2"
        return {"source": outlet, "url": url, "title": title, "body": body, "time": f"2026-03-0{number}"}

    markup = "Bank raises rates <script>alert(1)</script> &amp; \x01 ]]> fees"
    hostile = [
        {"topic": "x", "text": markup, "source": f"{name}<i>", "url": "javascript:alert(1)"} for name in "ab"
    ]
    events = [article(1, "wire", TWELVE), article(2, "post", TWELVE), *hostile]
    path = write_events(machine.folder / "news.jsonl", events)
    serve = machine.start(path, every=1, api_token="sesame", alert_importance=0).ready()
    token = {"Authorization": f"Basic {b64encode(b'any:sesame').decode()}"}
    serve.wait_for(lambda: len(serve.read("/v1/topics", token)[1]["topics"]) == 2, "the file")
    for given in ("", "Basic", "Basic é", f"Basic {b64encode(b'sesame:').decode()}"):
        response, _ = request(serve.api, "/stories.atom", {"Authorization": given})
        assert (response.status, response.headers["WWW-Authenticate"][:5]) == (401, "Basic")
    assert request(serve.api, "/v1/topics")[0].headers["WWW-Authenticate"] == "Bearer"

    with closing(make_reader(str(tmp_path / "reader.sqlite"))) as reader:
        home = serve.api.replace("//", "//me:sesame@")
        for name in ("stories", "developments"):
            reader.add_feed(f"{home}/{name}.atom?q=ferries")
        reader.update_feeds(scheduled=False)
        (story,) = reader.get_entries(feed=f"{home}/stories.atom?q=ferries")
        assert (story.title, story.link, story.published.day) == (
            "Ferry capsizes off Varn",
            events[0]["url"],
            1,
        )
        assert all(each in story.content[0].value for each in (TWELVE, "https://post.example/2?a=1&amp;b=2"))
        before = {each.id for each in reader.get_entries()}

        write_events(path, [*events, article(3, "wire", MORE), article(4, "post", MORE)])
        serve.wait_for(
            lambda: len(serve.read("/v1/developments?q=31", token)[1]["developments"]), "the update"
        )
        reader.update_feeds(scheduled=False)
        assert [each.title for each in reader.get_entries() if each.id not in before] == [MORE]
        updated = reader.get_entry(story).content[0].value
        assert (MORE in updated, TWELVE in updated) == (True, False)

    for name in ("stories", "developments"):
        response, body = request(serve.api, f"/{name}.atom?prefix=x", token)
        feed = feedparser.parse(body, sanitize_html=False)
        assert (feed.bozo, feed.entries[0].title) == (False, markup.replace("\x01", "[U+0001]"))
        assert not any(each in feed.entries[0].content[0].value for each in ("<script", "<i>"))
        assert b"javascript:" not in body
        again = request(
            serve.api, f"/{name}.atom?prefix=x", token | {"If-None-Match": response.headers["ETag"]}
        )
        assert again[0].status == 304
