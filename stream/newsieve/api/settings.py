"""Settings for serving the read API, and for asking it."""

import re
from ipaddress import ip_address
from typing import Annotated, Self

from pydantic import AfterValidator, Field, SecretStr, model_validator

from newsieve.kafka.settings import ADDRESS, ReceiptSettings
from newsieve.settings import Settings

_BASE_URL = re.compile(rf"https?://{ADDRESS.pattern}(?:/[A-Za-z0-9._~%/-]*)?")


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


class TokenSettings(Settings):
    api_token: Annotated[SecretStr | None, AfterValidator(_token)] = Field(
        None, description="The token that every read must have, as a bearer token or a password."
    )

    @property
    def token(self) -> str | None:
        return self.api_token.get_secret_value() if self.api_token else None


class ReaderSettings(TokenSettings):
    api: Annotated[str, AfterValidator(_base_url)] = Field(
        "http://127.0.0.1:8080", min_length=1, description="The read API of `serve`, or of any worker."
    )


class ApiClientSettings(ReaderSettings, ReceiptSettings):
    """For a command that both reads the API and writes to Kafka."""


class ApiSettings(TokenSettings):
    api_port: int | None = Field(
        None, ge=0, lt=2**16, description="Serve the read API and the front page here; 0 picks a free port."
    )
    api_host: str = Field(
        "127.0.0.1",
        min_length=1,
        description="Where the API listens. Beyond loopback, set NEWSIEVE_API_TOKEN.",
    )
    api_advertised_url: Annotated[str, AfterValidator(_base_url)] = Field(
        "", description="Where other workers reach this one's API, if not at its host and port."
    )

    @model_validator(mode="after")
    def _check_token(self) -> Self:
        if self.api_port is not None and not self.api_token and not is_loopback(self.api_host):
            raise ValueError(
                "an --api-host beyond loopback would show the text to anyone; set NEWSIEVE_API_TOKEN"
            )
        return self
