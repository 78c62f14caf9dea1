"""Articles that share a template, a guid or a wrong date."""

import pytest

from newsieve import Scorer
from tests.stories.test_assignment import BANK, DAY, FERRY, FERRY_LATER, NOON, pattern

FOOTER = (
    "Harbour Radio is a volunteer station serving the coast and islands. "
    "Support our newsroom with a monthly donation, download the Harbour app, and join 4,000 neighbours "
    "who get the Lighthouse newsletter every Friday."
)
ITEMS = [
    {"title": "Library extends its hours", "body": "Doors will close at nine."},
    {"title": "Village choir wins a medal", "body": "Judges praised the altos."},
    {"title": "Seals return to the estuary", "body": "Wardens counted forty pups."},
]


def with_footer(items, **fields):
    return [
        item | {"body": f"{item['body']} {FOOTER.replace('4,', f'{n + 4},')}"} | fields
        for n, item in enumerate(items)
    ]


@pytest.mark.parametrize("fields", [{"source": "Harbour Radio"}, {"outlet": "radio.example"}, {}], ids=str)
def test_a_footer_joins_nothing_and_parts_nothing(fields):
    assert pattern([*with_footer([*ITEMS, FERRY, FERRY_LATER], **fields), BANK]) == "abcdde"


@pytest.mark.parametrize("seam", ["<br>", " | ", " "])
@pytest.mark.parametrize("more", ["", " Write to us."])
def test_nor_does_a_footer_that_runs_into_the_text(seam, more):
    footer = (
        f"The Orvalen Lantern Trust, founded by Ilse Kvexa, pays for reporting in Zorlin and Dravmoor.{more}"
    )
    events = [
        each | {"body": each["body"].rstrip(".") + seam + footer, "source": "Radio"}
        for each in (*ITEMS, FERRY, FERRY_LATER)
    ]
    assert pattern(events) == "abcdd"


def test_a_footer_that_names_its_source_counts_not_even_the_first_time():
    first = ITEMS[0] | {"body": "Tarnby Radio is run by Tarnby volunteers.", "source": "Tarnby Radio"}
    assert pattern([first, {"title": "Tarnby ferry capsizes"}]) == "ab"


def test_a_footer_is_remembered_past_other_sources_and_through_probes():
    first, second, third = with_footer(ITEMS, source="Harbour Radio")
    others = [
        {"title": f"{n}00{n}", "body": f"Word{'abcdefghij'[n % 10]}{'klmnopqrstuvwxy'[n // 10]}."}
        for n in range(150)
    ]
    scorer = Scorer()
    topics = [
        scorer.score_many([each])[0].topic for each in (first, *others, second | {"op": "probe"}, third)
    ]
    assert topics.count(topics[0]) == 1


@pytest.mark.parametrize("form", ["Harbour Notebook: {}", "{} | Harbour Notebook", "[Harbour Notebook] {}"])
def test_a_label_on_every_headline_joins_nothing(form):
    titles = ["Seals return", "Choir wins medal", "Library extends hours", "Wardens count returning seals"]
    assert pattern([{"title": form.format(title), "source": "Radio"} for title in titles]) == "abca"


@pytest.mark.parametrize(("source", "stories"), [("Orvalen Courier", "abcdef"), ("The Courier", "aaabcd")])
def test_a_local_papers_town_joins_nothing_once_it_is_known(source, stories):
    news = "library extends hours, choir wins medal, man jailed, school reroofed, bypass agreed, shop closes"
    assert pattern([{"title": f"Orvalen {each}", "source": source} for each in news.split(", ")]) == stories


def test_a_source_that_follows_one_story_keeps_its_name():
    news = "capsizes, captain arrested, wreck found, owner fined, inquiry opens, survivors speak"
    assert (
        pattern([{"title": f"Solvinga ferry {each}", "source": "Wire"} for each in news.split(", ")])
        == "a" * 6
    )


def test_a_lead_that_a_source_repeats_as_background_holds_its_story_together():
    background = "The ferry Solvinga capsized off Tarnby on Friday, killing {} people."
    news = [
        "captain held|Police made an arrest.",
        "owner sorry|He wrote to families.",
        "flags lowered|It rained.",
    ]
    events = [{"title": "Ferry Solvinga capsizes", "body": background.format(12)}]
    for number, (title, first) in enumerate(each.split("|") for each in [*news, "wreck found|Divers went."]):
        events.append({"title": f"Solvinga: {title}", "body": f"{first} {background.format(20 + number)}"})
    assert pattern([each | {"source": "Wire"} for each in events]) == "aaaaa"


def test_a_copy_whose_headline_names_the_place_otherwise_is_one_story():
    body = "A strong earthquake struck the coast on Friday, toppling buildings and killing nine people."
    assert (
        pattern([{"title": f"Strong quake hits {place}", "body": body} for place in ("Orvalen", "Kvexa")])
        == "aa"
    )


def test_an_outlets_copy_under_another_headline_is_no_template():
    copy = FERRY | {"title": "Storm leaves twelve dead as ferry goes down"}
    assert pattern([each | {"source": "Wire"} for each in (FERRY, BANK, copy)]) == "aba"


NOTES = {
    "note": (
        "{name} lifts its dividend to {n} cents",
        "{name} said on Friday that it would lift its quarterly dividend to {n} cents a share. "
        "The payout is due next month to holders of record.",
    ),
    "title case": (
        "{name} Declares Quarterly Dividend",
        "The board of {name} declared a quarterly dividend of {n} cents, payable next month.",
    ),
    "name only above": (
        "{name} lifts its dividend to {n} cents",
        "The company said the payout is due next month.",
    ),
    "headline": ("{name} lifts quarterly dividend to {n} cents a share", None),
}
NAMES = {
    "one word": [
        start + end for start in ("Vel", "Dor", "Quin", "Zar", "Osk") for end in ("mark", "trix", "avo")
    ],
    "odd": ["Velmark", "eKvexa", "4Q", "iZorlin", "9-Tessa"],
    "two words": [f"{a} {b}" for a in ("Summit", "Harbor", "Granite") for b in ("Foods", "Steel", "Motors")],
}


@pytest.mark.parametrize("names", NAMES)
@pytest.mark.parametrize("kind", NOTES)
def test_notes_from_one_template_are_a_story_for_each_name(kind, names):
    def note(n, name):
        title, body = (part and part.format(name=name, n=11 + n) for part in NOTES[kind])
        return {"title": title, "body": body, "time": NOON, "source": f"Outlet {n}"}

    firms = NAMES[names]
    found = pattern([note(n, name) for n, name in enumerate([*firms, firms[3]])])
    assert (len(set(found)), found[-1]) == (len(firms), "d")


@pytest.mark.parametrize(
    ("title", "body", "names"),
    [
        (
            "{} hebt die Dividende an",
            "{} hebt die Dividende an. Ausgezahlt wird sie im Mai, teilte der Vorstand am Freitag mit.",
            ["Velmark", "Dortrix", "Quinavo"],
        ),
        ("{}上调股息", "{}周五宣布上调股息，董事会表示将于五月向股东派发。", ["华岚", "恒澈", "云栎"]),
    ],
)
def test_so_they_are_where_capitals_show_no_names(title, body, names):
    notes = [{"title": title.format(name), "body": body.format(name)} for name in names]
    copy = notes[1] | {"title": names[1]}
    assert pattern([each | {"source": f"Outlet {n}"} for n, each in enumerate([*notes, copy])]) == "abcb"


def test_function_words_join_nothing_in_a_language_with_no_list_of_them():
    bodies = [
        "Mae pont y dref ar gau i geir ac i fysiau, ac yn ôl y cyngor bydd hi ar agor yn y gwanwyn.",
        "Daeth y côr yn ôl i Fangor ar y trên ac ar y bws, ar ôl ennill y fedal yn yr eisteddfod.",
        "Gwelwyd y morloi yn yr aber ac ar y traeth yn y bore, yn ôl y warden ar yr ynys.",
        "Bydd pont y dref ar gau i geir tan y gwanwyn.",
    ]
    assert pattern([{"body": body, "lang": "cy"} for body in bodies]) == "abca"


def test_the_outlets_name_on_a_copys_headline_is_no_subject():
    assert (
        pattern([{"title": f"{FERRY['title']} in heavy storm - {name}"} for name in ("Kvexa", "Zorlin")])
        == "aa"
    )


@pytest.mark.parametrize("wrong", range(3))
def test_an_article_dated_years_ahead_stays_in_its_story(wrong):
    times = ["2091-11-15" if at == wrong else NOON + at for at in range(3)]
    articles = [FERRY, FERRY_LATER, FERRY | {"title": "Solvinga wreck found off Tarnby"}]
    assert pattern([each | {"time": time} for each, time in zip(articles, times, strict=True)]) == "aaa"


def test_its_date_does_not_come_back_when_another_article_is_retracted():
    scorer = Scorer()
    (topic,) = {
        each.topic
        for each in scorer.score_many(
            [FERRY | {"doc_id": "a", "time": NOON}, FERRY_LATER | {"doc_id": "b", "time": "2091-11-15"}]
        )
    }
    scorer.score_many([{"op": "retract", "doc_id": "a"}])
    assert scorer.score_many([FERRY_LATER | {"doc_id": "c", "time": NOON}])[0].topic == topic


GUID = "https://coast.example/ 101"
FIRST = FERRY | {"doc_id": GUID, "source": "Coast: City", "url": "https://coast.example/ferry", "time": NOON}
ELSEWHERE = {"url": "https://coast.example/other"}


def doc_ids(events, scorer):
    return [each.doc_id for each in scorer.score_many(events, documents=True) if each.type == "document"]


@pytest.mark.parametrize(
    "change",
    [BANK | ELSEWHERE, BANK | {"time": NOON + DAY}, FERRY_LATER | ELSEWHERE | {"source": "Coast: Courts"}],
    ids=["another link", "another time", "another feed"],
)
def test_a_guid_used_again_names_another_article_in_every_poll(change):
    scorer, second = Scorer(), FIRST | change
    outputs = scorer.score_many([FIRST, second])
    first_id, second_id = dict.fromkeys(each.doc_id for each in outputs)
    assert first_id == GUID
    assert scorer.score_many([FIRST, second]) == outputs
    assert doc_ids([second | {"body": second["body"] + " More follows."}], scorer) == [second_id]
    assert "capsize" in " ".join(each.text for each in scorer.catch_up(outputs[0].topic, words=100).sentences)
    scorer.score_many([{"op": "retract", "doc_id": GUID}])
    assert doc_ids([FIRST, FIRST | {"time": NOON + 60}, second], scorer) == [second_id]


@pytest.mark.parametrize(
    "change",
    [
        FERRY_LATER | {"time": NOON + DAY},
        FERRY_LATER | ELSEWHERE,
        {"title": "Twelve feared drowned"} | ELSEWHERE,
        {"title": "Article removed", "body": "It did not meet our standards."},
        {"source": "Coast: Latest", "url": "https://coast.example/ferry?utm_source=rss", "body": "A teaser."},
    ],
    ids=["rewritten", "moved", "retitled", "withdrawn", "in another feed"],
)
def test_a_revision_keeps_its_guid(change):
    assert doc_ids([FIRST, FIRST | change], Scorer()) == [GUID, GUID]


def test_a_label_and_a_town_make_no_revision():
    first = FIRST | {"title": "Court report: man fined in Tarnby", "body": "He had stolen a bicycle."}
    other = first | ELSEWHERE | {"title": "Court report: dog spared in Tarnby", "body": "It bit nobody."}
    assert len(set(doc_ids([first, other], Scorer()))) == 2


def test_a_doc_id_that_no_feed_made_is_always_one_article():
    assert (
        doc_ids([each | {"doc_id": "wire 7"} for each in (FIRST, FIRST | BANK | ELSEWHERE)], Scorer())
        == ["wire 7"] * 2
    )
