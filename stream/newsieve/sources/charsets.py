"""Bytes to text, by what is declared."""

import re
from codecs import BOM_UTF8

import webencodings

from newsieve.errors import InputError

_DECLARED = re.compile(
    rb"""<\?xml[^<>]*?\sencoding\s*=\s*["']([\w.:-]+)|<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)""",
    re.IGNORECASE,
)
_BODY = re.compile(rb"<(?:body|item|entry|outline)[\s>]", re.IGNORECASE)  # past this, a declaration is quoted
_WIDE = {b"<\0": "utf-16le", b"\0<": "utf-16be"}
_MOST_LOST = 0.1  # of the characters, past which the encoding is simply wrong
_LOST_TO_INTACT = 10  # characters outside ASCII, of which another encoding makes a few by chance
_LOST_WORD = "\ufffd" * 4  # which no stray byte and no Western accents make


def declared_in(markup: bytes) -> str | None:
    """What XML or HTML says of itself. It is not UTF-16 if that can be read as ASCII."""
    found = _DECLARED.search(_BODY.split(markup[:100_000], 1)[0])
    label = (found[1] or found[2]).decode().lower() if found else _WIDE.get(markup[:2])
    return "utf-8" if found and label and label.startswith("utf-16") else label


def decode(content: bytes, charset: str | None) -> tuple[str, str | None]:
    """The text, and a notice if the bytes are not all as declared. A byte order mark beats `charset`.

    Old Western feeds declare nothing, so where nothing in them is UTF-8 they get the web's default.
    """
    is_ascii = (charset or "").lower() in ("", "ascii", "us-ascii")  # which UTF-8 includes
    encoding = webencodings.UTF8 if is_ascii else webencodings.lookup(charset)
    text, used = webencodings.decode(content, encoding or webencodings.UTF8, errors="replace")
    if (lost := text.count("\ufffd") - content.count("\ufffd".encode())) <= 0:
        return text, None
    line = text.count("\n", 0, text.index("\ufffd")) + 1
    problem = f"line {line}: not valid {used.name.upper()}"
    intact = len(text) - len(text.encode("ascii", "ignore")) - lost
    is_other = used.name == "utf-8" and lost > _LOST_TO_INTACT * intact
    if lost > max(2, _MOST_LOST * len(text)) or (is_other and text.count(_LOST_WORD) > 1):
        raise InputError(f"{problem}; save the file as UTF-8, or have it declare its own encoding")
    if is_other:
        western = content.removeprefix(BOM_UTF8).decode("cp1252", "replace")
        return western, f"{problem}, so it is read as Windows-1252"
    return text, f"{problem}; stray bytes cost {lost:,} of its characters"
