import pytest

from newsieve.contract.dates import iso, read_time


@pytest.mark.parametrize(
    "written",
    [
        "2026-09-01T14:30:00Z",
        "2026-09-01 14:30",
        "2026-09-01 14:30:00 UTC",
        "2026/09/01 14:30",
        "20260901T143000Z",
        "Tue, 01 Sep 2026 14:30:00 -0000",
        "Tue, 01 Sep 2026 10:30:00 EDT",
        "Tue, 01 Sep 2026 16:30:00 CEST",
        "Tue, 01 Sep 2026 20:00:00 +05:30",
        "Tue, 01 Sep 2026 02:30:00 PM",
        "Tuesday, September 1, 2026 - 14:30",
        "Ter, 01 Set 2026 11:30:00 -0300",
        "Tue, 01 Sep 2026 16:30:00 +02",
        "Tue, 01 Sep 2026 16:30 GMT+2",
        "Tue, 1 Sept 26 16:30:00 +0200 (CEST)",
        "Tue, 01 Sep 2026 20:00:00 IST",
        "1 сентября 2026, 17:30 МСК",
        "Tue, 01 Sep 2026 15:30:00 BST",
        "Tue, 01 Sep 2026 10:30:00 America/New_York",
        "2026-09-01T16:30:00+02:00[Europe/Paris]",
        "2026-09-01 23:30:00 Asia/Tokyo",
        "Tue Sep  1 10:30:00 EDT 2026",
        "Tue Sep 01 2026 16:30:00 GMT+0200 (Central European Summer Time)",
        "Sept. 1st, 2026 at 10:30 a.m. ET",
        "Di., 1. September 2026 um 16:30 Uhr MESZ",
        "mar, 1 de septiembre de 2026, 16:30 +0200",
        "mar. 1er sept. 2026 16h30 +02:00",
        "Вт, 01 сен 2026 17:30:00 +0300",
        "2026年9月1日 23:30 JST",
        "1788273000",
        1788273000,
        1788273000000,
    ],
)
def test_a_time_is_read_into_utc(written):
    assert iso(read_time(written)) == "2026-09-01T14:30:00Z"


@pytest.mark.parametrize(
    "written",
    ["01/02/2026", "yesterday", "March 2026", "31 Feb 2026", "1 Foo 2026", "", None, True, 1e300, []],
)
def test_what_is_no_one_time_is_none(written):
    assert read_time(written) is None
