"""A fact fires once, when enough sources have told it."""

from collections import defaultdict

import pytest

from newsieve import NewsieveError, Scorer, StoryEvent
from newsieve.training.corpora.dataset import read_corpora
from newsieve.training.evaluation.readers import facts_measures, serve
from tests.rig.basics import corpus, json_lines, newsieve
from tests.rig.simulation import NAMES, World, model_named
from tests.rig.streams import mixed_stream

TWELVE, MORE = "The ferry disaster killed twelve people.", "The ferry disaster killed 31 people."
CAPTAIN = "Police arrested the captain at his home in Varn."


def told(*tellings, **fields):
    return [{"topic": "ferry", "text": text, "source": source, **fields} for source, text in tellings]


def developments(events, **settings):
    return [
        each for each in Scorer(**settings).score_many(events, stories=True) if each.type == "development"
    ]


def test_the_second_source_confirms_a_fact_and_the_third_does_not_again():
    events = told(("Wire", TWELVE), ("Wire", TWELVE), ("Post", "Ferry disaster kills 12"), ("Radio", TWELVE))
    events[0] |= {"url": "https://wire.example/1", "doc_id": "w1", "time": 1}
    events[2] |= {"time": 2}
    first, _, second, fired, third = outputs = Scorer().score_many(events, stories=True)
    assert isinstance(fired, StoryEvent)
    assert fired == {
        "type": "development",
        "score_id": fired.score_id,
        "topic": "ferry",
        "fact_id": first.score_id,
        "text": TWELVE,
        "kind": "new",
        "changes": [],
        "sources": ["Wire", "Post"],
        "supersedes": None,
        "superseded_by": None,
        "time": 2,
        "doc_id": "w1",
        "source": "Wire",
        "url": "https://wire.example/1",
    }
    assert second.fact_id == third.fact_id == first.score_id
    assert len({output.score_id for output in outputs}) == 5
    assert Scorer().score_many(events) == [output for output in outputs if output is not fired]


@pytest.mark.parametrize("needed", [1, 2, 3, 4])
def test_the_number_of_sources_is_a_setting(needed):
    events = told(*((source, TWELVE) for source in "aabbc"))
    wanted = [list("abc"[:needed])] if needed <= 3 else []
    assert [each.sources for each in developments(events, alert_sources=needed)] == wanted


def test_the_setting_has_a_variable_and_limits():
    event = '{"topic": "t", "doc_id": "a", "text": "A dam held."}'
    outputs = json_lines(newsieve("score", "-", "--stories", stdin=event, alert_sources=1).stdout)
    assert [output["type"] for output in outputs] == ["sentence", "development"]
    assert "NEWSIEVE_ALERT_SOURCES" in newsieve("score", "-", "--alert-sources", "0").stderr
    for wrong in (0, 2.5, "2"):
        with pytest.raises(NewsieveError, match="1 to 1000 sources"):
            Scorer(alert_sources=wrong)


def test_a_source_is_the_outlet_or_else_the_article():
    def sources(*fields):
        return [each.sources for each in developments({"topic": "t", "text": TWELVE} | f for f in fields)]

    assert sources({"doc_id": "a"}, {"doc_id": "b"}) == [["a", "b"]]
    assert sources({"doc_id": "a", "source": "Wire"}, {"doc_id": "b", "source": "Wire"}) == []
    assert sources({"doc_id": "a"}, {}, {"id": "x"}) == []
    assert sources({}, {"doc_id": "a"}, {"source": "Post"}) == [["a", "Post"]]


def test_an_update_and_a_denial_name_what_they_supersede():
    denied = "Police did not arrest the captain at his home in Varn."
    events = told(*((source, text) for text in (TWELVE, CAPTAIN, MORE, denied) for source in "ab"))
    twelve, captain, more, denial = developments(events)
    assert (more.kind, more.changes, more.supersedes) == (
        "update",
        [{"from": "twelve", "to": "31", "counts": "people killed"}],
        twelve.fact_id,
    )
    assert (denial.kind, denial.text, denial.supersedes) == ("denial", denied, captain.fact_id)


def test_an_old_figure_that_is_confirmed_late_says_what_superseded_it():
    more, twelve = developments(told(("a", TWELVE), ("a", MORE), ("b", MORE), ("c", TWELVE)))
    assert (more.superseded_by, twelve.superseded_by) == (None, more.fact_id)


def test_a_fuller_telling_is_shown_in_place_of_a_headline():
    full = "Twelve people were killed when a ferry sank off Varn harbour."
    (fired,) = developments(told(("Wire", "Ferry sank off Varn harbour, 12 killed"), ("Post", full)))
    assert (fired.text, fired.source, fired.sources) == (full, "Post", ["Wire", "Post"])


def test_a_lead_is_a_fact_apart_from_its_headline():
    lead = "A landslide closed the Varn Pass road on Monday, trapping nine hikers in a mountain hut."
    retold = "9 hikers are trapped in a mountain hut after a landslide closed the Varn Pass road."
    articles = [
        ("Landslide traps hikers on Varn Pass", lead),
        ("Hikers trapped by Varn Pass landslide", retold),
    ]
    events = [{"topic": "t", "doc_id": title, "title": title, "body": body} for title, body in articles]
    assert [each.text for each in developments(events)] == [articles[0][0], lead]


def test_seeds_probes_boilerplate_and_redeliveries_never_fire():
    assert developments(told(("a", TWELVE), op="seed") + told(("b", TWELVE), ("c", TWELVE))) == []
    assert developments(told(("a", TWELVE)) + told(("b", TWELVE), op="seed")) == []
    assert developments(told(("a", TWELVE), op="probe"), alert_sources=1) == []
    probed = told(("a", TWELVE)) + told(("b", TWELVE), op="probe") + told(("c", TWELVE))
    assert [each.sources for each in developments(probed)] == [["a", "c"]]
    assert developments(told(*((s, "Subscribe to our newsletter for more stories.") for s in "ab"))) == []
    polled = [{"topic": "t", "doc_id": name, "body": TWELVE} for name in "ab"]
    assert len(developments(polled * 3)) == 1


def test_a_fact_does_not_fire_again_as_its_tellings_are_evicted():
    events = told(*((f"outlet {number}", TWELVE) for number in range(40)))
    for budget in (0, 100):
        scorer = Scorer(topic_sentences=3, context_memory_mb=budget)
        batches = ([event, {"topic": "other", "text": CAPTAIN}] for event in events)
        outputs = [output for batch in batches for output in scorer.score_many(batch, stories=True)]
        assert sum(output.type == "development" for output in outputs) == 1


def test_a_forgotten_topic_starts_over():
    events = told(("a", TWELVE), ("b", TWELVE))
    assert len(developments([*events, {"topic": "ferry", "op": "forget"}, *events])) == 2


@pytest.mark.parametrize("needed", [1, 2, 3])
def test_exactly_the_facts_with_enough_sources_fire(needed):
    events = [event for event in mixed_stream(4, 2500, topics=6) if event["op"] != "forget"]
    outputs = {o.score_id: o for o in Scorer(alert_sources=needed).score_many(events, stories=True)}
    news = {name for name, each in outputs.items() if each.type == "sentence" and each.novel}
    sources, texts = defaultdict(dict), defaultdict(set)
    for each in outputs.values():
        if each.type == "sentence" and each.op == "score" and each.fact_id in news:
            sources[each.fact_id] |= dict.fromkeys(filter(None, [each.source or each.doc_id]))
            texts[each.fact_id].add(each.text)
    fired = [each for each in outputs.values() if each.type == "development"]
    wanted = [(fact, list(names)[:needed]) for fact, names in sources.items() if len(names) >= needed]
    assert sorted((each.fact_id, each.sources) for each in fired) == sorted(wanted) != []
    assert all(each.text in texts[each.fact_id] for each in fired)


def test_a_development_of_many_long_names_fits_a_kafka_record():
    names = [f"{number}{chr(1) * 2040}" for number in range(60)]
    world = World(alert_sources=60).publish(told(*((name, TWELVE) for name in names)))
    world.worker().run()
    (record,) = world.records(NAMES.stories)
    assert len(record.value) < 200_000


@pytest.mark.parametrize(("before", "after", "count"), [(2, 3, 1), (3, 2, 0)])
def test_changing_the_setting_raises_no_alarm_about_old_news(before, after, count):
    world = World().publish(told(("a", TWELVE), ("b", TWELVE)))
    world.worker(alert_sources=before).run().stop()
    world.publish(told(("c", TWELVE), ("d", TWELVE))).worker(alert_sources=after).run()
    assert len(world.outputs(NAMES.stories)) == count


@pytest.mark.slow
def test_developments_and_catch_ups_tell_real_stories_facts():
    model = model_named("default")
    measures = facts_measures([serve(model, story, 0.5) for story in read_corpora([corpus("facts.jsonl")])])
    assert measures["developments_f"] > 0.4
    assert measures["facts_in_a_catch_up"] > 0.35
