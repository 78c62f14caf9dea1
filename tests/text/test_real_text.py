"""Faults seen on real news, as the whole scorer meets them."""

import pytest

from newsieve import Scorer
from newsieve.contract.events import parse_event
from newsieve.text.terms import read_sentence
from tests.rig.basics import ROOT, json_lines

CASES = json_lines((ROOT / "tests/cases/real-text.jsonl").read_text())
NEED_THE_MODEL = {
    "a new figure in words that the story has spread over several sentences",
    "a figure that the story already gave",
    "page furniture",
}
PAIRS = [case for case in CASES if "last_novel" in case["want"] and case["kind"] not in NEED_THE_MODEL]


def named(cases):
    return [pytest.param(case, id=case["kind"]) for case in cases]


@pytest.mark.parametrize("case", named(CASES))
def test_the_scorer_gives_what_is_wanted(case):
    outputs = Scorer().score_many(case["events"])
    got = {"sentences": [output.text for output in outputs], "last_novel": outputs[-1].novel}
    assert {key: got[key] for key in case["want"]} == case["want"]


@pytest.mark.parametrize("case", named(PAIRS))
def test_a_repeat_has_the_same_terms_and_news_has_more(case):
    first, last = (read_sentence(*event.sentences, event.lang) for event in map(parse_event, case["events"]))
    old, new = ([term.stem for term in sentence.terms] for sentence in (first, last))
    if case["want"]["last_novel"]:
        assert set(new) - set(old)
    else:
        assert (new, last.signature) == (old, first.signature)
