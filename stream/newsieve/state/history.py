"""A topic's entries as a stage sees them, and the changes that it may ask for."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, Protocol

END = 2**63 - 1  # past every offset


class History(Protocol):
    """A topic's encoded entries by input offset, the oldest first. A `dict` is one."""

    def __getitem__(self, offset: int, /) -> bytes: ...
    def __reversed__(self) -> Iterator[int]: ...
    def get(self, offset: int, /) -> bytes | None: ...
    def items(self) -> Iterable[tuple[int, bytes]]: ...


NO_HISTORY: History = dict[int, bytes]()


Action = Literal["append", "note", "erase", "rewrite"]


class Write(NamedTuple):
    """A change that a stage asks for.

    `append` adds an entry to a history, and then drops those below `keep`. `erase` drops a whole history.
    `rewrite` replaces an entry with what a retraction leaves of it.
    `note` changes none: it keeps a probe's answer for as long as a crash could repeat the question.
    """

    action: Action
    topic: str
    offset: int
    value: bytes = b""
    keep: int = 0
