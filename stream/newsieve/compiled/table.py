"""A hash table from non-zero 31-bit keys to numbers: an array with a row for each slot."""

from newsieve.compiled import Ints, IntTable, entry_point, inner, long


@inner
def _slot_of(table: Ints, key: int) -> int:
    """The slot that holds `key`, or the free one where it belongs."""
    slot = (key * len(table)) >> 31
    while table[slot, 0] != key and table[slot, 0] != 0:
        slot = slot + 1 if slot + 1 < len(table) else 0
    return slot


@inner
def get(table: Ints, key: int) -> int:
    """-1 if it is absent."""
    slot = _slot_of(table, key)
    return long(table[slot, 1]) if table[slot, 0] else -1


@inner
def put(table: Ints, key: int, value: int) -> int:
    """Returns the value that this one replaces, or -1."""
    slot = _slot_of(table, key)
    replaced = long(table[slot, 1]) if table[slot, 0] else -1
    table[slot, 0], table[slot, 1] = key, value
    return replaced


@entry_point
def copy_shifted(pairs: IntTable, table: IntTable, shift: int) -> int:
    """Put in each pair with `shift` taken off its value, unless that is below 0. Returns how many."""
    copied = 0
    for row in range(len(pairs)):
        if pairs[row, 0] and pairs[row, 1] >= shift:
            put(table, long(pairs[row, 0]), pairs[row, 1] - shift)
            copied += 1
    return copied
