"""One request to one address, within a deadline and a size."""

import asyncio
import os
import ssl
from collections.abc import Mapping
from concurrent.futures import Future
from datetime import UTC, datetime
from http.client import responses
from importlib.metadata import version
from threading import BoundedSemaphore, Thread
from typing import NamedTuple

import aiohttp

from newsieve.errors import InputError
from newsieve.sources.addresses import Address
from newsieve.sources.dates import read_time
from newsieve.sources.files import read_download
from newsieve.sources.source import Source

DEADLINE_SECONDS = 30.0
MAX_BYTES = 16 * 2**20
_AT_ONCE = BoundedSemaphore(32)  # each download holds four file descriptors, of as few as 256

_HEADERS = {
    "User-Agent": f"newsieve/{version('newsieve')}",
    "Accept": "application/atom+xml, application/rss+xml, application/feed+json, application/json, */*;q=0.5",
    "Accept-Encoding": "gzip, deflate",
}
_CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


class RefusedError(InputError):
    """The server answered, but not with the feed."""

    def __init__(self, message: str, retry_seconds: float) -> None:
        super().__init__(message)
        self.retry_seconds = retry_seconds


class Download(NamedTuple):
    address: Address
    content: bytes | None  # None if it has not changed
    conditions: Mapping[str, str]  # the headers that ask whether it has changed since

    def read(self) -> Source:
        if self.content is None:
            return Source(str(self.address), [], is_listing=True)
        return read_download(str(self.address), self.content, MAX_BYTES)


def start_download(address: Address, conditions: Mapping[str, str]) -> Future[Download]:
    """May end in an `InputError`. The thread is no pool's, since Ctrl-C would have to wait for that."""
    future: Future[Download] = Future()

    async def settle() -> None:  # inside the loop, whose end waits for a slow name lookup
        try:
            future.set_result(await _download(address, conditions))
        except Exception as error:
            future.set_exception(error)

    def run() -> None:
        with _AT_ONCE:
            asyncio.run(settle())

    Thread(target=run, name="download", daemon=True).start()
    return future


async def _download(address: Address, conditions: Mapping[str, str]) -> Download:
    """The client's own messages quote the address, secrets and all, so none is passed on."""
    try:
        async with (
            asyncio.timeout(DEADLINE_SECONDS),
            aiohttp.ClientSession(headers=_HEADERS) as session,
            session.get(address.url, headers=conditions, allow_redirects=False) as response,
        ):
            if response.status == 304 and conditions:
                return Download(address, None, conditions)
            if response.status != 200:
                raise _refusal(address, response)
            given = {ask: response.headers.get(told, "") for told, ask in _CONDITIONS.items()}
            usable = {ask: value for ask, value in given.items() if value and value.isprintable()}
            return Download(address, await _content(response), usable)
    except TimeoutError:
        raise InputError(f"no whole answer within {DEADLINE_SECONDS:g} s") from None
    except aiohttp.ClientConnectorError as error:
        raise InputError(f"cannot connect: {_cause(error.os_error)}") from None
    except (aiohttp.InvalidURL, ValueError):
        raise InputError("is not a valid address") from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError):
        raise InputError("the answer broke off, or is damaged") from None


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


def _refusal(address: Address, response: aiohttp.ClientResponse) -> RefusedError:
    message = f"the server answered {response.status} {responses.get(response.status, '')}".rstrip()
    if 300 <= response.status < 400 and (target := response.headers.get("Location")):
        message += f" and points to {address.masked(target)}; to follow it, give that address"
    return RefusedError(message, _retry_seconds(response.headers.get("Retry-After", "").strip()))


def _retry_seconds(header: str) -> float:
    if header.isascii() and header.isdigit():
        return float(header)
    time = read_time(header)
    return (time - datetime.now(UTC)).total_seconds() if time else 0.0


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return f"TLS failed: {getattr(error, 'verify_message', None) or error.reason}"
    return (
        os.strerror(error.errno) if (error.errno or 0) > 0 and error.errno else error.strerror or "no answer"
    )
