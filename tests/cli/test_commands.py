"""The commands, as processes."""

import json
import os
import pty
import random
import re
import signal
import socket
import subprocess
import urllib.request

import pytest

from newsieve.cli.demo import FEEDS
from newsieve.cli.main import main
from tests.rig.api import read_api
from tests.rig.basics import (
    NEWSIEVE,
    corpus,
    environment,
    json_lines,
    newsieve,
    start,
    wait_for,
    without_ids,
    write_events,
)
from tests.rig.streams import mixed_stream

GOOD = '{"topic": "t", "text": "Twelve people died."}\n'
HOSTILE = "Red \x1b[31m \x9b2J \x07 \u202e [bold]text[/bold]"


@pytest.mark.parametrize("command", main.list_commands(None))
def test_help_has_an_example(command):
    assert re.search(rf"newsieve {command}\s", newsieve(command, "--help").stdout.partition("Example")[2])


def test_version():
    assert newsieve("--version").stdout.startswith("newsieve, version 0.")


@pytest.mark.parametrize("command", ["score", "demo"])
def test_a_bad_line_is_reported_and_the_rest_is_scored(command, tmp_path):
    output = tmp_path / "out.jsonl"
    done = newsieve(
        command, "-", *(["--output", output] if command == "demo" else []), stdin=f"{GOOD}\n{{oops\n{GOOD}"
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "standard input: line 3: not valid JSON" in done.stderr
    assert [
        score["novel"] for score in json_lines(output.read_text() if command == "demo" else done.stdout)
    ] == [True, False]


def test_flags_win_over_the_environment():
    assert not json_lines(newsieve("score", "-", stdin=GOOD, threshold=1).stdout)[0]["novel"]
    assert json_lines(newsieve("score", "-", "--threshold", "0.9", stdin=GOOD, threshold=1).stdout)[0][
        "novel"
    ]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["score", "-", "--threshold", "50"], "--threshold (NEWSIEVE_THRESHOLD)"),
        (["score", "-", "--model", "nonesuch"], "give default, lee, gamon"),
        (["worker", "--broker", "http://127.0.0.1:1/"], "must be HOST:PORT"),
        (["demo", "--output", FEEDS[0]], "is the input"),
    ],
)
def test_a_wrong_setting_gets_one_line(arguments, said):
    done = newsieve(*arguments)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert said in done.stderr


@pytest.mark.parametrize("arguments", [["worker", "--metrics-port", "0"], ["publish", "-"], ["tail"]])
def test_an_unreachable_broker_gets_one_line(arguments):
    with socket.socket() as reserved:  # ours, and not listening
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        done = newsieve(*arguments, "--broker", address, stdin=GOOD, connect_seconds=1)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert f"cannot reach Kafka at {address}" in done.stderr


@pytest.mark.parametrize(("interrupt", "status"), [(True, 130), (False, 141)], ids=["ctrl-c", "closed-pipe"])
def test_score_answers_a_pipe_line_by_line_and_ends_quietly(interrupt, status):
    with start("score", "-") as process:
        print(GOOD, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["novel"]
        if interrupt:
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            print(GOOD, file=process.stdin, flush=True)
        assert (process.wait(60), process.stderr.read()) == (status, "")


def test_progress_shows_on_a_terminal_only():
    assert newsieve("score", *FEEDS).stderr == ""
    screen, terminal = pty.openpty()
    with open(screen, "rb", 0) as shown, open(terminal, "wb"):
        subprocess.run(
            [*NEWSIEVE, "score", *FEEDS],
            stdout=subprocess.DEVNULL,
            stderr=terminal,
            env=os.environ | {"TERM": "xterm"},
        )
        assert b"Loading the model" in shown.read(4096)


@pytest.mark.slow
def test_control_characters_never_reach_a_terminal(tmp_path):
    path = write_events(
        tmp_path / "e\x1b.jsonl",
        [{"topic": HOSTILE, "doc_id": HOSTILE, "text": HOSTILE, "id": n} for n in (1, 2)] + [{}],
    )
    scored, shown = newsieve("score", path), newsieve("demo", path)
    assert json_lines(scored.stdout)[0]["text"] == HOSTILE
    assert "[bold]text[/bold]" in shown.stdout
    assert set("\x1b\x9b\x07\u202e").isdisjoint(scored.stdout + scored.stderr + shown.stdout + shown.stderr)


@pytest.mark.slow
def test_the_demo_makes_its_point_and_ignores_a_real_clusters_settings():
    done = newsieve("demo", security_protocol="SSL", namespace="production")
    assert (done.returncode, done.stderr) == (0, "")
    assert "invented" in done.stdout
    verdicts = re.findall(r"^ *(\w+) [01]\.\d\d ", done.stdout, re.MULTILINE)
    assert " ".join(verdicts[:7]) == "NEW NEW NEW repeat repeat NEW boilerplate"
    assert verdicts[13:16] == ["repeat", "UPDATE", "DENIAL"]
    assert (done.stdout.count("New story"), done.stdout.count("More on “")) == (3, 4)
    assert "22 sentences scored in 3 stories: 14 new, 7 repeats, 1 boilerplate." in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("source", [None, "unlabelled/long-stories.jsonl", "unlabelled/articles.jsonl"])
def test_the_demo_saves_what_score_gives(source, tmp_path):
    path = corpus(source) if source else write_events(tmp_path / "events.jsonl", mixed_stream(7, 3000))
    assert newsieve("demo", path, "--output", tmp_path / "out.jsonl").returncode == 0
    saved, expected = (
        json_lines((tmp_path / "out.jsonl").read_text()),
        json_lines(newsieve("score", path).stdout),
    )
    assert list(map(without_ids, saved)) == list(map(without_ids, expected))


@pytest.mark.slow
def test_keep_leaves_the_broker_up_which_refuses_what_it_would_drop_and_the_api_asks_for_the_token(tmp_path):
    events = [{"topic": "one", "text": f"Pump {number} of the mine failed."} for number in range(25_000)]
    with start("demo", "--keep", env=environment(api_token="sesame")) as process:
        try:
            metrics = next(line for line in process.stdout if line.startswith("Metrics:")).split()[1]
            broker, api = (
                process.stdout.readline().split()[1].rstrip("."),
                process.stdout.readline().split()[-1],
            )
            with urllib.request.urlopen(metrics) as response:
                assert b"newsieve_sentences_total 22.0" in response.read()
            assert read_api(api, "/v1/topics")[0] == 401

            path = write_events(tmp_path / "events.jsonl", events)
            first, second = (newsieve("publish", path, broker=broker) for _ in range(2))
            counts = [
                re.search(r"is full.* taken ([\d,]+) event", done.stderr)[1] for done in (first, second)
            ]
            taken = int(counts[0].replace(",", ""))
            assert (first.returncode, taken > 1000, counts[1]) == (1, True, "0")
            token = {"Authorization": "Bearer sesame"}
            wait_for(lambda: read_api(api, "/v1/topics/one", token)[1].get("sentences") == taken, "them all")
            tailed = newsieve("tail", "--from-beginning", "--no-follow", broker=broker)
            assert len(json_lines(tailed.stdout)) == 22 + taken
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (0, "")


@pytest.mark.slow
def test_the_demo_refuses_an_article_whose_scores_its_broker_cannot_hold(tmp_path):
    noise = random.Random(0).randbytes(7000).hex()
    body = " ".join(f"Pump {number} of the mine failed." for number in range(1900))
    path = write_events(tmp_path / "big.jsonl", [{"topic": "t", "body": body, "meta": {"noise": noise}}])
    done = newsieve("demo", path, "--output", tmp_path / "out.jsonl")
    saved = json_lines((tmp_path / "out.jsonl").read_text())
    assert len(saved) == 1900 or (done.returncode == 1 and "more output than" in done.stderr)
