"""Which angle brackets are markup, and HTML that a parser can read in linear time.

A parser would swallow what plain news puts in angle brackets (`Acme <ACM.N> rose`, `x<y`), and its time
grows with the square of the nesting and of a tag's attributes. So it is given bare tags, in shallow parts.
"""

import re
from collections.abc import Iterator

BLOCKS = frozenset(
    """
    address article aside blockquote body caption center dd details dialog dir div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre search section
    summary table tbody tfoot thead tr ul
    """.split()
)
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
_RAW = frozenset("iframe noembed noframes noscript script style textarea title".split())
_UNREAD = frozenset(
    "audio button canvas datalist footer label map meter nav object progress "
    "select svg template video".split()
)
_UNREAD_TO_NEXT = frozenset(["option", "rp", "rt", "rtc"])  # these need no end tag
_INLINE = frozenset(
    """
    a abbr acronym b bdi bdo big cite code colgroup data del dfn em font head i ins kbd mark nobr optgroup
    picture q rb ruby s samp small span strike strong sub sup td th time tt u var
    """.split()
)
_KNOWN = BLOCKS | _VOID | _RAW | _UNREAD | _UNREAD_TO_NEXT | _INLINE
_NO_TICKERS = frozenset(["BR", "HR", "LI", "P", "TD", "TR"])
_DEEPEST = 256

_NAME = r"[A-Za-z][A-Za-z0-9]{0,30}+(?:[-:][A-Za-z0-9]{1,30}+){0,6}+"
_ATTRIBUTES = r"""(?:[^<>=]++|=\s*+(?:"[^"<]*+"|'[^'<]*+'|(?!["'])))*+"""
# A quoted value may hold tags, but not without end: it would be searched again from every "<".
_VALUE = r"""=\s*+(?:"(?:[^"<]*+<){0,50}+[^"<]*+"|'(?:[^'<]*+<){0,50}+[^'<]*+')"""
_MARKUP = re.compile(
    rf"<(?:(/?)({_NAME})(\s{_ATTRIBUTES}(?:(?:{_VALUE}|=){_ATTRIBUTES}){{0,8}}+|/?)>"
    r"|!--|!\[CDATA\[|[!?](?i:doctype|xml|\[)[^<>]*+>)"
)
_MAY_BE_MARKUP = re.compile(rf"<(?:[a-z/!?]|(?:{'|'.join(sorted(_NO_TICKERS))})>|[^<>=/]*+[=/])")
_END_TAG = re.compile(rf"</({_NAME})\s*+>")
_ATTRIBUTE = re.compile(r"""([^\s="']++)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|\S*+))?""")
_MAY_HIDE = re.compile(r"hidden|none|role")
_HIDING = {
    "hidden": re.compile(""),
    "aria-hidden": re.compile("true"),
    "style": re.compile(r"(?<![-\w])(?:display\s*+:\s*+none|visibility\s*+:\s*+hidden)"),
    "role": re.compile(r"\b(?:navigation|contentinfo|menu|menubar|doc-noteref)\b"),
}


def plain_html(text: str) -> list[str]:
    """Documents to parse, or none if the text has no markup.

    The only attribute is `hidden`, on whatever is not to be read. Entities are left for the caller.
    """
    if not _MAY_BE_MARKUP.search(text) or len(pieces := list(_pieces(text))) == 1:
        return []
    documents: list[list[str]] = [[]]
    opened: list[str] = []  # only a well-nested end tag counts, so the parser's own stack is no deeper
    for piece in pieces:
        if isinstance(piece, str):
            documents[-1].append(piece.replace("&", "&amp;").replace("<", "&lt;").replace("]]>", ""))
            continue
        name, is_end, is_hidden = piece
        if is_end:
            if opened and opened[-1] == name:
                opened.pop()
        elif name not in _VOID:
            if len(opened) == _DEEPEST:
                documents.append([])
                opened.clear()
            opened.append(name)
        documents[-1].append(f"</{name}>" if is_end else f"<{name} hidden>" if is_hidden else f"<{name}>")
    return list(map("".join, documents))


def _pieces(text: str) -> Iterator[str | tuple[str, bool, bool]]:
    """Stretches of text, and tags: a name, whether it ends an element, and whether it hides one."""
    closed = set(map(str.lower, _END_TAG.findall(text))) if "</" in text else set()
    endless = set()
    done = position = 0
    while found := _MARKUP.search(text, position):
        position = found.end()
        slash, written, attributes = found.groups("")
        name = written.lower()
        if name and not slash and name not in closed and not _is_lone_tag(written, attributes):
            continue
        yield text[done : found.start()]
        is_empty = attributes[-2:].strip("\"' ") == "/" and name not in _VOID
        if found[0] == "<!--" or (name in _RAW and not slash and not is_empty):
            closer = rf"</{name}\s*+>" if name else "-->"
            if closer not in endless and (end := re.compile(closer, re.IGNORECASE).search(text, position)):
                position = end.end()
            else:
                endless.add(closer)  # it loses only its opening tag
            yield " " if name else ""
        elif is_empty or (name in _UNREAD and name not in closed):
            yield "\u2029" if name in BLOCKS else " "
        elif name and name not in _RAW:
            if name in ("td", "th"):  # outside a table, the parser drops these
                yield " "
            yield name, bool(slash), not slash and _hides(name, attributes)
        done = position
    yield text[done:]


def _is_lone_tag(written: str, attributes: str) -> bool:
    """For a name with no end tag, which could be a ticker, a company or a variable."""
    name = written.lower()
    if attributes.endswith("/") or '="' in attributes or "='" in attributes:
        return True
    if "=" in attributes:
        return name in _KNOWN and "=" in attributes.split(None, 1)[0]
    if written != name:
        return written in _NO_TICKERS and not attributes
    return name in _KNOWN and (len(name) > 1 or attributes.strip() in ("", "hidden"))


def _hides(name: str, attributes: str) -> bool:
    if name in _UNREAD or name in _UNREAD_TO_NEXT:
        return True
    attributes = attributes.lower()
    if name == "dialog" and " open" not in attributes:
        return True
    return bool(_MAY_HIDE.search(attributes)) and any(
        key in _HIDING and _HIDING[key].search(value) for key, value in _ATTRIBUTE.findall(attributes)
    )
