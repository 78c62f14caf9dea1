"""`score`, `publish` and `demo` with several sources and with addresses, as processes."""

import json
import signal
from contextlib import closing

import pytest
import trustme

from tests.rig.basics import json_lines, newsieve, start, wait_for
from tests.rig.sources import entry, opml, rss, saved
from tests.rig.web import Site

SANK, DIVERS = "A ferry sank near Varn.", "Divers found twelve bodies."


def events(*texts):
    return json.dumps([{"topic": "ferry", "doc_id": text, "title": text} for text in texts])


def test_score_merges_files_and_addresses_and_reports_the_bad_ones(site, tmp_path):
    coast = rss(entry("2", DIVERS, time="2026-03-03T12:00Z"), entry("1", SANK, time="2026-03-03T09:00Z"))
    valley = site.serve("/valley", rss(entry("1", "Port shuts", time="2026-03-03T10:00Z"), site="valley"))
    whole, half = saved(tmp_path, coast, coast[:-40])
    page = tmp_path / "today.html"
    done = newsieve(
        "score", whole, half, f"{valley}?key=hunter2", f"{site.url}/gone?key=hunter2", "--html", page
    )
    assert [(o["text"], o["source"], o["time"]) for o in json_lines(done.stdout)] == [
        (SANK, "Coast News", "2026-03-03T09:00:00Z"),
        ("Port shuts", "Valley News", "2026-03-03T10:00:00Z"),
        (DIVERS, "Coast News", "2026-03-03T12:00:00Z"),
    ]
    assert done.returncode == 1
    assert [line.split(": ")[1] for line in done.stderr.splitlines()] == [
        str(half),
        f"{site.url}/gone?key=***",
    ]
    assert "Valley News" in page.read_text()
    assert "hunter2" not in page.read_text()


def test_lang_covers_only_a_feed_that_declares_none(tmp_path):
    item = entry("1", None, "Die Fähre sank am 3. März vor Varn.")
    paths = saved(tmp_path, rss(item), rss(item, site="valley", about="<language>de-AT</language>"))
    done = newsieve("score", *paths, "--lang", "en")
    assert [(o["lang"], o["doc_length"]) for o in json_lines(done.stdout)] == [
        ("en", 2),
        ("en", 2),
        ("de-AT", 1),
    ]


def test_what_costs_no_event_is_said_once_and_fails_nothing(tmp_path):
    story = f"{SANK} {DIVERS} " * 3
    paths = saved(
        tmp_path,
        "".join(json.dumps({"title": title, "report": story}) + "\n" for title in "AB"),
        f"title,write-up\nC,{story}\nD,{story}\n",
        "",
        "title,body\n",
        rss(),
        rss(entry("1", "Паром затонул ?")).encode().replace(b" ?<", b" \xff<"),
    )
    done = newsieve("score", *paths)
    assert (done.returncode, len(json_lines(done.stdout))) == (0, 5)
    assert sorted(line.partition("source-")[2] for line in done.stderr.splitlines()) == [
        "1: line 1: the text in 'report' is ignored; to have it read, send or map it as `body`",
        "2: line 2: the text in 'write_up' is ignored; to have it read, send or map it as `body`",
        "3: is empty: it holds no events",
        "4: is empty: it holds no events",
        "5: is empty: it holds no articles",
        "6: line 6: not valid UTF-8; stray bytes cost 1 of its characters",
    ]


def test_a_feed_that_does_not_declare_its_encoding_is_told_so_unless_its_server_does(tmp_path, site):
    feed = rss(entry("1", title := "Inundação fecha a ponte de Varn")).partition("?>")[2].encode("cp1252")
    done = newsieve("score", *saved(tmp_path, feed))
    assert [each["text"] for each in json_lines(done.stdout)] == [title.replace("çã", "\ufffd\ufffd")]
    assert "2 of its characters; save the file as UTF-8, or have it declare its own" in done.stderr
    done = newsieve("score", site.serve("/feed", feed, headers={"Content-Type": "text/xml; charset=latin1"}))
    assert ([each["text"] for each in json_lines(done.stdout)], done.stderr) == ([title], "")


def test_the_user_agent_can_be_set(site):
    url = site.serve("/feed", rss(entry("1", SANK)))
    assert newsieve("score", url, user_agent="Varn Desk/2").returncode == 0
    assert "one line of ASCII" in newsieve("score", url, "--user-agent", "Varn\nDesk").stderr
    assert [headers["User-Agent"] for headers in site.asked("/feed")] == ["Varn Desk/2"]


def test_a_redirect_may_lead_into_https_but_not_out_of_it(site, tmp_path, monkeypatch):
    (authority := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with closing(Site(certificate=authority.issue_cert("127.0.0.1"))) as safe:
        into = site.serve("/in", status=301, headers={"Location": safe.serve("/feed", rss(entry("1", SANK)))})
        out = safe.serve(
            "/out", status=301, headers={"Location": site.serve("/feed", rss(entry("2", DIVERS)))}
        )
        done = newsieve("score", into, out)
    assert ([o["text"] for o in json_lines(done.stdout)], site.asked("/feed")) == ([SANK], [])
    assert f"is redirected to {site.url}/feed: that would leave https for http" in done.stderr


def test_a_feed_can_be_piped():
    done = newsieve("score", "-", stdin=rss(entry("1", SANK, DIVERS)))
    assert ([o["text"] for o in json_lines(done.stdout)], done.stderr) == ([SANK, DIVERS], "")


def test_no_source_is_written_over(tmp_path):
    first, second = saved(tmp_path, events(SANK), events(DIVERS))
    assert "is the input" in newsieve("score", first, second, "--html", second).stderr
    assert second.read_text() == events(DIVERS)


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("score - -", "only once"),
        ("score ftp://me:hunter2@127.0.0.1/feed", "must be http(s)"),
        ("publish - --every 60", "none is given"),
        ("publish URL - --every 60", "cannot be used with standard input"),
        ("publish URL --every 0.1", "1 or more"),
        ("publish URL --every nan", "1 or more"),
        ("publish URL --lang ?", "--lang"),
        ("serve URL -", "could not be read again"),
    ],
)
def test_a_wrong_use_is_refused_before_anything_is_fetched(site, arguments, said):
    done = newsieve(*arguments.replace("URL", site.url).split(), broker=site.url.removeprefix("http://"))
    assert (done.returncode, site.requests) == (2, [])
    assert said in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_publish_polls_until_it_is_stopped(deployment, site, tmp_path, stop):
    def sent():
        return [json.loads(record.value()) for record in deployment.records(deployment.names.sentences)]

    deployment.create_topics()
    (seeds,) = saved(tmp_path, '{"topic": "ferry", "op": "seed", "title": "Sturm", "lang": "de"}')
    (feeds := tmp_path / "feeds.opml").write_text(opml(site.serve("/news", events(SANK)), f"{site.url}/gone"))
    sources = feeds, seeds
    at = [f"--{name}={deployment.settings[name]}" for name in ("broker", "namespace")]
    with start("publish", *sources, "--every", 1, "--lang", "en-GB", *at) as process:
        try:
            wait_for(lambda: len(sent()) == 2, "the first poll")
            site.serve("/news", events(SANK, DIVERS))
            wait_for(lambda: len(sent()) > 2, "the new article")
        finally:
            process.send_signal(stop)
        assert process.wait(60) == 0
        said = process.stderr.read()
    assert [(e["title"], e["lang"]) for e in sent()] == [("Sturm", "de"), (SANK, "en-GB"), (DIVERS, "en-GB")]
    assert "/gone: the server answered 404 Not Found (next try in 2 s)" in said
    assert "Published 3 events" in said
