"""RSS, Atom and JSON Feed."""

import gzip
import json
from hashlib import sha256
from html import escape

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
    "no declaration": RSS.partition("?>")[2],
    "utf-16 with no mark": RSS.replace("utf-8", "utf-16").encode("utf-16-le"),
    "utf-16 in name only": RSS.replace("utf-8", "utf-16"),
    "mark against declaration": "\ufeff" + RSS.replace("utf-8", "iso-8859-1"),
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


@pytest.mark.parametrize(
    ("declared", "lang"), [("pt_BR.UTF-8", "pt"), ("de, en", "de"), ("und", None), ("", None)]
)
def test_a_language_is_saved_from_a_loose_tag(tmp_path, declared, lang):
    feed = rss(entry("1", "Varn 2, Tarnby 1"), about=f"<language>{declared}</language>")
    assert articles(tmp_path, feed)[0].get("lang") == lang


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
    "declare its own encoding": rss(entry("1", "Паром затонул " * 20)).encode("cp1251"),
    "no `items` array": json.dumps(JSON_FEED | {"items": 3}, indent=1),
    "over the limit of 16 MiB": gzip.compress(RSS.encode()) + gzip.compress(b" " * 2**20) * 10_000,
    "could swell it": RSS.replace("<rss", f'<!DOCTYPE rss [\n<!ENTITY a "{"x" * 10**5}">]><rss').replace(
        DIED, "&a;" * 10**4
    ),
}


@pytest.mark.parametrize("said", REFUSED)
def test_an_unusable_feed_says_why(tmp_path, said):
    assert said in refusal(tmp_path, REFUSED[said])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Мост закрыт до весны.", "utf-8"),
        ("大桥封闭至明年春天。", "gb2312"),
        ("Η γέφυρα έκλεισε.", "iso-8859-7"),
    ],
)
def test_a_stray_byte_costs_one_character(tmp_path, text, encoding):
    feed = rss(entry("1", f"1 {text} ~", text)).replace("utf-8", encoding).encode(encoding)
    assert articles(tmp_path, feed.replace(b"~", b"\xff "))[0]["sentences"] == [f"1 {text} \ufffd", text]


def atom(entry, about="", base=""):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {base}>{about}<entry><id>1</id>{entry}</entry></feed>'


@pytest.mark.parametrize(
    "text", ["Wrap it in <b> and </b>, not <br>.", "Write &lt; or &amp;amp; there.", "Why <div> soup fails"]
)
def test_what_is_said_to_be_text_stays_text(tmp_path, text):
    said = atom(f'<title type="text">Re: {escape(text)}</title><summary type="text">{escape(text)}</summary>')
    listed = json.dumps(JSON_FEED | {"items": [{"id": "1", "content_text": text}]})
    found = [article["sentences"] for article in articles(tmp_path, said, listed)]
    assert found == [[f"Re: {text}", text], [text]]


def test_atom_that_names_no_type_is_text_unless_it_is_plainly_html(tmp_path):
    feed = atom(f"<title>Why &lt;div&gt; soup fails</title><summary>{escape(f'<p>{DIED}</p>')}</summary>")
    assert articles(tmp_path, feed)[0]["sentences"] == ["Why <div> soup fails", DIED]


SELF = '<link rel="self" href="https://me:hunter2@coast.example/news/feed?key=hunter2"/>'


@pytest.mark.parametrize(
    ("link", "about", "base", "url"),
    [
        ("/ferry", SELF, "", LINK),
        ("ferry", SELF, "", "https://coast.example/news/ferry"),
        ("#ferry", SELF, "", "https://coast.example/news/feed#ferry"),
        ("//coast.example/ferry", SELF, "", LINK),
        ("ferry", f'<link href="/"/>{SELF}', "", LINK),
        ("ferry", SELF, 'xml:base="/2026/"', "https://coast.example/2026/ferry"),
        ("/go?to=https://a.example", SELF, "", "https://coast.example/go?to=https://a.example"),
    ],
)
def test_a_relative_link_becomes_absolute(tmp_path, link, about, base, url):
    assert articles(tmp_path, atom(f'<title>A</title><link href="{link}"/>', about, base))[0]["url"] == url


def linked_to_itself(path, link=LINK):
    own = f'<link xmlns="http://www.w3.org/2005/Atom" rel="self" href="{path}"/>'
    return rss(entry("101", TITLE, more=f"<link>{link}</link>"), about=own)


@pytest.mark.parametrize(
    ("path", "secret"),
    [
        ("https://coast.example/feeds/%s/all.xml", "k9f3a7c2e1b84d60"),
        ("https://coast.example/rss/%s.rss", "550e8400-e29b-41d4-a716-446655440000"),
        ("https://coast.example/%s", "QxZtWbKpLmNvRs"),
        ("https://coast.example/private/%s/rss", "correct-horse"),
        ("/feeds/%s/all.xml", "k9f3a7c2e1b84d60"),
    ],
)
def test_a_secret_in_the_feeds_own_path_is_in_no_field(tmp_path, path, secret):
    first, other = articles(tmp_path, linked_to_itself(path % secret), linked_to_itself(path % secret[::-1]))
    assert secret not in json.dumps(first)
    assert (first["url"], first["doc_id"] == other["doc_id"]) == (LINK, False)


def test_a_link_that_holds_the_feeds_key_is_left_out_but_not_one_with_its_name(tmp_path):
    found = articles(
        tmp_path,
        *(
            linked_to_itself(f"https://coast.example/{part}/rss", f"https://coast.example/{part}/ferry")
            for part in ("formula1racing", "k9f3a7c2e1b84d60")
        ),
    )
    assert [each.get("url") for each in found] == ["https://coast.example/formula1racing/ferry", None]


@pytest.mark.parametrize(
    "path", ["/feed/", "/news/world/rss2.xml", "/2026/topStories.atom", "/tag/caf%C3%A9"]
)
def test_a_public_feeds_doc_ids_stay_readable(tmp_path, path):
    (article,) = articles(tmp_path, linked_to_itself(f"https://coast.example{path}"))
    assert article["doc_id"] == f"https://coast.example{path} 101"


def test_an_entry_dated_years_ahead_has_no_time_and_keeps_its_place(tmp_path):
    days = {"C": "2026-03-03", "B": "2096-03-02", "A": "2026-03-01"}
    found = articles(tmp_path, rss(*(entry(title, title, time=day) for title, day in days.items())))
    assert [(each["title"], "time" in each) for each in found] == [("A", True), ("B", False), ("C", True)]


def test_an_appeal_to_subscribe_is_not_part_of_an_entry(tmp_path):
    body = (
        f"<p>{BODY}</p><p>This post is for paying subscribers only</p><p>Already have an account? Sign in</p>"
    )
    assert articles(tmp_path, rss(entry("1", TITLE, body)))[0]["sentences"] == [TITLE, DIED, HELD]
