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
from newsieve.state.entries import Erasure, Reading
from newsieve.state.outputs import developments, sentence_scores
from newsieve.state.retraction import redacted
from tests.rig.basics import ROOT
from tests.upgrades.record import load, load_changelog

RELEASES = sorted(path.parent.name for path in (ROOT / "tests/upgrades").glob("*/changelog.json.gz"))
PRESENT = b"[7,"
HEAD = (
    b'"score",false,"ab","",null,"post",0,2,null,"en",null,"m@1",5,6,0,1,null,null,null,null,0,null,null,[]]'
)


@cache
def values(release, file, *kinds):
    changelog = load_changelog(load(ROOT / "tests/upgrades" / release / f"{file}.json.gz"))
    found = [stored for stored in assemble(changelog) if stored.kind in kinds]
    assert found
    return found


def test_the_present_formats_are_written_byte_for_byte_as_they_were_released():
    """Or a worker of that release could not share a changelog with this one."""
    for _, _, _, value in values(RELEASES[-1], "changelog", ENTRY, PROBE):
        assert formats.encode(formats.decode(value)) == value or not value.startswith(PRESENT)
    for _, _, _, value in values("0.5.0", "changelog", CHECKPOINT):
        assert formats.encode_checkpoint(formats.decode_checkpoint(value)) == value
    for _, _, _, value in values("0.5.0", "changelog", MARKER):
        assert formats.encode_marker(formats.decode_marker(value)) == value
    for _, _, name, value in values(RELEASES[-1], "stories", ENTRY):
        if name.startswith("story-"):
            assert formats.encode_story(formats.decode_story(value)) == value
        elif name.startswith("source-"):
            assert formats.encode_source(formats.decode_source(value)) == value
        else:
            assert formats.encode_placement(formats.decode_placement(value)) == value


@pytest.mark.parametrize("release", RELEASES)
def test_an_older_entry_loses_nothing_when_it_is_written_again(release):
    for _, _, _, value in values(release, "changelog", ENTRY):
        entry = formats.decode(value)
        again = formats.decode(written := formats.encode(entry))
        assert (sentence_scores("t", again), developments("t", again)) == (
            sentence_scores("t", entry),
            developments("t", entry),
        )
        assert formats.encode(again) == written
        assert written.startswith(PRESENT)
        assert replace(again, rows=[], barred=(), version=()) == replace(
            entry, rows=[], barred=(), version=()
        )


def test_a_row_of_format_5_has_its_fields_in_this_order():
    row = (
        b'["31 died.",0.9,true,["31"],null,null,"update",[["12","31","dead"]],"cd0000",null,'
        b'0.75,0.5,["cd0000","wire","12 died.","Wire","https://wire.example"]]'
    )
    entry = formats.decode(value := b"[5," + HEAD + b"\n" + row)
    assert formats.cut_down(value, entry, [0]) == value
    assert entry.rows[0].readings == [Reading("ab0000.0", 1, "cd0000", "31", "dead")]
    (score,) = sentence_scores("t", entry)
    assert (score.importance, score.standalone) == (0.75, 0.5)
    assert score.changes == [{"from": "12", "to": "31", "counts": "dead"}]
    cited = {"score_id": "cd0000", "doc_id": "wire", "text": "12 died."}
    assert score.revises == cited | {"source": "Wire", "url": "https://wire.example"}


def test_a_row_of_format_4_opens_with_nulls_and_its_changes_stay_pairs():
    row = (
        b'["31 died.",0.9,true,[],%s,null,"update",[["12","31"]],null,'
        b'["31 died.","post",null,null,"update",[["12","31"]],["post"],null,null]]'
    )
    start = b"[4," + HEAD + b"\n"
    entry = formats.decode(value := start + row % b'["cd0000","wire","Some died.",0.5,null,null]')
    (score,), (fired,) = sentence_scores("t", entry), developments("t", entry)
    assert (score.importance, score.standalone, score.revises) == (None, None, None)
    assert score.changes == fired.changes == [{"from": "12", "to": "31", "counts": None}]
    retraction = replace(entry, doc_id="wire", erasure=Erasure())
    assert list(redacted([(0, value)], [retraction])) == [(0, start + row % b"null")]


@pytest.mark.parametrize("release", RELEASES)
def test_a_row_is_put_back_as_its_release_wrote_it(release):
    for _, _, _, value in values(release, "changelog", ENTRY, PROBE):
        entry = formats.decode(value)
        written = formats.cut_down(value, entry, range(len(entry.scored_rows)))
        assert written == (PRESENT + value[3:] if value.startswith(b"[6,") else value)  # they share a layout


@pytest.mark.parametrize("release", RELEASES)
def test_a_retraction_makes_no_entry_of_any_format_longer(release):
    stored = {offset: value for offset, _, _, value in values(release, "changelog", ENTRY)}
    entries = [formats.decode(value) for value in stored.values()]
    quoted = sorted({row.closest.doc_id or "" for e in entries for row in e.scored_rows if row.closest})[1::2]
    retractions = [replace(entries[0], doc_id=name, erasure=Erasure()) for name in quoted]
    rewritten = dict(redacted(stored.items(), retractions))
    quoting = [at for at, value in rewritten.items() if formats.decode(value).op != "retracted"]
    assert quoting

    def kept(cited):
        return None if cited and cited.doc_id in quoted else cited

    for offset in quoting:
        assert len(rewritten[offset]) < len(stored[offset])
        before, after = formats.decode(stored[offset]).rows, formats.decode(rewritten[offset]).rows
        assert after == [
            replace(row, closest=kept(row.closest), revises=kept(row.revises), development=now.development)
            for row, now in zip(before, after, strict=True)
        ]


def test_an_older_entry_that_was_retracted_has_the_present_number_and_its_own_length():
    value = b'[4,"retracted",false,"ab","",null,null,0,2,null,"en",null,"news@1",5,6,0,1,null,null]\n[""]'
    entry = formats.decode(value)
    assert (entry.seq, entry.source, entry.barred, [row.text for row in entry.rows]) == (6, None, (), [""])


@pytest.mark.parametrize("value", [b'[8,"score"]', b'[61,"score"]', b'["stories 4",0,0,0]'])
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
