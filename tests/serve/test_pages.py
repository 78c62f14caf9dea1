"""A reader's jobs on the front page of `serve`, in headless Chromium."""

import random
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.novelty.test_developments import CAPTAIN, MORE, TWELVE
from tests.rig.basics import write_events
from tests.rig.page_layout import OVERFLOWING, PHONE, TOO_SMALL_FOR_A_FINGER
from tests.rig.serving import Machine
from tests.rig.streams import invented_name, sentence
from tests.rig.web import Site

NOW = datetime.now(UTC).replace(microsecond=0)
RANDOM = random.Random(0)
NAMES = [invented_name(RANDOM) for _ in range(600)]
HERE = {"locale": "en-GB", "timezone_id": "UTC"}


def article(outlet, days_ago, body):
    time, url = (NOW - timedelta(days=days_ago)).isoformat(), f"https://{outlet.lower()}.example/{days_ago}"
    return {
        "topic": "ferry",
        "source": outlet,
        "url": url,
        "time": time,
        "title": "Ferry capsizes",
        "body": body,
    }


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    copied = f"{TWELVE} {CAPTAIN} Divers searched the wreck until dark."
    events = [{"topic": name, "text": f"{name} closed the harbour after the storm."} for name in NAMES]
    events += [
        article("Wire", 7, copied),
        article("Post", 6, copied),
        article("Radio", 5, "The ferry was overloaded."),
    ]
    with closing(Machine(tmp_path_factory.mktemp("pages"))) as machine, closing(Site()) as site:
        yield machine.start(
            write_events(machine.folder / "news.jsonl", events), f"{site.url}/<gone>"
        ).settled(3)


def section(page, title):
    return page.locator("section").filter(has=page.get_by_role("heading", name=title))


def test_a_story_is_found_by_a_name_among_600(open_page, served):
    page = open_page(served.api + "/")
    page.get_by_role("searchbox").fill(NAMES[0].upper())
    page.keyboard.press("Enter")
    expect(page.locator("h2")).to_have_text([f"{NAMES[0]} closed the harbour after the storm."])
    expect(page.get_by_role("link", name="developments")).to_have_attribute(
        "href", f"developments.atom?q={NAMES[0].upper()}"
    )
    page.locator("h2 a").click()
    page.get_by_role("link", name="All stories").click()
    expect(page.locator("h2 a")).to_be_focused()
    page.get_by_role("searchbox").fill('zeppelin "AND(')
    page.keyboard.press("Enter")
    expect(page.locator("main")).to_contain_text("No story has those words.")
    page.get_by_role("searchbox").fill("")
    expect(page.locator("h2")).to_have_count(20)


def test_more_stories_lead_to_the_end_with_the_focus_on_the_first_of_each_lot(open_page, served):
    page = open_page(served.api + "/")
    links, more = page.locator("h2 a"), page.get_by_role("button", name="More stories")
    for shown in range(20, 601, 20):
        more.press("Enter")
        expect(links.nth(shown)).to_be_focused()
    expect(more).to_be_hidden()
    assert len(set(links.evaluate_all("links => links.map((a) => a.href)"))) == 601


def test_old_articles_have_their_own_age_and_dates_and_their_copies_are_folded(open_page, served):
    def day(days_ago):
        return f"{(date := NOW - timedelta(days=days_ago)).day} {date:%b}"

    page = open_page(served.api + "/#q=ferry", **HERE, **PHONE)
    expect(page.locator(".stories > li")).to_contain_text("5 days ago")
    page.locator("h2 a").click()
    credit = section(page, "Latest development").locator(".about")
    expect(credit).to_contain_text(f"Wire{day(7)}")
    expect(credit).to_contain_text("also Post")
    reports = section(page, "Who reported it")
    expect(reports.locator(".about:visible")).to_contain_text([f"Wire{day(7)}", f"Radio{day(5)}"])
    expect(reports.get_by_role("link")).to_have_count(2)
    reports.get_by_text("1 copy of it").click()
    expect(reports.locator("details .about")).to_contain_text("added nothing")
    expect(reports.locator("details a")).to_have_attribute("href", "https://post.example/6")
    assert page.evaluate(TOO_SMALL_FOR_A_FINGER) == page.evaluate(OVERFLOWING) == []


def test_the_feeds_page_has_each_ones_success_error_and_share(open_page, served):
    page = open_page(served.api + "/", **PHONE)
    page.get_by_role("link", name="Feeds").click()
    failing, good = page.locator(".feeds > li").first, page.locator(".feeds > li").last
    expect(failing).to_contain_text(
        "/<gone>No success yetError: the server answered 404 Not Found. Next try in"
    )
    expect(good).to_contain_text("99% new text")
    expect(good).to_contain_text("Last success")
    assert page.evaluate(TOO_SMALL_FOR_A_FINGER) == page.evaluate(OVERFLOWING) == []


def test_what_was_missed_stays_until_it_is_read_and_a_restart_is_only_a_pause(open_page, machine):
    events = [{"topic": "ferry", "text": TWELVE}]
    serve = machine.start(path := write_events(machine.folder / "news.jsonl", events), every=1).settled()
    page = open_page(serve.api + "/#topic=ferry", **PHONE)
    expect(section(page, "The story so far")).to_contain_text(TWELVE)
    page.get_by_role("link", name="All stories").click()
    serve.kill()
    expect(page.get_by_role("status")).to_contain_text("Reconnecting…")
    later = [MORE, *(sentence(RANDOM).replace("Police", name) for name in NAMES[:40])]
    machine.start(write_events(path, events + [{"topic": "ferry", "text": text} for text in later]))
    expect(page.locator(".unread")).to_contain_text("new since you last looked")
    expect(page.get_by_role("status")).to_have_text("")

    page.locator("h2 a").click()
    missed = section(page, "Since you last looked").locator(".sentence.new")
    expect(missed.filter(has_text=MORE)).to_have_count(1)
    texts = missed.all_text_contents()
    page.mouse.wheel(0, 50)
    page.reload()
    expect(missed).to_have_text(texts)
    page.go_back()
    page.locator("h2 a").click()
    expect(missed).to_have_text(texts)

    page.keyboard.press("End")
    expect(page.get_by_role("button", name="Read", exact=True)).to_be_attached()
    page.reload()
    expect(section(page, "Since you last looked")).to_contain_text("Nothing new.")
    expect(page.locator(".new").or_(page.get_by_text("New", exact=True))).to_have_count(0)
