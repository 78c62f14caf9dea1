"""One seeded schedule of faults, against the real loop on the in-memory broker."""

import random
import shutil
from collections import Counter, defaultdict

from newsieve.errors import BrokerAwayError, RegistryAwayError
from newsieve.runtime.broker import Commit
from newsieve.runtime.memory_broker import MemoryBroker
from tests.rig.simulation import NAMES, World
from tests.rig.streams import article_stream, developing_stream, mixed_stream


class Crash(Exception):
    pass


class FaultyBroker(MemoryBroker):
    """Its worker may die or freeze in any call that a real broker would take time over."""

    def __init__(self, schedule):
        super().__init__(schedule.world.cluster, lambda: schedule.random.randint(1, 12))
        self._schedule = schedule
        self._known = set()  # the partitions that know this producer

    def serve_group(self):
        if self._schedule.chance(0.2):
            self._known.clear()
            self._schedule.world.seconds += 61  # a real broker takes a day to forget
        super().serve_group()

    def flush(self):
        if self.unsent and self._schedule.strikes("freeze in a send", 0.05):
            cut = self._schedule.random.randint(0, len(self.unsent))
            self.unsent, late = self.unsent[:cut], self.unsent[cut:]
            self._deliver()
            self.unsent = late
            self._schedule.freeze(self)
            if self._schedule.strikes("crash on waking", 0.4):
                raise Crash
        if self.unsent and self._schedule.strikes("crash in a send", 0.04):
            raise Crash
        self._deliver()

    def ends(self, topic, partitions):
        if self._schedule.strikes("no answer", 0.04):
            raise BrokerAwayError("no answer")
        ends = super().ends(topic, partitions)
        if self._schedule.strikes("freeze on an answer", 0.03):
            self._schedule.freeze(self)
        if self._schedule.strikes("crash on an answer", 0.02):
            raise Crash
        return ends

    def commit(self, topic, commits):
        if not self._schedule.strikes("lost commit", 0.2):
            super().commit(topic, commits)

    def deliver_some(self):
        """What a dying producer leaves: each partition's first few, or any, if it knows none before them."""
        cluster, stopped = self._schedule.world.cluster, set()
        for record in self.unsent:
            place = record.topic, cluster.place(record)
            if self._schedule.chance(0.15):
                stopped |= {place} & self._known
            elif place not in stopped:
                cluster.append(record)
        self.unsent.clear()

    def _deliver(self):
        self._known |= {(record.topic, self._schedule.world.cluster.place(record)) for record in self.unsent}
        super().flush()


class Schedule:
    def __init__(self, seed, folder):
        self.random = random.Random(seed)
        self.faults = Counter()
        self.events, self.world = self._set_up(seed)
        self.origins = {}  # the partition that each event was published to
        self._folders = [None, folder / "a", folder / "a", folder / "b"]
        self._backup = folder / "backup"
        self._workers, self._frozen = [], []
        self._is_calm = False

    def _set_up(self, seed):
        rng = self.random
        stream = developing_stream if seed % 3 == 2 else mixed_stream
        return stream(seed, 240, rng.choice([3, 8]), rng.choice([0, 0.05, 0.05])), World(
            rng.choice([1, 2, 3]),
            topic_sentences=rng.choice([6, 20]),
            idle_days=rng.choice([0, 4]),
            model="lee" if seed % 10 == 9 else "default",
        )

    def chance(self, probability):
        return not self._is_calm and self.random.random() < probability

    def strikes(self, fault, probability):
        self.faults[fault] += (does := self.chance(probability))
        return does

    def run(self):
        while len(self.origins) < len(self.events):
            self._step()
            self._meddle()
        self._is_calm = True
        for worker in list(self._workers):
            worker.stop()
        last = self.world.worker(state_dir=self.random.choice(self._folders))
        for _ in range(2):  # a frozen worker's last writes show only at a checkpoint
            last.run().checkpoint()
        return last

    def freeze(self, broker):
        """The others go on, for longer than its session."""
        if len(self._frozen) < 2:
            self._frozen.append(broker)
            self.world.cluster.expel(broker)
            for _ in range(self.random.randint(0, 30)):
                self._step()
            self._frozen.pop()

    def _step(self):
        rng = self.random
        awake = [worker for worker in self._workers if worker.broker not in self._frozen]
        if not awake or (len(self._workers) < 3 and self.strikes("join", 0.03)):
            awake.append(self._start())
        if self.chance(0.25):
            self._publish(rng.randint(1, 12))
        worker = rng.choice(awake)
        try:
            if self.strikes("kill", 0.01):
                raise Crash
            if self.strikes("stop", 0.015):
                worker.stop()
                self._workers.remove(worker)
            elif self.strikes("freeze between steps", 0.01):
                self.freeze(worker.broker)
            elif self.chance(0.2):
                worker.runtime.checkpoint()
            elif any(worker.batch.values()) and self.chance(0.9):
                worker.handle()
            else:
                worker.poll()
        except Crash:
            worker.broker.deliver_some()
            worker.kill()
            self._workers.remove(worker)

    def _start(self):
        worker = self.world.worker(
            FaultyBroker(self),
            self._clock,
            state_dir=self.random.choice(self._folders),
            context_memory_mb=self.random.choice([0, 0.03, 100]),
        )
        self._workers.append(worker)
        return worker

    def _clock(self):
        """Now and then it jumps, which cuts a batch or a recovery short."""
        self.world.seconds += 1.1 if self.chance(0.03) else 0.001
        return self.world.seconds

    def _publish(self, count):
        cluster = self.world.cluster
        for event in self.events[len(self.origins) :][:count]:
            partition = self.random.randrange(cluster.partitions) if self.chance(0.15) else -1
            self.world.publish(
                [event], [self.world.day + (5 if self.chance(0.01) else 0.2)], partition=partition
            )
            self.origins[event["meta"]["n"]] = partition
            if self.strikes("aborted transaction", 0.03):
                cluster.log(self.world.layout.input, self.random.randrange(cluster.partitions)).end += 2

    def _meddle(self):
        """What brokers, disks and operators do. Nobody is frozen now."""
        cluster, rng = self.world.cluster, self.random
        is_reading = any(worker.runtime.owned.is_recovering for worker in self._workers)
        if not is_reading and self.strikes("compaction", 0.03):  # `min.compaction.lag.ms` spares a reader
            for number in range(cluster.partitions):
                cluster.log(self.world.layout.changelog, number).compact()
        if all(worker.broker in cluster.members and not worker.broker.unsent for worker in self._workers):
            self.world.seconds += 90_000 * self.strikes("a day passes", 0.01)
        if self._workers:
            return
        if cluster.commits and self.strikes("group moved", 0.3):
            place = rng.choice(sorted(cluster.commits))
            cluster.commits[place] = Commit(rng.randint(0, cluster.log(*place).end), "")
        for path in sorted(self._backup.parent.glob("[ab]/*/*.sqlite")):
            saved = self._backup / path.name
            if self.strikes("file lost", 0.1):
                path.unlink()
            elif saved.exists() and self.strikes("older file put back", 0.4):
                shutil.copy(saved, path)
            elif path.stat().st_size > 4096 and self.strikes("file damaged", 0.25):
                damage(path, rng)
            elif self.chance(0.7):
                self._backup.mkdir(exist_ok=True)
                shutil.copy(path, saved)


class StoriesSchedule(Schedule):
    """The faults strike the stories stage. `scoring` is the world of the stage after it."""

    def _set_up(self, seed):
        self.scoring = World(self.random.choice([1, 3]), idle_days=0)
        world = self.scoring.for_stories()
        world.settings = {"idle_days": self.random.choice([0, 0, 12])}
        return article_stream(seed, 200, retractions=0.04), world


class ShadowSchedule(Schedule):
    """The faults strike a shadow, from its first copy on. `live` is a calm worker that it follows."""

    def _set_up(self, seed):
        events, world = super()._set_up(seed)
        self.live = world.publish(events[:80]).worker().run().checkpoint()
        return events[80:], world.shadow()

    def _publish(self, count):
        super()._publish(count)
        self.live.world.day = self.world.day
        self.live.run().run()
        if self.chance(0.3):
            self.live.checkpoint()


class IntakeSchedule(Schedule):
    """The faults strike the readers of an intake topic. No event has an id to hide a second count."""

    def _set_up(self, seed):
        rng = self.random
        world = World(rng.choice([1, 3]), idle_days=0).for_intake(rng.choice([1, 2, 7]), "meta={n: n}")
        decode = world.decode

        def unreliably(value, headers):
            if self.strikes("registry away", 0.03):
                raise RegistryAwayError("away")
            return decode(value, headers)

        world.decode = unreliably
        kinds = [{"headline": "Ferry sinks."}, *({"topic": name, "text": "It sank."} for name in "abc"), {}]
        return [rng.choice(kinds) | {"n": number} for number in range(200)], world

    def _publish(self, count):
        cluster = self.world.cluster
        for event in self.events[len(self.origins) :][:count]:
            self.origins[event["n"]] = partition = self.random.randrange(cluster.partitions)
            self.world.publish([event] + [None] * self.chance(0.05), partition)
            if self.strikes("aborted transaction", 0.03):
                cluster.log("raw", partition).end += 2

    def _meddle(self):
        if not self._workers and self.world.cluster.commits and self.strikes("group rewound", 0.3):
            place = self.random.choice(sorted(commits := self.world.cluster.commits))
            commits[place] = Commit(self.random.randint(0, commits[place].offset), "")


def damage(path, rng):
    """Cut the file short, wipe a page, or change the text in it."""
    content, how = bytearray(path.read_bytes()), rng.randrange(3)
    at = rng.randrange(len(content) // 4096) * 4096
    if how == 0:
        del content[at + 100 :]
    elif how == 1:
        content[at : at + 4096] = rng.choice([bytes(4096), rng.randbytes(4096)])
    else:
        content = content.replace(b"Police", b"Polite")
    path.write_bytes(content)


def undisturbed(world):
    """One calm worker on the same input. That holds the forwards already, so this worker's go nowhere."""

    class Deaf(MemoryBroker):
        def send(self, topic, *rest, **more):
            if topic != NAMES.sentences:
                super().send(topic, *rest, **more)

    calm = World(world.cluster.partitions, **world.settings)
    for number in range(world.cluster.partitions):
        log, copy = (each.cluster.log(NAMES.sentences, number) for each in (world, calm))
        copy.records, copy.end = dict(log.records), log.end
    return calm.worker(Deaf(calm.cluster)).run().checkpoint()


def answers_by_origin(schedule):
    """The numbers of the sentences that no redelivery can repeat: as they were sent, and as answered."""
    sent, answered, seen = defaultdict(list), defaultdict(list), set()
    for event in schedule.events:
        if event["op"] == "score" and not {"id", "doc_id"} & event.keys():
            sent[event["topic"], schedule.origins[event["meta"]["n"]]].append(event["meta"]["n"])
    for output in schedule.world.outputs(NAMES.scores):
        if not (output["id"] or output["doc_id"] or output["score_id"] in seen):
            seen.add(output["score_id"])
            answered[output["topic"], schedule.origins[output["meta"]["n"]]].append(output["meta"]["n"])
    return sent, answered
