"""Run the benchmarks on an events file, or a folder of them, and print a Markdown table."""

import os
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, closing
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click

from benchmarks import library, reads, service, serving, stories, text
from benchmarks.turns import Contestant, Play, in_a_process, taking_turns
from benchmarks.workload import Event, article_events, many_topics, repeated, sentence_events
from newsieve.contract.events import parse_event
from newsieve.sources.files import read_lines
from tests.rig.basics import NEWSIEVE
from tests.rig.kafka import Kafka
from tests.rig.registry import Apicurio
from tests.rig.serving import Machine

Row = tuple[str, str, str, str, str]  # measure, newsieve, yardstick, ratio, target
_PARTS = ("library", "depth", "text", "stories", "serve", "worker", "intake", "reads", "state")
_BACKLOG = 60_000


def medians(repeats: int, *measures: Callable[[], float]) -> list[float]:
    """The measures take turns, so that a slow spell of the machine falls on all of them."""
    return [
        median(column)
        for column in zip(*([measure() for measure in measures] for _ in range(repeats)), strict=True)
    ]


def median_rates(repeats: int, *contestants: Contestant) -> list[float]:
    """Sentences per CPU-second, each in a new process so that no cache starts warm."""
    return median_turns(repeats, *(partial(in_a_process, each) for each in contestants), at_once=1)


def median_turns(
    repeats: int, *players: Callable[[], AbstractContextManager[Play]], at_once: int = 4
) -> list[float]:
    """By default in longer turns, so that a worker has a backlog of some depth."""
    runs = [taking_turns(*(player() for player in players), at_once=at_once) for _ in range(repeats)]
    return [median(rates) for rates in zip(*runs, strict=True)]


def row(measure: str, ours: float, theirs: float, target: str = "", form: str = ",.0f") -> Row:
    return measure, format(ours, form), format(theirs, form), f"{ours / theirs:.2f}x", target


def against_peers(events: list[Event], repeats: int) -> Iterator[Row]:
    few = events[:6000]  # enough for the slow ones
    ours, datasketch, rensa, minilm, lee, gamon = median_rates(
        repeats,
        partial(library.newsieve, events),
        partial(library.datasketch, events),
        partial(library.rensa, events),
        partial(library.minilm, events[:: len(events) // 6000 + 1]),
        partial(library.newsieve, few, "lee"),
        partial(library.newsieve, few, "gamon"),
    )
    yield row("sentences per CPU-second, against datasketch", ours, datasketch, ">= 1.5x")
    yield row("against all-MiniLM-L6-v2", ours, minilm, ">= 25x")
    yield row("against rensa", ours, rensa)
    yield row("`lee`, against datasketch", lee, datasketch)
    yield row("`gamon`, against datasketch", gamon, datasketch)


def by_depth(events: list[Event], repeats: int) -> Iterator[Row]:
    deep, shallow = median_rates(repeats, *(partial(library.one_topic, events, n) for n in (20_000, 500)))
    yield row("µs a sentence in a topic of 20,000, against 500", 1e6 / deep, 1e6 / shallow, "<= 1.5x")


def on_hostile_text(_: list[Event], repeats: int) -> Iterator[Row]:
    times = {
        name: medians(repeats, *(partial(text.seconds_to_split, shape(size)) for size in (500_000, 50_000)))
        for name, shape in text.SHAPES.items()
    }
    steepest = max(times, key=lambda name: times[name][0] / times[name][1])
    for worst, name in (("steepest", steepest), ("slowest", max(times, key=times.__getitem__))):
        large, small = (1000 * seconds for seconds in times[name])
        yield row(
            f"ms to split 500 kB, against 50 kB, {worst} shape: `{name}`", large, small, "<= 15x", ".1f"
        )
    seconds = medians(repeats, *(partial(text.seconds_for_second_copy, size) for size in (2000, 200)))
    large, small = (1000 * each for each in seconds)
    yield row("ms for the second copy of 2,000 sentences, against 200", large, small, "<= 15x", ".1f")


def on_stories(articles: list[Event], repeats: int) -> Iterator[Row]:
    ours, theirs = median_rates(
        repeats, partial(stories.newsieve, articles), partial(library.datasketch, stories.as_texts(articles))
    )
    yield row("articles assigned per CPU-second, against datasketch", ours, theirs, ">= 0.7x")
    many, few = median_rates(repeats, *(partial(stories.among, articles, live) for live in (50_000, 500)))
    yield row("µs an article among 50,000 live stories, against 500", 1e6 / many, 1e6 / few, "<= 1.5x")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        peak = pool.submit(stories.peak_bytes, articles, 50_000).result()
    yield "peak MiB with those 50,000", f"{peak / 2**20:,.0f}", "", "", "<= 512"


def on_one_machine(articles: list[Event], days: int) -> Iterator[Row]:
    with (
        TemporaryDirectory() as folder,
        closing(Machine(Path(folder, "month"))) as machine,
        closing(Machine(Path(folder, "tenth"))) as tenth,
    ):
        month = serving.month(articles, days, machine, tenth)
        what = f"{serving.FEEDS} feeds and {days} days of {serving.A_DAY:,} articles"
        yield f"`serve`, peak MB with {what}", f"{month.peak_bytes / 1e6:,.0f}", "", "", "< 1,000"
        by_day = ", ".join(f"{size / 1e6:,.0f}" for size in month.bytes_by_day)
        yield f"MB after each day; the contexts were full from day {month.full_from}", by_day, "", "", "flat"
        yield (
            "MB in its folder, and seconds for it all",
            f"{month.folder_bytes / 1e6:,.0f}, {month.seconds:,.0f}",
            "",
            "",
            "",
        )
        servers, seconds = zip(*map(serving.start, (machine, tenth)), strict=True)
        yield row("seconds to start again, against a tenth of the state", *seconds, form=".1f")
        for name in serving.READS:
            large, small = (1000 * each for each in serving.read_seconds(name, *servers))
            yield row(f"ms for {name}, against a tenth", large, small, "<= 2x", ".1f")


def on_kafka(kafka: Kafka, events: list[Event], repeats: int) -> Iterator[Row]:
    backlog = list(repeated(events, max(_BACKLOG, len(events))))
    ones = [1] * len(backlog)
    worker, forwarder, alone = median_turns(
        repeats,
        *(
            partial(service.scoring, kafka, each, backlog, ones)
            for each in (service.WORKER, service.FORWARDER)
        ),
        partial(in_a_process, partial(library.newsieve, backlog)),
    )
    yield row("worker, sentence events per CPU-second, against `score_many`", worker, alone, ">= 0.75x")
    yield row("against forwarding", worker, forwarder, ">= 0.7x")

    articles = article_events(backlog)
    sizes = [len(parse_event(article).sentences) for article in articles]
    ours, alone = median_turns(
        repeats,
        partial(service.scoring, kafka, service.WORKER, articles, sizes),
        partial(in_a_process, partial(library.newsieve, articles)),
    )
    yield row("worker on articles, sentences per CPU-second, against `score_many`", ours, alone, ">= 0.6x")

    rate = worker / 3
    paced = backlog[: int(10 * rate)]
    ours, theirs = medians(
        repeats,
        *(
            lambda c=c: 1000 * service.p99_latency(kafka, c, paced, rate)
            for c in (service.WORKER, service.FORWARDER)
        ),
    )
    yield row(f"p99 latency in ms at {rate:,.0f} events a second, against forwarding", ours, theirs, "<= 1x")


def on_intake(kafka: Kafka, whole: list[Event], repeats: int) -> Iterator[Row]:
    kept = "title", "body", "source", "lang"
    articles = [
        {name: article.get(name) for name in kept}
        | {"doc_id": str(number), "time": None, "meta": {"n": number}}
        for number, article in enumerate(whole)
    ]
    with closing(Apicurio(kafka.folder)) as registry:
        registry.wait()
        rates = median_turns(
            repeats, *(partial(service.assigning, kafka, articles, way) for way in (registry, None))
        )
    yield row("worker, articles per CPU-second by Avro intake, against `articles`", *rates, ">= 0.8x")


def on_reads(kafka: Kafka, events: list[Event], repeats: int) -> Iterator[Row]:
    costs = reads.cursor_costs(kafka, events, (20_000, 200), repeats)
    large, small = (1e6 * median(column) for column in zip(*costs, strict=True))
    yield row("CPU µs for a cursor read of a topic of 20,000 sentences, against 200", large, small, "<= 1.5x")
    runs = [reads.scoring_beside(kafka, list(repeated(events, 5 * _BACKLOG)), 200) for _ in range(repeats)]
    middle = sorted(runs, key=lambda run: run.rate / run.rate_alone)[len(runs) // 2]
    yield row("sentences a second beside 200 reads a second, against none", *middle[:2], ">= 0.8x")
    waited = f"{1000 * middle.median_seconds:,.0f}, {max(run.refused for run in runs):.1%}"
    yield "median ms for those reads, and the share refused", waited, "", "", ""


def with_large_state(kafka: Kafka, events: list[Event], repeats: int) -> Iterator[Row]:
    topics, each, budget_mb = 30_000, 100, 256
    count = topics * each
    large = service.large_state(kafka, many_topics(events, topics, each, 1500), count, budget_mb, repeats)
    measure = f"peak MiB, {count:,} sentences in {topics:,} topics, {budget_mb} MB for contexts"
    yield measure, f"{large.peak_bytes / 2**20:,.0f}", "", "", "<= 768"
    yield row(
        "seconds until ready on that disk, against an empty start",
        large.warm_seconds,
        large.empty_seconds,
        "<= 2x",
        ".1f",
    )
    yield row(
        "seconds until ready with no disk, against scoring it",
        large.cold_seconds,
        large.scoring_seconds,
        "<= 0.5x",
        ".1f",
    )
    sizes = (large.context_bytes, large.folder_bytes / count, large.changelog_bytes / count)
    yield (
        "bytes a sentence: context, state folder, changelog",
        ", ".join(f"{size:,.0f}" for size in sizes),
        "",
        "",
        "",
    )


@click.command()
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--articles",
    type=click.Path(exists=True, path_type=Path),
    help="Whole ones, for `stories`, `serve`, `intake`.",
)
@click.option("--only", multiple=True, type=click.Choice(_PARTS))
@click.option("--repeats", default=3, type=click.IntRange(min=1))
@click.option("--days", default=30, type=click.IntRange(min=1), help="Of news, for `serve`.")
def main(source: Path, articles: Path | None, only: tuple[str, ...], repeats: int, days: int) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # idle BLAS threads spin, and would count against a peer
    subprocess.run([*NEWSIEVE, "compile"], check=True)
    events, parts = sentence_events(source), only or _PARTS
    click.echo(f"{len(events):,} sentences; medians of {repeats}\n")
    click.echo("| measure | newsieve | yardstick | ratio | target |")
    click.echo("| --- | ---: | ---: | ---: | --- |")

    def show(rows: Iterator[Row]) -> None:
        for cells in rows:
            click.echo(f"| {' | '.join(cells)} |")

    for name, measure in (("library", against_peers), ("depth", by_depth), ("text", on_hostile_text)):
        if name in parts:
            show(measure(events, repeats))
    whole = [line.fields for line in read_lines(articles)] if articles else article_events(events)
    if "serve" in parts:
        show(on_one_machine(whole, days))
    if "stories" in parts:
        show(on_stories([article | {"topic": None} for article in whole], repeats))
    if {"worker", "intake", "reads", "state"}.intersection(parts):
        with TemporaryDirectory() as folder:
            kafka = Kafka(Path(folder), quick_start=False)
            try:
                kafka.start()
                for name, with_broker in (
                    ("worker", on_kafka),
                    ("intake", on_intake),
                    ("reads", on_reads),
                    ("state", with_large_state),
                ):
                    if name in parts:
                        show(with_broker(kafka, whole if name == "intake" else events, repeats))
            finally:
                kafka.stop()


if __name__ == "__main__":
    main()
