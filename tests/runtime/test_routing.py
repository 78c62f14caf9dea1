"""The stories stage on the loop, where it differs from the novelty stage."""

import orjson

from newsieve import Scorer
from tests.rig.simulation import NAMES, World
from tests.rig.streams import article_stream, distinct
from tests.stories.test_assignment import BANK, FERRY, FERRY_LATER


def sent_on(world):
    return [orjson.loads(record.value) for record in world.records(NAMES.sentences)]


def test_choices_made_before_a_crash_stand_under_another_breadth():
    events, scoring = article_stream(0, 120), World(3)
    world = scoring.for_stories().publish(events)
    world.worker().run().kill()
    world.worker(story_breadth=0.05).run()
    scoring.worker().run()
    wanted = Scorer().score_many(events, documents=True)
    assert distinct(scoring.outputs()) == distinct(wanted)
    assert len(scoring.outputs()) == len(wanted)
    assert distinct(wanted) != distinct(Scorer(story_breadth=0.05).score_many(events, documents=True))


def test_a_placement_outlives_a_restart_and_expires_with_the_idle_period():
    scoring = World(idle_days=10)
    world, first = scoring.for_stories(), FERRY | {"doc_id": "a"}
    world.publish([FERRY_LATER, first]).worker().run().stop()
    revised = BANK | {"doc_id": "a"}  # which only its placement can bring to that story
    world.publish([revised, first], [9, 30]).worker().run().checkpoint()
    opener, joined, known, expired = (event["topic"] for event in sent_on(scoring))
    assert opener == joined == known != expired
    assert not any(opener.encode() in key for key in world.changelog() if key.startswith(b"e:"))


def test_forget_takes_a_storys_text_out_of_the_changelog():
    scoring = World()
    world = scoring.for_stories().publish([FERRY, FERRY_LATER])
    worker = world.worker().run().checkpoint()
    topic = sent_on(scoring)[0]["topic"]
    assert sum(key.endswith(topic.encode()) for key in world.changelog()) == 2
    world.publish([{"op": "forget", "topic": topic}])
    worker.run().checkpoint()
    assert [key[:2] for key in world.changelog() if key.endswith(topic.encode())] == [b"m:"]
    assert sent_on(scoring)[-1] == {"topic": topic, "op": "forget", "lang": "en"}


def test_an_article_that_sentences_would_refuse_is_a_dead_letter():
    scoring = World()
    world = scoring.for_stories()
    world.layout = world.layout._replace(forward_room=340)
    world.publish([FERRY | {"url": "x" * 200}, FERRY_LATER]).worker().run()
    (letter,) = world.records(NAMES.dead_letters)
    assert dict(letter.headers)["newsieve-reason"] == b"too-large"
    assert [event["title"] for event in sent_on(scoring)] == [FERRY_LATER["title"]]


def test_articles_created_again_are_not_taken_for_duplicates():
    scoring = World()
    scoring.for_stories().publish([FERRY]).worker().run().stop()
    for name in (NAMES.articles, NAMES.stories_changelog):
        log = scoring.cluster.log(name, 0)
        log.records, log.end = {}, 0
    world = scoring.for_stories()
    world.layout = world.layout._replace(input_id="another")
    world.publish([FERRY_LATER]).worker().run()
    scoring.worker().run()
    assert len(scoring.outputs(NAMES.documents)) == 2
