"""What a reader calls a topic."""

from collections.abc import Mapping
from typing import Any

from newsieve.contract.events import is_assigned

_HEADLINE_CHARACTERS = 160


def story_name(first: Mapping[str, Any]) -> str:
    """From its first sentence event. An assigned topic means nothing to a reader, but a headline does."""
    if not is_assigned(first["topic"]):
        return str(first["topic"])
    headline: str = first["text"]
    return headline[:_HEADLINE_CHARACTERS] + "…" * (len(headline) > _HEADLINE_CHARACTERS)
