"""A data frame's rows as events. It knows pandas only by what its objects can do."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np

_PLAIN = frozenset([str, int, bool, dict, type(None)])
_TRUTHS = bool, np.bool_


def rows_of(events: Any) -> list[Any]:
    """Iterating a frame would give its columns' names."""
    if hasattr(events, "columns") and hasattr(events, "to_dict"):
        records: list[Any] = events.to_dict("records")
        return records
    return list(events)


def as_fields(row: Any) -> Any:
    """A dict, a Series or a named tuple, with no value for an empty cell, and times as ISO 8601."""
    if type(row) is not dict:
        if isinstance(row, tuple) and hasattr(row, "_asdict"):
            row = row._asdict()
        elif hasattr(row, "to_dict") and not isinstance(row, Mapping):
            row = row.to_dict()
        if not isinstance(row, Mapping):
            return row
    if _PLAIN.issuperset(map(type, row.values())):
        return row
    return {name: _cell(value) for name, value in row.items()}


def _cell(value: Any) -> Any:
    is_unequal = value != value  # true of NaN and NaT, while pandas' NA gives itself
    if is_unequal is True or is_unequal is np.True_ or (is_unequal is value and type(value) not in _TRUTHS):
        return None
    if isinstance(value, np.datetime64):
        return str(value)
    return value.isoformat() if isinstance(value, date) else value
