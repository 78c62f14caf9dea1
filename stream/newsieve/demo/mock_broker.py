"""librdkafka's mock cluster, for the demo only: it has no compaction, and a partition keeps just 5 MiB."""

from confluent_kafka import Producer

from newsieve.demo.room import MARK
from newsieve.runtime.layout import Layout, Names


class MockBroker:
    """Listens on loopback for as long as this object lives."""

    def __init__(self) -> None:
        self._owner = Producer({"test.mock.num.brokers": 1, "log_level": 0})
        (broker,) = self._owner.list_topics(timeout=10).brokers.values()
        self.address = f"{broker.host}:{broker.port}"

    def create_topics(self, names: Names) -> tuple[Layout, Layout]:
        """Each stage's layout. Asking creates a Kafka topic, with several partitions even for `articles`."""
        counts = {
            name: len(self._owner.list_topics(name, timeout=10).topics[name].partitions)
            for name in (*names.topics, *names.story_topics, MARK)
        }
        novelty = Layout(names, counts[names.sentences], "embedded", "embedded")
        return novelty, novelty._replace(partitions=counts[names.articles], onward=novelty)
