"""The front page in headless Chromium, served by real workers."""

import re
import signal
from base64 import b64encode
from contextlib import closing
from hashlib import sha256

import pytest
from playwright.sync_api import expect

from newsieve.api.front_page.page import front_page
from tests.novelty.test_developments import CAPTAIN, MORE, TWELVE, told
from tests.rig.basics import free_port, start
from tests.rig.deployment import Deployment
from tests.rig.outputs import change, scored
from tests.rig.page_layout import OVERFLOWING, PHONE, TOO_SMALL_FOR_A_FINGER
from tests.rig.streams import article_stream

CURSORS = "localStorage.getItem('newsieve-cursors')"


@pytest.fixture(scope="module")
def served(kafka, tmp_path_factory):
    with closing(Deployment(kafka, tmp_path_factory.mktemp("front"), session_seconds=30)) as deployment:
        deployment.start_worker(api_port=free_port()).ready()
        yield deployment


def publish(deployment, events, topic=None):
    deployment.publish([event | {"topic": topic} if topic else event for event in events])
    deployment.drain()


def section(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", name=title))


def test_the_demo_serves_its_stories_the_liveliest_first(open_page):
    with start("demo", "--keep") as process:
        try:
            page = open_page(
                next(line for line in process.stdout if line.startswith("Front page:")).split()[-1]
            )
            expect(page.locator("h2")).to_have_count(3)
            first = page.locator(".stories > li").first
            expect(first.locator("h2")).to_have_text("Landslide traps climbers on Kessel Pass")
            expect(first.locator(".sources")).to_have_text("Coastal Wire, Valley Post, Northern Radio")
            expect(first.locator(".verdict")).to_have_text(["Update"])
            first.get_by_role("link", name="Landslide").click()
            so_far = section(page, "The story so far")
            expect(so_far.locator(".changes")).to_have_text("climbers: twelve → 19")
            expect(so_far).not_to_contain_text("trapping twelve")
            expect(page).to_have_title("Landslide traps climbers on Kessel Pass")
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (0, "")


def test_a_change_says_what_it_counts_as_text(open_page):
    """The worker is played by hand. The last change is an older worker's."""
    odd = "<img src=x> " + "Llanfair" * 10
    changes = [
        change("12", "31", "people killed"),
        change("2", "5", odd),
        change("1", "3"),
        {"from": "6", "to": "7"},
    ]
    update = scored(1, MORE, kind="update", changes=changes)
    story = {"topic": "ferry", "sentences": 2, "cursor": "c", "first_time": None, "last_time": None}
    news = {"sentences": [update], "next": "c", "left_out": 0}
    html, policy = front_page()
    address = f"http://127.0.0.1:{free_port()}/"
    replies = {
        address: {"body": html, "content_type": "text/html", "headers": {"Content-Security-Policy": policy}},
        f"{address}v1/topics/ferry": {"json": story},
        f"{address}v1/topics/ferry/new": {"json": news},
        f"{address}v1/topics/ferry/articles": {"json": {"articles": [], "next": None}},
        f"{address}v1/feeds": {"json": {"feeds": []}},
    }
    page = open_page(f"{address}#topic=ferry", replies, **PHONE)
    wanted = ["people killed: 12 → 31", f"{odd}: 2 → 5", "1 → 3", "6 → 7"]
    expect(page.locator(".changes li")).to_have_text(wanted)
    assert page.evaluate(OVERFLOWING) == []


def test_it_keeps_the_readers_place_and_refreshes_by_itself(open_page, served):
    publish(served, told(("Wire", TWELVE), ("Post", TWELVE)), "reader-1/ferry & co?")
    page = open_page(served.workers[0].api + "/")
    item = page.locator(".stories > li").filter(has_text="reader-1/ferry & co?")
    expect(item).to_contain_text("Wire, Post")
    item.get_by_role("link").click()
    expect(section(page, "The story so far").locator(".sentence p")).to_have_text([TWELVE])
    expect(section(page, "Since you last looked")).to_have_count(0)
    publish(served, told(("Wire", CAPTAIN)), "reader-1/ferry & co?")
    expect(section(page, "Just in").locator(".sentence p")).to_have_text([CAPTAIN])

    page.get_by_role("link", name="All stories").click()
    expect(item).to_contain_text("Nothing new since you last looked")
    expect(item.get_by_role("link")).to_be_focused()
    publish(served, told(("Post", MORE)), "reader-1/ferry & co?")
    expect(item).to_contain_text("1 new since you last looked")
    expect(item.get_by_role("link")).to_be_focused()
    page.reload()
    item.get_by_role("link").click()
    missed = section(page, "Since you last looked")
    expect(missed.locator(".sentence p")).to_have_text([MORE])
    assert [missed.locator(tag).inner_text() for tag in ("del", "ins")] == ["twelve", "31"]
    page.get_by_role("button", name="Mark as read").click()
    page.reload()
    expect(missed).to_contain_text("Nothing new.")
    expect(section(open_page(page.url), "The story so far")).to_be_visible()

    publish(served, [{"op": "forget"}], "reader-1/ferry & co?")
    expect(page.locator("h1:visible")).to_have_text("No such story")
    expect(page.locator(".sentence")).to_have_count(0)


def test_a_long_story_opens_out_and_an_absorbed_one_leads_on(open_page, served):
    served.publish(article_stream(1, 400), to=served.names.articles)
    served.drain(articles=True)
    api, topics = (
        served.workers[0].api,
        served.workers[0].read("/v1/topics?prefix=story-&limit=500")[1]["topics"],
    )
    absorbed = next(each for each in topics if each["merged_into"])
    page = open_page(f"{api}/#topic={absorbed['topic']}")
    page.get_by_role("link", name="Read on there").click()
    expect(page).to_have_url(re.compile(absorbed["merged_into"]))

    longest = max(topics, key=lambda each: each["novel_sentences"])
    page.goto(f"{api}/#topic={longest['topic']}")
    page.get_by_role("button", name="Show everything").click()
    expect(section(page, "The story so far").locator(".sentence")).to_have_count(longest["novel_sentences"])
    page.mouse.wheel(0, 100_000)
    cursors = page.evaluate(CURSORS)
    served.publish([{"topic": longest["topic"], "text": CAPTAIN}])
    page.get_by_role("button", name="Just in").wait_for()
    assert page.evaluate(CURSORS) == cursors
    page.get_by_role("button", name="Just in").click()
    expect(page.get_by_role("button", name="Just in")).to_be_hidden()
    assert page.evaluate(CURSORS) != cursors

    page.goto(f"{api}/#")
    expect(page.locator(".stories > li")).to_have_count(20)
    page.get_by_role("button", name="More stories").click()
    expect(page.locator(".stories > li").nth(20)).to_be_visible()
    expect(page.locator(f"h2 a[href$='{absorbed['topic']}']")).to_have_count(0)


def test_a_retracted_article_leaves_a_story_that_is_open(open_page, served):
    events = told(("wire", TWELVE), ("post", CAPTAIN))
    publish(served, [each | {"doc_id": each["source"]} for each in events], "taken back")
    page = open_page(f"{served.workers[0].api}/#topic=taken back")
    expect(section(page, "The story so far")).to_contain_text(CAPTAIN)
    publish(served, [{"op": "retract", "doc_id": "post"}], "taken back")
    expect(page.locator("main")).not_to_contain_text(CAPTAIN)
    expect(section(page, "The story so far")).to_contain_text(TWELVE)


def test_other_peoples_text_stays_text_and_fits_a_phone(open_page, served):
    markup = "<img src=x onerror=\"document.title = 'ran'\"> \u202e" + "Llanfair" * 20
    urls = [
        "javascript:document.title='ran'",
        " HTTPS://news.example/a b",
        "data:text/html,x",
        "//x.example",
        "http://",
    ]
    texts = [
        f"Hail fell on Varn {markup}",
        TWELVE,
        CAPTAIN,
        "Divers found the wreck.",
        "Parliament opened an inquiry.",
    ]
    events = [
        {"text": text, "url": url, "source": markup, "time": markup}
        for text, url in zip(texts, urls, strict=True)
    ]
    publish(served, [*events, events[0] | {"source": "__proto__"}], markup)
    page = open_page(served.workers[0].api + "/?prefix=%3Cimg", **PHONE)
    expect(link := page.locator("h2 a")).to_contain_text("Hail fell")
    assert page.evaluate(TOO_SMALL_FOR_A_FINGER) == page.evaluate(OVERFLOWING) == []
    link.tap()
    shown = section(page, "The story so far").locator(".sentence p")
    expect(shown).to_have_text([text.replace("\u202e", "[U+202E]") for text in texts])
    assert page.evaluate(TOO_SMALL_FOR_A_FINGER) == page.evaluate(OVERFLOWING) == []
    assert page.locator("main a").evaluate_all("links => links.map((a) => a.getAttribute('href'))") == [
        "#",
        "https://news.example/a%20b",
    ]
    assert (page.locator("img").count(), page.title()[:4]) == (0, "Hail")


def test_it_asks_for_the_token_and_says_when_the_worker_is_away(open_page, deployment):
    settings = {"api_port": free_port(), "api_token": "sesame"}
    worker = deployment.start_worker(**settings).ready()
    page = open_page(worker.api + "/")
    status, token = page.get_by_role("status"), page.get_by_label("token")
    for given, said in [("barley", "That token was not accepted."), ("sesame", "")]:
        token.fill(given)
        token.press("Enter")
        expect(status).to_have_text(said)
    expect(page.locator("main")).to_contain_text("No stories yet")
    publish(deployment, told(("Wire", TWELVE)))
    page.reload()
    expect(page.locator("h2")).to_have_text(TWELVE)
    worker.kill()
    expect(status).to_contain_text("Reconnecting…")
    expect(page.locator("h2")).to_have_text(TWELVE)
    deployment.start_worker(**settings).ready()
    expect(status).to_have_text("")


def test_it_works_where_storage_is_forbidden_or_holds_nonsense(open_page, served):
    publish(served, told(("Wire", TWELVE)), "storage")
    page = open_page(served.workers[0].api + "/#topic=storage")
    for script in [
        """localStorage.setItem("newsieve-cursors", '[["storage", "nonsense"], 7]')""",
        """Object.defineProperty(window, "localStorage", {get() { throw new Error() }})""",
    ]:
        page.add_init_script(script)
        page.reload()
        expect(section(page, "The story so far").locator(".sentence p")).to_have_text([TWELVE])


def test_its_policy_allows_only_its_own_script_and_worker():
    page, policy = front_page()
    assert not re.search(r"(src|href)=\"(https?:)?//", page)
    (script,) = re.findall(r"<script[^>]*>(.*?)</script>", page, re.DOTALL)
    own = f"script-src 'sha256-{b64encode(sha256(script.encode()).digest()).decode()}'"
    assert {"default-src 'none'", own, "connect-src 'self'", "frame-ancestors 'none'"} <= set(
        policy.split("; ")
    )
