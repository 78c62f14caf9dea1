"""The times that feeds, pages and APIs write."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

_MILLISECONDS_FROM = 1e11  # 1973 in milliseconds, and the year 5138 in seconds
_NAMED_MONTH = re.compile(
    r"\b\d{1,2}\.? (?:de )?[^\W\d]{3,12}\.?,? (?:de )?\d{4}\b|\b[^\W\d]{3,9}\.? \d{1,2}, \d{4}"
)
_YEAR_FIRST = re.compile(r"\d{4}([-/])\d\d\1\d\d\b")


def read_time(written: object) -> datetime | None:
    """In UTC, which a time with no zone is taken to be. `01/02/2024` could be two days, so it is none."""
    try:
        if isinstance(written, str):
            time = _from_text(written.strip())
        elif isinstance(written, int | float) and not isinstance(written, bool):
            time = datetime.fromtimestamp(written / 1000 if is_milliseconds(written) else written, UTC)
        else:
            return None
        return time and time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        return None


def is_milliseconds(written: object) -> bool:
    return isinstance(written, int | float) and abs(written) >= _MILLISECONDS_FROM


def iso(time: datetime) -> str:
    return time.isoformat(timespec="seconds").replace("+00:00", "Z")


def _from_text(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > 60 or not (_NAMED_MONTH.search(text) or _YEAR_FIRST.match(text)):
        return None
    plain = None
    with suppress(ValueError):
        plain = parsedate_to_datetime(text)  # which drops PM, and any zone that it does not know
        if plain.tzinfo or text.endswith("-0000"):
            return plain
    import dateparser  # for "Seg, 24 Set 2018" and "10:00 CEST", and slow to load

    time: datetime | None = dateparser.parse(
        text.replace(" - ", " "), settings={"PARSERS": ["absolute-time"], "STRICT_PARSING": True}
    )
    return time or plain
