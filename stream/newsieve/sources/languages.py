"""The languages of a feed's articles, which many feeds do not declare, or declare wrongly."""

from collections import Counter

from newsieve.sources.source import Line
from newsieve.text.detection import language_in, sample_of
from newsieve.text.lang.languages import language_of

_VOTERS = 30
_FEWEST = 0.25  # of them, who must be plainly in a language for it to be the feed's


def with_languages(lines: list[Line], *, may_overrule: bool = False) -> list[Line]:
    """An article that is too short to show its language takes that of the others.

    Where we `may_overrule` it, a `lang` gives way to what the text is plainly in.
    """
    samples = {at: _sample(line) for at, line in enumerate(lines) if isinstance(line.fields, dict)}
    tags = {at: lines[at].fields.get("lang") for at in samples}
    usual = {
        tag: _usual([samples[at] for at in samples if tags[at] == tag], tag) for tag in set(tags.values())
    }
    found = list(lines)
    for at, sample in samples.items():
        if (tag := tags[at]) is None:
            if (lang := language_in(sample, usual[None])) != language_in(sample):
                found[at] = lines[at]._replace(lang=lang)
        elif may_overrule and language_of(lang := language_in(sample, usual[tag])) != language_of(tag):
            found[at] = lines[at]._replace(fields=lines[at].fields | {"lang": lang})
    return found


def _usual(samples: list[str], tag: str | None) -> str:
    """The tag, or else English, unless more articles are plainly in one other language than in that."""
    own, voters = tag or "en", samples[:_VOTERS]
    others = Counter(lang for sample in voters if (lang := language_in(sample, tag)) != own)
    for rival, votes in others.most_common(1):
        loyal = sum(language_in(sample, rival) == language_of(own) for sample in voters)
        if votes > loyal and votes >= _FEWEST * len(voters):
            return rival
    return own


def _sample(line: Line) -> str:
    title, body = (
        text if isinstance(text := line.fields.get(name), str) else None for name in ("title", "body")
    )
    return sample_of(title, body)
