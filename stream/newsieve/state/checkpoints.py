"""The journal's own records, which are the same for both stages."""

from typing import Final, Literal

from msgspec import Struct, field

FORMAT: Final = 1
FIRST_OUTSIDE_ORIGIN = 100_000_000  # those below it are the input's own partitions
ErasureCause = Literal["forget", "expiry"]


class Checkpoint(Struct, kw_only=True):
    """Says that every event below `position` is journalled and answered, and holds what no entry does."""

    partitions: int
    input_id: str
    position: int = 0
    clock: int = 0  # milliseconds; 0 until a timestamp could be trusted
    first_clock: int = 0
    last_timestamp: int = 0
    origins: dict[str, int] = field(default_factory=dict)  # the last forward taken from each partition
    heard_since_loss: list[str] | None = None  # those origins, once any input has been lost
    topics: int = 0  # so that a changelog which has lost whole topics shows; 0 if it was not counted
    base: int = 0  # added to the input's offsets to give the journal's; imported entries lie below it


class Marker(Struct, array_like=True, tag=FORMAT):
    """Retires a topic's entries below its own offset."""

    cause: ErasureCause
    time: int  # milliseconds
