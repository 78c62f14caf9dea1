"""A shadow beside a live worker, on Apache Kafka."""

from newsieve.kafka.settings import OutputSettings
from tests.rig.basics import json_lines, newsieve, write_events
from tests.rig.streams import distinct, mixed_stream


def test_a_shadow_takes_nothing_from_the_live_worker_and_can_be_compared(deployment, tmp_path):
    assert "no worker has run here" in deployment.start_worker(shadow="trial").refusal()
    events, names = mixed_stream(2, 600, retractions=0.02), deployment.names
    live = deployment.start_worker().ready()
    deployment.publish(events[:300])
    deployment.drain()
    shadow = deployment.start_worker(shadow="trial", model="lee", state_dir=tmp_path / "state").ready()
    own = OutputSettings(namespace=deployment.settings["namespace"], shadow="trial").names
    assert deployment.records(own.scores) == []
    deployment.publish(events[300:], partition=1)
    deployment.drain()
    deployment._drain(names.sentences, own.group, 120)

    path = write_events(tmp_path / "events.jsonl", events)
    expected = [each for each in json_lines(newsieve("score", path).stdout) if each["op"] == "score"]
    assert distinct(deployment.outputs()) == distinct(expected)
    assert live.partitions() == shadow.partitions() == {0, 1, 2, 3}
    assert (
        live.metric("newsieve_dropped_forwards_total") == live.metric("newsieve_mismatched_partitions") == 0
    )
    assert (
        shadow.metric("newsieve_forwarded_events_total") == shadow.metric("newsieve_assigning_stories") == 0
    )
    assert "WARNING" not in shadow.log

    for name, flags in {"live": [], "shadow": ["--shadow", "trial"]}.items():
        tailed = newsieve("tail", "--from-beginning", "--no-follow", *flags, **deployment.settings)
        (tmp_path / name).write_text(tailed.stdout)

    def later(outputs):
        return [each for each in outputs if each["op"] == "score" and each["meta"]["n"] >= 300]

    by_lee = later(json_lines(newsieve("score", path, "--model", "lee").stdout))
    got = later(deployment.outputs(own.scores))

    def verdicts(outputs):
        return {(each["meta"]["n"], each["index"]): (each["score"], each["novel"]) for each in outputs}

    assert verdicts(got) == verdicts(by_lee)
    flipped = [key for key, (_, novel) in verdicts(later(expected)).items() if novel != verdicts(got)[key][1]]
    compared = newsieve("compare", tmp_path / "live", tmp_path / "shadow", "--json")
    assert len(json_lines(compared.stdout)) == len(flipped) > 0
