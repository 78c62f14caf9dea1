"""Scoring with a cache that is empty, damaged or out of reach, as processes."""

import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from newsieve.cli.demo import FEEDS
from newsieve.compiled.cache import cache_folder
from tests.rig.basics import NEWSIEVE, ROOT, environment, newsieve

# Scores half of its events before any change-over, and the rest after it. Then a fork of it does the same.
TAKEOVER = """
import os, sys, time
from newsieve import Scorer
from newsieve.compiled import background, functions
from tests.rig.streams import mixed_stream

(entry,) = (each for each in functions.ENTRY_POINTS if each.function.__name__ == "mark_terms")
events, scorer = mixed_stream(0, 200), Scorer()
scores, before = scorer.score_many(events[:100]), entry.is_compiled
background.START_AFTER = 0
scores += scorer.score_many(events[100:110])
child = os.fork() if "fork" in sys.argv else None
scores += scorer.score_many(events[110:120])
while functions.COMPILER.is_running:
    time.sleep(0.05)
scores += scorer.score_many(events[120:])
print(before, entry.is_compiled, scores == Scorer().score_many(events), flush=True)
if child:
    os.waitpid(child, 0)
"""
ALONE = """
import time
from newsieve.compiled import background, entry_point, functions

@entry_point
def double(number: int) -> int:
    return 2 * number

(entry,) = functions.ENTRY_POINTS
background.START_AFTER = -1
print(double(1), entry.is_compiled)
while functions.COMPILER.is_running:
    time.sleep(0.05)
print(double(2), entry.is_compiled)
"""
# It exits while a thread is a minute away from having compiled everything.
EXITING = """
import sys, time
from newsieve import Scorer
from newsieve.compiled import functions

functions.COMPILER.start()
while not any(entry.is_compiled for entry in functions.ENTRY_POINTS):
    time.sleep(0.05)
print(Scorer().score("t", "A dam held.").novel, functions.COMPILER.is_running)
"""


def run(cache, *command, **variables):
    variables = environment() | {"NUMBA_CACHE_DIR": str(cache)} | variables
    return subprocess.run(command, env=variables, cwd=ROOT, capture_output=True, text=True, timeout=300)


def test_a_short_job_neither_waits_for_a_compiler_nor_starts_one(tmp_path):
    cold = run(tmp_path, *NEWSIEVE, "score", *FEEDS, "--stories", PYTHONPROFILEIMPORTTIME="1")
    assert cold.stdout == newsieve("score", *FEEDS, "--stories").stdout != ""
    assert "onnxruntime" in cold.stderr
    assert "numba" not in cold.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "damage"),
    [
        ("nb?", None),
        ("nbi", lambda whole: whole[: len(whole) // 2]),
        ("nbc", lambda whole: bytes(len(whole))),
    ],
    ids=["missing", "index cut short", "code zeroed"],
)
def test_what_the_cache_lacks_is_compiled_in_the_background_and_takes_over(tmp_path, ending, damage):
    shutil.copytree(cache_folder(), tmp_path / "newsieve" / cache_folder().name)
    for path in tmp_path.rglob(f"*mark_terms*.{ending}"):
        path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    done = run(tmp_path, sys.executable, "-c", TAKEOVER)
    assert (done.stdout.split(), done.stderr) == (["False", "True", "True"], "")


@pytest.mark.slow
def test_a_fork_changes_over_too(tmp_path):
    shutil.copytree(cache_folder(), tmp_path / "newsieve" / cache_folder().name)
    for path in tmp_path.rglob("*mark_terms*"):
        path.unlink()
    assert (
        run(tmp_path, sys.executable, "-c", TAKEOVER, "fork").stdout.split() == ["False", "True", "True"] * 2
    )


def test_only_one_process_compiles_for_a_cache(tmp_path):
    with FileLock(tmp_path / "newsieve" / cache_folder().name / "lock"):
        done = run(tmp_path, *NEWSIEVE, "compile", "--no-wait")
    assert (done.returncode, done.stderr) == (0, "Another process is compiling.\n")
    assert not list(tmp_path.rglob("*.nb?"))


def test_with_nowhere_to_write_a_process_says_so_and_compiles_beside_its_work(tmp_path):
    (blocked := tmp_path / "a file").touch()
    done = run(blocked, sys.executable, "-c", ALONE)
    assert (done.stdout.split(), done.stderr.count("\n")) == (["2", "False", "4", "True"], 1)
    assert f"cannot keep compiled code in {blocked}" in done.stderr
    refused = run(blocked, *NEWSIEVE, "compile")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "point NUMBA_CACHE_DIR at a folder" in refused.stderr


@pytest.mark.slow
def test_a_process_that_is_compiling_for_itself_ends_cleanly(tmp_path):
    (blocked := tmp_path / "a file").touch()
    done = run(blocked, sys.executable, "-c", EXITING)
    assert (done.returncode, done.stdout.split(), done.stderr.count("\n")) == (0, ["True", "True"], 1)


def test_numbas_own_switch_keeps_it_all_in_python(tmp_path):
    done = run(tmp_path, sys.executable, "-c", ALONE, NUMBA_DISABLE_JIT="1")
    assert done.stdout.split() == ["2", "False", "4", "False"]
    assert list(tmp_path.iterdir()) == []
