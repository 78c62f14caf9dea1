"""JSON arrays, as pandas and news APIs write them, and CSV with their names."""

import gzip
import json

import pytest

from tests.rig.sources import articles, read, refusal, saved, titles

TITLE, BODY, URL = "Ferry sinks", "Twelve people died.", "https://coast.example/ferry"
TIME = "2026-09-01T14:30:00Z"
EVENTS = [
    {"topic": "t", "op": "seed", "text": "Café shut.", "time": "2026-09-02"},
    {"topic": "t", "title": TITLE, "body": BODY, "time": "2026-09-01", "meta": {"items": [1]}},
    {"topic": "t", "op": "forget"},
]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(EVENTS),
        "\ufeff" + json.dumps(EVENTS, indent=2, ensure_ascii=False).replace("\n", "\r\n"),
        "[\n" + ",\n".join(map(json.dumps, EVENTS)) + "\n]",
        json.dumps({"schema": {"fields": []}, "data": EVENTS}),
        gzip.compress(json.dumps(EVENTS).encode()),
    ],
    ids=["one line", "indented", "a line each", "pandas table", "gzip"],
)
def test_an_array_of_events_means_what_its_lines_would(tmp_path, content):
    lines = articles(tmp_path, "\n".join(map(json.dumps, EVENTS)))
    assert len(lines) == 3
    assert articles(tmp_path, content) == lines


def test_pandas_nulls_are_absent_and_its_milliseconds_a_time(tmp_path):
    row = {"title": TITLE, "body": BODY, "text": None, "topic": None, "time": 1788273000000}
    assert articles(tmp_path, json.dumps([row])) == [
        {"title": TITLE, "body": BODY, "time": TIME, "sentences": [TITLE, BODY]}
    ]


ANSWERS = {
    "source as an object": {
        "status": "ok",
        "articles": [
            {
                "source": {"id": None, "name": "Coast News"},
                "title": f"{TITLE} - Coast News",
                "description": "In short.",
                "content": f"{BODY} [+1200 chars]",
                "url": URL,
                "publishedAt": TIME,
            }
        ],
    },
    "text under fields": {
        "response": {
            "results": [
                {"webTitle": TITLE, "webUrl": URL, "webPublicationDate": TIME, "fields": {"bodyText": BODY}}
            ]
        }
    },
    "headline as an object": {
        "response": {
            "docs": [{"headline": {"main": TITLE}, "abstract": BODY, "web_url": URL, "pub_date": TIME}]
        }
    },
    "rendered": [
        {"title": {"rendered": TITLE}, "content": {"rendered": f"<p>{BODY}</p>"}, "link": URL, "date": TIME}
        | {"meta": []}
    ],
    "epoch seconds": [{"headline": TITLE, "summary": BODY, "url": URL, "datetime": 1788273000}],
    "text with a title": {"news": [{"title": TITLE, "text": BODY, "url": URL, "publish_date": TIME}]},
}


@pytest.mark.parametrize("shape", ANSWERS)
@pytest.mark.parametrize("indent", [None, 2])
def test_an_apis_answer_gives_its_articles(tmp_path, shape, indent):
    (article,) = articles(tmp_path, json.dumps(ANSWERS[shape], indent=indent))
    assert [article[name] for name in ("sentences", "time", "url", "doc_id")] == [
        [TITLE, BODY],
        TIME,
        URL,
        URL,
    ]


def test_an_apis_source_and_language_are_kept(tmp_path):
    (article,) = articles(
        tmp_path, json.dumps([{"title": TITLE, "source": {"name": " Valley\xa0Post"}, "language": "de"}])
    )
    assert (article["source"], article["lang"]) == ("Valley Post", "de")


@pytest.mark.parametrize(
    ("days", "is_wrapped", "order"),
    [
        ("", False, "ABC"),
        ("", True, "CBA"),
        ("112", True, "ABC"),
        ("211", False, "CBA"),
        ("231", False, "CAB"),
    ],
)
def test_articles_go_oldest_first_and_ties_as_the_list_runs(tmp_path, days, is_wrapped, order):
    rows = [{"headline": title} for title in "ABC"]
    for row, day in zip(rows, days, strict=False):
        row["date"] = f"2026-09-0{day}"
    assert titles(articles(tmp_path, json.dumps({"articles": rows} if is_wrapped else rows))) == list(order)


@pytest.mark.parametrize("header", ["title,body,time", "Headline,Content,Published At"])
def test_a_csv_of_articles_needs_no_topic(tmp_path, header):
    (article,) = articles(tmp_path, f"Title,March\n{header}\n{TITLE},{BODY},{TIME}\n")
    assert (article["sentences"], article["time"]) == ([TITLE, BODY], TIME)


def test_a_bad_item_costs_only_itself(tmp_path):
    found, problems = read(saved(tmp_path, json.dumps([{"title": "A"}, 7, {"title": []}, {"title": "B"}])))
    assert titles(found) == ["A", "B"]
    assert [problem.partition(":")[0] for problem in problems] == ["entry 2", "entry 3"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (json.dumps(EVENTS)[:-20], "stops before its end"),
        (json.dumps(ANSWERS["source as an object"])[:-20], "stops before its end"),
        (json.dumps(EVENTS) * 2, "write one array"),
        (
            json.dumps([{"title": "Паром затонул"}], ensure_ascii=False).encode("cp1251"),
            "save the file as UTF-8",
        ),
        (json.dumps({"title": {"0": TITLE}, "body": {"0": BODY}}), 'orient="records"'),
    ],
    ids=["cut", "cut answer", "two arrays", "windows-1251", "pandas columns"],
)
def test_an_unusable_document_says_why(tmp_path, content, said):
    assert said in refusal(tmp_path, content)
