"""One download."""

import base64
import gzip
import socket
from contextlib import closing

import pytest

from newsieve.sources import fetching
from newsieve.sources.addresses import Address
from newsieve.sources.hops import is_public
from tests.rig.sources import articles, entry, opml, read, rss, titles
from tests.rig.web import Site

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


def test_nothing_that_a_feed_points_to_is_fetched(site):
    other = site.serve("/other", FEED)
    pointing = rss(
        entry("1", "A", f"<img src='{other}'>&x;", more=f"<link>{other}</link><enclosure url='{other}'/>&x;"),
        about=f"<link rel='next' href='{other}'/>",
    ).replace("<rss", f'<!DOCTYPE rss SYSTEM "{other}" [\n<!ENTITY x SYSTEM "{other}">]>\n<rss')
    found, _ = fetch(site.serve("/feed", pointing), site.serve("/address", other))
    assert titles(found) == ["A"]
    assert sorted(path for path, _ in site.requests) == ["/address", "/feed"]


def moved(site, path, to, status=302):
    return site.serve(path, status=status, headers={"Location": to})


def password(headers):
    return headers["Authorization"] and base64.b64decode(headers["Authorization"].split()[1]).decode()


def test_secrets_reach_the_server_and_no_message(site):
    url = moved(site, "/k9f3a7c2/feed", "/k9f3a7c2/new?page=2&key=hunter3")
    address = Address(url.replace("//", "//me:h%C3%BCnter%402€@") + "?key=hunter3")
    _, (problem,) = read([address])
    assert [(path, password(headers)) for path, headers in site.requests] == [
        ("/k9f3a7c2/feed?key=hunter3", "me:hünter@2€"),
        ("/k9f3a7c2/new?page=2&key=hunter3", "me:hünter@2€"),
    ]
    assert problem == (
        f"{site.url}/***/feed?key=***: is redirected to {site.url}/***/new?page=2&key=***: "
        "the server answered 404 Not Found"
    )
    assert "nter" not in repr(address)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_followed_and_its_end_is_the_base_of_links(site, status):
    site.serve("/new/feed", "<rss><channel><item><title>A</title><link>a</link></item></channel></rss>")
    (article,), problems = fetch(moved(site, "/old", "new/feed", status))
    assert (article["url"], problems) == (f"{site.url}/new/a", [])


def test_a_password_does_not_follow_to_another_origin(site):
    with closing(Site()) as other:
        url = moved(site, "/old", moved(other, "/on", site.serve("/feed", FEED)))
        assert fetch(url.replace("//", "//me:hunter2@"))[1] == []
    assert [password(headers) for _, headers in other.requests] == [None]
    assert [password(headers) for _, headers in site.requests] == ["me:hunter2"] * 2


@pytest.mark.parametrize(
    ("to", "said", "requests"),
    [
        ("/loop", "more than 10 redirects", 11),
        ("file:///feed", "not an http(s)", 1),
        ("http://[", "not a valid", 1),
    ],
)
def test_a_redirect_that_leads_nowhere_is_named(site, to, said, requests):
    _, (problem,) = fetch(moved(site, "/loop", to))
    assert (said in problem, len(site.requests)) == (True, requests)


def test_a_public_server_cannot_lead_into_a_private_network(site, intranet):
    inside = intranet.serve("/feed", FEED)
    found, problems = fetch(moved(site, "/old", inside), site.serve("/list", opml(inside)))
    assert (found, intranet.requests) == ([], [])
    assert ["is in a private network" in problem for problem in problems] == [True, True]
    assert fetch(moved(intranet, "/in", "/feed"), moved(intranet, "/out", site.serve("/feed", FEED)))[1] == []


def test_public_addresses_are_told_from_the_others():
    private = (
        "127.0.0.1 10.1.2.3 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 ::1 fd00::1 ::ffff:10.1.2.3 2130706433"
    )
    assert [ip for ip in private.split() if is_public(ip)] == []
    assert is_public("1.2.3.4")
    assert is_public("2a00::1")


@pytest.fixture
def proxy(site, monkeypatch):
    """No name can be looked up from here, as in a network that has only its proxy."""

    def look_up(host, port, family=0, type=0, proto=0, flags=0, real=socket.getaddrinfo):
        return real(host, port, family, type, proto, flags | socket.AI_NUMERICHOST)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return site


@pytest.mark.parametrize("variable", ["http_proxy", "HTTP_PROXY", "all_proxy"])
def test_the_proxy_variables_are_honoured(proxy, intranet, monkeypatch, variable):
    monkeypatch.setenv(variable, proxy.url.replace("http://", "me:hunter2@"))
    monkeypatch.setenv("no_proxy", "example.org, 127.0.0.2")
    proxy.serve("http://coast.example/feed", FEED)
    found, problems = fetch("http://coast.example/feed", intranet.serve("/feed", FEED))
    assert (len(found), problems, len(intranet.requests)) == (2, [], 1)
    assert [bool(headers["Proxy-Authorization"]) for _, headers in proxy.requests] == [True]


@pytest.mark.parametrize("host", ["127.0.0.2", "localhost", "wiki", "wiki.internal"])
def test_a_proxy_is_no_way_into_a_private_network(proxy, monkeypatch, host):
    monkeypatch.setenv("http_proxy", proxy.url)
    moved(proxy, "http://coast.example/old", f"http://{host}/feed")
    _, (problem,) = fetch("http://coast.example/old")
    assert ("is in a private network" in problem, len(proxy.requests)) == (True, 1)


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("/a%2Fb%7e/%e2%82%ac?q=a%2Bb%3A%2F+c&sig=%3d", None),
        ("/a/../b//c;d=e?x[]=1,2", None),
        ("/café au lait?q=é#top", "/caf%C3%A9%20au%20lait?q=%C3%A9"),
    ],
)
def test_escapes_are_sent_as_they_were_given(site, given, sent):
    fetch(site.url + given)
    assert [path for path, _ in site.requests] == [sent or given]


@pytest.mark.parametrize("answer", [{"status": 203}, {"headers": {"Content-Security-Policy": "x" * 40_000}}])
def test_an_unusual_answer_still_gives_its_feed(site, answer):
    assert titles(fetch(site.serve("/feed", FEED, **answer))[0]) == ["Ferry sinks off Tromsø"]


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (rss(entry("1", "Паром затонул")).partition("?>")[2], "koi8-r"),
        (rss(entry("1", "Паром затонул")), "utf-8"),
        ('[{"title": "Паром затонул"}]', "koi8-r"),
        ("title\nПаром затонул\n", "koi8-r"),
    ],
    ids=["feed", "feed that knows better", "json", "csv"],
)
def test_the_servers_charset_counts_where_the_content_declares_none(site, content, encoding):
    url = site.serve(
        "/feed", content.encode(encoding), headers={"Content-Type": 'text/xml; charset="KOI8-R"'}
    )
    assert titles(fetch(url)[0]) == ["Паром затонул"]


def test_more_addresses_than_are_fetched_at_once_are_all_read(site):
    found, problems = fetch(*(site.serve(f"/{n}", rss(entry("1", f"Story {n}"))) for n in range(80)))
    assert (titles(found), problems) == ([f"Story {n}" for n in range(80)], [])


@pytest.mark.parametrize("rest", ["/k9f3a7c2e1b84d60/feed.xml", "/feed?token=k9f3a7c2e1b84d60"])
def test_a_feed_that_repeats_its_address_gives_its_key_to_no_field(site, rest):
    url = site.url + rest
    link = "<link>https://coast.example/a?p=1&amp;token=k9f3a7c2e1b84d60</link>"
    feed = rss(entry(f"{url}#1", url, f"Your feed is {url}", more=link)).replace("Coast News", url)
    site.serve(rest.partition("?")[0], feed)
    (article,), _ = fetch(url)
    assert (article["url"], "k9f3" in str(article)) == ("https://coast.example/a?p=1", False)
