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
        1788273000,
        1788273000000,
    ],
)
def test_a_time_is_read_into_utc(written):
    assert iso(read_time(written)) == "2026-09-01T14:30:00Z"


@pytest.mark.parametrize("written", ["01/02/2026", "yesterday", "March 2026", "", None, True, 1e300, []])
def test_what_is_no_one_time_is_none(written):
    assert read_time(written) is None
