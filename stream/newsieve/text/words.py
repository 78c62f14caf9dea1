"""From one run of non-space characters to its tokens."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise

import regex

from newsieve.text.lang import english
from newsieve.text.lang.cjk import numerals
from newsieve.text.lang.fates import fate_flags
from newsieve.text.lang.languages import Language
from newsieve.text.places import is_everyday
from newsieve.text.tokens import (
    BREAK,
    CAPITALISED,
    CURRENCY,
    FALLING,
    IN_NAME,
    LINK,
    NEGATION,
    NUMBER,
    ORDINAL,
    PART,
    RISING,
    SCALE,
    SHOUTED,
    SPELLED,
    STOP,
    TAG,
    UNIT,
    Token,
)

_CLAUSE_BREAK = Token("", "", "", BREAK)
_BETWEEN_NUMBERS = Token("-", "-", "-", STOP | LINK)
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"
_PIECE = regex.compile(
    rf"""(?P<fraction>(?<![\w/.-])(?:(?P<whole>[0-9]{{1,6}})-)?
           (?P<over>1(?=[/⁄]2)|[12](?=[/⁄]3)|[13](?=[/⁄]4)|[1357](?=[/⁄]8))[/⁄](?P<under>\d)(?![\d/]))
       |(?P<number>(?:^[-−])?(?:\d++(?:[.,:'’]\d++)*+|(?<![\w.])\.\d++))
           (?P<suffix>(?i:bn|bln|mn|mln|tn|trn|trln|st|nd|rd|th|[kmb])(?!{LETTER}))?
       |(?P<initials>(?:\p{{L}}\.){{2,}}+|\p{{Lu}}\.\p{{Lu}}\b|[ap]\.m\b)
       |(?P<tag>[#@]\w++)
       |(?P<word>{LETTER}++(?:['’]{LETTER}++)*+)
       |(?P<unspaced>[[{UNSPACED}]&&[\p{{L}}\p{{M}}]]++)
       |(?P<symbol>[%¢$€£¥₹])
       |(?P<pause>[,;:.!?()\[\]|–—、。؟،।]++|^-++$)""",
    regex.VERBOSE | regex.V1,
)
# The commonest shapes, which are read as _PIECE would read them, but sooner.
_SIMPLE = re.compile(
    r"[\"']?+(\$?)(\d++(?:[.,]\d++)*+)?(%?)"
    r"(?:(?:(?<![\d%$])|(?<=\d)-)([A-Za-z]++(?:['-][A-Za-z]++)*+)(?<![-'][A-Za-z](?=\.)))?([,.;:]?)[\"']?"
)
_MARKS = re.compile("[.,]")
_GROUPED = re.compile(r"\d{1,3}(?:,\d{3})+")
_BEFORE_FRACTION = re.compile(r"(?<=\d)(?=[¼-¾⅐-⅞])")  # or normalising would make 8½ into 81/2
_CJK = re.compile("[〇-鿿가-힣]")
_INVISIBLE = regex.compile(r"[\p{Cf}\ufe0f]")
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_TAG_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[^\p{Lu}\d_]+|\d+")
# Korean's short negation is a word of its own, though it is often run into the commonest verbs.
_KOREAN = (
    "않|없|(?<![잘연])못|^안(?:$|(?=[되돼됐된될됩했한할함합해갔왔]|하[고는다며면지]))|"
    "^아[닌닙닐]|^아니(?![라면])"
)
_GRAMMAR = (
    rf"(?P<negation>ませんでした|ません|なかった|ない|{_KOREAN}|ไม่" r"{})|(?P<particle>\p{{Hiragana}}{})|\X"
)
# Japanese has Chinese's grammar characters in ordinary words, and so has Chinese in these few.
_JAPANESE = regex.compile(_GRAMMAR.format("", ""))
_CHINESE = regex.compile(
    _GRAMMAR.format("|(?<![沉淹埋出])[没沒]有?|未(?![来來])|不(?![少断斷久过過仅僅同但])", "|[的了]")
)
_SYMBOLS = {"%": "percent", "¢": "cent", "$": "dollar", "€": "euro", "£": "pound", "¥": "yen", "₹": "rupee"}
_SUFFIXES = {"k": 10**3, "m": 10**6, "b": 10**9, **english.SCALES}
_RUPEES = frozenset(["rs", "inr"])
_DIRECTIONS = {
    english.stem(word): flag
    for flag, words in ((RISING, english.RISING), (FALLING, english.FALLING))
    for word in words
}
_CLITICS = frozenset(["s", "re", "ve", "ll", "d", "m"])
_LONGEST_NUMBER = 24


def tokenise(chunk: str, language: Language) -> tuple[Token, ...]:
    is_ascii = chunk.isascii()
    if is_ascii and chunk.isalpha():
        return (_word(chunk, language),)
    if is_ascii and (simple := _SIMPLE.fullmatch(chunk)):
        return _simple(simple, language)
    tokens: list[Token] = []
    done = 0
    if not is_ascii:
        chunk = unicodedata.normalize("NFKC", _BEFORE_FRACTION.sub("-", _INVISIBLE.sub("", chunk)))
        for start, end, value, is_percent in numerals(chunk, language.code) if _CJK.search(chunk) else ():
            _add_pieces(tokens, chunk[done:start], language)
            _add_number(tokens, number(value, chunk[start:end]))
            if is_percent:
                tokens.append(_symbol("%", language))
            done = end
    _add_pieces(tokens, chunk[done:], language)
    return tuple(tokens)


def _simple(found: re.Match[str], language: Language) -> tuple[Token, ...]:
    dollar, digits, percent, words, pause = found.groups()
    tokens = [_symbol(dollar, language)] if dollar else []
    if digits:
        tokens.append(_digits(digits, "", language))
    if percent:
        tokens.append(_symbol(percent, language))
    for word in words.split("-") if words else ():
        tokens += _apostrophised(word, language) if "'" in word else (_word(word, language),)
    return (*tokens, _CLAUSE_BREAK) if pause else tuple(tokens)


def _add_pieces(tokens: list[Token], chunk: str, language: Language) -> None:
    for piece in _PIECE.finditer(chunk):
        written, kind = piece[0], piece.lastgroup
        if kind == "word":
            tokens += _apostrophised(written, language)
        elif kind in ("number", "suffix"):
            token = _digits(piece["number"], piece["suffix"] or "", language)
            if written.isdecimal() and tokens and tokens[-1].flags & (CAPITALISED | UNIT) == CAPITALISED:
                token.flags |= IN_NAME
            _add_number(tokens, token)
        elif kind == "fraction":
            value = int(piece["whole"] or 0) + fraction(int(piece["over"]), int(piece["under"]))
            tokens.append(number(value, written, 0 if piece["whole"] else PART))
        elif kind == "initials":
            tokens.append(_word(written.replace(".", ""), language).but(written))
        elif kind == "tag":
            parts = [written[1:]] if written[0] == "@" else _TAG_WORD.findall(written, 1)
            tokens += (_word(part, language).but(part, TAG) for part in parts)
        elif kind == "unspaced":
            tokens += _character_pairs(written, _JAPANESE if language.code == "ja" else _CHINESE)
        elif kind == "symbol":
            tokens.append(_symbol(written, language))
        else:
            tokens.append(_CLAUSE_BREAK)


def _add_number(tokens: list[Token], token: Token) -> None:
    if tokens and tokens[-1].flags & NUMBER:  # "10-109" is not ten thousand
        if token == tokens[-1]:  # nor is "1-1" a part of "1-0"
            token = label(f"{token.written}-{token.written}", token.written)
        tokens.append(_BETWEEN_NUMBERS)
    tokens.append(token)


def _symbol(written: str, language: Language) -> Token:
    name = _SYMBOLS[written]
    return Token(language.stem(name), name, written, UNIT if written in "%¢" else UNIT | CURRENCY)


def number(value: Decimal, written: str, flags: int = 0) -> Token:
    """One token for a quantity, however it was written."""
    digits = format(value.normalize(), "f")
    return Token(digits, digits, written, NUMBER | flags, value)


def label(digits: str, written: str) -> Token:
    """A number with no value: a time, a version, a serial number."""
    name = (digits.removeprefix("0") if digits[2:3] == ":" else digits).removesuffix(":00")
    return Token(name, name, written, NUMBER)


def fraction(over: int, under: int) -> Decimal:
    return round(Decimal(over) / under, 4)


def _digits(digits: str, suffix: str, language: Language) -> Token:
    if not suffix and len(digits) <= _LONGEST_NUMBER and digits.isascii():
        whole = (
            digits.replace(",", "") if language.decimal_mark == "." and _GROUPED.fullmatch(digits) else digits
        )
        if whole.isdecimal() and whole[0] != "0":
            return Token(whole, whole, digits, NUMBER, Decimal(whole))
        if language.decimal_mark == "." and whole.replace(".", "", 1).isdecimal():
            return number(Decimal(whole), digits)
    plain = digits.replace("'", "").replace("’", "").replace("−", "-")
    marks = _MARKS.findall(plain)
    if marks:
        whole, _, last = plain.rpartition(marks[-1])
        grouped = len(last) == 3 and whole.strip("-0") and len(set(marks)) == 1
        if grouped and (len(marks) > 1 or marks[0] != language.decimal_mark):
            plain = plain.replace(marks[0], "")
        elif marks[-1] not in whole:
            plain = whole.replace(".", "").replace(",", "") + "." + last
    if len(plain) > _LONGEST_NUMBER or not plain.removeprefix("-").replace(".", "", 1).isdecimal():
        return label(digits, digits + suffix)
    flags = ORDINAL if suffix.lower() in ("st", "nd", "rd", "th") else 0
    return number(Decimal(plain) * _SUFFIXES.get(suffix.lower(), 1), digits + suffix, flags)


def _apostrophised(written: str, language: Language) -> list[Token]:
    parts = written.replace("’", "'").split("'")
    if len(parts) == 1:
        return [_word(written, language)]
    if language.code != "en":
        if language.code == "tr":  # the apostrophe sets off a name's case ending
            return [_word(parts[0], language)]
        return [_word(part, language) for part in parts if len(part) > 1]
    if parts[-1].lower() == "t" and parts[0][-1] in "nN":
        return [Token("not", "not", written, NEGATION)]
    if parts[-1].lower() in _CLITICS:
        parts.pop()
    return [_word("".join(parts), language).but(written[: len("'".join(parts))])]


def _word(written: str, language: Language, word: str = "") -> Token:
    """`word` is the case-folded form, for a caller that has it."""
    if not word:
        if language.code == "tr" or not written.isascii():
            return _word_with_one_i(written, language)
        word = written.lower()
    if word in _RUPEES and (language.code == "en" or written != "RS"):  # elsewhere, a state or a party
        return _symbol("₹", language).but(written)
    if word in language.negations:
        return Token("not", word, written, NEGATION)
    if word in language.scales:
        return number(Decimal(language.scales[word]), written, SPELLED | SCALE)
    flags = language.word_flags.get(word, 0)
    if word in language.numbers:
        return number(Decimal(language.numbers[word]), written, SPELLED | flags)
    if word in language.stop_words:
        return Token(word, word, written, STOP | flags)
    if written[0].isupper():
        flags |= CAPITALISED if language.code != "de" else 0  # there, every noun is
        flags |= SHOUTED if written.isupper() and is_everyday(word) else 0
    if language.code == "en":
        stem = language.stem(english.base_form(word))
        flags |= _DIRECTIONS.get(stem, 0) | fate_flags(word, stem)
    else:
        stem = language.stem(word) or word
    if not stem.isascii():
        stem = _ACCENT.sub("", unicodedata.normalize("NFD", stem))
    return Token(stem, word, written, flags)


def _word_with_one_i(written: str, language: Language) -> Token:
    """Capitals hide which I is meant ("İZMİR", "IMF", "KAPATILDI"), so once stemmed they are one letter."""
    spelled = written.replace("I", "ı") if language.code == "tr" else written
    token = _word(written, language, spelled.casefold().replace("i\u0307", "i"))
    token.stem, token.word = token.stem.replace("ı", "i"), token.word.replace("ı", "i")
    return token


def _character_pairs(run: str, grammar: regex.Pattern[str]) -> Iterator[Token]:
    """Overlapping pairs stand in for words in scripts that do not space them. Grammar separates runs."""
    characters: list[str] = []
    for piece in [*grammar.finditer(run), None]:
        if piece and not piece.lastgroup:
            characters.append(piece[0])
            continue
        pairs = [a + b for a, b in pairwise(characters)] or characters
        yield from (Token(pair, pair, pair) for pair in pairs)
        characters = []
        if piece:
            yield Token("not", piece[0], piece[0], NEGATION if piece["negation"] else STOP)
