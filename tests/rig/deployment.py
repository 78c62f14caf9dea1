"""newsieve in a namespace of its own: worker processes, and what goes in and comes out."""

import re
import subprocess
import urllib.error
import urllib.request
import uuid
from contextlib import closing

import orjson
from confluent_kafka import (
    OFFSET_BEGINNING,
    Consumer,
    ConsumerGroupTopicPartitions,
    KafkaError,
    KafkaException,
    Producer,
    TopicPartition,
)
from confluent_kafka.admin import AlterConfigOpType, ConfigEntry, ConfigResource, NewTopic
from prometheus_client.parser import text_string_to_metric_families

from newsieve.kafka.admin.layouts import prepare
from newsieve.kafka.settings import KafkaSettings
from tests.rig.api import read_api
from tests.rig.basics import NEWSIEVE, environment, free_port, wait_for


class WorkerProcess:
    def __init__(self, folder, settings, command):
        """It runs in a new, empty folder."""
        self.folder = folder
        folder.mkdir()
        self.port = free_port()
        self.api = f"http://127.0.0.1:{settings.get('api_port')}"
        self._log = folder / "worker.log"
        with self._log.open("wb") as log:
            env = environment(**{"metrics_port": self.port, **settings})
            self.process = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)

    @property
    def log(self):
        return self._log.read_text()

    def get(self, route):
        """The status and body; status 0 if nothing listens."""
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{self.port}{route}", timeout=10) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()
        except OSError:
            return 0, ""

    def read(self, route, headers=None):
        return read_api(self.api, route, headers)

    def metric(self, name, **labels):
        """The sum of the matching samples."""
        families = list(text_string_to_metric_families(self.get("/metrics")[1]))
        samples = [sample for family in families for sample in family.samples]
        is_served = any(name == each.name for each in (*families, *samples))
        assert is_served or not families, f"no metric is named {name}"
        return sum(s.value for s in samples if s.name == name and labels.items() <= s.labels.items())

    def partitions(self):
        """Those whose lag it reports."""
        return set(map(int, re.findall(r'newsieve_lag_records{partition="(\d+)"', self.get("/metrics")[1])))

    def wait_for(self, condition, what, seconds=120):
        def checked():
            assert self.process.poll() is None, self.log
            return condition()

        return wait_for(checked, what, seconds)

    def ready(self):
        self.wait_for(lambda: self.get("/readyz")[0] == 200, "a ready worker", 400)
        return self

    def refusal(self, seconds=120):
        """The one line with which it exits."""
        assert self.process.wait(seconds) == 1, self.log
        assert "Traceback" not in self.log
        return self.log.splitlines()[-1]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.process.wait(60)


class Deployment:
    def __init__(self, kafka, folder, **settings):
        self.kafka, self.folder = kafka, folder
        self.settings = {
            "broker": kafka.address,
            "namespace": f"t{uuid.uuid4().hex[:8]}",
            "partitions": 4,
            "session_seconds": 3,
            **settings,
        }
        self._kafka_settings = KafkaSettings(
            **{k: v for k, v in self.settings.items() if k in KafkaSettings.model_fields}
        )
        self.names = self._kafka_settings.names
        self.workers = []

    def create_topics(self):
        """As a worker would."""
        return prepare(self.kafka.admin, self._kafka_settings)

    def create_topic(self, name, partitions=4, config=None, replicas=1):
        request = NewTopic(name, partitions, replicas, config=config or {})
        self.kafka.admin.create_topics([request])[name].result()
        wait_for(lambda: name in self.kafka.admin.list_topics(timeout=10).topics, name)

    def create_intake(self, partitions=5, **settings):
        """Another team's Kafka topic, which workers started from now on read."""
        self.intake = f"raw-{self.settings['namespace']}"
        self.create_topic(self.intake, partitions)
        self.settings |= {"intake_topic": self.intake, **settings}
        return self.intake

    def delete_topic(self, name):
        self.kafka.admin.delete_topics([name])[name].result()
        wait_for(lambda: name not in self.kafka.admin.list_topics(timeout=10).topics, "the deletion")

    def config(self, name):
        resource = ConfigResource("topic", name)
        entries = self.kafka.admin.describe_configs([resource])[resource].result()
        return {key: entry.value for key, entry in entries.items()}

    def ends(self, name):
        with self.consumer() as consumer:
            return [
                TopicPartition(name, at.partition, consumer.get_watermark_offsets(at, timeout=30)[1])
                for at in self.partitions(name)
            ]

    def move_group_to_the_end(self):
        self.move_group(self.names.group, self.ends(self.names.sentences))

    def move_group(self, group, offsets):
        """As an operator does, with the workers stopped."""
        request = ConsumerGroupTopicPartitions(group, offsets)
        moved = self.kafka.admin.alter_consumer_group_offsets([request])[group].result()
        assert not any(at.error for at in moved.topic_partitions)

    def configure(self, name, config):
        entries = [
            ConfigEntry(key, str(value), incremental_operation=AlterConfigOpType.SET)
            for key, value in config.items()
        ]
        resource = ConfigResource("topic", name, incremental_configs=entries)
        self.kafka.admin.incremental_alter_configs([resource])[resource].result()

    def start_worker(self, command=(*NEWSIEVE, "worker"), **settings):
        folder = self.folder / f"{self.settings['namespace']}-{len(self.workers)}"
        self.workers.append(WorkerProcess(folder, self.settings | settings, command))
        return self.workers[-1]

    def producer(self, config=None):
        usual = {"partitioner": "murmur2_random", "enable.idempotence": True, "log_level": 0}
        return Producer({"bootstrap.servers": self.kafka.address, **usual, **(config or {})})

    def publish(self, events, producer=None, to=None, **options):
        """Events are dicts, keyed by their topic, or raw values with no key."""
        producer = self.producer() if producer is None else producer
        failures = []
        for event in events:
            record = (orjson.dumps(event), event.get("topic")) if isinstance(event, dict) else (event, None)
            producer.produce(
                to or self.names.sentences,
                *record,
                on_delivery=lambda error, _: error and failures.append(error),
                **options,
            )
            while len(producer) > 50_000:
                producer.poll(0.05)
        assert producer.flush(120) == 0
        assert not failures

    def consumer(self, **config):
        usual = {
            "group.id": self.names.group,
            "enable.auto.commit": False,
            "fetch.wait.max.ms": 20,
            "log_level": 0,
        }
        return closing(Consumer({"bootstrap.servers": self.kafka.address, **usual, **config}))

    def partitions(self, name):
        numbers = self.kafka.admin.list_topics(timeout=30).topics[name].partitions
        return [TopicPartition(name, number, OFFSET_BEGINNING) for number in numbers]

    def records(self, name):
        """Everything that is on a Kafka topic now, without aborted records."""
        with self.consumer(**{"enable.partition.eof": True}) as consumer:
            consumer.assign(partitions := self.partitions(name))
            records, ended = [], set()

            def read():
                for message in consumer.consume(100_000, 0.05):
                    if not message.error():
                        records.append(message)
                    elif message.error().code() == KafkaError._PARTITION_EOF:
                        ended.add(message.partition())
                return len(ended) == len(partitions)

            wait_for(read, f"the end of {name}")
            return records

    def outputs(self, name=None):
        return [orjson.loads(record.value()) for record in self.records(name or self.names.scores)]

    def drain(self, seconds=180, articles=False):
        """Wait until every input, forwards included, is answered and committed."""
        if intake := self.settings.get("intake_topic"):
            self._drain(intake, f"{self.settings['namespace']}.newsieve-intake", seconds)
        if articles or intake:
            self._drain(self.names.articles, self.names.stories_group, seconds)
        self._drain(self.names.sentences, self.names.group, seconds)

    def _drain(self, name, group, seconds):
        with self.consumer(**{"group.id": group}) as consumer:

            def is_drained():
                try:
                    committed = consumer.committed(self.partitions(name), timeout=10)
                    return all(
                        max(at.offset, 0) == consumer.get_watermark_offsets(at, timeout=10)[1]
                        for at in committed
                    )
                except KafkaException:
                    return False

            running = [worker for worker in self.workers if worker.process.poll() is None]
            assert running, self.workers[-1].log
            running[-1].wait_for(is_drained, "the workers to catch up", seconds)

    def close(self):
        for worker in self.workers:
            worker.kill()
