"""Training pairs made by editing the training text, since corpora hold few updates and denials."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from random import Random

from newsieve.novelty.context import Context, Evidence
from newsieve.novelty.features.recipe import Recipe
from newsieve.novelty.judges.boilerplate import BoilerplateScreen
from newsieve.text.noise import strip_noise
from newsieve.text.terms import Sentence, read_sentence
from newsieve.training.corpora.corpus import Story
from newsieve.training.novelty.edits import Editor, Words

_NEWS = ("number", "borrowed", "heading", "polarity", "name", "word", "roles", "link", "detail")
_EPISODE = 7  # sentences
_DEEPEST = 6000
_CLAUSE = re.compile(r"[;:\"“”]|, (?=\w+ \w+ \w+)|\.(?: |$)")


def make_pairs(
    stories: Sequence[Story], recipe: Recipe, screen: BoilerplateScreen, episodes: int, seed: int
) -> Iterator[tuple[str, bool, Evidence]]:
    """Each episode puts a few sentences of one story into a context, and judges edits of them against it.

    The context is otherwise empty, or holds the rest of that story, or thousands of sentences of others.
    Yields each edit's kind, whether it is news, and its evidence.
    """
    random = Random(seed)
    for language, count in Counter(story.examples[0].sentence.language for story in stories).items():
        yield from _in_language(language, stories, recipe, screen, episodes * count // len(stories), random)


def _in_language(
    language: str,
    stories: Sequence[Story],
    recipe: Recipe,
    screen: BoilerplateScreen,
    episodes: int,
    random: Random,
) -> Iterator[tuple[str, bool, Evidence]]:
    editor = Editor(language, recipe.vectors, random)
    usable = [(story, clauses) for story in stories if len(clauses := _clauses(story, language)) > 1]
    random.shuffle(usable)
    outside = len(usable) // 4  # these stories give new names and details, and never enter a context
    foreign = [clause for _, clauses in usable[:outside] or usable for clause in clauses]
    deep, depth = Context(recipe), 0

    def read(words: Words) -> Sentence:
        return read_sentence(" ".join(words) + ".", language or "und")

    for episode in range(episodes if foreign else 0):
        story, clauses = random.choice(usable[outside:])
        context = Context(recipe)
        if episode % 3 == 1:
            deep, depth = (deep, depth) if depth < _DEEPEST else (context, 0)
            context = deep
            other_story = random.choice(usable[outside:])[0]
            filler = random.sample(other_story.examples, min(40, len(other_story.examples)))
            depth += len(filler) + _EPISODE
        else:
            filler = story.examples[:200] if episode % 9 == 2 else []
        for example in filler:
            context.add(example.sentence)

        known = _unlike(random.sample(clauses, min(len(clauses), 3 * _EPISODE)))
        undone = known[0]
        known[0] = editor.deny(undone) or undone
        for words in random.sample(known, len(known)):
            context.add(read(words))
        for words in known[:3]:
            edits = _edits(editor, words, random.choice(known), random.choice(foreign), random)
            both = [*edits, ("polarity", undone if words is known[0] else None)]
            probes = [(kind, read(edited)) for kind, edited in both if edited]
            screen([probe for _, probe in probes])
            for kind, probe in probes:
                yield kind, kind in _NEWS, context.measure(probe, remember=False)


def _edits(
    editor: Editor, words: Words, other: Words, foreign: Words, random: Random
) -> Iterator[tuple[str, Words | None]]:
    yield "shorten", editor.shorten(words)
    yield "reorder", editor.reorder(words)
    yield "reword", editor.reword(words)
    yield "round", editor.round_number(words)
    yield "merge", editor.merge(words, other)
    # An update seldom repeats the whole sentence as it was.
    retell = random.choice([None, None, editor.shorten, editor.reorder])
    retold = (retell(words) if retell else None) or words
    yield "number", editor.change_number(retold)
    yield "borrowed", editor.borrow_number(words, other)
    yield "heading", editor.add_heading(words, foreign)
    yield "polarity", editor.deny(retold)
    yield "name", editor.swap_name(retold, foreign)
    yield "word", editor.swap_word(words, foreign)
    yield "roles", editor.reverse_roles(words)
    yield "link", editor.relate(words, other)
    yield "detail", editor.add_detail(words, foreign)


def _clauses(story: Story, language: str) -> list[Words]:
    """Sentences and long clauses in running prose: no tags, and not headlines in capitals."""
    found = []
    for example in story.examples:
        text = strip_noise(example.sentence.text)
        if example.sentence.language == language and not re.search("[@#…]|\\.\\.", text):
            for clause in dict.fromkeys([text.rstrip("."), *_CLAUSE.split(text)]):
                words = clause.split()
                if 5 <= len(words) <= 26 and sum(word[0].isupper() for word in words) < 0.5 * len(words):
                    found.append(words)
    return found


def _unlike(clauses: list[Words]) -> list[Words]:
    """Up to an episode's worth that do not restate one another, or an edit's label would be in doubt."""
    kept: list[Words] = []
    for words in clauses:
        long = {word.lower() for word in words if len(word) > 3}
        if all(len(long.intersection(map(str.lower, other))) <= 2 for other in kept):
            kept.append(words)
    return kept[:_EPISODE]
