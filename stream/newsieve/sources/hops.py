"""One request on the way to a feed: its address as it is sent, its proxy, and where it may lead."""

import asyncio
import socket
from base64 import b64encode
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address
from urllib.parse import quote, unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

from yarl import URL

from newsieve.errors import InputError

_AS_GIVEN = "%/?:@!$&'()*+,;=[]|~"
_PRIVATE_NAMES = ".localhost", ".local", ".internal", ".lan", ".home.arpa"


@dataclass(frozen=True)
class Hop:
    url: URL  # with no user or password
    authorization: str | None = None

    @classmethod
    def to(cls, address: str) -> "Hop":
        """Its escapes stay as they are, since a signature may cover them."""
        parts, origin = urlsplit(address), URL(address).origin()
        rest = quote(parts.path + f"?{parts.query}" * bool(parts.query), _AS_GIVEN, errors="surrogateescape")
        secret = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        authorization = None if parts.username is None else f"Basic {b64encode(secret).decode()}"
        return cls(URL(f"{origin}{rest}", encoded=True), authorization)

    def redirected(self, target: str, first: "Hop") -> "Hop":
        """Only the origin that was given gets the credentials."""
        if (scheme := urlsplit(target).scheme) not in ("http", "https"):
            raise InputError("that is not an http(s) address")
        if (self.url.scheme, scheme) == ("https", "http"):
            raise InputError("that would leave https for http; to allow it, give that address")
        url = self.to(target).url
        is_home = all(
            getattr(url, part) == getattr(first.url, part) for part in ("scheme", "raw_host", "port")
        )
        return Hop(url, first.authorization if is_home else None)

    @property
    def proxy(self) -> str | None:
        """By `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy`, in either letter case."""
        proxies = getproxies()
        if not (proxy := proxies.get(self.url.scheme) or proxies.get("all")):
            return None
        if proxy_bypass(f"{self.url.raw_host}:{self.url.port}"):
            return None
        proxy = proxy if "://" in proxy else f"http://{proxy}"
        if not proxy.lower().startswith(("http:", "https:")):
            raise InputError("the proxy variables name a proxy that is not http(s), such as SOCKS")
        return proxy

    async def is_public(self) -> bool:
        """As far as can be told from here, for a host that only a proxy will connect to."""
        host = (self.url.raw_host or "").rstrip(".")
        with suppress(OSError):
            found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
            return all(is_public(str(address[0])) for *_, address in found)
        return "." in host and not host.endswith(_PRIVATE_NAMES)


def is_public(ip: str) -> bool:
    try:
        address = ip_address(ip)
    except ValueError:
        return False
    inside = (address.ipv4_mapped or address.sixtofour) if isinstance(address, IPv6Address) else None
    return (inside or address).is_global
