"""What the text pipeline knows of each language."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import Stemmer
import stopwordsiso
from babel import localedata
from babel.core import get_global
from babel.numbers import get_decimal_symbol
from unicode_rbnf import FormatPurpose, RbnfEngine
from unicode_rbnf.engine import NoRuleForNumberError

from newsieve.text.lang import english
from newsieve.text.tokens import LINK

# code: (Snowball algorithm, words of negation)
_LANGUAGES = {
    "ar": ("arabic", "لا لم لن ليس ليست غير بدون دون ولا ولم ولن"),
    "ca": ("catalan", "no mai ni cap ningú sense tampoc"),
    "cs": (
        "czech",
        "ne není nejsou nebyl nebyla nebylo nebyli nebude nikdy nikdo nic žádný žádná žádné bez ani",
    ),
    "da": ("danish", "ikke ingen intet aldrig uden hverken"),
    "de": (
        "german",
        "nicht kein keine keinen keinem keiner keines nie niemals niemand nichts ohne weder nein",
    ),
    "el": ("greek", "δεν δε μη μην όχι ποτέ κανείς κανένας καμία κανένα χωρίς ούτε"),
    "en": ("english", "not no never none nobody nothing nowhere neither nor without cannot"),
    "eo": ("esperanto", "ne neniam neniu nenio sen nek"),
    "es": ("spanish", "no nunca jamás ni nadie nada ningún ninguno ninguna sin tampoco"),
    "et": ("estonian", "ei pole polnud mitte ilma ega"),
    "eu": ("basque", "ez gabe inoiz inor ezin"),
    "fa": ("persian", "نه نیست نیستند نبود نشد نکرد ندارد هرگز هیچ بدون نمی"),
    "fi": ("finnish", "ei eivät en emme et ette eikä ilman"),
    "fr": ("french", "pas non jamais aucun aucune rien sans ni nul"),
    "ga": ("irish", "ní níl níor nach nár gan"),
    "hi": ("hindi", "नहीं न ना मत बिना"),
    "hu": ("hungarian", "nem ne nincs nincsenek sem soha senki semmi nélkül"),
    "hy": ("armenian", "ոչ չի չէ չեն չէր երբեք առանց"),
    "id": ("indonesian", "tidak tak bukan belum tanpa jangan tiada"),
    "it": ("italian", "non no mai né nessun nessuno nessuna niente nulla senza"),
    "lt": ("lithuanian", "ne nėra nebuvo nebus niekada niekas be nei"),
    "ne": ("nepali", "छैन छैनन् होइन थिएन भएन बिना"),
    "nl": ("dutch", "niet geen nooit niemand niets zonder noch nee"),
    "no": ("norwegian", "ikke ikkje ingen intet aldri uten verken"),
    "pl": ("polish", "nie nigdy nikt nic żaden żadna żadne żadnych bez ani"),
    "pt": ("portuguese", "não nunca jamais nem ninguém nada nenhum nenhuma sem"),
    "ro": ("romanian", "nu niciodată nimeni nimic niciun nicio nici fără"),
    "ru": ("russian", "не нет ни никогда никто ничего без нельзя"),
    "sr": ("serbian", "ne nije nisu neće nema nikad niko bez ni не није нису неће нема никад нико без ни"),
    "st": ("sesotho", "ha che"),
    "sv": ("swedish", "inte ej ingen inget inga aldrig utan varken"),
    "ta": ("tamil", "இல்லை அல்ல இல்லாமல் கிடையாது"),
    "tr": ("turkish", "değil yok hayır hiç asla hiçbir"),
    "yi": ("yiddish", "ניט נישט קיין קיינמאָל אָן"),
}
WITH_RULES = tuple(_LANGUAGES)
_ALIASES = {"nb": "no", "nn": "no", "hr": "sr", "bs": "sr", "fil": "tl"}  # to those with rules here
# Stop words for the Snowball languages that stopwords-iso lacks.
_STOP_WORDS = {
    "ne": "र छ छन् हो थियो को का की मा ले लाई बाट पनि यो त्यो तर वा भने लागि एक",
    "sr": "i u na je su da se za od sa o a ali ili koji koja koje to iz po kao će bi "
    "и у на је су да се за од са о а али или који која које то из по као ће би",
    "ta": "ஒரு மற்றும் இந்த அந்த இது அது என்று என என்ற உள்ள அல்லது ஆனால் மேலும் அவர் அவர்கள் போது",
    "yi": "דער די דאָס דעם און אין פֿון איז זענען צו מיט אויף אַ אַן ער זי עס זיי האָט האָבן אַז פֿאַר",
}
AND = frozenset(["and", "e", "y", "et"])  # as in "two hundred and five"
_REGION = re.compile("(?:[a-z]{3,4}-){0,2}([a-z]{2}|[0-9]{3})(?:-|$)")  # after any script
_KNOWN = _LANGUAGES.keys() | stopwordsiso.langs() | {"km", "lo", "my"}


@dataclass(frozen=True)
class Language:
    """All words are case-folded."""

    code: str
    stem: Callable[[str], str]
    stop_words: frozenset[str]
    negations: frozenset[str]
    numbers: dict[str, float]
    scales: dict[str, int]
    decimal_mark: str
    word_flags: dict[str, int]


def language_of(tag: str) -> str:
    """`pt` for `pt-BR`, and by CLDR's aliases for `por`."""
    code, _ = _split_tag(tag)
    return _ALIASES.get(code, code)


def decimal_mark(tag: str) -> str:
    """CLDR's for the tag's region, or else for its language. A point if it knows neither."""
    code, rest = _split_tag(tag)
    regional = [f"{code}_{region[1].upper()}"] if (region := _REGION.match(rest)) else []
    locale = next(filter(localedata.exists, [*regional, code]), "en")
    return "," if get_decimal_symbol(locale) == "," else "."


def _split_tag(tag: str) -> tuple[str, str]:
    code, _, rest = tag.strip().lower().replace("_", "-").partition("-")
    return get_global("language_aliases").get(code, code).partition("_")[0], rest


def language_code(tag: str) -> str:
    """The same, but empty for a language that has no rules here, whose words are kept as they are."""
    return code if (code := language_of(tag)) in _KNOWN else ""


def negations(code: str) -> frozenset[str]:
    return frozenset(_LANGUAGES.get(code, (None, ""))[1].casefold().split())


@cache
def load_language(code: str, mark: str | None = None) -> Language:
    """`mark` is the decimal mark, where a region has another than its language."""
    algorithm, _ = _LANGUAGES.get(code, (None, ""))
    denials = negations(code)
    numbers, scales = _number_words(code)
    word_flags = dict.fromkeys(AND, LINK)
    if code == "en":
        stop_words, word_flags = english.STOP_WORDS, english.WORD_FLAGS
        numbers |= english.NUMBERS
        scales |= english.SCALES
    elif code in _STOP_WORDS:
        stop_words = frozenset(_STOP_WORDS[code].split())
    else:
        # The longer entries of these lists include plain news words: "война", "contra", "noite".
        stop_words = frozenset(word.casefold() for word in stopwordsiso.stopwords(code) if len(word) <= 4)
    return Language(
        code=code,
        stem=Stemmer.Stemmer(algorithm, 0).stemWord if algorithm else str,
        stop_words=stop_words - denials - numbers.keys() - scales.keys(),
        negations=denials,
        numbers=numbers,
        scales=scales,
        decimal_mark=mark or decimal_mark(code),
        word_flags=word_flags,
    )


def _number_words(code: str) -> tuple[dict[str, float], dict[str, int]]:
    """Numbers that are one word, and words that multiply a number, from Unicode CLDR's spelling rules."""
    if code not in RbnfEngine.get_supported_languages():
        return {}, {}
    engine = RbnfEngine.for_language(code)

    def spellings(value: int, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> list[list[str]]:
        try:
            texts = engine.format_number(value, purpose).text_by_ruleset.values()
        except NoRuleForNumberError:
            return []
        return [text.replace("\xad", "").casefold().split() for text in sorted(texts)]

    numbers: dict[str, int] = {}
    scales: dict[str, int] = {}
    for value in (*range(100), *range(100, 1000, 100), 2000):
        numbers |= {words[0]: value for words in spellings(value) if len(words) == 1}
    for value in (base * 10**power for power in (2, 3, 6, 9, 12, 7) for base in (1, 2, 5)):
        for words in spellings(value):
            if len(words) == 2 and numbers.get(words[0]) and words[1] not in numbers:
                scales.setdefault(words[1], value // numbers[words[0]])
            elif len(words) == 1 and value == 1000:
                scales[words[0]] = value
    if code == "en":
        for value in (*range(1, 20), *range(20, 100, 10)):
            numbers[spellings(value, FormatPurpose.ORDINAL)[0][0]] = value
        return dict(numbers), scales
    # Elsewhere "one" is mostly the indefinite article too.
    return {word: value for word, value in numbers.items() if value != 1}, scales
