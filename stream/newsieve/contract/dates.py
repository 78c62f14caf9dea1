"""Times as publishers write them: ISO 8601, RFC 2822, and the many near misses."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from itertools import product
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from babel.dates import get_month_names

from newsieve.text.lang.languages import WITH_RULES

_MILLISECONDS_FROM = 1e11  # 1973 in milliseconds, and the year 5138 in seconds
_LONGEST = 100
_EPOCH = re.compile(r"[0-9]{9,13}(?:\.[0-9]*)?")  # as a CSV file gives it
_MONTH = r"(?P<month>[^\s\d.,/:+-]{3,14})\.?"
_DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_CLOCK = r"(?P<hour>\d\d?)[:h.](?P<minute>\d\d)(?:[:.](?P<second>\d\d)(?:[.,]\d+)?)?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4})(?:[-/.]|[年년] ?)(?P<month>\d\d?)(?:[-/.]|[月월] ?)(?P<day>\d\d?)(?!\d)",
        rf"{_DAY}[ -](?:de |of )?{_MONTH},?[ -](?:de )?(?P<year>\d{{4}}|\d\d)(?![\d:])",
        rf"{_MONTH} {_DAY},?(?: [\d:]{{5,8}}(?: [\w+-]+)?)? (?P<year>\d{{4}})",  # C puts the clock inside
    )
]
_TIME = re.compile(rf"(?<![\d+-]){_CLOCK}(?: ?(?P<half>[ap])\.?m\b\.?)?", re.IGNORECASE)
_OFFSET = re.compile(r"([-+−]) ?(\d\d?):?(\d\d)?(?!\d)")
_ZONE_NAME = re.compile(r"[A-Z][A-Za-z]+(?:/[A-Za-z_-]+){1,2}|\b[A-ZА-Я]{2,4}\b")
# Where zones share letters, RFC 2822's has them, and else the one with the most readers: IST is India's.
_ABBREVIATIONS = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "CST MDT", -5: "EST CDT COT PET",
    -4: "AST EDT CLT VET BOT", -3.5: "NST", -3: "ADT BRT ART CLST UYT", -2.5: "NDT", -2: "BRST",
    0: "UT UTC GMT WET", 1: "BST CET MEZ MET WEST WAT", 2: "CEST MESZ MEST EET SAST CAT",
    3: "EEST MSK МСК EAT IDT TRT", 3.5: "IRST", 4: "GST", 4.5: "AFT", 5: "PKT", 5.5: "IST", 5.75: "NPT",
    6.5: "MMT", 7: "ICT WIB", 8: "HKT SGT MYT PHT AWST WITA", 9: "JST KST WIT", 9.5: "ACST", 10: "AEST",
    10.5: "ACDT", 11: "AEDT", 12: "NZST", 13: "NZDT",
}  # fmt: skip
_HOURS = {name: hours for hours, names in _ABBREVIATIONS.items() for name in names.split()}
_WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = "wide", "abbreviated"
_CONTEXTS: tuple[Literal["format", "stand-alone"], ...] = "format", "stand-alone"
_ALL_YEAR = {"ET": "America/New_York", "CT": "America/Chicago", "MT": "America/Denver", "PT": "US/Pacific"}


def read_time(written: object) -> datetime | None:
    """In UTC, which a time with no known zone is taken to be. `01/02/2024` could be two days, so it is none.

    >>> str(read_time("Seg, 24 Set 2018 19:42:40 -03")), str(read_time(1537828960))
    ('2018-09-24 22:42:40+00:00', '2018-09-24 22:42:40+00:00')
    """
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(written, str) and not _EPOCH.fullmatch(written := written.strip()):
            time = _from_text(written)
            return time and time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
        if isinstance(written, str | int | float) and not isinstance(written, bool):
            number = float(written)
            return datetime.fromtimestamp(number / 1000 if is_milliseconds(number) else number, UTC)
    return None


def is_milliseconds(written: object) -> bool:
    return isinstance(written, int | float) and abs(written) >= _MILLISECONDS_FROM


def iso(time: datetime) -> str:
    return time.isoformat(timespec="seconds").replace("+00:00", "Z")


def _from_text(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > _LONGEST:
        return None
    text = " ".join(text.split())
    for date in filter(None, (pattern.search(text) for pattern in _DATES)):
        if month := _month(date["month"]):
            break
    else:
        return None
    if (year := int(date["year"])) < 100:
        year += 1900 if year > 68 else 2000
    day = datetime(year, month, int(date["day"]))
    if not (clock := _TIME.search(text, date.end("day")) or _TIME.search(text, 0, date.start())):
        return day
    hour = int(clock["hour"])
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"].lower() == "p")
    seconds = timedelta(seconds=int(clock["second"] or 0))  # which may be a leap second
    return day.replace(hour=hour, minute=int(clock["minute"]), tzinfo=_zone(text[clock.end() :])) + seconds


def _zone(text: str) -> tzinfo:
    """From what follows the clock."""
    if offset := _OFFSET.match(re.sub(r"^[\s(]*(?:GMT|UTC?)? ?", "", text)):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (1 if sign == "+" else -1))
    name = found[0] if (found := _ZONE_NAME.search(text)) else ""
    if "/" in (name := _ALL_YEAR.get(name, name)):
        with suppress(ZoneInfoNotFoundError):
            return ZoneInfo(name)
    return timezone(timedelta(hours=_HOURS.get(name, 0)))


def _month(name: str) -> int | None:
    if name.isdecimal():
        return int(name)
    return _months(("en",)).get(name := name.casefold()) or _months(WITH_RULES).get(name)


@cache
def _months(languages: tuple[str, ...]) -> dict[str, int]:
    """CLDR's names, and else how they start. Not what could stand for two months."""
    names, starts = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for language, width, context in product(languages, _WIDTHS, _CONTEXTS):
        for number, name in get_month_names(width, context, language).items():
            names[word := name.casefold().split()[-1].rstrip(".")].add(number)
            for start in (word[:3], word[:4]):
                starts[start].add(number)
    return {name: numbers.pop() for name, numbers in (starts | names).items() if len(numbers) == 1}
