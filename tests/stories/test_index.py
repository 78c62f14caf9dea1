"""The index is a pure function of its stories."""

import random

import numpy as np

from newsieve.contract.events import parse_event
from newsieve.state.formats import decode_story, encode_story
from newsieve.stories.assigner import load_assigner
from newsieve.stories.index import CHANGED, LANGUAGE
from newsieve.stories.likeness import candidates
from newsieve.stories.live import LiveStories, Story
from newsieve.training.stories.grouping import labelled
from tests.rig.streams import article_stream


def seen_from(live, article):
    article = live.prepared(article)
    slots, rows = candidates(live._index, *article, live._counts[article.row[LANGUAGE]])
    return [live._topics[slot] for slot in slots], rows.tolist()


def test_an_index_built_from_its_stored_stories_gives_the_same_features():
    events = [event for event in article_stream(0, 700) if "topic" not in event]
    articles = [labelled(None, parse_event(event, assigns=True)).article for event in events]
    live, judge, rng, stored = LiveStories(1000), load_assigner("default"), random.Random(0), {}
    for number, article in enumerate(articles[:-50]):
        topic, absorbed = live.choose(article := live.prepared(article), judge, 0.5)
        story = live.grow(article, topic := topic or str(number), absorbed)
        stored[topic] = encode_story(story.version(0, 0, 0, None, b""))
        stored.pop(absorbed, None)
        if rng.random() < 0.05:
            live.remove(gone := rng.choice(sorted(stored)))
            del stored[gone]
    copy = LiveStories(1000)
    stories = {topic: Story.restored(decode_story(value)) for topic, value in stored.items()}
    for topic in sorted(stories, key=lambda topic: stories[topic].row[CHANGED]):
        copy.put(topic, stories[topic])
    seen = [seen_from(live, article) for article in articles]
    assert seen == [seen_from(copy, article) for article in articles]
    assert sum(len(topics) > 1 for topics, _ in seen) > len(seen) / 2
    assert np.isfinite([row for _, rows in seen for row in rows]).all()
    assert len(stories) > 40
