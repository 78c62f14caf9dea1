"""Settings for reaching a Schema Registry."""

import os
import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, FilePath, SecretStr, model_validator

from newsieve.settings import Settings

_PREFIX = "NEWSIEVE_SCHEMA_REGISTRY_"
_USER_INFO = re.compile(r"(?<=://)[^/]*@")


def _urls(listed: str) -> str:
    if listed and not all(
        re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url.strip()) for url in listed.split(",")
    ):
        raise ValueError("must be an http(s) address, or several with commas between")
    return listed


class RegistrySettings(Settings):
    schema_registry_url: Annotated[str, AfterValidator(_urls)] = Field(
        "", description="A Schema Registry, for records in Avro, Protobuf or JSON Schema.", repr=False
    )
    schema_registry_username: str | None = Field(
        None, description="Its user or API key. The password comes from NEWSIEVE_SCHEMA_REGISTRY_PASSWORD."
    )
    schema_registry_password: SecretStr | None = Field(None, description="That user's password.")
    schema_registry_ca_file: FilePath | None = Field(None, description="PEM authorities to trust for it.")
    schema_registry_cert_file: FilePath | None = Field(
        None, description="This client's PEM certificate, if it asks for mutual TLS."
    )
    schema_registry_key_file: FilePath | None = Field(None, description="That certificate's PEM key.")
    schema_registry_key_password: SecretStr | None = Field(None, description="That key's password.")

    @property
    def registry_name(self) -> str:
        """For messages. Its address may hold a password."""
        return f"the schema registry at {_USER_INFO.sub('', self.schema_registry_url)}"

    @property
    def registry_config(self) -> dict[str, Any]:
        """As its client wants them."""
        password, key_password = (
            secret and secret.get_secret_value().strip()
            for secret in (self.schema_registry_password, self.schema_registry_key_password)
        )
        config = {
            "url": self.schema_registry_url,
            "basic.auth.user.info": password and f"{self.schema_registry_username}:{password}",
            "ssl.ca.location": self.schema_registry_ca_file,
            "ssl.certificate.location": self.schema_registry_cert_file,
            "ssl.key.location": self.schema_registry_key_file,
            # With none, OpenSSL would ask the terminal for an encrypted key's.
            "ssl.key.password": self.schema_registry_cert_file and (key_password or " "),
        }
        for variable, value in os.environ.items():
            if variable.upper().startswith(f"{_PREFIX}BEARER_AUTH_"):
                config[variable[len(_PREFIX) :].lower().replace("_", ".")] = value.strip()
        return {name: str(value) for name, value in config.items() if value}

    @model_validator(mode="after")
    def _check_registry(self) -> Self:
        if bool(self.schema_registry_username) != bool(self.schema_registry_password):
            raise ValueError(f"a registry's login needs both {_PREFIX}USERNAME and {_PREFIX}PASSWORD")
        if bool(self.schema_registry_cert_file) != bool(self.schema_registry_key_file):
            raise ValueError(
                f"mutual TLS with a registry needs both {_PREFIX}CERT_FILE and {_PREFIX}KEY_FILE"
            )
        return self
