"""Chinese, Japanese and Korean numerals: 十二, 3億5000万, 1만2천.

The same characters spell ordinary words (一些, 统一, 十分, 千葉), so a short numeral counts only before
the word for what it counts.
"""

import re
from collections.abc import Iterator
from decimal import Decimal

_DIGITS = {
    digit: value
    for value, digits in enumerate("〇零 一일 二两兩이 三삼 四사 五오 六육 七칠 八팔 九구".split())
    for digit in digits
}
_POWERS = {"十십": 1, "百백": 2, "千천": 3, "万萬만": 4, "亿億억": 8, "兆조": 12}
UNITS: dict[str, int] = {unit: 10**power for units, power in _POWERS.items() for unit in units}
_NATIVE_ONES = {"한": 1, "두": 2, "세": 3, "네": 4, "다섯": 5, "여섯": 6, "일곱": 7, "여덟": 8, "아홉": 9}
_NATIVE_TENS = {
    "열": 10,
    "스무": 20,
    "스물": 20,
    "서른": 30,
    "마흔": 40,
    "쉰": 50,
    "예순": 60,
    "일흔": 70,
    "여든": 80,
    "아흔": 90,
}

_HAN_DIGIT = "[〇零一二两兩三四五六七八九]"
_ARABIC = r"\d{1,12}+(?:,\d{3}){0,4}+(?:\.\d{1,6}+)?+"
_UNIT = "(?:[十百千万萬亿億兆](?![货貨姓科葉叶]|代田|瓦|克|赫)|[십백천만억]|조(?![각건사치항]))"
_NUMERAL = re.compile(
    rf"(?P<percent>百分之)?(?:(?P<mixed>(?<![\d.,제])(?:{_ARABIC}{_UNIT}{{1,3}}+){{1,8}}+(?:零?{_ARABIC})?|(?<=百分之){_ARABIC})"
    rf"|(?P<han>(?:{_HAN_DIGIT}|[十百千万萬亿億兆])++(?:[点點]{_HAN_DIGIT}{{1,6}}+(?![十刻])[万萬亿億]?)?))"
    r"|^(?P<hangul>[일이삼사오육칠팔구십백천만억]{2,16})(?=$|\W|여|[명원개채척톤년])"
    rf"|^(?P<native>(?P<tens>{'|'.join(_NATIVE_TENS)})?(?P<ones>{'|'.join(_NATIVE_ONES)})?)(?<=.)(?=$|명|마리)"
)
_PART = re.compile(rf"{_ARABIC}|.")
# 一 is also "a", and starts many words, so it takes only the first of these.
_SURE_COUNTERS = (
    "人|名|[岁歲歳]|年|月|日|[号號]|[个個ヶかカ]月|小[时時]|時間|分[钟鐘間]|美元|[欧歐]元|元|円|ドル|死|[伤傷]|例|[辆輛]|艘|隻|架|"
    "[户戶戸]|世帯|件|棟|[栋]|公里|公斤|キロ|メートル|[吨噸]|トン|倍|枚|票|天"
)
_COUNTS_ONE = re.compile(f"(?:{_SURE_COUNTERS})")
_COUNTS = re.compile(
    f"[多余餘]?(?:{_SURE_COUNTERS}|[个個位次起家所座条條只台部项項场場层層级級度米秒周週届屆种種回基軒頭头匹社校階割つ時时点點])"
)
_AFTER_WORD = frozenset("数數几幾何统統唯惟之同单單专專逐周週期拜初")
_WORDS = re.compile(
    "万一|萬一|万万|千万别|千万不|十万火急|五十嵐|八百[屋長万]|三十而立|四十雀|九十九里|四万十|十字|十分(?![钟鐘間])|十足|百年不|"
    "一人[称称っ]|一元[化论]|一天到|一死了|四日市|八戸|二戸|三人称|千年一|万人[迷空]|四季|三家村|九天|一名叫|一年一度"
)
_HANGUL_WORDS = frozenset(
    "오만 이만 이천 사천 만일 만사 만이 천사 천일 천이 백일 백사 "
    "백이 백구 만삼 구천 만만 억만 사만 만구 천만".split()
)
_LONGEST = 32


def numerals(chunk: str, language: str) -> Iterator[tuple[int, int, Decimal, bool]]:
    """The start, end and value of each numeral in a run of text, and whether it is a percentage."""
    for found in _NUMERAL.finditer(chunk):
        kind, value = found.lastgroup, None
        if kind == "native":
            if found[0] not in ("한", "열", "쉰"):  # also "a", "heat" and "rested"
                value = Decimal(_NATIVE_TENS.get(found["tens"], 0) + _NATIVE_ONES.get(found["ones"], 0))
        elif kind == "hangul":
            value = None if found[0] in _HANGUL_WORDS or UNITS.keys().isdisjoint(found[0]) else _sum(found[0])
        elif kind == "mixed":
            value = _sum(found[kind])
        elif len(found[0]) <= _LONGEST and (found["percent"] or _is_a_count(found)):
            value = _han(found["han"], language)
        if value is not None:
            yield found.start(), found.end(), value, bool(found["percent"])


def _is_a_count(found: re.Match[str]) -> bool:
    chunk, numeral, (start, end) = found.string, found[0], found.span()
    if _WORDS.match(chunk, start) or chunk[start - 1 : start].isdecimal():
        return False
    before = chunk[start - 1 : start]
    if before in _AFTER_WORD and (len(numeral) == 1 or before in "数數几幾何"):
        return False
    if numeral[0] in "万萬亿億兆":
        return False
    if len(numeral) > 1 and numeral[0] not in "百千" and not UNITS.keys().isdisjoint(numeral):
        return True
    if before == "第" and numeral != "一":
        return True
    return bool((_COUNTS_ONE if numeral in "一百千零" else _COUNTS).match(chunk, end))


def _han(numeral: str, language: str) -> Decimal | None:
    whole, _, decimals = numeral.replace("點", "点").partition("点")
    if (
        UNITS.keys().isdisjoint(whole) and len(whole) > 1
    ):  # digit by digit, as in 二〇二六; 三四 is "three or four"
        is_written_out = "〇" in whole or "零" in whole or len(whole) == 4
        return Decimal("".join(str(_DIGITS[digit]) for digit in whole)) if is_written_out else None
    value = _sum(whole)
    if value is not None and decimals:
        digits = "".join(str(_DIGITS[digit]) for digit in decimals if digit in _DIGITS)
        return (value + Decimal(f"0.{digits}")) * UNITS.get(decimals[-1], 1)
    if value and language != "ja" and len(whole) > 2 and whole[-1] in _DIGITS and whole[-2] in UNITS:
        return value + _DIGITS[whole[-1]] * (UNITS[whole[-2]] // 10 - 1)  # in Chinese, 一万二 is 12,000
    return value


def _sum(numeral: str) -> Decimal | None:
    """None if it is not well formed."""
    parts: list[Decimal] = []  # to be added up, largest first
    count = None
    for part in _PART.findall(numeral):
        if part not in UNITS:
            if count:
                return None
            count = Decimal(_DIGITS[part] if part in _DIGITS else part.replace(",", ""))
            continue
        total = count or Decimal(0)
        while UNITS[part] >= 10_000 and parts and parts[-1] < UNITS[part]:
            total += parts.pop()
        total = (total if total or count is not None else Decimal(1)) * UNITS[part]
        if parts and total >= parts[-1]:
            return None
        parts.append(total)
        count = None
    return sum(parts, count or Decimal(0))
