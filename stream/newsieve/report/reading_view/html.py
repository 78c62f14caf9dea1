"""The reading view: one page that needs nothing else, not even its script, to be read.

Other people's text reaches the page only through `_text`, and only as the content of an element
that is its own box, so that it can neither become markup nor turn its neighbours' direction. The one
exception is an http(s) `url`, which becomes a link.
"""

import re
from collections.abc import Iterator, Sequence
from html import escape
from string import Template

from newsieve.contract.outputs import Change, Closest, Revised, SentenceScore
from newsieve.report.assets import asset, policy, script_of, style_of
from newsieve.report.escaping import legible
from newsieve.report.reading_view.reading import Passage, Reading, Story, article_name
from newsieve.report.tally import counted
from newsieve.report.times import readable_time
from newsieve.report.verdicts import ALIKE, has_source, verdict
from newsieve.text.spans import term_spans

_SCRIPTS = (
    "sentences.js",
    "navigation.js",
    "chart.js",
    "contents.js",
    "controls.js",
    "place.js",
)
_BLOCK_SENTENCES = 40  # the browser lays out only the blocks that are near the screen
_QUOTE_CHARACTERS = 140
_ALONE = 0.7  # as in a brief
_NOTES = {"revised": "revised", "continued": "continued", "probe": "probe, not remembered"}
_WEB_ADDRESS = re.compile(r"https?://(?:[^/\\?#]*@)?([^\s/\\?#@]+)(?:[/?#].*)?", re.IGNORECASE | re.ASCII)


def render(reading: Reading, *, source: str, model: str, threshold: float, is_partial: bool) -> str:
    """`is_partial` says that some of the input was refused."""
    style, script = style_of(__package__, "page.css"), script_of(__package__, *_SCRIPTS)
    stories = reading.in_order()
    notices = []
    if not stories:
        notices.append("No sentences were scored.")
    if is_partial:
        notices.append("Some of the input could not be read, and is missing here.")
    if reading.redelivered:
        notices.append(
            f"Left out: {counted(reading.redelivered, 'sentence')} that had been delivered before."
        )
    return Template(asset(__package__, "page.html")).substitute(
        style=style,
        script=script,
        policy=policy(style, script),
        source=_text(source),
        model=_text(model),
        threshold=threshold,
        tally=_tally([passage for story in stories for passage in story.passages]),
        notices="".join(f'<p class="notice">{notice}</p>' for notice in notices),
        contents=_contents(stories) if len(stories) > 1 else "",
        to_contents=f'<a href="#topics">All {_plural(stories)}</a>' if len(stories) > 1 else "",
        topics="\n".join(_topic(number, story, reading) for number, story in enumerate(stories, 1)),
    )


def _contents(stories: Sequence[Story]) -> str:
    items = "".join(
        f'<li{" class=story" if story.is_assigned else ""}><a id="l{number}" href="#t{number}">'
        f"<bdi>{_text(story.name)}</bdi>{_counts(story)}</a></li>"
        for number, story in enumerate(stories, 1)
    )
    return (
        f'<nav id="topics" tabindex="-1" aria-label="Topics" data-plural="{_plural(stories)}"><header>'
        f'<strong role="status">{len(stories):,} {_plural(stories)}</strong>'
        '<input id="filter" class="scripted" type="search" autocomplete="off" placeholder="Find"'
        f' aria-label="Find by name or by any words"></header>'
        f'<ul>{items}</ul><button type="button" hidden></button></nav>'
    )


def _plural(stories: Sequence[Story]) -> str:
    return "stories" if all(story.is_assigned for story in stories) else "topics"


def _topic(number: int, story: Story, reading: Reading) -> str:
    classes, back = "topic", "All topics"
    if story.is_assigned:
        classes, back = f"topic story{' single' if len(story.passages) == 1 else ''}", "All stories"
    blocks = "".join(
        f'<div class="block">{"".join(_passage(passage, story, reading) for passage in block)}</div>'
        for block in _blocks(story.passages)
    )
    end = '<p class="forgotten">The topic was forgotten here.</p>' if story.is_forgotten else ""
    link = f'<a href="#topics">{back}</a>' if len(reading.stories) > 1 else ""
    return (
        f'<section class="{classes}" id="t{number}" tabindex="-1"><header>'
        f'<h2 dir="auto">{_text(story.name)}</h2>{_counts(story)}{link}</header>{blocks}{end}</section>'
    )


def _counts(story: Story) -> str:
    tally = f'<span class="tally">{_tally(story.passages)}</span>'
    if not story.is_assigned or story.articles < 2:
        return tally
    outlets = f" from {counted(story.outlets, 'outlet')}" if story.outlets > 1 else ""
    return f'<span class="reach">{counted(story.articles, "article")}{outlets}</span>{tally}'


def _blocks(passages: Sequence[Passage]) -> Iterator[Sequence[Passage]]:
    start = size = 0
    for end, passage in enumerate(passages, 1):
        size += len(passage.sentences)
        if size >= _BLOCK_SENTENCES or end == len(passages):
            yield passages[start:end]
            start, size = end, 0


def _passage(passage: Passage, story: Story, reading: Reading) -> str:
    first = passage.sentences[0]
    heading = _byline(first) if story.is_assigned else _label(first)
    if passage.note:
        heading += f'<span class="note">{_NOTES[passage.note]}</span>'
    if passage.is_merged:
        heading += '<span class="note">at first a story of its own</span>'
    is_named_by_it = passage is story.passages[0] and passage.opens_a_story and first.text == story.name
    sentences = "".join(
        _sentence(
            each, reading, is_headline=is_named_by_it and each is first, marks=not passage.opens_a_story
        )
        for each in passage.sentences
    )
    forgotten = '<p class="forgotten">The topic was forgotten here, and starts over.</p>'
    return (
        f"{forgotten if passage.follows_forget else ''}"
        f"<article{' class=probe' if passage.note == 'probe' else ''}>"
        f"{heading and f'<header>{heading}</header>'}"
        f"{sentences}</article>\n"
    )


def _label(first: SentenceScore) -> str:
    """Whoever names the topics names the articles too."""
    name = article_name(first) or first.id
    heading = f'<h3 dir="auto">{_text(name)}</h3>' if name else ""
    return heading + _origin(first) + _time(first)


def _byline(first: SentenceScore) -> str:
    """A feed's `doc_id` means nothing to a reader, so it is the last resort."""
    name = article_name(first) or first.id
    who = _origin(first) or (f"<bdi>{_text(name)}</bdi>" if name else "")
    return (who and f"<h3>{who}</h3>") + _time(first)


def _time(sentence: SentenceScore) -> str:
    return "" if sentence.time is None else f"<bdi>{_text(readable_time(sentence.time))}</bdi>"


def _origin(sentence: SentenceScore) -> str:
    """The outlet, as a link if there is a web address. Any other `url` is shown as text."""
    if address := _WEB_ADDRESS.fullmatch((sentence.url or "").strip()):
        name = _text(sentence.source or address[1])
        return f'<a class="origin" href="{_text(address[0])}" rel="noreferrer"><bdi>{name}</bdi></a>'
    return "".join(f"<bdi>{_text(text)}</bdi>" for text in (sentence.source, sentence.url) if text)


def _sentence(sentence: SentenceScore, reading: Reading, *, is_headline: bool, marks: bool) -> str:
    shown, hidden = (verdict(sentence, shown=is_shown).capitalize() for is_shown in (True, False))
    classes = (
        f"sentence is-{sentence.kind}{' new' if sentence.novel else ''}{' headline' if is_headline else ''}"
    )
    classes += " slight" * _is_slight(sentence)
    word, otherwise = (shown, hidden) if sentence.novel else (hidden, shown)
    return (
        f'<div class="{classes}" id="s{reading.numbers[sentence.score_id]}" data-score="{sentence.score}">'
        f'<span class="verdict"><b data-otherwise="{otherwise}">{word}</b> {sentence.score:.2f}</span>'
        f'<p dir="auto">{_marked(sentence) if marks else _text(sentence.text)}</p>{_changes(sentence)}'
        f"{_earlier(sentence.revises, reading)}"
        f"{_closest(sentence, reading)}{_first_telling(sentence, reading)}</div>"
    )


def _is_slight(sentence: SentenceScore) -> bool:
    """Whether it would be a poor place to send a reader: a caption, a credit or a fragment."""
    return sentence.standalone is not None and sentence.standalone < _ALONE


def _changes(sentence: SentenceScore) -> str:
    items = "".join(map(_change, sentence.changes))
    return items and f'<ul class="changes">{items}</ul>'


def _change(change: Change) -> str:
    counts = f"<bdi>{_text(change['counts'])}</bdi>: " if change["counts"] else ""
    return (
        f"<li>{counts}<del><bdi>{_text(change['from'])}</bdi></del> → "
        f"<ins><bdi>{_text(change['to'])}</bdi></ins></li>"
    )


def _earlier(revised: Revised | None, reading: Reading) -> str:
    """All of what an update changes or a denial denies, with a link to it unless it was seeded."""
    if revised is None:
        return ""
    if (number := reading.numbers.get(revised.score_id)) is None:
        caption = f"<div>Earlier {_teller(revised)} <span>(seeded, so not on this page)</span></div>"
    else:
        caption = f'<a href="#s{number}">Earlier {_teller(revised)}</a>'
    return f'<div class="earlier"><blockquote dir="auto">{_text(revised.text)}</blockquote>{caption}</div>'


def _teller(sentence: SentenceScore | Closest | Revised) -> str:
    return f"<bdi>{_text(name)}</bdi>" if (name := sentence.source or sentence.doc_id) else ""


def _marked(sentence: SentenceScore) -> str:
    text, pieces, done = sentence.text, [], 0
    for start, end in term_spans(text, sentence.new_terms):
        pieces.append(f"{_text(text[done:start])}<mark>{_text(text[start:end])}</mark>")
        done = end
    return "".join(pieces) + _text(text[done:])


def _closest(sentence: SentenceScore, reading: Reading) -> str:
    """A link with the start of the earlier sentence or, if that was seeded and is not here, all of it."""
    closest = sentence.closest
    if closest is None or not (has_source(sentence) or closest.similarity >= ALIKE):
        return ""
    if sentence.revises and sentence.revises.score_id == closest.score_id:
        return ""
    kind = "closest" + " source" * has_source(sentence) + " distant" * (closest.similarity < ALIKE)
    source, number = _teller(closest), reading.numbers.get(closest.score_id)
    if number is None:
        return (
            f'<div class="{kind}">{source}<span>(seeded, so not on this page)</span>'
            f'<q dir="auto">{_text(closest.text)}</q></div>'
        )
    return f'<a class="{kind}" href="#s{number}">{source}{_quote(closest.text)}</a>'


def _first_telling(sentence: SentenceScore, reading: Reading) -> str:
    """A link to the sentence that a repeat's fact came from, unless that is its closest."""
    first = reading.facts.get(sentence.fact_id)
    if (
        first is None
        or first is sentence
        or (sentence.closest and sentence.closest.score_id == first.score_id)
    ):
        return ""
    number = reading.numbers[first.score_id]
    return f'<a class="closest first" href="#s{number}">{_teller(first)}{_quote(first.text)}</a>'


def _quote(text: str) -> str:
    return (
        f'<q dir="auto">{_text(text[:_QUOTE_CHARACTERS])}{"…" if len(text) > _QUOTE_CHARACTERS else ""}</q>'
    )


def _tally(passages: Sequence[Passage]) -> str:
    """As `tally` in sentences.js words it."""
    sentences = [sentence for passage in passages for sentence in passage.sentences]
    novel = [sentence.novel for sentence in sentences if sentence.op != "probe"]
    probes = len(sentences) - len(novel)
    parts = [f"{sum(novel):,} of {counted(len(novel), 'sentence')} new"] if novel else []
    return ", ".join([*parts, counted(probes, "probe")] if probes else parts)


def _text(text: str) -> str:
    return escape(legible(text))
