"""What readers need of `default`, in short topics and long ones."""

import random
from collections import defaultdict

import pytest

from newsieve import Scorer
from tests.rig.basics import ROOT, corpus, json_lines
from tests.rig.streams import mixed_stream, sentence

NEVER_WRONG = {"surface", "number-format", "number-update", "negation"}


def cases(name):
    """The cases of each story, by its sentences."""
    contexts, stories = defaultdict(list), defaultdict(list)
    for event in json_lines((ROOT / "tests/cases" / name).read_text()):
        if "kind" in event:
            stories[tuple(contexts[event["topic"]])].append(event)
        else:
            contexts[event["topic"]].append(event["text"])
    return stories


def unrelated(source):
    if source == "invented":
        rng = random.Random(0)
        return [sentence(rng) for _ in range(3000)]
    return [event["text"] for event in json_lines(corpus(source).read_text())[:5000]] if source else []


@pytest.mark.parametrize(
    "before", [None, "invented", "unlabelled/reuters.jsonl", "unlabelled/long-stories.jsonl"]
)
@pytest.mark.parametrize("name", ["behaviour.jsonl", "more-behaviour.jsonl"])
def test_behaviour(name, before):
    filler, wrong, total = unrelated(before), [], 0
    for story, judged in cases(name).items():
        scorer = Scorer()
        scorer.score_many({"topic": "t", "op": "seed", "text": text} for text in [*filler, *story])
        wrong += [
            case for case in judged if scorer.score("t", case["text"], op="probe").novel != case["novel"]
        ]
        total += len(judged)
    assert [case for case in wrong if case["kind"] in NEVER_WRONG] == []
    assert len(wrong) <= total / 10, wrong


@pytest.mark.parametrize("length", [100, 250, 5000])
def test_a_fresh_fact_about_a_well_worn_subject_is_novel(length):
    rng, scorer = random.Random(1), Scorer()
    scorer.score_many({"topic": "t", "text": sentence(rng)} for _ in range(length))
    assert scorer.score(
        "t", "Mayor Orlan resigned after auditors traced missing relief money to her brother."
    ).novel


@pytest.mark.parametrize(
    ("then", "novel"),
    [
        ("Seven crew were rescued.", True),
        ("Three are missing and seven crew were rescued.", True),
        ("Seven are missing.", False),
        ("Seven are missing, and three crew were rescued.", False),
    ],
)
def test_a_known_number_is_news_where_it_counts_something_else(then, novel):
    scorer = Scorer()
    scorer.score("t", "Three crew were rescued and seven are missing.")
    assert scorer.score("t", then).novel == novel


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("A trawler sank off Tarnby.", "Two trawlers sank off Tarnby."),
        ("The harbour opens at 7 a.m.", "The harbour opens at 7 p.m."),
        ("The port paid the crews.", "The port denied paying the crews."),
        ("The council approved the new pier.", "The council failed to approve the new pier."),
        ("Nobody was aboard the trawler.", "Children were aboard the trawler."),
        ("A trawler sank off Tarnby.", "FALSE: A trawler sank off Tarnby."),
    ],
)
def test_updates_and_denials_in_other_words(first, then):
    scorer = Scorer()
    scorer.score("t", first)
    assert scorer.score("t", then).novel


def test_a_name_that_a_rewrite_moves_makes_no_new_link():
    scorer = Scorer()
    scorer.score("t", "The veteran ferry was sold for scrap.")
    scorer.score("t", "Harbour pilot Oren Vask retires after 40 years in Tarnby")
    assert not scorer.score("t", "Oren Vask, veteran harbour pilot, retires after 40 years in Tarnby").novel


def test_an_exact_repeat_is_found_behind_thousands_of_near_ones():
    rng, scorer = random.Random(2), Scorer()
    first = scorer.score("t", "Police closed bridges.")
    scorer.score_many({"topic": "t", "text": sentence(rng)} for _ in range(5000))
    again = scorer.score("t", "Police closed bridges.")
    assert (again.score, again.closest.score_id) == (0, first.score_id)


@pytest.mark.parametrize(
    ("lang", "first", "repeat", "update", "denial"),
    [
        (
            "es",
            "El incendio destruyó doce casas en Varn.",
            "En Varn, el incendio destruyó 12 casas.",
            "El incendio destruyó 31 casas en Varn.",
            "El incendio no destruyó casas en Varn.",
        ),
        (
            "de",
            "Das Feuer zerstörte zwölf Häuser in Varn.",
            "In Varn zerstörte das Feuer 12 Häuser.",
            "Das Feuer zerstörte 31 Häuser in Varn.",
            "Das Feuer zerstörte keine Häuser in Varn.",
        ),
        (
            "zh",
            "港口今天关闭，12艘渡轮停航。",
            "12艘渡轮停航，港口今天关闭。",
            "港口今天关闭，31艘渡轮停航。",
            "港口今天没有关闭。",
        ),
    ],
)
def test_other_languages(lang, first, repeat, update, denial):
    scorer = Scorer(lang=lang)
    scorer.score("t", first)
    assert [scorer.score("t", text, op="probe").novel for text in (repeat, update, denial)] == [
        False,
        True,
        True,
    ]


def test_every_sentence_has_an_importance_and_a_standalone():
    texts = ["", "Subscribe to our newsletter for more stories.", "A dam held.", "A dam held.", "!!!"]
    events = [*({"topic": "t", "text": text} for text in texts), *mixed_stream(0, 100)]
    outputs = Scorer().score_many(events)
    assert all(0 <= output.importance <= 1 and 0 <= output.standalone <= 1 for output in outputs)
    assert outputs[3].importance > 0 < outputs[3].standalone  # a copy is judged too
    for model in ("lee", "gamon"):
        assert {(o.importance, o.standalone) for o in Scorer(model).score_many(events)} == {(None, None)}


def test_a_lead_matters_more_than_a_routine_quotation_and_stands_alone_better_than_a_reply():
    body = [
        "A ferry sank off Varn on Monday, killing twelve people.",
        "Police arrested the captain on suspicion of negligence.",
        '"Our thoughts are with the families at this difficult time," a spokesman said.',
        "He said that it was.",
        "But they did not know why it had turned.",
    ]
    lead, full, quotation, *replies = Scorer().score_many([{"topic": "t", "body": " ".join(body)}])
    assert lead.importance > 0.5 > quotation.importance
    assert [reply.standalone < 0.5 < full.standalone for reply in replies] == [True, True]
