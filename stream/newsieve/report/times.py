"""An article's `time`, as a reader writes it."""

import math
from datetime import UTC, datetime, timedelta

from newsieve.stories.times import days_of

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def readable_time(time: str | float) -> str:
    """What is not understood is left as it came. Midnight is how a bare date arrives."""
    if math.isnan(days := days_of(time)):
        return str(time)
    moment = _EPOCH + timedelta(seconds=round(days * 86_400))
    date = f"{moment.day} {moment:%b %Y}"
    return date if days.is_integer() else f"{date}, {moment:%H:%M} UTC"
