"""`newsieve score --html`, as a reader meets it in headless Chromium."""

import random
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from newsieve.cli.demo import FEEDS
from newsieve.text.spans import term_spans
from tests.rig.basics import NEWSIEVE, ROOT, json_lines, newsieve, require, write_events
from tests.rig.page_layout import OVERFLOWING
from tests.rig.streams import article_stream, mixed_stream, sentence

STORY = ROOT / "tests/report/story.jsonl"

# With any model, a topic's first sentence scores 1 and an exact repeat 0.
FIRST = "Twelve people died when a ferry sank."
OTHER = "Divers found the wreck near Ostrel."


def write_page(folder, events, *options):
    """The page's path, and the outputs."""
    path = folder / "page.html"
    result = newsieve("score", write_events(folder / "events.jsonl", events), "--html", path, *options)
    assert (result.returncode, result.stderr) == (0, "")
    return path, json_lines(result.stdout)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("story"), json_lines(STORY.read_text()))


@pytest.fixture(scope="module")
def long_page(tmp_path_factory):
    """Sentences 1, 702 and 1403 are the same, so the last links to a repeat that is far from both ends."""
    rng = random.Random(1)
    filler = [f"{sentence(rng)} Case{number} followed." for number in range(2100)]
    texts = [FIRST, *filler[:700], FIRST, *filler[700:1400], FIRST, *filler[1400:]]
    events = [{"topic": "ferry", "doc_id": f"a{n // 3}", "text": text} for n, text in enumerate(texts)]
    events.append({"topic": "dam", "text": "A dam held."})
    return write_page(tmp_path_factory.mktemp("long"), events, "--threshold", "0")[0]


def texts(page, selector=".sentence"):
    return page.locator(f"{selector} > p").all_text_contents()


def expect_arrival_at(page, selector):
    """It has the focus, and stays on screen and clear of the controls once the layout has settled."""
    expect(page.locator(selector)).to_be_focused()
    settle(page)
    expect(page.locator(selector)).to_be_in_viewport()
    controls = page.locator("#controls").bounding_box()
    assert page.locator(selector).bounding_box()["y"] >= controls["y"] + controls["height"] - 1


def settle(page):
    page.evaluate("async () => { for (let n = 0; n < 10; n++) await new Promise(requestAnimationFrame) }")


@pytest.mark.parametrize("scripts", [True, False])
def test_the_page_says_what_the_scores_say(visit, story, scripts):
    path, outputs = story
    page = visit(path, java_script_enabled=scripts)
    novel = [output["text"] for output in outputs if output["novel"]]
    assert texts(page) == [output["text"] for output in outputs]
    assert texts(page, ".sentence.new") == novel
    assert page.locator("h3").all_text_contents() == list(dict.fromkeys(o["doc_id"] for o in outputs))
    assert page.locator("#s2 mark").all_text_contents() == ["Rescue", "helicopters", "grounded", "fog"]
    expect(page.locator("#total")).to_have_text(f"{len(novel)} of {len(outputs)} sentences new")
    expect(page.locator("#threshold")).to_be_visible(visible=scripts)
    page.locator("#s7 a").click()
    assert texts(page, ":target") == [outputs[6]["closest"]["text"]]


def test_the_slider_judges_again_and_resets_to_the_runs_threshold(visit, tmp_path):
    path, outputs = write_page(tmp_path, json_lines(STORY.read_text()), "--threshold", "0.4375")
    page = visit(path)
    slider = page.get_by_label("New above")

    def check(threshold):
        expect(slider).to_have_value(str(threshold))
        novel = [output["text"] for output in outputs if output["score"] > threshold]
        assert texts(page, ".sentence.new") == novel
        words = page.locator(".verdict b").all_text_contents()
        assert sum(word in ("New", "Update", "Denial") for word in words) == len(novel)
        expect(page.locator("#total")).to_have_text(f"{len(novel)} of 10 sentences new")
        expect(page.locator(".topic .tally")).to_have_text(f"{len(novel)} of 10 sentences new")
        assert page.locator(".bars-new").get_attribute("d").count("M") == len(novel)

    check(0.4375)
    for key, threshold in [("End", 1), ("Home", 0), ("ArrowRight", 0.01)]:
        slider.press(key)
        check(threshold)
    page.get_by_role("button", name="Reset").click()
    check(0.4375)


def test_only_what_is_new_hides_repeats_until_they_are_asked_for(visit, tmp_path):
    events = [
        {"topic": "ferry", "doc_id": "a", "body": f"{FIRST} {FIRST}"},
        {"topic": "ferry", "doc_id": "b", "body": FIRST},
    ]
    page = visit(write_page(tmp_path, events)[0])
    shown = page.locator(".sentence:visible")
    page.get_by_role("switch", name="Only what is new").check()
    expect(shown).to_have_count(1)
    expect(page.locator("h3:visible")).to_have_text(["a"])
    page.get_by_role("button", name="Show 1 repeat").click()
    expect(shown).to_have_count(2)
    page.get_by_role("button", name="Hide 1 repeat").click()
    expect(shown).to_have_count(1)
    page.get_by_role("switch").uncheck()
    expect(shown).to_have_count(3)


@pytest.mark.parametrize("width", [360, 1280])
def test_a_link_reaches_a_hidden_repeat_far_away_and_back_returns(visit, long_page, width):
    page = visit(long_page, "#s1403", viewport={"width": width, "height": 700})
    expect_arrival_at(page, "#s1403")
    page.keyboard.press("n")
    expect(page.locator("#s702")).to_be_hidden()
    page.locator("article:has(#s1403) button").click()
    page.locator("#s1403 a").first.click()
    expect_arrival_at(page, "#s702")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect_arrival_at(page, "#s1")
    page.go_back()
    expect_arrival_at(page, "#s702")
    expect(page.get_by_role("switch")).to_be_checked()


def test_the_reader_keeps_their_place_when_sentences_above_come_and_go(visit, long_page):
    page = visit(long_page, "#s1000")
    expect_arrival_at(page, "#s1000")
    page.evaluate("document.body.style.overflowAnchor = 'none'")  # as in browsers that do not anchor
    page.locator("#s1000").evaluate("element => { element.scrollIntoView(); scrollBy(0, 10) }")
    settle(page)
    place = page.locator("#s1000").bounding_box()["y"]
    page.keyboard.press("t")
    for key in ["End", "Home", "n"]:  # at 1, every sentence gains a line that says what it repeats
        page.keyboard.press(key)
        settle(page)
        assert page.locator("#s1000").bounding_box()["y"] == pytest.approx(place, abs=3), key


def test_the_keyboard_reaches_topics_the_chart_and_each_sentence(visit, long_page):
    page = visit(long_page)
    page.get_by_role("link", name="dam 1 of 1 sentence new").press("Enter")
    expect_arrival_at(page, "#t2")
    page.locator("#t2").get_by_role("link", name="All topics").press("Enter")
    expect_arrival_at(page, "#topics")

    chart = page.locator("#t1 svg")
    expect(page.locator("#t1 figcaption")).to_contain_text("every 18 sentences")
    for key in ["End", "ArrowLeft", "Enter"]:
        chart.press(key)
    expect_arrival_at(page, f"#s{115 * 18 + 1}")
    chart.click(position={"x": chart.bounding_box()["width"] * 39.5 / 117, "y": 20})
    expect_arrival_at(page, "#s703")
    for key, number in [("k", 702), ("j", 703), ("n", 703), ("k", 701)]:
        page.keyboard.press(key)
        expect_arrival_at(page, f"#s{number}")


def test_redeliveries_probes_seeds_revisions_and_forgetting(visit, tmp_path):
    article = {"doc_id": "wire", "time": "06:10", "body": f"{FIRST} Rescuers searched all night."}
    events = [
        {"op": "seed", "doc_id": "archive", "text": OTHER},
        article,
        article,
        {"text": OTHER},
        {"op": "probe", "doc_id": "draft", "title": FIRST},
        article | {"body": f"{FIRST} The captain was arrested."},
        {"doc_id": "radio", "index": 0, "text": "Flags flew low."},
        {"id": "note", "title": "Schools shut", "body": "Shops stayed open."},
        {"doc_id": "radio", "index": 1, "text": "Bells rang."},
        {"doc_id": "blank", "body": ""},
        {"op": "forget"},
        article,
    ]
    page = visit(write_page(tmp_path, [{"topic": "ferry"} | event for event in events], "--documents")[0])
    passages = [
        (passage.locator("header > *").all_text_contents(), passage.locator(".sentence").count())
        for passage in page.locator("article").all()
    ]
    assert passages == [
        (["wire", "06:10"], 2),
        ([], 1),
        (["draft", "probe, not remembered"], 1),
        (["wire", "06:10", "revised"], 2),
        (["radio"], 1),
        (["note"], 2),
        (["radio", "continued"], 1),
        (["wire", "06:10"], 2),
    ]
    expect(page.locator(".notice")).to_contain_text("2 sentences that had been delivered before")
    expect(page.locator("#total")).to_contain_text("of 11 sentences new, 1 probe")
    expect(page.locator("#s3 .closest")).to_have_text(f"archive(seeded, so not on this page){OTHER}")
    expect(page.locator("#s3 a")).to_have_count(0)
    assert texts(page, ".forgotten + article > .new")[0] == FIRST


def test_a_mixed_stream_shows_each_output_once_and_no_link_dangles(visit, tmp_path):
    path, outputs = write_page(tmp_path, events := mixed_stream(3, 500))
    assert outputs == json_lines(newsieve("score", write_events(tmp_path / "e.jsonl", events)).stdout)
    once = list({output["score_id"]: output for output in outputs}.values())
    page, plain = visit(path), visit(path, java_script_enabled=False)
    for number, topic in enumerate(dict.fromkeys(output["topic"] for output in once), 1):
        assert texts(page, f"#t{number} .sentence") == [o["text"] for o in once if o["topic"] == topic]
    links = page.evaluate(
        """[...document.querySelectorAll("a.closest")].map((link) =>
            [link.lastChild.textContent, document.querySelector(`${link.hash} > p`).textContent])"""
    )
    assert len(links) > 100
    assert all(quote == target for quote, target in links)
    assert page.locator(".tally").all_text_contents() == plain.locator(".tally").all_text_contents()


def test_other_peoples_text_stays_text(visit, tmp_path):
    awkward = [
        "Rain </script><script>document.title = 'ran'</script>",
        "Hail <img src=x onerror=\"document.title = 'ran'\"> <!-- </style>",
        "\"'><b id=total>bold</b> &amp; &lt; $script ${style} `x`",
    ]
    events = [
        {"topic": text, "doc_id": text, "time": text, "text": text, "op": op, "source": text, "url": text}
        for text in awkward
        for op in ("score", "probe")
    ]
    events += [events[0] | {"topic": "seeded", "op": op} for op in ("seed", "probe")]
    source, path = write_events(tmp_path / "<i>$topics&amp;.jsonl", events), tmp_path / "page.html"
    assert (
        newsieve("score", source, "--html", path, "--model", "lee").returncode == 0
    )  # it calls nothing boilerplate
    page = visit(path)
    assert texts(page) == [text for text in awkward for _ in range(2)] + awkward[:1]
    assert page.locator("h3").all_text_contents() == texts(page)
    assert page.locator("h2").all_text_contents() == [*awkward, "seeded"]
    assert page.locator("q").all_text_contents() == [*awkward, awkward[0]]
    assert page.locator("header > bdi").all_text_contents() == [
        text for text in texts(page) for _ in range(3)
    ]
    assert page.title() == f"What is new in {source.name}"
    assert page.locator("script, style, img, i, #total").count() == 3


def test_assigned_stories_go_by_headline_outlet_and_time(visit, tmp_path):
    lone = {"title": "Choir wins a prize", "body": "It sang twice.", "doc_id": "lone", "time": "2025-03-13"}
    source, path = write_events(tmp_path / "lone.jsonl", [lone]), tmp_path / "page.html"
    assert newsieve("score", source, *FEEDS, "--html", path).returncode == 0
    page = visit(path, viewport={"width": 1000, "height": 4000})
    names = page.locator("h2").all_text_contents()
    assert (len(names), names[0], names[-1]) == (4, "Landslide traps climbers on Kessel Pass", lone["title"])
    assert page.locator("nav bdi").all_text_contents() == names
    expect(page.locator("nav .reach")).to_have_text([f"{n} articles from {n} outlets" for n in (3, 2, 2)])
    expect(page.locator("#t1 h3 a")).to_have_text(["Coastal Wire", "Valley Post", "Northern Radio"])
    expect(page.locator("#t1 article header > bdi").first).to_have_text("14 Mar 2025, 06:10 UTC")
    expect(page.locator("#t4 article header > *")).to_have_text(["lone", "13 Mar 2025"])
    assert [bool(each.locator("mark").count()) for each in page.locator("#t1 article").all()] == [0, 1, 1]
    expect(page.locator("figure")).to_have_count(3)

    headline = page.locator("#t1 .sentence").first
    expect(headline).to_be_hidden()
    page.keyboard.press("j")
    expect(page.locator("#t1 .sentence").nth(1)).to_be_focused()
    page.locator(f"a[href='#{headline.get_attribute('id')}']:visible").first.click()
    expect_arrival_at(page, "#t1 .headline")


def test_merged_stories_stand_together(visit, tmp_path):
    path, outputs = write_page(
        tmp_path, [each | {"time": None} for each in article_stream(1, 120)], "--stories"
    )
    into = {output["topic"]: output["into"] for output in outputs if output["type"] == "merge"}
    expected = {}
    for output in {o["score_id"]: o for o in outputs if o["type"] == "sentence"}.values():
        topic = output["topic"]
        while topic in into:
            topic = into[topic]
        expected.setdefault(topic, []).append(output["text"])
    page = visit(path)
    shown = [texts(topic) for topic in page.locator(".topic").all()]
    assert sorted(shown) == sorted(expected.values())
    absorbed = {o["score_id"] for o in outputs if o["type"] == "sentence" and o["topic"] in into}
    noted = page.locator("article", has_text="at first a story of its own").locator(".sentence")
    assert noted.count() == len(absorbed) > 0


def test_an_assigned_storys_text_stays_text_and_fits_a_narrow_screen(visit, tmp_path):
    hostile = "Hail <img src=x onerror=\"document.title = 'ran'\"> </h2> $topics " + "Llanfair" * 10
    events = [
        {"topic": f"story-{letter * 20}", "text": hostile, "source": hostile, "time": hostile, "url": url}
        for letter in "ab"
        for url in ("javascript:alert(1)", "https://wire.example/")
    ]
    page = visit(write_page(tmp_path, events)[0], viewport={"width": 320, "height": 4000})
    assert page.locator("h2, nav bdi, h3 > :first-child, header > bdi").all_text_contents() == [hostile] * 12
    assert (page.locator("img").count(), page.locator("h3 a").count()) == (0, 2)
    assert page.evaluate(OVERFLOWING) == []


def test_kinds_changes_and_first_tellings(visit, tmp_path):
    retold = "A ferry sank and twelve people died."
    lines = [
        FIRST,
        "Subscribe to our newsletter for more stories.",
        FIRST.replace("Twelve", "31"),
        retold,
        retold,
    ]
    page = visit(write_page(tmp_path, [{"topic": "ferry", "text": text} for text in lines])[0])
    expect(page.locator(".verdict b")).to_have_text(["New", "Boilerplate", "Update", "Repeat", "Repeat"])
    expect(page.locator("#s3 .changes")).to_have_text("people died: Twelve → 31")
    page.locator("#s5").get_by_role("link", name="First told").click()
    assert texts(page, ":target") == [FIRST]


def test_only_a_web_address_becomes_a_link(visit, tmp_path):
    urls = [
        'https://wire.example/a?b="c"',
        "HTTP://ap.example@else.example/",
        "javascript:alert(1)",
        "//x.example",
    ]
    events = [{"topic": "t", "doc_id": str(n), "text": FIRST, "url": url} for n, url in enumerate(urls)]
    page = visit(write_page(tmp_path, [events[0] | {"source": "The Wire"}, *events[1:]])[0])
    links = [
        (link.text_content(), link.get_attribute("href")) for link in page.locator("article header a").all()
    ]
    assert links == [("The Wire", urls[0]), ("else.example", urls[1])]
    assert page.locator("article header > bdi").all_text_contents() == urls[2:]


def test_the_policy_stops_a_script_that_is_not_the_pages_own(browser, story, tmp_path):
    path = tmp_path / "tampered.html"
    path.write_text(story[0].read_text().replace("<main>", "<main><script>document.title = 'ran'</script>"))
    with browser.new_page() as page:
        page.goto(path.as_uri())
        expect(page.locator("#threshold")).to_be_visible()
        assert page.title() == "What is new in events.jsonl"


def test_each_text_has_its_own_direction(visit, tmp_path):
    arabic = "غرقت العبارة قرب الميناء."
    events = [
        {"topic": "t", "lang": "ar", "doc_id": "\u2069\u2067wire", "time": "06:10", "text": arabic},
        {"topic": "t", "text": "The toll is \u202e21\x00."},
    ]
    page = visit(write_page(tmp_path, events)[0])
    expect(page.locator("#s1 p")).to_have_css("direction", "rtl")
    expect(page.locator("#s2 p")).to_have_css("direction", "ltr")
    assert texts(page) == [arabic, "The toll is [U+202E]21[U+0000]."]
    assert "الميناء" in page.locator("#s1 mark").all_text_contents()
    assert page.locator("h3").bounding_box()["x"] < page.get_by_text("06:10").bounding_box()["x"]


def test_nothing_overflows_a_narrow_screen(visit, tmp_path):
    long = "Llanfair" * 60
    events = [
        {"topic": topic, "doc_id": long + op, "time": long, "text": long, "op": op}
        for topic, first in [(long, "score"), ("seeded", "seed")]
        for op in (first, "probe")
    ]
    page = visit(write_page(tmp_path, events)[0], viewport={"width": 320, "height": 4000})
    expect(page.locator("figure")).to_be_visible()
    assert page.evaluate(OVERFLOWING) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_is_legible_in_light_and_dark(visit, story, scheme):
    page = visit(story[0], color_scheme=scheme)

    def luminance(selector, name):
        colour = page.locator(selector).first.evaluate(f"element => getComputedStyle(element).{name}")
        channels = [int(channel) / 255 for channel in colour[4:-1].split(",")]
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    assert (luminance("body", "backgroundColor") < 0.5) == (scheme == "dark")
    pairs = [("#s7 p", "body"), ("#s7 a", "body"), ("#s1 .verdict", "#s1"), ("#s1 mark", "#s1 mark")]
    for text, ground in pairs:
        darker, lighter = sorted([luminance(text, "color"), luminance(ground, "backgroundColor")])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, text
    assert luminance("#s7 p", "color") != luminance("#s1 p", "color")


def test_empty_input_gives_a_page_that_says_so(visit, tmp_path):
    assert newsieve("score", "-", "--html", tmp_path / "page.html").returncode == 0
    page = visit(tmp_path / "page.html")
    expect(page.locator(".notice")).to_have_text("No sentences were scored.")
    expect(page.locator("#threshold")).to_be_hidden()
    page.keyboard.type("jknt")


def test_a_bad_line_is_reported_and_the_page_is_still_written(visit, tmp_path):
    lines = f'{{"topic": "ferry", "text": "{FIRST}"}}\n{{not json\n'
    result = newsieve("score", "-", "--html", tmp_path / "page.html", stdin=lines)
    assert (result.returncode, len(json_lines(result.stdout))) == (1, 1)
    assert "line 2" in result.stderr
    page = visit(tmp_path / "page.html")
    assert texts(page) == [FIRST]
    expect(page.locator(".notice")).to_contain_text("could not be read")


def test_a_bad_destination_is_refused_before_any_work(tmp_path):
    source = write_events(tmp_path / "events.jsonl", [{"topic": "ferry", "text": FIRST}])
    for path, cause in [(source, "is the input"), (tmp_path / "no" / "p.html", "no folder"), ("-", "a file")]:
        result = newsieve("score", source, "--html", path)
        assert (bool(result.returncode), result.stdout, cause in result.stderr) == (True, "", True)
    with source.open() as stdin:
        result = subprocess.run([*NEWSIEVE, "score", "-", "--html", source], stdin=stdin, capture_output=True)
    assert b"is the input" in result.stderr
    assert json_lines(source.read_text())[0]["text"] == FIRST


@pytest.mark.parametrize(
    ("marked", "terms"),
    [
        ("[19] died in 2019, 19.5 km out, not 1,19; all [19].", ["19"]),
        ("[Rain] in Rainham", ["Rain"]),
        ("It costs [$3.5 million].", ["3.5 million", "$"]),
        ("[twenty-one] [per cent]", ["twenty one", "percent"]),
        ("#Boston[Marathon] and [Hale]'s", ["Marathon", "Hale"]),
        ("😀 [ﬁre] killed [１２] in [Ham\u00adburg] [cafe\u0301]", ["fire", "12", "Hamburg", "café"]),
        ("在[东京地震]了", ["东京", "京地", "地震"]),
        ("Nothing here", ["absent", "", " "]),
    ],
)
def test_terms_are_marked_where_they_stand(marked, terms):
    text = marked.replace("[", "").replace("]", "")
    for start, end in reversed(term_spans(text, terms)):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    assert text == marked


@pytest.mark.slow
def test_the_screenshot_script_draws_the_pages(tmp_path):
    require("chromium", "Debian: apt-get install chromium")
    subprocess.run([sys.executable, ROOT / "scripts" / "screenshot.py", "--output", tmp_path], check=True)
    for image in ("reading-view.png", "front-page.png"):
        assert (tmp_path / image).read_bytes().startswith(b"\x89PNG")
