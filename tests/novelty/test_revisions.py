"""An article that comes again with other text."""

import pytest

from newsieve import Scorer
from tests.novelty.test_retraction import ALLEGATION, FLED, SANK, held, run
from tests.queries.test_catch_up import read_on, texts, unlike
from tests.rig.simulation import World
from tests.rig.streams import distinct


def version(*lines, **fields):
    return {"topic": "t", "doc_id": "blog", "source": "Wire", "body": " ".join(lines), **fields}


def test_a_kept_sentence_is_answered_as_a_repeat_in_its_place():
    scorer = Scorer()
    first, _, _ = run(scorer, version(SANK, ALLEGATION))
    *outputs, document = again = run(scorer, version(FLED, SANK))
    added, kept = outputs
    assert [(each.seq, each.index, each.text) for each in outputs] == [(2, 0, FLED), (3, 1, SANK)]
    assert (kept.kind, kept.score, kept.fact_id, kept.closest.score_id) == (
        "repeat",
        0,
        *[first.score_id] * 2,
    )
    assert (kept.importance, kept.doc_score) == (first.importance, pytest.approx(added.score / 2, abs=1e-4))
    assert (document.sentences, document.novel_sentences, document.score) == (2, 1, kept.doc_score)
    assert len({each.score_id for each in (first, *again)}) == 4
    assert run(scorer, version(FLED, SANK)) == again
    assert scorer.score("t", "Fog fell.").seq == 4


@pytest.mark.parametrize("is_newest_first", [False, True])
def test_a_live_blog_takes_the_room_of_its_text_sent_once(is_newest_first):
    posts, scorer, once = unlike(120), Scorer(topic_sentences=130, threshold=0), Scorer(threshold=0)
    for count in range(1, len(posts) + 1):
        scorer.score_many([version(*posts[:count][:: -1 if is_newest_first else 1])])
    once.score_many([version(*posts)])
    assert [each.text for each in read_on(scorer, "t")[0]] == posts
    assert held(scorer).count(b"\n") == held(once).count(b"\n")


def test_a_dropped_sentence_leaves_the_pages_and_another_telling_stands_in():
    scorer = Scorer()
    scorer.score_many([version(SANK, ALLEGATION), version(SANK)])
    page = scorer.catch_up("t")
    assert texts(page) == [SANK]
    scorer.score("t", ALLEGATION, doc_id="other")
    assert (
        texts(scorer.catch_up("t", page.next)) == texts(scorer.catch_up("t", page.next, 50)) == [ALLEGATION]
    )


def test_a_mended_typo_is_no_news_to_one_reader_and_not_lost_to_another(monkeypatch):
    monkeypatch.setattr("newsieve.queries.catch_up.PAGE", 1)
    scorer, mended = Scorer(), FLED.replace("a lifeboat", "the lifeboat")
    scorer.score_many([version(FLED, SANK), {"topic": "t", "text": ALLEGATION}])
    cursor = read_on(scorer, "t")[1]
    scorer.score_many([version(mended, SANK)])
    assert read_on(scorer, "t", cursor)[0] == scorer.catch_up("t", cursor, 50).sentences == []
    assert [each.text for each in read_on(scorer, "t")[0]] == [SANK, ALLEGATION, mended]


def test_an_older_version_that_comes_later_changes_nothing_that_stands():
    scorer = Scorer()
    scorer.score_many([version(SANK, FLED, time=1.8e9 + 60), version(SANK, ALLEGATION, time=1.8e9)])
    assert texts(scorer.catch_up("t")) == [SANK, FLED]


def test_a_sentence_event_takes_the_place_of_the_one_at_its_index():
    scorer = Scorer()
    for index, text in [
        (0, SANK),
        (1, ALLEGATION),
        (1, FLED),
        (None, "Fog fell."),
        (None, "Divers gave up."),
    ]:
        scorer.score("t", text, doc_id="a", index=index)
    assert texts(scorer.catch_up("t")) == [SANK, FLED, "Fog fell.", "Divers gave up."]


def test_a_revision_under_its_first_time_is_not_taken_for_a_late_report():
    toll = "The death toll from the Varn ferry sinking rose to {}."
    other = {"topic": "t", "time": 1.8e9 + 3600, "text": toll.format(19)}
    events = [version(SANK, time=1.8e9), other, version(SANK, toll.format(31), time=1.8e9)]
    assert Scorer().score_many(events)[-1].kind == "update"


def test_a_crash_sends_the_kept_sentences_again():
    world = World().publish([version(SANK, ALLEGATION), version(FLED, SANK), version(FLED, SANK, ALLEGATION)])
    world.worker().run().kill()
    before = world.outputs()
    world.discard_outputs()
    world.worker().run()
    assert distinct(world.outputs()) == distinct(before)
    assert sum(each["type"] == "sentence" for each in before) == 7


def test_a_lost_commit_sends_the_same_again_after_a_kept_sentence_is_evicted():
    advert = "Sign up for our newsletter and follow us on Twitter."
    others = [{"topic": "t", "text": text} for text in unlike(3)]
    events = [version(advert, SANK), version(advert, SANK, FLED), version(advert, SANK, ALLEGATION, FLED)]
    world = World(topic_sentences=5).publish([*events, *others])
    world.worker().run().checkpoint().kill()
    first = {each["score_id"]: each for each in world.outputs()}
    world.discard_outputs()
    world.cluster.commits |= {at: each._replace(offset=0) for at, each in world.cluster.commits.items()}
    world.worker().run()
    again = [each for each in world.outputs() if each.get("doc_length") == 4]
    assert [each["text"] for each in again] == [ALLEGATION, FLED]
    assert again == [first[each["score_id"]] for each in again]


@pytest.mark.parametrize("model", ["default", "lee"])
def test_whatever_a_revision_keeps_scores_nothing(model):
    scorer, lines = Scorer(model), [SANK, "Click here to read more about the ferry.", "And so it was."]
    scorer.score_many([version(*lines)])
    *kept, added = scorer.score_many([version(*lines, FLED)])
    assert [(each.score, each.doc_score, each.novel) for each in kept] == [(0, 0, False)] * 3
    assert added.doc_score == pytest.approx(added.score / 4, abs=1e-4)
