"""A feed's address, which may hold a password or a key that no message may show."""

import re
from dataclasses import dataclass, field
from urllib.parse import unquote_plus, urljoin, urlsplit, urlunsplit

from newsieve.contract.doc_ids import secrets_in
from newsieve.errors import InputError


@dataclass(frozen=True)
class Address:
    url: str = field(repr=False)
    is_public_only: bool = False  # a public server has named it, and may not lead us into a private network

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            is_valid = bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_valid = False
        if not is_valid or parts.scheme not in ("http", "https"):
            raise InputError("an address must be http(s)://HOST/PATH, with any password percent-encoded")

    def __str__(self) -> str:
        return self.masked(self.url)

    def masked(self, target: str) -> str:
        """`target`, seen from here, with no user, password or secret in its path, and none of this query."""
        try:
            parts = urlsplit(urljoin(self.url, target))
        except ValueError:
            return "an invalid address"
        secrets = {unquote_plus(pair.split("=", 1)[-1]) for pair in urlsplit(self.url).query.split("&")}

        def mask(value: re.Match[str]) -> str:
            return (
                "***" if any(secret and secret in unquote_plus(value[0]) for secret in secrets) else value[0]
            )

        query = "&".join(re.sub(r"(?<==).+|^[^=]+$", mask, pair) for pair in parts.query.split("&"))
        hidden = {*secrets_in(parts.path), *secrets_in(urlsplit(self.url).path)}
        path = "/".join("***" if segment in hidden else segment for segment in parts.path.split("/"))
        return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, query, ""))
