"""The names that news APIs and data sets give to an article's fields."""

from collections.abc import Iterable

# In order of preference, in lower case and without underscores.
_OTHER_NAMES = {
    "title": "headline webtitle",
    "body": "content fulltext bodytext text description summary abstract snippet trailtext",
    "time": "publishedat published publisheddate publishdate pubdate datepublished publicationdate "
    "webpublicationdate datetime date seendate",
    "url": "link weburl",
    "source": "sourcename publisher",
}


def stand_ins(names: Iterable[str]) -> dict[str, str]:
    """Maps each of an article's `names` that stands for an absent field to that field."""
    given = {name.lower().replace("_", ""): name for name in sorted(names)}
    found = {}
    for field, others in _OTHER_NAMES.items():
        name = next((given[name] for name in [field, *others.split()] if name in given), field)
        if name != field:
            found[name] = field
    return found
