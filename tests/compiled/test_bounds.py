"""Compiled code trusts its indexes. As Python, the same functions check each one."""

import os
import subprocess
import sys

import pytest

from tests.rig.basics import ROOT

STRAY = """
import numpy as np
from newsieve.compiled.table import copy_shifted
copy_shifted(np.ones((1, 1), np.int32), np.zeros((4, 2), np.int32), 0)
"""


def checked(*arguments):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, cwd=ROOT, capture_output=True, text=True
    )


def test_a_stray_index_is_caught():
    assert "IndexError" in checked("-c", STRAY).stderr


@pytest.mark.slow
def test_no_feature_reads_or_writes_out_of_bounds():
    """test_parity.py does the same for a long topic that evicts."""
    files = "novelty/features/test_news.py", "text/test_terms.py", "stories/test_index.py"
    done = checked("-m", "pytest", "-q", "-x", "-p", "no:cacheprovider", *(f"tests/{file}" for file in files))
    assert done.returncode == 0, done.stdout[-3000:]
