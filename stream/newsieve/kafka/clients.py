"""The settings as librdkafka wants them, and a first contact that explains its failures."""

import ssl
import time
from typing import Any

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient

from newsieve.errors import BrokerError, ConfigurationError
from newsieve.kafka.config import client, explain, is_tls
from newsieve.kafka.msk import token_source
from newsieve.kafka.sender import Sender
from newsieve.kafka.settings import KafkaSettings

_LOGIN = "NEWSIEVE_SASL_USERNAME, NEWSIEVE_SASL_PASSWORD"
_CREDENTIALS = {
    "OAUTHBEARER": "NEWSIEVE_LIBRDKAFKA_SASL_OAUTHBEARER_*",
    "AWS_MSK_IAM": "the AWS credentials, their IAM policy",
}


def client_config(settings: KafkaSettings) -> dict[str, Any]:
    config: dict[str, Any] = {
        "bootstrap.servers": settings.broker,
        "security.protocol": settings.security_protocol,
        "ssl.ca.location": settings.ssl_ca_file and str(settings.ssl_ca_file),
        "ssl.certificate.location": settings.ssl_cert_file and str(settings.ssl_cert_file),
        "ssl.key.location": settings.ssl_key_file and str(settings.ssl_key_file),
        "ssl.key.password": settings.ssl_key_password and settings.ssl_key_password.get_secret_value(),
        "sasl.mechanism": settings.sasl_mechanism if settings.uses_sasl else None,
        "sasl.username": settings.sasl_username,
        "sasl.password": settings.sasl_password and settings.sasl_password.get_secret_value(),
    }
    if settings.sasl_mechanism == "AWS_MSK_IAM":
        config |= {"sasl.mechanism": "OAUTHBEARER", "oauth_cb": token_source(settings.broker)}
    return {name: value for name, value in config.items() if value is not None} | settings.librdkafka


def sender(settings: KafkaSettings) -> Sender:
    return Sender(client_config(settings), settings.send_seconds)


def _check_tls_files(settings: KafkaSettings) -> None:
    """Python says more plainly than librdkafka what is wrong with them."""
    try:
        context = ssl.create_default_context(cafile=settings.ssl_ca_file)
        if settings.ssl_cert_file:
            password = settings.ssl_key_password.get_secret_value() if settings.ssl_key_password else ""
            context.load_cert_chain(settings.ssl_cert_file, settings.ssl_key_file, password)
    except OSError as error:
        raise ConfigurationError(
            f"cannot load the TLS files ({error.strerror}): they must be readable PEM, and an encrypted key "
            "needs NEWSIEVE_SSL_KEY_PASSWORD"
        ) from None


def connect(settings: KafkaSettings) -> AdminClient:
    """A client that has heard from the broker."""
    if settings.uses_tls:
        _check_tls_files(settings)
    causes: dict[int, str] = {}  # by code, since the client reports them for as long as it lives

    def note(error: KafkaError) -> None:
        causes[KafkaError._SSL if is_tls(error) else error.code()] = explain(error)

    patient = {"socket.timeout.ms": 60_000}  # creating a Kafka topic takes its time
    admin = client(AdminClient, patient, client_config(settings), {"error_cb": note})
    deadline = time.monotonic() + settings.connect_seconds
    patience = min(2.0, settings.connect_seconds)  # short at first, so that a refusal is told at once
    while True:
        try:
            admin.list_topics(timeout=patience)
        except KafkaException:
            admin.poll(0)
            patience = min(max(deadline - time.monotonic(), 0.1), 20.0)  # a far or large cluster needs more
        else:
            return admin
        if cause := causes.get(KafkaError._AUTHENTICATION):
            raise BrokerError(
                f"cannot sign in to Kafka at {settings.broker}; check "
                f"{_CREDENTIALS.get(settings.sasl_mechanism, _LOGIN)} and NEWSIEVE_SASL_MECHANISM ({cause})"
            )
        if cause := causes.get(KafkaError._SSL):
            raise BrokerError(
                f"TLS with Kafka at {settings.broker} failed; check NEWSIEVE_SSL_CA_FILE, the host's name "
                f"and, for mutual TLS, NEWSIEVE_SSL_CERT_FILE ({cause})"
            )
        if time.monotonic() > deadline:
            cause = causes.get(KafkaError._TRANSPORT) or causes.get(KafkaError._RESOLVE) or "no answer"
            raise BrokerError(
                f"cannot reach Kafka at {settings.broker}; check --broker, and that its listener speaks "
                f"{settings.security_protocol} as NEWSIEVE_SECURITY_PROTOCOL says ({cause})"
            )
