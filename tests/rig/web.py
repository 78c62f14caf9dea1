"""A publisher's web server, on loopback."""

import ssl
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread


class Site:
    def __init__(self, host="127.0.0.1", certificate=None):
        self.requests = []  # each one's path, with its query, and headers
        self._answers, self._closed = {}, Event()
        site = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                site.requests.append((self.path, self.headers))
                with suppress(OSError):
                    site._answer(self)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((host, 0), Handler)
        self._server.socket.listen(128)
        if certificate:
            certificate.configure_cert(context := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if certificate else 'http'}://{host}:{self._server.server_port}"
        Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def serve(self, path, content=b"", status=200, headers=(), *, drips=False):
        """Returns the address. An answer that `drips` goes on with a space now and then, and never ends."""
        body = content if isinstance(content, bytes) else content.encode()
        self._answers[path] = status, dict(headers), body, drips
        return self.url + path

    def asked(self, path):
        return [headers for asked, headers in self.requests if asked.partition("?")[0] == path]

    def close(self):
        self._closed.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        status, headers, body, drips = self._answers.get(
            request.path.partition("?")[0], (404, {}, b"", False)
        )
        conditions = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
        if any(told in headers and request.headers[ask] == headers[told] for told, ask in conditions.items()):
            status, body = 304, b""
        request.send_response(status)
        for name, value in headers.items():
            request.send_header(name, value)
        request.end_headers()
        request.wfile.write(body)
        while drips and not self._closed.wait(0.05):
            request.wfile.write(b" ")
