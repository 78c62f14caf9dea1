"""`newsieve worker`."""

import signal
import sys
from typing import Any

import click

from newsieve.cli.options import setting_options
from newsieve.errors import NewsieveError
from newsieve.settings import load_settings
from newsieve.worker.settings import WorkerSettings


@click.command("worker")
@setting_options(WorkerSettings)
def command(**given: Any) -> None:
    """Score events from Kafka until stopped.

    Creates its Kafka topics if they are missing. Start more workers to share the partitions. Each flag
    is also an environment variable: --metrics-port is NEWSIEVE_METRICS_PORT.

    To try another model, give --shadow. Without it, this worker takes a share of the live events,
    whatever its Kafka topics for output.

    \b
    Example:
      newsieve worker --broker localhost:9092
      newsieve worker --broker localhost:9092 --api-port 8080
      newsieve worker --intake-topic raw-news --field title=story.heading --field doc_id=uuid
      newsieve worker --shadow trial --model my-model --metrics-port 0
    """
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # as process 1 it would otherwise be ignored
    settings = load_settings(WorkerSettings, given)

    from newsieve.compiled.functions import COMPILER, load_compiled
    from newsieve.kafka.admin.layouts import find_intake, prepare, prepare_shadow
    from newsieve.kafka.clients import connect
    from newsieve.worker.logs import configure_logs, fail
    from newsieve.worker.process import Worker

    configure_logs(settings.log_format, settings.log_level)
    try:
        worker = Worker(settings)
        if not load_compiled():
            COMPILER.start()  # a worker runs long enough for that to pay
        admin = connect(settings)
        layout, stories = (
            (prepare_shadow(admin, settings), None) if settings.shadow else prepare(admin, settings)
        )
        intake = None
        if stories and settings.intake_topic:  # a shadow gets the same records from the live input
            intake = find_intake(admin, settings, settings.intake_topic, settings.intake_group, stories)
    except NewsieveError as error:
        fail(error)
    worker.run(layout, stories, admin, intake=intake)
