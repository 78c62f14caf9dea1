"""The one producer. A send that fails for good is an error, never a log line.

A failure cuts the sends short and leaves no gap, which a replay would fill out of order.
"""

from collections.abc import Callable
from threading import current_thread, main_thread
from time import monotonic
from typing import Any

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from newsieve.errors import BrokerError
from newsieve.kafka.config import SENDING, client
from newsieve.runtime.broker import Headers

_TUNING = {
    "compression.type": "lz4",
    "linger.ms": 20,  # `flush` does not wait for it
    "batch.size": 200_000,  # within the smallest message limit that a Kafka topic may have
    "queue.buffering.max.kbytes": 32 * 1024,
}
_CURES = {
    **dict.fromkeys(
        [KafkaError.UNSUPPORTED_COMPRESSION_TYPE, KafkaError.UNSUPPORTED_FOR_MESSAGE_FORMAT],
        "; if it takes no lz4, set NEWSIEVE_LIBRDKAFKA_COMPRESSION_TYPE=none",
    ),
    KafkaError.MSG_SIZE_TOO_LARGE: "; raise its max.message.bytes",
    KafkaError.TOPIC_AUTHORIZATION_FAILED: "; grant Write on it",
    KafkaError.CLUSTER_AUTHORIZATION_FAILED: "; grant Write on the Kafka topics",  # it has that on none
    **dict.fromkeys(
        [KafkaError._UNKNOWN_TOPIC, KafkaError._UNKNOWN_PARTITION, KafkaError.UNKNOWN_TOPIC_OR_PART],
        "; check that it still exists",
    ),
}


class Sender:
    def __init__(self, config: dict[str, Any], seconds: float) -> None:
        """`seconds` is how long a send is retried."""
        self._address, self._seconds = config["bootstrap.servers"], seconds
        self._failure: str | None = None
        self.waiting_since: float | None = None
        self._producer = client(Producer, _TUNING, config, SENDING, {"on_delivery": self._delivered})

    def send(
        self,
        topic: str,
        key: bytes | None,
        value: bytes | None,
        partition: int = -1,
        headers: Headers | None = None,
    ) -> None:
        """Blocks while the queue is full, so a slow broker holds up the caller and costs no memory."""
        started = 0.0
        while True:
            try:
                self._producer.produce(topic, value, key, partition, headers=headers)
                return
            except BufferError:
                self._wait(self._producer.poll, started := started or monotonic())
            except KafkaException as error:
                if error.args[0].code() == KafkaError._FATAL:
                    self.flush()  # raises the earlier failure that stopped the producer
                raise BrokerError(_explained(topic, error.args[0])) from None

    def flush(self) -> None:
        """Return once the broker has acknowledged everything that was sent."""
        started = monotonic()
        while self._wait(self._producer.flush, started):
            pass

    def _wait(self, serve: Callable[[float], int], started: float) -> int:
        if monotonic() - started > self._seconds:
            raise BrokerError(
                f"cannot send to Kafka at {self._address}: no acknowledgement within "
                f"{self._seconds:g} s; check the brokers and that the Kafka topics "
                "still exist, or raise NEWSIEVE_SEND_SECONDS"
            )
        self.waiting_since = started
        try:
            count = serve(0.2)
        except KafkaException as error:
            self._producer.flush(1)  # a delivery report may say it more plainly
            self._failure = self._failure or _explained("Kafka", error.args[0])
        except SystemError:
            if current_thread() is not main_thread():
                raise
            raise KeyboardInterrupt from None  # all that `flush` leaves of a Ctrl-C inside `_delivered`
        finally:
            self.waiting_since = None
        if self._failure:
            raise BrokerError(self._failure)
        return count

    def _delivered(self, error: KafkaError | None, message: Message) -> None:
        # Only a fatal error purges the queue, and `_wait` hears of that first.
        if error and not self._failure and error.code() != KafkaError._PURGE_QUEUE:
            self._failure = _explained(message.topic(), error)


def _explained(destination: str | None, error: KafkaError) -> str:
    return f"cannot send to {destination}: {error.str()}{_CURES.get(error.code(), '')}"
