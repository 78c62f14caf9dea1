"""English word lists. General stop lists drop words that make news ("fire", "down", "against")."""

import re

import Stemmer

from newsieve.text.tokens import (
    APART,
    BALKS,
    DENIAL,
    LINK,
    MONTH,
    NAMES_NUMBER,
    OLD,
    ORDINAL,
    PART,
    PARTLY,
    PASSES,
    UNIT,
    UNSURE,
)

stem = Stemmer.Stemmer("english", 0).stemWord

STOP_WORDS = frozenset(
    """
    a about above according across again all almost along already also although am among an and another any
    anyone anything approximately are around as at be because been being between both but by can could did do
    does doing during each either else even ever every for from further had has have having he her here hers
    herself him himself his how however i if in including into is it its itself just least longer me meanwhile
    much must my myself near nearly now of off on once only onto or other our ours out over per quite
    rather really roughly said say saying says shall she should since so some still such than that the their
    theirs them themselves then there these they this those though through thus to too toward towards under
    until upon very via was we were what when where whether which while who whom whose why will with within
    would yet you your yours yourself
    """.split()
)

# Words that deny what follows them while saying something themselves.
_DENIALS = (
    "denied denies deny denying false refuse refused refuses refusing retracted unable untrue unwilling"
)
_BALKS = "decline declined declines declining fail failed failing fails yet"
_PASSES = "able evidence expected going indication intention likely proof sign signs true"
_APART = """
    additional ago another deadliest earlier elsewhere last previous previously prior record separate
    separately similar unrelated worst
"""
_PARTLY = "alone among apiece each include included includes including them those which whom"
_NAMES_NUMBER = """
    age aged ages call calling calls contact dial extension fax helpline hotline phone tel telephone
    caption chapter episode image page part photo picture slide
    flight gate highway interstate platform room route terminal
"""
_UNSURE = """
    aim aiming aims almost attempt attempted attempting attempts considering considers could due expect
    expected expects fear feared fears forecast hope hoped hopes hoping intend intended intends likely may
    might nearly plan planned planning plans pledged pledges poised possible possibly prepares preparing
    promised promises propose proposed proposes scheduled seek seeking seeks set shall should slated
    threaten threatened threatening threatens tried tries try trying vowed vows want wanted wants will would
"""

DENOMINATORS = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}
# Scales only after a number, since "Cr" is a councillor too. "L" needs rupees as well.
SHORT_SCALES = {"cr": 10**7, "crs": 10**7, "l": 10**5, "lac": 10**5, "lacs": 10**5, "lk": 10**5}
_PARTS = [*DENOMINATORS, *(f"{name}s" for name in DENOMINATORS), "half", "minus", "point", "am", "pm"]

_ORDINALS = """
    first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth thirtieth fortieth fiftieth sixtieth
    seventieth eightieth ninetieth
""".split()

_MONTHS = """
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec
"""

_UNITS = """
    minute hour day week month year decade century centuries
    millimetre millimeter mm centimetre centimeter cm metre meter kilometre kilometer km inch inches foot
    feet ft yard mile acre hectare mph kph knot degree gram kilogram kilo kg ounce lb ton tonne litre liter
    gallon barrel bushel megawatt gigawatt percent pct pc percentage cent pence dollar dlr usd euro eur
    pound gbp stg yen jpy yuan rupee peso franc rouble ruble
""".split()

WORD_FLAGS = {
    **dict.fromkeys([*_UNITS, *(f"{unit}s" for unit in _UNITS)], UNIT),
    "old": OLD,
    **dict.fromkeys(_MONTHS.split(), MONTH),
    **dict.fromkeys(_DENIALS.split(), DENIAL),
    **dict.fromkeys(_BALKS.split(), BALKS),
    **dict.fromkeys(_PASSES.split(), PASSES),
    **dict.fromkeys(_NAMES_NUMBER.split(), NAMES_NUMBER),
    **dict.fromkeys(_APART.split(), APART),
    **dict.fromkeys(_PARTLY.split(), PARTLY),
    **dict.fromkeys([*_PARTS, *SHORT_SCALES], PART),
    **dict.fromkeys(["a", "and", "of", "to"], LINK),
    **{word: ORDINAL | PART * (word in _PARTS) for word in _ORDINALS},
}
WORD_FLAGS |= {word: WORD_FLAGS.get(word, 0) | UNSURE for word in _UNSURE.split()}
NUMBERS = {"half": 0.5, "noon": 12, "midday": 12}

# Opposite outcomes have close word vectors, so they must never pass as each other's paraphrase.
RISING = frozenset(
    """
    accept agree allow approve arrive before begin best better boost buy climb confirm convict expand gain
    good grow guilty high higher hire increase jump large more open pass profit raise rally reopen resume rise
    soar start strong succeed support surge surplus survive up upgrade win
    """.split()
)
FALLING = frozenset(
    """
    acquit against bad ban block cancel close cut decline decrease deficit die down downgrade drop end fail
    fall fewer halt innocent less lose loss low lower oppose plunge reduce reject sell shrink shut sink slump
    small stop suspend veto weak worse worst
    """.split()
)

_FORMS = """
    arise arose arisen, bear borne, beat beaten, become became, begin began begun, bite bitten, bleed bled,
    blow blew blown, break broke broken, bring brought, build built, burn burnt, buy bought, catch caught,
    child children, choose chose chosen, come came, deal dealt, die dying, dig dug, draw drew drawn,
    drink drank, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought,
    find found, flee fled, fly flew flown, foot feet, forbid forbade forbidden, forget forgot forgotten,
    freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown, hang hung,
    hear heard, hide hid hidden, hold held, keep kept, know knew known, lay laid, lead led, leave left,
    lend lent, lose lost, make made, man men, mean meant, meet met, mislead misled, overcome overcame,
    oversee oversaw overseen, overtake overtook overtaken, overthrow overthrew overthrown, pay paid,
    people person persons, rebuild rebuilt, repay repaid, ride rode ridden, ring rang rung, rise rose risen,
    run ran, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot,
    shrink shrank shrunk, sing sang sung, sink sank sunk, sit sat, sleep slept, slide slid,
    speak spoke spoken, spend spent, spill spilt, stand stood, steal stole stolen, stick stuck,
    strike struck, swear swore sworn,
    sweep swept, take took taken, teach taught, tear tore torn, tell told, think thought, throw threw thrown,
    undergo underwent undergone, understand understood, uphold upheld, wake woke, wear wore worn, win won,
    withdraw withdrew withdrawn, withhold withheld, woman women, write wrote written,
    dollar dlr dlrs usd, euro eur, pound gbp stg lb lbs, yen jpy, percent pct pc,
    kilometre km kilometer kilometers, kilogram kg kilo kilos, metre meter meters, tonne ton tons,
    january jan, february feb, march mar, april apr, june jun, july jul, august aug, september sep sept,
    october oct, november nov, december dec, tuesday tue tues, thursday thu thurs, friday fri,
    center centre centres, defense defence defences, offense offence offences, license licence licences,
    program programme programmes, liter litre litres, theater theatre theatres
"""
# Irregular forms and abbreviations, by the word whose stem they share.
_BASE_FORMS = {form: group.split()[0] for group in _FORMS.split(",") for form in group.split()[1:]}
PAST_FORMS = frozenset(
    """
    became began bought broke brought built came caught chose drew drove fell felt fled flew fought found
    gave got grew heard held kept knew led left lost made meant met paid ran rose sank saw sent shook shot
    shrank slid sold sought spent spoke stood struck swept thought threw told took went withdrew won wrote
    """.split()
)
_ISE = re.compile("is(?:e|ing|ation)")
_BRITISH = re.compile(r"(?<=\w{2}[^aeiouf]o)u(?=r)|(?<=\w{4}i)s(?=(?:e|ed|es|ers?|ing|ations?)$)")

SCALES = {
    "dozen": 12,
    "lakh": 10**5,
    "lakhs": 10**5,
    "crore": 10**7,
    "crores": 10**7,
    "mln": 10**6,
    "mn": 10**6,
    "bln": 10**9,
    "bn": 10**9,
    "tn": 10**12,
    "trn": 10**12,
    "trln": 10**12,
}


def base_form(word: str) -> str:
    """What to stem in the word's place: "went" is "go", and "harbour" is "harbor"."""
    if ("our" in word and "our" in word[3:]) or ("is" in word and _ISE.search(word, 4)):
        word = _BRITISH.sub(lambda letter: "z" * (letter[0] == "s"), word)
    return _BASE_FORMS.get(word, word)
