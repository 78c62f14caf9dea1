"""Faust without its Kafka transport, through its public interfaces. docs/architecture.md says why."""

import asyncio
from collections.abc import Iterator
from typing import Any, NoReturn

import faust
from faust.app.base import BootStrategy
from faust.stores import STORES
from faust.stores.base import Store

from newsieve.runtime.loop import Runtime
from newsieve.state.history import History
from newsieve.state.store.histories import Histories

STORES.aliases["journal"] = f"{__name__}:JournalStore"


def _read_only(*_: Any, **__: Any) -> NoReturn:
    raise TypeError("only the runtime changes the table; a stage returns its writes")


class JournalStore(Store[str, History]):
    """The table's store. Like Faust's own, it shows the partition of the events in hand."""

    __setitem__ = __delitem__ = apply_changelog_batch = reset_state = _read_only
    backup_partition = restore_backup = _read_only

    @property
    def histories(self) -> Histories:
        histories: Histories | None = (self.options or {})["runtime"].histories
        if histories is None:
            raise RuntimeError("the table can be read only while a batch is handled")
        return histories

    def __contains__(self, topic: object) -> bool:
        return topic in self.histories

    def __getitem__(self, topic: str) -> History:
        return self.histories[topic]

    def __iter__(self) -> Iterator[str]:
        return iter(self.histories)

    def __len__(self) -> int:
        return len(self.histories)


class _Table(faust.Table[str, History]):
    on_key_set = on_key_del = _read_only  # Faust's own would write to a changelog of its own


def table_of(runtime: Runtime) -> dict[str, Any]:
    """The arguments of an `app.Table` that holds this runtime's topics."""
    url = "journal://local"  # with no host, Faust would quietly take its own store
    return {"store": url, "options": {"runtime": runtime}}


class _Boot(BootStrategy):
    enable_kafka = False
    enable_web = False  # it would serve the table to anyone, on every interface


class App(faust.App):
    BootStrategy = _Boot

    def __init__(self, name: str) -> None:
        # With the usual prefix, Faust would obey a stray BROKER_URL or APP_DATADIR.
        super().__init__(name, loop=asyncio.get_running_loop(), env_prefix="NEWSIEVE_FAUST_", Table=_Table)

    async def on_first_start(self) -> None:
        """Faust would make folders of its own in the working directory."""

    async def on_started(self) -> None:
        self.flow_control.resume()  # Faust leaves this to the end of its first rebalance
        await super().on_started()
