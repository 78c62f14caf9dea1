"""Lists of feeds."""

import gzip

import pytest

from newsieve.sources.addresses import Address
from tests.rig.sources import articles, entry, opml, read, refusal, rss, saved, titles


@pytest.fixture
def urls(site):
    coast = rss(entry("2", "C", time="2026-03-03"), entry("1", "A", time="2026-03-01"))
    valley = rss(entry("1", "B", time="2026-03-02"), site="valley")
    return site.serve("/coast", coast) + "?a=1&copy=2", site.serve("/valley", valley)


SAVED = {
    "clean": lambda text: text,
    "declared": lambda text: '\ufeff<?xml version="1.0"?>\r\n' + text.replace("><", ">\r\n<"),
    "bare signs": lambda text: text.replace("&amp;", "&").replace("A feed", "Law & <Order>"),
    "small letters": lambda text: text.replace("xmlUrl", "xmlurl").replace('"', "'"),
    "feed scheme": lambda text: text.replace("http://", "feed://"),
    "comment": lambda text: text.replace("<body>", '<body><!-- <outline xmlUrl="gone"/> -->'),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("form", SAVED)
def test_its_feeds_are_fetched_and_merged_however_it_was_saved(tmp_path, site, urls, form):
    assert titles(articles(tmp_path, SAVED[form](opml(*urls)))) == ["A", "B", "C"]
    assert sorted(path for path, _ in site.requests) == ["/coast?a=1&copy=2", "/valley"]


def test_a_feed_is_read_once_however_often_it_is_named(tmp_path, site, urls):
    places = [
        *saved(tmp_path, opml(*urls, *urls)),
        Address(urls[0]),
        Address(site.serve("/list", opml(*urls))),
    ]
    assert titles(read(places)[0]) == ["A", "B", "C"]


def test_a_list_on_a_server_may_name_its_feeds_by_their_paths(site, urls):
    found, problems = read([Address(site.serve("/lists/news", opml("/coast", "../valley")) + "?key=1")])
    assert (titles(found), problems) == (["A", "B", "C"], [])
    assert sorted(path for path, _ in site.requests)[::2] == ["/coast", "/valley"]


def test_a_bad_outline_costs_only_itself_and_names_no_file(tmp_path, site, urls):
    nested = site.serve("/list", opml(urls[0]))
    found, problems = read(saved(tmp_path, opml("file:///feed.rss", urls[1], nested, f"{site.url}/gone")))
    assert titles(found) == ["B"]
    for said, problem in zip(
        ("inside another", "404", "outline 2: an address must be"), problems, strict=True
    ):
        assert said in problem


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (opml(), "lists no feed"),
        (opml("x")[:-9], "stops before its end"),
        (opml(*"x" * 10_001), "10,000 feeds"),
    ],
    ids=["empty", "cut", "long"],
)
def test_an_unusable_list_says_why(tmp_path, content, said):
    assert said in refusal(tmp_path, content)
