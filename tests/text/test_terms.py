import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

from newsieve.text.lang.languages import _LANGUAGES, load_language
from newsieve.text.marking import MARKS
from newsieve.text.terms import read_sentence
from newsieve.text.tokens import NEGATED


def stems(text, lang="en"):
    return [term.stem for term in read_sentence(text, lang).terms]


@pytest.mark.parametrize(
    "dressed",
    [
        "OSLO (Reuters) - {}",
        "NEW YORK, March 3 (AP) — {}",
        "São Paulo, Brazil (AFP) -- {}",
        "TARNBY — {}",
        "KARACHI: {}",
        "UNITED NATIONS — {}",
        "Dec 25 (Reuters) - {}",
        "TARNBY, Calif., Dec. 25, 2026 /PRNewswire/ -- {}",
        "BC-EU--Dam Watch, 2nd Ld-Writethru: {}",
        "10:45 GMT {}",
        "3/ {}",
        "{} [1]",
        "{} (1/3)",
        "{} [+1234 chars]",
        "{} The post Dam holds appeared first on Tarnby Times.",
        "{} - Channel 4 News",
        "{} - ABC7",
        "(CNN) {}",
        "UPDATE 2-{}",
        "RPT-CORRECTED-{}",
        "Breaking news: {}",
        "[VIDEO] {}",
        "RT @someone: {}",
        "• {}",
        "“{}”",
        "{} | The Daily Courier",
        "{} - Northern Radio",
        "{} (Reporting by Ann Field; Editing by Bo Lund)",
        "{} Read more: https://example.com/a?b=1",
        "{} via @someone",
        "<p class='lead'><b>{}</b></p>",
        "\u200b{}&nbsp;",
    ],
)
def test_wrapping_is_not_information(dressed):
    plain = "The dam held overnight."
    assert read_sentence(dressed.format(plain), "en").signature == read_sentence(plain, "en").signature


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("The winner is - Ana Reyes", "rey"),
        ("New talks began.", "new"),
        ("CANCELLED: The match is on Friday.", "cancel"),
        ("FALSE: The dam held.", "fals"),
        ("TWO DEAD — The dam broke.", "2"),
        ("12 Tarnby schools closed.", "12"),
        ("Live-fire drills began.", "live"),
        ("NATO-led troops left.", "nato"),
        ("Police gave no details.", "detail"),
        ("He met the president (Ana Reyes)", "rey"),
    ],
)
def test_words_that_only_look_like_wrapping_stay(text, kept):
    assert kept in stems(text)


@pytest.mark.parametrize(
    ("forms", "lang", "expected"),
    [
        ("3,200|3200|3 200|3.2 thousand|3.2k|three thousand two hundred|thirty-two hundred", "en", ["3200"]),
        (
            "$4.2bn|$4.2 billion|4.2 billion dollars|$4,200,000,000|$4.20B|USD 4.2bn|US$4.2 billion",
            "en",
            ["4200000000", "dollar"],
        ),
        ("twelve|12|a dozen|12.0|１２|12th", "en", ["12"]),
        ("10%|10 percent|ten per cent|10 pct|10pc", "en", ["10", "percent"]),
        ("half a million|500,000|0.5 million", "en", ["500000"]),
        ("8.5|8½|8 ½|8-1/2|8 1/2|eight and a half|eight point five", "en", ["8.5"]),
        ("1.5 million|one and a half million|1-1/2 mln|one-and-a-half million", "en", ["1500000"]),
        ("250,000|a quarter of a million|a quarter-million", "en", ["250000"]),
        ("two-thirds|two thirds|2/3|⅔", "en", ["0.6667"]),
        ("a third of|one-third", "en", ["0.3333"]),
        ("a third time", "en", ["3", "time"]),
        ("three quarters in a row", "en", ["3", "quarter", "row"]),
        ("9/11", "en", ["9", "11"]),
        ("1/2/2026", "en", ["1", "2", "2026"]),
        ("6 p.m.|6pm|6:00 PM|six p.m|18:00", "en", ["18"]),
        ("8:30 a.m.|8.30am|08:30", "en", ["8:30"]),
        ("noon|12 p.m.", "en", ["12"]),
        ("3-5 million|3 million to 5 million|between 3 and 5 million|3-5m", "en", ["3000000", "5000000"]),
        ("from 300 to 5 million", "en", ["300", "5000000"]),
        ("1-1", "en", ["1", "1-1"]),
        ("two hundred and five", "en", ["205"]),
        ("two hundred and three hundred", "en", ["200", "300"]),
        ("10-109|10/109|10, 109", "en", ["10", "109"]),
        ("-5|−5|minus 5|minus five", "en", ["-5"]),
        ("3.200,5|3200,5", "de", ["3200.5"]),
        ("dois mil|2.000|2 mil", "pt-BR", ["2000"]),
        ("3万|30000", "zh", ["30000"]),
    ],
)
def test_a_quantity_is_one_term_however_it_is_written(forms, lang, expected):
    assert [stems(form, lang) for form in forms.split("|")] == [expected] * len(forms.split("|"))


@pytest.mark.parametrize(
    ("text", "lang", "denied"),
    [
        ("The captain didn’t survive.", "en", ["survive"]),
        ("The road is no longer closed.", "en", ["closed"]),
        ("She denied taking money.", "en", ["taking"]),
        ("No one was hurt.", "en", ["hurt"]),
        ("They failed to agree, and have yet to vote.", "en", ["agree", "vote"]),
        ("Sales declined to 40, then declined to a low.", "en", []),
        ("There is no evidence that gas leaked.", "en", ["evidence", "gas"]),
        ("False: gas leaked.", "en", ["gas"]),
        ("They are ranked No. 5, and not only at home.", "en", []),
        ("Der Kapitän überlebte nicht.", "de", ["überlebte"]),
        ("港口没有关闭", "zh", ["关闭"]),
    ],
)
def test_a_negation_marks_what_it_denies(text, lang, denied):
    sentence = read_sentence(text, lang)
    assert [
        term.word
        for term, mark in zip(sentence.terms, sentence.rows[:, MARKS], strict=True)
        if mark & NEGATED
    ] == denied


def test_every_snowball_language_has_stems_and_stop_words_that_spare_denials_and_numbers():
    assert {algorithm for algorithm, _ in _LANGUAGES.values()} == set(Stemmer.algorithms()) - {
        "porter",
        "dutch_porter",
    }
    for code in _LANGUAGES:
        language = load_language(code)
        assert len(language.stop_words) > 10, code
        assert {tuple(stems(word, code)) for word in language.negations} == {("not",)}, code
        numbers = [word for word in language.numbers if word.isalpha()]
        assert numbers or code in ("eu", "st", "ta", "yi"), code  # no rules spell these languages' numbers
        assert all(stems(word, code) for word in numbers), code


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("Los barcos hundidos", "es", ["barc", "hund"]),
        ("Мосты и дороги", "ru", ["мост", "дорог"]),
        ("पुल बंद है", "hi", ["पुल", "बंद"]),
        ("港口关闭", "zh", ["港口", "口关", "关闭"]),
        ("フェリーが沈没した", "ja", ["フェ", "ェリ", "リー", "沈没"]),
        ("港口关闭", "en", ["港口", "口关", "关闭"]),
        ("Kōrero Māori", "mi", ["korero", "maori"]),
    ],
)
def test_any_script_gives_terms(text, lang, expected):
    assert stems(text, lang) == expected


def test_british_and_american_spellings_are_one_term():
    assert stems("The harbour neighbourhood organised its defence for four hours") == stems(
        "The harbor neighborhood organized its defense for 4 hour"
    )
    assert stems("promise promised promising") == stems("promises") * 3


def test_small_words_still_tell_sentences_apart():
    one, other = read_sentence("It rose from 12 to 31", "en"), read_sentence("It rose to 12 from 31", "en")
    assert one.signature != other.signature


PIECES = [
    "0",
    "9" * 30,
    "1,000",
    ".",
    ",",
    "-",
    "$",
    "bn",
    " million ",
    " twenty ",
    " and ",
    " a ",
    " of ",
    " half ",
    " third ",
    " minus ",
    " point ",
    "pm",
    "½",
    "/2",
    "n't",
    "<p",
    ">",
    "&#",
    "(",
    "²",
    "٣",
    "#",
    "'",
    " ",
]


@given(
    st.lists(
        st.sampled_from(PIECES) | st.text(st.characters(exclude_categories=["Cs"]), max_size=5), max_size=30
    ).map("".join),
    st.sampled_from(["en", "de", "tr", "ja", "xx"]),
)
def test_any_text_gives_well_formed_terms(text, lang):
    sentence = read_sentence(text, lang)
    assert len(sentence.terms) <= sentence.words
    assert all(term.stem and term.written for term in sentence.terms)
    assert read_sentence(f" {text}\n", lang).signature == sentence.signature


@pytest.mark.parametrize(
    ("langs", "value"),
    [
        ("en eng es-MX spa_mx es-419 es-Latn-US bn sw ur de-CH iw zh-Hant-TW tl xx en-x-de", "3200"),
        ("es es-ES es-XX de deu ger pt-BR por nb is sr-Latn en-DE", "3.2"),
    ],
)
def test_the_decimal_mark_is_that_of_the_language_in_its_region(langs, value):
    assert [lang for lang in langs.split() if stems("3,200", lang) != [value]] == []


@pytest.mark.parametrize(
    ("other", "usual", "text"),
    [
        ("eng", "en", "The ferries did not sail."),
        ("DEU", "de", "Die Fähren fuhren nicht."),
        ("fre-CA", "fr", "Les navires ne sont pas partis."),
        ("iw", "he", "המעבורת לא הפליגה של היום"),
        ("fil", "tl", "Ang mga barko ay lumubog."),
    ],
)
def test_a_language_is_known_by_any_of_its_codes(other, usual, text):
    assert stems(text, other) == stems(text, usual) != stems(text, "xx")
