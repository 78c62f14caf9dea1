"""Settings of scoring and fetching. Each is a flag, and a `NEWSIEVE_<NAME>` environment variable."""

from collections.abc import Mapping
from os.path import expanduser
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from newsieve.contract.events import check_language
from newsieve.errors import ConfigurationError

THRESHOLD = 0.5
STORY_BREADTH = 0.5
TOPIC_SENTENCES = 20_000
CONTEXT_MEMORY_MB = 1024
ALERT_SOURCES, MOST_ALERT_SOURCES = 2, 1000
ALERT_IMPORTANCE = 0.4


def _check_header(value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise ValueError("must be one line of ASCII")
    return value


def as_folder(path: Any) -> Path | None:
    """An empty flag is unset, as an empty variable is. No shell expands the `~` of a manifest."""
    return Path(expanduser(path)).absolute() if path else None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="NEWSIEVE_", env_ignore_empty=True, frozen=True, allow_inf_nan=False
    )


class ScoringSettings(Settings):
    model: str = Field("default", description="default, lee, gamon, or a model folder.")
    threshold: float = Field(
        THRESHOLD, ge=0, le=1, description="A sentence is novel if its score is above this."
    )
    story_breadth: float = Field(
        STORY_BREADTH, ge=0, le=1, description="Higher makes assigned stories broader, and lower narrower."
    )
    alert_sources: int = Field(
        ALERT_SOURCES,
        ge=1,
        le=MOST_ALERT_SOURCES,
        description="A development is a fact that this many outlets have told.",
    )
    alert_importance: float = Field(
        ALERT_IMPORTANCE,
        ge=0,
        le=1,
        description="How much a development must matter. At 0, every confirmed fact is one.",
    )
    lang: Annotated[str, AfterValidator(check_language)] | None = Field(
        None, description="For text that declares no language. Unset, it is detected."
    )
    topic_sentences: int = Field(
        TOPIC_SENTENCES, ge=1, description="About how many sentences a topic remembers."
    )
    context_memory_mb: float = Field(
        CONTEXT_MEMORY_MB,
        ge=0,
        description="Memory for contexts. Past it, the least used are rebuilt on demand.",
    )


class FetchingSettings(Settings):
    user_agent: Annotated[str, AfterValidator(_check_header)] | None = Field(
        None, description="Sent to feeds' servers. Unset, it names newsieve and its version."
    )


S = TypeVar("S", bound=Settings)


def load_settings(kind: type[S], given: Mapping[str, Any]) -> S:
    """`given` wins over the environment. An error never quotes a value, which might be a secret."""
    try:
        return kind(**{name: value for name, value in given.items() if value is not None})
    except ValidationError as error:
        problems = []
        for problem in error.errors(include_input=False):
            where = "".join(
                f"--{name.replace('_', '-')} (NEWSIEVE_{name.upper()}): "
                for name in map(str, problem["loc"][:1])
            )
            problems.append(where + problem["msg"].removeprefix("Value error, "))
        raise ConfigurationError("; ".join(problems)) from None
