"""HTTP: from a request to its reply, with the checks, the errors and the metrics around it."""

import asyncio
import logging
import re
import socket
from collections.abc import Callable
from hashlib import blake2b
from time import monotonic
from typing import Any

from aiohttp import web

from newsieve.api.access import check_host, check_token
from newsieve.api.answering import Answering
from newsieve.api.front_page.page import front_page
from newsieve.api.openapi import openapi
from newsieve.api.owners import DEPLOYMENT, PARTITIONS
from newsieve.api.partitions import Partitions, Peers, Relayed
from newsieve.api.problems import HEADERS, STATUSES, RefusalError, cause_of
from newsieve.api.read_queue import ReadQueue
from newsieve.api.routes import (
    LONGEST_TARGET,
    ROUTES,
    AboutTopic,
    DevelopmentsFeed,
    DevelopmentsPage,
    Question,
    Route,
    StoriesFeed,
    TopicsPage,
    find_route,
    read_question,
)
from newsieve.api.syndication import developments_feed, stories_feed
from newsieve.contract.replies import Feed, Feeds
from newsieve.errors import QueryError
from newsieve.queries.outline import OUTLINE_BYTES
from newsieve.report.escaping import json_line

log = logging.getLogger(__name__)
_UNHEARD = logging.Logger("aiohttp", logging.CRITICAL + 1)  # it would log a trace for each malformed request
_ALWAYS = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", "Server": "newsieve"}
_JSON = {**_ALWAYS, "Content-Type": "application/json; charset=utf-8"}
_ATOM = {**_ALWAYS, "Content-Type": "application/atom+xml; charset=utf-8"}
# Some feed readers send their password only when asked so. The front page must not be: a browser would ask.
_FOR_A_FEED_READER = {"WWW-Authenticate": 'Basic realm="newsieve"'}
_NUMBERS = re.compile("[0-9]{1,5}(?:,[0-9]{1,5})*")


class Api:
    def __init__(
        self,
        partitions: Partitions,
        queue: ReadQueue,
        peers: Peers,
        *,
        token: str | None,
        count_request: Callable[[str, int, float], None],
        feeds: Callable[[], list[Feed]] = list,
        outline_bytes: int = OUTLINE_BYTES,
    ) -> None:
        """`count_request` is told each request's route, status and seconds."""
        self._queue, self._token, self._feeds = queue, token, feeds
        self._answering = Answering(partitions, queue, peers, outline_bytes)
        self._deployment, self._count_request = peers.deployment, count_request
        page, policy = front_page()
        html = {"Content-Type": "text/html; charset=utf-8", "Content-Security-Policy": policy}
        # Neither holds any news, and a browser cannot send a token for the page itself.
        self._files = {"/": (page.encode(), _ALWAYS | html), "/openapi.json": (json_line(openapi()), _JSON)}

    async def serve(self, listener: socket.socket) -> None:
        """For ever."""
        limits: dict[str, Any] = {"max_line_size": LONGEST_TARGET, "max_field_size": LONGEST_TARGET}
        server = web.Server(
            self._handle, access_log=None, logger=_UNHEARD, handler_cancellation=True, **limits
        )
        await (runner := web.ServerRunner(server)).setup()
        await web.SockSite(runner, listener, backlog=1024).start()
        await asyncio.gather(self._queue.serve(), self._answering.keep_up())

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        started, path = monotonic(), request.rel_url.raw_path
        found = find_route(path)
        try:
            response = await self._respond(request, path, found)
        except Exception as error:
            response = _problem(error)
            if response.status == 401 and found and not found[0].reply:
                response.headers.update(_FOR_A_FEED_READER)
        name = found[0].name if found else "page" if path in self._files else "other"
        if request.headers.get(DEPLOYMENT) == self._deployment:
            name = "peer"
        if found and response.status not in (401, 403):
            response.headers[DEPLOYMENT] = self._deployment
        self._count_request(name, response.status, monotonic() - started)
        return response

    async def _respond(
        self, request: web.BaseRequest, path: str, found: tuple[Route, dict[str, str]] | None
    ) -> web.Response:
        headers = request.headers
        if not self._token:
            check_host(headers.get("Host", ""))
        elif path not in self._files:
            check_token(headers.get("Authorization", ""), self._token)
        if not (found or path in self._files):
            routes = ", ".join(route.path for route in ROUTES)
            raise RefusalError("unknown-route", f"try {routes}, / or /openapi.json; write a topic's / as %2F")
        if request.method not in ("GET", "HEAD"):
            raise RefusalError("method-not-allowed", "the API only reads; use GET")
        if not found:
            return web.Response(body=self._files[path][0], headers=self._files[path][1])

        question = read_question(*found, request.rel_url.raw_query_string)
        if DEPLOYMENT not in headers:
            reply = await self._reply(question)
        elif headers[DEPLOYMENT] == self._deployment and _NUMBERS.fullmatch(headers.get(PARTITIONS, "")):
            numbers = sorted(set(map(int, headers[PARTITIONS].split(","))))
            reply = await self._answering.from_here(question, numbers)
        else:
            raise QueryError("this worker belongs to another deployment")
        if isinstance(reply, Relayed) and reply.status != 200:
            return web.Response(status=reply.status, body=reply.body, headers=_JSON)
        if isinstance(reply, bytes):
            return _unless_known(request, reply, _ATOM)
        return _unless_known(request, reply.body if isinstance(reply, Relayed) else json_line(reply), _JSON)

    async def _reply(self, question: Question) -> Any:
        match question:
            case AboutTopic():
                return await self._answering.about(question)
            case TopicsPage():
                return await self._answering.topics(question)
            case DevelopmentsPage():
                return await self._answering.developments(question)
            case StoriesFeed():
                return await stories_feed(self._answering, question)
            case DevelopmentsFeed():
                return await developments_feed(self._answering, question)
        return Feeds(feeds=self._feeds())


def _unless_known(request: web.BaseRequest, body: bytes, headers: dict[str, str]) -> web.Response:
    """Feed readers and the front page ask again and again, mostly for what they have."""
    headers = headers | {"ETag": f'"{blake2b(body, digest_size=12).hexdigest()}"'}
    if headers["ETag"] in request.headers.get("If-None-Match", ""):
        return web.Response(status=304, headers=headers)
    return web.Response(body=body, headers=headers)


def _problem(error: Exception) -> web.Response:
    cause, message = cause_of(error), str(error)
    if cause == "internal":
        log.error("a read failed", exc_info=error)
        message = "the read failed, and newsieve's log says why"
    body, status = json_line({"error": {"cause": cause, "message": message}}), STATUSES[cause]
    return web.Response(status=status, body=body, headers=_JSON | HEADERS.get(status, {}))
