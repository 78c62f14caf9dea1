"""The words for a sentence and its changes, in the terminal and on the page."""

from collections.abc import Mapping
from typing import Any

ALIKE = 0.5  # the similarity from which a sentence is plainly like its closest


def verdict(score: Mapping[str, Any], *, shown: bool) -> str:
    """`kind` does not move with the threshold, and the word does. Older workers' scores have no `kind`."""
    kind = score.get("kind")
    if shown:
        return str(kind) if kind in ("update", "denial") else "new"
    if kind == "boilerplate":
        return "boilerplate"
    return "repeat" if has_source(score) else "not new"


def has_source(score: Mapping[str, Any]) -> bool:
    """Whether it retells an earlier sentence. News that a high threshold hides does not.

    A repeat has no `fact_id` if the model is unsure which fact it retells, so then its words must show it.
    """
    if not score["closest"] or score.get("kind", "repeat") != "repeat":
        return False
    return bool(score.get("fact_id", True) or score["closest"]["similarity"] >= ALIKE)


def change_line(change: Mapping[str, Any]) -> str:
    """Older workers' changes have no `counts`."""
    figures = f"{change['from']} → {change['to']}"
    return f"{counts}: {figures}" if (counts := change.get("counts")) else figures
