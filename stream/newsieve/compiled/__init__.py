"""Numba compilation, cached on disk so that only the first start pays for it."""

import os
import pickletools
from collections import deque
from collections.abc import Callable
from hashlib import blake2b
from pathlib import Path
from typing import Any, TypeVar, cast

import numba as untyped_numba
import numpy as np
from numpy.typing import NDArray

numba: Any = untyped_numba  # its stubs lack the options used here
F = TypeVar("F", bound=Callable[..., Any])
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.float64]

# Widens an array element. Numba leaves `int(x)` at 32 bits, and would compile each callee twice.
long = cast(Callable[[Any], int], np.int64)


def _cache_folder() -> str:
    """Numba checks only a function's own file, so name the folder after every file that it may call."""
    package = Path(__file__).parents[1]
    patterns = (
        "compiled/*.py",
        "inference/vectors.py",
        "novelty/features/**/*.py",
        "novelty/retrieval/*.py",
        "stories/*.py",
        "text/*.py",
    )
    sources = sorted(path for pattern in patterns for path in package.glob(pattern))
    version = blake2b(b"".join(path.read_bytes() for path in sources), digest_size=8).hexdigest()
    if numba.config.BOUNDSCHECK:  # which Numba's cache would not tell apart either
        version += "-checked"
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return os.path.join(numba.config.CACHE_DIR or home, "newsieve", version)


def _drop_broken_files(folder: str) -> bool:
    """A power cut or a full disk can leave a file empty or cut short. Says whether the rest may be used."""
    try:
        for path in Path(folder).rglob("*.nb[ic]"):
            if not _is_whole(path):
                path.unlink(missing_ok=True)
    except OSError:
        return False
    return True


def _is_whole(path: Path) -> bool:
    """An index is two pickles, and compiled code one."""
    with path.open("rb") as file:
        try:
            for _ in range(2 if path.suffix == ".nbi" else 1):
                deque(pickletools.genops(file), 0)
        except (ValueError, MemoryError):
            return False
    return True


_CACHE = _cache_folder()
_IS_CACHE_SOUND = _drop_broken_files(_CACHE)
_CALLED_FROM_COMPILED = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def inner(function: F) -> F:
    """Compile a function that only compiled code calls, and that makes no array.

    That lets it do without reference counting, which would otherwise cost more than its work.
    """
    return cast(F, numba.njit(**_CALLED_FROM_COMPILED, _nrt=False)(function))


def allocating(function: F) -> F:
    """Compile a function that only compiled code calls, and that makes arrays."""
    return cast(F, numba.njit(**_CALLED_FROM_COMPILED, _nrt=True)(function))


def entry_point(function: F) -> F:
    """Compile a function that Python calls."""
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, _CACHE
    try:
        return cast(F, numba.njit(error_model="numpy", cache=_IS_CACHE_SOUND)(function))
    except RuntimeError:  # nowhere to write: compile at every start
        return cast(F, numba.njit(error_model="numpy")(function))
    finally:
        numba.config.CACHE_DIR = usual
