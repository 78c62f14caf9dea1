"""newsieve says which sentences of a news stream are new. The names below are the whole public library."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from newsieve.errors import EventError, ModelError, NewsieveError, QueryError, StoreError, UnknownTopicError

if TYPE_CHECKING:
    from newsieve.contract.outputs import DocumentScore, SentenceScore, StoryEvent
    from newsieve.contract.replies import CatchUp
    from newsieve.scorer import Scorer

__all__ = [
    "CatchUp",
    "DocumentScore",
    "EventError",
    "ModelError",
    "NewsieveError",
    "QueryError",
    "Scorer",
    "SentenceScore",
    "StoreError",
    "StoryEvent",
    "UnknownTopicError",
]
_MODULES = {"Scorer": "scorer", "CatchUp": "contract.replies"}


def __getattr__(name: str) -> Any:
    """Scoring loads Numba and onnxruntime, which `newsieve --help` and `publish` need not wait for."""
    if name in __all__:
        return getattr(import_module(f"newsieve.{_MODULES.get(name, 'contract.outputs')}"), name)
    raise AttributeError(f"module 'newsieve' has no attribute {name!r}")
