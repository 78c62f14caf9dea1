"""What a sentence is beside its context, before any model has weighed it."""

from msgspec import Struct

from newsieve.compiled import Floats


class Evidence(Struct, gc=False):
    features: Floats  # until it has been judged
    certain: float | None  # the score, where it takes no model to know it
    is_empty: bool  # it is boilerplate, or has no terms
    new_terms: list[str]
    closest: int | None  # its seq
    similarity: float
    standalone: float | None
    seq: int  # its own, or for a probe the one that it would have. Pairs count back from it.
    likeliest_change: tuple[int, int, int] = (0, 0, 0)  # as in explanation.py
