"""`newsieve serve` through a month of 500 feeds, and what its reads then cost."""

import re
from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from random import Random
from statistics import median
from string import ascii_lowercase
from time import monotonic, perf_counter, sleep
from typing import NamedTuple
from urllib.parse import urlencode

import psutil

from benchmarks.memory import peak_memory
from benchmarks.workload import Event
from tests.rig.api import request
from tests.rig.serving import Machine, Serve
from tests.rig.sources import entry, opml, rss
from tests.rig.web import Site

FEEDS, A_DAY = 500, 3000
READS = {
    "a listing": ("/v1/topics", {}),
    "a search for a common word": ("/v1/topics", {"q": "said"}),
    "a search for two rarer words": ("/v1/topics", {"q": "birthday cake"}),
    "a search for a word that is not there": ("/v1/topics", {"q": "zeppelins"}),
    "a search for a phrase": ("/v1/topics", {"q": '"parking lot"'}),
    "a search for a phrase of common words that is not there": ("/v1/topics", {"q": '"the said of"'}),
    "a page of developments with a word": ("/v1/developments", {"q": "shot"}),
    "the stories as Atom": ("/stories.atom", {}),
}


class Month(NamedTuple):
    peak_bytes: int
    bytes_by_day: list[int]
    full_from: int | None  # the day on which the contexts had filled their budget
    folder_bytes: int
    seconds: float


def _of_the_day(articles: list[Event], day: int) -> Iterator[str]:
    """The same articles about other people and places: each day spells the names in its own way."""
    letters = Random(day).sample(ascii_lowercase, len(ascii_lowercase))
    cipher = str.maketrans(ascii_lowercase, "".join(letters))
    start = datetime.now(UTC) - timedelta(days=40 - day)

    def renamed(text: str | None) -> str:
        return re.sub(r"(?<=[a-z,] )[A-Z][a-z]{3,}", lambda name: name[0].translate(cipher), text or "")

    for number, article in enumerate(islice(cycle(articles), A_DAY)):
        time = (start + timedelta(days=number / A_DAY)).isoformat()
        link = f"<link>https://outlet{number % FEEDS}.example/{day}/{number}</link>"
        yield entry(
            f"{day}-{number}", renamed(article.get("title")), renamed(article.get("body")), time, link
        )


def _read_as_people_do(serve: Serve) -> None:
    """Enough to fill the API's own cache too."""
    cursor = ""
    for _ in range(10):
        status, page = serve.read(f"/v1/topics?limit=100&cursor={cursor}")
        cursor = (page["next"] or "") if status == 200 else cursor
    for route in ("/stories.atom?q=police", "/developments.atom"):
        request(serve.api, route)


def month(articles: list[Event], days: int, machine: Machine, tenth: Machine) -> Month:
    """`tenth` gets a copy of the state after a tenth of the days."""
    with closing(Site()) as site:
        listed = machine.folder / "feeds.opml"
        listed.write_text(opml(*(site.serve(f"/{n}", rss(site=f"outlet{n}")) for n in range(FEEDS))))
        serve, started = machine.start(listed, every=10, log_level="ERROR").settled(0), monotonic()
        sizes, full_from = [], None
        for day in range(1, days + 1):
            entries = list(_of_the_day(articles, day))
            for n in range(FEEDS):
                site.serve(f"/{n}", rss(*entries[n::FEEDS], site=f"outlet{n}"), headers={"ETag": f'"{day}"'})
            while serve.metric("newsieve_events_total", op="score") < day * A_DAY:
                assert serve.process.poll() is None, serve.log
                sleep(1)
            site.requests.clear()
            _read_as_people_do(serve)
            sizes.append(psutil.Process(serve.process.pid).memory_info().rss)
            if serve.metric("newsieve_context_bytes") > 0.97 * serve.metric("newsieve_context_budget_bytes"):
                full_from = full_from or day
            if day == max(days // 10, 1):
                machine.run("state", "backup", tenth.state).check_returncode()
        peak, seconds = peak_memory(serve.process.pid), monotonic() - started
        serve.stop()
    return Month(
        peak, sizes, full_from, sum(path.stat().st_size for path in machine.state.iterdir()), seconds
    )


def start(machine: Machine) -> tuple[Serve, float]:
    """With no feeds, and the seconds until it could answer a search."""
    started, serve = monotonic(), machine.start().ready()
    serve.wait_for(lambda: serve.read("/v1/topics?q=zeppelins")[0] == 200, "its index")
    return serve, monotonic() - started


def read_seconds(name: str, *servers: Serve) -> list[float]:
    """The median of each. They take turns."""
    route, parameters = READS[name]

    def once(serve: Serve) -> float:
        started = perf_counter()
        response, body = request(serve.api, f"{route}?{urlencode(parameters)}")
        assert response.status == 200, body
        return perf_counter() - started

    return [
        median(column) for column in zip(*([once(each) for each in servers] for _ in range(15)), strict=True)
    ]
