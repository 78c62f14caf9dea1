"""RSS, Atom and JSON Feed."""

import gzip
import json
from hashlib import sha256

import pytest

from tests.rig.sources import articles, entry, read, refusal, rss, saved, titles

TITLE, DIED, HELD = "Ferry sinks off Tromsø", "Twelve people died.", "The captain was held."
BODY, LINK, TIME = f"{DIED} {HELD}", "https://coast.example/ferry", "2026-03-03T10:00:00+01:00"
RSS = rss(
    entry("101", TITLE, BODY, "Tue, 03 Mar 2026 10:00:00 +0100", f"<link>{LINK}</link>"),
    about="<language>en-GB</language>",
)
RDF = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
  xmlns:dc="http://purl.org/dc/elements/1.1/">
<channel><title>Coast News</title><link>https://coast.example/</link><dc:language>en-GB</dc:language></channel>
<item rdf:about="101"><title>{TITLE}</title><link>{LINK}</link><description>{BODY}</description>
<dc:date>{TIME}</dc:date></item></rdf:RDF>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en-GB">
<id>https://coast.example/</id><title>Coast News</title>
<entry><id>101</id><title>{TITLE}</title><link href="{LINK}"/><published>{TIME}</published>
<updated>2026-03-09T00:00:00Z</updated><summary>In short.</summary>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>{BODY}</p></div></content></entry></feed>"""
JSON_FEED = {
    "version": "https://jsonfeed.org/version/1.1",
    "title": "Coast News",
    "home_page_url": "https://coast.example/",
    "language": "en-GB",
    "items": [{"id": 101, "title": TITLE, "url": LINK, "content_text": BODY, "date_published": TIME}],
}
FEEDS = {"rss": RSS, "rdf": RDF, "atom": ATOM, "json": json.dumps(JSON_FEED)}
ARTICLE = {
    "doc_id": "https://coast.example/ 101",
    "title": TITLE,
    "body": BODY,
    "time": "2026-03-03T09:00:00Z",
    "lang": "en-GB",
    "source": "Coast News",
    "outlet": "coast.example",
    "url": LINK,
    "sentences": [TITLE, DIED, HELD],
}


@pytest.mark.parametrize("kind", FEEDS)
def test_every_kind_gives_the_same_article(tmp_path, kind):
    assert articles(tmp_path, FEEDS[kind]) == [ARTICLE]


SAVED = {
    "blank line first": f"\n  {RSS}",
    "windows": "\ufeff" + RSS.replace("\n", "\r\n"),
    "gzip": gzip.compress(RSS.encode()),
    "utf-16": RSS.replace("utf-8", "utf-16").encode("utf-16"),
    "latin-1": RSS.replace("utf-8", "iso-8859-1").encode("latin-1"),
    "wrong declaration": RSS.replace("utf-8", "us-ascii"),
    "bare ampersand": RSS.replace("<item>", "<copyright>Coast & Co&nbsp;</copyright><item>"),
    "half an emoji": RSS.replace(HELD, f"{HELD}&#55357;"),
    "server's warning": f"<br />\n<b>Warning</b>: no cache<br />\n{RSS}",
    "server's footer": f"{RSS}\n<script>count()</script>",
    "comment": RSS.replace("<rss", "<!-- not <html> --><rss"),
    "publisher's elements": RSS.replace("</item>", "<title_detail>x</title_detail></item><links>y</links>"),
    "id with a point": json.dumps(JSON_FEED).replace("101", "101.0"),
    "indented json": json.dumps(JSON_FEED, indent=2).replace("/", "\\/"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_whole_feed_is_read_however_it_was_saved(tmp_path, form):
    assert articles(tmp_path, SAVED[form]) == [ARTICLE]


@pytest.mark.parametrize("kind", FEEDS)
def test_a_feed_cut_at_any_point_gives_nothing_and_says_so(tmp_path, kind):
    whole = FEEDS[kind].encode()
    for end in range(1, len(whole)):
        problem = refusal(tmp_path, whole[:end])
        if end > whole.index(b"Twelve"):
            assert "stops before its end" in problem, end


def test_an_empty_feed_file_is_a_failed_download_but_an_empty_file_of_events_is_not(tmp_path):
    paths = [tmp_path / "wire.rss", tmp_path / "quiet.jsonl"]
    for path in paths:
        path.touch()
    assert read(paths) == ([], [f"{paths[0]}: is empty; download it again"])


def test_an_end_tag_that_an_entry_quotes_is_not_the_end(tmp_path):
    feed = rss(entry("1", TITLE, more="<description><![CDATA[Feeds end in </rss> or so.]]></description>"))
    assert titles(articles(tmp_path, feed)) == [TITLE]
    assert "stops before its end" in refusal(tmp_path, feed.partition("or so")[0])


@pytest.mark.parametrize(
    "extra",
    [
        "<media:content url='a.jpg'><media:description>A lifeboat</media:description></media:content>",
        "<media:content type='video/mp4'/><media:description>A lifeboat</media:description>",
        "<media:title>A lifeboat</media:title>",
        "<m:description xmlns:m='http://search.yahoo.com/mrss/'>A lifeboat</m:description>",
        "<image><url>a.jpg</url><description>A lifeboat</description></image>",
        "<itunes:summary>Morning bulletin</itunes:summary>",
        "<content:encoded><![CDATA[ ]]></content:encoded>",
        "<content:encoded><![CDATA[<img src='a.jpg'><figcaption>A lifeboat</figcaption>]]></content:encoded>",
    ],
)
@pytest.mark.parametrize("place", ["<title>Ferry", "</item>"])
def test_a_caption_never_replaces_the_article(tmp_path, extra, place):
    assert articles(tmp_path, RSS.replace(place, extra + place)) == [ARTICLE]


@pytest.mark.parametrize(
    ("extra", "sentences"),
    [
        (f"<itunes:summary>{DIED}</itunes:summary>", [DIED]),
        (f"<media:content type='video/mp4'/><media:description>{DIED}</media:description>", [DIED]),
        ("<media:content medium='image'/><media:description>A lifeboat</media:description>", []),
    ],
)
def test_a_recordings_summary_stands_in_for_no_text_but_a_pictures_does_not(tmp_path, extra, sentences):
    assert articles(tmp_path, rss(entry("1", TITLE, more=extra)))[0]["sentences"] == [TITLE, *sentences]


@pytest.mark.parametrize(
    "body",
    [
        f"<h1>{TITLE}</h1><p>{BODY}</p>",
        f"<p>{BODY}</p><p>The post <a href='{LINK}'>{TITLE}</a> appeared first on Coast News.</p>",
        f"{BODY} Continue reading...",
        f'<p>{BODY}</p><a href="{LINK}">Läs mer</a>',
        f"{BODY} [&#8230;]",
        f"<figure><img src='a.jpg'><figcaption>A lifeboat</figcaption></figure>{BODY}",
        f"<p>{DIED}</p><p>Related: Storm nears</p><ul><li><a href='/x'>Port shuts</a></li></ul>{HELD}",
        f"<p>{BODY}</p> submitted by <a href='/u'> /u/kari </a><br/><a>[link]</a> <a>[comments]</a>",
    ],
)
def test_what_a_publishers_software_adds_is_left_out(tmp_path, body):
    (article,) = articles(tmp_path, rss(entry("1", TITLE, body, more=f"<link>{LINK}</link>")))
    assert article["sentences"] == [TITLE, DIED, HELD]


@pytest.mark.parametrize("text", ["Children should read more.", "AT&T says 3 < 4.", "The post was late."])
def test_an_articles_own_words_stay(tmp_path, text):
    assert articles(tmp_path, rss(entry("1", TITLE, text)))[0]["sentences"] == [TITLE, text]


@pytest.mark.parametrize(
    "body", [f"<a href='{LINK}'>{TITLE}</a>&nbsp;<font>Valley Post</font>", "<a href='/c'>Comments</a>"]
)
def test_an_aggregators_entry_is_its_outlets_headline(tmp_path, body):
    item = entry("1", f"{TITLE} - Valley Post", body, more="<source url='/'>Valley Post</source>")
    (article,) = articles(tmp_path, rss(item))
    assert (article["source"], article["sentences"]) == ("Valley Post", [TITLE])


def test_a_guid_is_the_url_only_if_it_is_an_address(tmp_path):
    found = articles(tmp_path, rss(entry(LINK, "A"), entry("101", "B")))
    assert [article.get("url") for article in found] == [None, LINK]


def test_a_doc_id_outlasts_edits_new_entries_and_the_files_name(tmp_path):
    linked = f"<link>{LINK}</link>"
    nameless = entry(None, "Live", DIED)
    before = rss(entry("1", "A", DIED), entry(None, "B", DIED, more=linked), nameless)
    after = rss(entry("2", "New"), entry("1", "A!", HELD), entry(None, "B!", HELD, more=linked), nameless)
    names = [article["doc_id"] for article in articles(tmp_path, before, after)]
    assert names[:3] == names[3:6]
    assert len(set(names)) == 4


def test_entries_that_share_a_guid_stay_apart(tmp_path):
    twins = entry("1", "Live", DIED), entry("1", "Live", HELD)
    found = articles(tmp_path, rss(*twins), rss(twins[0]), rss(twins[0], site="valley"))
    assert len({article["doc_id"] for article in found}) == 4


def test_an_entry_with_no_name_of_its_own_is_named_by_its_content(tmp_path):
    """Another name would make every such entry a new article after an upgrade."""
    feed = rss(entry("1", "Named"), entry(None, "Live", DIED), entry("2", "Blog", DIED), entry("2", "Blog"))
    contents = "Blog\n", f"Blog\n{DIED}", f"Live\n{DIED}"
    names = [*(sha256(content.encode()).hexdigest()[:16] for content in contents), "1"]
    assert [a["doc_id"] for a in articles(tmp_path, feed)] == [f"https://coast.example/ {n}" for n in names]


def test_a_doc_id_fits_and_holds_no_secret_of_the_feeds_address(tmp_path):
    private = ATOM.replace("https://coast.example/<", "https://me:hunter2@coast.example/?key=hunter2<")
    long = rss(entry("x" * 3000, TITLE))
    names = [article["doc_id"] for article in articles(tmp_path, private, long)]
    assert [name for name in names if "hunter2" in name or len(name) > 100] == []
    assert len(names) == 2


@pytest.mark.parametrize(("declared", "lang"), [("pt_BR.UTF-8", "pt"), ("de, en", "de"), ("", None)])
def test_a_language_is_saved_from_a_loose_tag(tmp_path, declared, lang):
    assert articles(tmp_path, RSS.replace("en-GB", declared))[0].get("lang") == lang


def test_an_entrys_language_wins_over_its_feeds(tmp_path):
    feed = JSON_FEED | {"items": [{"id": "1", "title": "Fähre sinkt", "language": "de"}]}
    assert articles(tmp_path, json.dumps(feed))[0]["lang"] == "de"


def test_a_bad_entry_costs_only_itself(tmp_path):
    feed = rss(entry("1", "A"), entry("2", None), entry("3", "Long", "word " * 110_000), entry("4", "B"))
    found, problems = read(saved(tmp_path, feed))
    assert titles(found) == ["B", "A"]
    assert problems == [
        "entry 3: the event is over the limit of 524,288 bytes",
        "entry 2: no `text`, `title` or `body` to score",
    ]


REFUSED = {
    "not an RSS or Atom feed": '<?xml version="1.0"?><urlset><url/></urlset>',
    "no `items` array": json.dumps(JSON_FEED | {"items": 3}, indent=1),
    "over the limit of 16 MiB": gzip.compress(RSS.encode()) + gzip.compress(b" " * 2**20) * 10_000,
    "could swell it": RSS.replace("<rss", f'<!DOCTYPE rss [\n<!ENTITY a "{"x" * 10**5}">]><rss').replace(
        DIED, "&a;" * 10**4
    ),
}


@pytest.mark.parametrize("said", REFUSED)
def test_an_unusable_feed_says_why(tmp_path, said):
    assert said in refusal(tmp_path, REFUSED[said])
