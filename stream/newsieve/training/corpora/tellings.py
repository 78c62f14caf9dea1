"""What a topic's labels say of two sentences, or of two figures."""

import re
from collections.abc import Sequence

from newsieve.training.corpora.corpus import Example

_NUMBER = re.compile(r"\d[\d.]*\d|\d")


def are_alike(*spellings: str) -> bool:
    """Such as `$1,200` and `1200`, or `3.5` and `3.5 million`."""
    a, b = (_NUMBER.findall(each.replace(",", "")) or [re.sub(r"\W", "", each.lower())] for each in spellings)
    return a[0] in b or b[0] in a


def origins_of(examples: Sequence[Example]) -> list[int | None]:
    """The place that each leads back to; None if a repeat on the way does not say what it retells."""
    found: list[int | None] = []
    for place, example in enumerate(examples):
        if example.label != "repeat":
            found.append(place)
        else:
            found.append(None if example.tells is None else found[example.tells])
    return found
