"""Each release's state folder opens whole. If one of these fails, mend the code and not the fixture."""

import sqlite3
from base64 import b64decode
from contextlib import closing
from pathlib import Path

import pytest

from newsieve import Scorer, StoreError
from newsieve.state.store import local
from newsieve.state.store.local import FILE, LocalStore
from tests.upgrades.record import load
from tests.upgrades.test_stored import as_released

FIXTURES = sorted(Path(__file__).parent.glob("*/folder.json.gz"))


@pytest.fixture(params=FIXTURES, ids=lambda path: path.parent.name)
def stored(request):
    return load(request.param)


def unpacked(stored, folder):
    folder.mkdir()
    (folder / FILE).write_bytes(b64decode(stored["file"]))
    return folder


def test_its_cursors_and_its_index_still_answer(stored, machine):
    unpacked(stored, machine.state)
    serve, released = machine.start().ready(), stored["developments"]
    assert as_released(serve.developments()[0], released) == released
    assert as_released(serve.developments(stored["cursor"])[0], released[1:]) == released[1:] != []
    assert {q: [each["topic"] for each in serve.topics(q=q)] for q in stored["found"]} == stored["found"]


def test_it_goes_on_with_its_stories_and_knows_its_feeds(stored, tmp_path):
    with closing(LocalStore.open(folder := unpacked(stored, tmp_path / "state"))) as store:
        assert [[key.hex(), each.sentences] for key, each in store.polled.records().items()] == [
            stored["feed"]
        ]
    outputs = Scorer(state_dir=folder).score_many(stored["events"][50:] + stored["events"][:20])
    placed = [[(e["topic"], e["seq"], e["score_id"]) for e in each] for each in (outputs, stored["outputs"])]
    assert placed[0] == placed[1]


def test_a_changed_schema_has_a_new_format(tmp_path):
    def described(folder):
        with closing(sqlite3.connect(folder / FILE)) as db:
            own = db.execute("SELECT sql FROM sqlite_master WHERE name NOT GLOB '*_words_*' ORDER BY name")
            return db.execute("PRAGMA user_version").fetchone()[0], [str(sql).split() for (sql,) in own]

    LocalStore.open(tmp_path / "new").close()
    released = [described(unpacked(load(path), tmp_path / path.parent.name)) for path in FIXTURES]
    assert described(tmp_path / "new") in released, "raise FORMAT, add a migration, and record a fixture"


def test_an_older_format_is_migrated_and_a_newer_one_refused(stored, tmp_path, monkeypatch):
    folder, present = unpacked(stored, tmp_path / "state"), local.FORMAT
    monkeypatch.setattr(local, "FORMAT", present + 1)
    monkeypatch.setitem(local._MIGRATIONS, present, "CREATE TABLE later (x)")
    for _ in range(2):
        LocalStore.open(folder).close()
    monkeypatch.undo()
    with pytest.raises(StoreError, match="run a newer newsieve"):
        LocalStore.open(folder)
