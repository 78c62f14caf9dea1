"""Search, developments across stories and a story's articles, on the real loop."""

from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newsieve.api import listings
from newsieve.api.cursors import read_places, write_places
from newsieve.api.pages import page_of
from newsieve.errors import QueryError, UnavailableError
from newsieve.queries.articles import articles
from newsieve.queries.steps import finish
from newsieve.state.store.catalogue import Place
from newsieve.state.store.histories import Listing
from newsieve.text.search import Search, keys_in
from tests.api.test_reads import asking, listed, listings_of
from tests.faults.schedule import Schedule
from tests.novelty.test_developments import CAPTAIN, MORE, TWELVE, told
from tests.operations.test_moving import moved
from tests.rig.simulation import NAMES, World
from tests.rig.streams import article_stream, developing_stream

TEXTS = {
    "ferry": [
        "Two ferries sank near the port of Varn, said a man who saw us.",
        "Mayor O’Hara’s office blamed <b>the&nbsp;storm</b>.",
    ],
    "health": ["The WHO counted 1,200 cases of COVID-19 in the U.S. on Monday."],
    "die Bank": ["Die Banken in Zürich erhöhen ihre Zinsen, sagte Frau Müller."],
    "votes": ["Las elecciones de Málaga se celebran el domingo, dijo la ministra."],
    "quake": ["東京で大きな地震がありました。"],
}


@pytest.fixture(scope="module")
def library():
    langs = {"die Bank": "de", "votes": "es", "quake": "ja"}
    events = [
        {"topic": t, "text": text, "lang": langs.get(t, "en")} for t, texts in TEXTS.items() for text in texts
    ]
    return World(2).publish(events).worker().run()


def found(worker, query):
    return sorted(story["topic"] for story in listed(worker, query))


@pytest.mark.parametrize(
    ("query", "topic"),
    [
        *(
            (each, "ferry")
            for each in (
                "Ferry",
                "sinking ferry",
                "storms varn",
                "o'hara",
                "a ferry",
                "PORT OF VARN",
                "ferry AND storm",
                "ferry*",
            )
        ),
        *((each, "ferry") for each in ('"port of varn"', "“blamed the storm”", '"ferry', '"Varn" storm')),
        *((each, "health") for each in ("WHO", "1200", "covid-19", "US", "US case", '"1.200 cases"')),
        *((each, "die Bank") for each in ("bank", "zurich", "MÜLLER", "erhöhe")),
        *((each, "votes") for each in ("elección", "malaga")),
        *((each, "quake") for each in ("地震", "東京 地震", "震", '"大きな地震"')),
        *(
            (each, None)
            for each in ('"Varn port"', '"ferry sank"', "ferry covid", "震地", "b", "nbsp", "***", '""')
        ),
        *(
            (each, None)
            for each in ("ferry OR covid", "NEAR(zeppelin", "keys:ferry", "ferry NOT storm", "'; --")
        ),
    ],
)
def test_a_query_finds_words_by_their_stems_and_phrases_as_they_are(library, query, topic):
    assert found(library, query) == [topic] * bool(topic)


@settings(max_examples=150)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from('"“*^(){}:-+ \0'), min_size=1, max_size=60))
def test_no_query_fails(library, query):
    assert set(found(library, query)) <= TEXTS.keys()


def test_the_longest_query_is_answered(library):
    assert found(library, "".join(map(chr, range(0x4E00, 0x4E00 + 500)))) == []


def test_what_is_revised_away_evicted_or_erased_is_not_found_and_leaves_the_file(tmp_path):
    def holds(word):
        (key,) = keys_in([word], "en")
        files = b"".join(path.read_bytes() for path in tmp_path.glob("**/*.sqlite*"))
        return key[2:].encode() in files or word.encode() in files  # the index leaves out a shared start

    article = {"topic": "ferry", "doc_id": "a", "body": f"{TWELVE} Quixley was drunk. {CAPTAIN}"}
    others = [{"topic": t, "doc_id": t, "text": f"{t} closed the harbour."} for t in ("Zorbatt", "Vimmerby")]
    world = World(state_dir=tmp_path, topic_sentences=10).publish([article, *others])
    worker = world.worker().run()
    assert [found(worker, each) for each in ("quixley", "harbor")] == [["ferry"], ["Vimmerby", "Zorbatt"]]
    worker.checkpoint()
    assert holds("Quixley")
    world.publish([article | {"body": f"{TWELVE} {CAPTAIN}"}, {"topic": "Zorbatt", "op": "forget"}])
    assert [found(worker.run(), each) for each in ("quixley", '"was drunk"', "zorbatt")] == [[]] * 3
    world.publish([{"topic": "ferry", "text": MORE}, {"topic": "ferry", "op": "retract", "doc_id": "a"}])
    assert [found(worker.run(), each) for each in ("captain", "killed")] == [[], ["ferry"]]
    world.publish([{"topic": "Vimmerby", "text": f"Pump {number} failed."} for number in range(30)])
    assert found(worker.run(), "harbor") == []
    world.seconds += 61
    worker.checkpoint()
    assert [holds(each) for each in ("Quixley", "captain", "harbour", "killed")] == [
        False,
        False,
        False,
        True,
    ]


def test_an_index_that_is_kept_up_equals_a_new_one():
    world, events = World(topic_sentences=25), developing_stream(2, 240, topics=4)
    worker, queries = world.worker(), ["Holm", "reopened", "60", "not safe", '"revised the death toll"']
    for start in range(0, len(events), 8):
        world.publish(events[start : start + 8])
        kept = [found(worker.run(), query) for query in queries]
        if not start % 48:
            new = World(topic_sentences=25).publish(events[: start + 8]).worker().run()
            assert kept == [found(new, query) for query in queries]
            assert follow(worker)[0] == follow(new)[0]


def test_a_page_ends_once_enough_has_been_read_for_a_phrase(monkeypatch):
    monkeypatch.setattr(listings, "_SENTENCES_READ", 5)
    texts = ["The ferry sank."] + ["The storm sank the ferry."] * 8
    worker = (
        World(2).publish([{"topic": str(n), "text": text} for n, text in enumerate(texts)], range(9)).worker()
    )
    ask, bounds, pages = listings_of(worker.run()), {}, []
    while not pages or pages[-1].more:
        pages.append(page_of(finish(ask.topics(range(2), Listing(), Search('"ferry sank"'), bounds, 5)), 5))
        bounds |= pages[-1].places
    assert [[row.item["topic"] for row in page.rows] for page in pages] == [[], [], ["0"]]


def follow(worker, places=None, limit=3, query=None, prefix=""):
    """The developments after these places, and the places after those."""
    ask, places, events = listings_of(worker), dict(places or {}), []
    numbers, search = range(worker.world.cluster.partitions), query and Search(query)
    while True:
        page = page_of(finish(ask.developments(numbers, prefix, search, places, limit)), limit)
        events += [row.item for row in page.rows]
        places |= {number: Place(*place) for number, place in page.places.items()}
        if not page.more:
            return events, places


def published(world):
    found = {each["score_id"]: each for each in world.outputs(NAMES.stories) if each["type"] == "development"}
    return sorted(found.values(), key=lambda each: each["score_id"])


def test_a_cursor_gives_each_development_once_through_merges():
    world, events = World(3, alert_importance=0), article_stream(1, 200)
    stories, worker, told, places = world.for_stories(), world.worker(), [], {}
    assigner = stories.worker()
    for start in range(0, len(events), 20):
        stories.publish(events[start : start + 20])
        assigner.run()
        more, places = follow(worker.run(), places, limit=1 + start % 3)
        told += more
    absorbed = {each["topic"] for each in world.outputs(NAMES.stories) if each["type"] == "merge"}
    assert sorted(told, key=lambda each: each["score_id"]) == published(world)
    assert (len(told) > 20, bool(absorbed)) == (True, True)
    assert absorbed.isdisjoint(found(worker, "and"))


@pytest.mark.parametrize("seed", range(6))
def test_a_cursor_gives_each_development_once_through_crashes_and_rebalances(seed, tmp_path):
    class Followed(Schedule):
        def _set_up(self, seed):
            self.told, self.places = [], {}
            return developing_stream(seed, 160, 8, retractions=0), World(2, idle_days=0, alert_importance=0)

        def freeze(self, broker):
            """The API doubts its partitions after a freeze, by the real clock."""

        def _meddle(self):
            super()._meddle()
            for worker in self._workers:
                self.read(worker)

        def read(self, worker):
            try:
                more, self.places = follow(worker, self.places)
                self.told += more
            except UnavailableError:
                pass

    schedule = Followed(seed, tmp_path)
    worker = schedule.run()
    along_the_way = len(schedule.told)
    schedule.read(worker)
    worker.stop()
    assert sorted(schedule.told, key=lambda each: each["score_id"]) == published(schedule.world)
    assert along_the_way


def test_developments_are_found_by_their_text_or_headline_and_go_with_a_retraction():
    events = told(*((outlet, text) for text in (TWELVE, CAPTAIN) for outlet in ("Wire", "Post")))
    world = World().publish([each | {"doc_id": f"a{n}"} for n, each in enumerate(events)])
    worker = world.worker().run()
    toll, arrest = everything = follow(worker)[0]
    for query, wanted in [
        ("arrests", [arrest]),
        ('"his home"', [arrest]),
        ('"home his"', []),
        ("ferry", everything),
    ]:
        assert follow(worker, query=query) == (wanted, follow(worker)[1])
    assert follow(worker, prefix="z")[0] == []
    world.publish([{"topic": "ferry", "op": "retract", "doc_id": "a2"}])
    assert (follow(worker.run())[0], follow(worker, query="captain")[0]) == ([toll], [])


def test_a_cursor_goes_by_time_after_an_import(tmp_path):
    def confirmed(*topics):
        return [each | {"topic": t} for t in topics for each in told(("Wire", TWELVE), ("Post", TWELVE))]

    world = World(1).publish(confirmed("a", "b"), [0, 0, 1, 1])
    cursor = write_places(follow(worker := world.worker().run())[1], "old")
    world.publish(confirmed("c"), [2, 2])
    worker.run().checkpoint().stop()
    new = moved(world, 3, tmp_path).publish(confirmed("d", "a2"), [3, 3, 4, 4])
    assert [e["topic"] for e in follow(new.worker().run(), read_places(cursor, "new", 3))[0]] == [
        "c",
        "d",
        "a2",
    ]
    for damaged in (cursor[:-1], cursor.replace("_0.", "_1."), "7"):
        with pytest.raises(QueryError, match="`since`"):
            read_places(damaged, "old", 1)


def test_a_storys_articles_are_as_they_stand_and_say_what_each_added():
    body = f"{TWELVE} {CAPTAIN} Divers searched the wreck until dark."
    wire = {
        "doc_id": "w",
        "source": "Wire",
        "url": "https://wire.example/a",
        "title": "Ferry sinks",
        "body": body,
    }
    events = [
        wire | {"time": "Sun, 01 Mar 2026 10:30:00 CET"},
        wire | {"doc_id": "p", "source": "Post", "url": "https://post.example/b"},
        {"doc_id": "gone", "source": "Radio", "body": "The ferry was overloaded."},
        wire | {"doc_id": "w2", "url": "https://wire.example/a?utm_source=x"},
        {"doc_id": "t", "source": "Times", "title": "A first title", "body": "Parliament opened an inquiry."},
        {"doc_id": "t", "source": "Times", "title": "Inquiry opens", "body": "Parliament opened an inquiry."},
        {"doc_id": "gone", "op": "retract"},
    ]
    ask = asking(World().publish([each | {"topic": "ferry"} for each in events]).worker().run())
    first = ask("ferry", partial(articles, start=0, limit=2))
    rest = ask("ferry", partial(articles, start=int(first["next"]), limit=2))
    names = "doc_id", "headline", "outlet", "published", "duplicate_of", "sentences"
    assert [[each[name] for name in names] for each in first["articles"] + rest["articles"]] == [
        ["w", "Ferry sinks", "wire", "2026-03-01T09:30:00.000+00:00", None, 4],
        ["p", "Ferry sinks", "post", None, "w", 4],
        ["t", "Inquiry opens", "times", None, None, 2],
    ]
    assert ([each["novel_sentences"] for each in first["articles"]], rest["next"]) == ([4, 0], None)
    assert ask("ferry")["articles"] == 3
