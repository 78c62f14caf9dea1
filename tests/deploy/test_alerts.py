"""Each alert fires when it should and stays quiet when it should, by `promtool test rules`."""

import subprocess

import pytest
import yaml

from tests.deploy.shipped import DEPLOY, RULES
from tests.rig.basics import require

READY = "newsieve_ready"
WELL = "newsieve_healthy"
CONTACT = "newsieve_broker_contact_timestamp_seconds"
PARTITIONS = "newsieve_partitions"
STARTED = "process_start_time_seconds"
LAG = 'newsieve_lag_records partition="0"'
QUICK = 'newsieve_latency_seconds_bucket le="1.0"'
REFUSED = 'newsieve_dead_letters_total reason="invalid-json"'
DAMAGED = 'newsieve_state_rebuilds_total cause="damaged"'
LOST = "newsieve_lost_records_total"
AFRESH = "newsieve_fresh_starts_total"
OVERRULED = "newsieve_overruled_offsets_total"
MISMATCHED = "newsieve_mismatched_partitions"
WEAK = "newsieve_weak_changelog"
STALLS = "newsieve_broker_stalls_total"
ASSIGNING = "newsieve_assigning_stories"
ARTICLES_LAG = "newsieve_articles_lag_records"
INTAKE_LAG = 'newsieve_intake_lag_records partition="0"'
UNMAPPED = "newsieve_intake_missing_fields"
REGISTRY = "newsieve_waiting_for_registry"
CORRUPT = 'newsieve_corrupt_partitions input="sentences"'
READ, UNREAD = (f'newsieve_api_requests_total route="new" status="{status}"' for status in (200, 503))
SENTENCES = "newsieve_sentences_total"
NOVEL = "newsieve_novel_sentences_total"

# Two hours of a healthy worker, a sample a minute, in promtool's notation: `1+2x3` is 1 3 5 7.
HEALTHY = {
    "up": "1x120",
    READY: "1x120",
    WELL: "1x120",
    CONTACT: "0+60x120",
    PARTITIONS: "1x120",
    STARTED: "5x120",
    LAG: "40x120",
    ASSIGNING: "1x120",
    ARTICLES_LAG: "5x120",
    QUICK: "0+1000x120",
    'newsieve_latency_seconds_bucket le="30.0"': "0+1000x120",
    'newsieve_latency_seconds_bucket le="+Inf"': "0+1000x120",
    'newsieve_events_total op="score"': "0+1000x120",
    'newsieve_dead_letters_total reason="too-large"': "0x120",
    REFUSED: "0x120",
    **dict.fromkeys([DAMAGED, LOST, AFRESH, OVERRULED, MISMATCHED, WEAK, STALLS], "0x120"),
    SENTENCES: "0+1000x120",
    NOVEL: "0+500x120",
    READ: "0+600x120",
    UNREAD: "0x120",
}
GONE = dict.fromkeys(HEALTHY, "_x120")
IDLE = {name: "0x120" for name in HEALTHY if "_total" in name or "_bucket" in name}

# What differs from a healthy worker, for each worker; and every alert that fires at some point.
CASES = {
    "all is well": ([{}, {}], []),
    "no traffic": ([IDLE], []),
    "no worker is found": ([GONE], ["NoReadyWorker"]),
    "the only worker never recovers": ([{READY: "0x120"}], ["NoReadyWorker", "WorkerNotReady"]),
    "a short rebalance": ([{READY: "1x30 0x3 1x85"}] * 2, []),
    "scaling down": ([{}, GONE | {"up": "1x30 stale", READY: "1x30 stale"}], []),
    "one worker never recovers": ([{}, {READY: "1x30 0x89"}], ["WorkerNotReady"]),
    "one worker does not answer": ([{}, GONE | {"up": "0x120"}], ["WorkerNotReady"]),
    "one worker is by turns down and unready": (
        [{}, {"up": "0 0 1 1 " * 30, READY: "stale _ 0 0 " * 30}],
        ["WorkerNotReady"],
    ),
    "a stall": ([{}, {WELL: "1x30 0x5 1x83"}], ["WorkerStalled"]),
    "a stall that clears": ([{WELL: "1x30 0 1x88"}], []),
    "Kafka is gone": ([{CONTACT: "0+60x30 1800x89"}], ["KafkaUnreachable"]),
    "Kafka restarts": ([{CONTACT: "0+60x30 1800 1920+60x88"}], []),
    "a long recovery asks Kafka for no lag": (
        [{}, {READY: "1x30 0x7 1x81", CONTACT: "0+60x30 1800x7 2340+60x81"}],
        [],
    ),
    "a partition has no worker": ([{PARTITIONS: "2x120"}] * 2, ["PartitionUnowned"]),
    "a crash loop": ([{STARTED: "5x30 6x5 7x5 8x77"}], ["WorkerRestarting"]),
    "a restart now and then": ([{STARTED: "5x20 6x20 7x20 8x57"}], []),
    "a file is damaged": ([{DAMAGED: "0x70 1x49"}], ["StateDamaged"]),
    "a worker starts on a damaged file": ([{DAMAGED: "1x120"}], ["StateDamaged"]),
    "a new worker has no files": ([{'newsieve_state_rebuilds_total cause="missing"': "0x70 4x49"}], []),
    "retention passes a running worker": ([{LOST: "0x70 1000x49"}], ["EventsLost"]),
    "a worker starts after retention has passed": ([{LOST: "1000x120"}], ["EventsLost"]),
    "a start with no changelog": ([{AFRESH: "4x120"}], ["StartedAfresh"]),
    "the group was reset to latest": ([{OVERRULED: "4x120"}], ["OffsetsOverruled"]),
    "a rollout of another model": ([{MISMATCHED: "0x30 6x9 0x79"}] * 2, []),
    "two models share the group": ([{MISMATCHED: "0x30 6x89"}, {}], ["WorkersDisagree"]),
    "the changelog has one replica": ([{WEAK: "1x120"}], ["ChangelogWeak"]),
    "a broker freezes": ([{STALLS: "0x30 1x89"}], ["KafkaStalls"]),
    "lag grows": ([{LAG: "0+1000x120"}], ["FallingBehind"]),
    "lag stays high": ([{LAG: "50000x120"}], ["FallingBehind"]),
    "a backfill drains": ([{LAG: "0x19 900000-9000x100"}], []),
    "two workers report one partition": ([{LAG: "6000x120"}] * 2, []),
    "one of two workers assigns stories": ([{}, {ASSIGNING: "0x120"}], []),
    "nobody assigns stories": ([{ASSIGNING: "1x30 0x89"}, {ASSIGNING: "0x120"}], ["StoriesUnassigned"]),
    "the stories are handed over": ([{ASSIGNING: "1x30 0x89"}, {ASSIGNING: "0x35 1x84"}], []),
    "articles pile up": ([{ARTICLES_LAG: "0+100x120"}, {ARTICLES_LAG: "0x120"}], ["ArticlesFallingBehind"]),
    "an archive of articles drains": ([{ARTICLES_LAG: "0x19 90000-900x100"}], []),
    "a burst of articles": ([{ARTICLES_LAG: "0x30 2000 4000 6000 0x86"}], []),
    "the registry is away": ([{REGISTRY: "0x30 1x89"}, {REGISTRY: "0x120"}], ["RegistryUnreachable"]),
    "the registry restarts": ([{REGISTRY: "0x30 1 0x88"}], []),
    "a batch is corrupt": ([{CORRUPT: "0x30 1x89"}], ["CorruptRecords"]),
    "a batch is harmed on its way": ([{CORRUPT: "0x30 1 0x88"}], []),
    "intake piles up": ([{INTAKE_LAG: "0+1000x120"}], ["IntakeFallingBehind"]),
    "a first intake drains": ([{INTAKE_LAG: "0x19 900000-9000x100"}], []),
    "a schema renames a field": ([{UNMAPPED: "0x30 1x89"}, {UNMAPPED: "0x120"}], ["IntakeFieldMissing"]),
    "a burst of bare headlines": ([{UNMAPPED: "0x30 1x5 0x83"}], []),
    "one event in twenty is slow": ([{QUICK: "0+950x120"}], ["ScoresLate"]),
    "one event in a thousand is slow": ([{QUICK: "0+999x120"}], []),
    "a slow minute": ([{QUICK: "0+1000x30 30000+1000x89"}], []),
    "a publisher breaks": ([{REFUSED: "0+50x120"}], ["DeadLetters"]),
    "every event is refused": ([IDLE | {REFUSED: "0+50x120"}], ["DeadLetters"]),
    "a few refusals among many events": ([{REFUSED: "0+5x120"}], []),
    "one refusal on a quiet night": ([IDLE | {REFUSED: "0x30 1x89"}], []),
    "everything becomes novel": ([{NOVEL: "0+500x30 16000+1000x89"}], ["NovelShareShifted"]),
    "nothing is novel any more": ([{NOVEL: "0+500x30 15000x89"}], ["NovelShareShifted"]),
    "the novel share moves a little": ([{NOVEL: "0+500x30 15600+600x89"}], []),
    "reads fail for good": ([{UNREAD: "0+100x120"}], ["ReadsFailing"]),
    "reads fail through a rebalance": ([{UNREAD: "0x30 600x89"}], []),
    "too few sentences to judge": ([{SENTENCES: "0+10x120", NOVEL: "0+5x30 160+10x89"}], []),
}


def promtool(*arguments):
    program = require("promtool", "Debian: apt-get install prometheus")
    done = subprocess.run([program, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_configuration_is_valid():
    promtool("check", "config", DEPLOY / "prometheus/prometheus.yml")


@pytest.mark.parametrize("case", CASES)
def test_exactly_the_right_alerts_fire(case, tmp_path):
    workers, alerts = CASES[case]
    series = []
    for number, changes in enumerate(workers):
        for key, values in (HEALTHY | changes).items():
            name, *labels = key.split()
            labels += ['job="newsieve"', f'instance="worker-{number}"']
            series.append({"series": f"{name}{{{','.join(labels)}}}", "values": values.strip()})
    fired = {  # the dashboard counts alerts by job, so each must keep that label
        "expr": 'group by (alertname, job) (count_over_time(ALERTS{alertstate="firing"}[3h]))',
        "eval_time": "2h",
        "exp_samples": [
            {"labels": f'{{alertname="Newsieve{alert}", job="newsieve"}}', "value": 1} for alert in alerts
        ],
    }
    suite = {
        "rule_files": [str(DEPLOY / "prometheus/alerts.yml")],
        "tests": [{"interval": "1m", "input_series": series, "promql_expr_test": [fired]}],
    }
    (tmp_path / "case.yml").write_text(yaml.safe_dump(suite))
    promtool("test", "rules", tmp_path / "case.yml")


def test_every_alert_has_a_case_and_says_what_to_do():
    fired = {f"Newsieve{alert}" for _, alerts in CASES.values() for alert in alerts}
    assert {rule["alert"] for rule in RULES} == fired
    assert all(rule["annotations"].keys() == {"summary", "action"} for rule in RULES)
