"""What `check-image` runs inside the image."""

import json
import os
import subprocess
import time
from importlib.resources import files
from pathlib import Path
from urllib.request import Request, urlopen

from confluent_kafka.schema_registry import Schema

from newsieve.kafka.registry.protobuf import ProtobufSchema

assert os.getuid() != 0
feeds = sorted(map(str, files("newsieve").joinpath("demo_feeds").iterdir()))

scores = [json.loads(line) for line in subprocess.check_output(["newsieve", "score", *feeds]).splitlines()]
assert {"new", "repeat"} <= {score["kind"] for score in scores}
print(f"score: {len(scores)} sentences in {len({score['topic'] for score in scores})} stories")

subprocess.run(["newsieve", "demo", "--output", "/tmp/demo.jsonl"], check=True, stdout=subprocess.DEVNULL)
demo = [json.loads(line) for line in Path("/tmp/demo.jsonl").read_bytes().splitlines()]
assert sorted(each["score"] for each in demo if "score" in each) == sorted(each["score"] for each in scores)
print("demo: its worker gives the same scores")

schema = ProtobufSchema(Schema('syntax = "proto3"; message A { string title = 1; }', "PROTOBUF"), {})
assert schema.read(b"\0\0\0\0\1\0\x0a\1x") == {"title": "x"}
print("registry: its client loads, and a Protobuf schema compiles")

serve = subprocess.Popen(
    ["newsieve", "serve", "--api-host", "::", *feeds], env=os.environ | {"NEWSIEVE_API_TOKEN": "secret"}
)
try:
    request = Request("http://127.0.0.1:8080/v1/topics", headers={"Authorization": "Bearer secret"})
    deadline = time.monotonic() + 120
    health_check = ["python", "/opt/healthcheck.py", "/readyz"]
    while (
        subprocess.run(health_check, capture_output=True).returncode
        or not json.load(urlopen(request))["topics"]
    ):
        assert serve.poll() is None
        assert time.monotonic() < deadline
        time.sleep(1)
finally:
    serve.terminate()
assert serve.wait() == 0
assert Path("/var/lib/newsieve/newsieve.sqlite").exists()
print("serve: it passes the health check, answers, and keeps its state in /var/lib/newsieve")
