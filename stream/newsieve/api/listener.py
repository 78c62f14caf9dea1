"""The API's socket, and the addresses that it goes by."""

import socket
from ipaddress import ip_address
from typing import NamedTuple

from newsieve.api.settings import ApiSettings
from newsieve.errors import ConfigurationError


class Listener(NamedTuple):
    socket: socket.socket
    address: str  # on this machine
    advertised: str  # to the other workers


def listen(settings: ApiSettings) -> Listener | None:
    """None if the API is off."""
    host, port = settings.api_host, settings.api_port
    if port is None:
        return None
    try:
        bound = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise cannot_listen("api", host, port, error) from None
    bound_host, port = bound.getsockname()[:2]
    reached = socket.gethostname() if ip_address(bound_host).is_unspecified else host
    return Listener(bound, web_address(host, port), settings.api_advertised_url or web_address(reached, port))


def web_address(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def cannot_listen(flags: str, host: str, port: int, error: OSError) -> ConfigurationError:
    cause = (error.strerror or "").partition(" (")[0]
    return ConfigurationError(
        f"cannot listen on {host}:{port} ({cause}); choose another --{flags}-port or --{flags}-host"
    )
