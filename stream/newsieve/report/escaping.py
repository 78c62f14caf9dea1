"""Keeping other people's text from driving a terminal or a page."""

import re
from urllib.parse import quote

import orjson

# C0 and C1 controls, line and paragraph separators, direction overrides, and lone surrogates.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# The same, as UTF-8, less what JSON escapes already.
_CONTROL_BYTES = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")
# Controls, the two direction overrides, what XML forbids, and the surrogates of a file name's bad bytes.
_ILLEGIBLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufffe\uffff]")


def legible(text: str) -> str:
    """For a page or a message, which must still escape its own markup."""
    return _ILLEGIBLE.sub(lambda found: " " if found[0] == "\f" else f"[U+{ord(found[0]):04X}]", text)


def web_link(url: str | None) -> str | None:
    """Only an http(s) address may become a link."""
    if not (url and re.match(r"https?://[^\s/\\?#]", url := url.strip(), re.IGNORECASE | re.ASCII)):
        return None
    return quote(url, safe="%/:?#[]@!$&'()*+,;=", errors="replace")


def printable(text: str) -> str:
    """One line, with control characters spelled out."""
    return _CONTROL.sub(lambda found: " " if found[0] in "\t\r\n" else ascii(found[0])[1:-1], text)


def json_line(value: object) -> bytes:
    """The same JSON value, safe to print."""
    line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    if line.isascii() and b"\x7f" not in line:
        return line
    return _CONTROL_BYTES.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), line)
