"""Where compiled code is kept."""

import os
from functools import cache
from hashlib import blake2b
from pathlib import Path

from filelock import FileLock

_PACKAGE = Path(__file__).parents[1]
_SOURCES = (
    "compiled/*.py",
    "inference/vectors.py",
    "novelty/features/**/*.py",
    "novelty/retrieval/*.py",
    "stories/*.py",
    "text/*.py",
    "text/lang/fates.py",
)


def sources() -> list[Path]:
    """Every file with a function or a constant that is compiled."""
    return sorted(path for pattern in _SOURCES for path in _PACKAGE.glob(pattern))


@cache
def cache_folder() -> Path:
    """Numba checks only a function's own file, so the folder is named after every file that it may call."""
    version = blake2b(b"".join(path.read_bytes() for path in sources()), digest_size=8).hexdigest()
    if os.environ.get("NUMBA_BOUNDSCHECK"):  # which Numba's cache would not tell apart either
        version += "-checked"
    home = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.path.expanduser(home), "newsieve", version).absolute()


def cache_lock() -> FileLock:
    """Held by the one process that is filling the cache."""
    return FileLock(cache_folder() / "lock")


def is_writable() -> bool:
    """Numba neither fills nor reads a cache that is not."""
    return os.access(cache_folder(), os.W_OK)
