"""A record's value as plain data, whether it is JSON or names a schema in a registry."""

from typing import TYPE_CHECKING, Any

from newsieve.contract.events import decode_any_json
from newsieve.errors import ConfigurationError, NoRegistryError
from newsieve.kafka.registry.settings import RegistrySettings
from newsieve.runtime.broker import Headers
from newsieve.runtime.headers import SCHEMA_ID

if TYPE_CHECKING:
    from newsieve.kafka.registry.client import Registry


def framed(value: bytes, headers: Headers | None) -> bytes | None:
    """With its schema's id in front, where most serializers put it. None if it names no schema."""
    if in_header := dict(headers or ()).get(SCHEMA_ID):
        return bytes(in_header) + value
    return value if value.startswith((b"\0", b"\1")) else None


class Decoder:
    """It asks the registry only for a schema that it has not seen."""

    def __init__(self, settings: RegistrySettings) -> None:
        self.registry: Registry | None = None
        if settings.schema_registry_url:
            try:
                from newsieve.kafka.registry import client, decoding
            except ImportError:
                raise ConfigurationError(
                    "a schema registry needs its client; install newsieve[registry]"
                ) from None
            self.registry = client.Registry(settings)
            self._by_schema = decoding.SchemaDecoder(self.registry)

    def __call__(self, value: bytes, headers: Headers | None) -> Any:
        """Raises `EventError` if the record is at fault, and `RegistryAwayError` if the registry is."""
        if (with_id := framed(value, headers)) is None:
            return decode_any_json(value)
        if not self.registry:
            raise NoRegistryError(
                "it is not JSON, and seems to name a schema; set --schema-registry-url", "undecodable"
            )
        return self._by_schema(with_id)
