"""`kind`, `changes` and `fact_id`."""

import pytest

from newsieve import Scorer
from newsieve.inference.folder import SHIPPED
from tests.rig.streams import mixed_stream

SANK = "A ferry sank off Varn on Monday, killing twelve people."
RETOLD = "Twelve people were killed when a ferry sank off Varn."
TOLL = "The death toll from the ferry disaster has risen to 31."
ARREST = "Police arrested the captain on suspicion of negligence."
JUNK = "Subscribe to our newsletter for more stories."


def run(*events, **settings):
    events = [{"text": event} if isinstance(event, str) else event for event in events]
    return Scorer(**settings).score_many([{"topic": "ferry", **event} for event in events])


def test_a_story_has_each_kind_and_each_repeat_names_the_first_telling():
    outputs = run(SANK, RETOLD, JUNK, TOLL, ARREST, "Police did not arrest the captain.", RETOLD, TOLL)
    places = {None: None} | {output.score_id: place for place, output in enumerate(outputs)}
    assert [(output.kind, output.novel, places[output.fact_id], output.changes) for output in outputs] == [
        ("new", True, 0, []),
        ("repeat", False, 0, []),
        ("boilerplate", False, None, []),
        ("update", True, 3, [{"from": "Twelve", "to": "31", "counts": "dead"}]),
        ("new", True, 4, []),
        ("denial", True, 5, []),
        ("repeat", False, 0, []),
        ("repeat", False, 3, []),
    ]


@pytest.mark.parametrize(
    ("form", "was", "now", "counts"),
    [
        ("The storm destroyed {} homes in Varn.", "twenty-one", "40", "homes destroyed"),
        ("The storm destroyed {} homes in Varn.", "900", "1,200", "homes destroyed"),
        ("The storm destroyed {} homes in Varn.", "１２", "４０", "homes destroyed"),
        ("Repairs to the pier will cost ${}.", "3.5 million", "4.2 million", "cost"),
        ("Polls in Varn close at {}.", "20:00", "21:00", None),
    ],
)
def test_changes_are_as_written(form, was, now, counts):
    assert run(form.format(was), form.format(now))[1].changes == [{"from": was, "to": now, "counts": counts}]


@pytest.mark.parametrize("depth", [0, 3000])
def test_a_toll_is_tied_to_its_last_value_however_much_lies_between(depth):
    between = [{"op": "seed", "text": e["text"]} for e in mixed_stream(0, depth) if "text" in e]
    *_, update, again = run(
        "The Ostara ferry disaster killed 60 passengers.",
        *between,
        "The death toll among passengers in the Ostara ferry disaster is 164.",
        "The Ostara ferry disaster killed 164 passengers.",
    )
    assert (update.kind, update.changes) == ("update", [{"from": "60", "to": "164", "counts": "dead"}])
    assert (again.kind, again.changes) == ("repeat", [])


def test_a_toll_from_a_headline_is_no_update_in_the_storys_own_words():
    killed = "A strong earthquake struck eastern Varnia on Monday, killing at least {} people."
    assert run(killed.format(14), "Varnia quake toll rises to 29", killed.format(29))[2].kind == "repeat"


@pytest.mark.parametrize("text", ["By Ana Reyes", "By OREN VASK, Harbour Correspondent"])
def test_a_byline_is_boilerplate_even_at_the_start_of_a_topic(text):
    assert [output.kind for output in run({"body": f"{text}\n\n{SANK}"})] == ["boilerplate", "new"]


@pytest.mark.parametrize("op", ["score", "seed"])
@pytest.mark.parametrize("memory", [100, 0])
def test_boilerplate_leaves_later_scores_as_they_would_be(op, memory):
    junk = {"op": op, "text": "Subscribe to our newsletter for more police stories."}
    scorer = Scorer(context_memory_mb=memory)
    assert scorer.score("ferry", junk["text"], op="probe").kind == "boilerplate"
    for event in [junk, {"text": SANK}, junk, {"topic": "other", "text": SANK}]:
        scorer.score_many([{"topic": "ferry", **event}])
    after, alone = scorer.score("ferry", ARREST), run(SANK, ARREST)[1]
    assert (after.score, after.new_terms, after.closest) == (alone.score, alone.new_terms, None)


@pytest.mark.parametrize("text", ["The captain was arrested.", "The airport remains closed."])
def test_the_last_sentence_of_a_brief_is_no_boilerplate(text):
    assert run({"body": f"{SANK} {text}"})[1].kind == "new"


def test_a_seed_stands_for_a_fact_and_a_probe_cites_it():
    (probe,) = run({"op": "seed", "text": SANK, "source": "Archive"}, {"op": "probe", "text": RETOLD})
    assert (probe.kind, probe.fact_id, probe.closest.source) == ("repeat", probe.closest.score_id, "Archive")


def test_a_fact_outlives_its_first_telling():
    first, *_, last = run(*[SANK] * 40, topic_sentences=10)
    assert last.fact_id == first.score_id


@pytest.mark.parametrize("model", SHIPPED)
def test_what_holds_of_every_output_whatever_the_threshold(model):
    events = mixed_stream(5, 600, topics=3)
    outputs, strict = (Scorer(model, threshold=t).score_many(events) for t in (0.5, 0.95))
    assert [(o.kind, o.changes, o.fact_id) for o in outputs] == [
        (o.kind, o.changes, o.fact_id) for o in strict
    ]
    kinds = {output.kind for output in outputs}
    assert (
        kinds - {"denial"} == {"new", "update", "repeat"}
        if model == "default"
        else kinds == {"new", "repeat"}
    )
    known = {output.score_id: output for output in outputs}
    for output in outputs:
        assert (
            output.novel
            == (output.kind in ("new", "update", "denial"))
            == (output.fact_id == output.score_id)
        )
        assert bool(output.changes) <= (output.kind == "update") <= bool(output.revises)
        assert all(change["to"] in output.text for change in output.changes)
        if first := known.get(output.fact_id):
            assert first.topic == output.topic
            assert first.novel or (first.kind, first.fact_id) == ("repeat", None)
