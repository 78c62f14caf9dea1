"""An update or a denial beside the sentence that it revises, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from newsieve.contract.outputs import Closest
from newsieve.report.reading_view.html import render
from newsieve.report.reading_view.reading import Reading
from tests.report.test_reading_view import expect_arrival_at
from tests.rig.outputs import change, revised, scored
from tests.rig.page_layout import OVERFLOWING, PHONE, TOO_SMALL_FOR_A_FINGER

TWELVE = (
    "Twelve people died when a ferry sank off Varn on Friday night, " + "the coastguard said, " * 5 + "too."
)
DRUNK = "The captain was drunk."


def closest(earlier, similarity=0.8):
    return Closest(revised(earlier), similarity=similarity)


def story():
    toll, drunk = (scored(n, text, source="Wire", doc_id="wire") for n, text in enumerate([TWELVE, DRUNK]))
    post = {"source": "Post", "doc_id": "post"}
    update = {"kind": "update", "changes": [change("Twelve", "31", "people killed")], **post}
    denial = {"kind": "denial", "revises": revised(drunk), "closest": closest(drunk), **post}
    return [
        toll,
        drunk,
        scored(2, "The toll rose to 31.", revises=revised(toll), closest=closest(drunk), **update),
        scored(3, "The captain was not drunk.", **denial),
    ]


def written(folder, outputs, retracted=None):
    reading = Reading()
    for output in outputs:
        reading.take(output)
    if retracted:
        reading.retract(retracted, "ferry")
    path = folder / "page.html"
    path.write_text(render(reading, source="news", model="made@1", threshold=0.5, is_partial=False))
    return path


@pytest.mark.parametrize("scripts", [True, False])
def test_the_earlier_sentence_is_there_in_full_and_leads_back(visit, tmp_path, scripts):
    page = visit(written(tmp_path, story()), java_script_enabled=scripts)
    expect(page.locator(".earlier blockquote:visible")).to_have_text([TWELVE, DRUNK])
    expect(page.locator("#s3 .changes")).to_have_text("people killed: Twelve → 31")
    assert [page.locator(f"#s{n} .closest").count() for n in (3, 4)] == [1, 0]
    page.locator("#s3").get_by_role("link", name="Earlier Wire").click()
    expect(page.locator(":target > p")).to_have_text(TWELVE)
    if scripts:
        expect_arrival_at(page, "#s1")
        page.go_back()
        expect_arrival_at(page, "#s3")


@pytest.mark.parametrize(("width", "is_beside"), [(1280, True), (720, True), (640, False), (320, False)])
def test_it_is_beside_the_update_where_there_is_room_and_else_below(visit, tmp_path, width, is_beside):
    page = visit(written(tmp_path, story()), viewport={"width": width, "height": 900})
    own, changes, earlier = (page.locator(f"#s3 > {p}").bounding_box() for p in ("p", ".changes", ".earlier"))
    assert (changes["x"], changes["y"]) == pytest.approx((own["x"], own["y"] + own["height"]), abs=4)
    if is_beside:
        assert earlier["x"] >= own["x"] + own["width"]
        assert earlier["y"] == pytest.approx(own["y"], abs=6)
    else:
        assert earlier["x"] == own["x"]
        assert earlier["y"] >= changes["y"] + changes["height"]


def test_other_peoples_text_stays_text_and_fits_a_phone(visit, tmp_path):
    odd = "<img src=x onerror=alert(1)> </blockquote> $topics " + "Llanfair" * 20
    seeded, first = scored(0, odd, source=odd), scored(1, odd, source=odd)
    updates = [
        scored(2 + each.seq, odd, kind="update", changes=[change(odd, odd, odd)], revises=revised(each))
        for each in (seeded, first)
    ]
    page = visit(written(tmp_path, [first, *updates]), **PHONE | {"viewport": {"width": 320, "height": 4000}})
    assert page.locator("blockquote, .earlier bdi, .changes bdi").all_text_contents() == [odd] * 10
    expect(page.locator("#s2 .earlier")).to_contain_text("seeded, so not on this page")
    assert [page.locator(each).count() for each in ("img", "#s2 a", "#s3 a")] == [0, 0, 1]
    assert page.evaluate(OVERFLOWING) == page.evaluate(TOO_SMALL_FOR_A_FINGER) == []


@pytest.mark.parametrize("seeded", [0, 2])
def test_a_retracted_sentence_is_not_quoted(tmp_path, seeded):
    assert "coastguard" in written(tmp_path, story()[seeded:]).read_text()
    page = written(tmp_path, story()[seeded:], retracted="wire").read_text()
    assert "The toll rose to 31." in page
    assert not any(text in page for text in ("coastguard", "Twelve", DRUNK, "Wire"))


@pytest.mark.parametrize(("retracted", "is_kept"), [("radio", True), ("wire", False)])
def test_a_change_goes_with_the_sentence_that_gave_its_earlier_figure(tmp_path, retracted, is_kept):
    toll, _, update, _ = story()
    outputs = [toll, scored(9, "Twelve died.", doc_id="radio"), update]
    assert ("<del>" in written(tmp_path, outputs, retracted=retracted).read_text()) == is_kept


def test_a_repeat_of_no_known_fact_claims_only_what_its_words_show(visit, tmp_path):
    first, unsure = scored(0, TWELVE), {"kind": "repeat", "novel": False, "score": 0.1, "fact_id": None}
    repeats = [
        scored(n, "Again.", closest=closest(first, alike), **unsure) for n, alike in ((1, 0.8), (2, 0.2))
    ]
    page = visit(written(tmp_path, [first, *repeats]))
    expect(page.locator(".verdict b")).to_have_text(["New", "Repeat", "Not new"])
    assert [page.locator(f"#s{n} a").count() for n in (2, 3)] == [1, 0]
