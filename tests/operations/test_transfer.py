"""`state export` and `import` on Apache Kafka."""

from contextlib import closing

from tests.rig.api import route_of
from tests.rig.basics import free_port, json_lines, newsieve, write_events
from tests.rig.deployment import Deployment
from tests.rig.streams import article_stream, distinct


def every_output(deployment):
    names = deployment.names
    return [
        each
        for name in (names.scores, names.documents, names.probes, names.stories)
        for each in deployment.outputs(name)
    ]


def test_a_deployment_moves_to_more_partitions(deployment, kafka, tmp_path):
    def state(*arguments, of=deployment):
        ended = newsieve("state", *arguments, **of.settings)
        assert "Traceback" not in ended.stderr
        return ended.returncode, ended.stderr

    def refuses(said, *arguments, **options):
        status, message = state(*arguments, **options)
        assert (status, said in message) == (1, True), message

    events, path = article_stream(4, 400, retractions=0.04), tmp_path / "state.jsonl"
    events += [event for event in events[:200] if event["op"] == "score"]
    refuses("no worker has run here", "export", path)
    worker = deployment.start_worker(api_port=free_port()).ready()
    deployment.publish(events[:190], to=deployment.names.articles)
    deployment.drain(articles=True)
    cursors = {each["topic"]: each["cursor"] for each in worker.read("/v1/topics?limit=500")[1]["topics"]}
    refuses("stop them first", "export", path)
    assert worker.stop() == 0
    deployment.publish(events[190:200], to=deployment.names.articles)
    refuses("is not drained", "export", path)
    assert list(tmp_path.glob("*state*")) == []

    def pages():
        replies = (worker.read(route_of(topic, f"/new?since={at}"))[1] for topic, at in cursors.items())
        return [(reply["sentences"], reply["gap"]) for reply in replies]

    worker = deployment.start_worker(api_port=free_port()).ready()
    deployment.drain(articles=True)
    before = pages()
    assert any(sentences for sentences, _ in before)
    assert worker.stop() == 0
    assert state("export", path)[0] == 0
    assert path.stat().st_mode & 0o077 == 0
    refuses("new --namespace", "import", path)

    same = newsieve("state", "import", path, broker=kafka.address, namespace=deployment.names.group)
    assert "has 4 partitions" in same.stderr

    with closing(Deployment(kafka, tmp_path, partitions=7)) as wide:
        assert "has 7 partitions" in state("import", path, of=wide)[1]
        refuses("is not empty", "import", path, of=wide)
        worker = wide.start_worker(api_port=free_port()).ready()
        assert (pages(), every_output(wide)) == (before, [])
        wide.publish(events[200:], to=wide.names.articles)
        wide.drain(articles=True)
        wanted = newsieve("score", write_events(tmp_path / "all.jsonl", events), "--documents", "--stories")
        assert distinct(every_output(deployment) + every_output(wide)) == distinct(json_lines(wanted.stdout))
        assert "WARNING" not in worker.log
