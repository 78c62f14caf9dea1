"""The slot for a model, filled with judges that read text, or take their time."""

import pytest

from newsieve.contract.events import parse_event
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.boilerplate import BoilerplateScreen
from newsieve.novelty.judges.judge import Verdict
from newsieve.novelty.judging import RUN_SECONDS
from newsieve.novelty.stage import NoveltyStage
from newsieve.runtime.local import LocalStage
from tests.rig.simulation import World
from tests.rig.streams import mixed_stream


class Reader:
    """A sentence is a repeat if it ends as one of the earlier ones does."""

    name, digest, recipe, screen = "reader@1", "", Recipe(()), BoilerplateScreen(None)

    def __init__(self):
        self.seen = []

    def judge(self, cases):
        self.seen += (seen := [(case.text, case.lang, case.earlier()) for case in cases])
        return [
            Verdict(0.1 if any(each.text[-8:] == text[-8:] for each in earlier) else 0.9, "new")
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
    assert seen == [(texts[0], "en-GB", []), (texts[1], "en-GB", [(0, first["text"], "a", "Wire", 5)])]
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
    monkeypatch.setattr(Reader, "judge", lambda _, cases: [Verdict(0.9, "new", 0.25, 0.75)] * len(cases))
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
        return [Verdict(0.9, "new")] * len(cases)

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
        return [Verdict(0.9, "new")] * len(cases)

    monkeypatch.setattr(worker.stage.judge, "judge", quickly)
    worker.run()
    assert sizes == [1, 398]
