"""Time stamps at either end of a sentence. A time that is part of the sentence is news, and stays."""

import re

MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_WEEKDAY = r"(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs?)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b\.?"
_DATE = (
    rf"(?:(?:{_WEEKDAY},? )?(?:(?:{MONTH} \d\d?(?:st|nd|rd|th)?|\d\d? {MONTH})(?:,? \d{{4}})?"
    rf"|\d\d?[./]\d\d?[./]\d{{2,4}}|\d{{4}}-\d\d-\d\d)|{_WEEKDAY}|[Tt]oday|[Yy]esterday)"
)
_ZONE = r"(?:[A-Z]{1,3}[SD]T|[ECMP]T|GMT|UTC|[CEW]ET|MSK|Uhr|uur|hrs)\b(?:[+-]\d\d?)?"
_HALF = r" ?(?:[ap]\.m\b\.?|[AP]\.M\b\.?|[ap]m\b|[AP]M\b)"
_MINUTES = r"[0-2]?\d[:h][0-5]\d(?::[0-5]\d)?(?!\d)"
# A clock time that cannot be a score or a sportsman's time.
_SURE_CLOCK = rf"(?:(?:{_MINUTES}|[01]?\d(?:\.[0-5]\d)?){_HALF}(?: {_ZONE})?|[0-2]?\d[:.]?[0-5]\d {_ZONE})"
_CLOCK = rf"(?:{_SURE_CLOCK}|{_MINUTES})"
_RECENTLY = (
    r"(?:(?:\d\d? ?(?i:h|hrs?|hours?|m|mins?|minutes?|secs?|seconds?)"
    r"|[Aa]n hour|[Aa] minute) (?:ago|Ago|AGO)\b"
    r"|[Vv]or \d\d? (?:Min|Std|Stunde)\w*\.?|[Ii]l y a \d\d? (?:h|heures?|min|minutes?)\b"
    r"|[Hh](?:ace|á) \d\d? (?:h|horas?|min|minutos?)\b|\d\d? (?:or[ae]|minut[io]) fa\b"
    r"|\d\d? (?:uur|minuut|minuten) geleden|\d\d? (?:час|минут)\w{0,2} назад"
    r"|\d\d? ?(?:小时|小時|分钟|時間|分|시간|분) ?[前전])"
)
_AGO = rf"(?:{_RECENTLY}|\d\d? (?:days?|weeks?) ago\b|[Jj]ust now)"
_LABEL = (
    r"(?:(?:Last|First|Originally) (?i:updated|modified|published|posted)|Updated?|Posted|Published|Modified|"
    r"(?:LAST )?UPDATED?|POSTED|PUBLISHED|Aktualisiert|Stand|Mis à jour|Publié|Actualizado|Publicado|"
    r"Atualizado|Aggiornato|Bijgewerkt|Обновлено|更新)"
)
_AT = r"(?:,? | [-–|@] )(?:(?:at|on|um|am|à|le|a las|às|alle|om|в) )?"


def _moment(clock: str) -> str:
    return rf"(?:{_DATE}{_AT}{clock}|{clock}(?:{_AT}{_DATE})?)"


_LABELLED = rf"{_LABEL}:?{_AT}(?:{_moment(_CLOCK)}|{_AGO}|{_DATE})"
_ANY = rf"(?:{_LABELLED}|{_moment(_CLOCK)}|{_AGO})"
_CAPITAL = rf"(?=[\"“‘']?[A-ZÀ-ÞА-Я])(?!{_WEEKDAY}|{MONTH} \d|{_ZONE}|[AP]\.?M\b)"
_OPENING = re.compile(
    rf"(?:[(\[]{_ANY}[)\]]:?|(?>{_ANY})(?: ?[|｜·•]|: | ?(?:--?|[–—―]) ?(?![ \d]|noon|midnight))"
    rf"|(?>{_LABELLED}|{_RECENTLY}|(?=\d\d?[:.h]\d|[A-Z]){_moment(_CLOCK)})\.? {_CAPITAL})\s*"
)
_CLOSING = re.compile(
    rf"(?=[ |｜·•(\[])(?! [a-z])(?: ?[|｜·•] ?(?:(?i:{_LABELLED})|{_ANY})"
    rf"| ?[(\[](?:(?i:{_LABELLED})|{_AGO})[)\]]"
    rf"|(?: (?:--?|[–—―]))? {_LABELLED}"
    rf"|(?<![\d.])(?<!\d[ap]m)(?<!\d [apAP][mM])(?<!noon) (?:--?|[–—―]) (?:{_moment(_SURE_CLOCK)}|{_AGO})"
    rf"|(?<=[a-z]{{3}}[.!?]) (?:{_moment(_SURE_CLOCK)}|{_AGO})"
    rf"| (?P<bare>(?=\d){_RECENTLY})$)\.?$"
)
# Cheap tests that most sentences fail, which spares them the patterns above.
STAMP_START = re.compile(
    r"[(\[]?(?:\d|Last |First |Orig|Upd|Post|Publi|Modif|LAST|UPD|POST|PUBL|Aktu|Stand|Mis |Actu|Atu|"
    r"Agg|Bij|Обн|更新|Mon|Tue|Wed|Thu|Fri|Sat|Sun|Tod|Yes|Jan|Feb|Ma[ry]|Apr|Ju[nls]|"
    r"Aug|Sep|Oct|Nov|Dec|An? [hm]|[Vv]or |[Ii]l y|[Hh]ace |[Hh]á )"
)
# The last three letters of a stamp, in lower case, with a full stop after them and without.
STOPPED_STAMP_ENDS = frozenset(
    [
        *(f"{before}{half}m" for before in " 0123456789" for half in "ap"),
        *(f"{zone}{season}t" for zone in "abcehijkmpz" for season in "sd"),
        *(" et", " ct", " mt", " pt", "a.m", "p.m", "gmt", "utc", "cet", "ago", "uhr", "std", "min"),
    ]
)
STAMP_ENDS = STOPPED_STAMP_ENDS.union(
    "eet wet msk uur hrs day now den ten nde зад ora ras ure res uto tos ute tes".split(), [" fa"]
)
_HINT = re.compile(r"[0-9](?:[:h]\d\d| ?[apAP]\.?[mM]\b|\d [A-Z]{2,4}\b| Uhr| ?[^\x00-\x7f])")
_HINTS = ("ago", "dated", "osted", "lished", "just now", "vor ", "il y a", "hace ", "há ", " fa", "geleden")
# After these, "2 hours ago" is part of the sentence.
_LEADS_ON = frozenset(
    "about almost around from just nearly only over roughly since some than to until".split()
)
_LONGEST = 70


def opening_stamp(text: str) -> int:
    """Where an opening stamp ends, or 0."""
    stamp = STAMP_START.match(text) and _OPENING.match(text)
    return stamp.end() if stamp else 0


def closing_stamp(text: str) -> int:
    """Where a closing stamp starts, or 0."""
    start = max(0, len(text) - _LONGEST)
    if not (_HINT.search(text, start) or any(map(text[start:].lower().__contains__, _HINTS))):
        return 0
    stamp = _CLOSING.search(text, start)
    if not stamp or (stamp["bare"] and text[: stamp.start()].rpartition(" ")[2].lower() in _LEADS_ON):
        return 0
    return stamp.start()
