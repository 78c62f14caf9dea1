"""Whether the words after an abbreviation start a sentence: "the U.S. Sales fell", not "the U.S. Senate"."""

import re
from functools import cache

import stopwordsiso

from newsieve.text.lang import english

# Words that are capitalised only at the start of a sentence. Stop lists hold nouns and surnames too.
_STARTERS = {
    "de": """
        Aber Alle Allerdings Als Am An Auch Auf Aus Außerdem Bei Beide Beim Bereits Bis Bisher Da Dabei
        Daher Damals Damit Danach Dann Darauf Das Dass Davon Dazu Dem Den Denn Dennoch Der Deshalb Die Dies
        Diese Dieser Dieses Doch Dort Ein Eine Einem Einen Einer Er Erst Es Für Hier Ich Ihr Ihre Im In
        Inzwischen Jetzt Laut Man Mehr Mit Nach Nicht Noch Nun Nur Ob Schon Sein Seine Seit Sie So Trotz Um
        Und Unter Viele Vor Während Was Wegen Weil Weitere Wenn Wer Wie Wir Zu Zudem Zum Zur Zuvor Über
    """,
    "en": """
        A About According After Afterward Again Against All Almost Also Although Among An And Another Any
        Anyone Are Around As Asked At Because Before Both But By Despite Did Does During Each Earlier Even
        Every Everyone Few For From Had Has Have He Her Here His How However I If In Instead Is It Its Just
        Last Later Let Many Meanwhile More Most Mr Mrs Ms Much My Nearly Neither No Nobody None Not Nothing
        Now Of On Once One Only Or Other Others Our Over Please Several She Since So Some Someone Still Such
        That The Their Then There These They This Those Though Thus To Today Under Unless Until Upon Was We
        Were What When Where Whether Which While Who Why With Within Without Yesterday Yet You Your
        Two Three Four Five Six Seven Eight Nine Ten Dozens Hundreds Thousands Millions
        Analysts Authorities Critics Deputies Detectives Doctors Experts Firefighters Investigators
        Neighbors Officers Officials Paramedics Prosecutors Researchers Residents Scientists Witnesses
    """,
    "es": """
        Además Ahora Al Aunque Como Con Cuando Desde Después El Ella Ellos En Entre Es Esa Ese Eso Esta Este
        Esto Hay La Las Lo Los Mientras No Para Pero Por Se Según Si Sin Su Sus También Tras Un Una Y Ya Él
    """,
    "fr": """
        Après Au Avec Ce Cela Ces Cet Cette Dans Depuis Des Elle Elles En Et Il Ils Je La Le Les Leur Lors
        Mais Nous On Par Plus Pour Sa Selon Ses Si Son Sur Un Une À
    """,
    "it": """
        Al Anche Con Dopo Gli Ha I Il In La Le Ma Nel Nella Non Ora Per Questa Questo Se Secondo Si Un Una È
    """,
    "nl": """
        Als Bij Daar Daarna Dat De Deze Die Dit Een En Er Het Hij Ik In Maar Met Na Om Ook Op Volgens Voor
        We Wij Ze Zij
    """,
    "pt": """
        A Ainda Além Ao Após As Com Depois Ela Elas Ele Eles Em Essa Esse Esta Este Foi Há Isso Já Mas Na No
        Não O Os Para Por Se Segundo Também Um Uma
    """,
}
# Words that carry a name on: offices, bodies, places and peoples.
_IN_NAMES = frozenset(
    """
    Academy Administration Agency Agent Agents Air Airlines Airport Airways Ambassador Amateur Armed Army
    Assembly Assistant Association Attorney Attorneys Authority Ave Avenue Bancorp Bank Blvd Board Border
    Boulevard Bridge Building Bureau Cabinet Capitol Catholic Catholics Cavalry Census Center Centers
    Central Centre Chair Chairman Chairwoman Chamber Championship Championships Charter Chief Christians
    Church Circuit Civil Coast Code College Command Commander Commission Commissioner Committee Commons
    Conference Congress Congressional Congressman Congresswoman Conservative Conservatives Constitution
    Consul Consulate Convention Corps Council County Court Courthouse Courts Cup Customs Day Delegation
    Democratic Democrats Department Deputy Director District Dollar Drive East Economy Elementary Embassy
    Envoy Executive Fed Federal Fleet Force Forces Foreign Forest Foundation Founder Fund General Government
    Governor Grand Group Guard Gulf Hall High Highway Hispanic Holdings Hospital House Institute
    Intelligence Internet Interstate Islands Jews PairScorer Justice Labour Latino League Library Magistrate
    Manager Marine Marines Marshal Marshals Masters Mayor Memorial Midwest Military Mint Mission Museum
    Muslim Muslims National Nationals Naval Navy News North Northeast Northwest Office Olympic Olympics Open
    Pacific Park Parkway Parliament Party Patrol Pentagon Postal Premier President Presidential Presidents
    Prime Program Programme Rangers Representative Representatives Republican Republicans Reserve Road Route
    School Secretary Security Senate Senator Senators Service Services Sheriff Soccer Society South
    Southeast Southwest Special Stadium State States Steel Street Superintendent Supreme Survey Team Times
    Tour Treasurer Treasury Troops University Vice Way West
    """.split()
)
_VERBS = english.PAST_FORMS | frozenset(
    "are can could cut did does had has have hit is may might must put remain remains said say says set "
    "should was were will would".split()
)
_WORD = re.compile(r"[^\W\d_]+(?:['’](?=t\b)t)?")
_WHEN = re.compile(
    r"(?:(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b(?!['’])|[A-Z]{1,3}[SD]?T\b|UTC|"
    r"Eastern|Central|Pacific|Mountain|Christmas|New Year|Thanksgiving|"
    r"(?:Mon|Tues?|Wed|Thu|Thurs?|Fri|Sat|Sun)\b|"
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.? \d|(?:[A-Z]\w+ ){1,3}[Tt]ime\b)"
)


@cache
def _starters(language: str) -> frozenset[str]:
    if language in _STARTERS:
        return frozenset(_STARTERS[language].split())
    return frozenset(word.capitalize() for word in stopwordsiso.stopwords(language) if len(word) <= 4)


def is_starter(following: str, language: str) -> bool:
    """Whether the first word is one such as "The" or "However", and not the initial in "A. Smith"."""
    word = _WORD.match(following)
    if not word or (word.end() == 1 and following[1:2] in ".-&"):
        return False
    return word[0] in _starters(language) or (language in ("fr", "it") and following[1:2] in ("'", "’"))


def is_when(following: str) -> bool:
    """Whether a day or a time zone comes next, as after "3 p.m."."""
    return bool(_WHEN.match(following))


def is_english_clause(following: str) -> bool:
    """Whether a subject and its verb come next, rather than the rest of a name."""
    words = following.split()[:6]
    size = next((place for place, word in enumerate(words) if not word[0].isupper()), 0)
    subject, rest = words[:size], [word.rstrip(".,") for word in words[size:]]
    if not 0 < size <= 3 or is_when(following):
        return False
    if not all(word.isalpha() and word not in _IN_NAMES for word in subject) or subject[0].isupper():
        return False
    if size == 1 and subject[0].endswith("s"):
        return True
    return any(word in _VERBS or word.endswith("ed") for word in rest[: 3 if size == 1 else 1])
