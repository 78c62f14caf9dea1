"""Where the text lies, so that erasing it leaves no copy.

When SQLite deletes a row it moves the neighbours, and even `secure_delete` leaves their old bytes behind.
So these rows are never deleted or resized. A slot is zeroed in place, and used again for a value of its size.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Sequence

SCHEMA = """
CREATE TABLE slots (slot INTEGER PRIMARY KEY, value BLOB);
CREATE TABLE free (size INTEGER, slot INTEGER, PRIMARY KEY (size, slot)) WITHOUT ROWID;
CREATE TRIGGER freed AFTER INSERT ON free BEGIN
    UPDATE slots SET value = zeroblob(new.size) WHERE slot = new.slot;
END;
"""


def _slot_size(length: int) -> int:
    """Eight sizes for each doubling, which wastes about a twentieth."""
    step = 1 << max(length.bit_length() - 4, 0)
    return -(-length // step) * step


def fill_slots(db: sqlite3.Connection, values: Sequence[bytes]) -> list[int]:
    """Store each value, and return its slot."""
    sizes = [_slot_size(len(value)) for value in values]
    last, has_free = db.execute(
        "SELECT (SELECT max(slot) FROM slots), EXISTS (SELECT 1 FROM free)"
    ).fetchone()
    free = _take_free(db, sizes) if has_free else {}
    slots, reused, added = [], [], list[tuple[bytes, int]]()
    for value, size in zip(values, sizes, strict=True):
        if spare := free.get(size):
            slots.append(spare.pop())
            reused.append((value.ljust(size, b"\0"), slots[-1]))
        else:
            slots.append((last or 0) + 1 + len(added))
            added.append((value.ljust(size, b"\0"), slots[-1]))
    db.executemany("UPDATE slots SET value = ? WHERE slot = ?", reused)
    db.executemany("INSERT INTO slots (value, slot) VALUES (?, ?)", added)
    return slots


def _take_free(db: sqlite3.Connection, sizes: Sequence[int]) -> dict[int, list[int]]:
    wanted: defaultdict[int, int] = defaultdict(int)
    for size in sizes:
        wanted[size] += 1
    query = "SELECT slot FROM free WHERE size = ? ORDER BY slot LIMIT ?"
    taken = {size: [slot for (slot,) in db.execute(query, (size, count))] for size, count in wanted.items()}
    db.executemany(
        "DELETE FROM free WHERE size = ? AND slot <= ?",
        [(size, slots[-1]) for size, slots in taken.items() if slots],
    )
    return taken
