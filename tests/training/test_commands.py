import gzip
import json
import struct
import tarfile

import pytest
from click.testing import CliRunner

from newsieve import Scorer
from newsieve.cli.main import main
from newsieve.errors import InputError
from newsieve.novelty.judges.model import load_model
from newsieve.training.corpora.dataset import read_corpora
from newsieve.training.corpora.word2vec import read_word2vec
from tests.rig.basics import json_lines, write_events


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.mark.slow
@pytest.mark.parametrize("method", ["default", "lee", "gamon"])
def test_training_is_repeatable_and_learns(method, labelled, unseen, tmp_path):
    for folder in ("mine", "again"):
        printed = run("train", labelled, "--method", method, "--output", tmp_path / folder, "--seed", 3)
    assert "best F" in printed
    assert (tmp_path / "mine/model.onnx").read_bytes() == (tmp_path / "again/model.onnx").read_bytes()
    has = {name: (tmp_path / "mine" / name).exists() for name in ("vectors.npz", "NOTICE", "LICENSE.vectors")}
    assert set(has.values()) == {method != "gamon"}
    events = json_lines(unseen.read_text())
    scores = Scorer(tmp_path / "mine").score_many(events)
    assert scores[0].model == "mine@1"
    assert sum(
        score.novel == event["novel"] for score, event in zip(scores, events, strict=True)
    ) > 0.9 * len(events)


def test_a_model_that_is_judged_on_its_own_corpus_gets_a_warning(labelled, unseen, tmp_path):
    run("train", labelled, "--method", "gamon", "--output", model := tmp_path / "model")
    judge = "--model", model, "--baseline", "none"
    assert f"trained on a corpus named {labelled.stem};" in run("evaluate", labelled, *judge)
    assert "trained on a corpus" not in run("evaluate", labelled, "--test", unseen, *judge)


def test_the_search_writes_constants_from_its_grid(labelled, tmp_path, monkeypatch):
    monkeypatch.setattr("newsieve.training.search.GRID", {"window": (6.0, 3.0)})
    tried = []

    def favour_the_second(method, *_):
        tried.append(method.recipe.constants)
        return type("Trial", (), {"overall": {"f": len(tried)}})

    monkeypatch.setattr("newsieve.training.search.try_method", favour_the_second)
    run("train", labelled, "--method", "gamon", "--search", "--output", tmp_path / "model")
    assert tried == [{}, {"window": 3}]
    assert json.loads((tmp_path / "model/manifest.json").read_text())["constants"] == {"window": 3}


def test_a_users_vectors_in_any_of_the_formats(labelled, tmp_path):
    text = b"Police 1 0.5\nbridges -2 0\n"
    binary = b"2 2\nPolice " + struct.pack("<2f", 1, 0.5) + b"\nbridges " + struct.pack("<2f", -2, 0)
    files = {
        "a.txt": b"\xef\xbb\xbf2 2\r\n" + text,
        "glove.txt": text,
        "b.bin": binary,
        "c.bin.gz": gzip.compress(binary),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
        vectors = read_word2vec(tmp_path / name)
        assert (vectors.words, vectors.table.tolist()) == (["police", "bridges"], [[64, 32], [-127, 0]])
    run("train", labelled, "--method", "lee", "--vectors", tmp_path / "b.bin", "--output", tmp_path / "model")
    (tmp_path / "b.bin").unlink()
    kept = load_model(tmp_path / "model").recipe.vectors
    assert (kept.words, kept.table.tolist()) == (vectors.words, vectors.table.tolist())
    assert Scorer(tmp_path / "model").score("t", "Police left.").novel
    (tmp_path / "a.txt").write_bytes(text + b"short 1\n")
    with pytest.raises(InputError, match="line 3: 1 values, not 2"):
        read_word2vec(tmp_path / "a.txt")


@pytest.mark.parametrize(
    ("labels", "said"),
    [
        ([None] * 3, "no sentence has `novel`"),
        ([True] * 20, "too few labels"),
        ([True, "maybe"], "line 2: `novel` must be"),
    ],
)
def test_unusable_labels_say_why_and_write_nothing(labels, said, tmp_path):
    path = write_events(
        tmp_path / "l.jsonl",
        [{"topic": "t", "text": f"Gauge {n}", "novel": label} for n, label in enumerate(labels)],
    )
    assert said in run("train", path, "--output", tmp_path / "model", status=1)
    assert not (tmp_path / "model").exists()


@pytest.mark.slow
def test_evaluate_reports_models_beside_every_baseline(labelled, tmp_path):
    saved = "--json", tmp_path / "r.json", "--plot", tmp_path / "r.png"
    printed = run(
        "evaluate", labelled, "--model", "default", "--method", "lee", "--compare", "lee", "all-novel", *saved
    )
    report = json.loads((tmp_path / "r.json").read_text())
    results = {result["name"]: result for result in report["results"]}
    assert list(results) == [
        "default (shipped)",
        "lee",
        "all-novel",
        "unseen-words",
        "tfidf",
        "minhash",
        "minilm",
    ]
    assert all(name in printed for name in results)
    everything = results.pop("all-novel")
    assert (everything["recall"], everything["auc"], everything["removed_at_90"]) == (1, 0.5, 0)
    assert all(result["auc"] > 0.9 and result["f"] > everything["f"] for result in results.values())
    assert report["mcnemar"][0]["p"] < 0.001
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")


def trec_folder(folder, events, suffix, archived):
    """Each relevant sentence is followed by one that is not."""
    folder.mkdir()
    for event in events:
        topic, number = 51 + int(event["topic"].partition("-")[2]), 2 * event["index"] + 1
        lines = f'<s docid="APW.01" num="{number}"> {event["text"]}</s>\n'
        lines += f'<s docid="APW.01" num="{number + 1}"> Café</s>\n'
        judgement = f"N{topic} APW.01:{number}\n"
        for name, text in {
            suffix.format(topic): lines,
            "qrels.relevant.txt": judgement,
            "qrels.new.txt": judgement * event["novel"],
        }.items():
            with (folder / name).open("a", encoding="latin-1") as file:
                file.write(text)
    if archived:
        with tarfile.open(folder / "documents.tar.gz", "w:gz") as archive:
            for path in list(folder.glob("*_text")):
                archive.add(path, f"docs/{path.name}")
                path.unlink()
    return folder


@pytest.mark.slow
def test_both_papers_tables_from_trec_files(labelled, unseen, tmp_path):
    events = json_lines(unseen.read_text())
    earlier = trec_folder(
        tmp_path / "2003", json_lines(labelled.read_text()), "N{}.docs_text", archived=False
    )
    later = trec_folder(tmp_path / "2004", events, "{}.doc_text", archived=True)
    examples = [example for story in read_corpora([later]) for example in story.examples]
    assert [(e.text, e.novel, e.sentence.position) for e in examples] == [
        (e["text"], e["novel"], e["index"] / 24) for e in events
    ]

    run("evaluate", earlier, "--test", later, "--papers", "--baseline", "none", "--json", tmp_path / "r.json")
    results = {result["name"]: result for result in json.loads((tmp_path / "r.json").read_text())["results"]}
    assert [name.partition(":")[0] for name in results] == ["gamon"] * 7 + ["lee"] * 10
    assert all(list(result["corpora"]) == ["2004"] for result in results.values())
    assert results["lee: RelPos"]["auc"] < 0.75 < 0.95 < results["lee: TransCount"]["auc"]


def test_an_empty_trec_judgement_file_is_not_read_as_all_repeats(unseen, tmp_path):
    folder = trec_folder(tmp_path / "2004", json_lines(unseen.read_text()), "{}.doc_text", archived=False)
    (folder / "qrels.new.txt").write_text("\n")
    with pytest.raises(InputError, match=r"qrels\.new\.txt: holds no judgement"):
        read_corpora([folder])
