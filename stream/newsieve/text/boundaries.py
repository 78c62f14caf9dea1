"""Where a paragraph's sentences end.

Each stop is judged by a bounded stretch of text on either side, so the time is linear in any text.
Quotations are not tracked: a stop inside one ends a sentence like any other.
"""

import re
from collections.abc import Iterator

from newsieve.text.lang.abbreviations import Kind, abbreviations
from newsieve.text.lang.starts import is_english_clause, is_starter, is_when

_NEAR, _FAR = 60, 200
_WIDE = "。｡！？"  # no space follows these
_FIRM = _WIDE + "।॥۔։።፧။។།"  # nor does any abbreviation end in these
_MARKS = ".!?…؟‼⁇⁈⁉" + _FIRM
_ZERO_WIDTH = r"\u200b-\u200f\u2060\ufeff"
# It matches wherever it starts, or a run of dots would be read again from each of them.
_ENDING = (
    r"(?P<marks>[STOPS](?<!\d\.(?=\d))(?:[STOPS]| \.(?![\w]))*+)"
    rf"(?P<closers>(?:[)\]”’」』）】》{_ZERO_WIDTH}]|\[\d{{1,3}}\]"
    r"|[\"'“‘«»‹›](?!\w)(?<![。！？][“‘])| [\"'”’»›)](?![^ \"'”’»,.;:)]))*+)"
    rf"(?P<gap> ?)(?=(?P<openers>[-–—―(\[\"'“”‘’„‚«»‹›¿¡•* {_ZERO_WIDTH}]{{0,6}}+)(?P<next>.?))"
)
_STOP = re.compile(_ENDING.replace("STOPS", _MARKS))
_GREEK_STOP = re.compile(_ENDING.replace("STOPS", _MARKS + ";\u037e"))

_BEFORE_WORD = re.compile(r".*(?:[-–—/(\[\"'“”‘’„«»,;:!?。、，]|\d(?=[ap]\.m$))")
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2}")
_ROMAN = re.compile(r"[IVX]{1,6}")
_LIST_LABEL = re.compile(r"\W{0,3}(?:\d{1,4}(?:\.\d{1,2}){0,3}|[IVX]{1,6}|[ivx]{1,4}|[^\W\d_])|.*: 1")
_SMALL_NAME = re.compile(r"[a-z]{1,3}-?[A-Z]|(?<=['’])[st] [A-Z]")  # eBay, al-Shabab, 's Avonds
_GLUED_START = re.compile(r"(?!(?:Com|Net|Org|Gov|Edu|Js)\b)(?:[^\W\d_]{2,}+(?![.@/]\w|[@/_\d])|[AI][ '’])")
_ADDRESS = re.compile(r"[/@_=]|www\.")
_SMALL_WORD = re.compile(r"\b[a-z]{3}")
_TIME_FIRST = re.compile(  # the sentence so far only says when
    r"\W?(?:A|At|About|Around|By|After|Before|From|Just|On|Shortly|The|Until)"
    r"(?: (?:[A-Z\d]\S*+|a(?:bout|fter|pproximately|round|t)|before|[ap]\.m))+"
)
_SHOUTING_NAMES = ("Yahoo", "Jeopardy", "Wham", "Yum", "Panic", " E", " OK", " Hello")
# Nouns that a letter may follow as a label rather than as an initial.
_LETTERED = frozenset(
    "appendix annex building category class exhibit gate gen generation grade group hepatitis league "
    "model option part phase plan platform pool section serie series "
    "terminal type unit vitamin war wing".split()
)
_BEFORE_SAINT = frozenset("Bay East Fort Lake Mount North Port South West".split())
_REGIONS = frozenset("B.C D.C N.B N.C N.D N.H N.J N.M N.S N.Y P.E.I R.I S.C S.D U.K U.S U.S.A".split())
_STREET = re.compile(r"(?:\d(?:st|nd|rd|th)|(?:\d|\b(?:on|of|at)) (?:[NSEW]\. )?[A-Z]\w+) \w\w$")
_SPEAKER = re.compile(
    r"(?:I|(?:[A-Z][\w'’.-]*+ ){0,3}?[A-Z][\w'’-]*+) (?:\w+ly |then |later )?"
    r"(?:ask(?:ed|s)|cried|demanded|exclaimed|scream(?:ed|s)|shout(?:ed|s)|told|tweeted|wondered|yell(?:ed|s)|"
    r"(?:added|recalled|replied|said|says|wrote)(?=[,.]| (?:after|as|at|during|in|of|on|to)\b))\b"
)
# The same in scripts that have no capitals to show that the sentence goes on.
_CASELESS_SPEAKER = re.compile(
    r"と(?!ころ|もに|ても|はいえ|くに|りわけ)|って|など|[をがのはにも](?![ちしっ])"
    r"|(?:이?라[고며는]|하[고며는]|고|며) "
    r"|[^。！？，：“「]{0,16}(?:[说說问問喊答]道?|表示|[写寫叫]道|[称稱])[。，]"
    r"|(?:\S+ ){0,4}(?:पूछा|कहा|चिल्ला\S+)[।.]|(?:ت?سأل|تساءل|قال|صرخ)ت? |(?:שאל|אמר|צעק)[הו]? "
)

# Languages that write an ordinal as "75.".
_ORDINAL_DOT = frozenset("cs da de et eu fi hu ko lv no pl sk sl sr tr".split())
_GERMAN_DATE = re.compile(r"Jan|Jän|Feb|Mär|Apr|Mai\b|Ju[nl]i|Aug|Sep|Okt|Nov|Dez|Jahrhundert|[A-Z]{2}")
_GERMAN_BEFORE_COUNT = frozenset(
    "auf bei betrug beträgt es etwa fast gleis ist knapp linie mindestens noch nr. nummer nur platz "
    "rang rund seite sind stufe um von war waren wurde".split()
)


def sentence_ends(paragraph: str, language: str) -> Iterator[int]:
    """The place after each sentence but the last, in a paragraph whose white space is folded."""
    start = 0
    has_brackets = "(" in paragraph or "（" in paragraph
    for stop in (_GREEK_STOP if language == "el" else _STOP).finditer(paragraph):
        if _is_end(stop, start, language) and not (has_brackets and _is_bracketed(paragraph, stop.end())):
            start = stop.end()
            if not stop["gap"] and paragraph[start] == '"':  # it closes a quotation, if one is open
                start += paragraph.count('"', max(0, start - 5 * _FAR), start) % 2
            yield start


def _is_bracketed(paragraph: str, at: int) -> bool:
    before, after = paragraph[max(0, at - _FAR) : at], paragraph[at : at + _FAR]
    return any(
        before.rfind(opener) > before.rfind(closer) and closer in after.partition(opener)[0]
        for opener, closer in ("()", "（）")
    )


def _is_end(stop: re.Match[str], start: int, language: str) -> bool:
    marks, closers, gap, openers, first = stop.groups()
    paragraph, at = stop.string, stop.start()
    if not first or first in ",;:，、；：" or at == start:
        return False
    before = paragraph[max(start, at - _NEAR) : at]
    last = before[before.rfind(" ") + 1 :]
    is_plain = len(last) > 4 and last.isalpha() and last not in abbreviations(language)
    if is_plain and marks == "." and gap and first.isupper():
        return True  # as most sentences end

    following = paragraph[stop.start("next") : stop.start("next") + _NEAR]
    is_caseless = first.isalpha() and first.title() == first.lower()
    is_quoted = bool(closers) or (not gap and openers == '"')
    if is_quoted and is_caseless and marks != "." and _CASELESS_SPEAKER.match(following):
        return False
    if marks[-1] in _FIRM or (marks[-1] in "!?" and not gap and _is_han(first) and _is_han(before[-1])):
        return True
    if not gap and not _may_be_glued(last, marks + closers, following):
        return False
    if first.islower() and not is_caseless and not _SMALL_NAME.match(paragraph, stop.start("next")):
        has_no_capitals = paragraph[max(0, at - _FAR) : at + _FAR].islower()
        if not (has_no_capitals and language == "en" and marks in (".", "!", "?") and not closers):
            return False
        return len(last) > 1 and "." not in last and last.capitalize() not in abbreviations(language)
    if marks == ".":
        return _dot_ends(before, closers, openers, following, language)
    if marks[-1] in ".…" and marks[0] in ".…":  # an ellipsis
        return bool(closers) or marks.count(".") in (2, 4) or _starts_sentence(following, language)
    if is_starter(following, language) and not following.startswith("I "):
        return not before.endswith("Panic")
    if closers:
        is_aside = closers == ")" and "(" in before[1:]
        return not (is_aside or _SPEAKER.match(following) or is_when(following) or openers == "(")
    return not f" {before}".endswith(_SHOUTING_NAMES)


def _is_han(character: str) -> bool:
    return "\u3040" <= character <= "\u9fff"


def _may_be_glued(last: str, ending: str, following: str) -> bool:
    """Whether this may be two sentences that lost the space between them, and not "ASP.NET" or an address."""
    if _is_han(following[0]) or _ADDRESS.search(last):
        return False
    if "가" <= following[0] <= "힣":
        return ending == "." and last.endswith("다")
    return following[0].isupper() and not following[1:2].isupper() and bool(_GLUED_START.match(following))


def _starts_sentence(following: str, language: str) -> bool:
    return is_starter(following, language) or (language == "en" and is_english_clause(following))


def _dot_ends(before: str, closers: str, openers: str, following: str, language: str) -> bool:
    """`before` is the sentence up to the dot, and `following` starts after any opening marks."""
    if len(before) < _NEAR and _LIST_LABEL.fullmatch(before) and (before.isascii() or not before.isalpha()):
        return False
    *_, previous, last = ["", *before.split(" ")]
    prefix = _BEFORE_WORD.match(last)
    word = last[prefix.end() :] if prefix else last
    known = abbreviations(language)
    kind = known.get(word)
    if word[-1:].isdecimal() or (language in _ORDINAL_DOT and _ROMAN.fullmatch(word)):
        is_ordinal = language in _ORDINAL_DOT and not closers and ":" not in last
        return not is_ordinal or _number_ends(previous, word, following, language)
    if not kind and not _DOTTED.fullmatch(word):
        kind = known.get(word.rpartition(".")[2]) if "." in word else None
        is_letter = len(word) == 1 and word.isalpha() and word < "\u1100" and last[-2:-1] not in ("'", "’")
        if "\u0e01" <= word[-1:] <= "\u0eff":  # Thai and Lao use the dot only to abbreviate
            return False
        if language == "de" and word.endswith("str"):
            kind = Kind.TRAILING
        elif not kind and not is_letter:
            return True

    if closers.strip(")]"):
        return not is_when(following)
    if kind is Kind.LEADING:  # in capitals it may be an acronym: "the DEP"
        return word.isupper() and not before.isupper() and is_starter(following, language)
    if kind is Kind.NUMBERING:
        is_answer = word == "no" and previous in ("said", "say", "says", "voted", "vote", "was", "or")
        return is_answer or not (following[0].isdecimal() or following[0] in "$€£¥₹#")
    if not following[0].isalpha() or openers[:1] in ("(", "[", "-", "–", "—", "―"):
        return openers == "(" and is_starter(following, language)
    if language == "en":
        return _english_short_form_ends(before, previous, word, openers, following)
    is_unit = word.islower() and len(word) == 1 and previous[-1:].isdecimal()  # "2026 r."
    is_unit = is_unit and following[1:2] != "."
    is_particle = (
        len(word) == 1 and word.isupper() and following.startswith(("De ", "La ", "Le ", "El ", "Al "))
    )
    return is_unit or (is_starter(following, language) and not is_particle)


def _number_ends(previous: str, number: str, following: str, language: str) -> bool:
    """In a language where "75." may be an ordinal, or a part of a date."""
    is_year = len(number.rpartition(".")[2]) > 3
    if following[0].isdecimal():
        return is_year and language not in ("hu", "ko", "sr", "lv")
    if is_year or is_starter(following, language):
        return True
    if "." in number:
        return len(number.rpartition(".")[2]) == 3  # "1.200", but not "4.11."
    if language == "de":
        return previous.lower() in _GERMAN_BEFORE_COUNT and not _GERMAN_DATE.match(following)
    is_name = len(number) == 1 or not number.isdecimal() or following[:2].isupper()  # "2. Liga", "II. Béla"
    return not is_name and language not in ("ko", "tr")


def _english_short_form_ends(before: str, previous: str, word: str, openers: str, following: str) -> bool:
    if word.lower() in ("a.m", "p.m"):
        return not is_when(following) and (is_starter(following, "en") or not _TIME_FIRST.fullmatch(before))
    if not _SMALL_WORD.search(f"{before} {following}".replace(" and", "").replace(" the", "")):
        return False  # a headline, in which any word may have a capital
    if word == "Dr" and not _STREET.search(before):
        return following.startswith(("The ", "Police "))
    if is_starter(following, "en") or (openers and word != "Jr" and len(word) > 1):
        return True
    if len(word) == 1:
        is_label = word.islower() or previous.lower() in _LETTERED or (word == "X" and previous.islower())
        return (is_label and following[1:2] != ".") or following.startswith("Police ")
    if word in ("St", "Dr", "ST", "DR"):  # a street, or a saint or a doctor
        is_street = following.startswith("Police ") or (
            previous not in _BEFORE_SAINT and _STREET.search(before)
        )
        return bool(is_street) and is_english_clause(following)
    if word.isupper() and "." in word:  # "the U.S." and "Washington, D.C." are nouns; "J.K." is not
        is_noun = (previous == "the" and before.count(" ") > 2) or (previous[-1:] == "," and word in _REGIONS)
        return is_noun and is_english_clause(following)
    return word == "etc" or (bool(previous) and is_english_clause(following))
