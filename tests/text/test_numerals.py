"""Numbers, capitals and negation outside plain English."""

import pytest

from newsieve.text.terms import read_sentence
from newsieve.text.tokens import NEGATION, NUMBER


@pytest.mark.parametrize(
    ("forms", "lang"),
    [
        ("Rs 500 crore|₹500 cr|₹500cr|Rs. 500 Cr|INR 500 crores|Rs 5 billion|Rs500-crore", "en"),
        ("₹5 lakh|Rs 5 lac|₹5L|Rs 5 lakhs|Rs 5,00,000", "en"),
        ("₹1.2 lakh crore|₹1.2 lakh cr|₹1.2 trillion", "en"),
        ("5 करोड़|50000000|पाँच करोड़", "hi"),
        ("造成12000人|造成一万二千人|造成1.2万人|造成1万2千人|造成一万二人|造成一点二万人", "zh"),
        ("有305名|有三百零五名", "zh"),
        ("造成2人死亡1人受伤|造成两人死亡一人受伤", "zh"),
        ("2026年3月|二〇二六年三月", "zh"),
        ("增长50%|增长百分之五十|增长百分之50", "zh"),
        ("3万亿元|三万亿元|3兆元", "zh"),
        ("350000000円|3億5000万円|三億五千万円|3億5千万円", "ja"),
        ("105人|百五人", "ja"),
        ("12000가구|1만2000가구|1만2천가구|1만 2000가구|1만2,000가구", "ko"),
        ("350000000원|3억5000만원|3억 5천만 원|삼억오천만 원", "ko"),
        ("12명이|열두 명이|십이 명이", "ko"),
        ("Irak ılık IMF Iğdır|IRAK ILIK imf IĞDIR", "tr"),
        ("altı kişi yok değil|ALTI KİŞİ YOK DEĞİL", "tr"),
        ("Diyarbakır İzmir|DİYARBAKIR İZMİR", "en"),
    ],
)
def test_forms_of_one_thing_read_alike(forms, lang):
    first, *others = (
        ([term.stem for term in sentence.terms], sentence.signature)
        for sentence in (read_sentence(form, lang) for form in forms.split("|"))
    )
    assert others == [first] * len(others)


@pytest.mark.parametrize(
    ("words", "lang"),
    [
        (
            "一些 统一 十分 一起 一个 万一 千万不要 唯一一名 四川 百姓 星期三天气 数十人 三四人 十字路口",
            "zh",
        ),
        ("千葉 九州 一緒 一部 八百屋 五十嵐 三菱 一方 万全 四日市 十分な 一時", "ja"),
        ("오만 이천 구조 사이 만일 한 열 조사 백신 천천히 이사", "ko"),
        ("Cr Roy of Fond du Lac", "en"),
    ],
)
def test_ordinary_words_are_not_numbers(words, lang):
    assert [term.written for term in read_sentence(words, lang).terms if term.flags & NUMBER] == []


def test_a_short_scale_needs_its_setting():
    assert [term.stem for term in read_sentence("a 5L engine", "en").terms] == ["5", "l", "engin"]


@pytest.mark.parametrize(
    ("text", "is_negated"),
    [
        *((text, True) for text in ["안 왔다", "안된다", "안했다", "못 갔다", "사실이 아니다"]),
        *((text, False) for text in ["안전 점검", "안에서", "방안 마련", "안산", "잘못 인정", "뿐만 아니라"]),
    ],
)
def test_korean_short_negation(text, is_negated):
    assert any(term.flags & NEGATION for term in read_sentence(text, "ko").terms) == is_negated
