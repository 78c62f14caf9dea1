"""The `doc_id` of a feed's entry: the feed's own name, a space, and the entry's.

A private feed's name is an address with a secret in its path. Such a `doc_id` is *sealed* into a hash of
itself, wherever it is met: in an event, and in a stored entry. So both forms name one article.
"""

import re
from functools import lru_cache
from hashlib import blake2b

import orjson

_SEALED = re.compile(r"feed:([0-9a-f]{20})")
_SEALED_LENGTH = 25
_SCOPED = re.compile(r"[A-Za-z]+:\S+ \S")
_SCOPED_BY_PATH = re.compile(r"(?:https?://|tag:)[^/\s]*(/\S*) \S", re.IGNORECASE)
_SEGMENT = re.compile(r"[^/#]+")
# Such as `world`, `Top_News`, `topStories`, `rss2`, `UK` or `2024`.
_WORD = re.compile(r"[A-Z]?[a-z]{0,15}(?:[A-Z][a-z]{2,12}){0,3}[0-9]{0,2}|[A-Z]{1,5}[0-9]?|[0-9]{1,4}")
_BEFORE_A_SECRET = re.compile(
    r"priv|secret|token|key$|auth$|member|subscriber|premium|personal", re.IGNORECASE
)
_FEED = re.compile(r"(?:rss|feed|atom|index)\w?(?:\.\w+)?", re.IGNORECASE)


def secrets_in(path: str) -> list[str]:
    """The segments that are not plain words, and any that follow one such as `private`.

    >>> [secrets_in(path) for path in ("/news/top-stories/rss2.xml", "/f/k9f3a7c2/feed", "/private/ox/rss")]
    [[], ['k9f3a7c2'], ['ox']]
    """
    found, is_private = [], False
    for segment in _SEGMENT.findall(path.partition("#")[0]):
        words = re.split(r"%[0-9A-Fa-f]{2}|[\W_]", segment)
        is_announced = bool(_BEFORE_A_SECRET.search(segment))
        if not all(map(_WORD.fullmatch, words)) or (
            (is_private or (is_announced and len(words) > 1)) and not _FEED.fullmatch(segment)
        ):
            found.append(segment)
        is_private = is_private or is_announced
    return found


def sealed(doc_id: str) -> str:
    """Sealed if it may hold a secret. None gets longer, so no stored entry can grow."""
    if " " not in doc_id or len(doc_id) < _SEALED_LENGTH or not (scoped := _SCOPED_BY_PATH.match(doc_id)):
        return doc_id
    return seal(doc_id) if _is_private(scoped[1]) else doc_id


def seal(doc_id: str) -> str:
    return f"feed:{key_of(doc_id)}"


def key_of(doc_id: str) -> str:
    """The hash under which the stories stage remembers an article. Sealing does not change it."""
    if hashed := _SEALED.fullmatch(doc_id):
        return hashed[1]
    return blake2b(orjson.dumps(doc_id), digest_size=10).hexdigest()


def is_guid(doc_id: str, source: str | None) -> bool:
    """Whether it rests on a feed's word, which may give two articles one name."""
    is_by_title = source is not None and doc_id.startswith(f"{source} ")
    return is_by_title or bool(_SCOPED.match(doc_id) or _SEALED.fullmatch(doc_id))


_is_private = lru_cache(1024)(secrets_in)
