"""The runtime for a `Scorer` or a command."""

from pathlib import Path

from newsieve.runtime.local import LocalRuntime, LocalStage
from newsieve.runtime.stored import StoredRuntime
from newsieve.stage import Stage


def open_runtime(novelty: Stage, stories: Stage, state_dir: Path | None) -> LocalRuntime:
    """With no folder, its state is in memory."""
    if state_dir is None:
        return LocalRuntime(LocalStage(novelty), LocalStage(stories))
    return StoredRuntime(novelty, stories, state_dir)
