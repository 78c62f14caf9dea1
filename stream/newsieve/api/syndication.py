"""The Atom feeds: gathering what each holds. `report/atom.py` writes them."""

import asyncio
from typing import Any

import orjson

from newsieve.api.answering import Answering
from newsieve.api.partitions import Relayed
from newsieve.api.routes import (
    AboutArticles,
    AboutNews,
    AboutTopic,
    DevelopmentsFeed,
    StoriesFeed,
    TopicsPage,
)
from newsieve.contract.replies import Summary
from newsieve.errors import UnavailableError, UnknownTopicError
from newsieve.report.atom import Heading, Item, development_item, feed, story_item

_BRIEF_WORDS = 120
_ARTICLES = 50  # that an entry links to
_PAGES = 4  # of topics, since some are absorbed or empty
_AT_ONCE = 8


async def developments_feed(answering: Answering, question: DevelopmentsFeed) -> bytes:
    page = await answering.page(question, latest_first=True)
    items = [development_item(row.item, row.active_at) for row in page.rows]
    return feed(_heading("Developments", question), items)


async def stories_feed(answering: Answering, question: StoriesFeed) -> bytes:
    asked = TopicsPage.model_construct(**dict(question))
    stories: dict[str, Summary] = {}
    for _ in range(_PAGES):
        page = await answering.topics(asked)
        stories |= {s["topic"]: s for s in page["topics"] if s["novel_sentences"] and not s["merged_into"]}
        if len(stories) >= question.limit or not page["next"]:
            break
        asked = asked.model_copy(update={"cursor": page["next"]})
    wanted, items = list(stories.values())[: question.limit], list[Item | None]()
    for start in range(0, len(wanted), _AT_ONCE):
        items += await asyncio.gather(*(_story(answering, each) for each in wanted[start : start + _AT_ONCE]))
    return feed(_heading("Stories", question), list(filter(None, items)))


async def _story(answering: Answering, story: Summary) -> Item | None:
    """None if it has been forgotten meanwhile."""
    topic = story["topic"]
    brief = await _reply(answering, AboutNews.model_construct(topic=topic, words=_BRIEF_WORDS))
    articles = await _reply(answering, AboutArticles.model_construct(topic=topic, limit=_ARTICLES))
    return story_item(story, brief["sentences"], articles["articles"]) if brief and articles else None


async def _reply(answering: Answering, question: AboutTopic) -> Any:
    try:
        reply = await answering.about(question)
    except UnknownTopicError:
        return None
    if not isinstance(reply, Relayed):
        return reply
    if reply.status not in (200, 404):
        raise UnavailableError("owner-unreachable", f"another worker answered {reply.status}")
    return orjson.loads(reply.body) if reply.status == 200 else None


def _heading(what: str, question: StoriesFeed | DevelopmentsFeed) -> Heading:
    title = (
        what + (f" in {question.prefix}…" if question.prefix else "") + f": {question.q}" * bool(question.q)
    )
    return Heading(title, question.target().removeprefix("/"))
