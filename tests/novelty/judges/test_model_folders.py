import json
import shutil

import pytest

from newsieve import ModelError, Scorer
from newsieve.inference.folder import SHIPPED, shipped_folder
from newsieve.novelty.judges.model import load_model


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(shipped_folder("lee"), tmp_path / "model")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"format": 2}, "format 2"),
        ({"text_pipeline": "news@9"}, "text pipeline 'news@9'"),
        ({"features": {"lee-kl@9": []}}, "unknown features 'lee-kl@9'"),
        ({"features": {"lee-position@1": ["other"]}}, "other columns"),
        ({"features": {"lee-position@1": ["relative_position"]}}, "does not run on the 2 features"),
        ({"features": None}, "cannot read"),
        ({"constants": {"unseen": 0}}, "constant"),
        ({"constants": {"unseen": None}}, "constant 'unseen' is not a number"),
    ],
)
def test_a_model_that_does_not_fit_the_code_is_refused(folder, change, said):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ModelError, match=said):
        Scorer(folder)


@pytest.mark.parametrize("name", SHIPPED)
def test_a_manifest_means_the_same_with_its_keys_in_another_order(tmp_path, name):
    path = shutil.copytree(shipped_folder(name), tmp_path / "model") / "manifest.json"
    backwards = json.loads(path.read_text(), object_pairs_hook=lambda pairs: dict(reversed(pairs)))
    path.write_text(json.dumps(backwards))
    texts = ["Twelve died.", "Twelve people died in Varn.", "Divers found the wreck near Varn."]
    events = [{"topic": "ferry", "text": text} for text in texts]
    assert Scorer(path.parent).score_many(events) == Scorer(name).score_many(events)
    assert load_model(path.parent).digest == load_model(name).digest


@pytest.mark.parametrize("name", ["manifest.json", "model.onnx", "vectors.npz"])
def test_a_cut_or_missing_file_is_refused(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(ModelError, match=str(folder)):
        Scorer(folder)
    (folder / name).unlink()
    with pytest.raises(ModelError, match=name):
        Scorer(folder)


@pytest.mark.parametrize("content", [b"", b"\x08\x08cut", None])
def test_a_damaged_or_missing_screen_is_refused(tmp_path, content):
    path = shutil.copytree(shipped_folder("default"), tmp_path / "model") / "boilerplate.onnx"
    path.unlink() if content is None else path.write_bytes(content)
    with pytest.raises(ModelError, match=path.name):
        Scorer(path.parent)
