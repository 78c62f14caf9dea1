"""Which of a polled feed's entries are new or changed."""

from collections import Counter, OrderedDict
from collections.abc import Iterable
from hashlib import blake2b

from newsieve.sources.source import Line

REMEMBERED = 10_000


class Seen:
    """Digests of the latest entries. Those that left the feed are kept a while: caches bring them back."""

    def __init__(self) -> None:
        self._contents: OrderedDict[tuple[bytes, int], bytes] = OrderedDict()

    def fresh(self, lines: Iterable[Line]) -> list[Line]:
        """Of one whole download. A bad entry is fresh once too, so that it is reported once."""
        fresh = []
        uses: Counter[bytes] = Counter()  # or entries that share an identity would seem to change each time
        for line in lines:
            identity, content = _digests(line.fields)
            uses[identity] += 1
            key = identity, uses[identity]
            if self._contents.pop(key, None) != content:
                fresh.append(line)
            self._contents[key] = content
        while len(self._contents) > max(REMEMBERED, uses.total()):
            self._contents.popitem(last=False)
        return fresh


def _digests(fields: object) -> tuple[bytes, bytes]:
    """An identity and a content, as the worker has them: a new `time` alone is no revision."""
    if not isinstance(fields, dict):
        return _digest(fields), b""
    content = _digest([fields.get(name) for name in ("op", "text", "title", "body")])
    name = [fields.get(name) for name in ("id", "doc_id", "index")]
    return _digest([fields.get("topic"), name if any(name[:2]) else content]), content


def _digest(value: object) -> bytes:
    return blake2b(ascii(value).encode(), digest_size=16).digest()
