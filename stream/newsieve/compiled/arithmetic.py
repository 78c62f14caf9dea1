"""Arithmetic that gives the same bits in Python as in Numba. In a function that is compiled:

- Take logarithms, exponentials and powers from `math`. NumPy has its own, whose last bit differs.
- Write `square(x)` for `x ** 2`, which only Numba turns into a product.
- Widen an array's element with `long` or `double` before it meets a large integer or a Python float.
  Numba does that unasked, and NumPy keeps the element's 32 bits.
- Do not add two comparisons of array elements: NumPy's `True + True` is `True`.
- Keep clear of what only Python refuses, such as `math.log(0)`.

tests/compiled/test_parity.py holds the two to the same bits.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from newsieve.compiled.arrays import Int8Table
from newsieve.compiled.functions import in_place_of, inner

# Numba leaves `int(x)` and `float(x)` at 32 bits.
long = cast(Callable[[Any], int], np.int64)
double = cast(Callable[[Any], float], np.float64)


@inner
def single(value: float) -> float:
    """Rounded to single precision."""
    return double(np.float32(value))


@inner
def square(value: float) -> float:
    return value * value


def _dot_by_numpy(table: Int8Table, row: int, others: Int8Table, other: int, width: int) -> int:
    return int(table[row, :width].astype(np.int32) @ others[other, :width])


@in_place_of(_dot_by_numpy)
def dot(table: Int8Table, row: int, others: Int8Table, other: int, width: int) -> int:
    """Of two rows. It is exact, and held to 32 bits so that it is vectorised."""
    total = np.int32(0)
    for k in range(width):
        total = np.int32(total + np.int32(table[row, k]) * np.int32(others[other, k]))
    return long(total)
