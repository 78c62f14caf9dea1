"""Reading `/v1/developments`."""

import asyncio
from typing import Any, cast

import aiohttp

from newsieve.contract.replies import Developments
from newsieve.errors import ConfigurationError, NewsieveError
from newsieve.notify.settings import NotifySettings


class AwayError(NewsieveError):
    """The API or a destination has failed, and may be tried again."""


def read_developments(
    settings: NotifySettings, query: str, prefix: str, since: str, limit: int
) -> Developments:
    parameters = {"q": query, "prefix": prefix, "since": since, "limit": str(limit)}
    try:
        status, reply = asyncio.run(_get(settings, parameters))
    except (aiohttp.ClientError, TimeoutError):
        raise AwayError(f"no answer from the API at {settings.api}") from None
    if status == 200 and isinstance(reply, dict) and "developments" in reply:
        return cast(Developments, reply)
    if status == 401:
        raise ConfigurationError(f"{settings.api} needs its token; set NEWSIEVE_API_TOKEN to that")
    match reply:
        case {"error": {"message": str(said)}}:
            pass
        case _:
            said = ""
    if status >= 500 or status == 429:
        raise AwayError(f"{settings.api} answered {status}" + f": {said}" * bool(said))
    raise ConfigurationError(
        f"{settings.api} answered {status}: {said or 'not as newsieve does; check --api'}"
    )


async def _get(settings: NotifySettings, parameters: dict[str, str]) -> tuple[int, Any]:
    headers = {"Authorization": f"Bearer {settings.token}"} if settings.token else {}
    async with (
        aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(total=30)) as session,
        session.get(f"{settings.api}/v1/developments", params=parameters, allow_redirects=False) as reply,
    ):
        try:
            return reply.status, await reply.json()
        except (aiohttp.ContentTypeError, ValueError):
            return reply.status, None
