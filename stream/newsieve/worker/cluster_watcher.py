"""Watching the cluster for what an operator may change under a running worker."""

import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

from confluent_kafka import KafkaError, KafkaException, TopicCollection
from confluent_kafka.admin import AdminClient, TopicDescription

from newsieve.errors import BrokerError, JournalError
from newsieve.kafka.admin.topic_configs import configs_of, replicas_of, weaknesses
from newsieve.runtime.broker import Broker
from newsieve.runtime.layout import IntakeLayout, Layout, is_same_topic, recreated, repartitioned
from newsieve.worker.metrics import Metrics
from newsieve.worker.peers import Peers

log = logging.getLogger(__name__)
_PATIENCE = 4.0
_ABSENCES = 3  # in a row, since one broker may be behind the others
_REPLICATION_SECONDS = 60.0


class ClusterWatcher:
    """Its calls block. A question with no answer is asked again at the next call."""

    def __init__(
        self,
        admin: AdminClient,
        broker: Broker,
        layouts: Sequence[Layout],
        intake: IntakeLayout | None,
        metrics: Metrics,
    ) -> None:
        """The novelty stage's layout comes first, and `broker` is in its group."""
        self._admin, self._broker, self._layouts, self._metrics = admin, broker, layouts, metrics
        self._intake = intake
        self._absences = Counter[str]()
        self._weaknesses: dict[str, list[str]] = {}  # by changelog
        self._replication_due: dict[str, float] = {}
        self._peers = Peers(layouts[0].scoring)

    def check_topics(self) -> None:
        """Raises if an input or a changelog is no longer the one that the worker started on."""
        self._admin.poll(0)  # or its errors would pile up
        if intake := self._intake:
            gone = f"{intake.topic} was deleted; once it is there again, workers read it from its start"
            if (found := self._describe(intake.topic, gone)) and not is_same_topic(
                str(found.topic_id), intake.topic_id
            ):
                raise JournalError(gone)
        for layout in self._layouts:
            if found := self._describe(layout.input, _deleted(layout.input, layout)):
                if not is_same_topic(str(found.topic_id), layout.input_id):
                    raise JournalError(recreated(layout))
                if len(found.partitions) > layout.partitions:
                    raise JournalError(repartitioned(layout.partitions, len(found.partitions)))
            if found := self._describe(layout.changelog, _deleted(layout.changelog, layout)):
                if not is_same_topic(str(found.topic_id), layout.changelog_id):
                    raise JournalError(_deleted(layout.changelog, layout))
                if monotonic() >= self._replication_due.get(layout.changelog, 0.0):
                    with suppress(KafkaException):
                        self._check_replication(found)
                        self._replication_due[layout.changelog] = monotonic() + _REPLICATION_SECONDS

    def check_peers(self) -> None:
        with suppress(BrokerError):  # the runtime reports those that matter
            commits = self._broker.committed(self._layouts[0].input, range(self._layouts[0].partitions))
            self._metrics.mismatched_partitions.set(self._peers.mismatches(commits, monotonic()))

    def _describe(self, name: str, if_gone: str) -> TopicDescription | None:
        try:
            asked = self._admin.describe_topics(TopicCollection([name]), request_timeout=_PATIENCE)
            found: TopicDescription = asked[name].result()
        except KafkaException as error:
            self._absences[name] += error.args[0].code() == KafkaError.UNKNOWN_TOPIC_OR_PART
            if self._absences[name] >= _ABSENCES:
                raise JournalError(if_gone) from None
            return None
        self._absences[name] = 0
        return found

    def _check_replication(self, changelog: TopicDescription) -> None:
        brokers = len(self._admin.describe_cluster(request_timeout=_PATIENCE).result().nodes)
        configs, _ = configs_of(self._admin, [changelog.name])
        found = weaknesses(replicas_of(changelog), brokers, configs.get(changelog.name, {}))
        for weakness in found:
            if weakness not in self._weaknesses.get(changelog.name, ()):
                log.warning("the changelog %s is weak, and could lose contexts: %s", changelog.name, weakness)
        self._weaknesses[changelog.name] = found
        self._metrics.weak_changelog.set(any(self._weaknesses.values()))


def _deleted(name: str, layout: Layout) -> str:
    if name == layout.input:
        return f"{name} was deleted; delete {layout.changelog} too, or use a new NEWSIEVE_NAMESPACE"
    return f"{name} was deleted; restore it, or start with --start-afresh to go on with empty topics"
