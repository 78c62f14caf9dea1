"""Moving a stopped deployment's state to a namespace with any number of partitions.

The new input starts at offset 0. So the entries go below a `base`, which the new journal adds to its offsets.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing

from msgspec.structs import replace

from newsieve.errors import JournalError
from newsieve.queries.steps import finish
from newsieve.runtime.broker import Broker
from newsieve.runtime.forwarding import home_partition
from newsieve.runtime.layout import Layout, Policy
from newsieve.runtime.recovery.offsets import fetch_offsets
from newsieve.runtime.recovery.snapshots import Snapshots
from newsieve.state.changelog import ENTRY, Stored, stored_checkpoint
from newsieve.state.checkpoints import Checkpoint
from newsieve.state.exports import ExportedHistory, StageClocks
from newsieve.state.formats import decode, decode_head, encode
from newsieve.state.store.folder import StateFolder

_AS_IT_IS = Policy("en", 0, trust_publisher_time=False, forward=True)


def stage_of(layout: Layout) -> str:
    return "stories" if layout.onward else "novelty"


def export_stage(
    broker: Broker, layout: Layout, folder: StateFolder, times: StageClocks
) -> Iterator[ExportedHistory]:
    """It refuses a partition with events that are not yet answered. `times` is complete at the end."""
    snapshots, seen = Snapshots(broker, layout), set[str]()
    for offsets in fetch_offsets(broker, layout, _AS_IT_IS, range(layout.partitions), 0):
        with closing(folder.store(offsets.number)) as store:
            journal = finish(snapshots.read(offsets, store))
            offsets.reconcile(journal, lambda _: None)
            if waiting := offsets.input_end - journal.checkpoint.position:
                raise JournalError(
                    f"{layout.input} is not drained: {waiting:,} of partition {offsets.number}'s records "
                    "wait. Stop the publishers, run a worker until its lag is 0, and then stop it"
                )
            times.include(journal.checkpoint)
            with store.guarded():
                for name in list(store.histories):
                    if name in seen:
                        raise JournalError(
                            f"the topic {name[:80]!r} has a context on two partitions, as --no-forward "
                            "allows; `forget` it on one of them"
                        )
                    seen.add(name)
                    yield ExportedHistory(stage_of(layout), name, list(store.histories[name].items()))


def check_unused(broker: Broker, layout: Layout) -> None:
    numbers = range(layout.partitions)
    if any(commit.offset for commit in broker.committed(layout.input, numbers).values()):
        raise JournalError(f"workers have already read {layout.input}; import into a new --namespace")
    if any(broker.ends(layout.changelog, numbers).values()):
        raise JournalError(
            f"{layout.changelog} is not empty: a worker or an import has run here. Import into a new "
            "--namespace, or stop any workers and delete both changelogs"
        )


def import_state(
    broker: Broker,
    layouts: Mapping[str, Layout],
    histories: Callable[[], Iterable[ExportedHistory]],
    times: Mapping[str, StageClocks],
) -> None:
    """The checkpoints go last, so no worker starts on half an import."""
    placed, ends = renumbered(histories, layouts["novelty"].partitions)
    counts = Counter[tuple[str, int]]()
    for (stage, name, entries), number in placed:
        layout = layouts[stage]
        counts[stage, number] += 1
        for offset, value in entries:
            _send(broker, layout, number, Stored(offset, ENTRY, name, value))
    broker.flush()
    for stage, time in times.items():
        layout = layouts[stage]
        base = max(time.end, 0 if layout.onward else max(ends.values(), default=0))
        for number, start in broker.starts(layout.input, range(layout.partitions)).items():
            checkpoint = Checkpoint(
                partitions=layout.partitions,
                input_id=layout.input_id,
                position=start,
                clock=time.clock,
                first_clock=time.first_clock,
                last_timestamp=time.last_timestamp,
                origins=time.origins,
                topics=counts[stage, number],
                base=base,
            )
            _send(broker, layout, number, stored_checkpoint(checkpoint))
    broker.flush()


def renumbered(
    histories: Callable[[], Iterable[ExportedHistory]], partitions: int
) -> tuple[Iterator[tuple[ExportedHistory, int]], Counter[int]]:
    """Each history with its new offsets and partition, and each partition's end. It reads them twice."""
    firsts, ends = _places(histories(), partitions)

    def placed(held: ExportedHistory) -> tuple[ExportedHistory, int]:
        if held.stage != "novelty":
            return held, 0
        first = firsts[held.name]
        values = (encode(replace(decode(value), keep=first)) for _, value in held.entries)
        return held._replace(entries=list(enumerate(values, first))), home_partition(held.name, partitions)

    return map(placed, histories()), ends


def _places(histories: Iterable[ExportedHistory], partitions: int) -> tuple[dict[str, int], Counter[int]]:
    """Each topic's first offset, and each partition's end. Expiry and the listing go by offsets' order."""
    sizes = []
    for stage, name, entries in histories:
        if stage == "novelty":
            offset, last = entries[-1][0], decode_head(entries[-1][1])
            sizes.append((last.clock, last.active_at, offset, name, len(entries)))
    firsts, ends = {}, Counter[int]()
    for *_, name, size in sorted(sizes):
        firsts[name] = ends[home := home_partition(name, partitions)]
        ends[home] += size
    return firsts, ends


def _send(broker: Broker, layout: Layout, number: int, stored: Stored) -> None:
    for key, value in stored.pieces():
        broker.send(layout.changelog, key, value, number)
