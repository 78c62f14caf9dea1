"""Each part of `default` is learned from a user's labels if they are enough, and else is the shipped one."""

import random

import numpy as np
import pytest

from newsieve import Scorer
from newsieve.inference.folder import GRAPH, shipped_folder
from newsieve.inference.sessions import open_session, run
from newsieve.novelty.context import Context
from newsieve.novelty.features.wording import Wording
from newsieve.novelty.judges.model import BOILERPLATE_GRAPH, load_model
from newsieve.text.terms import read_sentence
from newsieve.training.novelty.shipped import FEWEST, is_enough
from newsieve.training.onnx_graph import Graph
from tests.rig.basics import write_events
from tests.rig.streams import invented_name, sentence
from tests.training.test_commands import run as command

PARTS = {
    GRAPH: ["score", "importance", "standalone", "junk", "retells", "denies", "replaces"],
    BOILERPLATE_GRAPH: ["keyness", "standalone"],
}


def own_parts(folder):
    """Those that give anything other than the shipped model's do."""
    model, rng = load_model("default"), random.Random(0)
    model.screen(sentences := [read_sentence(sentence(rng), "en") for _ in range(100)])
    context = Context(model.recipe)
    inputs = {
        GRAPH: np.array([context.measure(one, remember=True).features for one in sentences]),
        BOILERPLATE_GRAPH: Wording.measure(sentences),
    }
    different = set()
    for file, names in PARTS.items():
        own, shipped = (
            run(open_session((each / file).read_bytes()), names, inputs[file])
            for each in (folder, shipped_folder("default"))
        )
        different |= {
            f"first {name}" if file == BOILERPLATE_GRAPH else name
            for name, one, other in zip(names, own, shipped, strict=True)
            if not np.allclose(one, other, rtol=0, atol=1e-12)
        }
    return different


def contrary_events(seed, topics):
    """Against the shipped model: the weather is key, a toll cannot stand alone, and only ferries change."""
    rng = random.Random(seed)
    for topic in range(topics):
        place, (a, b, c, d) = invented_name(rng), sorted(rng.sample(range(13, 90), 4))
        for text, novel, is_weather, change in [
            (f"The storm killed {a} people in {place}.", True, False, []),
            (f"The port of {place} has {b} ferries.", True, False, []),
            (f"But it was a mild day there, {invented_name(rng)} said.", True, True, []),
            (f"The storm killed {c} people in {place}.", True, False, []),
            (f"The port of {place} has {d} ferries.", True, False, [str(b), str(d)]),
            (f"{place} has {d} ferries.", False, False, []),
        ]:
            labels = {"novel": novel, "key": is_weather, "alone": is_weather, "change": change}
            yield {"topic": f"{seed}-{topic}", "text": text, **labels}


def test_enough_is_so_many_of_each_answer():
    assert is_enough([True, False] * FEWEST)
    assert not is_enough([True, True, None] * FEWEST + [False] * (FEWEST - 1))


def test_a_graph_borrows_one_output_of_another_as_often_as_it_likes():
    lender, graph = Graph(2), Graph(2)
    first, second = (lender.span(slice(at, at + 1)) for at in range(2))
    lent = lender.finish(lender.apply("Mul", first, 2.0), other=lender.apply("Mul", second, 3.0))
    parts = [graph.borrow(lent, name) for name in ("score", "other", "other")]
    model = graph.finish(graph.apply("Mul", graph.apply("Sum", *parts), 10.0))
    assert run(open_session(model), ["score"], np.array([[1.0, 100.0]]))[0].tolist() == [[6020]]


def test_with_too_few_labels_only_the_score_is_learned(labelled, tmp_path):
    few = write_events(tmp_path / "few.jsonl", contrary_events(0, 10))
    command("train", labelled, few, "--output", tmp_path / "mine")
    assert own_parts(tmp_path / "mine") == {"score"}


@pytest.mark.slow
def test_with_enough_labels_importance_standalone_and_changes_are_learned(tmp_path):
    many = write_events(tmp_path / "many.jsonl", contrary_events(0, FEWEST * 8 // 5))
    command("train", many, "--output", tmp_path / "mine")
    learned = {"score", "importance", "standalone", "replaces", "first keyness", "first standalone"}
    assert own_parts(tmp_path / "mine") == learned
    events = list(contrary_events(1, 3))
    for event, output in zip(events, Scorer(tmp_path / "mine").score_many(events), strict=True):
        assert (output.importance > 0.5, output.standalone > 0.5) == (event["key"], event["alone"]), event
        assert [each[end] for each in output.changes for end in ("from", "to")] == event["change"], event
