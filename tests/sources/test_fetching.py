"""One download."""

import base64
import gzip
import socket

import pytest

from newsieve.sources import fetching
from newsieve.sources.addresses import Address
from tests.rig.sources import articles, entry, read, rss, titles

FEED = rss(entry("1", "Ferry sinks off Tromsø", "Twelve people died."))
PACKED = gzip.compress(FEED.encode())
SWOLLEN = gzip.compress(FEED.encode() + b" " * 17 * 2**20)


def fetch(*urls):
    return read([Address(url) for url in urls])


@pytest.mark.parametrize(
    ("content", "headers"),
    [(FEED, {"Content-Type": "text/html"}), (PACKED, {"Content-Encoding": "gzip"}), (PACKED, {})],
    ids=["wrong type", "sent in gzip", "stored in gzip"],
)
def test_an_address_gives_what_its_saved_copy_does(site, tmp_path, content, headers):
    assert fetch(site.serve("/feed", content, headers=headers)) == (articles(tmp_path, FEED), [])
    assert site.asked("/feed")[0]["User-Agent"].startswith("newsieve/")


FAILURES = {
    "missing": ({"status": 404}, "answered 404 Not Found"),
    "unasked 304": ({"status": 304}, "answered 304"),
    "empty": ({}, "the answer is empty"),
    "login form": ({"content": "<html><body><p>Log in.</p></body></html>"}, "is a web page, not a feed"),
    "short of its length": ({"content": FEED, "headers": {"Content-Length": 9999}}, "broke off"),
    "cut with no length": ({"content": FEED[:-30]}, "stops before its end"),
    "announced too large": ({"headers": {"Content-Length": 2**40}, "drips": True}, "limit of 16 MiB"),
    "too large": ({"content": b" " * 17 * 2**20, "drips": True}, "limit of 16 MiB"),
    "swells when sent": ({"content": SWOLLEN, "headers": {"Content-Encoding": "gzip"}}, "limit of 16 MiB"),
    "swells when read": ({"content": SWOLLEN}, "limit of 16 MiB"),
}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_failure_is_named_and_costs_only_its_address(site, failure):
    answer, said = FAILURES[failure]
    found, (problem,) = fetch(site.serve("/bad", **answer), site.serve("/feed", FEED))
    assert len(found) == 1
    assert problem.startswith(f"{site.url}/bad: ")
    assert said in problem


def test_the_deadline_covers_an_answer_that_keeps_coming(site, monkeypatch):
    monkeypatch.setattr(fetching, "DEADLINE_SECONDS", 0.3)
    url = site.serve("/feed", FEED, drips=True)
    assert fetch(url) == ([], [f"{url}: no whole answer within 0.3 s"])


def test_a_closed_port_and_a_server_without_tls_are_named(site):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        _, (closed, plain) = fetch(
            f"http://127.0.0.1:{held.getsockname()[1]}/", site.url.replace(":", "s:", 1)
        )
    assert "cannot connect: Connection refused" in closed
    assert "cannot connect" in plain


def test_only_the_given_addresses_are_fetched(site, monkeypatch):
    other = site.serve("/other", FEED)
    monkeypatch.setenv("http_proxy", site.url)
    pointing = rss(
        entry("1", "A", f"<img src='{other}'>&x;", more=f"<link>{other}</link><enclosure url='{other}'/>&x;"),
        about=f"<link rel='next' href='{other}'/>",
    ).replace("<rss", f'<!DOCTYPE rss SYSTEM "{other}" [\n<!ENTITY x SYSTEM "{other}">]>\n<rss')
    found, problems = fetch(
        site.serve("/feed", pointing),
        site.serve("/moved", status=301, headers={"Location": "/other"}),
        site.serve("/address", other),
    )
    assert titles(found) == ["A"]
    assert f"301 Moved Permanently and points to {other}; to follow it, give that address" in problems[0]
    assert sorted(path for path, _ in site.requests) == ["/address", "/feed", "/moved"]


def test_a_password_and_a_key_reach_the_server_and_no_message(site):
    url = site.serve("/feed", status=302, headers={"Location": "/new?page=2&key=hunter3"})
    address = Address(url.replace("//", "//me:hunter2@") + "?key=hunter3")
    _, (problem,) = read([address])
    ((path, headers),) = site.requests
    assert (path, base64.b64decode(headers["Authorization"].split()[1])) == (
        "/feed?key=hunter3",
        b"me:hunter2",
    )
    assert problem.startswith(f"{url}?key=***: ")
    assert "/new?page=2&key=***" in problem
    assert "hunter" not in problem + repr(address)


def test_more_addresses_than_are_fetched_at_once_are_all_read(site):
    found, problems = fetch(*(site.serve(f"/{n}", rss(entry("1", f"Story {n}"))) for n in range(80)))
    assert (titles(found), problems) == ([f"Story {n}" for n in range(80)], [])
