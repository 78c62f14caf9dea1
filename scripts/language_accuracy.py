"""Measure how often the language of each CORPUS's text is found, with its `lang` taken off."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click

from newsieve.contract.events import Event
from newsieve.sources.files import read_lines
from newsieve.sources.languages import with_languages
from newsieve.sources.source import Line
from newsieve.text.detection import language_in, sample_of
from newsieve.text.lang.languages import language_of

FEED = 10  # entries


def in_feeds(headlines: list[str], tag: str | None) -> Iterator[str]:
    for start in range(0, len(headlines), FEED):
        lines = [Line(0, {"title": title, "lang": tag}) for title in headlines[start : start + FEED]]
        yield from (line.event().lang for line in with_languages(lines, may_overrule=True))


@click.command(help=__doc__)
@click.argument("corpora", metavar="CORPUS...", type=click.Path(exists=True, path_type=Path), nargs=-1)
def main(corpora: tuple[Path, ...]) -> None:
    articles = defaultdict[str, defaultdict[object, list[Event]]](lambda: defaultdict(list))
    for path in corpora:
        for line in read_lines(path):
            event = line.event()
            articles[language_of(event.lang)][path, event.topic, event.doc_id].append(event)
    for lang, found in sorted(articles.items()):
        texts = [[text for event in events for text in event.sentences] for events in found.values()]
        headlines, wrong = [each[0] for each in texts if each], "de" if lang == "en" else "en"
        verdicts = {
            "articles": [language_in(sample_of(None, " ".join(each))) for each in texts if len(each) > 1],
            "sentences": [language_in(text) for each in texts for text in each[1:6]],
            "headlines": [language_in(text) for text in headlines],
            "in a topic": [language_in(text, lang) for text in headlines],
            "in a feed": list(in_feeds(headlines, None)),
            f"in a feed tagged {wrong}": list(in_feeds(headlines, wrong)),
        }
        shares = (
            f"{kind} {got.count(lang) / len(got):.3f} of {len(got):,}" for kind, got in verdicts.items()
        )
        click.echo(f"{lang}: {'; '.join(shares)}")


if __name__ == "__main__":
    main()
