"""Numba's cache, as a power cut or a full disk leaves it."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
from newsieve.compiled import entry_point

@entry_point
def double(number):
    return 2 * number

print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_broken_file_is_compiled_again(tmp_path, ending):
    (tmp_path / "program.py").write_text(PROGRAM)

    def run():
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, tmp_path / "program.py"], env=env, text=True).split()

    assert run() == ["42", "0"]
    (path,) = tmp_path.rglob(f"*.{ending}")
    whole = path.read_bytes()
    for broken in (b"", whole[: len(whole) // 2], bytes(len(whole))):
        path.write_bytes(broken)
        assert run() == ["42", "0"]
    assert run() == ["42", "1"]
