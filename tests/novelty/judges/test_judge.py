"""The slot for a model, filled with judges that read text, or take their time."""

import pytest

from newsieve.contract.events import parse_event
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.boilerplate import BoilerplateScreen
from newsieve.novelty.judges.judge import Replaced, Verdict
from newsieve.novelty.judging import RUN_SECONDS
from newsieve.novelty.stage import NoveltyStage
from newsieve.runtime.local import LocalStage
from tests.rig.simulation import World
from tests.rig.streams import mixed_stream


class Reader:
    """A sentence is a repeat if it ends as one of the earlier ones does."""

    name, digest, recipe, screen = "reader@1", "", Recipe(("news-sources@1",)), BoilerplateScreen(None)

    def __init__(self):
        self.seen = []

    def judge(self, cases):
        self.seen += (seen := [(case.text, case.lang, case.earlier()) for case in cases])
        return [
            Verdict(0.1 if any(each.text[-8:] == text[-8:] for each in earlier) else 0.9)
            for text, _, earlier in seen
        ]


def judged(events, batch=1000, memory=100):
    stage, outputs = LocalStage(NoveltyStage(judge := Reader(), 0.5, 30, memory)), []
    for start in range(0, len(events), batch):
        results = stage.run([parse_event(event) for event in events[start : start + batch]])
        outputs += [output for result in results for answer in result.answers for output in answer.outputs()]
    return judge.seen, outputs


def test_a_judge_sees_the_text_and_the_earlier_sentences_and_its_verdicts_are_the_scores():
    first = {"text": "The ferry sank off Tarnby.", "doc_id": "a", "source": "Wire", "time": 5}
    texts = "Farmers sold the vineyards.", "A ferry has sunk off Tarnby.", "The ferry sank off Tarnby."
    events = [{"topic": "t", "lang": "en-GB"} | each for each in (first, *({"text": text} for text in texts))]
    seen, outputs = judged(events)
    original, reworded = (0, first["text"], "a", "Wire", 5), (2, texts[1], None, None, None)
    assert seen == [
        (first["text"], "en-GB", []),
        (texts[0], "en-GB", []),
        (texts[1], "en-GB", [original]),
        (texts[2], "en-GB", [original, reworded]),
    ]
    assert [(each.score, each.kind) for each in outputs] == [
        (1.0, "new"),
        (0.9, "new"),
        (0.1, "repeat"),
        (0.0, "repeat"),
    ]
    assert {each.model for each in outputs} == {"reader@1"}


def test_a_verdicts_importance_and_standalone_reach_the_output(monkeypatch):
    events = [{"topic": "t", "text": text} for text in ("The ferry sank.", "Farmers sold the vineyards.")]
    assert [(each.importance, each.standalone) for each in judged(events)[1]] == [(None, None)] * 2
    monkeypatch.setattr(Reader, "judge", lambda _, cases: [Verdict(0.9, 0.25, 0.75)] * len(cases))
    last = judged(events)[1][-1]
    assert (last.importance, last.standalone) == (0.25, 0.75)


@pytest.mark.parametrize(("batch", "memory"), [(1, 100), (7, 0)])
def test_it_sees_the_same_however_events_are_batched_and_contexts_rebuilt(batch, memory):
    events = mixed_stream(0, 300, topics=2, retractions=0.02)
    seen, outputs = judged(events)
    assert sum(len(earlier) > 1 for _, _, earlier in seen) > 100
    assert judged(events, batch, memory) == (seen, outputs)


def test_a_batch_ends_when_the_judge_has_used_up_its_second(monkeypatch):
    world = World().publish([{"topic": "t", "text": f"Gauge {number} rose."} for number in range(400)])
    worker = world.worker()

    def slowly(cases):
        world.seconds += 0.01 * len(cases)
        return [Verdict(0.9)] * len(cases)

    monkeypatch.setattr(worker.stage.judge, "judge", slowly)
    while not worker.poll():
        pass
    assert len(worker.batch[0]) == 400
    assert 1 < worker.handle().seconds <= 1 + 2 * RUN_SECONDS
    worker.run()
    assert [each["seq"] for each in world.outputs()] == list(range(400))


def test_a_fast_judge_is_given_whole_batches(monkeypatch):
    world, sizes = World().publish([{"topic": "t", "text": f"Gauge {n} rose."} for n in range(400)]), []
    worker = world.worker()

    def quickly(cases):
        world.seconds += 1e-5 * len(cases)
        sizes.append(len(cases))
        return [Verdict(0.9)] * len(cases)

    monkeypatch.setattr(worker.stage.judge, "judge", quickly)
    worker.run()
    assert sizes == [1, 399]


def stage_that_says(verdicts, monkeypatch):
    """With a verdict for each text. Every other is new."""
    monkeypatch.setattr(Reader, "judge", lambda _, cases: [verdicts.get(c.text, Verdict(0.9)) for c in cases])
    return NoveltyStage(Reader(), 0.5, 30, 100)


@pytest.mark.parametrize("is_rebuilt", [False, True])
@pytest.mark.parametrize("is_sure", [False, True])
def test_an_unsure_repeat_has_no_fact_and_its_copies_name_it(is_sure, is_rebuilt, monkeypatch):
    first, repeat, retold = "The ferry sank.", "A vessel went down.", "A ship was lost."
    verdicts = {
        repeat: Verdict(0.1, retells=[(0, 0.9 if is_sure else 0.5)]),
        retold: Verdict(0.1, retells=[(1, 0.9)]),
    }
    local, outputs = LocalStage(stage := stage_that_says(verdicts, monkeypatch)), []
    for source, text in zip("abcde", [first, repeat, repeat, repeat, retold], strict=True):
        (result,) = local.run([parse_event({"topic": "t", "source": source, "text": text})])
        outputs += [output for answer in result.answers for output in answer.outputs()]
        outputs += [output for answer in result.answers for output in answer.story_events()]
        if is_rebuilt:
            stage.drop("")
    told = [each for each in outputs if each.type == "sentence"]
    places = {None: None} | {each.score_id: place for place, each in enumerate(told)}
    assert [places[each.fact_id] for each in told] == ([0] * 5 if is_sure else [0, None, 1, 1, 1])
    assert [places[each.fact_id] for each in outputs if each.type == "development"] == [0 if is_sure else 1]
    assert stage.rebuilds == 4 * is_rebuilt


def test_a_verdicts_claims_decide_the_kind(monkeypatch):
    verdicts = {
        "The ferry had 2 decks and 40 cabins.": Verdict(0.9),
        "It had 45 cabins.": Verdict(0.9, changes=[Replaced(0, 1, 0)]),
        "It was a barge.": Verdict(0.9, denies=0),
        "Ferry cabins on offer.": Verdict(0.1, is_junk=True, retells=[(0, 0.9)]),
        "It had about 50 cabins.": Verdict(0.1, changes=[Replaced(0, 1, 0)], denies=0),
    }
    local = LocalStage(stage_that_says(verdicts, monkeypatch))
    results = local.run([parse_event({"topic": "t", "text": text}) for text in verdicts])
    outputs = [output for result in results for answer in result.answers for output in answer.outputs()]
    assert [(each.kind, each.changes, bool(each.revises), bool(each.fact_id)) for each in outputs] == [
        ("new", [], False, True),
        ("update", [{"from": "40", "to": "45", "counts": "cabins"}], True, True),
        ("denial", [], True, True),
        ("boilerplate", [], False, False),
        ("repeat", [], False, False),
    ]
