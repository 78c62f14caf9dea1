"""Keeping the best few of many, in compiled code."""

from newsieve.compiled import Floats, Ints, inner


@inner
def rank(fits: Floats, chosen: Ints, fit: float, one: int, other: int) -> None:
    """Put a pair of numbers among the `chosen`, if it fits better than one. The earlier of equals leads."""
    place = len(fits)
    while place and fit > fits[place - 1]:
        place -= 1
        if place + 1 < len(fits):
            fits[place + 1] = fits[place]
            chosen[place + 1, 0], chosen[place + 1, 1] = chosen[place, 0], chosen[place, 1]
    if place < len(fits):
        fits[place], chosen[place, 0], chosen[place, 1] = fit, one, other
