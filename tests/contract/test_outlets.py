"""Who published an article, and which article an address leads to."""

import pytest

from newsieve import Scorer
from newsieve.contract.outlets import article_at, outlet_of, site_of

PAGE = "https://www.post.example/news/fire"


@pytest.mark.parametrize(
    ("fields", "outlet"),
    [
        (("Coast Radio", "Wire", "7"), "Coast Radio"),
        ((None, " The  WIRE ", "7"), "the wire"),
        ((" ", "Edition.CNN.com", "7"), "cnn.com"),
        (("https://news.bbc.co.uk/a", None, None), "bbc.co.uk"),
        ((None, "varn.blogspot.com", None), "varn.blogspot.com"),
        ((None, "xn--80aswg.xn--p1ai", None), "сайт.рф"),
        ((None, "St. Louis Post", None), "st. louis post"),
        ((None, None, "a.b.c"), "a.b.c"),
        ((None, None, PAGE), "post.example"),
        ((None, None, "http://10.0.0.7/1"), "10.0.0.7"),
        ((None, None, None), None),
    ],
)
def test_an_outlet(fields, outlet):
    assert outlet_of(*fields) == outlet


@pytest.mark.parametrize(
    "url",
    [
        "http://post.example/news/fire/#comments",
        f"{PAGE}?utm_source=picks&fbclid=x&amp=1",
        "https://amp.post.example/news/fire",
        f"{PAGE}/amp/",
        f"{PAGE}.amp",
        "https://www.post.example/amp/news/fire",
        "https://www.google.co.uk/amp/s/www.post.example/news/fire",
        "https://www-post-example.cdn.ampproject.org/v/s/www.post.example/news/fire?usqp=a",
        "https://clicks.example/go?url=https%3A%2F%2Fpost.example%2Fnews%2Ffire&n=4",
    ],
)
def test_every_address_of_an_article_is_one(url):
    assert (article_at(url), site_of(url)) == (article_at(PAGE), "post.example")


def test_other_pages_stay_apart():
    urls = [PAGE, f"{PAGE}?id=1", f"{PAGE}?id=2", f"{PAGE}/camp", "https://post.example/news/Fire"]
    assert len(set(map(article_at, urls))) == len(urls)
    assert set(
        map(article_at, [None, "", "https://post.example/", "http://[", "mailto:a@b", "http:///a"])
    ) == {None}


@pytest.mark.parametrize(
    ("one", "other", "sources"),
    [
        ({"source": "Wire"}, {"source": "WIRE"}, None),
        ({"source": "Top", "outlet": "post.example"}, {"source": "World", "outlet": "m.post.example"}, None),
        ({"source": "Post", "url": PAGE}, {"source": "Picks", "url": f"{PAGE}?utm_medium=rss"}, None),
        ({"source": "Post - Top", "url": PAGE}, {"outlet": "post.example"}, None),
        (
            {"source": "News", "outlet": "a.example"},
            {"source": "News", "outlet": "b.example"},
            ["News", "b.example"],
        ),
    ],
)
def test_a_development_takes_two_outlets(one, other, sources):
    events = [{"topic": "t", "text": "The ferry disaster killed 12 people.", **each} for each in (one, other)]
    assert [each.sources for each in Scorer().score_many(events, stories=True)[2:]] == [sources] * bool(
        sources
    )
