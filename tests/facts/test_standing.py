"""What stands in a story, as its brief, headline, figures and latest development show it."""

import pytest

from newsieve import Scorer
from newsieve.queries.summaries import detail
from tests.rig.basics import ROOT, json_lines

TOLL = "The landslide at Brenna has killed {} people, the governor said."
CLOSED, OPEN = (
    f"The Brenna tunnel {state} to traffic, police said." for state in ("is closed", "has reopened")
)


class Story:
    def __init__(self, *reports, **settings):
        self.scorer, self.count = Scorer(**settings), 0
        self.tell(*reports)

    def tell(self, *reports):
        """Each is an outlet, an hour or None, and an article. Returns the last one's outputs."""
        for source, hour, body, *name in reports:
            self.count += 1
            time = None if hour is None else 1.8e9 + 3600 * hour
            event = {
                "topic": "t",
                "doc_id": (*name, self.count)[0],
                "source": source,
                "time": time,
                "body": body,
            }
            self.outputs = self.scorer.score_many([event], stories=True)
        return self.outputs

    def retract(self, name):
        self.scorer.score_many([{"topic": "t", "op": "retract", "doc_id": name}])

    def brief(self, since=None, words=250):
        return [each.text for each in self.scorer.catch_up("t", since, words).sentences]

    @property
    def cursor(self):
        return self.scorer.catch_up("t", words=1).next

    @property
    def detail(self):
        return self.scorer._runtime.ask("t", detail)


@pytest.mark.parametrize(
    "case", json_lines((ROOT / "tests/cases/standing.jsonl").read_text()), ids=lambda case: case["kind"]
)
def test_cases(case):
    scorer, (*before, last) = Scorer(), (event | {"topic": "t"} for event in case["events"])
    cursor = scorer.catch_up("t").next if scorer.score_many(before) else None
    scorer.score_many([last])
    whole, missed = (
        " ".join(s.text for s in scorer.catch_up("t", at, 250).sentences) for at in (None, cursor)
    )
    want = case["want"]
    assert [text for text in (*want["told"], *want.get("untold", ())) if text in whole] == want["told"]
    if "missed" in want:
        assert all(text in missed for text in want["missed"])
        assert bool(missed) == bool(want["missed"])


def test_figures_headline_and_latest_development_follow_the_toll():
    story = Story(*((name, hour, TOLL.format(toll)) for hour, toll in [(1, 12), (5, 31)] for name in "ab"))
    story.tell(("c", 6, TOLL.format(12)), ("d", 7, "Floods killed 3 people in Tarnby."))
    found = story.detail
    assert found["latest_development"].text == found["headline"] == TOLL.format(31)
    assert [(each["from"], each["to"], each["outlet"], each["time"]) for each in found["figures"]] == [
        (None, "3", "d", 1.8e9 + 7 * 3600),
        ("12", "31", "a", 1.8e9 + 5 * 3600),
    ]


def test_a_late_report_is_no_news_and_stands_only_if_all_that_is_later_goes():
    story = Story(("a", 1, TOLL.format(5)), ("b", 9, TOLL.format(31), "latest"))
    (late,) = story.tell(("c", 4, TOLL.format(12)))
    assert (late.kind, late.novel, late.changes, story.brief()) == ("repeat", False, [], [TOLL.format(31)])
    story.retract("latest")
    assert story.brief() == [TOLL.format(12)]


def test_with_no_times_arrival_decides():
    assert Story(("a", None, TOLL.format(31)), ("b", None, TOLL.format(19))).brief() == [TOLL.format(19)]


def test_a_bare_date_is_not_earlier_than_a_time_of_that_day():
    scorer = Scorer()
    times = ["2026-03-01T09:00:00Z", "2026-03-01"]
    events = (
        {"topic": "t", "time": time, "text": TOLL.format(n)} for time, n in zip(times, (12, 31), strict=True)
    )
    assert scorer.score_many(events)[-1].kind == "update"


def test_one_misdated_report_does_not_freeze_the_toll():
    assert Story(("a", 24 * 300, TOLL.format(20)), ("b", 5, TOLL.format(44))).brief() == [TOLL.format(44)]


def test_a_slow_outlets_toll_does_not_replace_one_that_others_agree_on():
    story = Story(("a", 1, TOLL.format(71)), ("b", 2, TOLL.format(71)), ("c", 3, TOLL.format(50)))
    assert [each.type for each in story.tell(("d", 4, TOLL.format(50)))] == ["sentence"]
    assert story.brief() == [TOLL.format(71)]


def test_a_live_blog_that_puts_its_latest_first_keeps_its_latest_toll():
    blog = (
        f"The death toll from the Brenna landslide rose to 31. Fog is slowing the search. {TOLL.format(12)}"
    )
    assert not any("12" in text for text in Story(("a", 1, blog)).brief())


@pytest.mark.parametrize(
    ("source", "text", "has_returned"),
    [("b", CLOSED, True), ("c", CLOSED, False), ("c", CLOSED.replace("closed", "closed again"), True)],
    ids=["from the outlet that gave the later state", "from a slow outlet", "plainly"],
)
def test_a_state_that_is_told_again(source, text, has_returned):
    story = Story(("a", 1, CLOSED))
    (reopened,) = story.tell(("b", 2, OPEN))
    assert (reopened.kind, reopened.revises.text, story.brief()) == ("update", CLOSED, [OPEN])
    cursor = story.cursor
    again, *_ = story.tell((source, 3, text))
    assert (again.kind, story.brief(), story.brief(cursor)) == (
        ("update", [text], [text]) if has_returned else ("repeat", [OPEN], [])
    )


@pytest.mark.parametrize(
    "texts",
    [
        [
            f"The {side} lanes of the Brenna tunnel {state}."
            for side, state in [("northbound", "are closed"), ("southbound", "have reopened")]
        ],
        [
            f"Shelling killed {toll} people in Brenna on {day}."
            for toll, day in [(9, "Monday"), (7, "Tuesday")]
        ],
        [f"The fighting in Brenna killed {toll}, the army said." for toll in ("19 civilians", "26 soldiers")],
        [
            f"A {event} killed {toll} people, police said."
            for event, toll in [("bus crash", 12), ("house fire", 15)]
        ],
        [
            f"{name} was fined {sum_} euros for the fraud."
            for name, sum_ in [("Ida Orlan", 900), ("Tomas Renn", 400)]
        ],
        [TOLL.format(12), "In 2006, a landslide at Brenna killed 20 people."],
    ],
    ids=["part", "day", "group", "event", "person", "year"],
)
def test_the_like_of_another_subject_supersedes_nothing(texts):
    story = Story(*((f"outlet {hour}", hour, text) for hour, text in enumerate(texts)))
    assert [each.type for each in story.outputs] == ["sentence"]
    assert texts[0] in story.brief()


def test_a_first_casualty_supersedes_the_word_that_there_were_none():
    texts = [
        f"{who} injured in the explosion at the Brenna refinery."
        for who in ("No one was", "Four workers were")
    ]
    assert Story(("a", 1, texts[0]), ("b", 2, texts[1])).brief() == texts[1:]


def test_any_count_that_another_article_words_alike_is_superseded():
    texts = [
        f"About {count} customers are without power in Brenna after the storm."
        for count in ("350,000", "90,000")
    ]
    assert Story(("a", 1, texts[0]), ("b", 2, texts[1])).brief() == texts[1:]


def test_a_death_toll_is_not_lost_with_the_lesser_figure_beside_it():
    both = "The Brenna landslide killed 31 people and injured 40, officials said."
    story = Story(("a", 1, both), ("b", 2, "The number of injured in the Brenna landslide rose to 60."))
    assert both in story.brief()
    assert sorted(each["to"] for each in story.detail["figures"]) == ["31", "60"]


@pytest.mark.parametrize("how", ["retracted", "dropped"])
def test_a_reader_who_was_told_a_false_toll_hears_what_stands_again(how):
    story = Story(("a", 1, TOLL.format(20)), ("c", 3, TOLL.format(200), "false"))
    cursor = story.cursor
    story.retract("false") if how == "retracted" else story.tell(("c", 4, "", "false"))
    assert story.brief(cursor) == story.brief() == [TOLL.format(20)]
    assert story.brief(story.cursor) == []


def test_the_development_of_a_retracted_article_is_told_by_the_outlets_that_are_left():
    story = Story(*((name, 1, TOLL.format(12), name) for name in ("wire", "post", "radio")))
    story.retract("wire")
    latest = story.detail["latest_development"]
    assert (latest.text, latest.source, latest.sources) == (TOLL.format(12), "post", ["post", "radio"])


def test_a_headline_follows_its_correction():
    scorer = Scorer()
    for name in ("Ellison", "Allison"):
        article = {"title": f"Mark {name} charged over warehouse arson", "body": "The blaze destroyed stock."}
        scorer.score_many([{"topic": "t", "doc_id": "a", **article}])
    assert scorer._runtime.ask("t", detail)["headline"] == article["title"]


def test_a_brief_has_no_question_or_caption():
    asides = ["Why did the hillside above Brenna give way?", "Photos: the landslide that buried Brenna"]
    assert Story(*((name, 1, text) for name, text in enumerate([*asides, TOLL.format(12)]))).brief() == [
        TOLL.format(12)
    ]


YEARS_AHEAD = 50 * 365 * 24


@pytest.mark.parametrize(("first", "later"), [(CLOSED, OPEN), (TOLL.format(31), TOLL.format(34))])
@pytest.mark.parametrize("memory", [0, 100], ids=["rebuilt", "cached"])
def test_what_is_dated_years_ahead_does_not_outlast_later_news(first, later, memory):
    story = Story(("a", YEARS_AHEAD, first), context_memory_mb=memory)
    assert story.outputs[0].time == 1.8e9 + 3600 * YEARS_AHEAD
    assert story.tell(("b", 1, later))[0].kind == "update"
    assert story.brief() == [later]


def test_a_revision_that_mends_a_year_stands():
    story = Story(("a", YEARS_AHEAD, CLOSED, "live"), ("a", 1, TOLL.format(12), "live"))
    assert story.brief() == [TOLL.format(12)]
