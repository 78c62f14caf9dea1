"""Records as bytes, against those that releases wrote."""

from datetime import UTC, datetime
from functools import cache

import numpy as np
import pytest
from msgspec.structs import replace

from newsieve import Scorer
from newsieve.errors import JournalError
from newsieve.state import formats
from newsieve.state.changelog import CHECKPOINT, ENTRY, MARKER, PROBE, assemble
from newsieve.state.entries import Erasure
from newsieve.state.retraction import redacted
from tests.rig.basics import ROOT
from tests.upgrades.record import load, load_changelog

RELEASES = sorted(path.name for path in (ROOT / "tests/upgrades").glob("[0-9]*"))


@cache
def values(release, file, *kinds):
    changelog = load_changelog(load(ROOT / "tests/upgrades" / release / f"{file}.json.gz"))
    found = [stored for stored in assemble(changelog) if stored.kind in kinds]
    assert found
    return found


def test_the_present_formats_are_written_byte_for_byte_as_they_were_released():
    """Or a worker of that release could not share a changelog with this one."""
    for _, _, _, value in values("0.5.0", "changelog", ENTRY, PROBE):
        assert formats.encode(formats.decode(value)) == value
    for _, _, _, value in values("0.5.0", "changelog", CHECKPOINT):
        assert formats.encode_checkpoint(formats.decode_checkpoint(value)) == value
    for _, _, _, value in values("0.5.0", "changelog", MARKER):
        assert formats.encode_marker(formats.decode_marker(value)) == value
    for _, _, name, value in values("0.5.0", "stories", ENTRY):
        if name.startswith("story-"):
            assert formats.encode_story(formats.decode_story(value)) == value
        else:
            assert formats.encode_placement(formats.decode_placement(value)) == value


@pytest.mark.parametrize("release", RELEASES)
def test_an_older_entry_loses_nothing_when_it_is_written_again(release):
    for _, _, _, value in values(release, "changelog", ENTRY):
        entry = formats.decode(value)
        assert formats.decode(written := formats.encode(entry)).rows == entry.rows
        assert written.startswith(b"[4,")
        assert written.partition(b"\n")[0][2:].startswith(value.partition(b"\n")[0][2:-1])


@pytest.mark.parametrize("release", RELEASES)
def test_a_retraction_makes_no_entry_of_any_format_longer(release):
    stored = {offset: value for offset, _, _, value in values(release, "changelog", ENTRY)}
    entries = [formats.decode(value) for value in stored.values()]
    quoted = sorted({row.closest.doc_id or "" for e in entries for row in e.scored_rows if row.closest})[1::2]
    retractions = [replace(entries[0], doc_id=name, erasure=Erasure()) for name in quoted]
    rewritten = dict(redacted(stored.items(), retractions))
    quoting = [at for at, value in rewritten.items() if formats.decode(value).op != "retracted"]
    assert quoting
    for offset in quoting:
        assert len(rewritten[offset]) < len(stored[offset])
        before, after = formats.decode(stored[offset]).rows, formats.decode(rewritten[offset]).rows
        assert after == [
            replace(row, closest=None, development=now.development)
            if row.closest and row.closest.doc_id in quoted
            else replace(row, development=now.development)
            for row, now in zip(before, after, strict=True)
        ]


def test_an_older_entry_that_was_retracted_has_the_present_number_and_its_own_length():
    value = b'[4,"retracted",false,"ab","",null,null,0,2,null,"en",null,"news@1",5,6,0,1,null,null]\n[""]'
    entry = formats.decode(value)
    assert (entry.seq, entry.source, entry.barred, [row.text for row in entry.rows]) == (6, None, (), [""])


@pytest.mark.parametrize("value", [b'[5,"score"]', b'[41,"score"]', b'["stories 3",0,0,0]'])
def test_a_later_format_is_refused(value):
    with pytest.raises(JournalError, match="run a newer newsieve"):
        formats.head_of(value)


def test_what_only_a_program_can_give_is_stored_as_it_would_be_sent():
    when = datetime(2026, 3, 1, tzinfo=UTC)
    event = {"topic": "t", "id": np.str_("a"), "text": np.str_("A dam held."), "meta": {"at": when}}
    scorer = Scorer()
    scorer.score_many([event])
    (again,) = scorer.score_many([event])
    assert (again.seq, again.text, again.meta) == (0, "A dam held.", {"at": "2026-03-01T00:00:00+00:00"})
