"""Apicurio Registry, in memory and on loopback, and records as a team's own producers would write them."""

import json
import ssl
import subprocess
import urllib.error
import urllib.request
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from confluent_kafka.schema_registry import Schema, SchemaRegistryClient, topic_subject_name_strategy
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from tests.rig.basics import free_port, wait_for
from tests.rig.maven import fetched

_VERSION = "2.6.13.Final"
_PATH = "/apis/ccompat/v7"


def optional(name, *kinds):
    return {"name": name, "type": ["null", *(kinds or ["string"])], "default": None}


STORY = {
    "type": "record",
    "name": "Story",
    "fields": [optional("heading"), optional("copy"), optional("line")],
}
ARTICLE = {
    "type": "record",
    "name": "Article",
    "namespace": "org.example",
    "fields": [
        {"name": "story", "type": STORY},
        *map(optional, ["uuid", "publisher", "op", "dossier", "language"]),
        optional("issued", {"type": "long", "logicalType": "timestamp-millis"}),
        optional("number", "long"),
        {"name": "topic", "type": "string", "default": "world"},  # a section, which is no story
    ],
}
FIELDS = (
    "title=story.heading,body=story.copy,text=story.line,doc_id=uuid,time=issued,topic=dossier,"
    "meta={n: number}"
)


def in_their_shape(event):
    """The record that `FIELDS` maps to this event, with its time as `in_utc` gives it."""
    time = event.get("time")
    return {
        "story": {"heading": event.get("title"), "copy": event.get("body"), "line": event.get("text")},
        "uuid": event.get("doc_id"),
        "publisher": event.get("source"),
        "op": event.get("op"),
        "dossier": event.get("topic"),
        "language": event.get("lang"),
        "issued": time and datetime.fromisoformat(time),
        "number": event.get("meta", {}).get("n"),
        "topic": "world",
    }


def in_utc(event):
    """Avro has a timestamp, where a stream of events has any kind of `time`."""
    time = event.get("time")
    is_time = isinstance(time, float)
    return event | {"time": f"{datetime.fromtimestamp(time, UTC):%FT%T}Z" if is_time else None}


def _runner():
    artifact = f"-Dartifact=io.apicurio:apicurio-registry-app:{_VERSION}:tar.gz:all"
    folder = fetched("Apicurio", f"apicurio-{_VERSION}", "dependency:copy", artifact)
    return next(folder.glob("*-runner.jar"))


class Apicurio:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}{_PATH}"
        self.client = SchemaRegistryClient({"url": self.url, "max.retries": 0})
        java = ["java", "-Xmx400m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        listening = ["-Dquarkus.http.host=127.0.0.1", f"-Dquarkus.http.port={self.port}"]
        with (folder / "registry.log").open("wb") as log:
            self.process = subprocess.Popen(
                [*java, *listening, "-jar", _runner()], cwd=folder, stdout=log, stderr=log
            )

    def wait(self):
        def answers():
            assert self.process.poll() is None, (self.folder / "registry.log").read_text()
            with suppress(OSError), urllib.request.urlopen(f"{self.url}/subjects", timeout=10):
                return True

        wait_for(answers, "Apicurio")

    def close(self):
        self.process.kill()
        self.process.wait()

    def avro(self, topic, schema=ARTICLE, references=()):
        """confluent-kafka's own serializer."""
        written = Schema(json.dumps(schema), "AVRO", list(references))
        serializer = AvroSerializer(
            self.client, written, conf={"subject.name.strategy": topic_subject_name_strategy}
        )
        return lambda record: serializer(record, SerializationContext(topic, MessageField.VALUE))


class Front:
    """A proxy before the registry, which can be made to fail, and can ask for a login and for TLS."""

    def __init__(self, registry, *, authorization=None, certificates=None):
        self.status = None  # that it answers every request with
        self.requests = []
        front = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                front.requests.append((self.command, self.path))
                sent = self.rfile.read(int(self.headers["Content-Length"] or 0)) or None
                status, body = front.status, b"<html>Sorry</html>"
                if authorization and self.headers["Authorization"] != authorization:
                    status = 401
                if not status:
                    address = f"http://127.0.0.1:{registry.port}{self.path}"
                    request = urllib.request.Request(address, sent, {"Content-Type": "application/json"})
                    try:
                        answer = urllib.request.urlopen(request, timeout=30)
                    except urllib.error.HTTPError as error:
                        answer = error
                    with answer:
                        status, body = answer.status, answer.read()
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        if certificates:  # the test broker's
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificates / "ca.pem")
            context.load_cert_chain(certificates / "server.pem")
            context.verify_mode = ssl.CERT_REQUIRED
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' * bool(certificates)}://127.0.0.1:{self._server.server_port}{_PATH}"
        Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def basic(user, password):
    return "Basic " + b64encode(f"{user}:{password}".encode()).decode()
