import pytest

from newsieve.report.sheet import HEADER, row_of
from tests.rig.basics import json_lines, write_events
from tests.rig.outputs import change, revised, scored
from tests.rig.streams import mixed_stream
from tests.training.test_commands import run


def score(name, novel, text="Rain fell.", **fields):
    return {
        "score_id": name,
        "topic": "t",
        "text": text,
        "score": 0.9 if novel else 0.2,
        "novel": novel,
    } | fields


def test_it_joins_on_the_id_and_shows_each_flip_once(tmp_path):
    a = [score("1", True), score("2", True, "Boats \x1b[2J sank."), score("3", False), score("4", True)]
    b = [
        score("3", True, score="9.0E-01"),
        score("2", False),
        score("2", False),
        score("1", True),
        {"type": "merge"},
    ]
    shown = run("compare", write_events(tmp_path / "a", a + a[:1]), write_events(tmp_path / "b", b))
    assert "3 sentences in both: 2 flipped (66.7%)" in shown
    assert "66.7% novel; 1 more only here" in shown
    assert shown.index("only in B: 1") < shown.index("Rain") < shown.index("only in A: 1")
    assert "Boats \\x1b[2J sank." in shown


def test_a_file_from_an_older_release_compares_with_a_present_sheet(tmp_path):
    revises, changes = revised(scored(0, "12 died.")), [change("12", "31", "dead"), change("1", "2")]
    update = scored(1, "31 died.", revises=revises, changes=changes, importance=0.75, standalone=0.0)
    (sheet := tmp_path / "b.csv").write_bytes(HEADER + row_of(update))
    assert '"dead: 12 → 31; 1 → 2"' in sheet.read_text()
    old = write_events(tmp_path / "a", [score(update.score_id, False)])
    assert "revises: 12 died." in run("compare", old, sheet)
    flip = json_lines(next(line for line in run("compare", old, sheet, "--json").split("\n") if "{" in line))[
        0
    ]
    added = [[flip[side][name] for name in ("revises_text", "importance", "standalone")] for side in "ab"]
    assert added == [[None, None, None], ["12 died.", 0.75, 0.0]]


def test_two_runs_of_score_can_be_compared_in_either_format(tmp_path):
    events = write_events(tmp_path / "events.jsonl", mixed_stream(0, 200))
    runs = {"a": [], "b": ["--threshold", 0.8], "sheet": ["--threshold", 0.8, "--format", "csv"]}
    for name, flags in runs.items():
        (tmp_path / name).write_text(run("score", events, *flags))
    wanted = {
        each["score_id"] for each in json_lines((tmp_path / "a").read_text()) if 0.5 < each["score"] <= 0.8
    }
    as_json, as_csv = (
        [
            line
            for line in run("compare", tmp_path / "a", tmp_path / name, "--json").split("\n")
            if line[:1] == "{"
        ]
        for name in ("b", "sheet")
    )
    assert as_json == as_csv
    assert "thresholds differ" in run("compare", tmp_path / "a", tmp_path / "b")
    assert {each["score_id"] for each in json_lines("\n".join(as_json))} == wanted != set()


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ([score("2", True)], "share no `score_id`"),
        ([{"topic": "t", "text": "Rain."}], "line 1: no `score_id`"),
        ([score("1", True), score("2", "perhaps")], "line 2: `score` must be a number"),
        ([], "holds no sentence's score"),
    ],
)
def test_files_that_cannot_be_compared_are_refused(lines, said, tmp_path):
    a, b = write_events(tmp_path / "a", [score("1", True)]), write_events(tmp_path / "b", lines)
    assert said in run("compare", a, b, status=1)
