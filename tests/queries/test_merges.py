"""Two stories that prove to be one: the survivor has both, and a reader of either misses nothing."""

import pytest

from newsieve import QueryError, Scorer
from newsieve.queries.summaries import detail
from newsieve.stories.live import Choice, LiveStories
from tests.queries.test_catch_up import read_on, texts

SMOKE = "Toxic smoke forced 900 residents of Asparu from their homes on Monday."
LOOTERS = "Police arrested three looters in Asparu overnight."
BLAST = "An explosion at the Devna chemical plant killed four workers."
CAUSE = "Investigators blamed a corroded valve for the disaster."


def article(name, *lines):
    return {"doc_id": name, "source": name, "body": " ".join(lines)}


class Stories:
    """Articles go where they are told to."""

    def __init__(self, monkeypatch):
        self.scorer, self._choice = Scorer(), Choice()
        monkeypatch.setattr(LiveStories, "choose", lambda *_, **__: self._choice)
        self.absorbed = self.tell(article("radio", SMOKE))[0].topic
        self.survivor = self.tell(article("wire", BLAST))[0].topic

    def tell(self, event, *choice):
        self._choice = Choice(*choice)
        return self.scorer.score_many([event], stories=True)

    def merge(self):
        return self.tell(article("times", CAUSE), self.survivor, self.absorbed)

    def read(self, topic, since, words):
        if words is None:
            return sorted(each.text for each in read_on(self.scorer, topic, since)[0])
        return sorted(texts(self.scorer.catch_up(topic, since, words)))


@pytest.fixture
def stories(monkeypatch):
    return Stories(monkeypatch)


def fired(outputs):
    return [(each.text, each.sources) for each in outputs if each.type == "development"]


@pytest.mark.parametrize("words", [None, 250])
def test_a_reader_of_either_gets_what_the_other_told(stories, words):
    topics = stories.absorbed, stories.survivor
    cursors = [stories.scorer.catch_up(topic).next for topic in topics]
    assert [each.type for each in stories.merge()] == ["merge", "sentence"]
    assert stories.read(topics[0], cursors[0], words) == [BLAST, CAUSE]
    assert stories.read(topics[1], cursors[1], words) == [CAUSE, SMOKE]
    assert (
        stories.read(topics[1], cursors[0], words)
        == stories.read(topics[1], None, words)
        == [BLAST, CAUSE, SMOKE]
    )
    assert stories.scorer._runtime.ask(topics[1], detail)["sources"] == ["wire", "radio", "times"]


@pytest.mark.parametrize("words", [None, 250])
def test_a_reader_may_go_on_under_either_name(stories, words):
    cursor = stories.scorer.catch_up(stories.absorbed).next
    stories.merge()
    news = stories.scorer.catch_up(stories.absorbed, cursor, words)
    assert (news.merged_into, news.more, news.gap) == (stories.survivor, False, False)
    stories.tell(article("post", LOOTERS), stories.survivor)
    for topic in (stories.absorbed, stories.survivor):
        assert stories.read(topic, news.next, words) == [LOOTERS]
    stories.scorer.score("other", CAUSE)
    with pytest.raises(QueryError):
        stories.scorer.catch_up(stories.absorbed, stories.scorer.catch_up("other").next)


@pytest.mark.parametrize("words", [None, 250])
def test_what_was_unread_in_the_absorbed_story_is_not_missed_unless_it_is_withdrawn(stories, words):
    cursor = stories.scorer.catch_up(stories.absorbed).next
    stories.tell(article("post", LOOTERS), stories.absorbed)
    stories.merge()
    assert {BLAST, CAUSE, LOOTERS} <= set(stories.read(stories.absorbed, cursor, words))
    stories.tell(article("post", SMOKE))
    assert stories.read(stories.absorbed, cursor, words) == [BLAST, CAUSE]


def test_a_reader_is_not_lost_if_the_survivor_is_forgotten(stories):
    stories.merge()
    stories.tell({"op": "forget", "topic": stories.survivor})
    assert stories.read(stories.absorbed, None, None) == [SMOKE]


def test_outlets_count_across_a_merge(stories):
    stories.tell(article("post", BLAST), stories.absorbed)
    assert fired(stories.merge()) == [(BLAST, ["wire", "post"])]
    assert fired(stories.tell(article("herald", SMOKE), stories.survivor)) == [(SMOKE, ["radio", "herald"])]


def test_what_the_absorbed_story_sent_is_not_sent_again(stories):
    stories.tell(article("herald", SMOKE), stories.survivor)
    assert fired(stories.tell(article("post", SMOKE), stories.absorbed)) != []
    assert fired(stories.merge() + stories.tell(article("star", SMOKE), stories.survivor)) == []
