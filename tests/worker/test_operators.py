"""What an operator can do to the cluster. The worker refuses, or goes on and says so."""

import shutil
import time

import pytest
from confluent_kafka.admin import NewPartitions

from newsieve import Scorer
from newsieve.inference.folder import shipped_folder
from newsieve.novelty.judges.model import load_model
from newsieve.runtime.broker import Commit
from newsieve.worker.peers import Peers, differences, fingerprint
from newsieve.worker.settings import WorkerSettings
from tests.rig.basics import wait_for
from tests.rig.simulation import World
from tests.rig.streams import distinct

TOLD = {"topic": "ferry", "text": "Twelve people died."}


def gauges(start, stop):
    return [{"topic": f"t{number % 20}", "text": f"Gauge {number} rose."} for number in range(start, stop)]


def scored(deployment, events, **settings):
    worker = deployment.start_worker(**settings).ready()
    deployment.publish(events)
    deployment.drain()
    return worker


def empty(deployment, name):
    """Kafka deletes no records of a Kafka topic that is only compacted."""
    policy = deployment.config(name)["cleanup.policy"]
    deployment.configure(name, {"cleanup.policy": "delete"})
    wait_for(lambda: deployment.config(name)["cleanup.policy"] == "delete", "the policy")
    time.sleep(0.3)
    for done in deployment.kafka.admin.delete_records(deployment.ends(name)).values():
        done.result()
    deployment.configure(name, {"cleanup.policy": policy})


def test_a_deleted_changelog_is_refused_until_the_flag_is_given(deployment):
    deployment.settings["state_dir"] = deployment.folder / "state"
    scored(deployment, [TOLD]).stop()
    deployment.delete_topic(deployment.names.changelog)
    deployment.publish([TOLD])
    for _ in range(2):  # the first creates it again, empty
        assert "--start-afresh" in deployment.start_worker().refusal()
    assert len(deployment.outputs()) == 1
    assert any(b"Twelve" in path.read_bytes() for path in deployment.settings["state_dir"].glob("*/*"))

    afresh = scored(deployment, [], start_afresh=True)
    assert afresh.metric("newsieve_fresh_starts_total") == 1
    afresh.stop()
    for is_left_on in (False, True):
        assert scored(deployment, [TOLD], start_afresh=is_left_on).stop() == 0
    assert [output["seq"] for output in deployment.outputs()] == [0, 0, 1, 2]


def test_a_changelog_replaced_under_a_busy_worker_is_refused_too(deployment):
    changelog, producer = deployment.names.changelog, deployment.producer()
    worker = scored(deployment, gauges(0, 100))
    deployment.delete_topic(changelog)
    deployment.create_topic(changelog, config={"cleanup.policy": "compact"})
    deadline = time.monotonic() + 30
    while worker.process.poll() is None and time.monotonic() < deadline:
        deployment.publish(gauges(0, 20), producer)
        time.sleep(0.1)
    assert "--start-afresh" in worker.refusal(0)
    assert "--start-afresh" in deployment.start_worker().refusal()
    scored(deployment, [TOLD], start_afresh=True).stop()
    scored(deployment, [TOLD])
    assert [output["seq"] for output in deployment.outputs() if output["topic"] == "ferry"] == [0, 1]


def test_a_changelog_emptied_under_a_running_worker_is_refused_at_the_next_recovery(deployment):
    worker = scored(deployment, [TOLD])
    empty(deployment, deployment.names.changelog)
    deployment.publish(gauges(0, 100))  # so that every partition has a checkpoint again
    deployment.drain()
    assert worker.stop() == 0
    assert "has lost 1 of the" in deployment.start_worker().refusal()
    assert scored(deployment, [TOLD], start_afresh=True).metric("newsieve_fresh_starts_total") == 1


def test_a_group_that_is_set_before_the_first_start_chooses_where_to_begin(deployment):
    deployment.create_topics()
    deployment.publish(gauges(0, 100))
    deployment.move_group_to_the_end()
    worker = scored(deployment, [TOLD])
    assert [output["text"] for output in deployment.outputs()] == [TOLD["text"]]
    assert worker.log.count("starts afresh") == worker.metric("newsieve_fresh_starts_total") == 4


def test_input_lost_to_retention_is_counted_once_and_scoring_goes_on(deployment):
    deployment.create_topics()
    deployment.publish(gauges(0, 50))
    empty(deployment, deployment.names.sentences)
    first = scored(deployment, [TOLD])
    assert first.metric("newsieve_lost_records_total") == 0, "those were before its time"
    first.stop()

    deployment.publish(gauges(0, 1000))
    empty(deployment, deployment.names.sentences)
    second = scored(deployment, [TOLD])  # on one partition; the others have nothing after the loss
    assert second.metric("newsieve_lost_records_total") == 1000
    errors = [line for line in second.log.splitlines() if " ERROR " in line]
    assert "(1000 since this worker started)" in errors[-1]
    assert "of partition 3" in "".join(errors)
    assert [output["novel"] for output in deployment.outputs()] == [True, False]
    second.stop()
    assert scored(deployment, [TOLD]).metric("newsieve_lost_records_total") == 0


def test_a_group_reset_to_latest_skips_nothing(deployment):
    scored(deployment, gauges(0, 100)).stop()
    deployment.publish(gauges(100, 300))
    deployment.move_group_to_the_end()
    worker = deployment.start_worker().ready()
    worker.wait_for(lambda: worker.metric("newsieve_sentences_total") == 200, "the skipped events")
    assert distinct(deployment.outputs()) == distinct(Scorer().score_many(gauges(0, 300)))
    assert (
        worker.log.count("The checkpoint decides") == worker.metric("newsieve_overruled_offsets_total") == 4
    )


def add_partitions(deployment):
    grown = [NewPartitions(name, 6) for name in (deployment.names.sentences, deployment.names.changelog)]
    for done in deployment.kafka.admin.create_partitions(grown).values():
        done.result()


def delete_the_input(deployment):
    deployment.delete_topic(deployment.names.sentences)


def replace_the_input(deployment):
    delete_the_input(deployment)
    deployment.create_topic(deployment.names.sentences)
    deployment.publish(gauges(0, 500))


@pytest.mark.parametrize(
    ("change", "said", "said_at_the_restart"),
    [
        (add_partitions, "with 4 partitions and there are now 6", "with 4 partitions and there are now 6"),
        (replace_the_input, "was created again", "was created again"),
        (delete_the_input, "was deleted", "was created again"),
    ],
)
def test_an_input_that_is_no_longer_the_journals_own_ends_the_worker(
    deployment, change, said, said_at_the_restart
):
    worker = scored(deployment, [TOLD])
    change(deployment)
    assert said in worker.refusal(30)
    assert said_at_the_restart in deployment.start_worker().refusal()


def test_a_worker_that_kafka_fences_out_of_the_group_exits(deployment):
    first = deployment.start_worker(librdkafka_group_instance_id="same").ready()
    deployment.start_worker(librdkafka_group_instance_id="same")
    assert "cannot stay in the consumer group" in first.refusal()


def test_workers_that_score_differently_warn_for_as_long_as_they_share_the_group(deployment):
    def mismatches(*workers):
        return [worker.metric("newsieve_mismatched_partitions") for worker in workers]

    first, other = deployment.start_worker(), deployment.start_worker(model="lee", threshold=0.6)
    other.wait_for(lambda: mismatches(first, other) == [2, 2], "the warnings", 400)
    assert first.log.count("a different NEWSIEVE_MODEL and NEWSIEVE_THRESHOLD,") == 1
    other.stop()
    first.wait_for(lambda: mismatches(first) == [0], "the end of the rollout")


def test_only_a_note_that_keeps_changing_is_a_live_workers(caplog):
    own, same, other = (
        fingerprint(WorkerSettings(**settings), "model")
        for settings in ({"lang": "en"}, {"idle_days": "90.0", "context_memory_mb": 5, "lang": "EN-gb"}, {})
    )
    peers = Peers(own)

    def seen(now, *written):
        layouts = ((World().layout._replace(scoring=scoring), at) for scoring, at in written)
        return peers.mismatches(dict(enumerate(Commit(0, each.note(at)) for each, at in layouts)), now)

    assert [seen(now, (other, 0), (same, now), ("", now)) for now in (100, 110)] == [0, 0]
    assert [seen(now, (other, 120)) for now in (120, 139, 140)] == [1, 1, 0]
    assert caplog.text.count("a different NEWSIEVE_LANG,") == 1


def test_a_model_is_known_by_its_content(tmp_path):
    def name(model):
        return fingerprint(WorkerSettings(model=str(model)), load_model(model).digest)

    copy = shutil.copytree(shipped_folder("lee"), tmp_path / "copy")
    assert differences(name("lee"), name(copy)) == []
    with (copy / "model.onnx").open("ab") as graph:
        graph.write(b"\x32\x01!")  # a `doc_string`
    assert differences(name("lee"), name(copy)) == ["NEWSIEVE_MODEL"]
