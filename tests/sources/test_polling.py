"""Polling a server on loopback."""

import time

import pytest

from newsieve.sources import fetching, freshness, polling
from newsieve.sources.addresses import Address
from newsieve.sources.freshness import Seen
from newsieve.sources.ordering import in_order
from newsieve.sources.polling import back_off, poll
from newsieve.sources.source import Line
from tests.rig.sources import entry, opml, rss

A, B, C = (entry(title, title, f"About {title}.", f"2026-03-0{day}") for day, title in enumerate("ABC", 1))


class Poller:
    """Polls as fast as it may, and only while a test waits for something."""

    def __init__(self, *urls):
        self.problems = []
        self._rounds = poll([Address(url) for url in urls], 0.01, self.problems.append, self._is_stopped)

    def next_round(self):
        self._start(lambda: False)
        return self._titles(next(self._rounds))

    def stop_when(self, condition):
        """What it sends until then."""
        self._start(condition)
        return [title for sources in self._rounds for title in self._titles(sources)]

    def _start(self, condition):
        self._condition, self._deadline = condition, time.monotonic() + 60

    def _is_stopped(self):
        assert time.monotonic() < self._deadline, f"gave up waiting: {self.problems}"
        return self._condition()

    def _titles(self, sources):
        return [line.fields["title"] for _, line in in_order(sources, self.problems.append)]


@pytest.mark.parametrize("validator", [{"ETag": '"1"'}, {"Last-Modified": "Sun, 01 Mar 2026 09:00:00 GMT"}])
def test_only_the_address_that_gave_a_feed_is_asked_whether_it_has_changed(site, validator):
    old, new = site.serve("/old", rss(A), headers=validator), site.serve("/new", rss(B), headers=validator)
    poller = Poller(site.serve("/feed", status=302, headers={"Location": old}))
    assert poller.next_round() == ["A"]
    site.serve("/feed", status=302, headers={"Location": new})
    assert poller.next_round() == ["B"]
    poller.stop_when(lambda: len(site.asked("/new")) > 1)
    assert set(validator.values()) <= set(site.asked("/new")[-1].values())


def test_only_new_and_changed_entries_are_sent_again(site):
    poller = Poller(site.serve("/feed", rss(B, A)))
    assert poller.next_round() == ["A", "B"]
    site.serve("/feed", rss(C, B))
    assert poller.next_round() == ["C"]
    redated, with_pixel = (
        C.replace("03-03", "03-09"),
        A.replace("About A.", "About A.&lt;img src='p.gif'&gt;"),
    )
    site.serve("/feed", rss(redated, B.replace("About", "More on"), with_pixel))
    assert poller.next_round() == ["B"]
    asked = len(site.requests)
    assert poller.stop_when(lambda: len(site.requests) > asked + 2) == []
    assert poller.problems == []


def test_the_feeds_of_a_round_are_merged_and_an_address_given_twice_is_asked_once(site):
    urls = site.serve("/coast", rss(C, A)), site.serve("/valley", rss(B, site="valley"))
    assert Poller(*urls, urls[0]).next_round() == ["A", "B", "C"]
    assert len(site.requests) == 2


@pytest.mark.parametrize(
    ("told", "ask", "first", "second"),
    [
        ("ETag", "If-None-Match", 'W/"1"', 'W/"2"'),
        ("Last-Modified", "If-Modified-Since", *(f"Tue, 03 Mar 2026 0{n}:00:00 GMT" for n in (1, 2))),
    ],
)
def test_requests_are_conditional(site, told, ask, first, second):
    poller = Poller(site.serve("/feed", rss(A), headers={told: first}))
    assert poller.next_round() == ["A"]
    site.serve("/feed", rss(B, A), headers={told: second})
    assert poller.stop_when(lambda: len(site.requests) >= 4) == ["B"]
    assert [headers[ask] for headers in site.asked("/feed")[:4]] == [None, first, second, second]
    assert poller.problems == []


def test_half_a_download_is_asked_for_again_in_full(site):
    poller = Poller(site.serve("/feed", rss(B, A)[:-40], headers={"ETag": '"1"'}))
    assert poller.next_round() == []
    site.serve("/feed", rss(B, A), headers={"ETag": '"1"'})
    assert poller.next_round() == ["A", "B"]
    assert "stops before its end" in poller.problems[0]


def test_feeds_that_fail_or_hang_do_not_stop_another(site, monkeypatch):
    monkeypatch.setattr(polling, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(fetching, "DEADLINE_SECONDS", 600)
    poller = Poller(
        site.serve("/hangs", drips=True), site.serve("/fails", status=500), site.serve("/feed", rss(A))
    )
    assert (poller.next_round() or poller.next_round()) == ["A"]
    site.serve("/feed", rss(B, A))
    assert poller.next_round() == ["B"]
    site.serve("/fails", rss(C, site="valley"))
    assert poller.next_round() == ["C"]
    assert len(site.asked("/hangs")) == 1
    assert {problem.partition(": ")[0] for problem in poller.problems} == {f"{site.url}/fails"}


def test_a_parsers_own_fault_is_that_feeds_failure(site, monkeypatch):
    def read_download(name, *rest, real=fetching.read_download):
        return {}["secret"] if name.endswith("odd") else real(name, *rest)

    monkeypatch.setattr(fetching, "read_download", read_download)
    poller = Poller(site.serve("/odd", rss(B)), site.serve("/feed", rss(A)))
    assert poller.next_round() == ["A"]
    assert poller.problems == [f"{site.url}/odd: cannot be read: KeyError (next try in 0 s)"]


def test_a_lists_feeds_are_polled_for_as_long_as_it_lists_them(site):
    coast, valley = site.serve("/coast", rss(A)), site.serve("/valley", rss(B, site="valley"))
    poller = Poller(site.serve("/list", opml(coast), headers={"ETag": '"1"'}))
    assert (poller.next_round() or poller.next_round()) == ["A"]
    site.serve("/coast", rss(C, A))
    assert poller.next_round() == ["C"]
    site.serve("/list", opml(valley))
    assert poller.next_round() == ["B"]
    asked, polls = len(site.asked("/coast")), len(site.asked("/valley"))
    assert poller.stop_when(lambda: len(site.asked("/valley")) > polls + 2) == []
    assert (len(site.asked("/coast")), poller.problems) == (asked, [])


@pytest.mark.parametrize(
    ("header", "wait"),
    [
        ("7200", "7,200"),
        ("Fri, 01 Jan 2100 00:00:00 GMT", "86,400"),
        ("Tuesday, 01-Jan-64 00:00:00 GMT", "86,400"),
        ("Fri Jan  1 00:00:00 2100", "86,400"),
    ],
)
def test_a_server_that_asks_for_a_pause_gets_it(site, header, wait):
    busy = site.serve("/busy", status=429, headers={"Retry-After": header})
    poller = Poller(busy, site.serve("/feed", rss(A)))
    assert poller.stop_when(lambda: len(site.asked("/feed")) >= 5) == ["A"]
    assert len(site.asked("/busy")) == 1
    assert poller.problems == [f"{busy}: the server answered 429 Too Many Requests (next try in {wait} s)"]


def test_failures_are_counted_until_a_success(site, monkeypatch):
    counts = []

    def no_wait(_every, failures, _retry_after):
        counts.append(failures)
        site.serve("/feed", rss(A), status=200 if failures == 3 else 503)
        return 0

    monkeypatch.setattr(polling, "back_off", no_wait)
    poller = Poller(site.serve("/feed", status=503))
    assert [poller.next_round(), poller.next_round()] == [[], ["A"]]
    site.serve("/feed", status=503)
    poller.stop_when(lambda: len(counts) > 3)
    assert counts == [1, 2, 3, 1]


def test_the_wait_doubles_up_to_an_hour_and_is_never_under_the_period():
    assert [back_off(300, failures, 0) for failures in (1, 2, 3, 4, 10**6)] == [600, 1200, 2400, 3600, 3600]
    assert back_off(7200, 1, 5) == 7200


def test_what_a_feed_has_sent_is_remembered_within_a_bound(monkeypatch):
    monkeypatch.setattr(freshness, "REMEMBERED", 2)
    seen = Seen()

    def fresh(names):
        lines = seen.fresh(Line(1, {"doc_id": name, "title": name}) for name in names)
        return "".join(line.fields["title"] for line in lines)

    assert [fresh(names) for names in ("ABC", "ABC", "D", "C", "A")] == ["ABC", "", "D", "", "A"]
