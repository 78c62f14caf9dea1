"""Who reported a story: its articles, and how much each added."""

from bisect import bisect_left
from itertools import islice
from operator import attrgetter

from newsieve.contract.replies import Article, Articles
from newsieve.contract.times import iso_time
from newsieve.queries.outline import Outline, Versions
from newsieve.queries.steps import Steps
from newsieve.state.formats import decode_head


def articles(outline: Outline, topic: str, start: int, limit: int) -> Steps[Articles]:
    """In order of arrival, from the first that came at or after the offset `start`."""
    yield from outline.refresh()
    found = outline.kept("articles", outline.articles)
    rest = found[bisect_left(found, start, key=attrgetter("first_offset")) :]
    return Articles(
        articles=[_article(outline, each) for each in rest[:limit]],
        next=str(rest[limit].first_offset) if rest[limit:] else None,
        merged_into=outline.merge[1] if outline.merge else None,
    )


def _article(outline: Outline, versions: Versions) -> Article:
    """As its latest version has it. One that came by several addresses goes by the first."""
    first = decode_head(outline.entries[versions.first_offset])
    heads = (decode_head(outline.entries[offset]) for offset in reversed(versions.offsets))
    entry = next((each for each in heads if each.doc_id == first.doc_id and not each.is_stale), first)
    live = outline.ledger.live(seq for seqs in versions.seqs for seq in seqs)
    opening = outline.ledger.live(islice(entry.seqs(), 1)) if entry.is_article else []
    news = [each for each in live if each.fact and each.origin.doc_id == first.doc_id]
    return Article(
        doc_id=entry.doc_id,
        headline=next((outline.cite(each.seq).row.text for each in opening + live[:1]), None),
        source=entry.source,
        outlet=entry.outlet,
        url=entry.url,
        time=entry.time,
        published=iso_time(entry.time, entry.arrived),
        duplicate_of=entry.document.duplicate_of if entry.document else None,
        sentences=len(news),
        novel_sentences=sum(each.is_novel for each in news),
    )
