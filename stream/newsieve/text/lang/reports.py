"""How a report says that it corrects, repeats or recalls something, and who told it so."""

import re

from newsieve.text.lang.english import base_form, stem
from newsieve.text.tokens import key_of

_OPENINGS = re.compile(r"[(\[\"“‘«—–]")


class Phrases:
    """Patterns, between commas, to look for as whole words in either case."""

    def __init__(self, patterns: str) -> None:
        # A space at the start lets the engine skip to the next word, which makes it several times faster.
        self._pattern = re.compile(rf" (?:{'|'.join(each.strip() for each in patterns.split(','))})\b")

    def search(self, text: str) -> bool:
        return self._pattern.search(_spaced(text)) is not None

    def findall(self, text: str) -> list[str]:
        return self._pattern.findall(_spaced(text))


def _spaced(text: str) -> str:
    return " " + _OPENINGS.sub(" ", text.lower())


def _keys(words: str) -> frozenset[int]:
    return frozenset(key_of(stem(base_form(word))) for word in words.split())


CORRECTS = Phrases(
    r"""revis(?:e[sd]?|ing|ion), correct(?:s|ed|ing|ion), lower(?:s|ed|ing), downgrad\w+, downwards?,
    amend(?:s|ed), clarif\w+, recount\w*, (?:double|mis|over)[- ]?count\w*, counted twice, (?:down|back) to,
    (?:fell|fallen|falls|drop(?:s|ped)|cuts?|reduc\w+)(?=(?: \w+)*? to (?:\d|\w+\W*$)),
    \w*korrigier\w*, berichtig\w+, revidier\w+, révis\w+, corrig\w+, rectifi\w+, à la baisse, revis[aóo]\w*,
    a la baja, para baixo, rettific\w+, rivist[oa], al ribasso, bijgesteld, gecorrigeerd, уточн\w+,
    исправ\w+"""
)
RETURNS = Phrases(
    r"""again, once more, anew, (?:a|the) (?:second|third) time, re-?(?:imposed|instated|issued|open\w*),
    resum\w+, restored, wieder, erneut, (?:de|à) nouveau, de nuevo, otra vez, nuevamente, de novo,
    novamente, di nuovo, nuovamente, opnieuw, снова, вновь, опять"""
)
NOW = Phrases("now, in fact, actually")
RECALLS = Phrases(
    "earlier, initial(?:ly)?, previous(?:ly)?, original(?:ly)?, at first, at the time, at one point"
)
# A count of all so far, which takes the place of any smaller one.
RUNS_ON = Phrases(
    r"""toll, total, number of, so far, now, ris(?:es?|en|ing), rose, climb\w*, gr[eo]w[ns]?, jump\w*,
    reach\w*, soar\w*, top(?:s|ped), pass(?:es|ed), surpass\w+, mount\w*, increas\w+, bring(?:s|ing)?,
    brought"""
)
# A count of some other event, or of some more in this one.
SET_APART = Phrases(
    r"""an? (?:older|earlier|previous)(?! (?:toll|count|figure|estimate|report|statement)), separate(?:ly)?,
    unrelated, elsewhere, ago, similar, (?:last|a|each|every|per) (?:year|month), (?:past|last) \w+ hours,
    last (?:week|spring|summer|autumn|winter), annual(?:ly)?, daily, (?:a|each|every|per) (?:day|week)(?! af),
    (?:a|the) (?:second|third|fourth) (?!day|night|time), (?:in|of|since|a|the) (?:\w+ )?(?:19|20)\d\d,
    (?:in|last) (?:(?:jan|febr)uary|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber)"""
)
UNHARMED = re.compile(
    r"no(?<!\wno)(?:[ -]?one|body|(?: \w+){0,3}?) (?:\w+ ){0,2}?"
    r"(?:(?P<dead>killed|died|deaths|fatalities)|injured|hurt|wounded|injuries|casualties)\b"
)
_BEFORE_MORE = re.compile(r"\b(?:another|further|additional|other)\W+(?:\w+\W+)?$")
_AFTER_MORE = re.compile(r"\W+(?:more|other|new|additional)\b")
PLACE = re.compile(
    r"\b(?i:in|at|near|off|outside|across) (?:[a-z-]+ ){0,4}?([^\W\da-z][\w'’-]*(?: [^\W\da-z][\w'’-]*)*)"
)
_SAID = r"\b(?:said|says?|told|reported|reports|confirmed|announced)\b"
ATTRIBUTION = re.compile(
    rf"^[^,:\d]{{0,80}}?{_SAID} (?:on \w+day )?(?:that )?(?=.*\d|.{{20}})"
    rf"|[,:;–—]\s*(?:according to\b.*|[^,\d]{{0,80}}{_SAID}[^,\d]{{0,60}})$"
)

_POINTS_TO_MEDIA = re.compile(
    r"\W*(?:photos?|(?:in )?pictures|gallery|video|watch|listen)\s*[:|–—-]|(?:watch|hear) "
    r"|(?:an?|this|in this) (?:[\w,.]+ ){0,4}(?:photo(?:graph)?|picture|image)\b"
)
_MARKS_OF_A_CAPTION = (
    *("(video", "(photo", "(pictured", "file photo", "ap photo", "afp photo", "getty images"),
    *(f" is {how} {where} " for how in ("seen", "pictured") for where in ("in", "at", "on")),
)
_DATED = re.compile(r"\w, \w+\.? \d+, \d{4}\.$")
_NO_COMMENT = re.compile(
    r"(?:respond|repl|return)\w*(?: \w+){0,3} (?:request|call|message|email)s?(?: \w+){0,2} comment"
    r"|(?:declined?|refused?) to comment|(?:reached|available) for comment"
)


def is_added(figure: str, text: str) -> bool:
    """Whether a sentence gives a figure as some more: "another 12", or "12 more"."""
    lowered, figure = f" {text.lower()} ", figure.lower()
    start = lowered.find(figure)
    while start > 0:
        end = start + len(figure)
        if not (lowered[start - 1].isalnum() or lowered[end].isalnum()):
            return bool(_BEFORE_MORE.search(lowered, start - 30, start) or _AFTER_MORE.match(lowered, end))
        start = lowered.find(figure, end)
    return False


def is_aside(text: str) -> bool:
    """Whether it is a question, a caption or a want of comment, which reports nothing."""
    text = text.lower()
    if text.rstrip(" \"”’')").endswith(("?", "？")) or any(map(text.__contains__, _MARKS_OF_A_CAPTION)):
        return True
    is_caption = _POINTS_TO_MEDIA.match(text) or _DATED.search(text, len(text) - 24)
    return bool(is_caption or (" comment" in text and _NO_COMMENT.search(text)))


NOUNS_OF_FATES = frozenset("arrest death evacuation evacuee hostage injury kidnap refugee theft".split())
WEEKDAYS = _keys("monday tuesday wednesday thursday friday saturday sunday")
_SAME_EVENTS = """explosion blast, earthquake quake tremor temblor, fire blaze wildfire inferno,
    crash collision accident, storm hurricane typhoon cyclone, attack shooting rampage massacre assault,
    landslide mudslide, sinking capsize shipwreck, bomb bomber, outbreak epidemic"""
EVENTS = {key: min(keys) for keys in map(_keys, _SAME_EVENTS.split(",")) for key in keys}  # one for a kind
# Words that go with any toll, and so say nothing of whose it is.
OF_ANY_TOLL = WEEKDAYS | _keys(
    """people victim life other confirmed feared found left known presumed reported believed authority
    official police government rescuer say tell report estimate put count number total figure toll rise climb
    grow reach stand take bring claim increase jump top pass revise correct lower down up least more far early
    late morning afternoon evening night today yesterday overnight latest update remain dozen many"""
)
