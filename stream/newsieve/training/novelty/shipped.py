"""Where a user's labels are too few for a part of `default`, the shipped model's part stands in."""

from collections.abc import Iterable
from functools import cache

from newsieve.inference.folder import shipped_folder

FEWEST = 100  # labels of each answer


def is_enough(answers: Iterable[bool | None]) -> bool:
    listed = list(answers)
    return min(listed.count(True), listed.count(False)) >= FEWEST


@cache
def shipped_graph(file: str) -> bytes:
    return (shipped_folder("default") / file).read_bytes()
