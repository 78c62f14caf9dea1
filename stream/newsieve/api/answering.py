"""Answering for the whole deployment: from the partitions here, and by asking the owners of the rest."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any, NoReturn

import orjson

from newsieve.api.cursors import LATEST, read_bounds, read_places, write_bounds, write_places
from newsieve.api.listings import Listings
from newsieve.api.pages import Page, Row, merged, page_of
from newsieve.api.partitions import Partitions, Peers, Relayed
from newsieve.api.read_queue import ReadQueue
from newsieve.api.reads import Reads
from newsieve.api.routes import (
    AboutNews,
    AboutTopic,
    Across,
    DevelopmentsFeed,
    DevelopmentsPage,
    Question,
    TopicsPage,
)
from newsieve.contract.replies import Developments, Topics
from newsieve.errors import QueryError, UnavailableError, UnknownTopicError
from newsieve.queries.catch_up import MOST_MERGES, onward_from
from newsieve.state.store.catalogue import PARTS
from newsieve.state.store.histories import Listing

log = logging.getLogger(__name__)
_SHORT = 1000  # bytes
_UPKEEP_SECONDS = 15.0


class Answering:
    def __init__(self, partitions: Partitions, queue: ReadQueue, peers: Peers, outline_bytes: int) -> None:
        self._reads = Reads(partitions, outline_bytes)
        self._listings = Listings(partitions, self._reads)
        self._queue, self._peers = queue, peers

    async def keep_up(self) -> NoReturn:
        """Index what has come, so that no reader waits for much of that, and let go of what is erased."""
        while True:
            indexing = [
                self._listings.catch_up(number, part) for number in self._peers.own() for part in PARTS
            ]
            for steps in [*indexing, self._reads.sweep()]:
                try:
                    await self._queue.ask_at_leisure(steps)
                except Exception:  # a bug here need not stop scoring
                    log.exception("keeping the API's indexes up failed")
            await asyncio.sleep(_UPKEEP_SECONDS)

    async def from_here(self, question: Question, numbers: Sequence[int]) -> Any:
        """From these partitions, which must be ready on this worker."""
        listings, peers = self._listings, self._peers
        if isinstance(question, AboutTopic):
            return await self._queue.ask(self._reads.about(question.topic, numbers, question.query()))
        if isinstance(question, TopicsPage):
            listing, bounds = Listing(question.prefix, question.min_events), read_bounds(question.cursor)
            steps = listings.topics(numbers, listing, question.search, bounds, question.limit)
        elif isinstance(question, DevelopmentsFeed):
            steps = listings.developments(numbers, question.prefix, question.search, None, question.limit)
        elif not isinstance(question, DevelopmentsPage):
            raise QueryError("workers do not ask each other this")
        elif question.since == LATEST:
            steps = listings.ends(numbers)
        else:
            after = read_places(question.since, peers.deployment, peers.partitions)
            steps = listings.developments(numbers, question.prefix, question.search, after, question.limit)
        return [tuple(row) for row in await self._queue.ask(steps)]

    async def topics(self, question: TopicsPage) -> Topics:
        bounds = read_bounds(question.cursor)
        page = await self.page(question, latest_first=True)
        cursor = write_bounds(bounds | page.places) if page.more else None
        return Topics(topics=[row.item for row in page.rows], next=cursor)

    async def developments(self, question: DevelopmentsPage) -> Developments:
        deployment = self._peers.deployment
        places = read_places(question.since, deployment, self._peers.partitions)
        page = await self.page(question, latest_first=False)
        cursor = write_places(places | page.places, deployment)
        return Developments(developments=[row.item for row in page.rows], next=cursor, more=page.more)

    async def page(self, question: Across, *, latest_first: bool) -> Page:
        """With one partition missing, it would pass for the whole list. So it is all or nothing."""
        own, others = self._split(range(self._peers.partitions))
        here, replies = await asyncio.gather(
            self.from_here(question, own), self._peers.ask(question.target(), others)
        )
        lists = [here]
        for reply in replies:
            if isinstance(reply, UnavailableError):
                raise reply
            if reply.status != 200:
                raise UnavailableError("owner-unreachable", f"another worker answered {reply.status}")
            lists.append(orjson.loads(reply.body))
        streams = ([Row(*row) for row in rows] for rows in lists)
        return page_of(merged(streams, latest_first=latest_first), question.limit)

    async def about(self, question: AboutTopic) -> Any:
        """A reply, or the `Relayed` one of another worker. A reader of an absorbed story is led on."""
        reply = await self._from_owners(question)
        if not isinstance(question, AboutNews) or not (news := _if_onward(reply)):
            return reply
        for _ in range(MOST_MERGES):
            if not (survivor := onward_from(news)):
                return news
            question = question.model_copy(update={"topic": survivor, "since": news["next"]})
            try:
                reply = await self._from_owners(question)
            except UnknownTopicError:
                break
            if isinstance(reply, Relayed) and reply.status != 200:
                if _weight(reply):
                    return reply
                break
            news = orjson.loads(reply.body) if isinstance(reply, Relayed) else reply
            news = {**news, "merged_into": news["merged_into"] or survivor}
        return {**news, "more": False}

    async def _from_owners(self, question: AboutTopic) -> Any:
        own, others = self._split(self._peers.homes(question.topic))
        replies: list[Relayed | UnavailableError] = []
        try:
            if own:
                return await self.from_here(question, own)
        except (UnknownTopicError, UnavailableError) as error:
            if not others:
                raise
            replies += [error] if isinstance(error, UnavailableError) else []
        best = max([*replies, *await self._peers.ask(question.target(), others)], key=_weight)
        if isinstance(best, UnavailableError):
            raise best
        return best

    def _split(self, numbers: Sequence[int]) -> tuple[list[int], list[int]]:
        """Into this process's and the others'."""
        own = {*self._peers.own()}
        return sorted(own.intersection(numbers)), sorted({*numbers} - own)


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
