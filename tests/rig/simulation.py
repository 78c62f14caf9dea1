"""The real loop on the in-memory broker, with clocks that the test moves."""

from copy import copy
from functools import cache

import orjson

from newsieve.contract.mapping import FieldMap
from newsieve.kafka.registry.settings import RegistrySettings
from newsieve.kafka.values import Decoder
from newsieve.novelty.judges.model import load_model
from newsieve.novelty.stage import NoveltyStage
from newsieve.runtime.broker import Outgoing
from newsieve.runtime.forwarding import outside_origin
from newsieve.runtime.intake import Intake
from newsieve.runtime.layout import DAY, IntakeLayout, Layout
from newsieve.runtime.loop import Runtime
from newsieve.runtime.memory_broker import MemoryBroker, MemoryCluster
from newsieve.state.store.folder import StateFolder
from newsieve.stories.assigner import load_assigner
from newsieve.stories.stage import StoriesStage
from newsieve.worker.settings import WorkerSettings

START = 1_800_000_000_000
NAMES = WorkerSettings.model_construct().names
model_named = cache(load_model)
assigner_named = cache(load_assigner)


class World:
    """A cluster. `day` dates its records, and `seconds` is the workers' own clock."""

    def __init__(self, partitions=1, **settings):
        self.settings = settings
        self.day, self.seconds = 0, START / 1000
        self.cluster = MemoryCluster(partitions, self.record_time)
        self.layout = Layout(NAMES, partitions, "input", "changelog")

    def record_time(self):
        return (int(START + self.day * DAY) + 0.5) / 1000

    def for_stories(self):
        """The same cluster, as the stories stage has it."""
        world = copy(self)
        world.cluster = self.cluster.view(1, world.record_time)
        world.layout = Layout(NAMES, 1, "articles", "stories", onward=self.layout)
        return world

    def for_intake(self, partitions, *rules):
        """The same cluster, as the readers of another team's Kafka topic have it."""
        return IntakeWorld(self, partitions, rules)

    def shadow(self, **settings):
        """The same cluster, as a shadow has it."""
        world, names = copy(self), WorkerSettings.model_construct(shadow="trial").names
        world.settings = self.settings | settings
        world.cluster = self.cluster.view(self.cluster.partitions, world.record_time)
        world.layout = self.layout._replace(names=names, changelog_id="shadow", live=self.layout)
        return world

    def publish(self, events, days=None, *, by_publisher=False, partition=-1):
        for event, day in zip(events, days or [self.day] * len(events), strict=True):
            self.day = day
            record = Outgoing(
                self.layout.input, event.get("topic", "").encode(), orjson.dumps(event), partition
            )
            self.cluster.append(record, int(START + day * DAY) if by_publisher else None)
        return self

    def worker(self, broker=None, clock=None, **settings):
        return SimulatedWorker(
            self,
            broker or MemoryBroker(self.cluster),
            clock or (lambda: self.seconds),
            self.settings | settings,
        )

    def records(self, name):
        logs = (self.cluster.log(name, number) for number in range(self.cluster.partitions))
        return [record for log in logs for record in log.records.values()]

    def outputs(self, *names):
        """Each Kafka topic's in turn, and within it each partition's."""
        own = self.layout.names
        names = names or (own.scores, own.documents, own.probes)
        return [orjson.loads(record.value) for name in names for record in self.records(name)]

    def every_output(self):
        return self.outputs() + self.outputs(self.layout.names.stories)

    def discard_outputs(self):
        for name in (NAMES.scores, NAMES.documents, NAMES.probes, NAMES.stories):
            for number in range(self.cluster.partitions):
                self.cluster.log(name, number).records.clear()

    def changelog(self, partition=0):
        """As compaction would leave it."""
        last = {
            record.key: record.value
            for record in self.cluster.log(self.layout.changelog, partition).records.values()
        }
        return {key: value for key, value in last.items() if value is not None}

    def write_changelog(self, values, partition=0):
        for key, value in values.items():
            self.cluster.append(Outgoing(self.layout.changelog, key, value, partition))


class SimulatedWorker:
    """Stands in for the Faust app: it calls the loop's steps, and is the table."""

    def __init__(self, world, broker, clock, settings):
        settings = WorkerSettings.model_construct(**settings)
        self.world, self.broker, self.batch = world, broker, {}
        if world.layout.onward:
            self.stage = StoriesStage(assigner_named(settings.model), settings.story_breadth)
        else:
            limits = settings.threshold, settings.topic_sentences, settings.context_memory_mb
            self.stage = NoveltyStage(
                model_named(settings.model),
                *limits,
                settings.alert_sources,
                settings.alert_importance,
                lambda: world.seconds,
            )
        folder = StateFolder(settings.state_dir, world.layout.changelog)
        self.runtime = Runtime(broker, self.stage, folder, world.layout, settings.policy, clock)

    def get(self, topic):
        return self.runtime.histories[topic]

    def __iter__(self):
        return iter(self.runtime.histories)

    def poll(self):
        self.batch = self.runtime.poll()
        return self.batch

    def handle(self):
        return self.runtime.handle(self.batch, self)

    def run(self):
        """Until it has answered everything on its partitions. It takes no checkpoint."""
        for _ in range(10_000):
            self.poll()
            self.handle()
            owned, log = self.runtime.owned, self.world.cluster.log
            if not owned.is_recovering and all(
                partition.acknowledged == log(self.world.layout.input, number).end
                for number, partition in owned.ready.items()
            ):
                return self
        raise AssertionError("the worker gets nowhere")

    def checkpoint(self):
        self.runtime.checkpoint()
        self.broker.flush()
        return self

    def stop(self):
        self.runtime.stop()
        self.broker.leave()

    def kill(self):
        self.runtime.owned.remove_all()
        self.world.cluster.expel(self.broker)

    def store(self, partition=0):
        return self.runtime.owned.ready[partition].journal.store


class IntakeWorld:
    def __init__(self, scoring, partitions, rules):
        self.scoring, self.stories, self.rules = scoring, scoring.for_stories(), rules
        self.cluster, self.seconds = scoring.cluster.view(partitions, scoring.record_time), scoring.seconds
        self.layout = IntakeLayout(
            "raw", "raw-id", "group", outside_origin("raw"), scoring.layout, self.stories.layout
        )
        self.decode = Decoder(RegistrySettings.model_construct())

    def publish(self, records, partition=0, headers=None):
        for record in records:
            value = orjson.dumps(record) if isinstance(record, dict) else record
            self.cluster.append(Outgoing("raw", b"their key", value, partition, headers))
        return self

    def worker(self, broker=None, clock=None, **_):
        return SimulatedIntake(self, broker or MemoryBroker(self.cluster), clock or (lambda: self.seconds))

    def scored(self):
        """The sentence events, once calm workers have run both stages."""
        for world in (self.stories, self.scoring):
            world.worker().run().stop()
        return self.scoring.outputs(NAMES.scores)

    def dead_letters(self):
        """Each one's source, reason and error."""
        logs = (self.cluster.log(NAMES.dead_letters, number) for number in range(self.cluster.partitions))
        said = (dict(record.headers) for log in logs for record in log.records.values())
        names = "source-topic", "source-partition", "source-offset", "reason", "error"
        return [tuple(each[f"newsieve-{name}"].decode() for name in names) for each in said]


class SimulatedIntake(SimulatedWorker):
    def __init__(self, world, broker, clock):
        self.world, self.broker, self.batch = world, broker, {}
        self.runtime = Intake(broker, world.layout, world.decode, FieldMap(world.rules), clock)

    def handle(self):
        return self.runtime.handle(self.batch)

    def run(self):
        """Until it has nothing to do, or waits."""
        while any(self.poll().values()):
            self.handle()
        return self

    def kill(self):
        self.world.cluster.expel(self.broker)
