"""`Scorer.catch_up`, which is what the API's `new` route runs."""

import json
import random

import pytest

from newsieve import CatchUp, QueryError, Scorer, UnknownTopicError
from newsieve.queries import catch_up as catching_up
from newsieve.queries.catch_up import PAGE
from tests.rig.streams import invented_name, mixed_stream

WEATHER = "Heavy fog has slowed the search along the coast."


def scorer_of(*texts, **settings):
    (scorer := Scorer(**settings)).score_many({"topic": "t", "text": text} for text in texts)
    return scorer


def texts(news):
    return [sentence.text for sentence in news.sentences]


def unlike(count, seed=0):
    rng = random.Random(seed)
    return [f"{invented_name(rng)} met {invented_name(rng)} in {invented_name(rng)}." for _ in range(count)]


def read_on(scorer, topic, since=None):
    pages = [scorer.catch_up(topic, since)]
    while pages[-1].more:
        assert pages[-1].sentences
        pages.append(scorer.catch_up(topic, pages[-1].next))
    return [sentence for page in pages for sentence in page.sentences], pages[-1].next


def test_a_cursor_gives_what_is_new_since_and_is_never_null():
    scorer = scorer_of("A ferry sank near Varn.", "A ferry sank near Varn.")
    first = scorer.catch_up("t")
    assert isinstance(first, CatchUp)
    assert json.loads(json.dumps(first)) == first
    assert (texts(first), first.more, first.gap) == (["A ferry sank near Varn."], False, False)
    assert scorer.catch_up("t", first.next) == first | {"sentences": []}
    fog = scorer.score("t", WEATHER)
    assert (
        scorer.catch_up("t", first.next).sentences == [fog] == scorer.catch_up("t", first.next, 50).sentences
    )
    assert scorer.catch_up("t", "") == scorer.catch_up("t")


@pytest.mark.parametrize("page", [1, 3, PAGE])
def test_readers_get_each_novel_sentence_once_and_in_order(page, monkeypatch):
    monkeypatch.setattr(catching_up, "PAGE", page)
    monkeypatch.setattr(catching_up, "SENTENCES_PER_STEP", 2)
    events = [event for event in mixed_stream(3, 600, topics=2) if event["op"] != "forget"]
    scorer, published, read, cursor = Scorer(), {}, [], None
    for start in range(0, len(events), 37):
        published |= {each.score_id: each for each in scorer.score_many(events[start : start + 37])}
        sentences, cursor = read_on(scorer, "story-0", cursor)
        read += sentences
    assert read == [o for o in published.values() if (o.topic, o.op, o.novel) == ("story-0", "score", True)]
    assert read == read_on(scorer, "story-0")[0]


def test_a_page_may_end_inside_an_article_and_skips_any_run_of_repeats():
    scorer = scorer_of(*[WEATHER] * 2500, threshold=0)
    start = scorer.catch_up("t").next
    scorer.score_many([{"topic": "t", "body": " ".join(wanted := unlike(PAGE + 50))}])
    first = scorer.catch_up("t", start)
    assert (texts(first), first.more) == (wanted[:PAGE], True)
    assert texts(scorer.catch_up("t", first.next)) == wanted[PAGE:]


@pytest.mark.parametrize("words", [None, 100])
def test_a_reader_whose_place_is_gone_is_told_and_starts_from_what_is_left(words):
    scorer = scorer_of("A ferry sank near Varn.", topic_sentences=5, threshold=0)
    cursor = scorer.catch_up("t", words=words).next
    scorer.score_many({"topic": "t", "text": text} for text in unlike(20))
    evicted = scorer.catch_up("t", cursor, words)
    assert (texts(evicted), evicted.gap) == (unlike(20)[-5:], True)
    scorer.score_many([{"topic": "t", "op": "forget"}])
    with pytest.raises(UnknownTopicError):
        scorer.catch_up("t", evicted.next, words)
    scorer.score_many({"topic": "t", "text": text} for text in unlike(3, 1))
    for old in (cursor, evicted.next):
        again = scorer.catch_up("t", old, words)
        assert (texts(again), again.gap) == (unlike(3, 1), True)


def test_what_cannot_be_asked_is_refused():
    scorer = scorer_of(WEATHER)
    scorer.score("other", WEATHER)
    scorer.score("probed", WEATHER, op="probe")
    cursor = scorer.catch_up("t").next
    for since in ("0", 7, cursor[:-1], cursor + "\n", "f" + cursor[1:], scorer.catch_up("other").next):
        with pytest.raises(QueryError, match="not a cursor of this topic"):
            scorer.catch_up("t", since)
    for words in (0, -1, 10_001, 2.5, "250", True):
        with pytest.raises(QueryError, match="from 1 to 10,000"):
            scorer.catch_up("t", words=words)
    for topic in ("T", "probed", ""):
        with pytest.raises(UnknownTopicError):
            scorer.catch_up(topic)


def test_a_released_cursor_keeps_its_meaning():
    scorer = scorer_of("A ferry sank near Varn.", WEATHER)
    assert texts(scorer.catch_up("t", "1-1-60e0c061a9-775e11af")) == [WEATHER]


def test_a_brief_keeps_to_its_words_tells_a_fact_once_and_counts_the_rest():
    scorer = Scorer()
    scorer.score_many(event for event in mixed_stream(1, 900, topics=1) if event["op"] != "forget")
    everything, end = read_on(scorer, "story-0")
    for words in (1, 7, 40, 250, 10_000):
        news = scorer.catch_up("story-0", words=words)
        assert sum(len(text.split()) for text in texts(news)) <= words
        facts = {each.fact_id or each.score_id for each in news.sentences}
        assert len(facts) == len(news.sentences)
        left_out = sum(each.fact_id not in facts for each in everything)
        assert (news.next, news.more, news.left_out) == (end, False, left_out)
        assert bool(news.sentences) == (words > 1)


def test_a_brief_prefers_what_the_story_is_about_and_says_nothing_twice():
    searches = [f"Rescuers searched the sunken ferry {when}." for when in ("overnight", "today", "twice")]
    arrivals = [f"Injured survivors reached Varn hospital {how}." for how in ("late", "soaked", "barefoot")]
    scorer = scorer_of("A nearby cafe stayed open.", *searches, *arrivals, threshold=0)
    first, second = texts(scorer.catch_up("t", words=12))
    assert (first in searches, second in arrivals) == (True, True)


def test_a_brief_prefers_the_start_of_an_article():
    (scorer := Scorer(threshold=0)).score_many([{"topic": "t", "body": " ".join(alike := unlike(30))}])
    assert texts(scorer.catch_up("t", words=15)) == alike[:3]


@pytest.mark.parametrize(
    "tolls",
    [
        [f"The death toll rose to {number}." for number in (12, 31, 60)],
        [
            "The ferry disaster killed twelve people.",
            "The ferry disaster killed 31 people.",
            "The ferry disaster killed 60 people.",
        ],
        [
            "The death toll rose to 12.",
            "Divers gave up as the death toll rose to 12 and night fell on Ostrel bay.",
            "The death toll rose to 60.",
        ],
    ],
)
def test_a_brief_has_only_the_latest_figure(tolls):
    scorer = scorer_of(tolls[0], WEATHER, *tolls[1:])
    assert texts(scorer.catch_up("t")) == [tolls[0], WEATHER, *tolls[1:]]
    assert texts(scorer.catch_up("t", words=500)) == [WEATHER, tolls[-1]]


def test_a_brief_drops_what_was_denied_and_keeps_another_count():
    grounded, flying = "Rescue helicopters are grounded by fog.", "Rescue helicopters are no longer grounded."
    others = ["The death toll rose to 12.", "Police have questioned 12 sailors about the crossing."]
    scorer = scorer_of(grounded, *others, flying, "The death toll rose to 31.")
    assert texts(scorer.catch_up("t", words=500)) == [others[1], flying, "The death toll rose to 31."]


def test_text_with_no_spaces_is_not_one_word():
    scorer = Scorer(lang="zh")
    scorer.score("t", "港口今天关闭，十二艘渡轮全部停航，数百名旅客滞留码头。")
    assert [len(scorer.catch_up("t", words=words).sentences) for words in (5, 20)] == [0, 1]
