"""Where a partition stands in Kafka, and whether its journal, its input and the group still agree."""

import logging
from collections.abc import Callable, Collection
from typing import Literal, NamedTuple

from newsieve.errors import JournalError
from newsieve.runtime.broker import Broker, Commit
from newsieve.runtime.layout import Layout, Policy, is_same_topic, noted_count, recreated, repartitioned
from newsieve.state.checkpoints import Checkpoint
from newsieve.state.journal import Journal

log = logging.getLogger(__name__)
Notice = Literal["fresh start", "overruled offset"]


class PartitionOffsets(NamedTuple):
    """As of the start of a recovery."""

    number: int
    layout: Layout
    may_start_afresh: bool
    changelog_end: int
    input_end: int
    commit: Commit | None
    blank: Checkpoint  # for a journal that has none

    def reconcile(self, journal: Journal, notice: Callable[[Notice], None]) -> int:
        """Returns the first offset to read, or refuses a journal that would give wrong scores."""
        layout, commit, checkpoint = self.layout, self.commit, journal.checkpoint
        if checkpoint.partitions != layout.partitions:
            raise JournalError(repartitioned(checkpoint.partitions, layout.partitions))
        if not is_same_topic(checkpoint.input_id, layout.input_id) or checkpoint.position > self.input_end:
            raise JournalError(recreated(layout))
        if layout.has_input_id:
            checkpoint.input_id = layout.input_id
        if (lost := checkpoint.topics - journal.store.topics) > 0:
            said = (
                f"the changelog has lost {lost} of the {checkpoint.topics} topics of partition {self.number}"
            )
            if not self.may_start_afresh:
                raise JournalError(f"{said}; restore it, or start with --start-afresh to go on without them")
            notice("fresh start")
            log.warning("%s, which start afresh", said)
        if not commit:
            return checkpoint.position
        if checkpoint is self.blank and commit.offset:
            self.check_may_be_new()
            notice("fresh start")
            log.warning(
                "partition %d starts afresh at offset %d: its topics know nothing from before",
                self.number,
                checkpoint.position,
            )
        elif commit.offset > checkpoint.position:
            notice("overruled offset")
            log.warning(
                "the consumer group is at offset %d of partition %d and its checkpoint at %d. The checkpoint "
                "decides, so the worker goes back %d records",
                *(commit.offset, self.number, checkpoint.position, commit.offset - checkpoint.position),
            )
        return min(commit.offset, checkpoint.position)

    def check_may_be_new(self) -> None:
        """Only a worker notes its commits. An operator may set the group, to choose where to begin."""
        offset, note = self.commit or (0, "")
        if offset and note.startswith(str(self.layout.partitions)) and not self.may_start_afresh:
            raise JournalError(
                f"workers have scored partition {self.number} up to offset {offset}, but "
                f"{self.layout.changelog} has nothing of it, as if it had been deleted. Going on would "
                "pass old news as new; restore it, or start with --start-afresh to go on with empty topics"
            )


def fetch_offsets(
    broker: Broker, layout: Layout, policy: Policy, numbers: Collection[int], now: int
) -> list[PartitionOffsets]:
    commits = broker.committed(layout.input, range(layout.partitions))
    # Commits note the count too, for a worker whose partitions are all new and so have no journal.
    notes = () if policy.start_afresh else (commit.note for commit in commits.values())
    counts = {layout.partitions, *filter(None, map(noted_count, notes))}
    count = broker.partition_count(layout.input)
    if other_counts := counts - {count}:
        raise JournalError(repartitioned(min(other_counts), count))
    broker.flush()  # this worker's own deletions count towards the end
    changelog_ends = broker.ends(layout.changelog, numbers)
    starts, ends = broker.starts(layout.input, numbers), broker.ends(layout.input, numbers)
    # Publishers' clocks start at the journal's birth, so a backfill from the past does not move them.
    clock = now if policy.trust_publisher_time else 0
    found = []
    for number in numbers:
        commit = commits[number] if number in commits and commits[number].offset <= ends[number] else None
        position = max(starts[number], commit.offset if commit else 0)
        blank = Checkpoint(
            partitions=layout.partitions,
            input_id=layout.input_id,
            position=position,
            clock=clock,
            first_clock=clock,
        )
        if position:  # it begins part-way
            blank.heard_since_loss = []
        found.append(
            PartitionOffsets(
                number=number,
                layout=layout,
                may_start_afresh=policy.start_afresh,
                changelog_end=changelog_ends[number],
                input_end=ends[number],
                commit=commit,
                blank=blank,
            )
        )
        if not changelog_ends[number]:  # now, since a recovery would wipe the store
            found[-1].check_may_be_new()
    return found
