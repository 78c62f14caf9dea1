"""An article's `time`, as days."""

import math
from contextlib import suppress
from datetime import UTC, datetime

from newsieve.contract.dates import read_time
from newsieve.text.memo import Memo

_DAY = 86_400
_EARLIEST, _LATEST = 366, 130 * 365  # a time outside 1971 to 2099 is a placeholder or a mistake
_AHEAD = 300  # days, which a wrong year gives, and no embargo or slow clock does
_EARLIEST_ARRIVAL = 10**12  # in 2001. A record may have no timestamp, or one in seconds.


def days_of(time: str | float | None) -> float:
    """Since 1970, or NaN if it cannot be read.

    >>> days_of("2024-03-01T12:00:00Z"), days_of("Fri, 01 Mar 2024 13:00:00 +0100"), days_of(1709294400)
    (19783.5, 19783.5, 19783.5)
    >>> [days_of(day) for day in ("2024/03/01", "1 March 2024", "March 1, 2024", "01/03/2024")]
    [19783.0, 19783.0, 19783.0, nan]
    """
    days = read.timestamp() / _DAY if (read := read_time(time)) else math.nan
    return days if _EARLIEST <= days <= _LATEST else math.nan


_DAYS = Memo(days_of, lambda time: len(str(time)), 10_000)


def is_before(time: str | float | None, other: str | float | None) -> bool:
    """Whether it is surely earlier. Midnight in UTC may be a bare date, and so any time of that day.

    >>> is_before("2024-03-01", "2024-03-01T09:00"), is_before("2024-03-01", "2024-03-02")
    (False, True)
    """
    if time is None or other is None or time == other:
        return False
    days, later = _DAYS[time], _DAYS[other]
    return days + 1 <= later if days.is_integer() else days < later


def is_misdated(time: str | float | None, arrived: float) -> bool:
    """Whether it is too far past its arrival, in epoch milliseconds, to be when anything was published."""
    return time is not None and arrived > _EARLIEST_ARRIVAL and _DAYS[time] > arrived / 1000 / _DAY + _AHEAD


def iso_timestamp(milliseconds: float) -> str | None:
    """None for 0, which stands for no time."""
    if milliseconds:
        with suppress(ValueError, OverflowError, OSError):  # a publisher may set any timestamp
            return datetime.fromtimestamp(round(milliseconds) / 1000, UTC).isoformat(timespec="milliseconds")
    return None


def iso_time(time: str | float | None, arrived: float) -> str | None:
    """In one form, or None if it counts as no time.

    >>> iso_time("Fri, 01 Mar 2024 13:00:00 CET", 0), iso_time("soon", 0)
    ('2024-03-01T12:00:00.000+00:00', None)
    """
    if time is None or math.isnan(days := _DAYS[time]) or is_misdated(time, arrived):
        return None
    return iso_timestamp(days * _DAY * 1000)


def unusable(time: str | float | None) -> str | None:
    """What to tell someone whose article has a time that counts as none."""
    if time is None or not math.isnan(days_of(time)):
        return None
    return f"the time {str(time)[:40]!r} is not ISO 8601, RFC 2822 or epoch seconds, from 1971 to 2099"
