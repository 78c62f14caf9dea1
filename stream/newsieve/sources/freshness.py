"""Which of a polled feed's entries are new or changed."""

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b

from newsieve.sources.source import Line
from newsieve.state.store.polled import Mark

REMEMBERED = 10_000


class Seen:
    """Digests of the latest entries. Those that left the feed are kept a while: caches bring them back."""

    def __init__(self) -> None:
        self._contents: OrderedDict[bytes, bytes] = OrderedDict()

    def fresh(self, lines: Iterable[Line]) -> list[Line]:
        """Of one whole download. A bad entry is fresh once too, so that it is reported once."""
        fresh, count = [], 0
        for line, entry, content in _digested(lines, _digests):
            if self._contents.pop(entry, None) != content:
                fresh.append(line)
            self._contents[entry], count = content, count + 1
        while len(self._contents) > max(REMEMBERED, count):
            self._contents.popitem(last=False)
        return fresh


def marked(lines: Iterable[Line], source: bytes, *, is_polled: bool) -> Iterator[Line]:
    """For a caller that stores what it has seen. In a user's own file, any change to an event counts."""
    for line, entry, content in _digested(lines, _digests if is_polled else _exact_digests):
        yield line._replace(mark=Mark(source, entry, content))


def _digested(
    lines: Iterable[Line], digests: Callable[[object], tuple[bytes, bytes]]
) -> Iterator[tuple[Line, bytes, bytes]]:
    uses: Counter[bytes] = Counter()  # or entries that share an identity would seem to change each time
    for line in lines:
        identity, content = digests(line.fields)
        uses[identity] += 1
        yield line, b"%s%d" % (identity, uses[identity]), content


def _exact_digests(fields: object) -> tuple[bytes, bytes]:
    is_named = isinstance(fields, dict) and (fields.get("id") or fields.get("doc_id"))
    content = _digest(fields)
    return _digests(fields)[0] if is_named else content, content


def _digests(fields: object) -> tuple[bytes, bytes]:
    """An identity and a content, as the worker has them: a new `time` alone is no revision."""
    if not isinstance(fields, dict):
        return _digest(fields), b""
    content = _digest([fields.get(name) for name in ("op", "text", "title", "body")])
    name = [fields.get(name) for name in ("id", "doc_id", "index")]
    return _digest([fields.get("topic"), name if any(name[:2]) else content]), content


def _digest(value: object) -> bytes:
    return blake2b(ascii(value).encode(), digest_size=12).digest()
