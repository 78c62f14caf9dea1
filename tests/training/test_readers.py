"""The `readers` and `facts` measures, and the labels that they read."""

import json
import re

import pytest

from newsieve import Scorer
from newsieve.training.corpora.corpus import Example
from newsieve.training.corpora.dataset import read_corpora
from newsieve.training.evaluation.briefing import alerts_measures, briefs_measures
from newsieve.training.evaluation.readers import Served, facts_measures, readers_measures
from newsieve.training.novelty.lessons import read_lessons, read_lone_lines
from tests.rig.basics import ROOT, json_lines, write_events
from tests.training.test_commands import run


def test_readers_measures():
    def line(label, text, score):
        return Example(text, label in ("new", "update"), None, label), Served(score, score > 0.5)

    topic = [
        line("new", "a", 0.9),
        line("new", "b", 0.3),
        line("update", "2", 0.8),
        line("update", "3", 0.7),
        line("repeat", "a", 0.1),
        line("repeat", "b", 0.2),
        line("repeat", "2", 0.75),
        line("junk", "© 2016", 0.1),
    ]
    assert readers_measures([topic]) == pytest.approx(
        {
            "right": 6 / 8,
            "auc": 10 / 12,
            "new_shown": 1 / 2,
            "update_shown": 1,
            "repeat_shown": 1 / 3,
            "junk_shown": 0,
            "idle_numbers_shown": 1 / 2,
        }
    )


def test_facts_measures(tmp_path):
    told = [(["a"], True), (["a"], False), (["a", "b"], True), ([], False), (["c"], False)]
    events = [
        {"topic": "t", "text": f"Rain {facts}", "facts": facts, "figure": figure} for facts, figure in told
    ]
    (story,) = read_corpora([write_events(tmp_path / "facts.jsonl", events)])
    assert ([e.novel for e in story.examples], story.teaches) == ([True, False, True, False, True], "nothing")
    shown = True, True, False, False, True
    verdicts = [Served(0, shown[n]) for n in range(5)]
    assert facts_measures([list(zip(story.examples, verdicts, strict=True))]) == pytest.approx(
        {"figures_shown": 1 / 2, "first_reports_shown": 2 / 3, "all_shown": 3 / 5}
    )


def test_alerts_and_briefs_measures():
    def line(facts, outlet, alone=True, **served):
        example = Example("", True, None, "new", facts=frozenset(facts), alone=alone)
        return example, Served(1, True, outlet=outlet, **served)

    topic = [
        line("a", "wire", in_brief=1),
        line("ab", "post", development=0, in_brief=0),
        line("b", "wire", development=2),
        line("", "wire", alone=False, development=3, in_brief=2),
        line("c", "wire", is_missed=True, development=1),
        line("c", "post", is_missed=True, in_catch_up=True),
        line("d", "post", is_missed=True),
    ]
    assert alerts_measures([topic]) == pytest.approx(
        {
            "worth_sending": 2 / 4,
            "due_facts_sent": 2 / 3,
            "told_twice": 3 / 4,
            "junk": 1 / 4,
            "alerts_a_topic": 4,
        }
    )
    assert briefs_measures([topic]) == pytest.approx(
        {"key_facts_told": 2 / 4, "useful": 1 / 3, "junk": 1 / 4, "missed_facts_told": 1 / 2}
    )


def test_evaluate_reports_what_the_scorer_would_serve(labelled, tmp_path):
    events = [e | {"label": "new" if e["novel"] else "repeat"} for e in json_lines(labelled.read_text())]
    for event in events[5::7]:
        event |= {"label": "junk", "novel": False}
    facts = [{"topic": e["topic"], "text": e["text"], "facts": [e["text"][:30]]} for e in events]
    paths = write_events(tmp_path / "readers.jsonl", events), write_events(tmp_path / "facts.jsonl", facts)
    options = "--model", "default", "--baseline", "unseen-words", "--json", tmp_path / "r.json"
    printed = run("evaluate", *paths, *options)
    assert "idle numbers shown" in printed
    assert "first reports shown" in printed

    model, baseline = json.loads((tmp_path / "r.json").read_text())["results"]
    right = [o.novel == e["novel"] for o, e in zip(Scorer().score_many(events), events, strict=True)]
    assert model["readers"]["right"] == pytest.approx(sum(right) / len(events))
    shown = [output.novel for output in Scorer().score_many(facts)]
    assert model["facts"]["all_shown"] == pytest.approx(sum(shown) / len(facts))
    assert baseline["readers"]["auc"] > 0.9


@pytest.mark.slow
def test_distrusted_repeats_teach_nothing(labelled, unseen, tmp_path):
    def model(name, events):
        doubtful = write_events(tmp_path / "doubtful.jsonl", events)
        run(
            "train",
            labelled,
            doubtful,
            "--method",
            "lee",
            "--distrust-repeats",
            "doubtful",
            "-o",
            tmp_path / name,
        )
        return (tmp_path / name / "model.onnx").read_bytes()

    events = json_lines(unseen.read_text())
    assert model("a", events) == model("b", [event | {"novel": event["index"] < 3} for event in events])
    assert "no corpus is named 'x'" in run(
        "train", labelled, "--distrust-repeats", "x", "-o", tmp_path, status=1
    )


def test_no_lesson_is_among_the_cases():
    def words(text):
        return tuple(re.findall(r"\w+", text.lower()))

    taught = {words(text) for _, _, text in read_lone_lines()}
    taught |= {
        words(text) for _, told, judged in read_lessons() for text in [*told, *(j.text for j in judged)]
    }
    cases = [case for path in (ROOT / "tests/cases").glob("*.jsonl") for case in json_lines(path.read_text())]
    judged = {words(event.get("text") or "") for case in cases for event in case.get("events", [case])}
    assert len(judged) > 200
    assert taught & judged <= {()}
