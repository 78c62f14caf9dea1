"""The failures that newsieve explains in one line. Anything else is a bug."""

from typing import Literal

Reason = Literal["invalid-json", "invalid-event", "too-large", "undecodable"]


class NewsieveError(Exception):
    """Base of every error that newsieve raises on purpose."""


class EventError(NewsieveError, ValueError):
    """One event cannot be scored. It changed nothing, so carry on with the next."""

    def __init__(self, message: str, reason: Reason = "invalid-event") -> None:
        super().__init__(message)
        self.reason: Reason = reason


class NoRegistryError(EventError):
    """A record seems to name a schema, and no registry is set. One such may be junk; many are not."""


class ModelError(NewsieveError):
    """A model is missing, damaged, or does not fit this version of the code."""


class InputError(NewsieveError):
    """A file cannot be used as a whole."""


class QueryError(NewsieveError, ValueError):
    """A read has a cursor or another parameter that cannot be used."""


class UnknownTopicError(NewsieveError, LookupError):
    """A read names a topic that is not remembered."""


class UnknownSentenceError(NewsieveError, LookupError):
    """A read names a sentence that its topic has no event for."""


class UnavailableError(NewsieveError):
    """A read cannot be answered rightly just now. The same one may succeed later."""

    def __init__(self, reason: Literal["recovering", "owner-unreachable", "busy"], message: str) -> None:
        super().__init__(message)
        self.reason = reason


class ConfigurationError(NewsieveError, ValueError):
    """A setting or a Kafka topic is wrong. Retrying does not help."""


class MissingTopicError(ConfigurationError):
    """A Kafka topic is not there, or is hidden, and cannot be created."""


class BrokerError(NewsieveError):
    """Kafka could not be reached or refused a request."""


class BrokerAwayError(BrokerError):
    """Kafka did not answer in time. The same request may succeed later."""


class RegistryAwayError(NewsieveError):
    """The schema registry gave no answer, or refused this client. The record is not at fault."""


class StoreError(NewsieveError):
    """The state folder cannot be used: its disk is full, say."""


class FolderInUseError(StoreError):
    """Another process, or another `Scorer`, holds the state folder."""


class JournalError(NewsieveError):
    """Stored state cannot be read, or belongs to another input."""
