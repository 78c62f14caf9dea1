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
    bound = listening_socket("api", host, port)
    bound_host, port = bound.getsockname()[:2]
    here, reached = (
        ("localhost", socket.gethostname()) if ip_address(bound_host).is_unspecified else (host, host)
    )
    return Listener(bound, web_address(here, port), settings.api_advertised_url or web_address(reached, port))


def web_address(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def listening_socket(flags: str, host: str, port: int) -> socket.socket:
    """`::` is every interface, by IPv4 too, and by that alone on a machine with no IPv6."""
    try:
        if host != "::":
            return socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        if socket.has_dualstack_ipv6():
            return socket.create_server((host, port), family=socket.AF_INET6, dualstack_ipv6=True)
        return socket.create_server(("", port))
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise ConfigurationError(
            f"cannot listen on {host}:{port} ({cause}); choose another --{flags}-port or --{flags}-host"
        ) from None
