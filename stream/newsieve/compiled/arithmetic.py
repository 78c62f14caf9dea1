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

from newsieve.compiled.functions import inner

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
