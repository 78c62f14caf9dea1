"""Every error that the API gives, as JSON that names its cause."""

from newsieve.errors import QueryError, UnavailableError, UnknownSentenceError, UnknownTopicError

STATUSES = {
    "invalid-parameter": 400,
    "unauthorized": 401,
    "forbidden-host": 403,
    "unknown-route": 404,
    "unknown-topic": 404,
    "unknown-sentence": 404,
    "method-not-allowed": 405,
    "internal": 500,
    "recovering": 503,
    "owner-unreachable": 503,
    "busy": 503,
}
_CAUSES: dict[type, str] = {
    QueryError: "invalid-parameter",
    UnknownTopicError: "unknown-topic",
    UnknownSentenceError: "unknown-sentence",
}
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 405: {"Allow": "GET, HEAD"}, 503: {"Retry-After": "1"}}


class RefusalError(Exception):
    """Of a request, before its question is looked at."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def cause_of(error: Exception) -> str:
    if isinstance(error, RefusalError | UnavailableError):
        return error.reason
    return _CAUSES.get(type(error), "internal")
