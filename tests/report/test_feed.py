"""The terminal feed."""

from io import StringIO

from rich.console import Console

from newsieve import Scorer
from newsieve.report.feed import Feed

EVENTS = [
    {"topic": "ferry", "doc_id": "a", "source": "Wire \x1b[2J", "url": "https://wire.example/a", "text": text}
    for text in [
        "The ferry killed twelve people.",
        "The ferry killed 31 people.",
        "Subscribe to our newsletter for more stories.",
        "The ferry killed 31 people.",
    ]
]


def printed(outputs):
    feed = Feed(Console(file=(file := StringIO()), width=100))
    for output in outputs:
        feed.show(output)
    return [line.split() for line in file.getvalue().splitlines() if line]


def test_it_names_the_outlet_each_kind_and_what_changed():
    heading, *lines = printed(Scorer().score_many(EVENTS))
    assert (heading[:3], heading[-1]) == (["ferry", "·", "Wire"], "https://wire.example/a")
    assert "\x1b" not in "".join(heading)
    assert [line[0] for line in lines] == ["NEW", "UPDATE", "twelve", "boilerplate", "repeat", "="]
    assert lines[2] == ["twelve", "→", "31"]


def test_it_shows_the_scores_of_an_older_worker():
    later = ("kind", "changes", "fact_id", "source", "url")
    old = [{k: v for k, v in output.items() if k not in later} for output in Scorer().score_many(EVENTS)]
    assert [line[0] for line in printed(old)] == ["ferry", "NEW", "NEW", "not", "repeat", "="]
