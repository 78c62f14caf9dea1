"""Asking the worker that owns a partition. Its address is in the note on that partition's commits."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from time import monotonic

import aiohttp
from yarl import URL

from newsieve.api.partitions import Relayed
from newsieve.api.read_queue import PATIENCE
from newsieve.errors import BrokerError, UnavailableError
from newsieve.runtime.broker import Broker
from newsieve.runtime.forwarding import home_partition
from newsieve.runtime.layout import Layout, noted_api
from newsieve.runtime.ownership import Ownership

# A request names the deployment and the partitions to answer from, and is not passed on again.
# Every reply names the deployment too, since an old or mistyped address may be anyone's.
DEPLOYMENT, PARTITIONS = "Newsieve-Deployment", "Newsieve-Partitions"
_FRESH_SECONDS, _RETRY_SECONDS = 1.0, 0.1


class Owners:
    """A worker's `Peers`. Unless the workers forward events, a topic may be on any partition."""

    def __init__(
        self, owned: Ownership, broker: Broker, layout: Layout, token: str | None, forwards: bool
    ) -> None:
        self.deployment = f"{layout.group} {layout.input} {layout.changelog_id}"
        self.partitions = layout.partitions
        self._owned, self._broker, self._layout, self._forwards = owned, broker, layout, forwards
        self._headers = {DEPLOYMENT: self.deployment}
        self._headers |= {"Authorization": f"Bearer {token}"} if token else {}
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(total=PATIENCE + 1, sock_connect=2),
        )
        self._urls: dict[int, str | None] = {}
        self._looked_at = 0.0
        self._looking: asyncio.Task[None] | None = None

    def homes(self, topic: str) -> Sequence[int]:
        return [home_partition(topic, self.partitions)] if self._forwards else range(self.partitions)

    def own(self) -> Sequence[int]:
        return self._owned.assigned

    async def ask(self, path: str, numbers: Sequence[int]) -> list[Relayed | UnavailableError]:
        if not numbers:
            return []
        self._look_up(_FRESH_SECONDS)
        known = self._by_owner(numbers)
        replies = await self._ask_each(path, known)
        if any(isinstance(reply, UnavailableError) for reply in replies):
            if looking := self._look_up(_RETRY_SECONDS):
                await asyncio.shield(looking)
            if (moved := self._by_owner(numbers)) != known:
                return await self._ask_each(path, moved)
        return replies

    def _by_owner(self, numbers: Sequence[int]) -> dict[str | None, list[int]]:
        owners = defaultdict(list)
        for number in numbers:
            owners[self._urls.get(number)].append(number)
        return owners

    def _look_up(self, age: float) -> asyncio.Task[None] | None:
        """In the background, unless the last look is younger than this."""
        if not self._looking and monotonic() - self._looked_at >= age:
            self._looking = asyncio.create_task(self._read_notes())
        return self._looking

    async def _read_notes(self) -> None:
        layout = self._layout
        with suppress(BrokerError):  # the runtime reports those that matter
            commits = await asyncio.to_thread(self._broker.committed, layout.input, range(layout.partitions))
            self._urls = {number: noted_api(commit.note) for number, commit in commits.items()}
        self._looked_at, self._looking = monotonic(), None

    async def _ask_each(
        self, path: str, owners: dict[str | None, list[int]]
    ) -> list[Relayed | UnavailableError]:
        return await asyncio.gather(*(self._ask_one(path, *owner) for owner in owners.items()))

    async def _ask_one(self, path: str, url: str | None, numbers: list[int]) -> Relayed | UnavailableError:
        def failure(cause: str) -> UnavailableError:
            return UnavailableError(
                "owner-unreachable", f"cannot ask the owner of partition {numbers[0]}: {cause}"
            )

        if url is None:
            return failure("it has none yet, or that worker has no --api-port")
        if url == self._layout.api:
            return failure("it is moving, or that worker needs its own NEWSIEVE_API_ADVERTISED_URL")
        headers = self._headers | {PARTITIONS: ",".join(map(str, numbers))}
        try:
            address = URL(url + path, encoded=True)
            async with self._session.get(address, headers=headers, allow_redirects=False) as reply:
                if reply.status in (401, 403):
                    return failure(
                        f"{url} refuses this worker; give every worker the same NEWSIEVE_API_TOKEN"
                    )
                if reply.headers.get(DEPLOYMENT) != self._headers[DEPLOYMENT]:
                    return failure(f"{url} is not a worker of this deployment")
                if reply.status == 503:
                    said = (await reply.json())["error"]
                    return UnavailableError(said["cause"], said["message"])
                return Relayed(reply.status, await reply.read())
        except (aiohttp.ClientError, TimeoutError, ValueError):
            return failure(f"{url} does not answer; if that lasts, check its NEWSIEVE_API_ADVERTISED_URL")
