"""The docs list the metrics that are served and the alerts that are shipped, and nothing else."""

import re

from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.shipped import RULES
from tests.rig.basics import ROOT

METRICS = ROOT / "docs/reference/metrics.md"
ALERTS = ROOT / "docs/guides/monitoring.md"


def test_the_page_lists_exactly_the_metrics_that_a_worker_serves(deployment):
    deployment.create_intake(1)
    worker = deployment.start_worker().ready()
    worker.wait_for(
        lambda: {"newsieve", "intake"} <= {*re.findall(r"([a-z]+)_lag_records{", worker.get("/metrics")[1])},
        "the first lags",
    )
    served = {
        family.name + "_total" * (family.type == "counter"): (
            family.type,
            {label for sample in family.samples for label in sample.labels} - {"le"},
        )
        for family in text_string_to_metric_families(worker.get("/metrics")[1])
        if family.name.startswith("newsieve_")
    }
    rows = re.findall(r"^\| `(newsieve_\w+)(?:{(.*)})?` \| (\w+) \|", METRICS.read_text(), re.MULTILINE)
    assert {name: (kind, set(re.findall(r"\w+", labels))) for name, labels, kind in rows} == served


def test_the_page_lists_exactly_the_alerts():
    rows = re.findall(r"^\| `(Newsieve\w+)` \| (\w+) \|", ALERTS.read_text(), re.MULTILINE)
    assert rows == [(rule["alert"], rule["labels"]["severity"]) for rule in RULES]
