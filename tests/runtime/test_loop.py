"""Batches and rebalances, on the in-memory broker."""

import tracemalloc
from itertools import count

from newsieve import Scorer
from newsieve.compiled.functions import load_compiled
from newsieve.runtime.forwarding import home_partition
from newsieve.runtime.memory_broker import MemoryBroker
from tests.rig.simulation import NAMES, World
from tests.rig.streams import distinct, mixed_stream

TOPIC_ON = {home_partition(topic, 2): topic for topic in "abcdef"}


def ticking(world, seconds):
    """A clock that moves whenever it is read."""
    return (world.seconds + tick * seconds for tick in count()).__next__


def test_a_slow_batch_is_cut_short_and_the_rest_comes_again():
    events = mixed_stream(0, 100)
    world = World().publish(events)
    worker = world.worker(clock=ticking(world, 0.09))
    while not worker.poll():
        pass
    worker.handle()
    assert 0 < worker.runtime.owned.ready[0].acknowledged < 20
    worker.run()
    assert distinct(world.outputs()) == distinct(Scorer().score_many(events, documents=True))


def test_a_batch_holds_only_a_few_long_articles_and_their_outputs_do_not_pile_up():
    article = {"topic": "a", "body": "Go on. " * 2000, "meta": {"padding": "x" * 16_000}}
    worker, sent = World().publish([article] * 10).worker(), []
    load_compiled()
    assert len(worker.poll()[0]) == 2
    worker.broker.send = lambda topic, key, value, *_: sent.append(len(value))
    tracemalloc.start()
    worker.handle()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < sum(sent) / 3


def test_a_partition_that_stays_keeps_scoring_while_another_is_recovered():
    world = World(2).publish([{"topic": TOPIC_ON[1], "text": f"Gauge {n} rose."} for n in range(300)])
    leaving = world.worker().run()
    staying = world.worker(MemoryBroker(world.cluster, lambda: 10), ticking(world, 0.02))
    world.cluster.members.insert(0, staying.broker)
    leaving.poll()
    leaving.stop()
    world.cluster.members.append(away := MemoryBroker(world.cluster))  # keeps a share free for now
    staying.run()
    assert list(staying.runtime.owned.ready) == [0]

    world.cluster.expel(away)
    world.publish([{"topic": TOPIC_ON[0], "text": "Twelve people died."}]).discard_outputs()
    staying.poll()
    staying.handle()
    assert staying.runtime.owned.is_recovering
    assert not staying.runtime.owned.is_ready
    assert [output["topic"] for output in world.outputs()] == [TOPIC_ON[0]]
    assert staying.run().runtime.owned.is_ready


def test_a_partition_that_is_given_up_leaves_memory_and_repeats_nothing():
    world = World(2).publish([{"topic": topic, "text": "Twelve people died."} for topic in TOPIC_ON.values()])
    first, second = world.worker().run(), world.worker()
    assert len(first.stage.cache) == 2
    for worker in (second, first, second):
        worker.run()
    assert (len(first.stage.cache), second.store(1).topics, len(world.outputs())) == (1, 1, 2)


def test_a_new_member_with_no_partition_is_ready_only_once_none_is_coming():
    world = World()
    world.worker().run()
    spare = world.worker().run()
    assert not spare.runtime.owned.is_ready
    world.seconds += 3
    assert spare.run().runtime.owned.is_ready


def test_without_forwarding_each_partition_has_its_own_context_for_a_topic():
    world = World(2, forward=False)
    for partition in (0, 1, 1):
        world.publish([{"topic": "a", "text": "Twelve people died."}], partition=partition)
    world.worker().run()
    assert sorted(output["seq"] for output in world.outputs()) == [0, 0, 1]


def test_a_topics_first_output_goes_ahead_unless_one_was_acknowledged_in_the_last_minute():
    world, rounds = World(), []
    worker = world.worker().run()
    flush = worker.broker.flush

    def counted():
        rounds.append(sum(record.topic == NAMES.scores for record in worker.broker.unsent))
        flush()

    worker.broker.flush = counted
    for seconds in (0, 59, 2):
        world.seconds += seconds
        world.publish([{"topic": "a", "text": "Twelve people died."}] * 3)
        worker.run()
    assert [count for count in rounds if count] == [1, 2, 3, 1, 2]
