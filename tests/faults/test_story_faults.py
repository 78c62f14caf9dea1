"""Real workers on Apache Kafka: each article gets the topic and the scores of `newsieve score`, once."""

import signal
import time

import pytest
from confluent_kafka import TopicPartition

from tests.faults.conftest import SCALE, Trial
from tests.faults.test_faults import frozen
from tests.rig.basics import json_lines, newsieve, wait_for, write_events
from tests.rig.streams import article_stream, distinct, merges


class StoriesTrial(Trial):
    def __init__(self, deployment, name):
        super().__init__(deployment, name)
        self.events = article_stream(self.random.random(), 1500 * SCALE, retractions=0.02)
        self._producer = deployment.producer({"linger.ms": 0})  # connecting would leave time for a checkpoint

    def send(self, events):
        self.deployment.publish(events, self._producer, self.deployment.names.articles)

    def mid_stream(self, worker, events):
        half = len(events) // 2
        self.send(events[:half])
        self.deployment.drain(articles=True)
        before = worker.metric("newsieve_articles_total")
        self.send(events[half : half + 30])
        worker.wait_for(lambda: worker.metric("newsieve_articles_total") > before, "some articles")
        self.send(events[half + 30 :])
        time.sleep(self.random.uniform(0, 0.08))

    def verify(self):
        """Returns how many events were sent on more than once."""
        deployment, names = self.deployment, self.deployment.names
        deployment.drain(180 * SCALE, articles=True)
        path = write_events(deployment.folder / "events.jsonl", self.events)
        wanted = json_lines(newsieve("score", path, "--documents", "--stories", **deployment.settings).stdout)
        got = [
            out
            for name in (names.scores, names.documents, names.probes, names.stories)
            for out in deployment.outputs(name)
        ]
        assert merges(deployment.outputs(names.stories)) == merges(wanted) != []
        assert distinct(got) == distinct(wanted)
        assert deployment.records(names.dead_letters) == []
        places = [
            dict(each.headers())["newsieve-origin"].split()[2] for each in deployment.records(names.sentences)
        ]
        again = len(places) - len(set(places))
        print(
            f"\n{self.name}: {len(self.events)} articles, {len(merges(wanted))} merges, {again} sent on again"
        )
        return again


@pytest.fixture
def trial(deployment, request):
    return StoriesTrial(deployment, request.node.name.removeprefix("test_"))


def assigning(workers):
    """The worker that has the articles, once there is just one."""

    def only():
        found = [worker for worker in workers if worker.metric("newsieve_assigning_stories")]
        return len(found) == 1 and found[0]

    return wait_for(only, "one worker to assign stories")


def test_repeated_sigkill_and_then_a_replay(trial):
    deployment = trial.deployment
    for events in trial.slices(3 * trial.scale):
        worker = assigning([trial.start_worker().ready()])
        trial.mid_stream(worker, events)
        worker.kill()
    worker = deployment.start_worker()
    again = trial.verify()
    assert again > 0, "no kill struck between an article and its checkpoint"
    assert worker.stop() == 0
    deployment.move_group(deployment.names.stories_group, [TopicPartition(deployment.names.articles, 0, 0)])
    deployment.start_worker()
    assert trial.verify() == again


def test_the_articles_pass_between_workers_that_freeze_and_leave(trial):
    deployment = trial.deployment
    workers = [deployment.start_worker().ready(), trial.start_worker().ready()]
    parts = iter(trial.slices(3 * trial.scale))
    for _ in range(trial.scale):
        trial.mid_stream(sleeper := assigning(workers), next(parts))
        with frozen(sleeper.process):
            trial.send(next(parts))
            deployment.drain(articles=True)
        workers.append(trial.start_worker().ready())
        trial.mid_stream(leaver := assigning(workers), next(parts))
        leaver.process.send_signal(signal.SIGTERM)
        assert leaver.process.wait(60) == 0
        workers.remove(leaver)
    trial.verify()
