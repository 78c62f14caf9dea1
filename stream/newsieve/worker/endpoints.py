"""/metrics, /healthz and /readyz, served from a thread of their own."""

import logging
from http.server import ThreadingHTTPServer
from threading import Thread
from typing import Any

from prometheus_client import CollectorRegistry, MetricsHandler, disable_created_metrics

from newsieve.api.listener import listening_socket, web_address
from newsieve.worker.health import Health
from newsieve.worker.metrics import Metrics
from newsieve.worker.settings import ServiceSettings


def open_endpoints(
    settings: ServiceSettings, model: str, *, has_kafka: bool = True
) -> tuple[Metrics, Health, str]:
    """What they show, and their address."""
    disable_created_metrics()  # type: ignore[no-untyped-call]
    health = Health(settings.stall_seconds)
    metrics = Metrics(model, settings.threshold, settings.context_memory_mb * 2**20)
    metrics.ready.set_function(lambda: health.busy_with is None)
    metrics.healthy.set_function(lambda: health.problem is None)
    if not has_kafka:  # or it would seem to be away
        metrics.registry.unregister(metrics.broker_contact)
    return (
        metrics,
        health,
        serve_endpoints(settings.metrics_host, settings.metrics_port, metrics.registry, health),
    )


def serve_endpoints(host: str, port: int, metrics: CollectorRegistry, health: Health) -> str:
    """Returns the address that they listen on."""

    class Handler(MetricsHandler):
        registry = metrics
        timeout = 10

        def do_GET(self) -> None:
            route = self.path.partition("?")[0]
            if route == "/metrics":
                super().do_GET()
            elif route in ("/healthz", "/readyz"):
                work = health.busy_with if route == "/readyz" else None
                problem = health.problem or (work and f"not ready: {work}")
                self._say(503 if problem else 200, problem or "ok")
            else:
                self._say(404, "try /metrics, /healthz or /readyz")

        def _say(self, status: int, text: str) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"{text}\n".encode())

    class Server(ThreadingHTTPServer):
        def handle_error(self, request: Any, client_address: Any) -> None:
            logging.getLogger(__name__).debug("an HTTP request failed", exc_info=True)

    server = Server((host, port), Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listening_socket("metrics", host, port)
    Thread(target=server.serve_forever, name="endpoints", daemon=True).start()
    return web_address(host, server.socket.getsockname()[1])
