"""An article's `time`, as days."""

import math
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_DAY = 86_400
_MILLISECONDS_FROM = 1e11  # 1973 in milliseconds, and the year 5138 in seconds
_EARLIEST, _LATEST = 366, 130 * 365  # a time outside 1971 to 2099 is a placeholder or a mistake


def days_of(time: str | float | None) -> float:
    """Since 1970, from ISO 8601, RFC 2822, or epoch seconds or milliseconds. NaN for anything else.

    >>> days_of("2024-03-01T12:00:00Z"), days_of("Fri, 01 Mar 2024 13:00:00 +0100"), days_of(1709294400)
    (19783.5, 19783.5, 19783.5)
    """
    days = math.nan if time is None else _seconds(time) / _DAY
    return days if _EARLIEST <= days <= _LATEST else math.nan


def _seconds(time: str | float) -> float:
    if isinstance(time, str) and not (len(time) > 8 and time.strip().replace(".", "", 1).isdecimal()):
        for parse in (datetime.fromisoformat, parsedate_to_datetime):
            with suppress(ValueError, OverflowError):
                parsed = parse(time.strip())
                return parsed.replace(tzinfo=parsed.tzinfo or UTC).timestamp()
        return math.nan
    number = float(time)  # a CSV file gives it as text
    return number / 1000 if number >= _MILLISECONDS_FROM else number
