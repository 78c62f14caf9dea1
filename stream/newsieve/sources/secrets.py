"""Keeping the secret in a private feed's address out of its articles."""

import re
from collections.abc import Iterable

from newsieve.contract.doc_ids import seal, secrets_in

_ADDRESS = re.compile(r"(?:\w+://[^/?]*)?([^?#]*)\??([^#]*)")
_RANDOM = re.compile(r"(?=.{16})(?:[A-Za-z]++[-_]?[0-9]++[-_]?){3}")  # surely no word, name or date
_SECRET_PARAMETER = re.compile(r"token|key$|secret|auth$|pass|sig(?:nature)?$", re.IGNORECASE)
_SHORTEST_KEY = 8


class Secrets:
    """A *key* is surely one. A *suspect* part of a path may be only a name, such as `formula1racing`."""

    def __init__(self, addresses: Iterable[str | None]) -> None:
        self._suspects, self._keys = set[str](), set[str]()
        for parts in filter(None, map(_ADDRESS.match, filter(None, addresses))):
            self._suspects.update(secrets_in(parts[1]))
            pairs = (pair.partition("=")[::2] for pair in parts[2].split("&"))
            self._keys.update(value for name, value in pairs if _SECRET_PARAMETER.search(name))
        self._keys |= {
            part.partition(".")[0] for part in self._suspects if _RANDOM.search(part.partition(".")[0])
        }
        self._keys = {key for key in self._keys if len(key) >= _SHORTEST_KEY}

    def masked(self, text: str) -> str:
        for key in sorted(self._keys):
            text = text.replace(key, "***")
        return text

    def doc_id(self, doc_id: str) -> str:
        is_private = doc_id.startswith("/") and secrets_in(doc_id.partition(" ")[0])
        return seal(doc_id) if is_private or self.masked(doc_id) != doc_id else doc_id

    def link(self, url: str, published: str) -> str | None:
        """Without a parameter that has a key. None if it still has one, or a suspect not `published`."""
        if self.masked(url) != url:
            start, _, query = url.partition("?")
            kept = "&".join(pair for pair in query.split("&") if self.masked(pair) == pair)
            url = f"{start}?{kept}" if kept else start
        is_private = any(each in url and each not in published for each in self._suspects)
        return None if is_private or self.masked(url) != url else url
