"""The life of `serve` as a process. It may be killed at any point, so stopping is no more than closing."""

import asyncio
import gc
import logging
import os
import signal
from collections import deque
from collections.abc import Sequence
from itertools import islice
from time import monotonic, perf_counter
from typing import NoReturn

from newsieve.api.listener import listen
from newsieve.api.partitions import Alone
from newsieve.api.read_queue import ReadQueue
from newsieve.api.server import Api
from newsieve.compiled.functions import COMPILER
from newsieve.contract.replies import Feed
from newsieve.novelty.stage import NoveltyStage
from newsieve.runtime.stored import StoredRuntime
from newsieve.runtime.thread import RuntimeThread
from newsieve.serve.following import Following, Round
from newsieve.serve.monitor import Monitor
from newsieve.serve.rounds import Rounds
from newsieve.serve.settings import ServeSettings
from newsieve.sources.checking import Checker
from newsieve.sources.reading import Place
from newsieve.sources.source import Line
from newsieve.stories.stage import StoriesStage
from newsieve.worker.endpoints import open_endpoints
from newsieve.worker.logs import fail

log = logging.getLogger(__name__)
_TICK_SECONDS, _UPKEEP_SECONDS = 0.2, 0.5
_LINES_AT_ONCE = 200
_OUTLINE_BYTES = 64 * 2**20  # less than a worker's, so that it all fits in 1 GB
_PURGE_SECONDS = 300.0  # for the words of topics that have expired, and of evicted sentences


class Service:
    def __init__(self, settings: ServeSettings, places: Sequence[Place]) -> None:
        """Open the folder, check it, and only then listen."""
        novelty, stories = NoveltyStage.from_settings(settings), StoriesStage.from_settings(settings)
        self._settings, self._runtime = settings, StoredRuntime(novelty, stories, settings.folder)
        with self._runtime.transaction():
            self._runtime.store.check()
        self._metrics, self._health, self._metrics_address = open_endpoints(
            settings, novelty.judge.name, has_kafka=False
        )
        listener = listen(settings)
        assert listener
        self.listener = listener
        self._monitor = Monitor(self._runtime, novelty, stories, self._metrics)
        self._rounds = Rounds(self._runtime, checker := Checker(settings.lang))
        states = {source: record.poll for source, record in self._rounds.records.items()}
        self._following = Following(places, states, checker, settings.every, settings.user_agent)
        self._names = self._following.names()
        self._run = RuntimeThread(fail)
        self._is_stopping = False

    def run(self) -> NoReturn:
        """Until SIGTERM or SIGINT."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._stop)
        gc.freeze()  # as in the worker
        gc.set_threshold(100_000, 20, 100)
        log.info("state in %s; metrics at %s/metrics", self._settings.folder, self._metrics_address)
        if COMPILER.is_running:
            log.info("compiling in the background; until that ends, in a minute or two, scoring is slow")
        asyncio.run(self._serve())

    def _stop(self, number: int, _frame: object) -> None:
        """A second signal ends it at once, which is as safe."""
        self._is_stopping = True
        signal.signal(number, signal.SIG_DFL)

    async def _serve(self) -> NoReturn:
        queue, peers = ReadQueue(self._run), Alone(self._runtime.store.about.id)
        token, count = self._settings.token, self._metrics.count_request
        api = Api(
            self._runtime,
            queue,
            peers,
            token=token,
            count_request=count,
            feeds=self._feeds,
            outline_bytes=_OUTLINE_BYTES,
        )
        await self._run(self._expire)
        tasks = [
            asyncio.create_task(each)
            for each in (api.serve(self.listener.socket), self._follow(), self._keep_house())
        ]
        self._health.busy_with = None
        with self._run.exiting_on_error():
            while not self._is_stopping:
                self._health.beat()
                for ended in (await asyncio.wait(tasks, timeout=0.05))[0]:
                    ended.result()
        self._health.busy_with = "stopping"
        queue.close()
        await self._run.close(self._runtime.close)
        log.info("stopped")
        os._exit(0)  # a download may be under way, and is not waited for

    async def _follow(self) -> NoReturn:
        while True:
            found = await asyncio.to_thread(self._following.next_round)
            while lines := await asyncio.to_thread(deque[Line], islice(found.lines, _LINES_AT_ONCE)):
                self._names |= {source: look.name for source, look in list(found.looks.items())}
                while lines:
                    if not COMPILER.is_running:  # a large article may take minutes as Python
                        self._health.work_waits()
                    await self._run(self._take, lines, found)
                    self._health.progressed()
            if found.looks:
                self._names = self._following.names()
                await self._run(self._rounds.finish, found.looks)
            else:
                await asyncio.sleep(_TICK_SECONDS)

    async def _keep_house(self) -> NoReturn:
        purged_at = monotonic()
        while True:
            await asyncio.sleep(_UPKEEP_SECONDS)
            await self._run(self._runtime.carry_out_orders)
            while await self._run(self._expire):
                pass
            await self._run(self._monitor.look, self._feeds())
            if monotonic() - purged_at > _PURGE_SECONDS:
                purged_at = monotonic()
                await self._run(self._purge)

    def _feeds(self) -> list[Feed]:
        return self._rounds.feeds(self._names)

    # On the runtime's thread

    def _take(self, lines: deque[Line], found: Round) -> None:
        started = perf_counter()
        answers = self._rounds.take(lines, found.looks)
        self._monitor.count(answers, perf_counter() - started)

    def _expire(self) -> int:
        with self._runtime.transaction():
            return self._runtime.expire(self._settings.idle) if self._settings.idle else 0

    def _purge(self) -> None:
        with self._runtime.transaction():
            self._runtime.purge()
