"""The worker's settings."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator
from pydantic_settings import NoDecode

from newsieve.api.settings import ApiSettings
from newsieve.contract.mapping import FieldMap
from newsieve.kafka.settings import ANY_CASE, KafkaSettings, OutputSettings, RecoverySettings, WholeName
from newsieve.runtime.layout import DAY, Policy
from newsieve.settings import ScoringSettings, as_folder


class ServiceSettings(ApiSettings, ScoringSettings):
    """What a worker and `serve` share."""

    metrics_host: str = Field(
        "127.0.0.1", description="Where /metrics, /healthz and /readyz listen; :: is everywhere."
    )
    metrics_port: int = Field(9464, ge=0, lt=2**16, description="Their port; 0 picks a free one.")
    idle_days: float = Field(
        90, ge=0, le=36_500, description="Forget a topic after this long with no event; 0 never does."
    )
    stall_seconds: float = Field(
        60, gt=0, description="Waiting work with no progress, after which /healthz fails."
    )
    log_format: Literal["text", "json"] = Field("text", description="Logs go to standard error.")
    log_level: Annotated[Literal["DEBUG", "INFO", "WARNING", "ERROR"], ANY_CASE] = Field(
        "INFO", description="For newsieve's own messages."
    )

    @model_validator(mode="after")
    def _check_ports(self) -> Self:
        if self.api_port and self.api_port == self.metrics_port:
            raise ValueError("--api-port must not be the --metrics-port, which has no token")
        return self

    @property
    def idle(self) -> int:
        """Milliseconds."""
        return int(self.idle_days * DAY)


def with_default(name: str, default: object) -> Any:
    """One of those settings, for a subclass."""
    field = copy(ServiceSettings.model_fields[name])
    field.default = default
    return field


def _rules(given: str | Sequence[str]) -> Sequence[str]:
    FieldMap(rules := [given] if isinstance(given, str) else given)
    return rules


class IntakeSettings(KafkaSettings):
    intake_topic: WholeName = Field(
        "", description="Someone else's Kafka topic, to read events from too. It gets no namespace."
    )
    intake_group: WholeName = Field(
        "", description="The consumer group for that. Unset, it is newsieve-intake, in the namespace."
    )
    field: Annotated[tuple[str, ...], NoDecode, BeforeValidator(_rules)] = Field(
        (), description="NAME=JMESPATH: where intake records have a field. Repeat it, or put commas between."
    )

    @model_validator(mode="after")
    def _check_intake(self) -> Self:
        names = self.names
        if self.field and not self.intake_topic:
            raise ValueError("--field maps the records of an --intake-topic, and none is given")
        if self.intake_topic in (*names.topics, *names.story_topics):
            raise ValueError(
                f"--intake-topic names {self.intake_topic}, which newsieve itself uses; give newsieve a "
                "--namespace, or rename its own with a --*-topic flag"
            )
        if self.intake_group in (names.group, names.stories_group):
            raise ValueError(
                f"--intake-group names {self.intake_group}, which the workers use for another input"
            )
        return self


class WorkerSettings(ServiceSettings, IntakeSettings, OutputSettings, RecoverySettings):
    output_format: Literal["json", "avro"] = Field(
        "json", description="Of every output but dead letters. avro needs --schema-registry-url."
    )
    state_dir: Annotated[Path | None, BeforeValidator(as_folder)] = Field(
        None, description="A folder for the topics' state; unset, it is in memory."
    )
    trust_publisher_time: bool = Field(False, description="Let timestamps that publishers set drive expiry.")
    forward: bool = Field(True, description="Move each event to its topic's home partition.")
    start_afresh: bool = Field(False, description="Go on with empty topics where the changelog was lost.")
    session_seconds: float = Field(
        10, ge=1, le=300, description="Silence after which a worker loses its partitions."
    )
    shutdown_seconds: float = Field(20, gt=0, le=3600, description="The deadline for draining after SIGTERM.")

    @model_validator(mode="after")
    def _check_format(self) -> Self:
        if self.output_format == "avro" and not self.schema_registry_url:
            raise ValueError("--output-format avro needs a --schema-registry-url to register its schemas")
        return self

    @property
    def policy(self) -> Policy:
        return Policy(self.lang, self.idle, self.trust_publisher_time, self.forward, self.start_afresh)
