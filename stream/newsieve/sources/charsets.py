"""Bytes to text, by what is declared."""

import re

import webencodings

from newsieve.errors import InputError

_DECLARED = re.compile(
    rb"""<\?xml[^<>]*?\sencoding\s*=\s*["']([\w.:-]+)|<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)""",
    re.IGNORECASE,
)
_BODY = re.compile(rb"<(?:body|item|entry|outline)[\s>]", re.IGNORECASE)  # past this, a declaration is quoted
_WIDE = {b"<\0": "utf-16le", b"\0<": "utf-16be"}
_MOST_LOST = 0.1  # of the characters, past which the encoding is simply wrong
_LOST_WORD = "\ufffd" * 4  # which no stray byte makes


def declared_in(markup: bytes) -> str | None:
    """What XML or HTML says of itself. It is not UTF-16 if that can be read as ASCII."""
    found = _DECLARED.search(_BODY.split(markup[:100_000], 1)[0])
    label = (found[1] or found[2]).decode().lower() if found else _WIDE.get(markup[:2])
    return "utf-8" if found and label and label.startswith("utf-16") else label


def decode(content: bytes, charset: str | None) -> tuple[str, str | None]:
    """The text, and a notice if the bytes are not all as declared. A byte order mark beats `charset`."""
    is_ascii = (charset or "").lower() in ("", "ascii", "us-ascii")  # which UTF-8 includes
    encoding = webencodings.UTF8 if is_ascii else webencodings.lookup(charset)
    text, used = webencodings.decode(content, encoding or webencodings.UTF8, errors="replace")
    if (lost := text.count("\ufffd") - content.count("\ufffd".encode())) <= 0:
        return text, None
    line = text.count("\n", 0, text.index("\ufffd")) + 1
    problem = f"line {line}: not valid {used.name.upper()}"
    cure = "save the file as UTF-8, or have it declare its own encoding"
    intact = len(text) - len(text.encode("ascii", "ignore")) - lost  # outside ASCII
    if lost > max(2, _MOST_LOST * len(text)) or (lost > intact and text.count(_LOST_WORD) > 1):
        raise InputError(f"{problem}; {cure}")
    return text, f"{problem}; stray bytes cost {lost:,} of its characters" + f"; {cure}" * (lost > intact)
