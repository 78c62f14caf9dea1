"""The `claims` measures: how often what a model asserts is right, and how well its chances are calibrated."""

import json
from math import isnan

import numpy as np
import pytest

from newsieve.training.corpora.corpus import Example
from newsieve.training.corpora.sheets import READERS_LABELS
from newsieve.training.evaluation.calibration import calibration_error, calibration_measures
from newsieve.training.evaluation.claims import claims_measures
from newsieve.training.evaluation.readers import Served
from tests.rig.basics import write_events
from tests.rig.outputs import change
from tests.training.test_commands import run


def row(label, kind="new", score=0.9, **fields):
    served = {name: fields.pop(name) for name in Served._fields if name in fields}
    example = Example("", READERS_LABELS.get(label), None, label, **fields)
    return example, Served(score, score > 0.5, kind, **served)


def defined(measures, prefix):
    return {k.removeprefix(prefix): v for k, v in measures.items() if k.startswith(prefix) and not isnan(v)}


def test_updates_and_denials():
    kinds = {"update": ["update", "denial", "new", "repeat", "new"], "new": ["denial"], None: ["denial"]}
    measures = claims_measures([[[row(label, kind) for label in kinds for kind in kinds[label]]]])
    assert defined(measures, "updates_") == {"right": 2 / 3, "claimed": 3, "found": 2 / 5, "labelled": 5}
    assert defined(measures, "denials_") == {"right": 1 / 2, "claimed": 2}


def test_a_change_must_end_at_its_own_figure_and_start_at_any_of_the_topics():
    topic = [
        row(None, change=("Six", "1,200"), changes=[change("1", "2")]),
        row("update", change=("1,200", "3.5"), changes=[change("9", "8"), change("$1200", "3.5 million")]),
        row("update", change=("3.5", "40"), changes=[change("six", "40")]),
        row("update", change=("40", "50"), changes=[change("7", "50")]),
        row("update", change=("50", "60"), changes=[change("50", "600")]),
        row("update", change=("60", "70")),
        row("update", change=(), changes=[change("40", "50")]),
        row("new", changes=[change("40", "50")]),
    ]
    unjudged = [row("update", changes=[change("1", "2")])]
    measures = claims_measures([[topic], [unjudged]])
    assert defined(measures, "changes_") == {"right": 2 / 6, "claimed": 6, "found": 2 / 5, "labelled": 5}
    assert defined(claims_measures([[unjudged]]), "changes_") == {}


def test_a_link_is_right_if_both_lead_back_to_one_row_or_share_a_key_fact():
    topic = [
        row("new", fact=0, facts=frozenset("a")),
        row("new", fact=1, facts=frozenset("ab")),
        row(None, fact=2),
        row("repeat", fact=3, tells=0),  # missed
        row("repeat", fact=0, tells=3),
        row("repeat", fact=3, tells=0),
        row("repeat", fact=1, tells=0, facts=frozenset("a")),
        row("repeat", fact=1, tells=0),  # wrong
        row("update", fact=0, tells=0),  # wrong
        row("repeat", fact=None, tells=1),  # missed
        row("repeat", fact=2, tells=2),  # found, but the claim is about a row with no label
        row("repeat", fact=0),  # not judged
    ]
    unjudged = [row("new", fact=0), row("new", fact=0), row("repeat", fact=0)]
    measures = claims_measures([[topic], [unjudged]])
    assert defined(measures, "links_") == {"right": 3 / 5, "claimed": 5, "found": 4 / 7, "labelled": 7}
    assert defined(claims_measures([[unjudged]]), "links_") == {}


def test_chances_are_measured_where_there_is_both_a_label_and_a_chance():
    topic = [
        row("new", score=1.0, key=True, importance=0.8, alone=True),
        row("new", score=0.9, key=True, importance=0.3, standalone=0.5),
        row("repeat", score=0.2, key=False, importance=0.35),
        row(None, score=0.5, key=False, importance=0.0),
        row("junk", score=0.0, key=True),
    ]
    measures = calibration_measures([topic])
    assert defined(measures, "importance_") == pytest.approx(
        {"auc": 3 / 4, "brier": (0.2**2 + 0.7**2 + 0.35**2) / 4, "calibration_error": (0.2 + 0.35) / 4}
    )
    assert defined(measures, "standalone_") == {}
    assert measures["score_calibration_error"] == pytest.approx((0.1 + 0.2) / 4)


def test_a_chance_of_one_is_in_the_last_bin():
    assert calibration_error(np.array([False, True]), np.array([1.0, 0.9])) == pytest.approx(0.45)


def test_evaluate_reports_the_claims_of_models_on_topics_with_labels(tmp_path):
    first, later = "The death toll rose to 12.", "The death toll rose to 31."
    story = [
        {"text": first, "label": "new"},
        {"text": later, "label": "update", "change": ["12", "31"]},
        {"text": first, "label": "repeat", "tells": 0},
        {"text": later, "label": "repeat", "tells": 0},
    ]
    events = [each | {"topic": topic} for topic in "ab" for each in story]
    events += [{"topic": "c", "text": text, "novel": True} for text in (first, later)]
    options = "--baseline", "unseen-words", "--json", tmp_path / "r.json"
    printed = run("evaluate", write_events(tmp_path / "a.jsonl", events), "--model", "default", *options)
    model, baseline = json.loads((tmp_path / "r.json").read_text())["results"]
    wanted = {"updates_claimed": 2, "changes_right": 1, "links_right": 0.5, "links_claimed": 4}
    wanted |= {"denials_claimed": 0, "denials_right": None, "importance_auc": None}
    assert wanted.items() <= model["claims"].items()
    assert "claims" not in baseline
    table = [[cell.strip() for cell in line.split("|")[1:-1]] for line in printed.splitlines()]
    assert ["links claimed", "4"] in table
    assert ["links right", "0.500"] in table
    assert "importance" not in printed
