"""Taking out what a publisher's software adds to an article."""

import html
import re

from newsieve.sources.appeals import is_appeal
from newsieve.text.markup import as_markup, strip_markup

_TAIL_CHARACTERS = 600  # tails are sought only here, so that no pattern meets a long text
_AFTER_A_SENTENCE = r"(?:^|(?<=[.!?…\]”\"»\n\u2028]))\s*"
_READ_MORE = (
    r"continue reading|keep reading|read (?:more|on|the (?:full|rest of the|whole) (?:story|article|post))"
    r"|weiterlesen|mehr lesen|lire la suite|leer más|seguir leyendo|leia mais|leggi tutto"
    r"|lees (?:meer|verder)"
)
_TAILS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\[\+?\d+ chars\]$",
        rf"{_AFTER_A_SENTENCE}The post [^\n]+ (?:appeared first|first appeared) on [^\n]+$",
        rf"{_AFTER_A_SENTENCE}(?:Der Beitrag [^\n]+ erschien zuerst auf|O post [^\n]+ apareceu primeiro em"
        r"|La entrada [^\n]+ (?:se publicó|aparece) primero en|L.article [^\n]+ est apparu en premier sur)"
        r" [^\n]+$",
        r"\s*submitted by\s+/u/\S+(?:\s+to\s+r/\S+)?\s+\[link\]\s+\[comments\]$",
        r"(?:^|\n)[^\n]+ was originally published in [^\n]+ on Medium, where people [^\n]+$",
        rf"{_AFTER_A_SENTENCE}[\[(]?(?:{_READ_MORE})"
        r"(?: (?:on|at) [^\n]{1,60}[»→]| here| \([\d/ :h-]+\))?[\s.…»›→>\])]*$",
    )
]
_CUT_MARKS = "[…]", "[...]"
_LAST_LINK = re.compile(
    r'(?:(?<=[.!?…\]])|(?<=<p>)|(?<=</p>)|(?<=/>))\s*<a [^<>]*?href="([^"#]*)[^<>]*>'
    r"(?:[^<>\s]++\s*+){1,4}</a>(?:\s|</\w+>)*$"
)
_LISTED_LINK = re.compile(r"<li>\s*+<a [^<>]*+>[^<>]*+</a>\s*+</li>")  # to another article
_LONE_LINK = re.compile(r"\s*+(?:<p>)?<a [^<>]*+>[^<>\s]*+</a>(?:</p>)?\s*+")  # such as "Comments"
_CAPTION = re.compile(r"<figcaption\b(?:(?!<figcaption).)*?</figcaption>", re.IGNORECASE | re.DOTALL)
_POINTER = re.compile(r"(?:Related|Read more|Read also|Also read|See also):\s.{,200}", re.IGNORECASE)
_SURELY_HTML = re.compile(r"</\w+>|<(?:br|hr)\s*/?>|<img\s|^\s*<p>|&#?\w+;", re.IGNORECASE)
_TITLE_SEPARATOR = re.compile(r"\s+(?:[-–—|·•»]|::)\s+")


def visible(markup: str) -> str:
    return " ".join(strip_markup(markup).split())


def as_text(text: str) -> str:
    """The markup for what should be plain text. Publishers put HTML there too, which stays HTML."""
    return text if _SURELY_HTML.search(text) else as_markup(text)


def has_text(markup: str) -> bool:
    """Besides its pictures' captions."""
    return bool(visible(_CAPTION.sub("", markup)))


def tidy_body(body: str, title: str, link: str | None = None, *, may_appeal: bool = True) -> str:
    """Plain paragraphs. Markup is dropped, so a new tracking pixel does not make a revision.

    A page's body has no appeals left, but for those that it quotes.
    """
    if _LONE_LINK.fullmatch(body):
        return ""
    last_link = _LAST_LINK.search(body, max(0, len(body) - 4 * _TAIL_CHARACTERS))
    if last_link and html.unescape(last_link[1]) == link:  # "Read more", in any language
        body = body[: last_link.start()]
    body = _CAPTION.sub("", _LISTED_LINK.sub("", body))
    paragraphs = (part.strip() for part in re.split(r"\n[^\S\n]*+\n", strip_markup(body)))
    text = "\n\n".join(
        part
        for part in paragraphs
        if part and not (_POINTER.fullmatch(part) or (may_appeal and is_appeal(part)))
    )
    first_line = re.split("[\n\u2028]", text, maxsplit=1)[0]
    if _letters(first_line) == _letters(visible(title)):
        text = text[len(first_line) :].lstrip()
    for tail in _TAILS:
        if found := tail.search(text, max(0, len(text) - _TAIL_CHARACTERS)):
            text = text[: found.start()].rstrip()
    if text.endswith(_CUT_MARKS):
        text = text.rpartition("[")[0].rstrip()
        text += "…" if text[-1:].isalnum() else ""
    return as_markup(text)  # it is read again


def without_site(title: str, *sites: str | None) -> str:
    """`Ferry sinks` from `Ferry sinks | Coast News`, if one of `sites` is that outlet's name or host."""
    names = {_letters(name) for site in sites if site for name in (site, site.split(".")[0])} - {""}
    names |= {f"the{name}" for name in names}
    separators = list(_TITLE_SEPARATOR.finditer(title[:_TAIL_CHARACTERS]))
    for separator in separators:
        if _letters(title[separator.end() :]) in names:
            return title[: separator.start()]
    if separators and _letters(title[: separators[0].start()]) in names:
        return title[separators[0].end() :]
    return title


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text).casefold()
