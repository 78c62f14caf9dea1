"""The settings of `notify`."""

from pydantic import Field, SecretStr

from newsieve.api.settings import ReaderSettings


class NotifySettings(ReaderSettings):
    notify_urls: SecretStr | None = Field(
        None, description="Apprise URLs, with spaces between, in place of arguments that other users can see."
    )
