"""FAULT_SEED chooses the stream and the moments; FAULT_SCALE lengthens both."""

import os
import random
import time
from itertools import zip_longest

import orjson
import pytest

from newsieve.runtime.forwarding import home_partition
from tests.rig.basics import json_lines, newsieve, write_events
from tests.rig.streams import distinct, mixed_stream

SEED = int(os.environ.get("FAULT_SEED", "0"))
SCALE = int(os.environ.get("FAULT_SCALE", "1"))


class Trial:
    """A stream, a deployment to send it through, and the comparison with `newsieve score`."""

    def __init__(self, deployment, name):
        self.deployment, self.name = deployment, name
        deployment.settings["topic_sentences"] = 40  # so that topics are evicting all the time
        deployment.settings["state_dir"] = deployment.folder / "state"
        self.random = random.Random(f"{SEED} {name}")
        self.scale = SCALE
        self.events = mixed_stream(self.random.random(), 6000 * SCALE, retractions=0.01)

    def slices(self, count):
        size = -(-len(self.events) // count)
        return [self.events[start : start + size] for start in range(0, len(self.events), size)]

    def start_worker(self):
        """On the disk that earlier workers left, on an empty one, or with none."""
        folder = self.deployment.settings["state_dir"]
        empty = folder.with_name(f"state-{len(self.deployment.workers)}")
        return self.deployment.start_worker(state_dir=self.random.choice([folder, folder, empty, ""]))

    def mid_stream(self, worker, events):
        """Publish, and return as soon as the worker has answered some of it but not yet committed."""
        producer = self.deployment.producer({"linger.ms": 0})
        half = len(events) // 2
        self.deployment.publish(events[:half], producer)
        self.deployment.drain()  # which ends at a checkpoint, so the next is a second away
        before = worker.metric("newsieve_latency_seconds_count")
        self.deployment.publish(events[half : half + 60], producer)
        worker.wait_for(lambda: worker.metric("newsieve_latency_seconds_count") > before, "some answers")
        self.deployment.publish(events[half + 60 :], producer)
        time.sleep(self.random.uniform(0, 0.08))

    def verify(self, events=None):
        """Returns how many outputs came more than once."""
        deployment, names = self.deployment, self.deployment.names
        deployment.drain(180 * SCALE)
        path = write_events(deployment.folder / "events.jsonl", events or self.events)
        expected = json_lines(
            newsieve("score", path, "--documents", "--stories", **deployment.settings).stdout
        )
        outputs = [
            out
            for name in (names.scores, names.documents, names.probes, names.stories)
            for out in deployment.outputs(name)
        ]
        got, wanted = distinct(outputs), distinct(expected)
        lost = sum(max(0, len(stream) - len(got.get(key, ()))) for key, stream in wanted.items())
        changed = sum(
            a != b
            for key, stream in got.items()
            for a, b in zip_longest(stream, wanted.get(key, [])[: len(stream)])
        )
        duplicates = len(outputs) - len(expected) + lost
        print(
            f"\n{self.name}: {len(events or self.events)} events, {len(expected)} outputs, {lost} lost, "
            f"{changed} changed, {duplicates} duplicates"
        )
        assert (lost, changed) == (0, 0), f"{lost} lost, {changed} changed"
        assert duplicates >= 0, "a redelivery went unanswered"
        assert deployment.records(names.dead_letters) == []
        return duplicates

    def home_order(self):
        """The events in the order that their home partitions gave them, where publishers left it open."""
        records = self.deployment.records(self.deployment.names.sentences)
        ordered = {}
        for record in records:
            event = orjson.loads(record.value())
            if record.partition() == home_partition(event["topic"], 4):
                ordered.setdefault(event["meta"]["n"], event)
        assert len(ordered) == len(self.events)
        return list(ordered.values())


@pytest.fixture
def trial(deployment, request):
    return Trial(deployment, request.node.name.removeprefix("test_"))
