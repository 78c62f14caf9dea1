"""A sentence as the telling of a fact, and the outlets that some tellings come from."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from newsieve.contract.outlets import article_at, site_of
from newsieve.contract.outputs import Kind
from newsieve.state.entries import Reading

Opening = Literal["title", "sentence"] | None


class Origin(Struct, gc=False):
    """An event's fields, which its tellings share."""

    doc_id: str | None
    source: str | None
    outlet: str | None
    url: str | None
    time: str | int | float | None
    merged_from: str | None


class Telling(Struct, gc=False, eq=False):
    """It holds no text. Where a model gives no `importance` and `standalone`, they go by its place."""

    seq: int
    fact: str | None  # None for boilerplate
    origin: Origin
    kind: Kind | Literal["seed"]
    is_novel: bool
    importance: float
    standalone: float
    opening: Opening  # if it is its article's first
    readings: Sequence[Reading] = ()
    confirms: Sequence[str] = ()
    is_stand_in: bool = False  # when it came, every earlier telling of its fact had been withdrawn
    is_live: bool = True  # no revision has dropped it

    @property
    def worth(self) -> float:
        return self.importance * self.standalone


def by_place(index: int | None) -> tuple[float, float]:
    """An importance and a standalone. An article puts its main news first, and refers back to it later."""
    return (0.6, 0.9) if index is None else (0.8 / (1 + index / 3), 0.85 + 0.15 / (1 + index))


def first_of_each_outlet(origins: Iterable[Origin]) -> list[Origin]:
    """An article counts once, by whatever address it came, and so does one on a counted outlet's own site."""
    found = []
    outlets: set[str | None] = set()
    sites: set[str | None] = set()
    articles: set[str | None] = set()
    for origin in origins:
        if origin.outlet is None or (outlet := origin.outlet.casefold()) in outlets:
            continue
        site, article = (site_of(origin.url), article_at(origin.url)) if origin.url else (None, None)
        if not (outlet in sites or site in outlets or (article and article in articles)):
            found.append(origin)
        outlets.add(outlet)
        sites.add(site)
        articles.add(article)
    return found


def is_one_outlet(one: Origin, other: Origin) -> bool:
    return bool(one.outlet and other.outlet) and len(first_of_each_outlet([one, other])) == 1
