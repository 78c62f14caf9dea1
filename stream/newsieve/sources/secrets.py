"""Keeping the secret in a private feed's address out of its articles."""

import re
from collections.abc import Iterable
from typing import Any

from newsieve.contract.doc_ids import seal, secrets_in
from newsieve.contract.events import MAX_META_DEPTH

_ADDRESS = re.compile(r"(?:\w+://[^/?]*)?([^?#]*)\??([^#]*)")
_RANDOM = re.compile(r"(?=.{16})(?:[A-Za-z]++[-_]?[0-9]++[-_]?){3}")  # surely no word, name or date
_SECRET_PARAMETER = re.compile(r"token|key$|secret|auth$|pass|sig(?:nature)?$", re.IGNORECASE)
_WORD = re.compile(r"[A-Z]?[a-z]+")
_SHORTEST_KEY = 8
_LONGEST_ADDRESS = 4096  # that is searched, since a feed may give any as its own


class Secrets:
    """A *key* is surely one. A *suspect* part of a path may be only a name, such as `formula1racing`."""

    def __init__(self, addresses: Iterable[str | None]) -> None:
        self._suspects, self._masks = set[str](), dict[str, str]()
        for parts in filter(None, (_ADDRESS.match(each[:_LONGEST_ADDRESS]) for each in addresses if each)):
            self._suspects.update(secrets_in(parts[1]))
            for pair in parts[2].split("&"):
                self._add_parameter(*pair.partition("=")[::2])
        for key in filter(_RANDOM.search, (part.partition(".")[0] for part in sorted(self._suspects))):
            self._masks[key] = "***"

    def _add_parameter(self, name: str, value: str) -> None:
        """What may also be a word of the news, or a channel's public id, is masked only in a query."""
        if _SECRET_PARAMETER.search(name) and len(value) >= _SHORTEST_KEY:
            before = f"{name}=" if _WORD.fullmatch(value) else ""
            self._masks[before + value] = f"{before}***"
        elif _RANDOM.search(value):
            self._masks[f"={value}"] = "=***"

    def masked(self, text: str) -> str:
        for key, mask in self._masks.items():
            text = text.replace(key, mask)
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

    def event(self, fields: Any) -> Any:
        """Any download's, masked. Different articles keep different names, and a `topic` is the user's."""
        if not (self._masks and isinstance(fields, dict)) or (found := self._all_masked(fields)) == fields:
            return fields
        if "topic" in fields:
            found["topic"] = fields["topic"]
        for name in ("id", "doc_id"):
            if isinstance(fields.get(name), str) and found[name] != fields[name]:
                found[name] = seal(fields[name])
        if isinstance(url := fields.get("url"), str) and found["url"] != url:
            found["url"] = self.link(url, url)
            if fields.get("doc_id") == url or not any(map(fields.get, ("id", "doc_id", "text"))):
                found["doc_id"] = found["url"] or seal(url)
        return found

    def _all_masked(self, value: Any, depth: int = 0) -> Any:
        if isinstance(value, str):
            return self.masked(value)
        if depth > MAX_META_DEPTH:  # which is refused
            return value
        if isinstance(value, dict):
            return {name: self._all_masked(each, depth + 1) for name, each in value.items()}
        return [self._all_masked(each, depth + 1) for each in value] if isinstance(value, list) else value
