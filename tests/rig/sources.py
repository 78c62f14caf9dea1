"""Invented feeds, and reading them as the commands do."""

from html import escape

from newsieve.errors import EventError
from newsieve.sources.ordering import in_order
from newsieve.sources.reading import read_places


def rss(*entries, about="", site="coast"):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0" xmlns:media="http://search.yahoo.com/mrss/"
  xmlns:content="http://purl.org/rss/1.0/modules/content/"
  xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd">
<channel><title>{site.title()} News</title><link>https://{site}.example/</link>{about}
{"".join(entries)}
</channel></rss>"""


def entry(guid, title, description=None, time=None, more=""):
    fields = {"guid": guid, "title": title, "description": description, "pubDate": time}
    elements = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in fields.items() if text)
    return f"<item>{elements}{more}</item>"


def opml(*urls):
    outlines = "".join(f'<outline type="rss" text="A feed" xmlUrl="{escape(url)}"/>' for url in urls)
    return f'<opml><head><title/></head><body><outline text="News">{outlines}</outline></body></opml>'


def saved(folder, *contents):
    paths = [folder / f"source-{number}" for number in range(1, len(contents) + 1)]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return paths


def read(places):
    """Each event's fields with its `sentences`, and the problems."""
    events, problems = [], []
    for _, line in in_order(read_places(places, problems.append), problems.append):
        try:
            events.append({"sentences": line.event().sentences} | line.fields)
        except EventError as error:
            problems.append(f"{line.unit} {line.number}: {error}")
    return events, problems


def articles(folder, *contents):
    events, problems = read(saved(folder, *contents))
    assert problems == []
    return events


def refusal(folder, content):
    events, (problem,) = read(saved(folder, content))
    assert events == []
    return problem


def titles(events):
    return [event["title"] for event in events]
