"""The types of arrays. An entry point is compiled from its annotations, so those say the shape too."""

from typing import Annotated, Any, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Bytes = NDArray[np.uint8]
Floats = NDArray[np.float64]

IntRow = Annotated[Ints, lambda: np.zeros(2, np.int32)]
LongRow = Annotated[Longs, lambda: np.zeros(2, np.int64)]
ByteRow = Annotated[Bytes, lambda: np.zeros(2, np.uint8)]
FloatRow = Annotated[Floats, lambda: np.zeros(2)]
IntTable = Annotated[Ints, lambda: np.zeros((2, 2), np.int32)]
LongTable = Annotated[Longs, lambda: np.zeros((2, 2), np.int64)]
Int8Table = Annotated[NDArray[np.int8], lambda: np.zeros((2, 2), np.int8)]
FloatTable = Annotated[Floats, lambda: np.zeros((2, 2))]
IntColumns = Annotated[Ints, lambda: np.zeros((2, 2), np.int32, order="F")]
IntTables = Annotated[Ints, lambda: np.zeros((2, 2, 2), np.int32)]


def example_of(annotation: Any) -> Any:
    """A value of that type."""
    if get_origin(annotation) is tuple:
        return tuple(map(example_of, get_args(annotation)))
    return get_args(annotation)[1]() if get_origin(annotation) is Annotated else annotation()
