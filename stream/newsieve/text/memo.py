"""A bounded cache whose hits cost one dict look-up."""

from collections.abc import Callable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

K = TypeVar("K")
V = TypeVar("V")
_MEMOS: WeakValueDictionary[int, "Memo[Any, Any]"] = WeakValueDictionary()


class Memo(dict[K, V]):
    """Computes missing values, and starts over when full.

    `map(memo.__getitem__, words)` stays in C on every hit, at half the cost of `lru_cache`.
    `size` weighs a key, so that a few enormous words cannot hold more memory than many usual ones.
    """

    def __init__(self, compute: Callable[[K], V], size: Callable[[K], int], capacity: int = 150_000) -> None:
        self._compute = compute
        self._size = size
        self._capacity = capacity
        self._used = 0
        _MEMOS[id(self)] = self

    def __missing__(self, key: K) -> V:
        if self._used >= self._capacity:
            self.clear()
        self._used += 1 + self._size(key) // 16
        value = self[key] = self._compute(key)
        return value

    def clear(self) -> None:
        super().clear()
        self._used = 0


def clear_memos() -> None:
    """They do not know whose words they hold, so forgetting any means forgetting all."""
    for reference in _MEMOS.valuerefs():
        if (memo := reference()) is not None:
            memo.clear()
