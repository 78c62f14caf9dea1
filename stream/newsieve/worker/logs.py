"""Logs on standard error, one line each, as text or JSON."""

import logging
import os
from datetime import UTC, datetime
from typing import NoReturn

from newsieve.errors import NewsieveError
from newsieve.report.escaping import json_line, printable


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        message = printable(record.getMessage())
        trace = (
            [printable(line) for line in self.formatException(record.exc_info).split("\n")]
            if record.exc_info
            else []
        )
        if self._as_json:
            fields = {"time": time, "level": record.levelname, "logger": record.name, "message": message}
            return json_line({**fields, "traceback": "\n".join(trace)} if trace else fields).decode().rstrip()
        return "\n".join([f"{time} {record.levelname} {message}", *trace])


def configure_logs(log_format: str, level: str) -> None:
    """The libraries never log below WARNING: their debug output holds requests, and so secrets and text."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(log_format == "json"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("newsieve").setLevel(level)
    # These warn of every timer that a long batch delays. Faust names an app's logger after its module.
    for library in ("faust", "mode", "newsieve.worker.faust_adapter"):
        logging.getLogger(library).setLevel(logging.WARNING if level == "DEBUG" else logging.CRITICAL)


def fail(error: BaseException) -> NoReturn:
    """Exit at once with nothing more acknowledged. An orderly stop might commit, or hang."""
    logging.getLogger("newsieve").error(
        "%s", error, exc_info=None if isinstance(error, NewsieveError) else error
    )
    os._exit(1)
