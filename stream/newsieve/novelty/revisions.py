"""An article that comes again with other text: what it keeps of its last version, and what it drops."""

from collections.abc import Sequence
from typing import NamedTuple

from newsieve.contract.times import is_before
from newsieve.novelty.citations import Citations
from newsieve.novelty.topic import Topic, identity, version_name
from newsieve.state.entries import Entry, Row


class Revision(NamedTuple):
    fresh: list[int]  # the places of the sentences to judge and store
    time: str | int | float | None  # when they were written, if the event says


def revise(topic: Topic, entry: Entry, citations: Citations) -> Revision | None:
    """Leave in a new entry only the rows that the topic lacks, and note the rest. None if it is the first."""
    if not (name := version_name(entry)) or not (offsets := topic.versions.get(name)):
        return None
    versions = [topic.entry_at(offset) for offset in offsets]
    held = [seq for each in versions for seq in each.seqs() if seq >= topic.floor]
    stored: dict[str, int] = {}
    for seq in held if entry.is_article else ():
        if (cited := citations.cite(topic, entry, seq)) and (cited.entry.is_scored or not entry.is_scored):
            stored.setdefault(cited.row.text, seq)
    texts = [row.text for row in entry.rows]
    fresh = [place for place, text in enumerate(texts) if text not in stored]
    own = dict(zip(fresh, range(entry.seq, entry.seq + len(fresh)), strict=True))
    seqs = [own[place] if place in own else stored[text] for place, text in enumerate(texts)]
    entry.rows = [Row(texts[place]) for place in fresh]
    entry.version = _runs(seqs) if len(fresh) < len(texts) else ()
    if is_before(time := entry.published, versions[-1].published):  # from a stale cache: the later one stands
        entry.drops = list(own.values())
        entry.is_stale = True
    else:
        entry.drops = sorted(set(held) - set(seqs))
    # Feeds keep an article's first time as it is revised.
    return Revision(fresh, None if time == versions[0].published and not entry.is_stale else time)


def _runs(seqs: list[int]) -> list[tuple[int, int]]:
    runs: list[tuple[int, int]] = []
    for seq in seqs:
        if runs and sum(runs[-1]) == seq:
            runs[-1] = runs[-1][0], runs[-1][1] + 1
        else:
            runs.append((seq, 1))
    return runs


def replaced_sentence(topic: Topic, entry: Entry) -> Sequence[int]:
    """The seq of the sentence whose `id`, or place in its article, a sentence event takes."""
    if entry.id is None and entry.index is None:
        return ()
    offset = topic.identities.get(identity(entry) or "")
    return () if offset is None or (earlier := topic.entry_at(offset)).is_article else [earlier.seq]
