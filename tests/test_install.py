"""Installed in a new environment outside the checkout, with nothing but the declared dependencies."""

import subprocess
import sys
from zipfile import ZipFile

import pytest

from tests.rig.basics import ROOT, environment, json_lines, require

pytestmark = pytest.mark.slow
PIP = [sys.executable, "-m", "pip"]


@pytest.fixture
def run(tmp_path):
    return lambda *command, **options: subprocess.run(
        command, cwd=tmp_path, env=environment(), capture_output=True, text=True, **options
    )


@pytest.fixture
def wheel(run, tmp_path):
    run(*PIP, "wheel", "--no-deps", ROOT, check=True)
    (built,) = tmp_path.glob("*.whl")
    return built


def test_a_git_url_installs_the_models_and_data_of_the_wheel(run, wheel, tmp_path):
    require("git", "install git")
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    run(*PIP, "install", "--no-deps", "--no-compile", "--target", "git", f"git+{ROOT.as_uri()}", check=True)
    installed = {path.relative_to(tmp_path / "git").as_posix() for path in tmp_path.glob("git/**/*")}
    with ZipFile(wheel) as archive:
        wanted = {name for name in archive.namelist() if not name.endswith(".py")}
    assert wanted | {"newsieve/models/default/model.onnx", "newsieve/scorer.py"} <= installed


def test_an_installed_wheel_scores_and_runs_the_demo(run, wheel, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "env", check=True)
    run(*PIP, "--python", "env/bin/python", "install", "--no-compile", wheel, check=True)

    newsieve = tmp_path / "env/bin/newsieve"
    for model, version in {"default": 3, "lee": 1, "gamon": 1}.items():
        scored = run(
            newsieve,
            "score",
            "-",
            "--model",
            model,
            "--html",
            "page.html",
            input="topic,text\nt,Rain fell.\nt,Boats sank.",
        )
        assert [score["model"] for score in json_lines(scored.stdout)] == [f"{model}@{version}"] * 2, (
            scored.stderr
        )
    assert len(list(tmp_path.glob("env/**/newsieve/training/novelty/lessons/*.txt"))) >= 2
    for vectors in (found := list(tmp_path.glob("env/**/newsieve/models/*/vectors.npz"))):
        assert "all-MiniLM-L6-v2" in vectors.with_name("NOTICE").read_text()
        assert "Apache License" in vectors.with_name("LICENSE.vectors").read_text()
    assert found
    assert "22 sentences scored in 3 stories" in run(newsieve, "demo").stdout
    assert "needs the `train` extra" in run(newsieve, "train", "page.html", "--output", "model").stderr
