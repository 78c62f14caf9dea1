"""A ledger is a pure function of the retained entries, however it came to hold them."""

from functools import partial

import pytest

from newsieve import Scorer
from newsieve.queries.catch_up import catch_up
from newsieve.queries.outline import Outline
from newsieve.queries.sentences import explained
from newsieve.queries.steps import finish
from newsieve.queries.summaries import detail
from newsieve.state.formats import decode, encode
from tests.novelty.test_retraction import held, run
from tests.rig.streams import developing_stream

SEEDS = range(6)


@pytest.mark.parametrize("seed", SEEDS)
def test_neither_batches_nor_rebuilding_change_an_output(seed):
    events = developing_stream(seed, 250)
    settings = {"topic_sentences": (12, 40, 1000)[seed % 3], "alert_importance": (0.4, 0)[seed % 2]}
    settings["model"] = "lee" if seed % 6 == 4 else "default"
    whole, rebuilding, one_by_one = Scorer(**settings), Scorer(**settings), []
    for event in events:
        one_by_one += run(rebuilding, event)
        rebuilding._stage.drop("")
    assert run(whole, *events) == one_by_one
    assert held(whole) == held(rebuilding)
    stored = [value for history in whole._runtime.novelty.state.values() for _, value in history.items()]
    assert [encode(decode(value)) for value in stored] == stored
    assert {"retraction", "development"} < {each.type for each in one_by_one}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_kept_outline_answers_as_a_new_one_and_never_with_a_withdrawn_sentence(seed):
    scorer, cursor, bodies = Scorer(topic_sentences=(15, 1000)[seed % 2]), None, {}
    for event in developing_stream(seed, 150, topics=1):
        event |= {"time": None} if event["op"] != "retract" else {}  # so that each version is the latest
        outputs = scorer.score_many([event])
        if event["op"] == "retract":
            bodies[event["doc_id"]] = ""
        elif (
            "body" in event
            and event["op"] != "probe"
            and not event["id"]
            and bodies.get(event["doc_id"]) != ""
        ):
            bodies[event["doc_id"]] = event["body"]
        if (entries := scorer._runtime.novelty.state.get("story-0")) is None:
            continue
        queries = [
            partial(catch_up, since=since, words=words) for since in (None, cursor) for words in (None, 80)
        ]
        replies = [scorer._runtime.ask("story-0", query) for query in (detail, *queries)]
        assert replies == [finish(query(Outline(entries), "story-0")) for query in (detail, *queries)]
        for sentence in (each for reply in replies[1:] for each in reply.sentences):
            assert sentence.text in bodies.get(sentence.doc_id, sentence.text)
        for output in outputs[:1] if seed % 2 and event["op"] == "score" else ():
            assert (
                output.items() <= scorer._runtime.ask("story-0", partial(explained, seq=output.seq)).items()
            )
        cursor = replies[1].next if event["meta"]["n"] % 7 == 0 else cursor
