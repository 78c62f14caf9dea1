"""Numeric functions that run as Python until Numba has compiled them, with the same results.

Start at `functions.py`. `arithmetic.py` has the rules for writing one.
"""

from newsieve.compiled.arithmetic import dot, double, long, single, square
from newsieve.compiled.arrays import (
    ByteRow,
    Bytes,
    FloatRow,
    Floats,
    FloatTable,
    Int8Table,
    IntColumns,
    IntRow,
    Ints,
    IntTable,
    IntTables,
    LongRow,
    Longs,
    LongTable,
)
from newsieve.compiled.functions import allocating, entry_point, inner

__all__ = [
    "ByteRow", "Bytes", "FloatRow", "FloatTable", "Floats", "Int8Table", "IntColumns", "IntRow", "IntTable",
    "IntTables", "Ints", "LongRow", "LongTable", "Longs", "allocating", "dot", "double", "entry_point",
    "inner", "long", "single", "square",
]  # fmt: skip
