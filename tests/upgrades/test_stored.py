"""What each release stored opens whole. If one of these fails, mend the code and not the folder."""

import json
import shutil
from collections import Counter
from functools import partial
from itertools import chain, product
from math import inf
from pathlib import Path

import numpy as np
import pytest

from newsieve import Scorer
from newsieve.inference.folder import GRAPH, shipped_folder
from newsieve.novelty.judges.model import load_model
from newsieve.queries.catch_up import catch_up
from newsieve.queries.sentences import explained
from newsieve.training.onnx_graph import Graph
from tests.api.test_reads import asking
from tests.operations import test_moving
from tests.rig.simulation import NAMES, World
from tests.rig.sources import articles
from tests.rig.streams import mixed_stream
from tests.upgrades.record import judge_all, load, load_changelog, sent_on, standing


@pytest.fixture(
    params=sorted(path.parent for path in Path(__file__).parent.glob("*/changelog.json.gz")),
    ids=lambda folder: folder.name,
)
def release(request):
    return request.param


@pytest.fixture
def stored(release):
    return load(release / "changelog.json.gz")


def restored(stored, **settings):
    """The events before the checkpoint are blanked, so that only the changelog can tell of them."""
    position = stored["position"]
    events = [{"topic": "blank", "op": "seed", "body": ""}] * position + stored["events"][position:]
    world = World(**stored["settings"], **settings).publish(events, stored["days"])
    world.write_changelog(load_changelog(stored))
    return world


def resume(stored, more=(), **settings):
    return go_on(restored(stored, **settings), more)


def go_on(world, more):
    """Returns the worker, its outputs for the events that it found, and those for `more`, each by topic."""
    worker = world.worker().run()
    replayed = world.outputs()
    world.discard_outputs()
    world.publish(more)
    return worker.run(), in_order(replayed), in_order(world.outputs())


def in_order(outputs):
    """Kafka keeps only the order within a topic and a kind of output."""
    return sorted(outputs, key=lambda output: (output["topic"], output.get("op"), output["type"]))


def as_released(outputs, released):
    """Without any fields that were added since."""

    def cut(output, old):
        if isinstance(old, list):
            return [cut(each, was) for each, was in zip(output, old, strict=True)]
        return {name: cut(output[name], old[name]) for name in old} if isinstance(old, dict) else output

    return cut(outputs, released)


def number(each):
    """The place in the stream of an event or its output. Those with no number count as last."""
    return (each.get("meta") or {}).get("n", inf)


def since_forgotten(stored, topic):
    """The topic's sentence events, and the place of each of its articles' retractions."""
    events = [event for event in stored["events"] if event["topic"] == topic]
    start = max((number(event) for event in events if event.get("op") == "forget"), default=-1)
    told = {
        each["seq"]: each
        for each in chain(*stored["outputs"])
        if (each["topic"], each["type"], each["op"]) == (topic, "sentence", "score") and number(each) > start
    }
    retractions = (event for event in events if event.get("op") == "retract" and number(event) > start)
    return [told[seq] for seq in sorted(told)], {event["doc_id"]: number(event) for event in retractions}


def test_the_changelog_holds_every_kind_of_record(stored):
    changelog = load_changelog(stored)
    assert {key[:1] for key in changelog} == {b"e", b"q", b"m", b"c", b"p"}
    markers = b"".join(value for key, value in changelog.items() if key.startswith(b"m:"))
    assert b"forget" in markers
    assert b"expiry" in markers


def test_a_replay_sends_the_stored_outputs(stored):
    _, replayed, _ = resume(stored, model="lee", threshold=0.9)
    released = in_order(stored["outputs"][1])
    assert as_released(replayed, released) == released


def test_a_redelivery_gets_the_stored_outputs(stored):
    article = next(event for event in stored["events"] if event.get("doc_id") == "long")
    first = in_order(output for output in stored["outputs"][0] if output["doc_id"] == "long")
    assert as_released(resume(stored, [article])[2], first) == first


@pytest.mark.parametrize("model", ["default", "gamon"])
def test_new_events_meet_the_whole_context(stored, model, release, monkeypatch):
    if release.name < "0.8":  # which stored each version of an article whole
        monkeypatch.setattr("newsieve.novelty.stage.revise", lambda *_: None)
    topics = sorted({event["topic"] for event in stored["events"]})
    texts = [event["text"] for event in mixed_stream(9, 60) if "text" in event] + ["Pump 119 failed."]
    more = [{"topic": topic, "text": text} for topic in topics for text in texts]
    unbroken = World(**stored["settings"], model=model).publish(stored["events"], stored["days"])
    resumed, expected = resume(stored, more, model=model)[2], go_on(unbroken, more)[2]
    assert len(resumed) == len(more)
    # Facts and what supersedes them follow the stored verdicts, and a rule then sets a few scores.
    for got, wanted in zip(resumed, expected, strict=True):
        unknown = ["fact_id", "kind", "changes", "revises"]
        unknown += ["score", "novel"] * bool({got["score"], wanted["score"]} & {0.1, 0.9})
        assert got | dict.fromkeys(unknown) == wanted | dict.fromkeys(unknown)


def test_a_sentence_of_format_1_stands_for_a_fact_of_its_own():
    stored = load(Path(__file__).parent / "0.1.0/changelog.json.gz")
    last = [
        output for output in stored["outputs"][1] if (output["type"], output["op"]) == ("sentence", "score")
    ][-1]
    _, replayed, (again,) = resume(stored, [{"topic": last["topic"], "text": last["text"]}])
    assert {
        (
            output["kind"],
            output["novel"],
            output["fact_id"] == output["score_id"],
            *output["changes"],
            output["url"],
        )
        for output in replayed
        if output["type"] == "sentence"
    } == {("new", True, True, None), ("repeat", False, True, None)}
    assert (again["kind"], again["fact_id"], again["closest"]["source"]) == ("repeat", last["score_id"], None)


def test_stored_topics_can_be_read(stored):
    ask = asking(resume(stored)[0])
    for topic in {event["topic"] for event in stored["events"]} - {"gone", "idle"}:
        told, retracted = since_forgotten(stored, topic)
        news = [each for each in told if each["novel"] and each["doc_id"] not in retracted]
        for gone, each in product((each for each in told if each["doc_id"] in retracted), news):
            for name in ("closest", "revises"):
                if each.get(name) and each[name]["doc_id"] == gone["doc_id"]:
                    each[name] = None
            is_quoted = any(change["from"] in gone["text"].split() for change in each["changes"])
            if is_quoted and number(gone) < number(each) < retracted[gone["doc_id"]]:
                each["changes"] = []

        page, chosen = (ask(topic, partial(catch_up, since=None, words=n)).sentences for n in (None, 500))
        page = [each for each in page if each.novel]  # the others stand in for what was retracted
        evicted, wanted = news[: -len(page)], news[-len(page) :]
        assert as_released(page, wanted) == wanted != []
        assert all(each["seq"] <= told[-1]["seq"] - stored["settings"]["topic_sentences"] for each in evicted)
        assert set() < {each.score_id for each in chosen} <= {each["score_id"] for each in told}
        assert ask(topic)["last_active"].startswith("2027-01-")
        assert ask(topic, partial(explained, seq=page[0].seq)).text == wanted[0]["text"]


def test_a_stored_fact_fires_at_its_second_source_and_not_later(stored):
    """Whether or not its release had developments."""
    told, _ = since_forgotten(stored, "story-1")
    tellings = Counter(each.get("fact_id", each["score_id"]) for each in told)
    lone = [each for each in told if each["novel"] and each["doc_id"] and tellings[each["score_id"]] == 1]
    fact = [each for each in lone if each in stored["outputs"][0]][-1]
    more = [{"topic": fact["topic"], "text": fact["text"], "source": name} for name in ("Post", "Radio")]
    world = resume(stored, more, alert_importance=0)[0].world
    fired = [(each["fact_id"], each["sources"]) for each in world.outputs(NAMES.stories)]
    assert fired == [(fact["score_id"], [fact.get("source") or fact["doc_id"], "Post"])]


def test_a_replay_sends_the_stored_developments_and_no_others(stored):
    world = restored(stored, alert_sources=1)  # at which every new fact would fire, if it were judged again
    world.worker().run()
    released = in_order(stored.get("developments", []))
    types = {"development", *(each["type"] for each in released)}  # receipts came later
    sent = [each for each in world.outputs(NAMES.stories) if each["type"] in types]
    assert as_released(in_order(sent), released) == released


def test_a_stored_article_can_be_retracted(stored):
    long = next(event for event in stored["events"] if event.get("doc_id") == "long")
    names = {(event["topic"], event["doc_id"]) for event in stored["events"] if "doc_id" in event}
    worker, _, _ = resume(
        stored, [{"op": "retract", "topic": topic, "doc_id": name} for topic, name in sorted(names)]
    )
    assert b"flooded mine" in b"".join(worker.world.changelog().values())
    worker.checkpoint().stop()
    left = b"".join(worker.world.changelog().values())
    assert b"flooded mine" not in left
    assert b"news.example/1" not in left
    assert asking(worker.world.worker().run())(long["topic"])["sentences"] == 0


def test_forgetting_removes_every_stored_text(stored):
    topics = {event["topic"] for event in stored["events"]}
    worker, _, _ = resume(stored, [{"topic": topic, "op": "forget"} for topic in topics])
    worker.checkpoint()
    assert {key[:1] for key in worker.world.changelog()} == {b"m", b"c"}


def test_a_model_folder_sees_the_same_features_and_gives_the_same_scores(release):
    stored, recipe = load(release / "model.json.gz"), load_model(release / "model").recipe
    totals = np.abs([one.features for one in judge_all(recipe, stored["events"])]).sum(axis=0)
    assert dict(zip(recipe.columns, totals, strict=True)) == pytest.approx(stored["feature_totals"], rel=1e-9)
    scores = [output.score for output in Scorer(release / "model").score_many(stored["events"])]
    assert scores == pytest.approx(stored["scores"], abs=1.1e-4)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("*/stories.json.gz")), ids=lambda p: p.parent.name
)
def test_stored_stories_go_on_as_they_would_have(path, monkeypatch):
    """With the stored model's part, so this holds its features to their meaning too."""
    is_old = path.parent.name < "0.9"  # which read all text as English, and believed any time
    if is_old:
        monkeypatch.setattr("newsieve.stories.stage.is_misdated", lambda *_: False)
    stored, scoring = load(path), World(2, model=str(path.parent / "model"), lang="en" if is_old else None)
    world = scoring.for_stories().publish(stored["events"])
    world.write_changelog(load_changelog(stored))
    world.worker().run()
    later = {
        mark: event
        for mark, event in stored["sent"].items()
        if int(mark.split()[2]) >> 10 >= stored["position"]
    }
    sent = {mark: event | {"merged_from": None} for mark, event in sent_on(scoring).items()}
    later = {mark: event | {"merged_from": None} for mark, event in later.items()}
    assert {
        mark: event for mark, event in sent.items() if mark in later or "merged_into" not in event
    } == later
    seeds = (event for event in later.values() if event["op"] == "seed" and "merged_into" not in event)
    assert any(event["meta"]["n"] < stored["position"] for event in seeds)


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("*/export.json.gz")), ids=lambda p: p.parent.name
)
def test_an_export_goes_on_as_it_would_have(path, tmp_path):
    """With its release's screen, vectors and depth of retrieval, which decide `new_terms` and `closest`."""
    folder = shutil.copytree(path.parent / "model", tmp_path / "model")
    shutil.copy(shipped_folder("default") / "vectors.npz", folder)
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["constants"]["depth"] = 4
    (folder / "manifest.json").write_text(json.dumps(manifest))
    stored, scoring = load(path), World(3, model=str(folder))
    (file := tmp_path / "state.jsonl").write_text(stored["export"])
    test_moving.load(file, scoring, stories := scoring.for_stories())
    stories.settings = {"model": str(path.parent / "model")}
    test_moving.ran(stories, stored["events"])
    got, wanted = (
        sorted(
            (each["topic"], each["seq"], each["text"], each["new_terms"], (each["closest"] or {}).get("text"))
            for each in outputs
        )
        for outputs in (test_moving.ran(scoring, []).outputs(NAMES.scores), stored["outputs"])
    )
    assert got == wanted != []


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parent.glob("*/standing.json.gz")), ids=lambda p: p.parent.name
)
def test_what_stood_still_stands(path):
    stored = load(path)
    world = World().publish([{"topic": "blank", "op": "seed", "body": ""}] * len(stored["events"]))
    world.write_changelog(load_changelog(stored))
    assert standing(world.worker().run(), stored["events"]) == stored["standing"]
    assert all(any(each[name] for each in stored["standing"].values()) for name in ("figures", "latest"))


def test_a_model_that_gives_kinds_still_gives_an_update_with_its_change(tmp_path):
    """As `default@2` did. The stored model has only a score, so it is given a graph that says `update`."""
    folder = shutil.copytree(Path(__file__).parent / "0.5.0/model", tmp_path / "model")
    graph = Graph(width := len(load_model(folder).recipe.columns))
    score, kinds = (
        graph.affine(graph.input, np.zeros((width, len(values))), values) for values in ([0.9], [0, 1, 0])
    )
    (folder / GRAPH).write_bytes(graph.finish(score, kinds=kinds))
    scorer = Scorer(folder)
    first, update, copy = (scorer.score("t", f"The death toll rose to {toll}.") for toll in (12, 31, 31))
    assert (update.kind, update.changes) == ("update", [{"from": "12", "to": "31", "counts": "dead"}])
    assert (update.revises.score_id, copy.fact_id) == (first.score_id, update.score_id)
    assert (update.importance, update.standalone) == (None, None)


def test_a_private_feeds_stored_articles_lose_their_secret_and_are_not_new_again(tmp_path):
    """The export has the feed's three articles, of which the last was retracted."""
    stored, scoring = load(Path(__file__).parent / "0.8.0/private_feed.json.gz"), World(2)
    (file := tmp_path / "state.jsonl").write_text(stored["export"])
    test_moving.load(file, scoring, stories := scoring.for_stories())
    polled = articles(tmp_path, stored["feed"])
    test_moving.ran(stories, [*polled, polled[0] | {"doc_id": "copy", "source": "Radio", "url": None}])
    outputs = test_moving.ran(scoring, []).outputs(NAMES.scores)
    again = [each["score_id"] for each in outputs if each["doc_id"] != "copy"]
    assert again == [each["score_id"] for each in stored["outputs"]][: len(again)]
    assert {each["doc_id"] for each in outputs} == {polled[0]["doc_id"], polled[1]["doc_id"], "copy"}
    assert stored["secret"] in json.dumps(stored["outputs"])
    assert stored["secret"] not in json.dumps([polled, outputs, scoring.outputs(NAMES.stories)])

    test_moving.ran(stories, [{"op": "retract", "doc_id": stored["outputs"][0]["doc_id"]}])
    receipt = test_moving.ran(scoring, []).outputs(NAMES.stories)[-1]
    assert (receipt["doc_id"], receipt["score_ids"][0]) == (polled[0]["doc_id"], again[0])
