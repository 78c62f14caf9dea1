"""Python and compiled code give the same bits. As Python, an index that is out of bounds raises too."""

import inspect
import random
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import astuple

from newsieve import Scorer
from newsieve.compiled import jit
from newsieve.compiled.cache import sources
from newsieve.compiled.functions import CALLEES, ENTRY_POINTS
from newsieve.novelty.context import Context
from newsieve.novelty.features.wording import Wording
from newsieve.novelty.retrieval.comparison import LONG
from newsieve.stories.assigner import Assigner
from newsieve.text.memo import clear_memos
from newsieve.text.terms import read_sentence
from tests.novelty.features.test_news import EVERY, varied_sentences
from tests.rig.streams import article_stream, sentence

FIGURES = (
    *(
        "0",
        "0.5",
        "7",
        "-12",
        "three",
        "1999",
        "2,000",
        "200,000",
        "203,417",
        "$4.2 billion",
        "16777217",
        "25th",
    ),
    *("1" + "0" * zeros for zeros in (18, 19, 30, 37, 40)),
    *("0." + "0" * zeros + "1" for zeros in (20, 40, 50)),
)


def differences(workload, monkeypatch):
    """The places where what it yields differs, and the entry points that it called."""
    called, runs = Counter(), []

    def counted(entry, run):
        def call(*arguments):
            called[entry.function] += 1
            return run(*arguments)

        return call

    for way in (lambda entry: entry.interpret, lambda entry: jit.load(entry.function)):
        for entry in ENTRY_POINTS:
            monkeypatch.setattr(entry, "run", counted(entry, way(entry)))
        clear_memos()
        runs.append([bits(each) for each in workload()])
    assert runs[0]
    return [at for at, (one, other) in enumerate(zip(*runs, strict=True)) if one != other], called


def bits(value):
    if isinstance(value, tuple | list):
        return [bits(each) for each in value]
    return value.tobytes() if isinstance(value, np.ndarray) else repr(value)


def measured(sentences, evict_at=None):
    context, sentences = Context(EVERY), list(sentences)
    yield Wording.measure(sentences)
    for number, one in enumerate(sentences):
        yield one.rows, one.signature, astuple(context.measure(one, remember=True))
        if number == evict_at:
            context.evict(number // 10)


@pytest.mark.slow
def test_every_feature_of_a_short_topic_and_a_long_one(monkeypatch):
    def sentences():
        return list(islice(varied_sentences(), 500))

    assert sum(len(one.rows) for one in sentences()[:400]) > LONG
    assert differences(lambda: measured(sentences(), evict_at=450), monkeypatch)[0] == []


def test_figures_of_every_size(monkeypatch):
    def sentences():
        rng = random.Random(0)
        for _ in range(120):
            hedge, counted = rng.choice(["", "about", "over", "nearly"]), rng.choice(["people", "tonnes"])
            yield read_sentence(f"The flood took {hedge} {rng.choice(FIGURES)} {counted}.", "en")

    assert differences(lambda: measured(sentences()), monkeypatch)[0] == []


@pytest.mark.slow
def test_stories_and_outputs_through_every_entry_point(monkeypatch):
    rng = random.Random(0)
    events = [
        *article_stream(0, 70, 0.03),
        *({"topic": "t", "text": sentence(rng), "op": "seed"} for _ in "abc"),
    ]
    events += ({"topic": "t", "text": text} for text in ("Two hundred and five mills closed.", "12 died."))

    def run():
        scorer = Scorer(topic_sentences=30)
        yield from scorer.score_many(events, documents=True, stories=True)
        yield from rows
        rows.clear()

    rows, score_pairs = [], Assigner.__call__
    monkeypatch.setattr(Assigner, "__call__", lambda *given: rows.append(given[1]) or score_pairs(*given))
    different, called = differences(run, monkeypatch)
    assert different == []
    assert set(called) == {entry.function for entry in ENTRY_POINTS}


def test_the_cache_is_named_after_every_file_with_compiled_code():
    functions = [*(entry.function for entry in ENTRY_POINTS), *(callee.compiled_form for callee in CALLEES)]
    assert {Path(inspect.getfile(function)) for function in functions} <= set(sources())
