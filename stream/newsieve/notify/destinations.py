"""Where notifications go."""

import logging
from typing import Protocol

from newsieve.errors import ConfigurationError
from newsieve.notify.messages import Message


class Destination(Protocol):
    name: str  # with no secret in it

    def send(self, message: Message) -> bool: ...


class AppriseDestination:
    def __init__(self, url: str, number: int) -> None:
        """No message quotes the `url`, which is as good as a password."""
        try:
            import apprise
        except ImportError:
            raise ConfigurationError("`notify` needs Apprise; install newsieve[notify]") from None
        logging.getLogger("apprise").disabled = True  # it would quote the URL, and a server's whole answer
        self._apprise = apprise.Apprise(asset=apprise.AppriseAsset(app_id="newsieve", app_desc="newsieve"))
        if not self._apprise.add(url) or len(self._apprise) != 1:
            raise ConfigurationError(
                f"URL {number} is not one that Apprise knows; try ntfy://TOPIC, slack://A/B/C, "
                "mailto://USER:PASSWORD@HOST or, for a webhook, jsons://HOST/PATH"
            )
        self.name = f"URL {number} ({next(iter(self._apprise)).service_name})"

    def send(self, message: Message) -> bool:
        return bool(self._apprise.notify(message.body, message.title, body_format="text"))
