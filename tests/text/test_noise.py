import pytest

from newsieve.text.noise import strip_noise

PLAIN = "Storm shuts the harbour"
OPENINGS = """
    VESTER HAMN — ¦HAMNVIK: ¦NEW YORK: ¦KUALA LUMPUR: ¦SALT LAKE CITY -- ¦BEIJING — ¦HOT SPRINGS, Ark. — ¦
    HIGH POINT, Norway (AP) - ¦Rio de Janeiro (AFP) - ¦Just in: ¦
    6:24 PM | ¦18:24 - ¦[09:15] ¦9:15 a.m. ET: ¦
    Updated 9:15 a.m. ¦Posted: Monday, May 4, 2026 5:29 PM EDT ¦2 hours ago ¦3 days ago · ¦
    Yesterday, 6:24 PM | ¦vor 2 Stunden | ¦18h24 - ¦6:24 PM | TARNBY —
"""
CLOSINGS = """
    Updated 2:40 p.m.¦| 6:24 PM¦- 18:24 GMT¦(updated 9:15)¦2 hours ago¦· 5 mins ago¦Last updated at 13:42 GMT¦
    Updated yesterday¦| il y a 2 heures¦Aktualisiert 18:24 Uhr¦3時間前¦- hamn-nytt.no¦- Haldener Tageblatt¦
    - Diario de Valmonte¦- Le Courrier de Valmont¦— Тверская газета¦- 湾岸日报¦｜湾岸ニュース¦- 항만일보¦
    （湾岸新聞）¦- صحيفة الميناء¦- दैनिक तरंग¦| The Nation¦- Fox 2 News
"""
PREFIXES = """
    INCORRECT: ¦NOT GUILTY: ¦UNTRUE — ¦TWO MISSING — ¦MISLEADING: ¦ALL CLEAR — ¦MAYOR QUITS — ¦NO SURVIVORS: ¦
    UNSAFE: ¦OVERTURNED — ¦EVACUATION: ¦POLICE: ¦FALSO: ¦DOS MUERTOS — ¦[FALSE] ¦(HOAX): ¦NOT GUILTY (AP) - ¦
    FIRE IN KANSAS CITY — ¦ANN ROY: ¦DIDN'T HAPPEN —
"""


def listed(text):
    return [item.strip() for item in text.split("¦")]


@pytest.mark.parametrize("opening", listed(OPENINGS))
def test_a_dateline_or_stamp_before_a_sentence_goes(opening):
    assert strip_noise(f"{opening} {PLAIN}") == PLAIN


@pytest.mark.parametrize("closing", listed(CLOSINGS))
def test_a_stamp_or_outlet_after_a_headline_goes(closing):
    assert strip_noise(f"{PLAIN} {closing}") == PLAIN


@pytest.mark.parametrize(
    "news",
    [
        *(f"{prefix} {PLAIN}" for prefix in listed(PREFIXES)),
        "The harbour opens at 7 p.m.",
        "Harbour opens 7:30 p.m.",
        "The harbour is open 9 a.m. - 5 p.m.",
        "9 a.m. - 5 p.m. are the new hours",
        "7 p.m. Curfew Imposed",
        "8:30 a.m. Monday is the deadline",
        "The list will be updated at 9:15 a.m.",
        "The dam broke 2 hours ago.",
        "Dam broke less than 2 hours ago",
        "Roy sets a record - 2:10",
        "Dam fails | Two Dead",
        "Dam fails - Media Were Warned",
        "Мост закрыт - плохие новости",
        "Brücke gesperrt - Zeitung meldet Tote",
        "橋が崩落 - 3人死亡",
        "银行劫案 - 嫌犯落网",
    ],
)
def test_news_that_looks_like_noise_stays(news):
    assert strip_noise(news) == news
