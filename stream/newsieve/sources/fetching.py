"""One download, through any redirects, within a deadline and a size."""

import asyncio
import os
import socket
import ssl
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from datetime import UTC, datetime
from hashlib import blake2b
from http.client import responses
from importlib.metadata import version
from threading import BoundedSemaphore, Thread
from types import MappingProxyType
from typing import NamedTuple
from urllib.parse import urljoin

import aiohttp

from newsieve.contract.dates import read_time
from newsieve.contract.mapping import FieldMap
from newsieve.errors import InputError
from newsieve.sources.addresses import Address
from newsieve.sources.files import read_download
from newsieve.sources.formats import kind_of_markup
from newsieve.sources.hops import Hop, is_public
from newsieve.sources.secrets import Secrets
from newsieve.sources.source import Source

DEADLINE_SECONDS = 30.0
MAX_BYTES = 16 * 2**20
MAX_REDIRECTS = 10
USER_AGENT = f"newsieve/{version('newsieve')} (feed reader)"
_MAX_HEADER_BYTES = 2**17
_OPENING_BYTES = 2**12
_REDIRECTS = 301, 302, 303, 307, 308
_AT_ONCE = BoundedSemaphore(32)  # each download holds four file descriptors, of as few as 256

_HEADERS = {
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, application/json, */*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class RefusedError(InputError):
    """The server answered, but not with the feed."""

    def __init__(self, message: str, retry_seconds: float) -> None:
        super().__init__(message)
        self.retry_seconds = retry_seconds


class _PrivateError(InputError):
    def __init__(self) -> None:
        super().__init__("is in a private network, where no public server may send newsieve")


class Conditions(NamedTuple):
    """The headers that ask whether a download has changed. They mean nothing where it was not found."""

    found_at: str = ""  # a hash, as the address may hold a key
    headers: Mapping[str, str] = MappingProxyType({})


class Download(NamedTuple):
    address: Address
    content: bytes | None  # None if it has not changed
    conditions: Conditions
    found_at: str = ""
    charset: str | None = None
    is_public: bool = False  # of any server on the way, so that the feeds which it lists must be too

    def read(self, mapping: FieldMap | None = None) -> Source:
        """Only if it has content."""
        source = read_download(
            str(self.address), self.content or b"", MAX_BYTES, self.found_at, self.charset, mapping
        )
        secrets = Secrets([self.address.url, self.found_at])
        return source._replace(
            lines=[line._replace(fields=secrets.event(line.fields)) for line in source.lines],
            feeds=[replace(feed, is_public_only=self.is_public) for feed in source.feeds],
        )


def start_download(address: Address, conditions: Conditions, user_agent: str | None) -> Future[Download]:
    """May end in an `InputError`. The thread is no pool's, since Ctrl-C would have to wait for that."""
    future: Future[Download] = Future()

    async def settle() -> None:  # inside the loop, whose end waits for a slow name lookup
        try:
            future.set_result(await _Journey(address, conditions, user_agent or USER_AGENT).run())
        except Exception as error:
            future.set_exception(error)

    def run() -> None:
        with _AT_ONCE:
            asyncio.run(settle())

    Thread(target=run, name="download", daemon=True).start()
    return future


class _Journey:
    """Once a public server has had its say, only public ones are asked."""

    def __init__(self, address: Address, conditions: Conditions, user_agent: str) -> None:
        self._address, self._conditions = address, conditions
        self._headers = {**_HEADERS, "User-Agent": user_agent}
        self._is_public_only = address.is_public_only
        self._has_met_public = False
        self._location: str | None = None  # of the latest redirect
        self._proxy: str | None = None

    async def run(self) -> Download:
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                return await self._follow()
        except InputError as error:
            failure = error
        except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError) as error:
            failure = InputError(_in_words(error))
        if self._location is not None:
            failure.args = (f"is redirected to {self._address.masked(self._location)}: {failure}",)
        raise failure

    async def _follow(self) -> Download:
        first = hop = Hop.to(self._address.url)
        for _ in range(MAX_REDIRECTS + 1):
            answer = await self._ask(hop)
            if isinstance(answer, Download) and not _may_list_feeds(answer):
                return answer
            self._is_public_only |= await hop.is_public() if self._proxy else self._has_met_public
            if isinstance(answer, Download):
                return answer._replace(is_public=self._is_public_only)
            self._location = answer  # for the message, should it be no address
            self._location = urljoin(str(hop.url), answer)
            hop = hop.redirected(self._location, first)
        raise InputError(f"that makes more than {MAX_REDIRECTS} redirects")

    async def _ask(self, hop: Hop) -> Download | str:
        """The download, or where it has moved to."""
        self._proxy = hop.proxy
        if self._proxy and self._is_public_only and not await hop.is_public():
            raise _PrivateError
        here = blake2b(str(hop.url).encode(), digest_size=12).hexdigest()
        conditions = self._conditions.headers if self._conditions.found_at == here else {}
        credentials = {"Authorization": hop.authorization} if hop.authorization else {}
        headers = {**self._headers, **conditions, **credentials}
        async with (
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(socket_factory=self._open_socket),
                max_line_size=_MAX_HEADER_BYTES,
                max_field_size=_MAX_HEADER_BYTES,
            ) as session,
            session.get(hop.url, headers=headers, allow_redirects=False, proxy=self._proxy) as response,
        ):
            if response.status == 304 and conditions:
                return Download(self._address, None, self._conditions)
            if response.status in _REDIRECTS and (location := response.headers.get("Location", "").strip()):
                return location
            if response.status not in (200, 203):
                raise _refusal(response)
            given = {ask: response.headers.get(told, "") for told, ask in _CONDITIONS.items()}
            usable = {ask: value for ask, value in given.items() if value and value.isprintable()}
            content = await _content(response)
            return Download(self._address, content, Conditions(here, usable), str(hop.url), response.charset)

    def _open_socket(self, found: aiohttp.AddrInfoType) -> socket.socket:
        """The address is judged as it is connected to, so a name cannot stand for two in turn."""
        family, kind, protocol, _, address = found
        if not self._proxy:
            if is_public(str(address[0])):
                self._has_met_public = True
            elif self._is_public_only:
                raise _PrivateError
        return socket.socket(family, kind, protocol)


def _may_list_feeds(download: Download) -> bool:
    """Behind a proxy it takes a name lookup, which may be slow, to tell whether its server is public."""
    return download.content is not None and kind_of_markup(download.content[:_OPENING_BYTES]) != "feed"


async def _content(response: aiohttp.ClientResponse) -> bytes:
    too_large = InputError(f"is over the limit of {MAX_BYTES // 2**20} MiB")
    if (response.content_length or 0) > MAX_BYTES:
        raise too_large
    content = bytearray()
    async for chunk in response.content.iter_chunked(2**16):  # already decompressed
        content += chunk
        if len(content) > MAX_BYTES:
            raise too_large
    return bytes(content)


def _refusal(response: aiohttp.ClientResponse) -> RefusedError:
    message = f"the server answered {response.status} {responses.get(response.status, '')}".rstrip()
    wait = response.headers.get("Retry-After", "").strip()
    if wait.isascii() and wait.isdigit():
        return RefusedError(message, float(wait))
    now = read_time(response.headers.get("Date")) or datetime.now(UTC)  # its clock may differ from ours
    return RefusedError(message, ((read_time(wait) or now) - now).total_seconds())


def _in_words(error: Exception) -> str:
    """The client's own messages quote the address, secrets and all, so none is passed on."""
    if isinstance(error, TimeoutError):
        return f"no whole answer within {DEADLINE_SECONDS:g} s"
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {error.status} {responses.get(error.status, '')}".rstrip()
    if isinstance(error, aiohttp.ClientConnectorError):
        whom = " to the proxy" * isinstance(error, aiohttp.ClientProxyConnectionError)
        return f"cannot connect{whom}: {_cause(error.os_error)}"
    return (
        "is not a valid address" if isinstance(error, ValueError) else "the answer broke off, or is damaged"
    )


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return f"TLS failed: {getattr(error, 'verify_message', None) or error.reason}"
    return (
        os.strerror(error.errno) if (error.errno or 0) > 0 and error.errno else error.strerror or "no answer"
    )
