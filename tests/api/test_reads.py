"""What the API's queries see of a worker's state, on the real loop."""

from functools import partial

import pytest

from newsieve.api.listings import Listings
from newsieve.api.pages import page_of
from newsieve.api.reads import Reads
from newsieve.errors import UnavailableError, UnknownSentenceError, UnknownTopicError
from newsieve.queries import outline
from newsieve.queries.catch_up import catch_up
from newsieve.queries.sentences import explained
from newsieve.queries.steps import finish
from newsieve.queries.summaries import detail, summary
from newsieve.state.store.histories import Listing
from newsieve.text.search import Search
from tests.faults.schedule import Schedule
from tests.novelty.test_developments import CAPTAIN, MORE, TWELVE, told
from tests.rig.simulation import NAMES, World
from tests.rig.streams import article_stream, mixed_stream

NEWS = partial(catch_up, since=None, words=None)


def asking(worker):
    reads, numbers = Reads(worker.runtime), range(worker.world.cluster.partitions)
    return lambda topic, query=detail: finish(reads.about(topic, numbers, query))


def listings_of(worker):
    return Listings(worker.runtime, Reads(worker.runtime))


def listed(worker, query=None):
    numbers, search = range(worker.world.cluster.partitions), query and Search(query)
    rows = finish(listings_of(worker).topics(numbers, Listing(), search, {}, 500))
    return [row.item for row in rows if row.item]


def test_a_story_has_its_sources_times_and_latest_figures():
    events = told(("Wire", TWELVE), ("Post", TWELVE), ("Post", CAPTAIN), ("Post", MORE), (None, "Menu"))
    times = ["2025-03-14T09:00:00Z", "Fri, 14 Mar 2025 07:00:00 GMT", "soon", 1_742_000_000, None]
    world = World(3).publish(
        [event | {"doc_id": str(time), "time": time} for event, time in zip(events, times, strict=True)]
    )
    ask = asking(world.worker().run())
    story, scores = ask("ferry"), world.outputs(NAMES.scores)
    telling = {
        name: scores[3][name]
        for name in ("seq", "score_id", "text", "doc_id", "source", "outlet", "url", "time")
    }
    assert story == {
        "topic": "ferry",
        "headline": story["headline"],
        "sentences": 5,
        "novel_sentences": 3,
        "withdrawn": 0,
        "articles": 5,
        "developments": 1,
        "source_count": 2,
        "sources": ["Post", "Wire"],
        "last_active": "2027-01-15T08:00:00.000+00:00",
        "last_published": "2025-03-15T00:53:20.000+00:00",
        "lead": story["lead"],
        "latest_development": None,
        "superseded_by": scores[3],
        "merged_into": None,
        "cursor": ask("ferry", NEWS).next,
        "first_time": times[1],
        "last_time": times[3],
        "figures": [
            {
                "from": "twelve",
                "to": "31",
                "counts": "people killed",
                "outlet": "post",
                "time": times[3],
                "sentence": telling,
            }
        ],
    }
    assert {story["headline"], story["lead"]["text"]} == {CAPTAIN, MORE}


def test_a_sentence_says_why_and_who_else_told_it():
    latest = "The ferry disaster killed 60 people."
    events = told(("Wire", TWELVE), ("Post", TWELVE), ("Radio", MORE), ("Wire", latest))
    world = World().publish(events + told(("Archive", CAPTAIN), op="seed"))
    ask, scores = asking(world.worker().run()), world.outputs(NAMES.scores)
    first, repeat, update = (ask("ferry", partial(explained, seq=seq)) for seq in range(3))
    assert [
        each.items() >= score.items() for each, score in zip((first, repeat, update), scores, strict=False)
    ] == [True] * 3
    assert ([each["source"] for each in first.also_told], first.tellings) == (["Post"], 2)
    assert [each["score_id"] for each in repeat.also_told] == [first.score_id]
    assert first.why.startswith("No earlier sentence is like it.")
    assert "holds 100% of its terms. None of its terms is new" in repeat.why
    assert ("It changes people killed from twelve to 31." in update.why, update.supersedes) == (
        True,
        first.score_id,
    )
    assert first.superseded_by == scores[3]
    assert [each["to"] for each in ask("ferry")["figures"]] == ["60"]
    for seq, said in [(4, "was seeded"), (5, "holds those from 0 to 4")]:
        with pytest.raises(UnknownSentenceError, match=said):
            ask("ferry", partial(explained, seq=seq))


def test_neither_a_late_confirmation_nor_a_loose_update_displaces_the_latest_development():
    loose = (
        "An older ferry disaster, which Ostrel still mourns every spring, killed 80 people aboard a trawler."
    )
    world = World().publish(told(("a", TWELVE), ("a", MORE), ("b", MORE), ("c", TWELVE), ("d", loose)))
    story = asking(world.worker().run())("ferry")
    assert (story["latest_development"].text, story["superseded_by"]) == (MORE, None)
    assert [each["to"] for each in story["figures"]] == ["31"]


def test_an_absorbed_topic_stays_readable_and_says_where_it_went():
    world = World(3)
    world.for_stories().publish(article_stream(1, 120)).worker().run()
    ask = asking(world.worker().run())
    merged = {each["topic"]: each["into"] for each in world.outputs(NAMES.stories) if each["type"] == "merge"}
    topics = {each["topic"] for each in world.outputs(NAMES.scores)}
    assert merged.keys() & topics
    assert {topic: ask(topic)["merged_into"] for topic in topics} == {
        topic: merged.get(topic) for topic in topics
    }
    assert all(ask(topic, NEWS).sentences for topic in merged.keys() & topics)


def test_an_outline_that_is_kept_up_equals_a_new_one(monkeypatch):
    monkeypatch.setattr(outline, "SENTENCES_PER_STEP", 3)
    world = World(topic_sentences=15)
    kept, events = asking(worker := world.worker()), mixed_stream(8, 700, topics=2)

    def answers(ask):
        try:
            seq = ask("story-0", NEWS).sentences[-1:]
            queries = [
                detail,
                summary,
                partial(catch_up, since=None, words=30),
                *(partial(explained, seq=s.seq) for s in seq),
            ]
            return [ask("story-0", query) for query in queries]
        except UnknownTopicError:
            return None

    for start in range(0, len(events), 9):
        world.publish(events[start : start + 9])
        worker.run()
        assert answers(kept) == answers(asking(worker))


@pytest.mark.parametrize("query", [detail, partial(catch_up, since=None, words=30)])
def test_a_topic_that_starts_over_in_a_pause_is_not_mixed_with_its_past(query, monkeypatch):
    monkeypatch.setattr(outline, "SENTENCES_PER_STEP", 2)
    world = World().publish(told(*(("Wire", TWELVE),) * 9))
    worker = world.worker().run()
    steps = Reads(worker.runtime).about("ferry", [0], query)
    next(steps)
    world.publish([{"topic": "ferry", "op": "forget"}, *told(("Post", CAPTAIN))])
    assert TWELVE not in str(wanted := asking(worker.run())("ferry", query))
    assert finish(steps) == wanted


def test_a_sweep_lets_go_of_erased_text():
    world = World().publish(told(("Wire", TWELVE)))
    reads = Reads((worker := world.worker().run()).runtime)
    finish(reads.summarise(0, "ferry"))
    finish(reads.sweep())
    assert len(reads._outlines) == len(reads._summaries) == 1
    world.publish([{"topic": "ferry", "op": "forget"}])
    worker.run()
    finish(reads.sweep())
    assert len(reads._outlines) == len(reads._summaries) == 0


def test_a_new_owner_does_not_answer_until_it_has_all_that_was_published():
    world = World()
    old = world.worker().run().checkpoint()
    world.publish(told(("Wire", TWELVE)))
    old.run().kill()
    ask = asking(new := world.worker())
    with pytest.raises(UnavailableError, match="moving"):
        ask("ferry")
    while 0 not in new.runtime.owned.ready:
        new.poll()
    with pytest.raises(UnavailableError, match="being recovered"):
        ask("ferry")
    new.run()
    assert ask("ferry", NEWS).sentences == world.outputs()[:1]


def test_a_listing_pages_through_every_partition_by_latest_activity():
    names = [f"{prefix}{number}" for number in range(9) for prefix in ("reader-1/", "reader-17/", "é%_\0")]
    world = World(3).publish([{"topic": name, "text": TWELVE} for name in names + names[:4]], list(range(31)))
    listings, latest_first = listings_of(world.worker().run()), (names[4:] + names[:4])[::-1]
    for prefix in ("", "reader-1", "reader-17/", "é%", "é%_\0", "%", "z"):
        found, bounds = [], {}
        while (page := page_of(finish(listings.topics(range(3), Listing(prefix), None, bounds, 4)), 4)).rows:
            found += [row.item["topic"] for row in page.rows]
            bounds |= page.places
        assert found == [name for name in latest_first if name.startswith(prefix)]


@pytest.mark.parametrize("seed", range(8))
def test_through_any_faults_a_read_has_just_what_is_durable_and_all_that_is_published(seed, tmp_path):
    class Read(Schedule):
        answered = refused = 0

        def _set_up(self, seed):
            return [e for e in mixed_stream(seed, 240, topics=3) if e["op"] != "forget"], World(
                2, idle_days=0
            )

        def freeze(self, broker):
            """The API doubts its partitions after a freeze, by the real clock."""

        def _meddle(self):
            super()._meddle()
            published = {each["score_id"]: each for each in self.world.outputs(NAMES.scores) if each["novel"]}
            durable = b"".join(value for number in (0, 1) for value in self.world.changelog(number).values())
            for worker in self._workers:
                try:
                    read = asking(worker)("story-0", NEWS).sentences
                except UnknownTopicError:
                    read = []
                except UnavailableError:
                    self.refused += 1
                    continue
                self.answered += 1
                assert all(each in read for each in published.values() if each["topic"] == "story-0")
                assert all(each.score_id[:-4].encode() in durable for each in read)

    (schedule := Read(seed, tmp_path)).run().stop()
    assert min(schedule.answered, schedule.refused) > 5
