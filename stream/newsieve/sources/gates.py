"""A page's paywalls and consent notices, which are no part of an article.

They are known by their words. A class such as `paywall` proves nothing alone: it often holds the article.
"""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from newsieve.sources.appeals import ASKS_TO_PAY, LONGEST_APPEAL, is_appeal

_LONGEST_GATE = 1500  # characters
_PARAGRAPH = 60  # characters, which a byline or a date does not have
_MOST_GATES = 20  # each costs a reading of the page
_GATE = re.compile(r"wall|gate|meter|subscri|premium|regist|offer|barrier|piano|lock|upsell|abo|cta|promo")
_NOTICE = re.compile(r"consent|cookie|gdpr|privacy|onetrust|didomi|\bcmp")
_DIALOGS = 'dialog, [role="dialog"], [role="alertdialog"], [aria-modal="true"]'
_LINES = "p, h2, h3, h4, h5, h6, li, div:not(:has(p, div, h2, h3, h4, h5, h6, li))"
_ARTICLE = "h1, article, main, body"


def remove_gates(page: LexborHTMLParser) -> None:
    """Dialogs, and each appeal with the box or the lines that go with it."""
    prose, gates = _prose(page.root), []
    for dialog in page.css(_DIALOGS)[:_MOST_GATES]:
        if _holds_the_article(dialog, prose):
            dialog.unwrap()  # or trafilatura would drop it
        else:
            gates.append(dialog)
    for line in islice(_appeals(page), _MOST_GATES):
        gates += _gate_around(line)
    for gate in {gate.mem_id: gate for gate in gates}.values():
        gate.remove(recursive=False)


def _appeals(within: LexborHTMLParser | LexborNode) -> Iterator[LexborNode]:
    for line in within.css(_LINES):
        if is_appeal(_text(line)) and not (line.parent and line.parent.tag == "blockquote"):
            yield line


def _holds_the_article(dialog: LexborNode, prose: int) -> bool:
    """Some sites show it in one. `prose` is the whole page's."""
    if dialog.css_first("article, main"):
        return True
    return 2 * _prose(dialog) > prose and next(_appeals(dialog), None) is None


def _prose(node: LexborNode | None) -> int:
    return sum(len(paragraph.text()) for paragraph in node.css("p")) if node else 0


def _gate_around(line: LexborNode) -> list[LexborNode]:
    gate, box, appeal = line, line.parent, _text(line)
    while box is not None and box.css_first(_ARTICLE) is None:
        text, names = _text(box), f"{box.id} {box.attributes.get('class')}".lower()
        opens_it = len(text) <= _LONGEST_GATE and not re.search(r"\.(?:\s|$)", text.partition(appeal)[0])
        if _NOTICE.search(names) or (
            opens_it and (_GATE.search(names) or box.css_first("button, form") or _is_aside(box, text))
        ):
            gate = box
        box = box.parent
    return [gate, *_sales_talk(gate)] if gate is line else [gate]


def _sales_talk(appeal: LexborNode) -> list[LexborNode]:
    """The little that follows an appeal which has cut the article short."""
    siblings = list(appeal.parent.iter()) if appeal.parent else []
    place = next(at for at, each in enumerate(siblings) if each.mem_id == appeal.mem_id)
    is_short = sum(len(_text(each)) for each in siblings[place + 1 :]) <= LONGEST_APPEAL
    return (
        siblings[place + 1 :]
        if _follows_prose(appeal) and is_short and ASKS_TO_PAY.match(_text(appeal))
        else []
    )


def _is_aside(box: LexborNode, text: str) -> bool:
    return len(text) <= LONGEST_APPEAL / 2 and _follows_prose(box)


def _follows_prose(node: LexborNode) -> bool:
    before = node.prev
    while before is not None and not (before.tag == "p" and len(_text(before)) > _PARAGRAPH):
        before = before.prev
    return before is not None


def _text(node: LexborNode) -> str:
    return " ".join(node.text(separator=" ").split())
