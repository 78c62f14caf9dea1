"""Erasing, exporting and copying one machine's state, whether or not `serve` is running on it."""

import shutil
from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from newsieve.contract.events import Event
from newsieve.errors import FolderInUseError, StoreError
from newsieve.operations.moving import renumbered
from newsieve.operations.saving import saving_export
from newsieve.runtime.orders import Orders
from newsieve.state.exports import Export, ExportedHistory
from newsieve.state.history import END
from newsieve.state.store.histories import Listing
from newsieve.state.store.local import LocalStore, holds_state, is_in_use


def erase(folder: Path, events: Sequence[Event], patience: float) -> list[dict[str, Any]]:
    """Whoever holds the folder carries it out, or else this does. With no `patience`, it does not wait."""
    with LocalStore.snapshot(folder):
        order = (orders := Orders(folder)).send(events)
    deadline = monotonic() + patience
    while True:
        if not is_in_use(folder):
            _carry_out(folder)
        if (receipts := orders.take_receipts(order)) is not None or not patience:
            return receipts or []
        if monotonic() > deadline:
            raise StoreError(
                f"no receipt within {patience:g} s from the process that holds {folder}. The order waits "
                "there, and will be carried out when `serve` gets to it, or the folder is next opened"
            )
        sleep(0.05)


def _carry_out(folder: Path) -> None:
    """Erasing judges nothing, so the model and the settings do not matter."""
    from newsieve.novelty.stage import NoveltyStage
    from newsieve.runtime.stored import StoredRuntime
    from newsieve.settings import ScoringSettings
    from newsieve.stories.stage import StoriesStage

    settings = ScoringSettings.model_construct()
    with suppress(FolderInUseError):
        StoredRuntime(
            NoveltyStage.from_settings(settings), StoriesStage.from_settings(settings), folder
        ).close()


def list_topics(folder: Path, prefix: str) -> list[str]:
    with LocalStore.snapshot(folder) as store:
        return [topic for topic, _ in store.topics.latest(Listing(prefix), END, END)]


def export_to(path: Path, folder: Path, partitions: int) -> Counter[str]:
    """Returns how many histories each stage has. An import into Kafka makes so many `partitions`."""
    with LocalStore.snapshot(folder) as store:
        stages = {"novelty": store.topics, "stories": store.stories}
        histories = (
            ExportedHistory(stage, name, list(held[name].items()))
            for stage, held in stages.items()
            for name in list(held)
        )
        with saving_export(path, "serve", partitions, lambda _: histories, store.about.times) as counts:
            return counts


def import_from(export: Export, folder: Path) -> None:
    """In one transaction, so that a failure leaves the folder empty."""
    with closing(store := LocalStore.open(folder)), store.guarded():
        if len(store.topics) or len(store.stories):
            raise StoreError(f"{folder} holds topics already; import into a new --state-dir")
        histories, ends = renumbered(export.histories, 1)
        for (stage, name, entries), _ in histories:
            held = store.topics if stage == "novelty" else store.stories
            held.put([(name, offset, value) for offset, value in entries])
        store.about.times |= export.times
        novelty = store.about.times["novelty"]
        novelty.end = max(novelty.end, ends[0])
        store.commit()


def back_up(folder: Path, copy: Path) -> None:
    if holds_state(copy):
        raise StoreError(f"{copy} holds state already; name a new folder")
    with LocalStore.snapshot(folder) as store:
        store.copy_to(copy)
    for bookmark in folder.glob("*.json"):  # those of `notify`
        shutil.copy(bookmark, copy)
