"""Reading a file, standard input or a download, gzipped or not, in whichever format it holds."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from newsieve.contract.mapping import FieldMap
from newsieve.errors import InputError
from newsieve.sources.arrays import read_json
from newsieve.sources.charsets import declared_in, decode
from newsieve.sources.feeds import parse_feed
from newsieve.sources.formats import find_format, kind_of_markup
from newsieve.sources.opml import read_opml
from newsieve.sources.pages import read_page
from newsieve.sources.source import Line, Source
from newsieve.sources.streams import piece_characters, read_stream

# These are read whole. Markup takes far longer to parse.
MAX_MARKUP_BYTES = 16 * 2**20
MAX_JSON_BYTES = 128 * 2**20

_GZIP = b"\x1f\x8b"
_NEVER_EMPTY = ".rss", ".atom", ".xml", ".opml", ".html", ".htm"  # as a file of events may be
_UTF16 = "line 1: looks like UTF-16; save the file as UTF-8"


def name_of(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_file(path: Path, mapping: FieldMap | None = None) -> Iterator[Source]:
    """`-` is standard input. JSON Lines and CSV are read only as the source's lines are taken."""
    with ExitStack() as stack:
        with _explained():
            if path.suffix.lower() in _NEVER_EMPTY and path.is_file() and not path.stat().st_size:
                raise InputError("is empty; download it again")
            source = _read(name_of(path), _open(path, stack), stack, mapping)
        yield source


def read_download(
    name: str, content: bytes, limit: int, address: str, charset: str | None, mapping: FieldMap | None = None
) -> Source:
    """`address` is where it was found in the end, and `charset` what the server said of it."""
    with ExitStack() as stack, _explained():
        if content.startswith(_GZIP):
            content = _within(gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1), limit)
        if not content.strip():
            raise InputError("the answer is empty")
        source = _read(name, io.BufferedReader(io.BytesIO(content)), stack, mapping, address, charset)
        return source._replace(lines=list(source.lines))


def read_lines(path: Path, extra: Collection[str] = ()) -> Iterator[Line]:
    """The events of JSON Lines or CSV, and of no other format. An error names the file.

    Of a CSV, the `extra` columns are read too.
    """
    try:
        with ExitStack() as stack, _explained():
            file = _open(path, stack)
            if _is_wide(file):
                raise InputError(_UTF16)
            yield from read_stream(_pieces(_text(file, stack), None), extra)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _open(path: Path, stack: ExitStack) -> BinaryIO:
    file = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
    if _start(file).startswith(_GZIP):
        return cast(BinaryIO, gzip.GzipFile(fileobj=file))
    if _start(file).startswith(b"PK\x03\x04"):
        raise InputError("is a workbook or a zip archive; export it as CSV")
    return file


def _read(
    name: str,
    file: BinaryIO,
    stack: ExitStack,
    mapping: FieldMap | None,
    address: str | None = None,
    charset: str | None = None,
) -> Source:
    """A page is refused from an `address`: where a feed is expected, it is a login form or an apology."""
    if _is_wide(file):  # only markup says what its encoding is
        content = file.read(MAX_MARKUP_BYTES + 1)
        if not kind_of_markup(content):
            raise InputError(_UTF16)
    else:
        text = _text(file, stack)
        has_mark = _start(file).startswith(codecs.BOM_UTF8)
        format, taken = find_format(_pieces(text, mapping), mapping)
        if format == "stream" and not charset:
            return Source(name, _stream(chain(taken, _pieces(text, mapping)), mapping))
        limit = MAX_JSON_BYTES if format == "json" else MAX_MARKUP_BYTES
        content = "".join(["\ufeff" * has_mark, *taken, text.read(limit + 1)]).encode(
            errors="surrogateescape"
        )
        if format != "markup":
            decoded, notice = decode(_within(content, limit), charset)
            if format == "json":
                return read_json(name, decoded, address, mapping)._replace(notice=notice)
            pieces = _pieces(io.StringIO(decoded, newline=""), mapping)
            return Source(name, _stream(pieces, mapping), notice=notice)
    kind = kind_of_markup(_within(content, MAX_MARKUP_BYTES))
    if kind is None:
        raise InputError("is XML, but not an RSS or Atom feed, or OPML")
    if kind == "page" and address:
        raise InputError("is a web page, not a feed; give the address of the site's feed, or save the page")
    decoded, notice = decode(content, declared_in(content) or charset)
    if kind == "list":
        return read_opml(name, decoded, address)
    lines = parse_feed(decoded).lines(address) if kind == "feed" else [read_page(decoded)]
    return Source(name, lines, is_listing=True, notice=notice)


def _stream(pieces: Iterator[str], mapping: FieldMap | None) -> Iterator[Line]:
    with _explained():
        yield from read_stream(pieces, mapping=mapping)


def _start(file: BinaryIO) -> bytes:
    return cast(io.BufferedReader, file).peek(4)[:4]


def _is_wide(file: BinaryIO) -> bool:
    return _start(file).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in _start(file)


def _text(file: BinaryIO, stack: ExitStack) -> io.TextIOWrapper:
    """Undecodable bytes survive as surrogates: they cost a stream one line, and a document gets them back."""
    text = io.TextIOWrapper(file, encoding="utf-8-sig", errors="surrogateescape", newline="")
    stack.callback(text.detach)
    return text


def _pieces(text: TextIO, mapping: FieldMap | None) -> Iterator[str]:
    size = piece_characters(mapping)
    return iter(lambda: text.readline(size), "")


def _within(content: bytes, limit: int) -> bytes:
    if len(content) > limit:
        raise InputError(f"is over the limit of {limit // 2**20} MiB")
    return content


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(str(getattr(error, "strerror", None) or error)) from None
