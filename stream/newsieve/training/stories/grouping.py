"""Articles with a `story` label, and how well a judge groups them."""

from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import NamedTuple

from newsieve.contract.events import Event
from newsieve.contract.times import unusable
from newsieve.errors import EventError, InputError
from newsieve.sources.files import read_lines
from newsieve.state.story_entries import Habits
from newsieve.stories.assigner import word_ranks
from newsieve.stories.live import LiveStories, PairScorer, Story
from newsieve.stories.profile import read_lead
from newsieve.stories.templates import find_template, source_of
from newsieve.training.corpora.corpus import event_files
from newsieve.training.corpora.trec import is_trec


class Labelled(NamedTuple):
    label: str | None  # None for background, which is assigned but not judged
    event: Event
    article: Story


class Grouping(NamedTuple):
    """Each article's topic."""

    assigned: Sequence[Hashable]
    merged: Sequence[Hashable]  # once the merges have been followed


def labelled(label: str | None, event: Event, habits: dict[str, Habits] | None = None) -> Labelled:
    """`habits` are each source's, and take in this article."""
    lead, source, habits = read_lead(event), source_of(event), {} if habits is None else habits
    template, habits[source] = find_template(lead, source, habits.get(source, Habits()))
    return Labelled(label, event, Story.of(event, lead, word_ranks(), template))


def split_corpora(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Those whose labels are of sentences, and the files of articles with a `story`."""
    of_sentences, of_stories = [], []
    for path in paths:
        files = [] if is_trec(path) else event_files(path) if path.is_dir() else [path]
        found = [file for file in files if file.is_file() and _has_story_labels(file)]  # a pipe is read once
        of_stories += found
        of_sentences += [file for file in files if file not in found] if found else [path]
    return of_sentences, of_stories


def read_story_corpora(paths: Sequence[Path]) -> dict[str, list[Labelled]]:
    """By the file's name up to its first dot, or by its path where two share that."""
    names = [path.name.partition(".")[0] for path in paths]
    return {
        name if names.count(name) == 1 else str(path): _read_articles(path)
        for name, path in zip(names, paths, strict=True)
    }


def _has_story_labels(path: Path) -> bool:
    """Whether an article with a `story` comes before any event with a `topic`."""
    for line in read_lines(path):
        fields = line.fields if isinstance(line.fields, dict) else {}
        if fields.get("topic") not in (None, "") or fields.get("text") is not None:
            break
        if "story" in fields:
            return True
    return False


def _read_articles(path: Path) -> list[Labelled]:
    articles, habits = [], dict[str, Habits]()
    for line in read_lines(path):
        try:
            event = line.event()
            if not event.is_article or event.op == "forget":
                raise EventError("a file with `story` labels holds only articles, with `title` or `body`")
            if isinstance(label := line.fields.get("story"), dict | list):
                raise EventError("`story` must be a name or a number")
            if problem := unusable(event.time):
                raise EventError(problem)
        except EventError as error:
            raise InputError(f"{path}: {line.unit} {line.number}: {error}") from None
        name = "" if label is None else str(label).strip().removesuffix(".0")
        articles.append(labelled(name or None, event, habits))
    sizes = Counter(each.label for each in articles if each.label)
    if len(sizes) < 2 or max(sizes.values()) < 2:
        raise InputError(f"{path}: needs at least two stories, and one of them with several articles")
    return articles


def group(articles: Sequence[Labelled], judge: PairScorer, live: LiveStories) -> Grouping:
    """As the stories stage would. `live` is empty before and after, since making one takes time."""
    assigned, into = [], {}
    for number, (_, _, article) in enumerate(articles):
        prepared = live.prepared(article)
        topic, absorbed = live.choose(prepared, judge, 0.5)
        assigned.append(topic := topic or str(number))
        live.grow(prepared, topic, absorbed)
        live.fade()
        if absorbed:
            into[absorbed] = topic
    for topic in assigned:
        live.remove(topic)
    for absorbed, survivor in reversed(into.items()):
        into[absorbed] = into.get(survivor, survivor)
    return Grouping(assigned, [into.get(topic, topic) for topic in assigned])


def b_cubed(articles: Sequence[Labelled], topics: Sequence[Hashable]) -> float:
    """F1 of the mean precision and the mean recall of each labelled article's group (Bagga and Baldwin)."""
    both = Counter((each.label, topic) for each, topic in zip(articles, topics, strict=True) if each.label)
    labels, found = Counter[str](), Counter[Hashable]()
    for (label, topic), count in both.items():
        labels[label] += count
        found[topic] += count
    precision = sum(count**2 / found[topic] for (_, topic), count in both.items())
    recall = sum(count**2 / labels[label] for (label, _), count in both.items())
    return 2 * precision * recall / (precision + recall) / both.total() if both else 0.0


def polluted(articles: Sequence[Labelled], topics: Sequence[Hashable]) -> float:
    """The share of labelled articles whose group has any background in it, which B-cubed cannot see."""
    mixed = {topic for each, topic in zip(articles, topics, strict=True) if not each.label}
    judged = [topic in mixed for each, topic in zip(articles, topics, strict=True) if each.label]
    return sum(judged) / len(judged)
