"""Saved article pages."""

import pytest

from tests.rig.sources import articles, refusal

TITLE, URL = "Ferry sinks off Tromsø", "https://coast.example/news/ferry"
SENTENCES = [
    "A ferry sank in a storm on Tuesday with more than sixty people on board, the coast guard said.",
    "Twelve of them died, and divers were still searching the wreck for four others at nightfall.",
    "The search",
    "A café on the quay took in the survivors, who were given blankets and soup until buses came.",
    "The captain was held for questioning, and the owner has taken its other two ships out of service.",
]
PUBLISHED = '<meta property="article:published_time" content="2025-03-04T10:00:00+01:00">'
CANONICAL = f'<link rel="canonical" href="{URL}">'
PAGE = f"""<!DOCTYPE html>
<html lang="en-GB"><head><meta charset="utf-8"><title>{TITLE} | Coast News</title>
<meta property="og:site_name" content="Coast News">{CANONICAL}{PUBLISHED}
<script>
{{"title": "Not an event"}}
</script></head>
<body><nav><a href="/">Home</a> <a href="/sport">Sport</a></nav>
<article><h1>{TITLE}</h1>
<figure><img src="a.jpg"><figcaption>A lifeboat at the quay on Tuesday evening.</figcaption></figure>
<p>{SENTENCES[0]}
{SENTENCES[1]}</p><h2>{SENTENCES[2]}</h2><p>{SENTENCES[3]}</p><p>{SENTENCES[4]}</p></article>
<div id="comments"><p>I took that ferry every week for years and never felt safe on it.</p></div>
<footer>All rights reserved.</footer></body></html>"""


def test_a_page_gives_its_article_and_nothing_around_it(tmp_path):
    (article,) = articles(tmp_path, PAGE)
    del article["body"]
    assert article == {
        "doc_id": URL,
        "title": TITLE,
        "time": "2025-03-04T09:00:00Z",
        "lang": "en-GB",
        "source": "Coast News",
        "outlet": "coast.example",
        "url": URL,
        "sentences": [TITLE, *SENTENCES],
    }


SAVED = {
    "by a browser": "\ufeff<!-- saved from url=(0032) -->\r\n" + PAGE.replace("\n", "\r\n"),
    "minified": PAGE.replace("\n", " ").removesuffix("</body></html>"),
    "windows-1252": PAGE.replace("utf-8", "windows-1252").encode("cp1252"),
    "utf-16": PAGE.encode("utf-16"),
    "no charset": PAGE.replace('<meta charset="utf-8">', ""),
    "linked data": PAGE.replace(
        PUBLISHED,
        '<script type="application/ld+json">{"@type": "NewsArticle", '
        '"datePublished": "2025-03-04T09:00:00Z"}</script>',
    ),
    "language in meta": PAGE.replace(
        ' lang="en-GB"><head>', '><head><meta http-equiv="Content-Language" content="en-GB">'
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_page_reads_the_same_however_it_was_saved(tmp_path, form):
    assert articles(tmp_path, SAVED[form]) == articles(tmp_path, PAGE)


def test_an_edited_page_keeps_its_doc_id(tmp_path):
    first, edited = articles(tmp_path, PAGE, PAGE.replace("Twelve", "Thirty"))
    assert (edited["doc_id"], edited["body"] == first["body"]) == (first["doc_id"], False)


@pytest.mark.parametrize("canonical", ["", CANONICAL.replace("news/ferry", "")], ids=["none", "front page"])
def test_a_page_with_no_address_of_its_own_is_named_by_its_text(tmp_path, canonical):
    page = PAGE.replace(CANONICAL, canonical)
    found = articles(tmp_path, page, page.replace("Sport", "Weather"), page.replace("Twelve", "Thirty"))
    assert found[0]["doc_id"] == found[1]["doc_id"] != found[2]["doc_id"]


def test_a_year_in_the_footer_is_not_the_date(tmp_path):
    (article,) = articles(tmp_path, PAGE.replace(PUBLISHED, "").replace("All rights", "© 2019. All rights"))
    assert "time" not in article


REFUSED = {
    "no article": "<html><body><noscript>Enable JavaScript to run this app.</noscript></body></html>",
    "save the file as UTF-8": PAGE.replace('<meta charset="utf-8">', "")
    .replace(" the ", " эти слова ")
    .replace("ø", "")
    .replace("é", "")
    .encode("cp1251"),
    "asks for consent": "<html><body><div class='cookie-wall'><p>We use cookies to run our site.</p>"
    "<p>You can change your choice at any time, at the foot of each page.</p></div></body></html>",
    "web archive": f"From: <Saved>\nContent-Type: multipart/related;\n\n--x\n{PAGE.replace('=', '=3D')}",
}


@pytest.mark.parametrize("said", REFUSED)
def test_an_unusable_page_says_why(tmp_path, said):
    assert said in refusal(tmp_path, REFUSED[said])


OFFER = "<p>The Harbour plan costs £3 a month, and comes with puzzles, podcasts and a canvas bag.</p>"
GATES = {
    "box": f'<div class="reg-wall"><h3>Enjoying this?</h3><p>Subscribe now to keep reading.</p>{OFFER}</div>',
    "box with a button": f"<div><p>You have no free articles left.</p>{OFFER}<button>Go</button></div>",
    "no box": f"<p>This article is only available to our subscribers.</p>{OFFER}",
    "plain box": f"<div><p>It seems that you use an ad blocker.</p>{OFFER}</div>",
    "dialog": f'<div role="dialog"><h1>Before you go on</h1>{OFFER}</div>',
    "consent": f'<section id="cmp-box">{OFFER}<p>We and our 81 partners use cookies.</p></section>',
    "german": f'<div class="abo"><p>Sie sind bereits Abonnent? Hier anmelden.</p>{OFFER}</div>',
    "embed": "<p>We need your consent to load this video.</p>",
    "german embed": "<p>Wir brauchen Ihre Einwilligung, um das Video zu laden.</p>",
    "french embed": "<p>Pour afficher ce contenu, il faut autoriser les cookies publicitaires.</p>",
    "french": f"<p>La suite de cet article est réservée aux abonnés.</p>{OFFER}",
}


@pytest.mark.parametrize("gate", GATES)
def test_a_paywall_or_a_consent_notice_is_not_the_article(tmp_path, gate):
    (article,) = articles(tmp_path, PAGE.replace("</article>", f"{GATES[gate]}</article>"))
    assert article["sentences"] == [TITLE, *SENTENCES]


@pytest.mark.parametrize(
    "text",
    [
        "The owner said that subscribers who sign in to keep reading will be told of its cookies.",
        "“We use cookies to track you,” the owner's site told those who looked for their relatives.",
        "Subscribers to its newsletter were already members of a group that sued the owner.",
    ],
)
def test_news_of_such_things_stays_even_behind_a_paywall(tmp_path, text):
    behind = f'<div class="paywall"><p>{text}</p><p>Already a subscriber? Log in.</p></div></article>'
    assert articles(tmp_path, PAGE.replace("</article>", behind))[0]["sentences"] == [TITLE, *SENTENCES, text]


def test_a_stray_byte_costs_a_page_one_character(tmp_path):
    (article,) = articles(tmp_path, PAGE.encode().replace(b"Twelve", b"Twel\xffve"))
    assert article["sentences"] == [TITLE, *(each.replace("Twelve", "Twel\ufffdve") for each in SENTENCES)]


def test_a_templates_language_gives_way_to_the_articles(tmp_path):
    assert articles(tmp_path, PAGE.replace("en-GB", "nb"))[0]["lang"] == "en"


def test_an_article_in_a_dialog_stays_and_so_does_a_notice_that_it_quotes(tmp_path):
    notice = "We use cookies to give you the best of our site."
    page = PAGE.replace("</h1>", '</h1><div role="dialog">')
    page = page.replace("</article>", f"<blockquote><p>{notice}</p></blockquote></div></article>")
    assert articles(tmp_path, page)[0]["sentences"] == [TITLE, *SENTENCES, notice]
