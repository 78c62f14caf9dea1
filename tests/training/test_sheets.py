"""Scores go to a spreadsheet, gain labels there, and come back to be judged."""

import csv
import io
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsieve.sources.cells import guarded, unguarded
from newsieve.training.corpora.dataset import read_corpora
from tests.rig.basics import json_lines, write_events
from tests.rig.streams import sentence
from tests.training.test_commands import run

RISKY = [
    "=1+1",
    "+44 20",
    "-5 degrees",
    "@SUM(A1)",
    " =A1",
    "\t=A1",
    "'=A1",
    "3-1",
    "007",
    "1e5",
    "TRUE",
    "May 3",
]
SAFE = ["Twelve died; =A1", '"It sank," he said.', "'Tis over", "12 died.", "12", "May said no.", "Zürich 港"]


def sheet(tmp_path, events):
    written = run("score", write_events(tmp_path / "events.jsonl", events), "--format", "csv")
    assert written.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(written[1:])))


def save(path, rows, **options):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), **options)
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture
def rows(tmp_path):
    """Labelled otherwise than the model would, in one row of four."""
    rng = random.Random(0)
    rows = sheet(tmp_path, [{"topic": f"t{n % 6}", "text": sentence(rng)} for n in range(240)])
    for number, row in enumerate(rows):
        row["label"] = "new" if (row["novel"] == "true") != (number % 4 == 3) else "repeat"
    return rows


def evaluated(path, *flags):
    saved = path.with_suffix(".json")
    said = run("evaluate", path, "--model", "default", "--baseline", "none", "--json", saved, *flags)
    return said, json.loads(saved.read_text())["results"][0]


def test_text_stays_text_and_comes_back_as_it_was(tmp_path):
    events = [{"topic": "=t", "text": text, "source": text} for text in RISKY + SAFE]
    rows = sheet(tmp_path, events)
    assert [row["text"][0] for row in rows[: len(RISKY)]] == ["'"] * len(RISKY)
    assert [row["text"] for row in rows[len(RISKY) :]] == SAFE
    assert not any(cell.lstrip()[:1] in tuple("=+-@") for row in rows for cell in row.values())
    (story,) = read_corpora([save(tmp_path / "back.csv", rows)])
    assert (story.name, [each.text.strip() for each in story.examples]) == (
        "=t",
        [t.strip() for t in RISKY + SAFE],
    )


def test_a_row_keeps_its_language(tmp_path):
    rows = sheet(tmp_path, [{"topic": "t", "text": "3,200", "lang": lang} for lang in ("de", "en", "es-MX")])
    (story,) = read_corpora([save(tmp_path / "back.csv", rows)])
    assert [each.sentence.terms[0].stem for each in story.examples] == ["3.2", "3200", "3200"]


@pytest.mark.parametrize(
    ("given", "change"),
    [
        *((cell, ("12", "31")) for cell in ("12>31", "12 -> 31", " 12 → 31", '["12", "31"]', "['12', '31']")),
        (["1,200", "3.5 million"], ("1,200", "3.5 million")),
        ([12, 31], ("12", "31")),
        ("kick-off: 7:30 → 8:15", ("7:30", "8:15")),
        ("-5->-7", ("-5", "-7")),
        *((none, ()) for none in ([], "none", "None", "[]")),
        *((unfit, None) for unfit in (None, "", "12", "12>", "1>2>3", ["12"], [None, "31"], "[a]", True)),
    ],
)
def test_a_change_is_read_as_written(given, change, tmp_path):
    rows = [
        {"topic": "t", "text": "Twelve died.", "novel": True, "change": None},
        {"topic": "t", "text": "31 died.", "novel": None, "change": given},
    ]
    for path in write_events(tmp_path / "a.jsonl", rows), save(tmp_path / "a.csv", rows):
        (story,) = read_corpora([path])
        assert [(each.novel, each.change) for each in story.examples] == [(True, None), (None, change)]


def test_key_is_given_or_follows_from_a_readers_facts(tmp_path):
    labels = [
        ({"label": "new", "facts": ["a"], "alone": True}, True, True),
        ({"label": "new", "facts": [], "alone": False}, False, False),
        ({"label": "new", "facts": ["a"], "key": False}, False, None),
        ({"key": "yes", "alone": "no"}, True, False),
        ({"label": "new", "key": "abc", "alone": "?"}, None, None),
        ({"facts": ["a"]}, None, None),
    ]
    empty = dict.fromkeys(["label", "facts", "key", "alone"])
    rows = [{"topic": "t", "text": "Rain fell.", **empty, **given} for given, _, _ in labels]
    for path in write_events(tmp_path / "a.jsonl", rows), save(tmp_path / "a.csv", rows):
        (story,) = read_corpora([path])
        assert [(each.key, each.alone) for each in story.examples] == [each[1:] for each in labels]


def test_of_a_row_delivered_twice_the_labelled_one_counts(tmp_path):
    (row,) = sheet(tmp_path, [{"topic": "t", "text": "Rain fell."}])
    for cells in ("", "true"), ("true", ""):
        (story,) = read_corpora([save(tmp_path / "a.csv", [row | {"key": cell} for cell in cells])])
        assert [each.key for each in story.examples] == [True]


@given(st.text("'=-@ 01e.aTRUEmay\t", max_size=6))
def test_the_guard_can_be_taken_off(text):
    assert unguarded(guarded(text)) == text


def test_a_models_own_verdicts_are_not_passed_off_as_labels(rows, tmp_path):
    path = save(tmp_path / "scores.csv", rows)
    said, own = evaluated(path)
    assert "a model's own verdicts" in said
    assert own["auc"] == 1
    said, result = evaluated(path, "--label-column", "Label")
    assert "newsieve:" not in said
    assert result["auc"] < 0.9
    mended = [row | {"novel": row["label"] == "new"} for row in rows]
    assert "newsieve:" not in evaluated(save(path, mended))[0]


def test_sorting_and_saving_change_no_figure(rows, tmp_path):
    wanted = evaluated(save(tmp_path / "scores.csv", rows), "--label-column", "label")[1]
    by_score = sorted(rows + rows[:5], key=lambda row: row["score"])
    abroad = [row | {"score": row["score"].replace(".", ","), "novel": "WAHR"} for row in by_score]
    assert (
        evaluated(save(tmp_path / "scores.csv", abroad, delimiter=";"), "--label-column", "label")[1]
        == wanted
    )


@pytest.mark.parametrize("threshold", [0.5, 0.8])
def test_the_served_figures_are_those_of_the_served_verdicts(rows, threshold, tmp_path):
    rows = [row for row in rows if row["topic"] == "t3"]
    said, result = evaluated(
        save(tmp_path / "s.csv", rows), "--label-column", "label", "--threshold", threshold
    )
    served = json_lines(run("score", tmp_path / "s.csv", "--threshold", threshold))
    shown = [row["label"] == "new" for row, each in zip(rows, served, strict=True) if each["novel"]]
    assert result["served_precision"] == pytest.approx(sum(shown) / len(shown))
    assert result["served_recall"] == pytest.approx(sum(shown) / sum(row["label"] == "new" for row in rows))
    assert "at the served threshold" in said


@pytest.mark.parametrize(
    ("change", "flags", "status", "said"),
    [
        (lambda rows: rows[12:], ["--label-column", "label"], 0, "`seq` skips 12 that were filtered out"),
        (lambda rows: [row | {"seq": 1} for row in rows], [], 0, "keep the file's order"),
        (lambda rows: [row | {"seq": ""} for row in rows], [], 0, "there is no `seq`"),
        (lambda rows: rows, ["--label-column", "kind"], 0, "a model's own verdicts"),
        (lambda rows: rows, ["--label-column", "verdict"], 1, "no sentence has a label in `verdict`"),
        (lambda rows: [*rows, rows[0] | {"label": "?"}], ["--label-column", "label"], 1, "line 242: `label`"),
        (
            lambda rows: [{name: row[name] for name in ("topic", "text", "novel", "label")} for row in rows],
            [],
            0,
            "`novel` overrules `label` in 60 rows",
        ),
    ],
)
def test_what_would_mislead_is_said(rows, change, flags, status, said, tmp_path):
    path = save(tmp_path / "scores.csv", change(rows))
    assert said in run("evaluate", path, "--model", "default", "--baseline", "none", *flags, status=status)
