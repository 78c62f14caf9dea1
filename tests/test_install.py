"""Installed in a new environment outside the checkout, with nothing but the declared dependencies."""

import subprocess
import sys

import pytest

from tests.rig.basics import ROOT, environment, json_lines, require


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_scores_and_runs_the_demo(source, tmp_path):
    def run(*command, **options):
        return subprocess.run(
            command, cwd=tmp_path, env=environment(), capture_output=True, text=True, **options
        )

    pip = [sys.executable, "-m", "pip"]
    if source == "wheel":
        run(*pip, "wheel", "--no-deps", ROOT, check=True)
        (package,) = tmp_path.glob("*.whl")
    else:
        require("git", "install git")
        if not (ROOT / ".git").exists():
            pytest.skip("needs a git checkout")
        package = f"git+{ROOT.as_uri()}"
    run(sys.executable, "-m", "venv", "--without-pip", "env", check=True)
    run(*pip, "--python", "env/bin/python", "install", "--no-compile", package, check=True)

    newsieve = tmp_path / "env/bin/newsieve"
    for model, version in {"default": 2, "lee": 1, "gamon": 1}.items():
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
    assert len(list(tmp_path.glob("env/**/newsieve/training/lessons/*.txt"))) >= 2
    assert "10 sentences scored" in run(newsieve, "demo").stdout
    assert "needs the `train` extra" in run(newsieve, "train", "page.html", "--output", "model").stderr
