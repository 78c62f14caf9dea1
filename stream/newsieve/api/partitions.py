"""What the API needs of whatever holds the topics: a worker among others, or `serve` alone."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from newsieve.errors import UnavailableError
from newsieve.state.store.catalogue import Catalogue


class Partitions(Protocol):
    """Those of this process. Use them on its runtime's thread."""

    def reading(self, number: int, recovery: int | None = None) -> AbstractContextManager[Catalogue]:
        """Raises `UnavailableError` unless it is ready, and has not been recovered again."""

    def recovery_of(self, number: int) -> int: ...


class Relayed(NamedTuple):
    status: int
    body: bytes


class Peers(Protocol):
    """Who has which partition."""

    deployment: str  # no other has the same
    partitions: int

    def homes(self, topic: str) -> Sequence[int]:
        """The partitions that may have it."""

    def own(self) -> Sequence[int]: ...

    async def ask(self, path: str, numbers: Sequence[int]) -> list[Relayed | UnavailableError]:
        """What each of their owners replies. `path` is percent-encoded, with its query."""


class Alone:
    """The `Peers` of `serve`, which has one partition."""

    PREFIX = "serve folder "
    partitions = 1

    def __init__(self, folder_id: str) -> None:
        self.deployment = self.PREFIX + folder_id

    def homes(self, topic: str) -> Sequence[int]:
        return [0]

    def own(self) -> Sequence[int]:
        return [0]

    async def ask(self, path: str, numbers: Sequence[int]) -> list[Relayed | UnavailableError]:
        return []
