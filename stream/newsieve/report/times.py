"""An article's `time`, as a reader writes it."""

import math
from datetime import UTC, datetime

from newsieve.contract.times import days_of


def readable_time(time: str | float) -> str:
    """What is not understood is left as it came. Midnight is how a bare date arrives."""
    if math.isnan(days := days_of(time)):
        return str(time)
    moment = datetime.fromtimestamp(round(days * 86_400), UTC)
    date = f"{moment.day} {moment:%b %Y}"
    return date if days.is_integer() else f"{date}, {moment:%H:%M} UTC"
