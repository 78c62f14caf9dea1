"""An article's `time`, as days."""

import math
import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from newsieve.text.memo import Memo

_DAY = 86_400
_EPOCH = re.compile(r"\s*[0-9]{9,13}(?:\.[0-9]*)?\s*")  # as a CSV file gives it
_MILLISECONDS_FROM = 1e11  # 1973 in milliseconds, and the year 5138 in seconds
_EARLIEST, _LATEST = 366, 130 * 365  # a time outside 1971 to 2099 is a placeholder or a mistake


def days_of(time: str | float | None) -> float:
    """Since 1970, from ISO 8601, RFC 2822, or epoch seconds or milliseconds. NaN for anything else.

    >>> days_of("2024-03-01T12:00:00Z"), days_of("Fri, 01 Mar 2024 13:00:00 +0100"), days_of(1709294400)
    (19783.5, 19783.5, 19783.5)
    >>> [days_of(day) for day in ("2024/03/01", "1 March 2024", "March 1, 2024", "01/03/2024")]
    [19783.0, 19783.0, 19783.0, nan]
    """
    days = math.nan if time is None else _seconds(time) / _DAY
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


def unusable(time: str | float | None) -> str | None:
    """What to tell someone whose article has a time that counts as none."""
    if time is None or not math.isnan(days_of(time)):
        return None
    return f"the time {str(time)[:40]!r} is not ISO 8601, RFC 2822 or epoch seconds, from 1971 to 2099"


def _seconds(time: str | float) -> float:
    if isinstance(time, str) and not _EPOCH.fullmatch(time):
        time = time.strip()
        for parse, text in (
            (datetime.fromisoformat, time.replace("/", "-")),
            (parsedate_to_datetime, time),
            (parsedate_to_datetime, f"{time} 00:00"),
        ):
            with suppress(ValueError, OverflowError):
                return (parsed := parse(text)).replace(tzinfo=parsed.tzinfo or UTC).timestamp()
        return math.nan
    number = float(time)
    return number / 1000 if number >= _MILLISECONDS_FROM else number
