"""The dashboard's and the alerts' queries, in real Prometheus, against live workers."""

import math
import re
from contextlib import closing
from itertools import product
from statistics import mean

import pytest

from tests.deploy.prometheus import Prometheus
from tests.deploy.shipped import DASHBOARD, PANELS, RULES
from tests.rig.basics import free_port, wait_for
from tests.rig.deployment import Deployment
from tests.rig.streams import article_stream, mixed_stream

QUERIES = {(panel["title"], t["legendFormat"]): t["expr"] for panel in PANELS for t in panel["targets"]}
# These need a fault, a backlog or idle days. Every other query must give more than zero.
ZERO = {
    ("Firing alerts", "Firing alerts"),
    ("Lag", "Lag"),
    ("Lag by partition", "{{partition}}"),
    ("Intake lag", "{{partition}}"),
    ("Held up", "workers waiting for the registry"),
    ("Held up", "corrupt partitions"),
    ("Partitions by worker", "being recovered"),
    ("Articles waiting", "waiting"),
    ("Merges and fading", "faded"),
    ("Redeliveries and replays", "replays"),
    ("Forwarded and skipped", "duplicate forwards"),
    ("Rebuilds and expiries", "topics expired"),
    ("Rebuilds and expiries", "state files rebuilt"),
}
BROKEN = [b"{not json", b'{"topic": "t", "text": 5}', b"x" * 600_000]


@pytest.fixture(scope="module")
def watched(kafka, tmp_path_factory):
    """Prometheus, having watched two workers from before their first event, and the scores that they gave."""
    folder = tmp_path_factory.mktemp("watched")
    with closing(Deployment(kafka, folder, context_memory_mb=0.01, session_seconds=30)) as deployment:
        intake = deployment.create_intake(2)
        workers = [deployment.start_worker(api_port=free_port()).ready() for _ in range(2)]
        ports = [worker.port for worker in workers]
        with closing(Prometheus(folder / "prometheus", ports)) as prometheus:
            prometheus.wait_for("count(count by (instance) (newsieve_lag_records) == 2) == 2")
            events = mixed_stream(1, 900)
            deployment.publish([*events[:600], *BROKEN, None])
            deployment.drain()
            deployment.publish(events[600:], partition=0)
            deployment.publish([*article_stream(1, 120), b"\0", None], to=intake, partition=0)
            deployment.drain(articles=True)
            assert [workers[0].read(f"/v1/topics{rest}")[0] for rest in ("", "/nonesuch")] == [200, 404]
            prometheus.wait_for('sum(newsieve_api_requests_total{route="topic", status="404"}) > 0')
            scores = list({output["score_id"]: output for output in deployment.outputs()}.values())
            prometheus.wait_for(f"sum(newsieve_sentences_total) >= {len(scores)}")
            prometheus.wait_for("sum(newsieve_context_rebuilds_total) > 0")
            prometheus.wait_for("sum(newsieve_stories_journal_bytes) > 0")
            prometheus.wait_for("count(newsieve_intake_lag_records) == 2")
            yield prometheus, scores


def ask(prometheus, panel, legend):
    """The query's result, with the variables filled in as Grafana would."""
    expression = QUERIES[panel, legend].replace("$job", "newsieve")
    return prometheus.query(re.sub(r"\$__rate_interval|\$__range", "1h", expression))


@pytest.mark.parametrize(("panel", "legend"), QUERIES)
def test_every_query_gives_real_data(watched, panel, legend):
    result = ask(watched[0], panel, legend)
    assert result
    for labels, value in result:
        assert math.isfinite(value)
        assert set(re.findall(r"{{(\w+)}}", legend)) <= labels.keys()
    assert (panel, legend) in ZERO or max(value for _, value in result) > 0


def test_the_panels_agree_with_the_outputs(watched):
    prometheus, scores = watched

    def share(condition):
        return pytest.approx(mean(map(condition, scores)), abs=0.05)  # `rate` extrapolates for each worker

    assert ask(prometheus, "Novel share", "novel share")[0][1] == share(lambda score: score["novel"])
    assert ask(prometheus, "Novel share", "mean score")[0][1] == share(lambda score: score["score"])
    buckets = {labels["le"]: value for labels, value in ask(prometheus, "Score distribution", "{{le}}")}
    assert buckets["0.3"] == share(lambda score: score["score"] <= 0.3)
    assert ask(prometheus, "Ready workers", "Ready workers") == [({}, 2)]
    assert ask(prometheus, "Who assigns", "assigning") == [({}, 1)]
    assert len(ask(prometheus, "Lag by partition", "{{partition}}")) == 4
    assert [value > 0 for _, value in ask(prometheus, "Dead letters by reason", "{{reason}}")] == [True] * 4
    for labels, value in ask(prometheus, "Mix of kinds", "{{kind}}"):
        assert value == share(lambda score, kind=labels["kind"]: score["kind"] == kind)
    [(model, _)] = ask(prometheus, "Model", "{{model}} above {{threshold}}")
    assert model == {"model": scores[0]["model"], "threshold": "0.5"}


def test_the_alerts_and_the_job_list_read_series_that_exist(watched):
    prometheus, _ = watched
    for rule in RULES:
        selectors = re.findall(r"\w*{[^}]*}", rule["expr"])
        assert selectors
        assert all(map(prometheus.query, selectors)), rule["alert"]

    def evaluated():
        return [rule["health"] for group in prometheus.get("rules")["groups"] for rule in group["rules"]]

    wait_for(lambda: evaluated() == ["ok"] * len(RULES), "every rule to be evaluated")
    [jobs] = [variable for variable in DASHBOARD["templating"]["list"] if variable["name"] == "job"]
    metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", jobs["query"]).groups()
    assert prometheus.get(f"label/{label}/values", **{"match[]": metric}) == [jobs["current"]["value"]]


def test_panels_are_explained_and_fill_the_grid_without_overlap():
    for panel in PANELS:
        assert panel["description"]
        assert panel["fieldConfig"]["defaults"]["unit"]
    assert len(QUERIES) == sum(len(panel["targets"]) for panel in PANELS)
    assert len({panel["id"] for panel in DASHBOARD["panels"]}) == len(DASHBOARD["panels"])
    cells = sorted(
        cell
        for box in (panel["gridPos"] for panel in DASHBOARD["panels"])
        for cell in product(range(box["y"], box["y"] + box["h"]), range(box["x"], box["x"] + box["w"]))
    )
    assert cells == list(product(range(cells[-1][0] + 1), range(24)))
