"""One machine's state folder, as `Scorer` and the commands use it."""

import gc
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from newsieve import Scorer, StoreError, UnknownTopicError
from newsieve.contract.events import parse_event
from newsieve.novelty.stage import NoveltyStage
from newsieve.operations import folders
from newsieve.runtime.orders import Orders
from newsieve.runtime.stored import StoredRuntime
from newsieve.state.exports import Export
from newsieve.state.store.local import FILE, LocalStore
from newsieve.stories.stage import StoriesStage
from tests.novelty.test_developments import CAPTAIN, TWELVE
from tests.rig.basics import NEWSIEVE, json_lines, newsieve, write_events
from tests.rig.simulation import assigner_named, model_named
from tests.rig.streams import article_stream, developing_stream, mixed_stream

EVERY = {"documents": True, "stories": True}


def runtime_on(folder, clock, topic_sentences=40):
    novelty = NoveltyStage(model_named("default"), 0.5, topic_sentences, 64)
    return StoredRuntime(novelty, StoriesStage(assigner_named("default"), 0.5), folder, clock)


def bytes_in(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


@pytest.mark.parametrize(
    "events",
    [mixed_stream(1, 300, retractions=0.03), article_stream(1, 150, 0.04), developing_stream(2, 150)],
    ids=["mixed", "articles", "developing"],
)
def test_scorers_that_take_turns_on_a_folder_equal_one_in_memory(events, tmp_path):
    outputs, whole = [], Scorer(topic_sentences=30)
    for start in range(0, len(events), 40):
        with Scorer(topic_sentences=30, state_dir=tmp_path) as scorer:
            outputs += scorer.score_many(events[start : start + 40], **EVERY)
    assert outputs == whole.score_many(events, **EVERY)
    topic = outputs[-1].topic
    assert Scorer(state_dir=tmp_path).catch_up(topic, words=60) == whole.catch_up(topic, words=60)


def test_a_call_that_fails_part_way_is_not_remembered(tmp_path, monkeypatch):
    events, scorer = article_stream(2, 60), Scorer(state_dir=tmp_path)
    outputs = scorer.score_many(events[:30], **EVERY)
    with monkeypatch.context() as patch:
        patch.setattr(LocalStore, "commit", lambda _: (_ for _ in ()).throw(KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            scorer.score_many(events[30:])
    with ThreadPoolExecutor() as other_thread:
        outputs += other_thread.submit(scorer.score_many, events[30:], **EVERY).result()
    assert outputs == Scorer().score_many(events, **EVERY)


def test_one_scorer_has_the_folder_until_it_is_closed_or_dropped(tmp_path):
    first = Scorer(state_dir=tmp_path)
    first.score("ferry", TWELVE)
    with pytest.raises(StoreError, match="in use by another"):
        Scorer(state_dir=tmp_path)
    first.close()
    with pytest.raises(StoreError, match="has been closed"):
        first.score("ferry", TWELVE)
    gc.disable()
    try:
        assert [Scorer(state_dir=tmp_path).score("ferry", CAPTAIN).novel for _ in range(2)] == [True, False]
    finally:
        gc.enable()


def test_erased_text_has_left_the_folder_when_the_call_returns(tmp_path):
    scorer = Scorer(state_dir=tmp_path)
    articles = [{"doc_id": name, "title": f"{name} sinks off Varn"} for name in ("Quixley", "Zorbatt")]
    scorer.score_many([{"doc_id": "a", "topic": "t", "text": CAPTAIN}, articles[0] | {"doc_id": "b"}])
    scorer.score_many([{"op": "retract", "doc_id": "b"}])
    assert (b"Quixley" in bytes_in(tmp_path), CAPTAIN.encode() in bytes_in(tmp_path)) == (False, True)
    scorer.score_many([{"op": "forget", "topic": "t"}])
    assert CAPTAIN.encode() not in bytes_in(tmp_path)


def test_idle_topics_and_stories_expire(tmp_path):
    now = [1.8e9]
    runtime = runtime_on(tmp_path, lambda: now[0])

    def after(days, *events):
        now[0] += days * 86_400
        with runtime.transaction():
            runtime.expire(5 * 86_400_000)
            return runtime.score([parse_event(each, assigns=True) for each in events], documents=False)

    story, own = {"doc_id": "a", "title": "Quixley sinks off Varn"}, {"topic": "kept", "text": TWELVE}
    (first, _) = after(0, story, own)
    after(3, own)
    (again,) = after(3, own)
    assert (again.novel, b"Quixley" in bytes_in(tmp_path), len(runtime.store.stories)) == (False, False, 0)
    (second,) = after(0, story | {"doc_id": "b"})
    assert (second.novel, second.topic != first.topic) == (True, True)


def test_an_order_waits_for_a_folder_that_a_script_holds(tmp_path):
    with Scorer(state_dir=tmp_path) as scorer:
        scorer.score("ferry", TWELVE)
        with pytest.raises(StoreError, match="order waits"):
            folders.erase(tmp_path, [parse_event({"op": "forget", "topic": "ferry"})], 0.1)
    with pytest.raises(UnknownTopicError):
        Scorer(state_dir=tmp_path).catch_up("ferry")
    assert list(Orders(tmp_path).waiting()) == []


def test_an_export_and_a_backup_each_go_on_as_the_original(tmp_path):
    events, scorer = article_stream(1, 120, 0.04), Scorer(state_dir=(folder := tmp_path / "state"))
    scorer.score_many(events[:80])
    folders.export_to(tmp_path / "export", folder, 3)
    folders.import_from(Export(tmp_path / "export"), tmp_path / "imported")
    folders.back_up(folder, tmp_path / "copy")
    wanted = scorer.score_many(later := events[80:] + events[:20], **EVERY)
    for name in ("imported", "copy"):
        assert Scorer(state_dir=tmp_path / name).score_many(later, **EVERY) == wanted
    with pytest.raises(StoreError, match="holds state already"):
        folders.back_up(folder, tmp_path / "copy")
    with pytest.raises(StoreError, match="holds topics already"):
        folders.import_from(Export(tmp_path / "export"), tmp_path / "copy")


@pytest.mark.parametrize(
    "damage",
    [
        lambda good: b"",
        lambda good: good[: len(good) // 2],
        lambda good: b"Dear diary\n" * 500,
        lambda good: good.replace(b"captain", b"capstan"),
        lambda good: good[:8192] + b"\xff" * 40_000 + good[48_192:],
    ],
    ids=["empty", "cut", "foreign", "a changed word", "overwritten"],
)
def test_a_damaged_file_is_named_and_left_as_it_is(damage, tmp_path):
    with Scorer(state_dir=(folder := tmp_path / "state")) as scorer:
        scorer.score("ferry", CAPTAIN)
    (folder / FILE).write_bytes(damaged := damage((folder / FILE).read_bytes()))
    for use in (
        lambda: Scorer(state_dir=folder).score("ferry", TWELVE),
        lambda: folders.back_up(folder, tmp_path),
    ):
        with pytest.raises(StoreError, match=r"newsieve.sqlite is damaged .* restore the folder"):
            use()
    assert ((folder / FILE).read_bytes(), list(tmp_path.iterdir())) == (damaged, [folder])


@pytest.mark.slow
def test_score_remembers_only_with_the_flag_and_only_what_it_could_write(tmp_path):
    events, state = mixed_stream(5, 900), tmp_path / "state"
    first, second = (
        write_events(tmp_path / name, part)
        for name, part in zip("ab", (events[:50], events[50:]), strict=True)
    )
    printed = newsieve("score", first, "--state-dir", state).stdout
    command = [*NEWSIEVE, "score", second, "--state-dir", state, "--lang", "en"]
    with open("/dev/full", "wb") as nowhere:
        assert subprocess.run(command, stdout=nowhere, stderr=subprocess.DEVNULL).returncode

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    full = subprocess.run(command, capture_output=True, text=True, preexec_fn=limited)
    assert (full.returncode, "nothing is lost" in full.stderr, "Traceback" in full.stderr) == (1, True, False)
    printed += newsieve("score", second, "--state-dir", state).stdout
    assert json_lines(printed) == json_lines(newsieve("score", first, second, state_dir=state).stdout)


def test_a_full_disk_is_named_and_loses_nothing(tmp_path):
    events, scorer = mixed_stream(5, 300), Scorer(state_dir=tmp_path)
    outputs, db = scorer.score_many(events[:50]), scorer._runtime.store._db
    db.execute("PRAGMA max_page_count = 1").fetchall()  # which is as many as it has
    with pytest.raises(StoreError, match="is full; nothing is lost"):
        scorer.score_many(events[50:])
    db.execute("PRAGMA max_page_count = 100000").fetchall()
    assert outputs + scorer.score_many(events[50:]) == Scorer().score_many(events)
