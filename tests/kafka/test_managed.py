"""What managed brokers ask for: librdkafka's own settings, and tokens."""

import base64
import socket
import sys
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import orjson
import pytest

from newsieve.errors import BrokerError, ConfigurationError
from newsieve.kafka.clients import client_config, connect
from newsieve.kafka.settings import KafkaSettings
from newsieve.settings import load_settings
from tests.rig.basics import ROOT, json_lines, newsieve
from tests.rig.kafka import PASSWORD

EVENT = '{"topic": "t", "text": "Twelve people died."}'
TOKEN_SECONDS = 6


def token():
    """An unsigned one, which Apache Kafka checks in every other way."""
    claims = {"sub": "admin", "iat": int(time.time()) - 1, "exp": int(time.time()) + TOKEN_SECONDS}
    parts = (base64.urlsafe_b64encode(orjson.dumps(part)) for part in ({"alg": "none"}, claims))
    return "".join(f"{part.decode().rstrip('=')}." for part in parts)


class Issuer(BaseHTTPRequestHandler):
    secret = PASSWORD

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        is_known = (
            self.headers["Authorization"]
            == f"Basic {base64.b64encode(f'feeds:{self.secret}'.encode()).decode()}"
        )
        body = orjson.dumps({"access_token": token()} if is_known else {"error": "invalid_client"})
        self.send_response(200 if is_known else 401)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def oauth(kafka):
    with ThreadingHTTPServer(("127.0.0.1", 0), Issuer) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield {
            "broker": kafka.listener("SASL"),
            "security_protocol": "SASL_PLAINTEXT",
            "sasl_mechanism": "OAUTHBEARER",
            "librdkafka_sasl_oauthbearer_method": "oidc",
            "librdkafka_sasl_oauthbearer_token_endpoint_url": f"http://127.0.0.1:{server.server_port}/token",
            "librdkafka_sasl_oauthbearer_client_id": "feeds",
            "librdkafka_sasl_oauthbearer_client_secret": PASSWORD,
        }
        server.shutdown()


def outlives_its_tokens(deployment, worker):
    deployment.publish([orjson.loads(EVENT)])
    deployment.drain()
    time.sleep(2 * TOKEN_SECONDS)
    deployment.publish([orjson.loads(EVENT)])
    deployment.drain(30)
    now = time.time()
    worker.wait_for(lambda: worker.metric("newsieve_broker_contact_timestamp_seconds") > now, "the lag", 30)


def test_oauth_with_tokens_that_expire(deployment, oauth):
    worker = deployment.start_worker(log_level="DEBUG", **oauth).ready()
    outlives_its_tokens(deployment, worker)
    published = newsieve("publish", "-", stdin=EVENT, **deployment.settings | oauth)
    deployment.drain()
    tailed = newsieve("tail", "--no-follow", **deployment.settings | oauth)
    assert [output["novel"] for output in json_lines(tailed.stdout)] == [True, False, False]
    assert PASSWORD not in worker.log + published.stderr + tailed.stderr


def test_a_secret_that_expires_under_a_running_worker_is_named(deployment, oauth, monkeypatch):
    worker = deployment.start_worker(**oauth).ready()
    monkeypatch.setattr(Issuer, "secret", "rotated")
    worker.wait_for(lambda: "cannot sign in to Kafka" in worker.log, "the warning", 60)


def test_a_wrong_client_secret_gets_one_line_with_the_cure(oauth):
    wrong = oauth | {"librdkafka_sasl_oauthbearer_client_secret": f"not-{PASSWORD}"}
    done = newsieve("worker", metrics_port=0, **wrong)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1), done.stderr
    assert "NEWSIEVE_LIBRDKAFKA_SASL_OAUTHBEARER_" in done.stderr
    assert PASSWORD not in done.stderr


def test_a_token_setting_that_librdkafka_quotes_is_not_shown(oauth):
    given = {name: oauth[name] for name in ("broker", "security_protocol", "sasl_mechanism")}
    given["librdkafka_sasl_oauthbearer_config"] = f"principal=admin secret={PASSWORD}"
    assert "METHOD=oidc" in newsieve("tail", **given).stderr
    done = newsieve("tail", librdkafka_enable_sasl_oauthbearer_unsecure_jwt="true", **given)
    assert ("Unrecognized" in done.stderr, PASSWORD in done.stderr) == (True, False)


@pytest.fixture
def aws(monkeypatch, tmp_path):
    """Invented credentials, and nowhere else to look for any."""
    for name in (
        "PROFILE",
        "SESSION_TOKEN",
        "CONTAINER_CREDENTIALS_RELATIVE_URI",
        "CONTAINER_CREDENTIALS_FULL_URI",
        "WEB_IDENTITY_TOKEN_FILE",
    ):
        monkeypatch.delenv(f"AWS_{name}", raising=False)
    for name, value in {
        "ACCESS_KEY_ID": "AKIDEXAMPLE",
        "SECRET_ACCESS_KEY": PASSWORD,
        "REGION": "us-east-2",
        "EC2_METADATA_DISABLED": "true",
        "CONFIG_FILE": tmp_path / "none",
        "SHARED_CREDENTIALS_FILE": tmp_path / "none",
    }.items():
        monkeypatch.setenv(f"AWS_{name}", str(value))


def msk(broker):
    return client_config(
        KafkaSettings(broker=broker, security_protocol="SASL_SSL", sasl_mechanism="aws_msk_iam")
    )


@pytest.mark.parametrize(
    ("broker", "region"),
    [("b-1.news.abc123.c2.kafka.eu-west-1.amazonaws.com:9098", "eu-west-1"), ("localhost", "us-east-2")],
)
def test_an_msk_token_is_signed_for_the_brokers_region(aws, broker, region):
    signed, expiry = msk(broker)["oauth_cb"](None)
    query = parse_qs(urlsplit(base64.urlsafe_b64decode(signed + "==").decode()).query)
    assert query["X-Amz-Credential"][0].split("/")[::2] == ["AKIDEXAMPLE", region, "aws4_request"]
    assert expiry - time.time() == pytest.approx(900, abs=60)


def test_msk_says_what_it_lacks(aws, monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    with pytest.raises(BrokerError, match=r"AWS credentials \(none were found\)"):
        msk("localhost")
    monkeypatch.setitem(sys.modules, "aws_msk_iam_sasl_signer", None)
    with pytest.raises(ConfigurationError, match=r"newsieve\[msk\]"):
        msk("localhost")


def test_a_failed_renewal_of_an_msk_token_names_its_cause_once(aws, monkeypatch, caplog):
    renew = msk("localhost")["oauth_cb"]
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    for _ in range(2):
        with pytest.raises(BrokerError):
            renew(None)
    (said,) = caplog.messages
    assert "check the AWS credentials (none were found); still trying" in said


def test_a_cluster_that_takes_over_two_seconds_to_describe_itself_is_reached(kafka):
    """Its first answer, about versions, comes at once."""

    class Slow(BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", kafka.ports["PLAIN"])) as broker:
                while request := self.request.recv(65536):
                    broker.sendall(request)
                    time.sleep(2.2 * (request[4:6] == b"\0\3"))
                    answer = broker.recv(4)
                    answer += broker.recv(int.from_bytes(answer), socket.MSG_WAITALL)
                    self.request.sendall(answer.replace(kafka.ports["PLAIN"].to_bytes(4), port.to_bytes(4)))

    with ThreadingTCPServer(("127.0.0.1", 0), Slow) as proxy:
        proxy.daemon_threads, port = True, proxy.server_address[1]
        Thread(target=proxy.serve_forever, args=[0.05], daemon=True).start()
        try:
            assert connect(KafkaSettings(broker=f"127.0.0.1:{port}", connect_seconds=20)) is not None
        finally:
            proxy.shutdown()


def test_every_client_renews_its_msk_token(deployment, aws, tmp_path):
    """Apache Kafka cannot check AWS's signature, so the signer is made to give a token that it can."""
    script = tmp_path / "worker.py"
    script.write_text(
        "import runpy, time\n"
        "from aws_msk_iam_sasl_signer import MSKAuthTokenProvider as signer\n"
        f"names = runpy.run_path({__file__!r})\n"
        "signer.generate_auth_token = lambda _: (\n"
        "    names['token'](), (int(time.time()) + names['TOKEN_SECONDS']) * 1000\n"
        ")\n"
        "runpy.run_module('newsieve', run_name='__main__')\n"
    )
    worker = deployment.start_worker(
        ["env", f"PYTHONPATH={ROOT}", sys.executable, script, "worker"],
        broker=deployment.kafka.listener("SASL"),
        security_protocol="SASL_PLAINTEXT",
        sasl_mechanism="AWS_MSK_IAM",
    )
    outlives_its_tokens(deployment, worker.ready())
    deployment.delete_topic(deployment.names.sentences)
    assert "was deleted" in worker.refusal(60), "only the admin client can tell"


@pytest.mark.parametrize("name", ["librdkafka_compression_type", "librdkafka_compression_codec"])
def test_compression_can_be_turned_off(deployment, name):
    deployment.settings |= {name: "none", "librdkafka_message_max_bytes": 10**7, "librdkafka_log_level": 0}
    text = "Again and again and again and again and again."
    newsieve(
        "publish", "-", stdin=orjson.dumps({"topic": "t", "text": text * 9}).decode(), **deployment.settings
    )
    deployment.start_worker()
    deployment.drain()
    for topic in (deployment.names.sentences, deployment.names.changelog, deployment.names.scores):
        segments = (deployment.kafka.folder / "data").glob(f"{topic}-*/*.log")
        assert any(text.encode() * 9 in segment.read_bytes() for segment in segments)


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("ACKS", "1", "sets acks itself"),
        ("TOPIC_REQUEST_REQUIRED_ACKS", "1", "relies on it"),
        ("ISOLATION_LEVEL", "read_uncommitted", "relies on it"),
        ("SASL_PASWORD", PASSWORD, 'No such configuration property: "sasl.pasword"'),
        ("BOOTSTRAP_SERVERS", "localhost", "relies on it"),
        ("DEFAULT_TOPIC_CONFIG", "x", "relies on it"),
        ("MESSAGE_MAX_BYTES", "100000", "1000000 or more"),
        ("COMPRESSION_TYPE", "rar", "NEWSIEVE_LIBRDKAFKA_"),
    ],
)
def test_a_setting_that_cannot_be_passed_on_is_refused(monkeypatch, name, value, said):
    monkeypatch.setenv(f"NEWSIEVE_LIBRDKAFKA_{name}", value)
    with pytest.raises(ConfigurationError, match=said) as refusal:
        connect(load_settings(KafkaSettings, {}))
    assert PASSWORD not in str(refusal.value)
