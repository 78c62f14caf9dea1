"""The settings as librdkafka wants them, and a first contact that explains its failures."""

import ssl
import time
from typing import Any

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient

from newsieve.errors import BrokerError, ConfigurationError
from newsieve.runtime.kafka.sender import Sender
from newsieve.service.settings import KafkaSettings


def client_config(settings: KafkaSettings) -> dict[str, Any]:
    config = {
        "bootstrap.servers": settings.broker,
        "client.id": "newsieve",
        "allow.auto.create.topics": False,
        "enable.metrics.push": False,
        "log_level": 0,
        "security.protocol": settings.security_protocol,
        "ssl.ca.location": settings.ssl_ca_file and str(settings.ssl_ca_file),
        "ssl.certificate.location": settings.ssl_cert_file and str(settings.ssl_cert_file),
        "ssl.key.location": settings.ssl_key_file and str(settings.ssl_key_file),
        "ssl.key.password": settings.ssl_key_password and settings.ssl_key_password.get_secret_value(),
        "sasl.mechanism": settings.sasl_mechanism if settings.uses_sasl else None,
        "sasl.username": settings.sasl_username,
        "sasl.password": settings.sasl_password and settings.sasl_password.get_secret_value(),
    }
    return {name: value for name, value in config.items() if value is not None}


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
    errors: list[KafkaError] = []
    config: dict[str, Any] = {**client_config(settings), "error_cb": errors.append}
    admin = AdminClient(config)
    deadline = time.monotonic() + settings.connect_seconds
    while True:
        try:
            admin.list_topics(timeout=min(2.0, settings.connect_seconds))
        except KafkaException:
            admin.poll(0)
        else:
            return admin
        causes = {error.code(): error.str() for error in errors}
        if cause := causes.get(KafkaError._AUTHENTICATION):
            raise BrokerError(
                f"Kafka at {settings.broker} refused the credentials; check NEWSIEVE_SASL_USERNAME, "
                f"NEWSIEVE_SASL_PASSWORD and NEWSIEVE_SASL_MECHANISM ({cause})"
            )
        # TLS 1.3 refuses a client's certificate only after the handshake, as a transport error.
        if cause := next(
            (said for code, said in causes.items() if code == KafkaError._SSL or "SSL alert" in said), None
        ):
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
