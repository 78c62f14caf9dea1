"""Fitting and measuring the part that assigns stories."""

import random
from dataclasses import replace
from itertools import islice

import numpy as np
import orjson
import pytest
from click.testing import CliRunner

from newsieve import Scorer
from newsieve.cli import evaluate, train
from newsieve.errors import InputError
from newsieve.stories.assigner import Assigner, load_assigner
from newsieve.stories.likeness import COLUMNS
from newsieve.stories.live import LiveStories
from newsieve.training.stories import assigner
from newsieve.training.stories.grouping import (
    Labelled,
    b_cubed,
    group,
    polluted,
    read_story_corpora,
    split_corpora,
)
from tests.rig.basics import corpus, write_events
from tests.rig.streams import article_stream, invented_name, report


@pytest.fixture(autouse=True)
def _short_search(monkeypatch):
    monkeypatch.setattr(assigner, "_ROUNDS", 10)
    monkeypatch.setattr(assigner, "_PAIRS", 4)


def narrow_stories(seed):
    """Stories that share so many names that the shipped model takes several for one."""
    rng = random.Random(seed)
    for story in range(16):
        if story % 4 == 0:
            shared = [invented_name(rng) for _ in range(4)]
        names = [*shared, *(invented_name(rng) for _ in range(4))]
        for copy in range(3):
            yield report(rng, rng.sample(names, 8)) | {"doc_id": f"{seed} {story} {copy}", "story": story}


def run(command, *arguments):
    done = CliRunner().invoke(command.command, list(map(str, arguments)), catch_exceptions=False)
    return done.exit_code, done.output


def test_b_cubed_and_the_polluted_share():
    articles = [Labelled(label, None, None) for label in ("a", "a", "a", "b", None)]
    precision, recall = (1 + 1 + 1 / 2 + 1 / 2) / 4, (2 / 3 + 2 / 3 + 1 / 3 + 1) / 4
    assert b_cubed(articles, [1, 1, 2, 2, 2]) == pytest.approx(2 * precision * recall / (precision + recall))
    assert polluted(articles, [1, 1, 2, 2, 2]) == 0.5


def test_fitting_groups_as_the_library_does(tmp_path):
    events = [e | {"op": "score", "doc_id": n, "story": n % 7} for n, e in enumerate(article_stream(0, 200))]
    events = [event | {"time": None} for event in events if "topic" not in event]
    (articles,) = read_story_corpora([write_events(tmp_path / "a.jsonl", events)]).values()
    assigned, merged = group(articles, load_assigner("default"), LiveStories())
    topics = [o.topic for o in Scorer().score_many(events, documents=True) if o.type == "document"]
    assert [assigned.index(each) for each in assigned] == [topics.index(each) for each in topics]
    assert len(set(merged)) < len(set(assigned))


def test_the_search_improves_on_its_start():
    corpora = list(
        read_story_corpora([corpus(f"stories/{name}.jsonl") for name in ("ecb", "giveme")]).values()
    )
    found = assigner.fit(corpora, 0, lambda _: None)
    after, before = (
        sum(b_cubed(each, group(each, judge, LiveStories()).merged) for each in corpora) / 2
        for judge in (found, replace(found, change=0 * found.change))
    )
    assert after > before + 0.005


def test_the_graph_gives_what_the_search_measured():
    rng, width = np.random.default_rng(0), len(COLUMNS)
    judge = assigner.Sum(*rng.normal(size=(2, width + 1)), -rng.random(width), rng.random(width))
    features = rng.normal(size=(50, width))
    assert Assigner(judge.graph())(features) == pytest.approx(judge(features), abs=1e-6)


def test_a_fitted_part_beats_the_shipped_one_on_its_own_kind_of_stories(tmp_path):
    labels, unseen = (write_events(tmp_path / f"{seed}.jsonl", narrow_stories(seed)) for seed in (0, 1))
    folder, saved = tmp_path / "mine", tmp_path / "results.json"
    assert run(train, labels, "-o", folder) == (
        0,
        f"Wrote the part of {folder} that assigns stories, from 48 articles in 16 stories.\n",
    )
    assert Scorer(folder).score("t", "Twelve people died.").model == "mine@1"
    run(evaluate, unseen, "--model", folder, "--model", "default", "--baseline", "none", "--json", saved)
    mine, shipped = orjson.loads(saved.read_bytes())["results"]
    assert mine["merged"] > shipped["merged"] + 0.05


def test_each_part_of_a_folder_outlasts_the_fitting_of_the_other(tmp_path, labelled):
    stories, folder = write_events(tmp_path / "stories.jsonl", narrow_stories(0)), tmp_path / "mine"
    run(train, stories, labelled, "-o", folder, "--method", "lee")
    both = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert load_assigner(folder).digest != load_assigner("default").digest
    for one in (stories, labelled):
        assert run(train, one, "-o", folder, "--method", "lee")[0] == 0
        assert {path.name: path.read_bytes() for path in folder.iterdir()} == both


def test_evaluate_leaves_each_corpus_out_beside_the_baselines(tmp_path, monkeypatch):
    fitted_on = []

    def fit(corpora, *rest):
        fitted_on.append([len(each) for each in corpora])
        return assigner.fit(corpora, *rest)

    monkeypatch.setattr("newsieve.training.evaluation.story_trials.fit", fit)
    sizes = {"one": 48, "two": 45}
    paths = [
        write_events(tmp_path / f"{name}.jsonl", islice(narrow_stories(name), size))
        for name, size in sizes.items()
    ]
    saved = tmp_path / "results.json"
    _, output = run(evaluate, *paths, "--baseline", "tfidf", "--baseline", "minhash", "--json", saved)
    results = orjson.loads(saved.read_bytes())["results"]
    assert [(each["name"], *each["corpora"]) for each in results] == [
        (name, "one", "two") for name in ("default", "tfidf", "minhash")
    ]
    assert fitted_on == [[sizes["two"]], [sizes["one"]]]
    assert results[1]["assigned"] > 0.9
    assert f"{results[1]['assigned']:.3f}" in output


def test_a_table_gives_the_labels_of_json_lines(tmp_path):
    rows = "Fog;", "Ferry sinks;7", "Ferry sank;7.0", "Rates rise;bank"
    (path := tmp_path / "stories.csv").write_text("\n".join(["Headline;Story", *rows]))
    assert split_corpora([tmp_path]) == ([], [path])
    assert [each.label for each in read_story_corpora([path])["stories"]] == [None, "7", "7", "bank"]


def test_labels_that_cannot_be_used_are_refused(tmp_path, labelled):
    articles = list(narrow_stories(0))
    path = write_events(tmp_path / "stories.jsonl", articles)
    assert "evaluate them apart" in run(evaluate, path, labelled)[1]
    for events, cause in [
        (articles[:3], "at least two stories"),
        ([*articles, {"topic": "t", "text": "One."}], "line 49: .* only articles"),
        ([*articles, articles[0] | {"time": "01/02/2026"}], "line 49: the time '01/02/2026' is not"),
        ([*articles, articles[0] | {"story": ["a"]}], "line 49: `story` must be"),
    ]:
        with pytest.raises(InputError, match=cause):
            run(train, write_events(path, events), "-o", tmp_path / "mine")
    assert not (tmp_path / "mine").exists()


@pytest.mark.slow
def test_the_shipped_part_groups_real_news():
    names = "allsides", "ecb", "giveme", "gva", "uci", "wikinews", "cstnews"
    corpora = read_story_corpora([corpus(f"stories/{name}.jsonl") for name in names]).values()
    found = [b_cubed(each, group(each, load_assigner("default"), LiveStories()).merged) for each in corpora]
    assert min(found) > 0.79
    assert sum(found[:-1]) / 6 > 0.86
