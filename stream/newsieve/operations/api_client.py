"""Listing a deployment's topics through its read API."""

import asyncio
from time import monotonic
from typing import Any

import aiohttp

from newsieve.api.owners import DEPLOYMENT
from newsieve.api.partitions import Alone
from newsieve.api.settings import ApiClientSettings
from newsieve.errors import ConfigurationError

_PATIENCE = 30  # seconds, while a partition moves


def list_topics(settings: ApiClientSettings, prefix: str) -> list[str]:
    try:
        return asyncio.run(_list(settings, prefix))
    except (aiohttp.ClientError, TimeoutError):
        raise ConfigurationError(
            f"no answer from the read API at {settings.api}; check --api, and a worker's --api-port"
        ) from None


async def _list(settings: ApiClientSettings, prefix: str) -> list[str]:
    names, cursor = list[str](), ""
    headers = {"Authorization": f"Bearer {settings.token}"} if settings.token else {}
    async with aiohttp.ClientSession(headers=headers, timeout=aiohttp.ClientTimeout(total=30)) as session:
        while True:
            page = await _page(session, settings, {"prefix": prefix, "limit": "100", "cursor": cursor})
            names += [each["topic"] for each in page["topics"] if each["topic"].startswith(prefix)]
            if not (cursor := page["next"]):
                return names


async def _page(session: aiohttp.ClientSession, settings: ApiClientSettings, query: dict[str, str]) -> Any:
    deadline = monotonic() + _PATIENCE
    while True:
        async with session.get(f"{settings.api}/v1/topics", params=query, allow_redirects=False) as reply:
            if reply.status == 401:
                raise ConfigurationError(f"{settings.api} needs the workers' token; set NEWSIEVE_API_TOKEN")
            if not (served := reply.headers.get(DEPLOYMENT, "").split()[:2]):
                raise ConfigurationError(f"{settings.api} answered {reply.status}, and not as a worker does")
            if reply.headers[DEPLOYMENT].startswith(Alone.PREFIX):
                raise ConfigurationError(f"{settings.api} is `newsieve serve`; give its --state-dir instead")
            if served != [settings.names.group, settings.names.sentences]:
                raise ConfigurationError(
                    f"{settings.api} serves the group {served[0]}, not {settings.names.group}; check --api "
                    "and --namespace"
                )
            answer = await reply.json()
            if reply.status == 200:
                return answer
            if reply.status != 503 or monotonic() > deadline:
                raise ConfigurationError(f"{settings.api} cannot list them: {answer['error']['message']}")
        await asyncio.sleep(1)
