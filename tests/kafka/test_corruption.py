"""Bytes that have changed on the broker's disk."""

import struct

import pytest

from newsieve.errors import BrokerError, ConfigurationError
from newsieve.kafka import reader
from newsieve.kafka.broker import KafkaBroker
from newsieve.kafka.corruption import Corruption, Skip
from newsieve.runtime.broker import Gap
from tests.rig.basics import newsieve, wait_for

IN_THE_RECORDS, IN_THE_OFFSET = 100, 6


def publish_batches(deployment, name, batches, codec="lz4"):
    producer = deployment.producer({"linger.ms": 1000, "compression.type": codec})
    deployment.publish([None], producer, name, partition=0)  # so that it is connected
    for batch in batches:
        deployment.publish(batch, producer, name, partition=0)


def flip(deployment, name, offset, at=IN_THE_RECORDS):
    """A byte of the batch that starts at this offset of partition 0. A second call mends it."""
    (path,) = deployment.kafka.folder.glob(f"data/{name}-0/*.log")
    content, start = path.read_bytes(), 0
    while (header := struct.unpack_from(">qi", content, start))[0] < offset:
        start += 12 + header[1]
    with path.open("r+b") as file:
        file.seek(start + at)
        file.write(bytes([content[start + at] ^ 0x55]))


@pytest.mark.parametrize(
    ("codec", "at"), [("lz4", IN_THE_RECORDS), ("none", IN_THE_RECORDS), ("none", IN_THE_OFFSET)]
)
def test_nothing_is_read_past_a_corrupt_batch_until_it_is_mended_or_given_up(
    deployment, monkeypatch, codec, at
):
    monkeypatch.setattr(reader, "_RETRY_SECONDS", 0.1)
    deployment.create_topic(name := deployment.names.sentences, 1)
    values = [b"record %d, with some words" % number for number in range(1, 31)]
    publish_batches(deployment, name, [values[:10], values[10:20], values[20:]], codec)
    flip(deployment, name, 11, at)

    def reading(corruption):
        broker = KafkaBroker({"bootstrap.servers": deployment.kafka.address}, "any", 10, 30, corruption)
        own, read = broker.reader(name), []
        own.start(0, 1)

        def until(is_done):
            wait_for(lambda: read.extend(own.fetch(0.05)) or is_done(read), "the reader")
            return [each if isinstance(each, Gap) else each.value for each in read]

        return broker, until

    last = 20 if at == IN_THE_RECORDS else 30  # with a wrong offset, the broker cannot find the next batch
    with pytest.raises(
        BrokerError, match=f"at offset 11 of partition 0; .*--skip-corrupt {name}:0:11-{last}$"
    ):
        reading(None)[1](lambda _: False)
    with pytest.raises(ConfigurationError, match="has none from 31 on"):
        reading(Corruption([Skip(name, 0, 11, 31)]))
    _, until = reading(Corruption([Skip(name, 0, 11, last)]))
    assert until(lambda read: len(read) > 40 - last) == [*values[:10], Gap(0, last, True), *values[last:]]
    broker, until = reading(Corruption(waits=True))
    assert until(lambda _: broker.corrupt) == values[:10]
    flip(deployment, name, 11, at)
    assert until(lambda read: len(read) >= 30) == values
    assert not broker.corrupt


def test_a_worker_holds_that_partition_alone_and_says_how_to_go_on(deployment):
    deployment.settings |= {"partitions": 2, "forward": False}
    deployment.create_topics()
    name, events = (
        deployment.names.sentences,
        [{"topic": "t", "text": f"Report {n} came in."} for n in range(9)],
    )
    publish_batches(deployment, name, [events[:3], events[3:6], events[6:]])
    flip(deployment, name, 4)
    worker = deployment.start_worker(stall_seconds=1).ready()
    worker.wait_for(lambda: worker.metric("newsieve_corrupt_partitions", input="sentences"), "the alert")
    assert f"--skip-corrupt {name}:0:4-6. That partition waits" in worker.log
    assert (
        "at offset 4 of partition 0" in newsieve("tail", "--intake-topic", name, **deployment.settings).stderr
    )
    deployment.publish([{"topic": "other", "text": "Report 9 came in."}], partition=1)
    worker.wait_for(lambda: worker.metric("newsieve_sentences_total") == 4, "the other partition")
    assert worker.get("/healthz")[0] == 200
    assert worker.stop() == 0

    worker = deployment.start_worker(skip_corrupt=f"{name}:0:4-6")
    deployment.drain()
    assert sorted(int(output["text"][7]) for output in deployment.outputs()) == [0, 1, 2, 6, 7, 8, 9]
    assert worker.metric("newsieve_lost_records_total") == 3
    assert f"skipped offsets 4 to 6 of partition 0 of {name}" in worker.log
