"""A worker whose recovery loses one topic of each partition. The fault suite must notice."""

from newsieve.cli.main import main
from newsieve.runtime.recovery.restoring import Restorer
from newsieve.state.store.histories import END

settle = Restorer.settle


def settle_too_little(restorer, blank, **options):
    journal = yield from settle(restorer, blank, **options)
    histories = journal.store.histories
    histories.remove((topic, 0, END) for topic in list(histories)[-1:])
    journal.checkpoint.topics = len(histories)  # or the worker itself would notice
    return journal


if __name__ == "__main__":
    Restorer.settle = settle_too_little
    main(["worker"])
