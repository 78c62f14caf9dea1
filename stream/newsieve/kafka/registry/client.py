"""confluent-kafka's registry client, with its failures sorted into the record's and the registry's."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from confluent_kafka.schema_registry import Schema, SchemaRegistryClient, SchemaRegistryError
from confluent_kafka.schema_registry.serde import SchemaId

from newsieve.errors import ConfigurationError, EventError, RegistryAwayError
from newsieve.kafka.registry.settings import RegistrySettings

_PATIENCE = {"timeout": 5.0, "max.retries": 0}  # by default it has no timeout, and sleeps between tries
_REST_SECONDS = 2.0  # after a failure, so that many partitions do not each wait for a timeout
_NO_SUBJECT, _NO_VERSION, _NO_SCHEMA = 40401, 40402, 40403
_NOT_TLS = "WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"  # by OpenSSL's version


class RefusedError(RegistryAwayError):
    """It answered, so the settings are more likely at fault than the network."""


class Registry:
    def __init__(self, settings: RegistrySettings) -> None:
        self.name = settings.registry_name
        try:
            self.client = SchemaRegistryClient(settings.registry_config | _PATIENCE)
        except OSError as error:
            raise ConfigurationError(
                f"cannot load the registry's TLS files ({error.strerror}): they must be readable PEM, and an "
                "encrypted key needs NEWSIEVE_SCHEMA_REGISTRY_KEY_PASSWORD"
            ) from None
        except (TypeError, ValueError) as error:
            raise ConfigurationError(f"{error}; check the NEWSIEVE_SCHEMA_REGISTRY_* variables") from None
        self._failure: RegistryAwayError | None = None
        self._failed_at = 0.0

    def check(self) -> None:
        """That the address is a registry's, and that it knows this client. It needs no permission."""
        with self._asking():
            try:
                self.client.get_schema_types()
            except SchemaRegistryError as error:
                if error.http_status_code != 403:
                    raise

    def schema(self, named: SchemaId) -> Schema:
        with self._asking():
            try:
                if named.guid:
                    return self.client.get_schema_by_guid(str(named.guid))
                if named.id is not None and named.id < 2**31:
                    return self.client.get_schema(named.id)
            except SchemaRegistryError as error:
                # A proxy or a wrong path gives 404 too, and so does a registry from before GUIDs.
                if error.error_code != _NO_SCHEMA and not (named.guid and error.http_status_code == 404):
                    raise
                self.client.get_schema_types()
        raise EventError(f"{self.name} has no schema with the id {named.guid or named.id}", "undecodable")

    def references(self, schema: Schema) -> dict[str, Schema]:
        """All that it refers to, directly or not, by name. The client keeps them."""
        found: dict[str, Schema] = {}
        waiting = list(schema.references or ())
        while waiting:
            if (name := (reference := waiting.pop()).name or "") in found:
                continue
            subject, version = reference.subject or "", reference.version or 0
            with self._asking():
                try:
                    found[name] = self.client.get_version(subject, version, True).schema
                except SchemaRegistryError as error:
                    if error.error_code not in (_NO_SUBJECT, _NO_VERSION):
                        raise
                    lack = f"its schema refers to version {version} of {subject}, which {self.name} lacks"
                    raise EventError(lack, "undecodable") from None
            waiting += found[name].references or ()
        return found

    def register(self, subject: str, schema: Schema) -> int:
        """Returns its id. One that is there already needs no permission to write."""
        with self._asking():
            try:
                return int(self.client.lookup_schema(subject, schema).schema_id or 0)
            except SchemaRegistryError as error:
                if error.http_status_code != 404:
                    raise
            try:
                return self.client.register_schema(subject, schema)
            except SchemaRegistryError as error:
                if error.http_status_code not in (403, 409, 422):
                    raise
                raise ConfigurationError(
                    f"{self.name} refuses the outputs' schema under {subject} ({error}); allow this client "
                    "to register it, and keep other schemas out of that subject"
                ) from None

    @contextmanager
    def _asking(self) -> Iterator[None]:
        if self._failure and monotonic() - self._failed_at < _REST_SECONDS:
            raise self._failure.with_traceback(None)
        try:
            yield
        except (ConfigurationError, EventError):
            raise
        except Exception as error:  # the client passes on whatever its HTTP, OAuth and JSON libraries raise
            self._failure, self._failed_at = self._explained(error), monotonic()
            raise self._failure from None

    def _explained(self, error: BaseException) -> RegistryAwayError:
        status = error.http_status_code if isinstance(error, SchemaRegistryError) else None
        if status in (401, 403):
            return RefusedError(
                f"{self.name} refuses this client (HTTP {status}); check NEWSIEVE_SCHEMA_REGISTRY_USERNAME "
                "and _PASSWORD, and that it may read the schemas"
            )
        if status in (404, 405) or isinstance(error, ValueError):
            return RefusedError(
                f"{self.name} does not answer as a registry; check the path of --schema-registry-url, which "
                "for Apicurio ends in /apis/ccompat/v7"
            )
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLError):
            cause = cause.__cause__ or cause.__context__
        if cause and getattr(cause, "reason", None) in _NOT_TLS:
            return RefusedError(f"{self.name} does not speak TLS; check its port, or use http://")
        if cause and not isinstance(cause, ssl.SSLEOFError | ssl.SSLWantReadError):
            return RefusedError(
                f"TLS with {self.name} failed ({cause}); check NEWSIEVE_SCHEMA_REGISTRY_CA_FILE, the host's "
                "name and, for mutual TLS, _CERT_FILE"
            )
        said = f"HTTP {status}" if status else str(error)[:200] or type(error).__name__
        return RegistryAwayError(f"cannot reach {self.name} ({said})")
