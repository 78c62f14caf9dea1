"""What publishers wrap around a sentence: links, slugs, datelines, time stamps, credits and outlet tags."""

import re

from newsieve.text.outlets import closing_outlet
from newsieve.text.places import CARRIES_NEWS, is_place
from newsieve.text.stamps import (
    MONTH,
    STAMP_ENDS,
    STAMP_START,
    STOPPED_STAMP_ENDS,
    closing_stamp,
    opening_stamp,
)

_DASH = r"(?:--?|[–—―])"
_NAME = r"(?:[A-ZÀ-ÞА-Я][\w.'’&!-]{0,30}+|\w{2,30}\.(?:com|org|net|co\.uk))"
_NAMES = rf"{_NAME}(?: (?:{_NAME}|of|de|la|and|the|&)){{0,5}}"
_SHOUTED = r"[A-ZÀ-Þ][A-ZÀ-Þ.'’]{1,30}+(?:[ /-][A-ZÀ-Þ][A-ZÀ-Þ.'’]{0,30}+){0,4}"
_WHERE_AND_WHEN = rf"(?:, ?(?:{_NAMES}(?: \d{{1,2}})?|\d{{1,2}} {_NAME}|\d{{4}})){{0,4}}"
_AGENCY = r"(?:[(\[][A-Z][^()\[\]\d]{0,40}[)\]]|/[A-Z][\w -]{1,40}/)"
_SLUGS = (
    "IN (?:PHOTOS|PICTURES)|COMMENT|GALLERY|IMAGES|OPINION|PICTURES|RAW VIDEO|SLIDESHOW|TIMELINE|"
    "ADVISORY|ALERT|ANALYSIS|BREAKING|BRIEF|BULLETIN|CORRECTED|CORRECTION|DEVELOPING|EXCLUSIVE|EXPLAINER|"
    "FACTBOX|FLASH|ICYMI|INSIGHT|JUST IN|LATEST|LIVE|NEW|NEWS|NEWSFLASH|OFFICIAL|PHOTOS?|READ|REFILE|REPEAT|"
    "REPORT|RPT|THE LATEST|TOP|UPDATE[DS]?|URGENT|VIDEO|WATCH|WRAPUP"
)
_SLUG = rf"(?:{_SLUGS})(?: (?:{_SLUGS}|STORY))?(?: \d{{1,2}})?"

_LINK = re.compile(r"(?:https?://|www\.|pic\.twitter\.com/|\b(?:bit\.ly|t\.co)/)\S*", re.IGNORECASE)
_MARKDOWN_TARGET = re.compile(r"\]\((?:https?:)?/[^\s()]{0,500}\)")
_OPENING = re.compile(
    r"[^\w(\[$€£¥₹@#+−-]{0,8}(?:[-–—]{1,2} )?(?:"
    + "|".join(
        [
            r"(?:RT|MT) @\w{1,30}:?",
            rf"(?i:{_SLUG}) ?(?:[:|]|{_DASH} )|{_SLUG} ?(?:{_DASH}|!)|[(\[](?i:{_SLUG})[)\]]:?",
            r"\d{1,2}[/.)] (?=[A-Z][a-z])",  # a list or a thread
            r"(?:AP|BC)-[A-Z]{2,3}-{1,2}[^:]{1,60}:",
            rf"(?:{MONTH} \d{{1,2}}|\d{{1,2}} {MONTH}|(?P<name>{_NAMES})){_WHERE_AND_WHEN},? "
            rf"{_AGENCY} ?(?:{_DASH}|:)",
            rf"(?P<place>{_SHOUTED}){_WHERE_AND_WHEN}"
            rf"(?: {_DASH} | ?(?:--|[–—])|(?:(?<=[A-Z]{{5}})|(?<= [A-Z]{{4}})): )(?=.*[a-z])",
            r"\((?:AFP|AP|Bloomberg|CNN|Reuters)\)" rf"(?: ?(?:{_DASH}|:))?",
            rf"(?P<source>{_AGENCY} ?(?:{_DASH}|:)|\[[A-Z]{{2,12}}\])",
        ]
    )
    + r")\s*"
)
# With a state, or a region and an agency, everyday words are a place too: "HOT SPRINGS, Ark. -".
_WITH_REGION = re.compile(r", (?:(?:[A-Z][A-Za-z]{0,4}\.)+ ?[-–—―]|[A-Z][\w. ]+ \([A-Z])")
_CREDIT = re.compile(
    r"[(\[](?:(?:additional )?reporting|editing|writing|photos?|sources?|via)\b[^()\[\]]{0,200}[)\]]\W{0,3}$"
    r"|\b(?:read more|full story|continue reading|more at|more here|details)(?: here| at)?\W{0,5}$"
    r"|\[(?:\d{1,3}|\+\d{1,7} chars)\]\W{0,3}$|\(\d{1,2}/\d{1,2}\)$"  # a footnote, a cut, a thread
    r"|\bvia @\w{1,30}\W{0,3}$",
    re.IGNORECASE,
)
_SYNDICATED = re.compile(r"The post .{1,200} appeared first on .{1,60}$")
_TAIL, _SHORT_TAIL = 280, 40
_TRIES = 4
# Cheap tests that most sentences fail, which spares them the patterns above. Before an opening's
# punctuation, only the last word, a particle or a domain is in small letters.
_MAY_BE_HEADED = re.compile(
    r"\d\d?[/.)] |[RM]T |[^ :|(\[!–—―-]*+(?: (?:(?![a-z])|(?=(?:of|de|la|and|the) [A-Zot]"
    r"|[a-z]++(?: \d++)? ?[-:|–—)\]]|[a-z]++\.[a-z]))"
    r"[^ :|(\[!–—―-]*+){0,16}+(?:[:|(\[!–—―]|-(?<![a-z]-)|-[A-Z])"
)
_MAY_OPEN = re.compile(f"{STAMP_START.pattern}|{_MAY_BE_HEADED.pattern}")
_CREDIT_ENDS = frozenset(["more", "tory", "ding", "ails", "here", "e at", "y at", "g at", "s at"])


def strip_noise(text: str) -> str:
    """The sentence without whatever says where or when it was published rather than what happened."""
    if "/" in text or "www." in text:
        text = _LINK.sub(" ", _MARKDOWN_TARGET.sub("]", text))
    if "  " in text or not text.isprintable():
        text = " ".join(text.split())
    text = text.strip()
    tries = _TRIES
    while tries and _MAY_OPEN.match(text) and 0 < (end := opening_stamp(text) or _opening(text)) < len(text):
        text, tries = text[end:], tries - 1
    tries = _TRIES
    while tries and (end := _closing(text)):
        text, tries = text[:end].rstrip(), tries - 1
    return text


def _opening(text: str) -> int:
    """Where an opening slug or dateline ends, or 0."""
    opening = _MAY_BE_HEADED.match(text) and _OPENING.match(text)
    if not opening:
        return 0
    if _WITH_REGION.search(opening[0]):
        return opening.end()
    if opening["place"] and not is_place(opening["place"], opening[0].endswith(": ")):
        return 0
    name = opening["source"] or opening["name"]
    return 0 if name and name.isupper() and CARRIES_NEWS[name] else opening.end()


def _closing(text: str) -> int:
    """Where a closing credit, stamp or outlet tag starts, or 0."""
    ending = text.rstrip(" .:…>»→-")[-4:].lower()
    is_bracket = ending[-1:] in ")]"
    if "appeared" in text and (syndicated := _SYNDICATED.search(text, len(text) - _TAIL)):
        return syndicated.start()
    if is_bracket or ending in _CREDIT_ENDS or "@" in text:
        start = max(text.rfind("("), text.rfind("[")) if is_bracket else -1
        credit = _CREDIT.search(text, start if start >= 0 else len(text) - _SHORT_TAIL)
        if credit and (credit[0][0] in "([v" or credit[0][0].isupper()):
            return credit.start()
    if text[-1:] == ".":
        may_stamp = is_bracket or ending[-3:] in STOPPED_STAMP_ENDS
    else:
        may_stamp = is_bracket or ending[-3:] in STAMP_ENDS or ending[-1] in "0123456789前전"
    return (may_stamp and closing_stamp(text)) or closing_outlet(text)
