"""`retract` and `forget` on Apache Kafka: the text is searched for wherever a worker has put it."""

import json
from contextlib import suppress

from newsieve.state.formats import decode_story, unpack
from tests.faults.test_faults import COMPACT_NOW
from tests.novelty.test_retraction import POST, WIRE
from tests.rig.api import route_of
from tests.rig.basics import free_port, json_lines, newsieve, wait_for

NAME = b"uorzenfeld"


def holds(paths):
    """A file that compaction removes meanwhile is looked for again."""
    with suppress(FileNotFoundError):
        return any(NAME in path.read_bytes() for path in paths if path.is_file())
    return True


def test_a_retracted_article_leaves_the_folder_the_changelogs_and_the_api(deployment, tmp_path):
    names, folder = deployment.names, tmp_path / "state"
    settings = {"state_dir": folder, "api_port": free_port(), "librdkafka_compression_type": "none"}
    worker = deployment.start_worker(**settings).ready()
    wire, post = (each | {"topic": None, "title": "Ferry sank near Varn"} for each in (WIRE, POST))
    deployment.publish([wire | {"meta": {"by": "Quorzenfeld"}}, post], to=names.articles)
    deployment.drain(articles=True)
    (topic,) = {each["topic"] for each in deployment.outputs()}

    def on_the_broker():
        return holds((deployment.kafka.folder / "data").glob(f"{names.changelog}-*/*.log*"))

    def in_the_stories():
        steps = (
            each.value() for each in deployment.records(names.stories_changelog) if b":story-" in each.key()
        )
        return any(
            NAME in kept.event for step in filter(None, steps) for kept in unpack(decode_story(step).articles)
        )

    def in_the_api():
        rests = "", "/new", "/new?words=200", *(f"/sentences/{seq}" for seq in range(6))
        replies = [worker.read("/v1/topics"), *(worker.read(route_of(topic, rest)) for rest in rests)]
        assert {status for status, _ in replies} <= {200, 404}
        return NAME.decode() in json.dumps(replies)

    assert all([holds(folder.rglob("*")), on_the_broker(), in_the_stories(), in_the_api()])
    ended = newsieve("retract", "wire-1", "--json", **deployment.settings)
    (receipt,) = json_lines(ended.stdout)
    assert receipt["score_ids"] == [each["score_id"] for each in deployment.outputs()[:3]]
    assert (ended.returncode, in_the_api()) == (0, False)

    deployment.publish([wire, post], to=names.articles)
    deployment.drain(articles=True)
    again = deployment.outputs()[6:]
    assert [(each["doc_id"], each["closest"]) for each in again] == [("post-1", None)] * 3
    assert not holds(folder.rglob("*"))
    assert worker.metric("newsieve_barred_events_total") == 1
    for name in names.changelogs:
        deployment.configure(name, COMPACT_NOW | {"segment.ms": 2000, "file.delete.delay.ms": 0})
    wait_for(lambda: not (on_the_broker() or in_the_stories()), "compaction", 120)

    worker.kill()
    worker = deployment.start_worker(api_port=free_port()).ready()
    assert not in_the_api()
    missed = newsieve("retract", "wire-9", "--topic", topic, **deployment.settings)
    assert (missed.returncode, "nothing of wire-9" in missed.stderr) == (1, True)


def test_forget_erases_a_prefix_through_the_listing(deployment):
    worker = deployment.start_worker(api_port=free_port(), api_token="secret").ready()
    own, others = [f"reader-17/{number} é&+" for number in range(130)], ["reader-170/a", "ferry"]
    deployment.publish({"topic": topic, "text": "Rain fell."} for topic in own + others)
    deployment.drain()

    def forget(*arguments, **settings):
        given = deployment.settings | {"api": worker.api, "api_token": "secret"} | settings
        return newsieve("forget", *arguments, **given)

    def left():
        _, listing = worker.read("/v1/topics?limit=500", {"Authorization": "Bearer secret"})
        return sorted(each["topic"] for each in listing["topics"])

    refusals = {
        "reader-17/* matched nothing": forget("reader-17/*"),
        "Use --prefix reader-17/\n": forget("--prefix", "reader-17/*"),
        "would erase every topic": forget("--prefix", ""),
        "set NEWSIEVE_API_TOKEN": forget("--prefix", "reader-17/", api_token=""),
        "check --api and --namespace": forget("--prefix", "reader-17/", namespace="other"),
        "no answer from the read API": forget("--prefix", "r", api=f"http://127.0.0.1:{free_port()}"),
    }
    assert [said for said, ended in refusals.items() if not (ended.returncode and said in ended.stderr)] == []
    assert sorted(forget("--prefix", "reader-17/", "--dry-run").stdout.splitlines()) == sorted(own)
    assert left() == sorted(own + others)

    ended = forget("--prefix", "reader-17/", "--json")
    assert sorted((each["topic"], each["sentences"]) for each in json_lines(ended.stdout)) == sorted(
        (topic, 1) for topic in own
    )
    assert (ended.returncode, left()) == (0, sorted(others))
    assert forget("ferry").stdout == "Forgot ferry: 1 sentence erased\n"
    worker.stop()
    unanswered = forget("reader-170/a", "--wait", 1)
    assert (unanswered.returncode, "no receipt for 1 of 1" in unanswered.stderr) == (1, True)
