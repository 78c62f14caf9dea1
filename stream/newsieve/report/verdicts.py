"""The word for a sentence, in the terminal and on the page."""

from collections.abc import Mapping
from typing import Any


def verdict(score: Mapping[str, Any], *, shown: bool) -> str:
    """`kind` does not move with the threshold, and the word does. Older workers' scores have no `kind`."""
    kind = score.get("kind")
    if shown:
        return str(kind) if kind in ("update", "denial") else "new"
    if kind == "boilerplate":
        return "boilerplate"
    return "repeat" if has_source(score) else "not new"


def has_source(score: Mapping[str, Any]) -> bool:
    """Whether it retells an earlier sentence. News that a high threshold hides does not."""
    return bool(score["closest"] and score.get("kind", "repeat") == "repeat" and score.get("fact_id", True))
