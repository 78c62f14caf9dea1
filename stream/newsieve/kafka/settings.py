"""Settings for reaching Kafka, and the names that newsieve uses there."""

import os
import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, FilePath, PrivateAttr, SecretStr, model_validator

from newsieve.kafka.config import RESERVED
from newsieve.kafka.corruption import skips_in
from newsieve.kafka.registry.settings import RegistrySettings
from newsieve.runtime.layout import PRODUCER_LIMIT, Names
from newsieve.settings import Settings

_PASSED_ON = "NEWSIEVE_LIBRDKAFKA_"
_TOKEN_SOURCES = {"sasl.oauthbearer.method", "enable.sasl.oauthbearer.unsecure.jwt"}
_SASL_SETTINGS = {"sasl.mechanism", "sasl.mechanisms", "sasl.username", "sasl.password"}
ADDRESS = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[A-Za-z0-9._-]+)(?::([0-9]{1,5}))?")


def _addresses(listed: str) -> str:
    addresses = [ADDRESS.fullmatch(part.strip().removeprefix("kafka://")) for part in listed.split(",")]
    if not all(found and 0 < int(found[2] or 1) < 2**16 for found in addresses):
        raise ValueError("must be HOST:PORT, or several with commas between")
    return ",".join(f"{found[1]}:{found[2] or 9092}" for found in addresses if found)


def _kafka_name(name: str, longest: int = 120) -> str:
    if len(name) > longest or not re.fullmatch(r"[A-Za-z0-9._-]*", name):
        raise ValueError(f"Kafka allows letters, digits, '.', '_' and '-'; use up to {longest} of them")
    return name


def _batches(listed: str) -> str:
    skips_in(listed)
    return listed


Name = Annotated[str, AfterValidator(_kafka_name)]
WholeName = Annotated[str, AfterValidator(lambda name: _kafka_name(name, 249))]  # which gets no prefix
ANY_CASE = BeforeValidator(lambda value: str(value).upper())


class KafkaSettings(Settings):
    broker: Annotated[str, AfterValidator(_addresses)] = Field(
        "localhost:9092", description="The brokers, as HOST:PORT with commas between."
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
    partitions: int = Field(
        12,
        ge=1,
        le=10_000,
        description="For `sentences`, if it has to be created. Its changelog and the outputs follow.",
    )
    replication_factor: int | None = Field(
        None,
        ge=1,
        le=100,
        description="For new Kafka topics. Unset, they follow the input, or else the broker.",
    )
    connect_seconds: float = Field(
        10, gt=0, le=3600, description="How long to wait for the broker at the start."
    )
    send_seconds: float = Field(
        120, ge=1, le=86_400, description="How long to retry a send before giving up."
    )
    security_protocol: Annotated[Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"], ANY_CASE] = Field(
        "PLAINTEXT", description="As on the broker's listener."
    )
    ssl_ca_file: FilePath | None = Field(
        None, description="PEM authorities to trust in place of the system's."
    )
    ssl_cert_file: FilePath | None = Field(None, description="This client's PEM certificate, for mutual TLS.")
    ssl_key_file: FilePath | None = Field(None, description="That certificate's PEM key.")
    ssl_key_password: SecretStr | None = Field(None, description="That key's password.")
    sasl_mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"], ANY_CASE
    ] = Field("PLAIN", description="For the SASL protocols.")
    sasl_username: str | None = Field(
        None, description="The SASL user. The password comes from NEWSIEVE_SASL_PASSWORD."
    )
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
        names = Names(
            sentences=self.sentences_topic,
            scores=self.scores_topic,
            documents=self.documents_topic,
            probes=self.probes_topic,
            dead_letters=self.dead_letters_topic,
            changelog="newsieve-journal-changelog",
            group="newsieve",
            articles=self.articles_topic,
            stories=self.stories_topic,
            stories_changelog="newsieve-stories-changelog",
            stories_group="newsieve-stories",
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
                "(docs/guides/kafka.md)"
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
        names = self.names
        for name in (*names.inputs, *names.changelogs):
            if [*names.topics, *names.story_topics].count(name) > 1:
                raise ValueError(
                    f"two of the --*-topic flags name {name}, perhaps one by default; each input and each "
                    "changelog must have a Kafka topic of its own"
                )
        return self


class ReceiptSettings(RegistrySettings, KafkaSettings):
    """For whatever reads the live outputs, which may be Avro."""


class OutputSettings(ReceiptSettings):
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


class RecoverySettings(KafkaSettings):
    """For whatever reads the inputs and the changelogs."""

    skip_corrupt: Annotated[str, AfterValidator(_batches)] = Field(
        "",
        description="Corrupt records to give up, as TOPIC:PARTITION:FIRST-LAST, with commas between.",
    )
