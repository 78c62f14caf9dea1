"""Who may read: the bearer of the token or, where there is none, whoever asks for a loopback host."""

import re
from base64 import b64decode
from contextlib import suppress
from hmac import compare_digest

from newsieve.api.problems import RefusalError
from newsieve.api.settings import is_loopback

_HOST = re.compile(r"(?:\[([^\]]*)\]|([^:]*))(?::[0-9]*)?")


def check_host(header: str) -> None:
    """Any site can point a name of its own at 127.0.0.1, and so have a visitor's browser read from here."""
    found = _HOST.fullmatch(header)
    if not (found and is_loopback(found[1] or found[2] or "")):
        raise RefusalError(
            "forbidden-host",
            "without NEWSIEVE_API_TOKEN, the API answers only to localhost and loopback addresses",
        )


def check_token(header: str, token: str) -> None:
    """Feed readers can send only a user and a password, so it passes as the password too."""
    scheme, _, given = header.partition(" ")
    secret = given.strip().encode(errors="replace") if scheme.lower() == "bearer" else b""
    if scheme.lower() == "basic":
        with suppress(ValueError):
            secret = b64decode(given.strip(), validate=True).partition(b":")[2]
    if not compare_digest(secret, token.encode()):
        raise RefusalError(
            "unauthorized",
            "send NEWSIEVE_API_TOKEN as `Authorization: Bearer TOKEN`, or as the password of any user",
        )
