"""Settings for Kafka and the worker."""

import os
import re
from ipaddress import ip_address
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FilePath, PrivateAttr, SecretStr, model_validator

from newsieve.runtime.kafka.config import RESERVED
from newsieve.runtime.layout import DAY, PRODUCER_LIMIT, Names, Policy
from newsieve.settings import ScoringSettings, Settings

_PASSED_ON = "NEWSIEVE_LIBRDKAFKA_"
_TOKEN_SOURCES = {"sasl.oauthbearer.method", "enable.sasl.oauthbearer.unsecure.jwt"}
_SASL_SETTINGS = {"sasl.mechanism", "sasl.mechanisms", "sasl.username", "sasl.password"}
_ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9._-]+)(?::([0-9]{1,5}))?")
_BASE_URL = re.compile(rf"https?://{_ADDRESS.pattern}(?:/[A-Za-z0-9._~%/-]*)?")


def _addresses(listed: str) -> str:
    addresses = [_ADDRESS.fullmatch(part.strip().removeprefix("kafka://")) for part in listed.split(",")]
    if not all(found and 0 < int(found[2] or 1) < 2**16 for found in addresses):
        raise ValueError("must be HOST:PORT, or several with commas between")
    return ",".join(f"{found[1]}:{found[2] or 9092}" for found in addresses if found)


def _kafka_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._-]{0,120}", name):
        raise ValueError("Kafka allows letters, digits, '.', '_' and '-'; use up to 120 of them")
    return name


def _folder(path: object) -> object:
    """An empty flag is unset, as an empty variable is. No shell expands the `~` of a manifest."""
    return Path(expanduser(path)).absolute() if isinstance(path, str | Path) and path else path or None


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower().removesuffix(".") == "localhost"


def _token(token: SecretStr | None) -> SecretStr | None:
    """One that was read from a file may end in a line break."""
    if token and not re.fullmatch("[!-~]{1,1000}", token.get_secret_value().strip()):
        raise ValueError("must be up to 1,000 ASCII characters, with no spaces")
    return token and SecretStr(token.get_secret_value().strip())


def _base_url(url: str) -> str:
    if url and not (len(url) <= 500 and _BASE_URL.fullmatch(url)):
        raise ValueError("must be an http(s) address with no password or query, such as http://10.0.0.7:8080")
    return url.rstrip("/")


Name = Annotated[str, AfterValidator(_kafka_name)]
_ANY_CASE = BeforeValidator(lambda value: str(value).upper())


class KafkaSettings(Settings):
    broker: Annotated[str, AfterValidator(_addresses)] = Field(
        "localhost:9092", description="HOST:PORT[,...]"
    )
    namespace: Name = Field(
        "", description="Prefixes every Kafka topic and the consumer group, as NAMESPACE.name."
    )
    sentences_topic: Name = Field("sentences", min_length=1, description="The Kafka topic of events in.")
    scores_topic: Name = Field(
        "novelty-scores", min_length=1, description="The Kafka topic of sentence events."
    )
    documents_topic: Name = Field(
        "novelty-documents", min_length=1, description="The Kafka topic of document events."
    )
    probes_topic: Name = Field(
        "novelty-probes", min_length=1, description="The Kafka topic of answers to probes."
    )
    dead_letters_topic: Name = Field(
        "novelty-dead-letters", min_length=1, description="The Kafka topic of refused events."
    )
    articles_topic: Name = Field(
        "articles", min_length=1, description="The Kafka topic of articles in, with no topic."
    )
    stories_topic: Name = Field(
        "novelty-stories", min_length=1, description="The Kafka topic of story events."
    )
    partitions: int = Field(12, ge=1, le=10_000, description="For Kafka topics that have to be created.")
    replication_factor: int | None = Field(
        None, ge=1, le=100, description="For the same; unset, the input's, or for it the broker's own."
    )
    connect_seconds: float = Field(
        10, gt=0, le=3600, description="How long to wait for the broker at the start."
    )
    send_seconds: float = Field(
        120, ge=1, le=86_400, description="How long to retry a send before giving up."
    )
    security_protocol: Annotated[Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"], _ANY_CASE] = (
        Field("PLAINTEXT", description="As on the broker's listener.")
    )
    ssl_ca_file: FilePath | None = Field(
        None, description="PEM authorities to trust in place of the system's."
    )
    ssl_cert_file: FilePath | None = Field(None, description="This client's PEM certificate, for mutual TLS.")
    ssl_key_file: FilePath | None = Field(None, description="That certificate's PEM key.")
    ssl_key_password: SecretStr | None = Field(None, description="That key's password.")
    sasl_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"], _ANY_CASE
    ] = Field("PLAIN", description="For the SASL protocols.")
    sasl_username: str | None = Field(None, description="The password comes from NEWSIEVE_SASL_PASSWORD.")
    sasl_password: SecretStr | None = Field(None, description="The SASL password.")
    _librdkafka: dict[str, str] = PrivateAttr(default_factory=dict)  # private, since they may be secrets

    @property
    def librdkafka(self) -> dict[str, str]:
        """Settings that go straight to every client."""
        return self._librdkafka

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")

    @property
    def uses_sasl(self) -> bool:
        return self.security_protocol.startswith("SASL")

    @property
    def prefix(self) -> str:
        return self.namespace if self.namespace[-1:] in "._-" else f"{self.namespace}."

    @property
    def names(self) -> Names:
        scoring = self.sentences_topic, self.scores_topic, self.documents_topic, self.probes_topic
        names = (
            *(*scoring, self.dead_letters_topic, "newsieve-journal-changelog", "newsieve"),
            *(self.articles_topic, self.stories_topic, "newsieve-stories-changelog", "newsieve-stories"),
        )
        return Names(*(self.prefix + name for name in names))

    @model_validator(mode="after")
    def _read_librdkafka(self) -> Self:
        for variable, value in os.environ.items():
            if variable.upper().startswith(_PASSED_ON) and value:
                name = variable[len(_PASSED_ON) :].lower().replace("_", ".")
                name = "log_level" if name == "log.level" else name
                if name == "message.max.bytes" and not (value.isdecimal() and int(value) >= PRODUCER_LIMIT):
                    raise ValueError(f"{variable} must be {PRODUCER_LIMIT} or more, for the largest events")
                if name.removeprefix("topic.") in RESERVED:  # librdkafka takes either
                    raise ValueError(f"{variable}: newsieve sets {name} itself, and relies on it; unset it")
                self._librdkafka[name] = value
        return self

    @model_validator(mode="after")
    def _check_sasl(self) -> Self:
        mechanism, has_login = self.sasl_mechanism, self.sasl_username or self.sasl_password
        uses_tokens = mechanism in ("OAUTHBEARER", "AWS_MSK_IAM")
        passed_on = self._librdkafka.keys()
        if not self.uses_sasl:
            if has_login or uses_tokens:
                raise ValueError(
                    "SASL credentials need NEWSIEVE_SECURITY_PROTOCOL=SASL_SSL or SASL_PLAINTEXT"
                )
        elif uses_tokens and has_login:
            raise ValueError(f"{mechanism} takes no NEWSIEVE_SASL_USERNAME or NEWSIEVE_SASL_PASSWORD")
        elif mechanism == "OAUTHBEARER" and passed_on.isdisjoint(_TOKEN_SOURCES):
            raise ValueError(
                f"OAUTHBEARER needs {_PASSED_ON}SASL_OAUTHBEARER_METHOD=oidc and its settings "
                "(docs/managed-kafka.md)"
            )
        elif not (uses_tokens or passed_on & _SASL_SETTINGS or (self.sasl_username and self.sasl_password)):
            raise ValueError(
                f"{self.security_protocol} needs NEWSIEVE_SASL_USERNAME and NEWSIEVE_SASL_PASSWORD"
            )
        return self

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if not self.uses_tls and (self.ssl_ca_file or self.ssl_cert_file):
            raise ValueError("TLS files need NEWSIEVE_SECURITY_PROTOCOL=SSL or SASL_SSL")
        if bool(self.ssl_cert_file) != bool(self.ssl_key_file):
            raise ValueError("mutual TLS needs both NEWSIEVE_SSL_CERT_FILE and NEWSIEVE_SSL_KEY_FILE")
        topics = self.names.topics
        for name in (self.names.sentences, self.names.changelog):
            if topics.count(name) > 1:
                raise ValueError(
                    f"two of the --*-topic flags name {name}; the input and the changelog must each have "
                    "a Kafka topic of their own"
                )
        return self


class OutputSettings(KafkaSettings):
    """For whatever writes or reads the outputs, which may be a shadow's."""

    shadow: Name = Field(
        "",
        max_length=40,
        description="The name of a shadow, which scores the live input apart from the rest.",
    )

    @property
    def names(self) -> Names:
        live = super().names
        if not self.shadow:
            return live
        own = (f"{self.prefix}shadow-{self.shadow}.{name.removeprefix(self.prefix)}" for name in live)
        return Names(*own)._replace(sentences=live.sentences)


class ApiClientSettings(KafkaSettings):
    api: Annotated[str, AfterValidator(_base_url)] = Field(
        "http://127.0.0.1:8080", min_length=1, description="Any worker's read API."
    )
    api_token: Annotated[SecretStr | None, AfterValidator(_token)] = Field(None, description="Its token.")


class WorkerSettings(ScoringSettings, OutputSettings):
    state_dir: Annotated[Path | None, BeforeValidator(_folder)] = Field(
        None, description="A folder for the topics' state; unset, it is in memory."
    )
    metrics_host: str = Field("127.0.0.1", description="Where /metrics, /healthz and /readyz listen.")
    metrics_port: int = Field(9464, ge=0, lt=2**16, description="Their port; 0 picks a free one.")
    api_port: int | None = Field(
        None, ge=0, lt=2**16, description="Serve the read API and the front page here; 0 picks a free port."
    )
    api_host: str = Field(
        "127.0.0.1", min_length=1, description="Where they listen. Beyond loopback, set NEWSIEVE_API_TOKEN."
    )
    api_token: Annotated[SecretStr | None, AfterValidator(_token)] = Field(
        None, description="The bearer token that every read must have."
    )
    api_advertised_url: Annotated[str, AfterValidator(_base_url)] = Field(
        "", description="Where other workers reach this one's API, if not at its host and port."
    )
    idle_days: float = Field(
        90, ge=0, le=36_500, description="Forget a topic after this long with no event; 0 never does."
    )
    trust_publisher_time: bool = Field(False, description="Let timestamps that publishers set drive expiry.")
    forward: bool = Field(True, description="Move each event to its topic's home partition.")
    start_afresh: bool = Field(False, description="Go on with empty topics where the changelog was lost.")
    session_seconds: float = Field(
        10, ge=1, le=300, description="Silence after which a worker loses its partitions."
    )
    stall_seconds: float = Field(
        60, gt=0, description="Waiting work with no progress, after which /healthz fails."
    )
    shutdown_seconds: float = Field(20, gt=0, le=3600, description="The deadline for draining after SIGTERM.")
    log_format: Literal["text", "json"] = Field("text", description="Logs go to standard error.")
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], _ANY_CASE] = Field(
        "INFO", description="For newsieve's own messages."
    )

    @model_validator(mode="after")
    def _check_api(self) -> Self:
        if self.api_port and self.api_port == self.metrics_port:
            raise ValueError("--api-port must not be the --metrics-port, which has no token")
        if self.api_port is not None and not self.api_token and not is_loopback(self.api_host):
            raise ValueError(
                "an --api-host beyond loopback would show the text to anyone; set NEWSIEVE_API_TOKEN"
            )
        return self

    @property
    def policy(self) -> Policy:
        idle = int(self.idle_days * DAY)
        return Policy(self.lang, idle, self.trust_publisher_time, self.forward, self.start_afresh)
