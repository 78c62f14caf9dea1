"""Labelled corpora: topics of sentences in stream order, each judged novel, repeat or not at all."""

import re
from copy import copy
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from newsieve.contract.events import ERASING, Event
from newsieve.errors import EventError, InputError
from newsieve.novelty.judges.boilerplate import BoilerplateScreen
from newsieve.sources.cells import read_truth
from newsieve.text.terms import UNPLACED, Sentence, read_sentences
from newsieve.training.corpora.sheets import READERS_LABELS, UNJUDGED, Labelling, labelled_lines

_SUFFIXES = (".jsonl", ".ndjson", ".csv", ".tsv")
_PLACE = re.compile(r"([0-9]{1,9})(?:[.,]00?)?")
_FACT = re.compile(r"[^\s,;\[\]\"']+")  # in a cell such as `a b` or `["a", "b"]`
_ARROW = re.compile(r"-?>|→")
_QUOTED = re.compile(r"[\"']([^\"']*)[\"']")


class Example(NamedTuple):
    text: str
    novel: bool | None
    sentence: Sentence
    label: str | None = None  # one of READERS_LABELS
    tells: int | None = None  # the place in its topic of the sentence that it repeats or changes
    facts: frozenset[str] | None = None  # those that it tells
    figure: bool = False  # it is the first to give one of the story's figures
    alone: bool | None = None  # it can be quoted alone
    change: tuple[str, ...] | None = None  # a figure's old and new value as written; empty if none changed
    key: bool | None = None  # it tells a key fact

    @property
    def is_judged(self) -> bool:
        return any(label is not None for label in (self.novel, self.alone, self.change, self.key))


@dataclass
class Story:
    """One topic of one corpus."""

    corpus: str
    name: str
    examples: list[Example] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)  # that the examples came from
    # What a model may learn from it. It is judged in full whichever it is.
    teaches: Literal["all", "only what is novel", "nothing"] = "all"

    @property
    def has_novel(self) -> bool:
        """Whether any sentence is labelled novel or not."""
        return any(example.novel is not None for example in self.examples)

    @property
    def has_labels(self) -> bool:
        """A reader's, which say more than `novel` does."""
        return any(example.label for example in self.examples)

    @property
    def has_facts(self) -> bool:
        return any(example.facts for example in self.examples)


def screened(story: Story, screen: BoilerplateScreen, is_unplaced: bool = False) -> Story:
    """A copy whose sentences have their chance of being boilerplate."""
    examples = [example._replace(sentence=copy(example.sentence)) for example in story.examples]
    for example in examples if is_unplaced else ():
        example.sentence.placing = UNPLACED
    screen([example.sentence for example in examples])
    return replace(story, examples=examples)


def event_files(folder: Path) -> list[Path]:
    return sorted(
        file for file in folder.iterdir() if file.name.lower().removesuffix(".gz").endswith(_SUFFIXES)
    )


def corpus_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := event_files(path)):
        raise InputError(f"{path}: holds no {', '.join(_SUFFIXES)} or TREC Novelty files")
    return files


def read_events(path: Path, corpus: str, labelling: Labelling) -> list[Story]:
    """Any bad line stops the reading: a model fitted on part of the labels would pass for the whole."""
    stories: dict[str, Story] = {}
    for line in labelled_lines(path, labelling):
        try:
            event = line.event()
            novel = _label(line.fields.get("novel"))
            if not event.topic:
                raise EventError("no `topic`; or, to learn stories, give articles a `story` and no `topic`")
            if event.op in ("probe", *ERASING):
                raise EventError(f"labelled files hold no `{event.op}` events")
            if event.is_article and novel is not None:
                raise EventError("`novel` labels one sentence; give it with `text`, not with an article")
        except EventError as error:
            raise InputError(f"{path}: line {line.number}: {error}") from None
        story = stories.setdefault(event.topic, Story(corpus, event.topic))
        story.events.append(event)
        more = {} if event.is_article else _further_labels(line.fields, novel, len(story.examples))
        if "label" in more and novel is None:
            novel = READERS_LABELS[more["label"]]
        for text, sentence in zip(event.sentences, read_sentences(event.sentences, event), strict=True):
            story.examples.append(Example(text, novel, sentence, **more))
    return list(map(_with_first_reports, stories.values()))


def _with_first_reports(story: Story) -> Story:
    """Where there are only `facts`, a sentence is novel if it is the first to tell one.

    No list of facts is complete, so such a topic passes much news as repeats. It teaches nothing.
    """
    if not story.has_facts or story.has_novel:
        return story
    told: set[str] = set()
    for place, example in enumerate(story.examples):
        if example.facts is not None:
            story.examples[place] = example._replace(novel=not example.facts <= told)
            told |= example.facts
    return replace(story, teaches="nothing")


def _further_labels(fields: dict[str, Any], novel: bool | None, place: int) -> dict[str, Any]:
    """Files may have used these names for other things, so a value that does not fit is ignored."""
    found: dict[str, Any] = {"figure": bool(read_truth(fields.get("figure")))}
    label = str(fields.get("label")).strip().lower()
    if label in READERS_LABELS and (novel == READERS_LABELS[label] or "novel" not in fields):
        found["label"] = label
    if (tells := _PLACE.fullmatch(str(fields.get("tells")))) and int(tells[1]) < place:
        found["tells"] = int(tells[1])
    if isinstance(facts := fields.get("facts"), list | str):
        found["facts"] = frozenset(map(str, _FACT.findall(facts) if isinstance(facts, str) else facts))
    key = read_truth(fields.get("key"))
    if key is None and "label" in found and "facts" in found:
        key = bool(found["facts"])
    alone, change = read_truth(fields.get("alone")), _change(fields.get("change"))
    return found | {"key": key, "alone": alone, "change": change}


def _change(value: object) -> tuple[str, ...] | None:
    """From a list, or from a cell such as `12>31`, `12 -> 31`, `12 → 31`, `["12", "31"]` or `none`."""
    if isinstance(value, str):
        if (cell := value.strip()).lower() in ("none", "[]"):
            return ()
        if cell.startswith("["):
            value = _QUOTED.findall(cell) or cell.strip("[]").split(",")
        else:  # one that is copied from `changes` starts with what it counts
            value = _ARROW.split(cell.rpartition(": ")[2])
    if not isinstance(value, list) or len(value) not in (0, 2):
        return None
    figures = tuple(str(each).strip() if type(each) in (str, int, float) else "" for each in value)
    return figures if all(figures) else None


def _label(value: object) -> bool | None:
    if (novel := read_truth(value)) is None and str(value).strip().lower() not in UNJUDGED:
        raise EventError("`novel` must be true, false or null")
    return novel
