"""A fact fires once, when enough sources have told it."""

from collections import Counter, defaultdict

import pytest

from newsieve import NewsieveError, Scorer, StoryEvent
from newsieve.kafka.admin.topic_configs import SMALLEST_MESSAGE_LIMIT
from newsieve.runtime.layout import MARGIN
from newsieve.training.corpora.dataset import read_corpora
from newsieve.training.evaluation.briefing import alerts_measures, briefs_measures
from newsieve.training.evaluation.readers import serve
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
    events[0] |= {
        "url": "https://wire.example/1",
        "doc_id": "w1",
        "time": 1,
        "lang": "en-GB",
        "meta": {"desk": 4},
    }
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
        "headline": TWELVE,
        "sources": ["Wire", "Post"],
        "supersedes": None,
        "superseded_by": None,
        "time": 2,
        "doc_id": "w1",
        "source": "Wire",
        "outlet": "wire",
        "url": "https://wire.example/1",
        "importance": first.importance,
        "lang": "en-GB",
        "meta": {"desk": 4},
    }
    assert second.fact_id == third.fact_id == first.score_id
    assert len({output.score_id for output in outputs}) == 5
    assert Scorer().score_many(events) == [output for output in outputs if output is not fired]


@pytest.mark.parametrize("needed", [1, 2, 3, 4])
def test_the_number_of_sources_is_a_setting(needed):
    events = told(*((source, TWELVE) for source in "aabbc"))
    wanted = [list("abc"[:needed])] if needed <= 3 else []
    assert [each.sources for each in developments(events, alert_sources=needed)] == wanted


def test_each_setting_has_a_variable_and_limits():
    event = '{"topic": "t", "doc_id": "a", "text": "A dam held."}'
    for importance, types in [(0, ["sentence", "development"]), (1, ["sentence"])]:
        ended = newsieve("score", "-", "--stories", stdin=event, alert_sources=1, alert_importance=importance)
        assert [output["type"] for output in json_lines(ended.stdout)] == types
    for wrong in (-0.1, 2, "0.5", float("nan")):
        with pytest.raises(NewsieveError, match="between 0 and 1"):
            Scorer(alert_importance=wrong)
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


def test_an_old_figure_that_is_confirmed_late_fires_only_if_every_fact_does():
    events = told(("a", TWELVE), ("a", MORE), ("b", MORE), ("c", TWELVE))
    assert [each.text for each in developments(events)] == [MORE]
    more, twelve = developments(events, alert_importance=0)
    assert (more.superseded_by, twelve.superseded_by) == (None, more.fact_id)


def test_a_detail_that_two_outlets_tell_is_no_development():
    detail = "The crossing takes an hour in calm weather."
    body = f"{TWELVE} It had left Ostrel at dawn. {detail}"
    events = [{"topic": "t", "source": name, "doc_id": name, "body": body} for name in "ab"]
    assert detail not in [each.text for each in developments(events)] != []
    assert detail in [each.text for each in developments(events, alert_importance=0)]


def test_a_new_toll_is_not_confirmed_by_an_outlet_that_tells_only_the_rest_of_its_sentence():
    rest = "Divers searched the wreck of the ferry off Varn harbour overnight"
    events = told(("a", TWELVE), ("a", f"{rest} as the death toll rose to 31."), ("b", f"{rest}."))
    assert not any("31" in each.text for each in developments(events))
    (fired,) = [each for each in developments(events + told(("c", MORE))) if "31" in each.text]
    assert fired.sources == ["a", "c"]


def test_the_like_news_of_another_place_is_another_development():
    texts = [
        f"Floods killed {toll} people in {town} on Monday." for toll, town in [(12, "Varn"), (3, "Tarnby")]
    ]
    assert [each.text for each in developments(told(*((s, text) for text in texts for s in "ab")))] == texts


def test_the_telling_that_is_shown_stands_alone():
    full = "Twelve people were killed when a ferry sank off Varn harbour."
    (fired,) = developments(
        told(("Wire", "It killed twelve when it sank off Varn harbour, he..."), ("Post", full))
    )
    assert (fired.text, fired.source, fired.sources) == (full, "Post", ["Wire", "Post"])


def test_a_headline_and_its_lead_are_one_development():
    lead = "A landslide closed the Varn Pass road on Monday, trapping nine hikers in a mountain hut."
    retold = "9 hikers are trapped in a mountain hut after a landslide closed the Varn Pass road."
    articles = [
        ("Landslide traps hikers on Varn Pass", lead),
        ("Hikers trapped by Varn Pass landslide", retold),
    ]
    events = [{"topic": "t", "doc_id": title, "title": title, "body": body} for title, body in articles]
    assert [each.text for each in developments(events)] in ([lead], [retold])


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
def test_with_no_bar_every_fact_with_enough_outlets_fires_once(needed):
    events = [event for event in mixed_stream(4, 2500, topics=6) if event["op"] != "forget"]
    events = [event | {"url": None} for event in events]
    found = Scorer(alert_sources=needed, alert_importance=0).score_many(events, stories=True)
    outputs = {each.score_id: each for each in found}
    news = {name for name, each in outputs.items() if each.type == "sentence" and each.novel}
    outlets, texts = defaultdict(set), defaultdict(set)
    for each in outputs.values():
        if each.type == "sentence" and each.op == "score" and each.fact_id in news:
            outlets[each.fact_id] |= {each.outlet} - {None}
            texts[each.fact_id].add(each.text)
    fired = Counter(each.fact_id for each in outputs.values() if each.type == "development")
    assert set(fired.values()) == {1}
    assert fired.keys() >= {fact for fact, names in outlets.items() if len(names) >= needed} != set()
    for each in (each for each in outputs.values() if each.type == "development"):
        assert (each.text in texts[each.fact_id], len(each.sources) >= needed) == (True, True)


def test_a_lead_does_not_tell_its_title_again():
    title = "Divers recover lost Halden bell from harbour"
    lead = "A bell that vanished from Halden in 1961 has been raised from the harbour."
    events = [
        {"topic": "bell", "doc_id": name, "title": title, "body": lead.replace("has been", verb)}
        for name, verb in [("wire", "has been"), ("post", "has been"), ("wire", "has now been")]
    ]
    assert len(developments(events)) == 1 < len(developments(events, alert_importance=0))


def test_the_largest_development_fits_any_kafka_topic():
    """A control character takes six bytes."""
    name, text = "\x01" * 2040, TWELVE + "\x01" * 4900
    fields = dict.fromkeys(["topic", "time", "url"], name) | {"text": text, "meta": {"x": "y" * 16_300}}
    events = [fields | dict.fromkeys(["source", "doc_id"], f"{number}{name}") for number in range(60)]
    world = World(alert_sources=60, alert_importance=0).publish(events)
    world.worker().run()
    (record,) = world.records(NAMES.stories)
    assert 190_000 < len(record.key) + len(record.value) < SMALLEST_MESSAGE_LIMIT - MARGIN


@pytest.mark.parametrize(("before", "after", "count"), [(2, 3, 1), (3, 2, 0)])
def test_changing_the_setting_raises_no_alarm_about_old_news(before, after, count):
    world = World().publish(told(("a", TWELVE), ("b", TWELVE)))
    world.worker(alert_sources=before).run().stop()
    world.publish(told(("c", TWELVE), ("d", TWELVE))).worker(alert_sources=after).run()
    assert len(world.outputs(NAMES.stories)) == count


@pytest.mark.slow
def test_alerts_and_briefs_of_real_stories():
    """The model was fitted to these, so the bars only catch a fault. `evaluate` gives honest figures."""
    model = model_named("default")
    topics = [serve(model, story, 0.5) for story in read_corpora([corpus("labelled/readers.jsonl")])]
    alerts, briefs = alerts_measures(topics), briefs_measures(topics)
    assert min(alerts["worth_sending"], alerts["due_facts_sent"], briefs["useful"]) > 0.5
    assert briefs["key_facts_told"] > 0.57
    assert max(alerts["junk"], briefs["junk"]) < 0.07
