"""What can be found in a topic's entries: the sentences that a search reads, and the developments."""

from collections.abc import Iterable, Iterator

from newsieve.state.entries import Entry, ScoredRow, StoredDevelopment


def findable_texts(latest_first: Iterable[Entry]) -> Iterator[tuple[Entry, list[str]]]:
    """Each entry with its sentences that are neither evicted nor withdrawn. Boilerplate is left out."""
    dropped, floor = set[int](), 0
    for entry in latest_first:
        dropped.update(entry.drops or ())
        floor = max(floor, entry.floor)
        is_headed = entry.is_article and not entry.version  # a title is worth finding, whatever it seems
        yield (
            entry,
            [
                row.text
                for seq, row in enumerate(entry.rows, entry.seq)
                if seq >= floor
                and seq not in dropped
                and (not _is_boilerplate(row) or (is_headed and seq == entry.seq))
            ],
        )


def _is_boilerplate(row: object) -> bool:
    return isinstance(row, ScoredRow) and row.kind == "boilerplate"


def published_developments(entry: Entry) -> dict[int, StoredDevelopment]:
    """By the position of the row that holds each. Those that a retraction has withdrawn are left out."""
    rows = entry.scored_rows if not entry.merged_from else ()
    return {position: fired for position, row in enumerate(rows) if (fired := row.fired)}


def texts_of(development: StoredDevelopment) -> list[str]:
    """Those that a search reads. A sentence seldom names its whole story, as a headline does."""
    return [development.text, development.headline or ""]
