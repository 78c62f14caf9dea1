"""Answering for the whole deployment: from this worker's partitions, and by asking the owners of the rest."""

import asyncio
from collections.abc import Sequence
from heapq import merge
from operator import attrgetter
from typing import Any

import orjson

from newsieve.api.owners import Owners, Relayed
from newsieve.api.read_queue import ReadQueue
from newsieve.api.reads import Listed, Reads
from newsieve.api.routes import AboutNews, Listing, Question, read_bounds, write_bounds
from newsieve.contract.replies import Topics
from newsieve.errors import UnavailableError, UnknownTopicError
from newsieve.queries.catch_up import MOST_MERGES, onward_from
from newsieve.runtime.forwarding import home_partition
from newsieve.runtime.loop import Runtime

_SHORT = 1000  # bytes


class Answering:
    def __init__(
        self, runtime: Runtime, queue: ReadQueue, owners: Owners, partitions: int, forwards: bool
    ) -> None:
        """Unless the workers forward events, a topic may be on any partition."""
        self.reads = Reads(runtime)
        self._owned, self._queue, self._owners = runtime.owned, queue, owners
        self._partitions, self._forwards = partitions, forwards

    async def from_here(self, question: Question, numbers: Sequence[int]) -> Any:
        """From these partitions, which must be ready on this worker."""
        if isinstance(question, Listing):
            steps = self.reads.listing(numbers, question.prefix, read_bounds(question.cursor), question.limit)
            return [tuple(listed) for listed in await self._queue.ask(steps)]
        return await self._queue.ask(self.reads.about(question.topic, numbers, question.query()))

    async def from_all(self, question: Question, path: str) -> Any:
        """A reply, or the `Relayed` one of another worker. A reader of an absorbed story is led on."""
        reply = await self._from_owners(question, path)
        if not isinstance(question, AboutNews) or not (news := _if_onward(reply)):
            return reply
        for _ in range(MOST_MERGES):
            if not (survivor := onward_from(news)):
                return news
            question = question.model_copy(update={"topic": survivor, "since": news["next"]})
            try:
                reply = await self._from_owners(question, question.target())
            except UnknownTopicError:
                break
            if isinstance(reply, Relayed) and reply.status != 200:
                if _weight(reply):
                    return reply
                break
            news = orjson.loads(reply.body) if isinstance(reply, Relayed) else reply
            news = {**news, "merged_into": news["merged_into"] or survivor}
        return {**news, "more": False}

    async def _from_owners(self, question: Question, path: str) -> Any:
        numbers: Sequence[int] = range(self._partitions)
        if not isinstance(question, Listing) and self._forwards:
            numbers = [home_partition(question.topic, self._partitions)]
        own = [number for number in numbers if number in self._owned]
        others = sorted({*numbers} - {*own})
        if isinstance(question, Listing):
            return await self._listing(question, path, own, others)
        replies: list[Relayed | UnavailableError] = []
        try:
            if own:
                return await self.from_here(question, own)
        except (UnknownTopicError, UnavailableError) as error:
            if not others:
                raise
            replies += [error] if isinstance(error, UnavailableError) else []
        best = max([*replies, *await self._owners.ask(path, others)], key=_weight)
        if isinstance(best, UnavailableError):
            raise best
        return best

    async def _listing(self, question: Listing, path: str, own: list[int], others: list[int]) -> Topics:
        """With one partition missing, it would pass for the whole list. So it is all or nothing."""
        bounds, limit = read_bounds(question.cursor), question.limit
        here, replies = await asyncio.gather(self.from_here(question, own), self._owners.ask(path, others))
        lists = [here]
        for reply in replies:
            if isinstance(reply, UnavailableError):
                raise reply
            if reply.status != 200:
                raise UnavailableError("owner-unreachable", f"another worker answered {reply.status}")
            lists.append(orjson.loads(reply.body))
        found = list(
            merge(
                *([Listed(*row) for row in rows] for rows in lists),
                key=attrgetter("active_at", "partition"),
                reverse=True,
            )
        )
        bounds |= {listed.partition: listed.offset for listed in found[:limit]}
        topics = [listed.summary for listed in found[:limit] if listed.summary]
        return Topics(topics=topics, next=write_bounds(bounds) if found[limit:] else None)


def _if_onward(reply: Any) -> Any:
    """The reply as a mapping, if it only says where to read on. Such a one is short."""
    if isinstance(reply, Relayed):
        reply = orjson.loads(reply.body) if reply.status == 200 and len(reply.body) < _SHORT else {}
    return reply if onward_from(reply) else None


def _weight(reply: Relayed | UnavailableError) -> int:
    """A topic is unknown only if every owner says so."""
    if isinstance(reply, UnavailableError):
        return 1
    is_unknown = reply.status == 404 and orjson.loads(reply.body)["error"]["cause"] == "unknown-topic"
    return 0 if is_unknown else 2
