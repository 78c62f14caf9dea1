"""A page's paywalls and consent notices, which are no part of an article.

They are known by their words. A class such as `paywall` proves nothing alone: it often holds the article.
"""

import re
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsieve.sources.appeals import ASKS_TO_PAY, LONGEST_APPEAL, is_appeal

_LONGEST_GATE = 1500  # characters
_MOST_GATES = 20  # each costs a reading of the page
_GATE = re.compile(r"wall|gate|meter|subscri|premium|regist|offer|barrier|piano|lock|upsell|abo|cta|promo")
_NOTICE = re.compile(r"consent|cookie|gdpr|privacy|onetrust|didomi|\bcmp")
_DIALOGS = 'dialog, [role="dialog"], [role="alertdialog"], [aria-modal="true"]'
_LINES = "p, h2, h3, h4, h5, h6, li, div:not(:has(p, div, h2, h3, h4, h5, h6, li))"
_ARTICLE = "h1, article, main, body"


def remove_gates(page: LexborHTMLParser) -> None:
    """Dialogs, and each appeal with the box or the lines that go with it."""
    gates = [dialog for dialog in page.css(_DIALOGS) if dialog.css_first("article, main") is None]
    appeals = (line for line in page.css(_LINES) if is_appeal(_text(line)))
    for line in islice(appeals, _MOST_GATES):
        if not (line.parent and line.parent.tag == "blockquote"):
            gates += _gate_around(line)
    for gate in {gate.mem_id: gate for gate in gates}.values():
        gate.remove(recursive=False)


def _gate_around(line: LexborNode) -> list[LexborNode]:
    gate, box, appeal = line, line.parent, _text(line)
    while box is not None and box.css_first(_ARTICLE) is None:
        text, names = _text(box), f"{box.id} {box.attributes.get('class')}".lower()
        opens_it = len(text) <= _LONGEST_GATE and not re.search(r"\.(?:\s|$)", text.partition(appeal)[0])
        if _NOTICE.search(names) or (opens_it and (_GATE.search(names) or box.css_first("button, form"))):
            gate = box
        box = box.parent
    return [gate, *_sales_talk(gate)] if gate is line else [gate]


def _sales_talk(appeal: LexborNode) -> list[LexborNode]:
    """The little that follows an appeal which has cut the article short."""
    siblings = list(appeal.parent.iter()) if appeal.parent else []
    place = next(at for at, each in enumerate(siblings) if each.mem_id == appeal.mem_id)
    has_begun = any(each.tag == "p" and len(_text(each)) > 60 for each in siblings[:place])
    is_short = sum(len(_text(each)) for each in siblings[place + 1 :]) <= LONGEST_APPEAL
    return siblings[place + 1 :] if has_begun and is_short and ASKS_TO_PAY.match(_text(appeal)) else []


def _text(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())
