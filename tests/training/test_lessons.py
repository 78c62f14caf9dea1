"""The invented text that `default` is fitted to, and the labels that the repository holds."""

import runpy
from hashlib import blake2b
from pathlib import Path

import pytest

from newsieve.training.corpora.dataset import read_corpora
from newsieve.training.novelty import lessons
from newsieve.training.novelty.lessons import Judged, Lesson, parse_lessons, read_lessons, read_lone_lines
from tests.rig.basics import ROOT, json_lines, write_events

FOLDER = Path(lessons.__file__).parent
FILES = sorted(path for path in FOLDER.glob("*.txt") if path.name != "lines.txt")


def test_the_format():
    lines = "# fire de", "told A", "told B", "", "new C", "repeat 2 | D", "update 1 9 => 1 400 | E | F", "# x"
    judged = [Judged("new", "C"), Judged("repeat", "D", 1), Judged("update", "E | F", 0, ("9", "1 400"))]
    assert parse_lessons(lines) == [Lesson("de", ["A", "B"], judged), Lesson("en", [], [])]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_every_lesson_is_read_and_points_to_what_it_told(path):
    parsed, read = parse_lessons(path.read_text("utf-8").splitlines()), read_lessons()
    assert parsed
    for lesson in parsed:
        assert lesson in read
        assert lesson.told
        assert lesson.judged
        for label, text, tells, change in lesson.judged:
            assert label in ("new", "repeat", "update", "denial"), text
            assert tells is None if label == "new" else tells in range(len(lesson.told)), text
            assert len(change) in ((0, 2) if label == "update" else (0,)), text
            if change:
                assert change[0] in lesson.told[tells], text
                assert change[1] in text


def test_every_lone_line_is_junk_or_news_in_some_language():
    lines = list(filter(None, (FOLDER / "lines.txt").read_text("utf-8").splitlines()))
    assert {line.split()[0] for line in lines} == {"junk", "news"}
    assert [lang for _, lang, text in read_lone_lines() if len(lang) != 2 or not text.strip()] == []


def test_labels_are_joined_with_their_text(tmp_path, capsys, monkeypatch):
    sank, twelve, more, later = (
        "A ferry sank.",
        "It killed 12 people.",
        "It killed 31 people.",
        "Divers came.",
    )
    articles = [
        {"story": "ferry", "doc_id": "a", "body": f"{sank} {twelve}"},
        {"story": "mine", "doc_id": "b", "body": more},
        {"story": "ferry", "doc_id": "c", "body": f"{more} {later}"},
    ]
    write_events(tmp_path / "articles.jsonl", articles)
    write_events(tmp_path / "lines.jsonl", [{"topic": "dam", "text": later}])
    labels = [
        ("articles", "ferry", twelve, "", ""),
        ("articles", "ferry", more, "12", "31"),
        ("lines", "dam", later, "", ""),
        ("lines", "dam", "Not in this copy.", "", ""),
    ]
    rows = [(a, b, blake2b(text.encode(), digest_size=4).hexdigest(), *rest) for a, b, text, *rest in labels]
    table = tmp_path / "changes.tsv"
    table.write_text("\n".join(map("\t".join, [("source", "topic", "digest", "old", "new"), *rows])))
    main = runpy.run_path(str(ROOT / "scripts/join_labels.py"))["main"]
    monkeypatch.setitem(main.__globals__, "LABELS", table)
    main(tmp_path)
    printed = capsys.readouterr()
    assert [tuple(event.values()) for event in json_lines(printed.out)] == [
        ("ferry", "a", 0, 2, sank, None),
        ("ferry", "a", 1, 2, twelve, []),
        ("ferry", "c", 0, 2, more, ["12", "31"]),
        ("dam", None, None, None, later, []),
    ]
    assert printed.err == "lines: 1 labelled sentences were not found\n"
    (joined := tmp_path / "joined.jsonl").write_text(printed.out)
    assert [example.change for example in read_corpora([joined])[0].examples] == [None, (), ("12", "31")]
