"""The reading view of long stories, and of many."""

import random

import pytest
from playwright.sync_api import expect

from tests.report.test_reading_view import FIRST, OTHER, expect_arrival_at, settle, write_page
from tests.rig.page_layout import OVERFLOWING, PHONE, TOO_SMALL_FOR_A_FINGER
from tests.rig.streams import invented_name

NEWS = [1, 153, 300]  # of the first topic's 360 sentences; all the others are copies of its first


@pytest.fixture(scope="module")
def sparse(tmp_path_factory):
    later = "Police arrested the captain on suspicion of negligence.", "Divers recovered the ship's logbook."
    news = dict(zip(NEWS[1:], later, strict=True))
    lines = [news.get(n, FIRST) for n in range(1, 361)]
    events = [
        {"topic": "ferry", "doc_id": f"a{n // 3}", "index": n % 3, "text": text}
        for n, text in enumerate(lines)
    ]
    names = ["Zürich jam", *(f"dam {number}" for number in range(28))]
    events += [
        {"topic": name, "text": text, "url": "https://a.example/"}
        for name in names
        for text in (OTHER, OTHER)
    ]
    return write_page(tmp_path_factory.mktemp("sparse"), events)[0]


def click_bar(page, bar):
    chart = page.locator("#t1 svg")
    page.locator("#t1 h2").scroll_into_view_if_needed()
    chart.click(position={"x": chart.bounding_box()["width"] * (bar + 0.5) / 120, "y": 20})


def top_of(page, selector):
    settle(page)
    return page.locator(selector).bounding_box()["y"]


def test_a_bar_shows_its_one_new_sentence_among_repeats_and_lands_on_it(visit, sparse):
    page = visit(sparse)
    green = page.locator("#t1 .bars-new").get_attribute("d")
    assert [int(float(bar.split()[0])) for bar in green.split("M")[1:]] == [(n - 1) // 3 for n in NEWS]
    click_bar(page, 50)
    expect_arrival_at(page, "#s153")
    click_bar(page, 60)
    expect_arrival_at(page, "#s181")
    page.keyboard.press("n")
    for bar, number in [(60, 153), (90, 300), (119, 300)]:
        click_bar(page, bar)
        expect_arrival_at(page, f"#s{number}")


def test_news_that_the_threshold_hides_claims_no_source(visit, tmp_path):
    texts = [
        FIRST,
        "Divers found the ferry wreck near Ostrel after a long search.",
        FIRST.replace("Twelve", "31"),
        FIRST,
    ]
    path, outputs = write_page(tmp_path, [{"topic": "t", "text": text} for text in texts])
    assert [(each["kind"], bool(each["closest"])) for each in outputs[1:]] == [
        ("new", True),
        ("update", True),
        ("repeat", True),
    ]
    page = visit(path)
    page.get_by_label("New above").press("End")
    assert page.locator(".verdict b").all_text_contents() == ["Not new", "Not new", "Not new", "Repeat"]
    labels = "links => links.map((a) => [a.parentElement.id, getComputedStyle(a, '::before').content])"
    assert page.locator(".closest").evaluate_all(labels) == [["s4", '"Repeats"']]
    expect(page.locator("#s3 .earlier blockquote")).to_have_text(FIRST)


def test_the_list_says_how_many_topics_there_are_and_finds_one(visit, sparse):
    page = visit(sparse)
    listed, said = page.locator("nav li:visible"), page.locator("nav strong")
    expect(said).to_have_text("12 of 30 topics")
    page.get_by_role("button", name="Show all 30").click()
    expect(listed).to_have_count(30)
    page.keyboard.press("f")
    page.keyboard.type("JAM zurich")  # with keys that are shortcuts elsewhere
    expect(said).to_have_text("1 of 30 topics")
    page.keyboard.press("Enter")
    expect_arrival_at(page, "#t2")
    expect(visit(sparse, java_script_enabled=False).locator("nav li:visible")).to_have_count(30)


def test_inside_a_story_the_bar_names_it_and_leads_out(visit, sparse):
    page = visit(sparse)
    where = page.locator("#where")
    expect(where).to_be_hidden()
    for link, target in [("Latest", "#s300"), ("Start", "#t1"), ("All topics", "#topics")]:
        page.evaluate("location.hash = 's200'")
        expect(where.locator("bdi")).to_have_text("ferry")
        settle(page)
        box = where.get_by_role("link", name=link).bounding_box()
        page.mouse.click(box["x"] + 5, box["y"] + 5)  # a locator would scroll to it first
        expect_arrival_at(page, target)
    expect(where).to_be_hidden()
    page.go_back()
    expect(page.locator("#s200")).to_be_in_viewport()


def test_j_goes_on_from_where_the_page_was_scrolled_to(visit, sparse):
    page = visit(sparse, "#s5")
    expect_arrival_at(page, "#s5")
    for _ in range(2):
        page.locator("#s250").evaluate("element => element.scrollIntoView()")
        settle(page)
    page.keyboard.press("j")
    expect_arrival_at(page, "#s250")
    page.keyboard.press("j")
    expect_arrival_at(page, "#s251")


def test_a_reload_keeps_the_place_and_the_settings(visit, sparse):
    page = visit(sparse, "#s5")
    page.get_by_label("New above").fill("0.3")
    settle(page)
    page.locator("#s250").evaluate("element => element.scrollIntoView()")
    place = top_of(page, "#s250")
    page.reload()
    expect(page.get_by_label("New above")).to_have_value("0.3")
    assert top_of(page, "#s250") == pytest.approx(place, abs=3)
    page.keyboard.press("n")
    page.reload()
    expect(page.get_by_role("switch")).to_be_checked()


def test_tab_in_the_bar_leaves_the_text_where_it_is(visit, sparse):
    page = visit(sparse, "#s200")
    place = top_of(page, "#s200")
    page.keyboard.press("t")
    for key in ["Shift+Tab", "Tab", "Tab", "Tab", "Tab"]:
        page.keyboard.press(key)
        expect(page.locator("#controls :focus")).to_have_count(1)
        assert top_of(page, "#s200") == place, key
    page.keyboard.press("Tab")
    expect(page.locator(".sentence:focus")).to_be_in_viewport()
    assert top_of(page, "#s200") == place


def test_back_returns_to_the_place_in_the_list_and_the_last_topic_is_not_misnamed(visit, sparse):
    page = visit(sparse, viewport={"width": 400, "height": 800})
    page.get_by_role("button", name="Show all 30").click()
    (link := page.locator("nav li a").last).click()
    expect_arrival_at(page, "#t30")
    expect(page.locator("#where bdi")).to_have_text("dam 27")
    page.go_back()
    expect(link).to_be_focused()
    expect(link).to_be_in_viewport()


@pytest.mark.parametrize("fragment", ["", "#s200", "#t3"])
def test_everything_can_be_pressed_with_a_finger(visit, sparse, fragment):
    page = visit(sparse, fragment, **PHONE)
    settle(page)
    assert page.evaluate(TOO_SMALL_FOR_A_FINGER) == page.evaluate(OVERFLOWING) == []


def test_the_place_outlasts_a_turn_of_the_phone(visit, sparse):
    page = visit(sparse, **PHONE)
    for _ in range(2):
        page.locator("#s250").evaluate("element => element.scrollIntoView()")
        place = top_of(page, "#s250")
    page.set_viewport_size({"width": 700, "height": 320})
    assert -20 < top_of(page, "#s250") < 100
    page.set_viewport_size(PHONE["viewport"])
    assert top_of(page, "#s250") == pytest.approx(place, abs=3)


@pytest.mark.parametrize("only_new", [False, True])
def test_the_place_outlasts_a_threshold_that_hides_everything(visit, tmp_path, only_new):
    rng = random.Random(0)
    events = [
        {
            "topic": str(number // 40),
            "doc_id": str(number // 40),
            "index": number % 40,
            "text": " ".join(invented_name(rng) for _ in range(30)) + ".",
        }
        for number in range(800)
    ]
    page, sentence = visit(write_page(tmp_path, events)[0]), "#s755"
    page.get_by_role("switch").set_checked(only_new)
    for _ in range(2):
        page.locator(sentence).evaluate("element => element.scrollIntoView()")
        place = top_of(page, sentence)
    in_sight = "document.elementFromPoint(700, 200).closest('.sentence').id"
    before = page.evaluate(in_sight)
    page.keyboard.press("t")
    page.keyboard.press("End")
    settle(page)
    page.get_by_role("button", name="Reset").press("Enter")
    assert top_of(page, sentence) == pytest.approx(place, abs=3)
    assert page.evaluate(in_sight) == before


@pytest.mark.parametrize(("fragment", "name"), [("#t5", "dam 2"), ("#s369", "dam 3"), ("#t1", "ferry")])
def test_after_a_jump_the_bar_names_the_story_that_was_jumped_to(visit, sparse, fragment, name):
    page = visit(sparse, "#s200")
    page.evaluate("fragment => location.hash = fragment", fragment)
    expect_arrival_at(page, fragment)
    expect(page.locator("#where bdi")).to_have_text(name)
    expect(page.locator("#to-latest")).to_be_visible()


def test_the_filter_reads_all_the_text_and_any_apostrophe_and_times_are_in_words(visit, tmp_path):
    events = [
        {"topic": "storm", "text": FIRST, "time": 1772357400},
        {"topic": "storm", "text": "Mayor O’Hara closed the harbour."},
        {"topic": "O'Hara resigns", "text": OTHER},
        {"topic": "other", "text": OTHER},
    ]
    page = visit(write_page(tmp_path, events)[0])
    for typed, found in [("o'hara", ["O'Hara resigns", "storm"]), ("O’Hara harbour", ["storm"])]:
        page.locator("#filter").fill(typed)
        expect(page.locator("nav li:visible bdi")).to_have_text(found)
    expect(page.locator("#t1 article > header").first).to_have_text("1 Mar 2026, 09:30 UTC")


def test_latest_passes_over_junk(visit, tmp_path):
    body = "Divers recovered nine more bodies on Monday. Photo by Jan Holm. Subscribe to our newsletter."
    events = [{"topic": "t", "doc_id": str(n), "text": FIRST} for n in range(40)] + [
        {"topic": "t", "body": body}
    ]
    page = visit(write_page(tmp_path, events)[0], "#s20")
    expect(page.locator("#to-latest")).to_have_attribute("href", "#s41")


def test_a_last_forget_leaves_a_mark(visit, tmp_path):
    events = [{"topic": "a", "text": FIRST}, {"topic": "b", "text": FIRST}, {"topic": "a", "op": "forget"}]
    page = visit(write_page(tmp_path, events)[0])
    expect(page.locator("#t1 > :last-child")).to_have_text("The topic was forgotten here.")
    expect(page.locator(".forgotten")).to_have_count(1)
