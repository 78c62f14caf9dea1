"""The worker's life as a process: start, run, and one of two ends."""

import asyncio
import gc
import logging
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from threading import Event, Timer
from typing import NoReturn

from confluent_kafka.admin import AdminClient

from newsieve.api.listener import listen
from newsieve.api.owners import Owners
from newsieve.api.read_queue import ReadQueue
from newsieve.api.server import Api
from newsieve.compiled.functions import COMPILER
from newsieve.contract.mapping import FieldMap
from newsieve.errors import ConfigurationError, NewsieveError, RegistryAwayError
from newsieve.kafka.broker import KafkaBroker
from newsieve.kafka.clients import client_config
from newsieve.kafka.corruption import Corruption, skips_in
from newsieve.kafka.reminders import Reminders
from newsieve.kafka.values import Decoder
from newsieve.novelty.stage import NoveltyStage
from newsieve.runtime.intake import Intake
from newsieve.runtime.layout import Encoder, IntakeLayout, Layout, as_json
from newsieve.runtime.loop import Runtime
from newsieve.runtime.thread import RuntimeThread
from newsieve.stage import Stage
from newsieve.state.store.folder import StateFolder
from newsieve.stories.stage import StoriesStage
from newsieve.worker.agent_monitors import IntakeMonitor, NoveltyMonitor, StoriesMonitor
from newsieve.worker.app import Agent, create_app
from newsieve.worker.cluster_watcher import ClusterWatcher
from newsieve.worker.endpoints import open_endpoints
from newsieve.worker.logs import fail
from newsieve.worker.peers import fingerprint
from newsieve.worker.settings import WorkerSettings
from newsieve.worker.wakefulness import Wakefulness

if sys.platform == "win32":
    from asyncio import run
else:
    from uvloop import run

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, settings: WorkerSettings) -> None:
        """Load the model and open the endpoints, touching no broker yet."""
        self._settings = settings
        changelogs = [settings.names.changelog] if settings.shadow else settings.names.changelogs
        self._folders = {name: StateFolder(settings.state_dir, name) for name in changelogs}
        self._novelty, self._stories = (
            NoveltyStage.from_settings(settings, time.perf_counter),
            StoriesStage.from_settings(settings),
        )
        self._decode = Decoder(settings)
        self._metrics, self.health, self.address = open_endpoints(settings, self._novelty.judge.name)
        self.api = listen(settings)
        self._runtimes: dict[str, Runtime] = {}  # by input
        self._stopping = Event()

    def handled(self, topic: str) -> int:
        """How many offsets of an input have had their outputs acknowledged."""
        partitions = list(self._runtimes[topic].owned.ready.values()) if topic in self._runtimes else []
        return sum(partition.acknowledged for partition in partitions)

    def stop(self) -> None:
        """Drain and stop, within the deadline. Safe from any thread or a signal handler."""
        if not self._stopping.is_set():
            self._stopping.set()
            seconds = self._settings.shutdown_seconds
            late = NewsieveError(
                f"not drained within {seconds:g} s; the next owner picks up from the last checkpoint"
            )
            deadline = Timer(seconds, fail, [late])
            deadline.daemon = True
            deadline.start()

    def run(
        self,
        layout: Layout,
        stories: Layout | None,
        admin: AdminClient | None,
        exit_status: Callable[[], int] = int,
        intake: IntakeLayout | None = None,
    ) -> NoReturn:
        """Work until `stop`, SIGTERM or SIGINT, then end the process. `admin` is to watch the cluster."""
        if self._settings.start_afresh:
            log.warning(
                "--start-afresh is set; unset it once this has run, or it will excuse a later loss too"
            )
        encode = self._meet_registry()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self.stop())
        # A batch makes thousands of objects and no cycles; collecting among them only adds latency.
        gc.freeze()
        gc.set_threshold(100_000, 20, 100)
        log.info(
            "scoring %s with %s; state in %s; metrics at %s/metrics",
            layout.names.sentences,
            self._novelty.judge.name,
            self._folders[layout.changelog].path or "memory",
            self.address,
        )
        if COMPILER.is_running:
            log.info("compiling in the background; until that ends, in a minute or two, scoring is slow")
        if layout.live:
            log.info("this is a shadow, whose scores go to %s", layout.names.scores)
        if self.api:
            log.info("the read API and the front page are at %s/", self.api.address)
        layout = layout._replace(
            scoring=fingerprint(self._settings, self._novelty.judge.digest + self._stories.assigner.digest),
            api=self.api.advertised if self.api else "",
            encode=encode,
        )
        run(self._run(layout, stories and stories._replace(encode=encode), intake, admin, exit_status))
        raise AssertionError("the worker ends by exiting")

    def _meet_registry(self) -> Encoder:
        """If it is away, only Avro outputs wait for it here. If it refuses, the settings are at fault."""
        if not (registry := self._decode.registry):
            return as_json
        from newsieve.kafka.registry.client import RefusedError
        from newsieve.kafka.registry.encoding import AvroEncoder

        reminders, is_needed = Reminders(), self._settings.output_format == "avro"
        while True:
            try:
                registry.check()
                encode = AvroEncoder(registry, self._settings.names) if is_needed else as_json
            except (ConfigurationError, RefusedError) as error:
                fail(error)
            except RegistryAwayError as error:
                if reminders.is_due():
                    log.warning("%s; whatever needs it will wait", error)
                if not is_needed:
                    return as_json
                self._metrics.registry_wait.set(1)
                self.health.busy_with = "waiting for the schema registry"
                time.sleep(1)
            else:
                self._metrics.registry_wait.set(0)
                return encode

    def _broker(self, group: str) -> KafkaBroker:
        settings = self._settings
        corruption = Corruption(skips_in(settings.skip_corrupt), waits=True)
        return KafkaBroker(
            client_config(settings), group, settings.session_seconds, settings.send_seconds, corruption
        )

    def _take_in(self, layout: IntakeLayout) -> tuple[Agent[Intake], KafkaBroker]:
        broker, fields = self._broker(layout.group), FieldMap(self._settings.field)
        intake = Intake(broker, layout, self._decode, fields, time.time)
        monitor = IntakeMonitor(intake, fields, broker, layout.topic, self._metrics, self.health)
        return Agent(intake, RuntimeThread(fail), monitor), broker

    def _open(self, stage: Stage, layout: Layout) -> tuple[Runtime, KafkaBroker]:
        settings, broker = self._settings, self._broker(layout.group)
        runtime = Runtime(broker, stage, self._folders[layout.changelog], layout, settings.policy, time.time)
        self._runtimes[layout.input] = runtime
        return runtime, broker

    async def _run(
        self,
        layout: Layout,
        stories: Layout | None,
        intake: IntakeLayout | None,
        admin: AdminClient | None,
        exit_status: Callable[[], int],
    ) -> NoReturn:
        settings, metrics, health = self._settings, self._metrics, self.health
        try:
            runtime, broker = self._open(self._novelty, layout)
            monitor = NoveltyMonitor(runtime, self._novelty, broker, layout, metrics, health)
            scoring, assigning, taking = Agent(runtime, RuntimeThread(fail), monitor), None, None
            if self.api:
                wakefulness = Wakefulness(broker, settings.session_seconds)
                queue = ReadQueue(scoring.run, wakefulness.doubt)
                owners = Owners(runtime.owned, broker, layout, settings.token, settings.forward)
                api = Api(runtime, queue, owners, token=settings.token, count_request=metrics.count_request)
                scoring = scoring._replace(read_queue=queue)
            watcher = (
                None
                if admin is None
                else ClusterWatcher(admin, broker, [layout, *filter(None, [stories])], intake, metrics)
            )
            agents: list[tuple[Agent[Runtime | Intake], KafkaBroker]] = [(scoring, broker)]
            if stories:
                runtime, broker = self._open(self._stories, stories)
                watching = StoriesMonitor(runtime, self._stories, broker, stories, metrics, health)
                agents.append((assigning := Agent(runtime, RuntimeThread(fail), watching), broker))
            if intake:
                taking, broker = self._take_in(intake)
                agents.append((taking, broker))
            app = create_app(scoring, assigning, taking, watcher)
            await app.start()
            if self.api:
                app.add_future(api.serve(self.api.socket))
                app.add_future(wakefulness.watch())
            while not self._stopping.is_set():
                for parts, _ in agents:
                    parts.monitor.look()
                if app.crash_reason:  # which would not end the process by itself
                    raise app.crash_reason
                await asyncio.sleep(0.2)  # each waking takes the interpreter from the runtime
            health.busy_with = "stopping"
            if scoring.read_queue:
                scoring.read_queue.close()
            await asyncio.gather(*(parts.run.close(parts.runtime.stop) for parts, _ in agents))
        except Exception as error:
            fail(error)
        with suppress(TimeoutError):  # all is safe by now; leaving the groups only speeds up the handover
            leaving = asyncio.gather(*(parts.run.close(broker.leave) for parts, broker in agents))
            await asyncio.wait_for(leaving, min(3.0, self._settings.shutdown_seconds / 4))
        log.info("stopped")
        os._exit(exit_status())
