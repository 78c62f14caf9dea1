"""Scoring with a cache that is empty, damaged or out of reach, as processes."""

import shutil
import subprocess
import sys

import pytest

from newsieve.cli.demo import FEEDS
from newsieve.compiled.cache import cache_folder
from tests.rig.basics import NEWSIEVE, ROOT, environment, newsieve

# Scores one event after another, and says when the last entry point that it needs has changed over.
TAKEOVER = """
import sys, time
from newsieve import Scorer
from newsieve.compiled import background, functions
from tests.rig.streams import mixed_stream

background.START_AFTER = 0
(entry,) = (each for each in functions.ENTRY_POINTS if each.function.__name__ == "mark_terms")
events, scorer = mixed_stream(0, 200), Scorer()
scores = scorer.score_many(events[:100])
before, deadline = entry.is_compiled, time.monotonic() + 200
while functions.is_compiling() and time.monotonic() < deadline:
    time.sleep(0.05)
scores += scorer.score_many(events[100:])
print(before, entry.is_compiled, scores == Scorer().score_many(events))
"""
NOWHERE = """
from newsieve.compiled import background, entry_point, functions

@entry_point
def double(number: int) -> int:
    return 2 * number

background.START_AFTER = -1
print(double(1), double(2), functions.ENTRY_POINTS[-1].is_compiled)
background.GIVE_UP_AFTER = -1
print(double(3), functions.ENTRY_POINTS[-1].is_compiled)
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


def test_with_nowhere_to_write_a_long_job_compiles_for_itself(tmp_path):
    (blocked := tmp_path / "a file").touch()
    done = run(blocked, sys.executable, "-c", NOWHERE)
    assert (done.stdout.split(), done.stderr) == (["2", "4", "False", "6", "True"], "")
    refused = run(blocked, *NEWSIEVE, "compile")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "point NUMBA_CACHE_DIR at a folder" in refused.stderr


def test_numbas_own_switch_keeps_it_all_in_python(tmp_path):
    done = run(tmp_path, sys.executable, "-c", NOWHERE, NUMBA_DISABLE_JIT="1")
    assert done.stdout.split() == ["2", "4", "False", "6", "False"]
    assert list(tmp_path.iterdir()) == []
